"""What can go wrong with a request, whether to try again, and what to tell the user."""

import re
import time
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal

from ftest.adapters.model.address import Address
from ftest.adapters.model.masking import masked_message
from ftest.core.printable import printable
from ftest.core.reply.read import TOO_LARGE
from ftest.core.request.body import is_overflow

_Kind = Literal["unreachable", "silent", "timeout", "reset", "oversize", "status"]

# A gateway puts its provider's own words in `metadata.raw`.
_COMPLAINT_KEYS = ("error", "detail", "message", "msg", "metadata", "raw")
_START_ONE = (
    "Start your model server, or give its address with -url or AATOOLKIT_FTEST_URL. "
    "With no server, try -replay, or -model FILE.gguf"
)
_CHECK_URL = "Check -url, which usually ends in /v1"
_DOCTOR = "Look at the server's log, or run `ftest doctor`"


@dataclass(frozen=True, slots=True)
class Response:
    status: int
    body: Any
    headers: Mapping[str, str]


class RequestFailure(Exception):
    """One attempt that brought no completion.

    An `unreachable` server refused the connection or was not found, and a `silent` one never took it. With
    `status` it answered, but with something else.
    """

    def __init__(
        self, kind: _Kind, detail: str = "", status: int = 0, retry_after: float | None = None
    ) -> None:
        super().__init__(kind, detail)
        self.kind, self.detail, self.status, self.retry_after = kind, detail, status, retry_after

    @classmethod
    def of(cls, response: Response) -> "RequestFailure":
        if 300 <= response.status < 400:
            target = response.headers.get("location", "").partition("?")[0]
            return cls("status", f"a redirect to {re.sub('//.*@', '//', target)}", response.status)
        return cls("status", _complaint(response.body), response.status, _retry_after(response.headers))

    @property
    def transient(self) -> bool:
        """Whether the same request may work in a moment. After a timeout the server is still busy with it."""
        if self.kind != "status":
            return self.kind in ("unreachable", "reset")
        busy = self.status in (408, 409, 429) or (self.status >= 500 and self.status != 501)
        return busy and not is_overflow(self.detail)

    @property
    def fatal(self) -> bool:
        """Whether every other request would meet the same."""
        return self.kind == "unreachable" or self.status in (401, 404, 405, 407) or 300 <= self.status < 400

    @property
    def may_be_outage(self) -> bool:
        return self.transient or self.kind in ("timeout", "silent")

    def message(self, address: Address, timeout: float) -> str:
        """The cause and its remedy, with no secret in them."""
        where = address.base
        detail = printable(masked_message(self.detail, address.secrets)[:300]).rstrip(". ")
        if self.kind in ("unreachable", "silent"):
            return _unreachable(where, detail)
        if self.kind == "timeout":
            return (
                f"{where} timed out after {timeout:g} s. Raise -timeout, lower -jobs, or run `ftest doctor`"
            )
        if self.kind == "reset":
            return f"{where} dropped the connection ({detail}). {_DOCTOR}"
        if self.kind == "oversize":
            return f"{where}: {TOO_LARGE}"
        what = "with no chat completion" if self.status < 300 else f"HTTP {self.status}"
        if detail:
            what += f": {detail}"
        return f"{where} answered {what}. {self._remedy(address)}"

    def _remedy(self, address: Address) -> str:
        if is_overflow(self.detail):
            return "Give the server a larger context, or lower -max-tokens"
        if self.status in (401, 403):
            return f"Put the server's key in {address.key_variable}"
        if 300 <= self.status < 400:
            return "ftest follows no redirects; if that is the right address, give it as -url"
        if self.status == 429:
            return "Lower -jobs, or try later"
        if self.status == 404 and "model" in self.detail.lower():
            return "Check -model; `ftest doctor` lists the server's models"
        return _CHECK_URL if self.status in (200, 404, 405) else _DOCTOR


def _complaint(body: object, depth: int = 0) -> str:
    """The words of an error, in whichever of the usual shapes it comes."""
    if isinstance(body, str):
        return " ".join(re.sub(r"</?[A-Za-z!][^<>]*>", " ", body[:4000]).split())
    if depth == 4:
        return ""
    if isinstance(body, list):
        return "; ".join(filter(None, (_complaint(item, depth + 1) for item in body[:10])))
    if not isinstance(body, dict):
        return ""
    said = ": ".join(filter(None, (_complaint(body.get(key), depth + 1) for key in _COMPLAINT_KEYS)))
    field = body.get("param")
    if isinstance(body.get("loc"), list):  # pydantic's path to the field
        field = ".".join(map(str, body["loc"][1:6]))
    if isinstance(field, str) and field not in said:
        return f"{said} ({field})"
    return said


def _unreachable(where: str, detail: str) -> str:
    if "refused" in detail.lower():
        return f"no server is listening at {where} (connection refused). {_START_ONE}"
    if re.search("SSL|TLS|certificate", detail):
        return f"no secure connection to {where} ({detail}). Try http://, or name its CA in SSL_CERT_FILE"
    return f"cannot reach {where} ({detail}). {_START_ONE}"


def _retry_after(headers: Mapping[str, str]) -> float | None:
    """In seconds. The header holds a number of them, or a date."""
    given = headers.get("retry-after", "").strip()
    if not given:
        return None
    if re.fullmatch(r"\d+(\.\d+)?", given):
        return float(given)
    from email.utils import mktime_tz, parsedate_tz

    try:
        date = parsedate_tz(given)
        return max(0.0, mktime_tz(date) - time.time()) if date else None
    except (ValueError, OverflowError):
        return None
