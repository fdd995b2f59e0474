"""Tells a chat log from a broken fixture or saved run."""

import os
from io import StringIO

from ftest.adapters.logs.messages import LeftOut, LogSettings
from ftest.core.errors import InputError
from ftest.core.printable import printable

_TABLES = (".csv", ".tsv")
_GLANCE = 2**23  # characters: the file may have been refused for its size


def faults_of_file(path: str, error: InputError) -> tuple[str, ...]:
    """Of a file that could not be read. If that is because it is a log, one line says it all."""
    if os.path.isfile(path) and (path.lower().endswith(_TABLES) or _is_log(path)):
        return (printable(f"{path}: this is a chat log; make fixtures of it with `ftest import`"),)
    return error.faults


def _is_log(path: str) -> bool:
    """A fixture's turns would read as messages too, but for their `speaker`."""
    from ftest.adapters.logs.log_files import opened, pieces

    for settings in (LogSettings({"role": key}) for key in ("role", "from", "sender", "author")):
        try:
            with opened(path, settings) as streams:
                start = StringIO(next(streams)[1].read(_GLANCE))
                return next(pieces(start, path, settings, LeftOut()), None) is not None
        except InputError:
            continue
    return False
