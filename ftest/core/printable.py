"""Text from a model or a file, made safe to show."""

import re

MASK = "***"  # stands for a key or password

# Controls, line separators, the bidirectional overrides that reorder a line, and lone surrogates.
_UNSAFE = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")
_HALF_A_CHARACTER = re.compile("[\ud800-\udfff]")


def without_surrogates(text: str) -> str:
    """With U+FFFD for each half of a character, which JSON can hold but no file or database can."""
    return _HALF_A_CHARACTER.sub("\ufffd", text)


def printable(text: str) -> str:
    """One line, with each unsafe character as its JSON escape; so a line of JSON stays the same JSON."""
    if text.isascii() and text.isprintable():
        return text
    return _UNSAFE.sub(lambda found: "\\n" if found[0] == "\n" else f"\\u{ord(found[0]):04x}", text)


def excerpt(text: object, limit: int = 60) -> str:
    """A model's or a server's text, short and safe enough for a message."""
    whole = str(text)
    return printable(whole if len(whole) <= limit else whole[:limit] + "...")
