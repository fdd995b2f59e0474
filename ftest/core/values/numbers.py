"""Numbers, amounts of money and percentages, read exactly."""

import re
from fractions import Fraction

from ftest.core.values.number_words import DIGITS, spoken_number, unhyphenated
from ftest.core.values.reading import Reading
from ftest.core.values.regions import CURRENCY_CODES, DECIMAL_COMMA, home_currency

_CURRENCIES = {code.lower(): code for code in CURRENCY_CODES} | {
    "€": "EUR", "euro": "EUR", "euros": "EUR", "£": "GBP", "quid": "GBP", "pounds sterling": "GBP",
    "¥": "JPY", "yen": "JPY", "yuan": "CNY", "₹": "INR", "rupee": "INR", "rupees": "INR", "₩": "KRW",
    "$": "$", "dollar": "$", "dollars": "$", "buck": "$", "bucks": "$", "us$": "USD", "us dollars": "USD",
    "c$": "CAD", "ca$": "CAD", "a$": "AUD", "au$": "AUD", "nz$": "NZD", "hk$": "HKD", "r$": "BRL",
}  # fmt: skip
_DOLLARS = ("USD", "CAD", "AUD", "NZD", "SGD", "HKD", "MXN")
_SCALES = {"k": 3, "hundred": 2, "thousand": 3, "million": 6, "billion": 9, "bn": 9, "trillion": 12}
_MONEY_SCALES = _SCALES | {"m": 6, "b": 9}  # without a currency, 5m may be metres or minutes
_PARTS = {
    "half": "1/2", "a half": "1/2", "one half": "1/2", "a quarter": "1/4", "one quarter": "1/4",
    "three quarters": "3/4", "½": "1/2", "¼": "1/4", "¾": "3/4",
}  # fmt: skip

_CURRENCY = "|".join(map(re.escape, sorted(_CURRENCIES, key=len, reverse=True)))
_SIGN = r"[+-]|minus |negative "
_QUANTITY = re.compile(
    rf"(?P<sign>{_SIGN})? ?(?:(?P<before>{_CURRENCY}) ?(?P<late_sign>[+-])?)?"
    rf"(?P<amount>.+?)(?: ?(?P<after>{_CURRENCY}|%|per ?cent))?"
)
_WHOLE = re.compile(r"0|-?[1-9][0-9]*")
_SCALED = re.compile(r"([0-9.,' ]*[0-9]) ?(?:([a-z]+)|e([+-]?[0-9]{1,2}))?")
_FRACTION = re.compile(r"(?:([0-9]+) )?([0-9]+)/([1-9][0-9]{0,2})")
_WITH_PART = re.compile(rf"(?:(.+) and |([0-9]+) ?(?=[½¼¾]))?({'|'.join(_PARTS)})")
_GROUPED = r"[1-9][0-9]{0,2}(?P<gap>[%s' ])[0-9]{3}(?:(?P=gap)[0-9]{3})*"
_LAKHS = r"[1-9][0-9]?(?:,[0-9]{2})+,[0-9]{3}"
_POINT_STYLE = re.compile(rf"(?P<whole>[0-9]*|{_GROUPED % ','}|{_LAKHS})(?:\.(?P<part>[0-9]+))?")
_COMMA_STYLE = re.compile(rf"(?P<whole>[0-9]*|{_GROUPED % '.'})(?:,(?P<part>[0-9]+))?")
_LIKE_THOUSANDS = re.compile(r"[1-9][0-9]{0,2}\.[0-9]{3}")


def read_number(text: str, region: str) -> Reading | None:
    """The key is the amount, then `%` or a currency code. The canonical form omits the region's currency."""
    if _WHOLE.fullmatch(text):
        return Reading(text, text)
    quantity = _QUANTITY.fullmatch(text)
    if not quantity or (quantity["sign"] and quantity["late_sign"]):
        return None
    unit = _unit(quantity["before"], quantity["after"], region)
    amount = _amount(quantity["amount"], region, _SCALES if unit in ("", "%") else _MONEY_SCALES)
    digits = None if amount is None else decimal(amount, region)
    if unit is None or digits is None:
        return None
    if amount and (quantity["sign"] or quantity["late_sign"] or "+") != "+":
        digits = "-" + digits
    key = digits + unit if unit in ("", "%") else f"{digits} {unit}"
    return Reading(digits if unit == home_currency(region) else key, key)


