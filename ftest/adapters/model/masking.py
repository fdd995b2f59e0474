"""Keeps a key or password out of what a server sends back, without changing a family's words."""

import json
import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from ftest.core.printable import MASK

# Local servers take any key, so users give `x`, `local`, `1234` or `anything`, which a model may write too.
_DUMMY = re.compile(r".{1,5}|[^\W\d_]{1,8}|\d{1,8}")
_SECRET_FIELD = re.compile(
    r"(?i)(?:^|[-_])(?:(?:api)?key|secret|password|authorization|(?:access|auth|api)[-_]token)$"
)


def masked_message(text: str, secrets: Sequence[str]) -> str:
    """Servers quote a key that they refuse. A message is not scored, so a dummy is masked too."""
    real = [secret for secret in secrets if not _DUMMY.fullmatch(secret)]
    return masked_words(_masked(text, _spellings(real)), secrets)


def masked_words(text: str, secrets: Sequence[str]) -> str:
    """With each secret masked where it is a word of its own."""
    for secret in secrets:
        text = re.sub(rf"(?<![A-Za-z0-9]){re.escape(secret)}(?![A-Za-z0-9])", MASK, text)
    return text


def mask_reply(body: dict[str, Any], secrets: Sequence[str], request: Mapping[str, Any]) -> bool:
    """Masks in place, and says whether anything was masked.

    A dummy, or a secret that the request holds as text, may be the model's own word: it is masked only
    where it is quoted as a header.
    """
    if not secrets:
        return False
    sent = json.dumps(request, ensure_ascii=False).casefold()
    sought = []
    for secret in secrets:
        may_be_a_word = _DUMMY.fullmatch(secret) or secret.casefold() in sent
        sought.append(f"Bearer {secret}" if may_be_a_word else secret)
    spellings = _spellings(sought)
    changed = False
    pending: list[Any] = [body]  # no recursion: a server decides how deep this goes
    while pending:
        holder = pending.pop()
        for place, value in list(holder.items() if isinstance(holder, dict) else enumerate(holder)):
            if isinstance(value, dict | list):
                pending.append(value)
            elif isinstance(value, str) and (masked := _masked(value, spellings)) != value:
                holder[place], changed = masked, True
    return changed


def masked_fields(fields: Mapping[str, Any], secrets: Sequence[str]) -> dict[str, Any]:
    """A masked copy of a request's further fields, where a gateway may take a key too."""

    def by_name(inner: dict[str, Any]) -> dict[str, Any]:
        return {name: MASK if _SECRET_FIELD.search(name) else value for name, value in inner.items()}

    copy: dict[str, Any] = json.loads(json.dumps(dict(fields)), object_hook=by_name)
    mask_reply(copy, secrets, {})
    return copy


def _spellings(secrets: Iterable[str]) -> list[str]:
    """Plain, and as the JSON in a reply's content escapes them. Longest first: one may hold another."""
    found = set()
    for secret in secrets:
        escaped = json.dumps(secret)[1:-1]
        found |= {secret, escaped, escaped.replace("/", r"\/"), json.dumps(secret, ensure_ascii=False)[1:-1]}
    return sorted(found, key=len, reverse=True)


def _masked(text: str, spellings: Sequence[str]) -> str:
    for spelling in spellings:
        text = text.replace(spelling, MASK)
    return text
