"""Whole numbers in English words."""

import re

_SMALL = (
    "zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve",
    "thirteen", "fourteen", "fifteen", "sixteen", "seventeen", "eighteen", "nineteen",
)  # fmt: skip
_TENS = ("twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety")
_IRREGULAR = {
    "one": "first", "two": "second", "three": "third", "five": "fifth", "eight": "eighth", "nine": "ninth",
    "twelve": "twelfth", "twenty": "twentieth", "thirty": "thirtieth",
}  # fmt: skip
_SCALES = {"trillion": 10**12, "billion": 10**9, "million": 10**6, "thousand": 1000, "hundred": 100}
_HYPHEN = re.compile(r"(?<=[a-z])-(?=[a-z])")


def _spelled(number: int) -> str:
    if number < 20:
        return _SMALL[number]
    tens, units = divmod(number, 10)
    return f"{_TENS[tens - 2]} {_SMALL[units]}" if units else _TENS[tens - 2]


def _spelled_ordinal(number: int) -> str:
    *before, last = _spelled(number).split()
    return " ".join([*before, _IRREGULAR.get(last, last + "th")])


def _suffix(number: int) -> str:
    return "th" if 10 < number < 14 else {1: "st", 2: "nd", 3: "rd"}.get(number % 10, "th")


DIGITS = {word: str(digit) for digit, word in enumerate(_SMALL[:10])} | {"oh": "0", "o": "0"}
UNDER_100 = {_spelled(number): number for number in range(100)}
ORDINALS = {
    spelling: n
    for n in range(1, 32)
    for spelling in (_spelled_ordinal(n), f"{n}{_suffix(n)}", f"{n:02}{_suffix(n)}", f"{n}th")
}


def unhyphenated(text: str) -> str:
    """`twenty-one` as two words. A hyphen beside a digit may be a range or a sign, so it stays."""
    return _HYPHEN.sub(" ", text)


def spoken_number(text: str) -> int | None:
    """`two thousand and five`, `a hundred`, `fifteen hundred`."""
    if text in UNDER_100:
        return UNDER_100[text]
    for word, scale in _SCALES.items():
        if text.count(word) == 1:
            before, _, after = f"{text} ".partition(f" {word} ")
            times = 1 if before == "a" else spoken_number(before) if before != f"{text} " else None
            rest = spoken_number(after.strip().removeprefix("and ")) if after else 0
            if (
                not times
                or rest is None
                or (after and not rest)
                or rest >= scale
                or times >= min(scale, 1000)
            ):
                return None
            return times * scale + rest
    return None


def count(text: str) -> int | None:
    """How many, in digits or words: `3`, `three`, `a`."""
    if text.isascii() and text.isdigit():
        return int(text)
    return 1 if text in ("a", "an") else spoken_number(text)


def digit_pair(text: str) -> int | None:
    """The second half of a spoken year or time: `oh five`, `forty two`."""
    first, _, second = text.partition(" ")
    if DIGITS.get(first) == "0" and DIGITS.get(second, "0") != "0":
        return int(DIGITS[second])
    number = UNDER_100.get(text, 0)
    return number if number >= 10 else None
