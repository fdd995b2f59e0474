"""Which ontology fixtures are read by, when the user names none."""

import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import chain
from typing import Any

from ftest.adapters.files import jsonc
from ftest.adapters.files.fixtures import fixture_files, fixture_slices, split_place
from ftest.adapters.files.kept_ontology import read_kept
from ftest.adapters.files.ontologies import DEFAULT_VARIABLE, load_ontology
from ftest.adapters.files.saved_runs import is_saved_run
from ftest.adapters.files.schemas import kind_of_file
from ftest.adapters.files.text import read_text
from ftest.adapters.files.validation import member
from ftest.core.errors import InputError
from ftest.core.records.ontology import Ontology

_Given = str | Mapping[str, Any]


def ontology_for(fixtures: Sequence[_Given], named: _Given | None) -> Ontology:
    """The one that is named, here or by the environment; else the fixtures' own; else the built-in one."""
    if named is not None or os.environ.get(DEFAULT_VARIABLE):
        return load_ontology(named)
    return own_ontology(fixtures) or load_ontology(None)


def own_ontology(fixtures: Sequence[_Given]) -> Ontology | None:
    """The one that these files, folders, lines or dicts keep, if any does. InputError unless all agree."""
    dicts, places = [dict(given) for given in fixtures if isinstance(given, Mapping)], _places(fixtures)
    if not any("ontology" in data for data in dicts) and not any(
        '"ontology"' in _text(at) for at, _ in places
    ):
        return None  # without parsing anything
    first_with: dict[Ontology | None, str] = {}
    for place, data in chain((("a dict", data) for data in dicts), _parsed(places)):
        kept = member(data, "ontology")
        try:
            first_with.setdefault(read_kept(kept) if kept else None, place)
        except InputError as error:
            raise InputError(f"{place}: {error.faults[0]}") from None
        if len(first_with) > 1:
            one, other = first_with.values()
            raise InputError(
                f"{one} and {other} were not saved with the same ontology; "
                "take them apart, or name one for both with -ontology"
            )
    own, place = next(iter(first_with.items()), (None, ""))
    return own and replace(own, source=f"kept in {place}")


def _places(fixtures: Sequence[_Given]) -> list[tuple[str, int | None]]:
    places: list[tuple[str, int | None]] = []
    for given in fixtures:
        if isinstance(given, str):
            path, line = split_place(given)
            places += [(file, line) for file in (fixture_files(path) if os.path.isdir(path) else [path])]
    return [place for place in places if not is_saved_run(place[0])]


def _text(path: str) -> str:
    """Empty for a pipe, which reading would use up, and for a fault, which loading will report."""
    try:
        return read_text(path).text if os.path.isfile(path) else ""
    except InputError:
        return ""


def _parsed(places: Sequence[tuple[str, int | None]]) -> Iterator[tuple[str, object]]:
    for path, wanted in places:
        text = _text(path)
        for line, where in fixture_slices(text, path).items():
            if wanted in (None, line):
                try:
                    data, _ = jsonc.loads(text[where])
                except jsonc.JsonError:
                    continue
                if kind_of_file(data) in ("fixture", "row"):
                    yield path if line is None else f"{path}:{line}", data
