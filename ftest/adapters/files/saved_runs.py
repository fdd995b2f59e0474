"""Saved runs on disk, and which files a run's reports may replace."""

import json
import os
import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Literal

from ftest.adapters.files.atomic import ensure_writable
from ftest.adapters.files.fixtures import split_origin
from ftest.adapters.files.jsonc import TOO_DEEP, is_too_deep
from ftest.adapters.files.text import encoding_of, read_bytes
from ftest.adapters.logs.recognise import faults_of_file
from ftest.core.errors import InputError
from ftest.core.results.run import Run
from ftest.core.results.run_json import FORMAT, ShapeError, read_runs

MAX_RUN_BYTES = 2**30  # with its evidence and repeats, a run is several times the size of its fixtures

ReportKind = Literal["saved run", "JUnit file", "page"]

_OPENINGS: dict[ReportKind, str] = {
    # ftest writes `format` first. A tool that sorts keys puts `drift` there, and no fixture has either.
    "saved run": r'\ufeff?\s*\{\s*"(format"\s*:\s*\d|drift"\s*:)',
    "JUnit file": r"(?i)\s*(<\?xml|<testsuite)",
    "page": r"(?i)\s*(<!doctype html|<html)",
}


def is_saved_run(path: str | Path) -> bool:
    return _opens_as(path, "saved run")


def ensure_replaceable(path: str, kind: ReportKind) -> None:
    """A report replaces only an earlier one of its kind: `ftest run -o fixtures/*` must cost no recording."""
    ensure_writable(path)
    if os.path.isfile(path) and os.path.getsize(path) and not _opens_as(path, kind):
        raise InputError(f"{path}: exists, and is not an earlier {kind}; name another file")


def _opens_as(path: str | Path, kind: ReportKind) -> bool:
    """Judged by the first bytes of a regular file: peeking into a pipe would use it up."""
    if not os.path.isfile(path):
        return False
    try:
        with open(path, "rb") as file:
            start = file.read(2**16)
    except OSError:
        return False
    return bool(re.match(_OPENINGS[kind], start.decode(encoding_of(start), "replace")))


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
    """The runs in one file, saved by this release or any before it. Raises InputError."""
    try:
        return _runs_in(_parse(path), path)
    except MemoryError:
        raise InputError(f"{path}: there is not enough memory to read it") from None


def _runs_in(data: object, path: str | Path) -> list[Run]:
    if not isinstance(data, dict) or "format" not in data:
        raise InputError(f"{path}: not a saved run; make one with `ftest run -o FILE`")
    version = data["format"]
    if type(version) is not int or version < 1:
        raise InputError(f"{path}: not a saved run: its format is not a version number")
    if version > FORMAT:
        raise InputError(
            f"{path}: saved by a newer ftest (format {version}; this one reads {FORMAT}); upgrade ftest"
        )
    if is_too_deep(data):
        raise InputError(f"{path}: broken saved run: {TOO_DEEP}")
    try:
        return [replace(_with_labelling(run), file=str(path)) for run in read_runs(data)]
    except ShapeError as error:
        raise InputError(f"{path}: broken saved run: {error}") from None


def _with_labelling(run: Run) -> Run:
    """Earlier releases kept `labelling` as a sentence of `origin`. The sentence is read, and left there."""
    fixtures = []
    for fixture in run.fixtures:
        if fixture.origin and not fixture.labelling:
            fixture = replace(fixture, labelling=split_origin(fixture.origin)[1])
        fixtures.append(fixture)
    return replace(run, fixtures=tuple(fixtures))


def _parse(path: str | Path) -> object:
    try:
        return json.loads(read_bytes(path, MAX_RUN_BYTES))
    except json.JSONDecodeError as error:
        cause = f"{path}:{error.lineno}: not a saved run, or one that is cut short or broken"
        raise InputError(f"{cause}: {error.msg}") from None
    except RecursionError:
        raise InputError(f"{path}: not a saved run: {TOO_DEEP}") from None
    except ValueError:
        raise InputError(f"{path}: not a saved run: it cannot be read as JSON") from None
