"""The one lock that every writer of a fixture file takes."""

import os
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress


class _Held(threading.local):
    def __init__(self) -> None:
        self.folders: set[str] = set()


_held = _Held()


@contextmanager
def locked(path: str) -> Iterator[None]:
    """Other threads and ftest processes that would change the file wait until the block ends.

    The lock is on the folder, since the file may not exist yet, and is swapped for another by each write.
    Blocks for one file may be nested.
    """
    folder = os.path.dirname(os.path.realpath(path))
    with ExitStack() as stack:
        if folder not in _held.folders:
            with suppress(ImportError, OSError):  # Windows and some network disks have no such lock
                import fcntl

                descriptor = os.open(folder, os.O_RDONLY)
                stack.callback(os.close, descriptor)
                fcntl.flock(descriptor, fcntl.LOCK_EX)
                # Closing is not enough: a process forked meanwhile would go on holding it.
                stack.callback(fcntl.flock, descriptor, fcntl.LOCK_UN)
            stack.callback(_held.folders.discard, folder)
            _held.folders.add(folder)
        yield
