"""A report replaces only an earlier report: `ftest run -o fixtures/*` must not cost a recording."""

import json
import os
import re
from typing import Literal

from ftest.adapters.files.atomic import ensure_writable
from ftest.adapters.files.saved_runs import is_saved_run
from ftest.core.errors import InputError

ReportKind = Literal["saved run", "JUnit file", "page"]

_MARKUP = {"JUnit file": r"<\?xml|<testsuite", "page": r"<!doctype html|<html"}
_START_BYTES = 2**16


def ensure_replaceable(path: str, kind: ReportKind) -> None:
    ensure_writable(path)
    if os.path.isfile(path) and os.path.getsize(path) and not _is_report(path, kind):
        raise InputError(f"{path}: exists, and is not an earlier {kind}; name another file")


def _is_report(path: str, kind: ReportKind) -> bool:
    if kind == "saved run":
        return is_saved_run(path)
    try:
        with open(path, "rb") as file:
            start = file.read(_START_BYTES)
    except OSError:
        return False
    return bool(
        re.match(rf"\s*(?:{_MARKUP[kind]})", start.decode(json.detect_encoding(start), "replace"), re.I)
    )
