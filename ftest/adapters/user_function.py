"""Finds the function that `-extractor` names."""

import sys
from collections.abc import Callable
from importlib import import_module
from pathlib import Path

from ftest.core.errors import InputError
from ftest.core.phrasing import nearest
from ftest.core.records.extraction import Context


def load_function(spelt: str) -> Callable[[Context], object]:
    """`package.module:function`, looked for in the working folder first; or `path/to/file.py:function`."""
    source, _, name = spelt.rpartition(":")
    if not source or not name:
        raise InputError(f"-extractor takes MODULE:FUNCTION or FILE.py:FUNCTION, not {spelt!r}")
    folder, module_name = Path.cwd(), source
    if source.endswith(".py"):
        if not Path(source).is_file():
            raise InputError(f"-extractor: no file {source}")
        folder, module_name = Path(source).resolve().parent, Path(source).stem
    sys.path.insert(0, str(folder))
    try:
        module = import_module(module_name)
    except (Exception, SystemExit) as error:
        raise InputError(f"-extractor: importing {source} raised {type(error).__name__}: {error}") from None
    function: Callable[[Context], object] | None = getattr(module, name, None)
    if function is None or not callable(function):
        close = nearest(name, (key for key, value in vars(module).items() if callable(value)))
        raise InputError(
            f"-extractor: {source} has no function {name}" + (f"; did you mean {close}?" if close else "")
        )
    return function
