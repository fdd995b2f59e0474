"""Work on several threads that Ctrl-C does not wait for, as it would for concurrent.futures'."""

from collections.abc import Callable, Iterator, Sequence
from queue import SimpleQueue
from threading import Event, Thread
from typing import TypeVar

Job = TypeVar("Job")
Done = TypeVar("Done")


def as_finished(work: Callable[[Job], Done], jobs: Sequence[Job], threads: int) -> Iterator[tuple[int, Done]]:
    """Each job's position and outcome. No job is begun once the caller has stopped listening."""
    if threads <= 1:
        yield from enumerate(map(work, jobs))
        return
    waiting = iter(list(enumerate(jobs)))
    finished: SimpleQueue[tuple[int, Done] | BaseException] = SimpleQueue()
    stopped = Event()

    def keep_working() -> None:
        for position, job in waiting:
            if stopped.is_set():
                return
            try:
                finished.put((position, work(job)))
            except BaseException as error:
                finished.put(error)
                return

    try:
        for _ in range(min(threads, len(jobs))):
            Thread(target=keep_working, daemon=True).start()
        for _ in jobs:
            outcome = finished.get()
            if isinstance(outcome, BaseException):
                raise outcome
            yield outcome
    finally:
        stopped.set()
