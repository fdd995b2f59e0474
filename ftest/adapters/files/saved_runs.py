"""Saved runs on disk."""

import json
import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from ftest.adapters.logs.recognise import faults_of_file
from ftest.core.errors import InputError
from ftest.core.results.run import Run
from ftest.core.results.run_json import FORMAT, ShapeError, read_runs

# ftest writes `format` first. A tool that sorts keys puts `drift` there, and no fixture has either.
_OPENING = re.compile(r'\ufeff?\s*\{\s*"(format"\s*:\s*\d|drift"\s*:)')


def is_saved_run(path: str | Path) -> bool:
    """Judged by the first bytes of a regular file: peeking into a pipe would use it up."""
    try:
        if not Path(path).is_file():
            return False
        with open(path, "rb") as file:
            start = file.read(512)
    except (OSError, ValueError):
        return False
    return bool(_OPENING.match(start.decode(json.detect_encoding(start), "replace")))


def load_all(paths: Sequence[str | Path]) -> list[Run]:
    """The runs of all files in order, or the faults of all files at once."""
    runs: list[Run] = []
    faults: list[str] = []
    for path in paths:
        try:
            runs += load_runs(path)
        except InputError as error:
            faults += faults_of_file(str(path), error)
    if faults:
        raise InputError(*faults)
    return runs


def load_runs(path: str | Path) -> list[Run]:
    data = _parse(path)
    if not isinstance(data, dict) or "format" not in data:
        raise InputError(f"{path}: not a saved run; make one with `ftest run -o FILE`")
    version = data["format"]
    if type(version) is not int or version < 1:
        raise InputError(f"{path}: not a saved run: its format is not a version number")
    if version > FORMAT:
        raise InputError(
            f"{path}: saved by a newer ftest (format {version}; this one reads {FORMAT}); upgrade ftest"
        )
    try:
        return [replace(run, file=str(path)) for run in read_runs(data)]
    except ShapeError as error:
        raise InputError(f"{path}: broken saved run: {error}") from None


def _parse(path: str | Path) -> object:
    try:
        return json.loads(Path(path).read_bytes())
    except OSError as error:
        raise InputError(f"{path}: {error.strerror or error}") from None
    except json.JSONDecodeError as error:
        cause = f"{path}:{error.lineno}: not a saved run, or one that is cut short or broken"
        raise InputError(f"{cause}: {error.msg}") from None
    except (ValueError, RecursionError):
        raise InputError(f"{path}: not a saved run: it cannot be read as JSON") from None
