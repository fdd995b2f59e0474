"""The units that a household uses. Only these reach pint, which would take `cat` for a unit of pressure."""

from typing import NamedTuple


class Unit(NamedTuple):
    symbol: str
    measure: str  # pint's name for it, or one spelling over another


# The symbol, the measure, and other spellings. Each may take a plural s.
_TABLE = (
    ("mcg", "microgram", "ug, μg, microgram, microgramme"),
    ("mg", "milligram", "milligram, milligramme"),
    ("g", "gram", "gm, gram, gramme"),
    ("kg", "kilogram", "kilo, kilogram, kilogramme"),
    ("oz", "ounce", "ounce"),
    ("lb", "pound", "pound"),
    ("stone", "stone", "st"),
    ("ml", "milliliter", "cc, milliliter, millilitre"),
    ("cl", "centiliter", "centiliter, centilitre"),
    ("dl", "deciliter", "deciliter, decilitre"),
    ("l", "liter", "liter, litre"),
    ("tsp", "metric_teaspoon", "teaspoon, teaspoonful"),
    ("tbsp", "metric_tablespoon", "tbs, tablespoon, tablespoonful"),
    ("cup", "cup", "cupful"),
    ("fl oz", "fluid_ounce", "floz, fluid ounce"),
    ("pint", "pint", "pt"),
    ("quart", "quart", "qt"),
    ("gallon", "gallon", "gal"),
    ("mm", "millimeter", "millimeter, millimetre"),
    ("cm", "centimeter", "centimeter, centimetre"),
    ("m", "meter", "meter, metre"),
    ("km", "kilometer", "kilometer, kilometre"),
    ("in", "inch", "inch, inches"),
    ("ft", "foot", "foot, feet"),
    ("yd", "yard", "yard"),
    ("mi", "mile", "mile"),
    ("sq m", "meter**2", "m², sqm, square meter, square metre"),
    ("sq ft", "foot**2", "ft², sqft, square foot, square feet"),
    ("s", "second", "sec, second"),
    ("min", "minute", "minute"),
    ("h", "hour", "hr, hour"),
    ("day", "day", "d"),
    ("week", "week", "wk"),
    ("month", "month", "mo"),
    ("year", "year", "yr"),
    ("°C", "degC", "c, celsius, centigrade, degrees c, degrees celsius, degree celsius"),
    ("°F", "degF", "f, fahrenheit, degrees f, degrees fahrenheit, degree fahrenheit"),
    ("kcal", "kilocalorie", "kilocalorie, calorie"),
    ("kWh", "kilowatt_hour", "kilowatt hour"),
    ("mmol", "millimole", "millimole"),
    ("mph", "mi/h", "miles per hour"),
    ("km/h", "km/hour", "kph, kmh"),
)
_NAMED = {
    spelling: Unit(symbol, measure)
    for symbol, measure, others in _TABLE
    for spelling in (symbol.lower(), *others.split(", "))
}
UNITS = {f"{spelling}s": unit for spelling, unit in _NAMED.items() if len(spelling) > 1} | _NAMED

WORDS = ("cup", "pint", "quart", "gallon", "day", "week", "month", "year")
"""The symbols that take a plural."""

_IMPERIAL = {name: f"imperial_{name}" for name in ("fluid_ounce", "pint", "quart", "gallon")}
_COMMONWEALTH = _IMPERIAL | {"cup": "metric_cup"}
_IN_REGION = dict.fromkeys(("GB", "IE", "CA", "NZ", "ZA", "IN"), _COMMONWEALTH) | {
    "AU": _COMMONWEALTH | {"metric_tablespoon": "australian_tablespoon"}
}
_SHORT = {"tab": "tablet", "cap": "capsule", "loave": "loaf"}


def in_region(measure: str, region: str) -> str:
    """A pint in London is not a pint in Boston."""
    return _IN_REGION.get(region, {}).get(measure, measure)


def singular(thing: str) -> str:
    """One of the things counted: `puffs`, `patches`, `tabs`."""
    if thing.endswith(("ches", "shes", "sses", "xes")):
        return thing[:-2]
    if thing.endswith(("ies", "ie")):  # gummies, cookies
        return thing.removesuffix("s")[:-2] + "y"
    one = thing if thing.endswith("ss") else thing.removesuffix("s")
    return _SHORT.get(one, one)
