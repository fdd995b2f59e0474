"""The copy of its ontology that a saved conversation or a household's export keeps, under `ontology`."""

import json
from dataclasses import replace
from functools import lru_cache
from typing import Any

from ftest.adapters.files.snapshots import read_stored, stored_json
from ftest.core.records.ontology import BUILT_IN, Ontology


@lru_cache(maxsize=8)
def kept_json(ontology: Ontology) -> dict[str, Any] | None:
    """None for the built-in one, which is not kept. A fixture may be shared, so the copy names no file."""
    return None if ontology.source == BUILT_IN else stored_json(replace(ontology, source="", file=""))


def read_kept(data: object) -> Ontology:
    """Raises InputError if it is damaged. Equal copies, as on the lines of a set, give one object."""
    return _read(json.dumps(data))


@lru_cache(maxsize=8)
def _read(text: str) -> Ontology:
    return replace(read_stored(Ontology, json.loads(text), '"ontology"'), source="", file="")
