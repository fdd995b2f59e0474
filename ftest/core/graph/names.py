"""Names that AGE accepts and keeps apart: of graphs, conversations and labels."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import count
from unicodedata import ucd_3_2_0

from ftest.core.errors import InputError
from ftest.core.printable import printable, without_surrogates

STATEMENT = "Statement"
EDGE_TYPES = SUBJECT_OF, ABOUT, SUPERSEDES = "SUBJECT_OF", "ABOUT", "SUPERSEDES"

_GRAPH_NAME = re.compile(r"[A-Za-z_][A-Za-z0-9_.-]{1,61}[A-Za-z0-9_]")
_SYSTEM_SCHEMA = re.compile(r"pg_.*|public|ag_catalog|information_schema")
# A label is a table, so it must also keep clear of the sequences and indexes beside other labels.
_TAKEN_LABEL = re.compile(rf"{STATEMENT}|{'|'.join(EDGE_TYPES)}|(?i:unwind)|.*_(seq|pkey|idx)\d*")
_LABEL_BYTES = 48  # of PostgreSQL's 63: the names of its sequence and indexes add to it


def storable(text: str) -> str:
    """PostgreSQL holds neither NUL nor a lone surrogate."""
    return without_surrogates(text).replace("\x00", "\ufffd")


def checked_graph_name(name: str) -> str:
    if not _GRAPH_NAME.fullmatch(name):
        raise InputError(
            f"bad graph name '{printable(name)}': use 3 to 63 ASCII letters, digits and _, "
            "with - and . only inside and no digit first"
        )
    if _SYSTEM_SCHEMA.fullmatch(name):
        raise InputError(f"bad graph name '{name}': a graph is a schema, and that name is the database's own")
    return name


@lru_cache(maxsize=1024)
def label_for(entity_type: str) -> str:
    """The type itself wherever AGE allows it. Types may share a label: the node's `type` tells them apart."""
    label = "".join(letter if _fits_label(letter) else "_" for letter in entity_type).strip("_")
    if not label[:1].isalpha():
        label = f"Entity_{label}".rstrip("_")
    label = label.encode()[:_LABEL_BYTES].decode(errors="ignore")
    return f"{label}_" if _TAKEN_LABEL.fullmatch(label) else label


def _fits_label(letter: str) -> bool:
    # An old, frozen Unicode table: every AGE knows its letters, and no Python upgrade renames a label.
    return letter in "0123456789" or (letter < "\ufb00" and ucd_3_2_0.category(letter) in ("Lu", "Ll", "Lo"))


def conversation_names(places: Sequence[tuple[str, str]]) -> list[str]:
    """A distinct name for each (name, path): the name alone if it is unique, else with path and position."""
    names = [storable(name) for name, _ in places]
    uses = Counter(names)
    taken = {name for name in names if uses[name] == 1}
    offers: dict[str, Iterator[str]] = {}
    for position, (_, path) in enumerate(places):
        if uses[names[position]] > 1:
            wanted = f"{names[position]} ({storable(path)})" if path else names[position]
            names[position] = next(n for n in offers.setdefault(wanted, numbered(wanted)) if n not in taken)
            taken.add(names[position])
    return names


def numbered(name: str) -> Iterator[str]:
    yield name
    yield from (f"{name} #{number}" for number in count(2))
