"""Work on several threads that Ctrl-C does not wait for, as it would for concurrent.futures'."""

from collections.abc import Iterator, Sequence
from itertools import chain
from queue import SimpleQueue
from threading import Event, Thread
from typing import TypeVar

_Outcome = TypeVar("_Outcome")


def as_finished(jobs: Sequence[Iterator[_Outcome]], threads: int) -> Iterator[_Outcome]:
    """What each job yields, as it comes. One job's steps keep their order.

    No step is begun once the caller has stopped listening.
    """
    if threads <= 1:
        yield from chain.from_iterable(jobs)
        return
    waiting = iter(jobs)
    finished: SimpleQueue[_Outcome | BaseException | None] = SimpleQueue()  # None: a thread has ended
    stopped = Event()

    def keep_working() -> None:
        try:
            for step in chain.from_iterable(waiting):
                finished.put(step)
                if stopped.is_set():
                    return
            finished.put(None)
        except BaseException as error:
            finished.put(error)

    working = min(threads, len(jobs))
    try:
        for _ in range(working):
            Thread(target=keep_working, daemon=True).start()
        while working:
            outcome = finished.get()
            if isinstance(outcome, BaseException):
                raise outcome
            if outcome is None:
                working -= 1
            else:
                yield outcome
    finally:
        stopped.set()
