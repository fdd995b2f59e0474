"""The public Python API."""

from ftest.api.conversation import Conversation
from ftest.api.household import Household
from ftest.api.measuring import Suite, compile, load, run, score
from ftest.api.report import Report
from ftest.core.errors import EndpointError, InputError, ReplyError
from ftest.core.records.extraction import Context

__all__ = [
    "Context", "Conversation", "EndpointError", "Household", "InputError", "ReplyError", "Report", "Suite",
    "compile", "load", "run", "score",
]  # fmt: skip
