"""Email addresses, typed or spoken. Dots and +tags are kept: only the provider knows whether they matter."""

import re

_ADDRESS = re.compile(r"[\w%+'-]+(?:\.[\w%+'-]+)*@[\w-]+(?:\.[\w-]+)+")
_BRACKETED = re.compile(r"[^<>@]*<([^<>]+)>")
_SPOKEN = re.compile(r" ?[(\[](at|dot)[)\]] ?| (at|dot|underscore|dash|hyphen|plus|@) ")
_SIGNS = {"at": "@", "@": "@", "dot": ".", "underscore": "_", "dash": "-", "hyphen": "-", "plus": "+"}


def read_email(text: str) -> str | None:
    if bracketed := _BRACKETED.fullmatch(text):
        text = bracketed[1]
    address = text.removeprefix("mailto:").removesuffix(".")
    address = _SPOKEN.sub(lambda sign: _SIGNS[sign[1] or sign[2]], address)
    return address if _ADDRESS.fullmatch(address) else None
