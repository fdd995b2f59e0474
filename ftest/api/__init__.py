"""The public Python API."""

from ftest.api.measuring import Suite, compile, load, run, score
from ftest.api.report import Report
from ftest.core.errors import EndpointError, InputError, ReplyError
from ftest.core.records.extraction import Context

__all__ = [
    "Context", "EndpointError", "InputError", "ReplyError", "Report", "Suite", "compile",
    "load", "run", "score",
]  # fmt: skip
