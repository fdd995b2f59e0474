"""Labelled value pairs, one JSON object a line."""

from ftest.adapters.bundled import bundled
from ftest.adapters.files import jsonc
from ftest.adapters.files.fixtures import json_lines
from ftest.adapters.files.text import read_text
from ftest.core.errors import InputError
from ftest.core.scoring.statements.judge import ValuePair

_SHAPE = '{"predicate": TEXT, "gold": TEXT, "extracted": TEXT, "same": true or false}'


def load_pairs(path: str | None) -> list[tuple[ValuePair, bool]]:
    """Each pair, and whether its two values mean the same. With no path, the bundled pairs."""
    source = path or str(bundled("judge-pairs.jsonl"))
    text = read_text(source).text
    pairs, faults = [], []
    for line, _, written in json_lines(text):
        try:
            row, _ = jsonc.loads(written)
        except jsonc.JsonError as error:
            faults.append(f"{source}:{line}: {error}")
            continue
        match row:
            case {
                "predicate": str(predicate),
                "gold": str(gold),
                "extracted": str(extracted),
                "same": bool(same),
            }:
                pairs.append((ValuePair(predicate, gold, extracted), same))
            case _:
                faults.append(f"{source}:{line}: a pair is {_SHAPE}")
    if faults:
        raise InputError(*faults)
    if not pairs:
        raise InputError(f"{source}: holds no pairs")
    return pairs
