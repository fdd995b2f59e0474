"""An amount with a unit. pint converts, in fractions; what is no unit of measure is a thing counted."""

import re
from fractions import Fraction
from functools import cache
from typing import TYPE_CHECKING, NamedTuple

from ftest.core.values.number_words import unhyphenated
from ftest.core.values.numbers import decimal, read_amount, read_number
from ftest.core.values.reading import Reading
from ftest.core.values.units import UNITS, WORDS, in_region, singular

if TYPE_CHECKING:
    from pint import UnitRegistry

_FEET_AND_INCHES = re.compile(r"([0-9]+) ?(?:'|ft|foot|feet) ?([0-9]+(?:\.[0-9]+)?) ?(?:\"|'')?")
_STONES_AND_POUNDS = re.compile(r"([0-9]+) ?(?:st|stone) ?([0-9]+)")
_AND_A_PART = re.compile(r"(.+) ([a-z]+) and (a half|a quarter)")
_BETWEEN_NUMBER_AND_UNIT = re.compile(r"(?<=[0-9½¼¾])-?(?=[^\W\d½¼¾]|[°%])")
_OF_A = re.compile(r"(?<=.)(?: of)? an?$")  # half a gram, a quarter of a cup
_PER = re.compile(r" ?/ ?| per | an? ")
_THING = re.compile(r"(?!(?:few|couple|lot|little|bit|ish|half|dozen)$)[^\W\d_]+|%")
_MOST_WORDS = 12


class _Measure(NamedTuple):
    amount: Fraction
    unit: str  # as the canonical form spells it
    size: Fraction  # the amount in base units
    base: str  # those units, or the thing counted


def read_quantity(text: str, region: str) -> Reading | None:
    """The canonical form keeps the unit that was said. The key is in base units: 500 mg is half a gram."""
    if bare := read_number(text, region):
        return Reading(None, bare.key)
    words = _tidy(text).split()
    measure = (_measure(words, region) or _sum(words, region)) if len(words) <= _MOST_WORDS else None
    if not measure:
        return None
    whole, part = divmod(measure.amount, 1)
    digits = decimal(abs(measure.amount), region) or f"{whole or ''} {part}".strip()
    canonical = f"{'-' if measure.amount < 0 else ''}{digits} {measure.unit}"
    return Reading(
        canonical if _reads_back(canonical, measure, region) else None, f"{measure.size} {measure.base}"
    )


def _reads_back(canonical: str, measure: _Measure, region: str) -> bool:
    """A sum such as an hour and a second has no short form."""
    again = _measure(canonical.lower().split(), region)
    return again is not None and again.size == measure.size


def _tidy(text: str) -> str:
    text = unhyphenated(text.removesuffix("."))
    if height := _FEET_AND_INCHES.fullmatch(text):
        return f"{height[1]} ft {height[2]} in"
    if weight := _STONES_AND_POUNDS.fullmatch(text):
        return f"{weight[1]} stone {weight[2]} lb"
    text = re.sub(r"(?<=[0-9]) and a half\b", " 1/2", text).replace("international units", "iu")
    if with_part := _AND_A_PART.fullmatch(text):
        whole = "one" if with_part[1] in ("a", "an") else with_part[1]
        return f"{whole} and {with_part[3]} {with_part[2]}"
    return _BETWEEN_NUMBER_AND_UNIT.sub(" ", text)


def _measure(words: list[str], region: str) -> _Measure | None:
    for split in range(len(words) - 1, 0, -1):
        amount = read_amount(_OF_A.sub("", " ".join(words[:split])), region)
        if amount is not None and (found := _in_unit(amount, " ".join(words[split:]), region)):
            return found
    return None


def _sum(words: list[str], region: str) -> _Measure | None:
    """`7 lb 4 oz`: a larger unit, then less than one of it in a smaller."""
    for split in range(2, len(words) - 1):
        large = _measure(" ".join(words[:split]).removesuffix(" and").removesuffix(",").split(), region)
        small = large and _measure(words[split:], region)
        if not large or not small or large.base != small.base or "kelvin" in large.base:
            continue
        if large.amount > 0 and 0 < small.size < large.size / large.amount:
            size = large.size + small.size
            return small._replace(amount=small.amount * size / small.size, size=size)
    return None


def _in_unit(amount: Fraction, written: str, region: str) -> _Measure | None:
    """`mg`, `puffs`, or one of them for each of another: `mg/kg`."""
    if whole := _in_single_unit(amount, written, region):
        return whole
    parts = _PER.split(written)
    if len(parts) != 2:
        return None
    above, below = _in_single_unit(amount, parts[0], region), _in_single_unit(Fraction(1), parts[1], region)
    if not above or not below:
        return None
    return _Measure(
        amount, f"{above.unit}/{below.unit}", above.size / below.size, f"{above.base}/{below.base}"
    )


def _in_single_unit(amount: Fraction, written: str, region: str) -> _Measure | None:
    plain = written.replace(".", "").replace("° ", "°")
    if unit := UNITS.get(plain):
        above, _, below = unit.measure.partition("/")
        if below:
            return _in_unit(amount, unit.measure, region)
        converted = _registry().Quantity(amount, in_region(above, region)).to_base_units()
        base = " ".join(f"{name}^{power}" for name, power in sorted(converted.unit_items()))
        symbol = f"{unit.symbol}s" if amount > 1 and unit.symbol in WORDS else unit.symbol
        return _Measure(amount, symbol, converted.magnitude, base)
    return _Measure(amount, plain, amount, singular(plain)) if _THING.fullmatch(plain) else None


@cache
def _registry() -> "UnitRegistry[Fraction]":
    from pint import UnitRegistry

    units: UnitRegistry[Fraction] = UnitRegistry(non_int_type=Fraction)
    # The spoons of medicine and of food labels. pint's own are the US customary ones, 1.4% smaller.
    units.define("metric_teaspoon = 5 * milliliter")
    units.define("metric_tablespoon = 15 * milliliter")
    units.define("australian_tablespoon = 20 * milliliter")
    units.define("metric_cup = 250 * milliliter")
    return units
