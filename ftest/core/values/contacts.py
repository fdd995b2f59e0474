"""Phone numbers and email addresses, typed or spoken."""

import re
from contextlib import suppress
from itertools import accumulate
from typing import TYPE_CHECKING, NamedTuple

from ftest.core.language import word_lists
from ftest.core.values.numbers import DIGITS
from ftest.core.values.reading import Reading, any_of, by_spelling

if TYPE_CHECKING:
    from phonenumbers import PhoneNumber

# phonenumbers skips words around a number ("not 415 555 0100"), so it is only ever given digits.
_PHONE = re.compile(
    r"(?:(?:tel|phone): ?)?(?P<plus>\(?\+)?(?P<digits>[0-9(][0-9 ()./-]*[0-9])\.?"
    r"(?:[ ,;]*\(?(?:x|ext|extn|extension|#)[ .:=]*(?P<extension>[0-9]{1,10})\)?)?"
)
_VANITY = re.compile(r"((?:\+?1[ .-]?)?\(?8(?:00|33|44|55|66|77|88)\)?[ .-])((?:[a-z0-9]-?){6}[a-z0-9])")
_KEYPAD = str.maketrans("abcdefghijklmnopqrstuvwxyz", "22233344455566677778889999")
_NORTH_AMERICAN = re.compile(r"\+1[2-9][0-9]{9}")
_NORTH_AMERICAN_GAPS = {4, 7}
_WORD = re.compile(r"[a-z]+")
_GROUP = re.compile(r"[0-9]+")
_REPEATED = re.compile(r"(double|triple) ([0-9])")

_SIGNS = by_spelling(word_lists("values")["email_signs"])
_ADDRESS = re.compile(r"[\w%+'-]+(?:\.[\w%+'-]+)*@[\w-]+(?:\.[\w-]+)+")
_BRACKETED = re.compile(r"[^<>@]*<([^<>]+)>")
_SPOKEN_SIGN = re.compile(rf" ?[(\[](at|dot)[)\]] ?| ({any_of(_SIGNS)}) ")


class _Written(NamedTuple):
    """A phone number as it was set out."""

    plus: str  # the sign, or nothing
    groups: list[str]
    extension: str  # as the canonical form ends

    @property
    def digits(self) -> str:
        return "".join(self.groups)


def read_phone(text: str, region: str) -> Reading | None:
    """A number as E.164, with any extension: `+14155550100;ext=12`.

    It gets the region's country code only if it is one of the region's numbers, and is grouped like one.
    """
    written = _written(text)
    return _placed(written, region) if written else None


def same_line(first: str, second: str, region: str) -> bool:
    """Whether the two have the same digits, or one is the other without its country: `020 7946 0958`."""
    one, other = _written(first), _written(second)
    if not one or not other or one.extension != other.extension:
        return False
    if (one.plus, one.digits) == (other.plus, other.digits):
        return True
    return _is_form_of(one, other, region) or _is_form_of(other, one, region)


def _is_form_of(short: _Written, full: _Written, region: str) -> bool:
    """Whether a number that has not been placed in a country is the full one, as it is written there."""
    own, international = _placed(short, region), _placed(full, region).key.partition(";")[0]
    # Seven digits are more likely a local number that lacks its area code.
    if own.canonical or short.plus or len(short.digits) < 8 or not international.startswith("+"):
        return False
    number = _parsed(international, region)
    if not number:
        return False
    code = str(number.country_code)
    if short.digits == international[1:]:  # "(656) 123-4567" does not begin with Singapore's 65
        return short.groups[0] == code or (len(short.groups) == 1 and not own.key.startswith("+"))
    return short.digits in ("".join(_national_groups(number)), international[1 + len(code) :])


def last_digits(reading: Reading) -> str:
    """What every form of one number shares."""
    return reading.key.partition(";")[0][-6:]


def _written(text: str) -> _Written | None:
    phone = _PHONE.fullmatch(text) or _PHONE.fullmatch(_in_digits(text))
    if not phone:
        return None
    extension = f";ext={phone['extension']}" if phone["extension"] else ""
    return _Written("+" if phone["plus"] else "", _GROUP.findall(phone["digits"]), extension)


def _in_digits(text: str) -> str:
    """`1-800-flowers` and `double five oh one`, as they are dialled."""
    if vanity := _VANITY.fullmatch(text):
        return vanity[1] + vanity[2].replace("-", "").translate(_KEYPAD)
    if text.partition(" ")[0] in DIGITS:
        text = text.replace(",", "")  # pauses in speech
    text = _WORD.sub(lambda word: DIGITS.get(word[0], word[0]), text).replace("plus ", "+", 1)
    return _REPEATED.sub(lambda run: run[2] * (2 if run[1] == "double" else 3), text)


def _placed(written: _Written, region: str) -> Reading:
    """The key has a country code if the number may be the region's; the canonical form, if it surely is."""
    dialled = written.plus + written.digits
    unplaced = dialled + written.extension
    if _NORTH_AMERICAN.fullmatch(dialled):
        return Reading(unplaced, unplaced)
    import phonenumbers

    number = _parsed(dialled, region)
    # 00 leaves most countries, but in some it only begins the prefix that does (0011 in Australia).
    if not number and dialled.startswith("00"):
        number = _parsed("+" + dialled[2:], region)
    if not number:
        return Reading(None, unplaced)
    key = phonenumbers.format_number(number, phonenumbers.PhoneNumberFormat.E164) + written.extension
    if written.plus or number.country_code != phonenumbers.country_code_for_region(region):
        return Reading(key, key)
    length = len(phonenumbers.national_significant_number(number))
    usual = _NORTH_AMERICAN_GAPS if number.country_code == 1 else _gaps(_national_groups(number), length)
    if not _agree(_gaps(written.groups, length), usual):
        return Reading(None, unplaced)
    return Reading(key if phonenumbers.is_valid_number(number) else None, key)


def _gaps(groups: list[str], length: int) -> set[int]:
    """Where the last `length` digits are parted, counted from the end, so that a prefix changes nothing."""
    return {place for place in accumulate(map(len, reversed(groups))) if place < length}


def _agree(gaps: set[int], usual: set[int]) -> bool:
    """People leave gaps out, and add others, but seldom move them."""
    return gaps <= usual or gaps >= usual


def _parsed(dialled: str, region: str) -> "PhoneNumber | None":
    import phonenumbers

    with suppress(phonenumbers.NumberParseException):
        number = phonenumbers.parse(dialled, region)
        if phonenumbers.is_possible_number_with_reason(number) != phonenumbers.ValidationResult.IS_POSSIBLE:
            return None
        # Unassigned numbers are read, since fixtures use them; a zero left in front marks a foreign one.
        if not number.italian_leading_zero or phonenumbers.is_valid_number(number):
            return number
    return None


def _national_groups(number: "PhoneNumber") -> list[str]:
    import phonenumbers

    return _GROUP.findall(phonenumbers.format_number(number, phonenumbers.PhoneNumberFormat.NATIONAL))


def read_email(text: str) -> str | None:
    """The bare address. Dots and +tags are kept: only the provider knows whether they matter."""
    if bracketed := _BRACKETED.fullmatch(text):
        text = bracketed[1]
    address = text.removeprefix("mailto:").removesuffix(".")
    address = _SPOKEN_SIGN.sub(lambda sign: _SIGNS[sign[1] or sign[2]], address)
    return address if _ADDRESS.fullmatch(address) else None