def read_amount(text: str, region: str) -> Fraction | None:
    """What stands before a unit, where `1/3` and `a` are amounts too."""
    sign = re.match(r"-|minus ", text)
    text = text[sign.end() :] if sign else text
    amount = Fraction(1) if text in ("a", "an") else _amount(text, region, {})
    return -amount if sign and amount else amount


def same_amount(one: Reading, other: Reading) -> bool:
    """A bare number matches that amount of any currency; two currencies never match."""
    return one.key == other.key.partition(" ")[0] or other.key == one.key.partition(" ")[0]


def _unit(before: str | None, after: str | None, region: str) -> str | None:
    """`%`, a currency code or nothing; None if the two sides disagree."""
    units = {_CURRENCIES.get(written, "%") for written in (before, after) if written}
    home = home_currency(region)
    if "$" in units and units.isdisjoint(_DOLLARS):
        units.add(home if home in _DOLLARS else "USD")
    units.discard("$")
    if units == {"JPY"} and home == "CNY" and "¥" in (before, after):
        return home
    return "".join(units) if len(units) < 2 else None


def _amount(text: str, region: str, scales: dict[str, int]) -> Fraction | None:
    if scaled := _SCALED.fullmatch(text):
        figure, scale, exponent = scaled.groups()
        amount = _figure(figure, region)
        if amount is None or (scale and scale not in scales):
            return None
        return amount * Fraction(10) ** (scales[scale] if scale else int(exponent or 0))
    if fraction := _FRACTION.fullmatch(text):
        whole, above, below = map(int, fraction.groups("0"))
        return whole + Fraction(above, below) if above < below else None  # 24/7 and 50/50 are no numbers
    return _spoken(unhyphenated(text).replace(", ", " "))


def _figure(text: str, region: str) -> Fraction | None:
    """The region's own style first. The other is read only where it cannot be mistaken, or is canonical."""
    if region in DECIMAL_COMMA:
        figure = _COMMA_STYLE.fullmatch(text) or _POINT_STYLE.fullmatch(text)
    elif not (figure := _POINT_STYLE.fullmatch(text)) and "." in text:
        figure = _COMMA_STYLE.fullmatch(text) if "," in text else None
    if not figure:
        return None
    whole, part = re.sub(r"\D", "", figure["whole"]), figure["part"] or ""
    return Fraction(int(whole + part), 10 ** len(part))


def _spoken(text: str) -> Fraction | None:
    if with_part := _WITH_PART.fullmatch(text):
        words, figure, part = with_part.groups()
        whole = spoken_number(words) if words else int(figure or 0)
        # "A million and a half" is not 1000000.5.
        return None if whole is None or (words and whole >= 100) else whole + Fraction(_PARTS[part])
    if text in ("a dozen", "one dozen"):
        return Fraction(12)
    before, point, after = text.partition(" point ")
    whole = spoken_number(before)
    if whole is None or not all(word in DIGITS for word in after.split()):
        return None
    return whole + Fraction("0." + "".join(DIGITS[word] for word in after.split()) if point else 0)


def decimal(amount: Fraction, region: str) -> str | None:
    """The amount in decimal; None if its digits never end."""
    places = next(
        (n for n in range(amount.denominator.bit_length()) if 10**n % amount.denominator == 0), None
    )
    if places is None:
        return None
    whole, part = divmod(int(amount * 10**places), 10**places)
    digits = f"{whole}.{part:0{places}}" if places else str(whole)
    # Where 1.234 means 1234, a fourth decimal lets the canonical form read back as itself.
    return digits + "0" if region in DECIMAL_COMMA and _LIKE_THOUSANDS.fullmatch(digits) else digits
