"""Ctrl-C, a closed terminal and CI's SIGTERM all stop a run alike, so that finished work is kept."""

import signal
from typing import Any

_SIGNALS = [getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP") if hasattr(signal, name)]


class Stopping:
    """The first signal raises KeyboardInterrupt. Later ones do nothing: a closing terminal sends several."""

    def __init__(self) -> None:
        self.status = 128 + signal.SIGINT
        self._listening = True
        self._usual: dict[int, Any] = {}

    def __enter__(self) -> "Stopping":
        for number in _SIGNALS:
            if signal.getsignal(number) != signal.SIG_IGN:  # as under nohup
                self._usual[number] = signal.signal(number, self._stop)
        return self

    def __exit__(self, *_: object) -> None:
        for number, handler in self._usual.items():
            signal.signal(number, handler)

    def ignore(self) -> None:
        """From here on there is only saving to do."""
        self._listening = False

    def _stop(self, number: int, _frame: object) -> None:
        if self._listening:
            self._listening, self.status = False, 128 + number
            raise KeyboardInterrupt
