"""A line on the terminal that shows a slow model is still at work."""

import shutil
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

from ftest.cli.output import warn
from ftest.core.printable import printable

_TICK_SECONDS = 0.2
_ERASE_LINE = "\r\x1b[K"


class Progress:
    def __init__(self, model: str) -> None:
        self._model = printable(model.rpartition("/")[2])
        self._tokens = 0
        self._drawn = False
        self._lock = threading.Lock()

    def wrote(self, tokens: int) -> None:
        self._tokens = tokens

    def warn(self, message: str) -> None:
        with self._lock:
            self._erase()
            warn(message)

    @contextmanager
    def shown(self) -> Iterator[None]:
        self._tokens, finished = 0, threading.Event()
        if sys.stderr.isatty():
            threading.Thread(target=self._tick, args=(finished, time.monotonic()), daemon=True).start()
        try:
            yield
        finally:
            finished.set()
            with self._lock:
                self._erase()

    def _tick(self, finished: threading.Event, began: float) -> None:
        while not finished.wait(_TICK_SECONDS):
            doing = f"writing, {self._tokens} tokens" if self._tokens else "waiting"
            line = f"{time.monotonic() - began:.0f} s · {doing} · Ctrl-C cancels · {self._model}"
            with self._lock:
                if not finished.is_set():
                    self._drawn = True
                    _write(f"{_ERASE_LINE}\x1b[2m{line[: shutil.get_terminal_size().columns - 1]}\x1b[0m")

    def _erase(self) -> None:
        if self._drawn:
            self._drawn = False
            _write(_ERASE_LINE)


def _write(text: str) -> None:
    sys.stderr.write(text)
    sys.stderr.flush()
