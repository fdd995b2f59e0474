"""Fixtures from .json files, .jsonl files and folders of them."""

import json
import os
import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from ftest.adapters.files import jsonc
from ftest.adapters.files.faults import MAX_FAULTS, Fault, located, member, repeated_keys, validated
from ftest.adapters.files.gold import (
    OntologyTerms,
    check_sound_items,
    followup_turn_faults,
    read_expected,
    read_gold,
)
from ftest.adapters.files.models import Described, FixtureFile, RowFile, kind_of_file
from ftest.adapters.files.results import RecordedFile
from ftest.adapters.files.text import filled_lines, is_json_lines, line_at, read_text
from ftest.adapters.logs.recognise import faults_of_file
from ftest.core.errors import InputError
from ftest.core.printable import printable
from ftest.core.records.facts import Result
from ftest.core.records.fixture import Fixture, Gold, Speaker, Turn
from ftest.core.records.ontology import Ontology
from ftest.core.reply.read import read_result

_SUFFIXES = (".json", ".jsonc", ".jsonl", ".ndjson")
_OTHER_KINDS = {
    "ontology": "this is an ontology, not a fixture; give it with -ontology",
    "schema": "this is a JSON Schema, not a fixture",
    "saved run": "this is a saved run, not a fixture; see `ftest report`",
}


class _NotAFixture(InputError):
    """Refused if it was named, and passed over if it merely lies in a folder."""


def load_fixtures(paths: Sequence[str | Path | Mapping[str, Any]], ontology: Ontology) -> list[Fixture]:
    """Every fixture, in the order given. An InputError lists the faults of all the files."""
    if not paths:
        raise InputError("no fixtures were given")
    loader = _Loader(ontology)
    for number, given in enumerate(paths, 1):
        if isinstance(given, Mapping):
            loader.add_data(given, f"fixture-{number}")
        elif os.path.isdir(path := str(given)):
            loader.add_folder(path)
        elif (place := split_place(path))[1] is not None:
            loader.add_line(*place)
        else:
            loader.add_file(path, named=True)
    if loader.faults:
        more = ["... and more: mend these first"] * (len(loader.faults) > MAX_FAULTS)
        raise InputError(*map(printable, loader.faults[:MAX_FAULTS]), *more)
    return loader.fixtures


def split_place(path: str) -> tuple[str, int | None]:
    """`set.jsonl:12` is a file and a line, unless a file has that very name."""
    found = re.fullmatch(r"(.+):([0-9]{1,9})", path, re.DOTALL)
    is_line = found and is_json_lines(found[1]) and not os.path.exists(path)
    return (found[1], int(found[2])) if found and is_line else (path, None)


def read_fixtures(text: str, path: str, ontology: Ontology) -> list[Fixture]:
    """The fixtures in the text of one file."""
    if not is_json_lines(path):
        return [read_fixture(text, path, None, ontology)]
    fixtures: list[Fixture] = []
    faults: list[str] = []
    for number, _, row in json_lines(text):
        try:
            fixtures.append(read_fixture(row, path, number, ontology))
        except InputError as error:
            if row.strip() in ("{", "[") and not fixtures:
                raise InputError(f"{path}:{number}: a .jsonl file holds one whole fixture a line") from None
            faults += error.faults
            if len(faults) > MAX_FAULTS:
                break
    if faults or not fixtures:
        raise InputError(*faults or [f"{path}:1: there is no fixture in it"])
    return fixtures


def json_lines(text: str) -> Iterator[tuple[int, int, str]]:
    """The number, offset and text of each line that holds more than a comment."""
    # Only a block comment reaches beyond its line, and most large sets have none.
    for number, offset, row in filled_lines(jsonc.blank_comments(text) if "/*" in text else text):
        if row[0] == "{" or jsonc.blank_comments(row).strip():
            yield number, offset, row


def read_fixture(
    text: str, path: str, line: int | None, ontology: Ontology, *, unfinished: bool = False
) -> Fixture:
    """One fixture. An `unfinished` one is still being recorded, and may have no user turn yet."""
    try:
        data, repeated = jsonc.parse(text)
    except jsonc.JsonError as error:
        raise InputError(printable(f"{path}:{line or line_at(text, error.offset)}: {error}")) from None
    kind = kind_of_file(data)
    if kind in _OTHER_KINDS:
        raise _NotAFixture(f"{path}:{line or 1}: {_OTHER_KINDS[kind]}")
    if isinstance(data, list):
        raise InputError(
            f"{path}:{line or 1}: a fixture is one object; put several in a .jsonl file, one a line"
        )
    hint = f" (the ontology is {ontology.source}; -ontology names another)"
    words = OntologyTerms(ontology, repeated_keys(repeated), hint)
    parts = _row(data, words) if kind == "row" else _conversation(data, words, unfinished)
    if words.faults or parts is None:
        raise InputError(*located(words.faults, text, path, line))
    about, turns, gold = parts
    name = about.name or about.id or (f"{os.path.basename(path)}:{line}" if line else Path(path).stem)
    tags = tuple(dict.fromkeys(tag.strip() for tag in about.tags))
    return Fixture(
        name, turns, gold, path, line, about.model, about.today, tags, about.notes, about.origin, about.by
    )


