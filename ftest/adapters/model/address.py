"""Where an endpoint is, from a URL as users write it."""

import base64
import ipaddress
import re
from dataclasses import dataclass, field
from urllib.parse import unquote, urlsplit

from ftest.core.errors import InputError
from ftest.core.printable import printable

_LOCAL_SUFFIXES = (".localhost", ".local", ".lan", ".internal", ".home", ".home.arpa", ".ts.net")


@dataclass(frozen=True)
class Address:
    base: str  # up to `/chat/completions`, with no password or query: safe to show
    local: bool
    query: str = field(default="", repr=False)
    authorization: str | None = field(default=None, repr=False)
    secrets: tuple[str, ...] = field(default=(), repr=False)

    @property
    def identity(self) -> str:
        """For the cache: the same however the URL was spelt, and whatever the key."""
        return f"{self.base}?{self.redacted(self.query)}"

    def path(self, route: str) -> str:
        return f"{route}?{self.query}" if self.query else route

    def redacted(self, text: str) -> str:
        """Servers quote a key that they refuse."""
        for secret in self.secrets:
            text = re.sub(rf"(?<![A-Za-z0-9]){re.escape(secret)}(?![A-Za-z0-9])", "***", text)
        return text


def parse_address(url: str, api_key: str | None = None) -> Address:
    """Takes the full chat URL, a base URL, or only `host:port`."""
    url = url.strip()
    try:
        parts = urlsplit(url if "://" in url else f"http://{url}")
        host, _ = parts.hostname, parts.port
        (host or "").encode("idna")
    except ValueError:
        host = None
    if not host or parts.scheme not in ("http", "https") or re.search(r"[\x00-\x20\x7f]", url):
        safe = printable(re.sub(r"(?s)(^|//)[^/].*@", r"\1", url).partition("?")[0])
        raise InputError(f"-url: `{safe}` is not an HTTP address such as http://127.0.0.1:1234/v1")
    path = parts.path.rstrip("/")
    path = path.removesuffix("/chat/completions") if path else "/v1"
    key, password = (api_key or "").strip(), unquote(parts.password or "")
    if not (key.isascii() and key.isprintable()):
        raise InputError("AATOOLKIT_FTEST_API_KEY has characters that an HTTP header cannot hold")
    login = ""
    if parts.username or password:
        login = base64.b64encode(f"{unquote(parts.username or '')}:{password}".encode()).decode()
    in_query = re.findall(r"(?i)(?:key|token|secret|sig)\w*=([^&]+)", parts.query)
    return Address(
        base=f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{path}",
        local=_is_local(host),
        query=parts.query,
        authorization=f"Bearer {key}" if key else f"Basic {login}" if login else None,
        secrets=tuple(secret for secret in (key, password, login, *in_query) if secret),
    )


def _is_local(host: str) -> bool:
    try:
        return not ipaddress.ip_address(host).is_global
    except ValueError:
        name = host.rstrip(".")
        return "." not in name or name.endswith(_LOCAL_SUFFIXES) or name.replace(".", "").isdigit()
