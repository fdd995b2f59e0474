"""Phone numbers and email addresses, typed or spoken."""

import re
from contextlib import suppress

from ftest.core.language import word_lists
from ftest.core.values.numbers import DIGITS
from ftest.core.values.reading import Reading, any_of, by_spelling, exactly

# phonenumbers skips words around a number ("not 415 555 0100"), so it is only ever given digits.
_PHONE = re.compile(
    r"(?:(?:tel|phone): ?)?(?P<plus>\(?\+)?(?P<digits>[0-9(][0-9 ()./-]*[0-9])\.?"
    r"(?:[ ,;]*\(?(?:x|ext|extn|extension|#)[ .:=]*(?P<extension>[0-9]{1,10})\)?)?"
)
_VANITY = re.compile(r"((?:\+?1[ .-]?)?\(?8(?:00|33|44|55|66|77|88)\)?[ .-])((?:[a-z0-9]-?){6}[a-z0-9])")
_KEYPAD = str.maketrans("abcdefghijklmnopqrstuvwxyz", "22233344455566677778889999")
_NORTH_AMERICAN = re.compile(r"(?:\+?1)?([2-9][0-9]{9})")
_WORD = re.compile(r"[a-z]+")
_NOT_DIGIT = re.compile(r"[^0-9]")
_REPEATED = re.compile(r"(double|triple) ([0-9])")

_SIGNS = by_spelling(word_lists("values")["email_signs"])
_ADDRESS = re.compile(r"[\w%+'-]+(?:\.[\w%+'-]+)*@[\w-]+(?:\.[\w-]+)+")
_BRACKETED = re.compile(r"[^<>@]*<([^<>]+)>")
_SPOKEN_SIGN = re.compile(rf" ?[(\[](at|dot)[)\]] ?| ({any_of(_SIGNS)}) ")


def read_phone(text: str, region: str) -> Reading | None:
    """A number as E.164, with any extension: `+14155550100;ext=12`.

    One that cannot be placed in a country has no canonical form, and is compared by its digits.
    """
    phone = _PHONE.fullmatch(text) or _PHONE.fullmatch(_in_digits(text))
    if not phone:
        return None
    dialled = ("+" if phone["plus"] else "") + _NOT_DIGIT.sub("", phone["digits"])
    extension = f";ext={phone['extension']}" if phone["extension"] else ""
    international = _international(dialled, region)
    return exactly(international + extension) if international else Reading(None, dialled + extension)


def same_line(first: Reading, second: Reading) -> bool:
    """A national number that is none of the region's matches its international form: `020 7946 0958`."""
    placed, unplaced = (first, second) if first.canonical else (second, first)
    if not placed.canonical or unplaced.canonical:
        return False
    international, _, extension = placed.key.partition(";")
    digits, _, other_extension = unplaced.key.partition(";")
    # Seven digits are more likely a local number that lacks its area code.
    if extension != other_extension or len(digits) < 8:
        return False
    return digits in (international[1:], _national(international))


def is_foreign_form(text: str, other: Reading, region: str) -> bool:
    """Digits that fit the region's length but are none of its numbers: `98765 43210` is `+91 98765 43210`."""
    import phonenumbers

    digits = _NOT_DIGIT.sub("", text)
    if "+" in text or not other.canonical or len(digits) < 8 or not other.key.endswith(digits.lstrip("0")):
        return False
    with suppress(phonenumbers.NumberParseException):
        abroad = phonenumbers.parse(other.key)
        forms = (_national(other.key), phonenumbers.national_significant_number(abroad), other.key[1:])
        at_home = phonenumbers.is_valid_number(phonenumbers.parse(digits, region))
        return digits in forms and not at_home and not abroad.extension
    return False


def last_digits(reading: Reading) -> str:
    """What every form of one number shares."""
    return reading.key.partition(";")[0][-6:]


def _in_digits(text: str) -> str:
    """`1-800-flowers` and `double five oh one`, as they are dialled."""
    if vanity := _VANITY.fullmatch(text):
        return vanity[1] + vanity[2].translate(_KEYPAD)
    if text.partition(" ")[0] in DIGITS:
        text = text.replace(",", "")  # pauses in speech
    text = _WORD.sub(lambda word: DIGITS.get(word[0], word[0]), text).replace("plus ", "+", 1)
    return _REPEATED.sub(lambda run: run[2] * (2 if run[1] == "double" else 3), text)


def _international(dialled: str, region: str) -> str | None:
    if (region == "US" or dialled.startswith("+")) and (usual := _NORTH_AMERICAN.fullmatch(dialled)):
        return "+1" + usual[1]
    if international := _parsed(dialled, region):
        return international
    # 00 leaves most countries, but in some it only begins the prefix that does (0011 in Australia).
    return _parsed("+" + dialled[2:], region) if dialled.startswith("00") else None


def _parsed(dialled: str, region: str) -> str | None:
    import phonenumbers

    with suppress(phonenumbers.NumberParseException):
        number = phonenumbers.parse(dialled, region)
        if phonenumbers.is_possible_number_with_reason(number) != phonenumbers.ValidationResult.IS_POSSIBLE:
            return None
        # Unassigned numbers are read, since fixtures use them; a zero left in front marks a foreign one.
        if not number.italian_leading_zero or phonenumbers.is_valid_number(number):
            return phonenumbers.format_number(number, phonenumbers.PhoneNumberFormat.E164)
    return None


def _national(international: str) -> str | None:
    import phonenumbers

    with suppress(phonenumbers.NumberParseException):
        number = phonenumbers.parse(international)
        return _NOT_DIGIT.sub("", phonenumbers.format_number(number, phonenumbers.PhoneNumberFormat.NATIONAL))
    return None


def read_email(text: str) -> str | None:
    """The bare address. Dots and +tags are kept: only the provider knows whether they matter."""
    if bracketed := _BRACKETED.fullmatch(text):
        text = bracketed[1]
    address = text.removeprefix("mailto:").removesuffix(".")
    address = _SPOKEN_SIGN.sub(lambda sign: _SIGNS[sign[1] or sign[2]], address)
    return address if _ADDRESS.fullmatch(address) else None