_Parts = tuple[Described, tuple[Turn, ...], Gold | None]


def _conversation(data: object, words: OntologyTerms, unfinished: bool) -> _Parts | None:
    file = validated(FixtureFile, data, words.faults)
    if file is None:
        check_sound_items(member(data, "gold"), words)
        return None
    turns = tuple(_turn(turn.speaker, turn.text, turn.recorded, words.ontology) for turn in file.turns)
    words.faults += _turn_faults(turns, unfinished)
    gold = read_gold(file.gold, words) if file.gold else None
    if gold and not unfinished:
        words.faults += followup_turn_faults(gold, sum(turn.by_user for turn in turns))
    return file, turns, gold


def _turn(speaker: Speaker, text: str, recorded: RecordedFile | None, ontology: Ontology) -> Turn:
    if recorded is None or speaker != "user":
        return Turn(speaker, text)
    read = read_result(vars(recorded), ontology)
    return Turn(speaker, text, read.result or Result(), read.warnings, read.message)


def _turn_faults(turns: Sequence[Turn], unfinished: bool) -> Iterator[Fault]:
    spoken = [(index, turn) for index, turn in enumerate(turns) if turn.by_user]
    if not spoken and not unfinished:
        yield ("turns",), "there is no user turn, so nothing to extract"
    yield from ((("turns", n), 'a user turn has no "text"') for n, turn in spoken if not turn.text.strip())


def _row(data: object, words: OntologyTerms) -> _Parts | None:
    row = validated(RowFile, data, words.faults)
    if row is None:
        return None
    text = row.text or row.state or ""
    if row.text and row.state:
        words.faults.append((("state",), 'give "text" or "state", not both'))
    elif not text.strip():
        words.faults.append(((), 'the row has no "text"'))
    turn = _turn("user", text, row.recorded, words.ontology)
    return row, (turn,), read_expected(row, words)


class _Loader:
    def __init__(self, ontology: Ontology) -> None:
        self.fixtures: list[Fixture] = []
        self.faults: list[str] = []
        self._ontology = ontology
        self._seen: set[str] = set()

    def add_folder(self, folder: str) -> None:
        if not any([self.add_file(path, named=False) for path in self._walk(folder, frozenset())]):  # noqa: C419
            self.faults.append(f"{folder}: there is no .json or .jsonl fixture in this folder")

    def add_file(self, path: str, *, named: bool) -> bool:
        """Whether the file is a fixture file, sound or not."""
        real = os.path.realpath(path)
        if real in self._seen or len(self.faults) > MAX_FAULTS:
            return True
        try:
            fixtures = read_fixtures(read_text(path).text, path, self._ontology)
            self.fixtures += [one for one in fixtures if f"{real}:{one.line}" not in self._seen]
        except InputError as error:
            if isinstance(error, _NotAFixture) and not named:
                return False
            self.faults += faults_of_file(path, error)
        except MemoryError:
            self.faults.append(f"{path}: there is not enough memory to read it")
        self._seen.add(real)
        return True

    def add_data(self, data: Mapping[str, Any], label: str) -> None:
        try:
            self.fixtures.append(
                read_fixture(json.dumps(dict(data), default=str), label, None, self._ontology)
            )
        except InputError as error:
            self.faults += error.faults

    def add_line(self, path: str, line: int | None) -> None:
        real = os.path.realpath(path)
        if self._seen & {real, f"{real}:{line}"}:
            return
        self._seen.add(f"{real}:{line}")
        try:
            rows = [row for number, _, row in json_lines(read_text(path).text) if number == line]
            if not rows:
                raise InputError(f"{path}:{line}: there is no fixture on that line")
            self.fixtures.append(read_fixture(rows[0], path, line, self._ontology))
        except InputError as error:
            self.faults += error.faults

    def _walk(self, folder: str, above: frozenset[str]) -> Iterator[str]:
        real = os.path.realpath(folder)
        if real in above:  # a link to a folder that holds it
            return
        try:
            names = sorted(name for name in os.listdir(folder) if not name.startswith("."))
        except OSError as error:
            self.faults.append(f"{folder}: {error.strerror}")
            return
        for path in (os.path.join(folder, name) for name in names):
            if os.path.isdir(path):
                yield from self._walk(path, above | {real})
            elif path.lower().endswith(_SUFFIXES):
                yield path
