"""An amount with a unit. pint converts, in fractions; what is no unit of measure is a thing counted."""

import re
from fractions import Fraction
from functools import cache
from typing import TYPE_CHECKING, NamedTuple

from ftest.core.language import word_lists, word_set
from ftest.core.values.numbers import in_decimal, read_amount, read_number, unhyphenated
from ftest.core.values.reading import Reading, any_of, fold

if TYPE_CHECKING:
    from pint import UnitRegistry

_WORDS = word_lists("values")["quantities"]
_PLURAL_SYMBOLS = word_set(_WORDS["plural_symbols"])
_NO_THINGS = word_set(_WORDS["no_things"])
_UNSURE = word_set(_WORDS["unsure"])
_STRENGTHS = word_set(_WORDS["strengths"])
_CASED = re.compile(rf"(?<![^\W\d])(?<!')({any_of(_WORDS['cased_symbols'].split())})(?![^\W\d])")
_LIKE_DEGREES = re.compile("[º˚]")
_MOST_CUPS = 16  # a gallon; a greater number before "c" is a temperature

# A pint in London is not a pint in Boston.
_COMMONWEALTH = {f"label_{name}": f"imperial_{name}" for name in ("fluid_ounce", "pint", "quart", "gallon")}
_COMMONWEALTH["label_cup"] = "metric_cup"
_IN_REGION = dict.fromkeys(("GB", "IE", "CA", "NZ", "ZA", "IN"), _COMMONWEALTH)
_IN_REGION["AU"] = _COMMONWEALTH | {"metric_tablespoon": "australian_tablespoon"}

_FEET_AND_INCHES = re.compile(r"([0-9]+) ?(?:'|ft|foot|feet) ?([0-9]+(?:\.[0-9]+)?) ?(?:\"|'')?")
_STONES_AND_POUNDS = re.compile(r"([0-9]+) ?(?:st|stone) ?([0-9]+)")
_AND_A_PART = re.compile(r"(.+) ([a-z]+) and (a half|a quarter)")
_BETWEEN_NUMBER_AND_UNIT = re.compile(r"(?<=[0-9½¼¾])-?(?=[^\W\d½¼¾]|[°%])|(?<=[a-z])(?=[0-9]+ ?[a-z])")
_OF_A = re.compile(r"(?<=.)(?: of)? an?$")  # half a gram, a quarter of a cup
_PER = re.compile(r" ?/ ?| per | an? ")
_THING = re.compile(r"[^\W\d_]+|%")
_ORDINAL = re.compile(r"[0-9]*1st|[0-9]+(?:nd|rd|th)")
_MINUTES_BESIDE_TIME = re.compile(
    r"(?<![a-z])((?:h|hrs?|hours?) ?[0-9]+ ?)m\b|(?<=[0-9]) ?m(?= ?[0-9]+ ?s(?:ecs?)?$)"
)
_FIGURE = r"[0-9]*\.?[0-9]+"
_SLASHED = re.compile(rf"({_FIGURE}(?: ?/ ?{_FIGURE})+) ([^0-9]+)")
_HALVES_AND_QUARTERS = ("1/2", "1/4", "3/4")
_MOST_WORDS = 12


class _Measure(NamedTuple):
    amount: Fraction
    unit: str  # as the canonical form spells it
    size: Fraction  # the amount in base units
    base: str  # those units, or the thing counted
    sure: bool = True  # the unit as written has no other meaning


def fold_quantity(text: str) -> str:
    """As `fold`, but a symbol whose case tells two units apart keeps it: `1 T` is not `1 t`."""
    pieces = _CASED.split(_LIKE_DEGREES.sub("°", text))
    # The brackets keep `fold` from trimming the spaces beside a symbol.
    kept = [piece if place % 2 else fold(f"[{piece}]")[1:-1] for place, piece in enumerate(pieces)]
    return "".join(kept).strip()


def read_quantity(text: str, region: str) -> Reading | None:
    """The canonical form keeps the unit that was said. The key is in base units: 500 mg is half a gram."""
    if bare := read_number(text, region):
        return Reading(None, bare.key)
    words = _tidy(text).split()
    if len(words) > _MOST_WORDS or _ORDINAL.fullmatch(text):
        return None
    if figures := _side_by_side(" ".join(words), region):
        return Reading(None, figures)
    measure = _measure(words, region) or _sum(words, region)
    if not measure:
        return _ratio(" ".join(words), region)
    if not measure.sure:
        return Reading(None, _key(measure))
    whole, part = divmod(measure.amount, 1)
    digits = in_decimal(abs(measure.amount), region) or f"{whole or ''} {part}".strip()
    sign = "-" if measure.amount < 0 else ""
    canonical, key = f"{sign}{digits} {measure.unit}", _key(measure)
    # A sum such as an hour and a second has no short form that reads back as itself.
    again = _measure(canonical.lower().split(), region)
    return Reading(canonical if again and again.size == measure.size else None, key)


def _key(measure: _Measure) -> str:
    return f"{measure.size} {measure.base}"


def _side_by_side(text: str, region: str) -> str | None:
    """The key of figures that are no fraction: `5/325 mg`, `120/80 mmhg`. They are never divided."""
    slashed = _SLASHED.fullmatch(text)
    if not slashed or slashed[1] in _HALVES_AND_QUARTERS:
        return None
    found = [_measure([figure.strip(), *slashed[2].split()], region) for figure in slashed[1].split("/")]
    measures = [measure for measure in found if measure]
    if len(measures) < len(found):
        return None
    is_fraction = read_amount(slashed[1], region) is not None
    if is_fraction and measures[0].unit.partition("/")[0] not in _STRENGTHS:
        return None
    return " per ".join(map(_key, measures))


