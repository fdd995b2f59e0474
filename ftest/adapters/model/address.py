"""Where an endpoint is, from a URL as users write it."""

import base64
import ipaddress
import re
from dataclasses import dataclass, field
from urllib.parse import unquote, urlsplit

from ftest.adapters.model.masking import masked_words
from ftest.core.errors import InputError
from ftest.core.printable import printable
from ftest.core.request.settings import KEY_VARIABLE

_LOCAL_SUFFIXES = (".localhost", ".local", ".lan", ".internal", ".home", ".home.arpa", ".ts.net")
_KEY_NAMES = "key|token|secret|sig"  # of a query's parameters; a change here would empty users' caches
_LOGIN_NAMES = "pass|pwd|auth|credential|code"


@dataclass(frozen=True)
class Address:
    """Where requests go, with the secrets that go with them and that nothing shown or saved may hold."""

    base: str  # up to `/chat/completions`, with no password or query: safe to show
    local: bool
    identity: str = field(repr=False)  # for the cache: the same whatever the URL's spelling, or the key
    key_variable: str
    query: str = field(default="", repr=False)
    authorization: str | None = field(default=None, repr=False)
    secrets: tuple[str, ...] = field(default=(), repr=False)

    def url(self, route: str) -> str:
        """With the query, so not safe to show."""
        whole = f"{self.base}/{route.lstrip('/')}"
        return f"{whole}?{self.query}" if self.query else whole


def parse_address(url: str, api_key: str | None = None, key_variable: str = KEY_VARIABLE) -> Address:
    """Takes the full chat URL, a base URL, or only `host:port`. Raises InputError for anything else."""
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
        raise InputError(f"{key_variable} has characters that an HTTP header cannot hold")
    login, authorization = "", None
    if parts.username or password:
        login = base64.b64encode(f"{unquote(parts.username or '')}:{password}".encode()).decode()
        authorization = f"Basic {login}"
    if key:
        authorization = f"Bearer {key}"
    base = f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{path}"
    keys = [secret for secret in (key, password, login, *_values(parts.query, _KEY_NAMES)) if secret]
    token = "" if password else parts.username or ""  # as in https://TOKEN@host
    written = [*keys, token, parts.password or "", *_values(parts.query, _LOGIN_NAMES)]
    return Address(
        base=base,
        local=_is_local(host),
        identity=f"{base}?{masked_words(parts.query, keys)}",
        key_variable=key_variable,
        query=parts.query,
        authorization=authorization,
        secrets=tuple(dict.fromkeys(filter(None, (*written, *map(unquote, written))))),
    )


def _values(query: str, names: str) -> list[str]:
    return re.findall(rf"(?i)(?:{names})\w*=([^&]+)", query)


def _is_local(host: str) -> bool:
    try:
        return not ipaddress.ip_address(host).is_global
    except ValueError:
        name = host.rstrip(".")
        return "." not in name or name.endswith(_LOCAL_SUFFIXES) or name.replace(".", "").isdigit()
