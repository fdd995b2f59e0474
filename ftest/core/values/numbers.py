"""Numbers in figures and in words, amounts of money and percentages. All are read exactly."""

import re
from fractions import Fraction
from math import gcd

from ftest.core.language import word_lists, word_set
from ftest.core.values.reading import Reading, any_of, by_spelling

_LISTS = word_lists("values")
_SMALL: list[str] = _LISTS["numbers"]["small"].split()
_TENS: list[str] = _LISTS["numbers"]["tens"].split()
_SPOKEN_SCALES: dict[str, int] = _LISTS["numbers"]["scales"]
_SCALES = _SPOKEN_SCALES | _LISTS["numbers"]["scales_after_figures"]
_MONEY_SCALES = _SCALES | _LISTS["numbers"]["scales_of_money"]
_PARTS = by_spelling(_LISTS["fractions"])

# Regions are ISO 3166 codes. Outside the euro, the code of a currency begins with that of its region.
_DECIMAL_COMMA = word_set(
    "AL AM AR AT AZ BA BE BG BO BR BY CL CO CR CZ DE DK EC EE ES FI FR GE GR HR HU ID IS IT KZ LT LU LV MD "
    "ME MK NL NO PL PT PY RO RS RU SE SI SK TR UA UY VE VN ZA"
)
_EURO_REGIONS = word_set("AT BE CY DE EE ES FI FR GR HR IE IT LT LU LV MT NL PT SI SK")
_DOLLARS = word_set("USD CAD AUD NZD SGD HKD MXN ARS CLP COP UYU TWD JMD")
_OWN_CODES = _DOLLARS | word_set(
    "GBP JPY CNY INR PKR LKR NPR MUR CHF SEK NOK DKK PLN CZK HUF BRL ZAR KRW PHP ILS"
)
_HOME_CURRENCY = dict.fromkeys(_EURO_REGIONS, "EUR") | {code[:2]: code for code in _OWN_CODES}
_CURRENCIES = {code.lower(): code for code in _HOME_CURRENCY.values()} | by_spelling(_LISTS["currencies"])
_SHARED = {sign: row["codes"].split() for row in _LISTS["money"]["shared"] for sign in row["written"]}
_SHARED |= {sign: ["USD", *_DOLLARS] for sign in _LISTS["currencies"]["$"]}

# The parts that a kitchen or a ruler has. 7/10 is as likely a score, and 5/325 two strengths.
_DENOMINATORS = (2, 3, 4, 6, 8, 16, 32)

_HYPHEN = re.compile(r"(?<=[a-z])-(?=[a-z])")
_CURRENCY = any_of(_CURRENCIES)
_SIGN = r"[+-]|minus |negative "
_QUANTITY = re.compile(
    rf"(?P<sign>{_SIGN})? ?(?:(?P<before>{_CURRENCY}) ?(?P<late_sign>[+-])?)?"
    rf"(?P<amount>.+?)(?: ?(?P<after>{_CURRENCY}|%|per ?cent))?"
)
_WHOLE = re.compile(r"0|-?[1-9][0-9]*")
_SCALED = re.compile(r"([0-9.,' ]*[0-9]) ?(?:([a-z]+)|e([+-]?[0-9]{1,2}))?")
_FRACTION = re.compile(r"(?:([0-9]+) )?([0-9]+)/([1-9][0-9]{0,2})")
_WITH_PART = re.compile(rf"(?:(.+) and |([0-9]+) ?(?=[½¼¾]))?({any_of(_PARTS)})")
_GROUPED = r"[1-9][0-9]{0,2}(?P<gap>[%s' ])[0-9]{3}(?:(?P=gap)[0-9]{3})*"
_LAKHS = r"[1-9][0-9]?(?:,[0-9]{2})+,[0-9]{3}"
_POINT_STYLE = re.compile(rf"(?P<whole>[0-9]*|{_GROUPED % ','}|{_LAKHS})(?:\.(?P<part>[0-9]+))?")
_COMMA_STYLE = re.compile(rf"(?P<whole>[0-9]*|{_GROUPED % '.'})(?:,(?P<part>[0-9]+))?")
_LIKE_A_CODE = re.compile(r"0[0-9]+")
_TWO_FIGURES = re.compile(r"[0-9]+ (?!000)[0-9]{3}")
_LIKE_THOUSANDS = re.compile(r"[1-9][0-9]{0,2}\.[0-9]{3}")


def _spelled(number: int) -> str:
    if number < 20:
        return _SMALL[number]
    tens, units = divmod(number, 10)
    return f"{_TENS[tens - 2]} {_SMALL[units]}" if units else _TENS[tens - 2]


def _ordinal_spellings(number: int) -> list[str]:
    """`twenty first`, `21st`, and the slip `21th`."""
    *before, last = _spelled(number).split()
    in_words = " ".join([*before, _LISTS["ordinals"].get(last, last + "th")])
    suffix = "th" if 10 < number < 14 else {1: "st", 2: "nd", 3: "rd"}.get(number % 10, "th")
    return [in_words, f"{number}{suffix}", f"{number:02}{suffix}", f"{number}th"]


DIGITS = {word: str(digit) for digit, word in enumerate(_SMALL[:10])}
DIGITS |= dict.fromkeys(_LISTS["numbers"]["zeros"].split(), "0")
UNDER_100 = {_spelled(number): number for number in range(100)}
NTH = {spelling: number for number in range(1, 32) for spelling in _ordinal_spellings(number)}
"""The ordinals, as far as a month has days."""


def unhyphenated(text: str) -> str:
    """`twenty-one` as two words. A hyphen beside a digit may be a range or a sign, so it stays."""
    return _HYPHEN.sub(" ", text)