def _ratio(text: str, region: str) -> Reading | None:
    """`250 mg/5 ml`, `5 mg/325 mg`: both amounts count, so it is not `50 mg/ml`."""
    sides = [_measure(side.split(), region) for side in _PER.split(text)]
    keys = [_key(side) for side in sides if side]
    return Reading(None, " per ".join(keys)) if len(keys) == len(sides) > 1 else None


def _tidy(text: str) -> str:
    """With a space between each amount and its unit, and the units that speech leaves out."""
    text = unhyphenated(text.removesuffix("."))
    if height := _FEET_AND_INCHES.fullmatch(text):
        return f"{height[1]} ft {height[2]} in"
    if weight := _STONES_AND_POUNDS.fullmatch(text):
        return f"{weight[1]} stone {weight[2]} lb"
    text = _MINUTES_BESIDE_TIME.sub(r"\1 min ", text).strip()
    text = re.sub(r"(?<=[0-9]) and a half\b", " 1/2", text).replace("international units", "iu")
    if with_part := _AND_A_PART.fullmatch(text):
        whole = "one" if with_part[1] in ("a", "an") else with_part[1]
        return f"{whole} and {with_part[3]} {with_part[2]}"
    return _BETWEEN_NUMBER_AND_UNIT.sub(" ", text)


def _measure(words: list[str], region: str) -> _Measure | None:
    for split in range(len(words) - 1, 0, -1):
        figure, is_of_a = _OF_A.subn("", " ".join(words[:split]))
        amount = read_amount(figure, region)
        if is_of_a and amount and amount >= 1:
            continue  # "2 a day" is not 2 days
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
            return small._replace(amount=small.amount * size / small.size, size=size, sure=True)
    return None


def _in_unit(amount: Fraction, written: str, region: str) -> _Measure | None:
    """`mg`, `puffs`, or one of them for each of another: `mg/kg`.

    A rate keeps what it is counted by, since 70 mg a week is not 10 mg a day.
    """
    if whole := _in_single_unit(amount, written, region):
        return whole
    parts = _PER.split(written)
    if len(parts) != 2:
        return None
    above, below = _in_single_unit(amount, parts[0], region), _in_single_unit(Fraction(1), parts[1], region)
    if not above or not below:
        return None
    unit, base = f"{above.unit}/{below.unit}", f"{above.base} per {_key(below)}"
    return _Measure(amount, unit, above.size, base, above.sure and below.sure)


def _in_single_unit(amount: Fraction, written: str, region: str) -> _Measure | None:
    spelling = written.replace(".", "").replace("° ", "°")
    if spelling == "c" and not 0 < amount <= _MOST_CUPS:
        celsius = _in_single_unit(amount, "°c", region)
        return celsius and celsius._replace(sure=False)
    if spelling not in _units():
        if spelling in _NO_THINGS or not _THING.fullmatch(spelling):
            return None
        if (len(spelling) <= 2 and spelling != "iu") or spelling.lower() in _UNSURE:
            return _Measure(amount, spelling, amount, spelling, sure=False)  # a symbol, not a thing
        return _Measure(amount, spelling, amount, _singular(spelling))
    symbol, name = _units()[spelling]
    if "/" in name:
        return _in_unit(amount, name, region)
    converted = _registry().Quantity(amount, _IN_REGION.get(region, {}).get(name, name)).to_base_units()
    base = " ".join(f"{unit}^{power}" for unit, power in sorted(converted.unit_items()))
    if amount > 1 and symbol in _PLURAL_SYMBOLS:
        symbol += "s"
    return _Measure(amount, symbol, converted.magnitude, base, spelling not in _UNSURE)


def _singular(thing: str) -> str:
    """What one and several of a thing share: `puffs` and `puff`, `tabs` and `tablet`."""
    if thing.endswith(("ches", "shes", "sses", "xes")):
        return thing[:-2]
    if thing.endswith(("ies", "ie")):  # gummies, cookies
        return thing.removesuffix("s")[:-2] + "y"
    if not thing.endswith("ss"):
        thing = thing.removesuffix("s")
    return str(_WORDS["things"].get(thing, thing))


@cache
def _units() -> dict[str, tuple[str, str]]:
    """Each spelling's symbol, and its name in pint. Only these reach pint, to which `cat` is a pressure."""
    units = {}
    for symbol, (name, *others) in word_lists("values")["units"].items():
        for spelling in (symbol.lower(), *others):
            units[spelling] = symbol, name
            if len(spelling) > 1:
                units.setdefault(spelling + "s", (symbol, name))
    return units


@cache
def _registry() -> "UnitRegistry[Fraction]":
    from pint import UnitRegistry

    units: UnitRegistry[Fraction] = UnitRegistry(non_int_type=Fraction)
    # The measures of medicine and of food labels. pint's own are the US customary ones, 1.4% smaller.
    units.define("metric_teaspoon = 5 * milliliter")
    units.define("metric_tablespoon = 15 * milliliter")
    units.define("australian_tablespoon = 20 * milliliter")
    units.define("metric_cup = 250 * milliliter")
    for name, ounces in {"fluid_ounce": 1, "cup": 8, "pint": 16, "quart": 32, "gallon": 128}.items():
        units.define(f"label_{name} = {30 * ounces} * milliliter")
    # A month is no fixed number of days.
    units.define("calendar_month = [calendar_time]")
    units.define("calendar_year = 12 * calendar_month")
    return units