def spoken_number(text: str) -> int | None:
    """A whole number in words: `two thousand and five`, `a hundred`, `fifteen hundred`."""
    if text in UNDER_100:
        return UNDER_100[text]
    for word, power in _SPOKEN_SCALES.items():
        if text.count(word) != 1:
            continue
        before, has_scale, after = f"{text} ".partition(f" {word} ")
        if not has_scale:
            return None
        scale = int(10**power)
        times = 1 if before == "a" else spoken_number(before)
        if not times or times >= min(scale, 1000):
            return None
        if not after:
            return times * scale
        rest = spoken_number(after.strip().removeprefix("and "))
        return times * scale + rest if rest and rest < scale else None
    return None


def read_count(text: str) -> int | None:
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


def read_number(text: str, region: str) -> Reading | None:
    """The key is the amount, then `%` or a currency code. The canonical form omits the region's currency."""
    if _WHOLE.fullmatch(text):
        return Reading(text, text)
    quantity = _QUANTITY.fullmatch(text)
    if not quantity or (quantity["sign"] and quantity["late_sign"]):
        return None
    signs = [sign for sign in (quantity["before"], quantity["after"]) if sign]
    unit = _unit(signs, region)
    amount = _amount(quantity["amount"], region, _SCALES if unit in ("", "%") else _MONEY_SCALES)
    if unit is None or amount is None:
        return None
    digits = in_decimal(amount, region)
    if digits is None:
        return None
    if amount and (quantity["sign"] or quantity["late_sign"] or "+") != "+":
        digits = "-" + digits
    key = digits + unit if unit in ("", "%") else f"{digits} {unit}"
    if unit == _HOME_CURRENCY.get(region):
        return Reading(digits, key)
    currency_is_a_guess = bool(signs) and all(sign in _SHARED for sign in signs)
    return Reading(None if currency_is_a_guess or _LIKE_A_CODE.fullmatch(text) else key, key)


def read_amount(text: str, region: str) -> Fraction | None:
    """What stands before a unit, where `1/3` and `a` are amounts too."""
    sign = re.match(r"-|minus ", text)
    text = text[sign.end() :] if sign else text
    if region not in _DECIMAL_COMMA and _TWO_FIGURES.fullmatch(text):
        return None  # "2 500 mg" may be two of 500 mg
    amount = Fraction(1) if text in ("a", "an") else _amount(text, region, {})
    return -amount if sign and amount else amount


def same_amount(first: Reading, second: Reading) -> bool:
    """A bare number matches that amount of any currency; two currencies never match."""
    return first.key == second.key.partition(" ")[0] or second.key == first.key.partition(" ")[0]


def _unit(signs: list[str], region: str) -> str | None:
    """`%`, a currency code or nothing; None if the signs on the two sides disagree."""
    if not signs:
        return ""
    meanings = [_SHARED.get(sign) or [_CURRENCIES.get(sign, "%")] for sign in signs]
    agreed = [code for code in meanings[0] if code in meanings[-1]]
    home = _HOME_CURRENCY.get(region)
    return home if home in agreed else next(iter(agreed), None)


def _amount(text: str, region: str, scales: dict[str, int]) -> Fraction | None:
    """An amount with no sign. `scales` has the words that may follow a figure, with their powers of ten."""
    if scaled := _SCALED.fullmatch(text):
        figure, scale, exponent = scaled.groups()
        amount = _figure(figure, region)
        if amount is None or (scale and scale not in scales):
            return None
        return amount * Fraction(10) ** (scales[scale] if scale else int(exponent or 0))
    if fraction := _FRACTION.fullmatch(text):
        whole, above, below = map(int, fraction.groups("0"))
        is_a_part = above < below and below in _DENOMINATORS and gcd(above, below) == 1
        return whole + Fraction(above, below) if is_a_part else None
    return _spoken(unhyphenated(text).replace(", ", " "))


def _figure(text: str, region: str) -> Fraction | None:
    """The region's own style first. The other is read only where it cannot be mistaken, or is canonical."""
    if region in _DECIMAL_COMMA:
        figure = _COMMA_STYLE.fullmatch(text) or _POINT_STYLE.fullmatch(text)
    elif "." in text and "," in text:
        figure = _POINT_STYLE.fullmatch(text) or _COMMA_STYLE.fullmatch(text)
    else:
        figure = _POINT_STYLE.fullmatch(text)
    if not figure:
        return None
    whole, part = re.sub(r"\D", "", figure["whole"]), figure["part"] or ""
    return Fraction(int(whole + part), 10 ** len(part))


def _spoken(text: str) -> Fraction | None:
    if with_part := _WITH_PART.fullmatch(text):
        words, figure, part = with_part.groups()
        whole = spoken_number(words) if words else int(figure or 0)
        if whole is None or (words and whole >= 100):  # "a million and a half" is not 1000000.5
            return None
        return whole + Fraction(_PARTS[part])
    if text in ("a dozen", "one dozen"):
        return Fraction(12)
    before, _, after = text.partition(" point ")
    whole = spoken_number(before)
    decimals = [DIGITS.get(word, "") for word in after.split()]
    if whole is None or not all(decimals):
        return None
    return whole + Fraction("0." + "".join(decimals))


def in_decimal(amount: Fraction, region: str) -> str | None:
    """The amount in decimal; None if its digits never end."""
    for places in range(amount.denominator.bit_length()):
        if 10**places % amount.denominator == 0:
            whole, part = divmod(int(amount * 10**places), 10**places)
            digits = f"{whole}.{part:0{places}}" if places else str(whole)
            if region in _DECIMAL_COMMA and _LIKE_THOUSANDS.fullmatch(digits):
                return digits + "0"  # where 1.234 means 1234, this lets it read back as itself
            return digits
    return None
