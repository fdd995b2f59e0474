"""Fixtures from .json files, .jsonl files and folders of them."""

import json
import os
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from ftest.adapters.files import jsonc
from ftest.adapters.files.fixture_shape import Described, FixtureFile, GoldFile, RecordedFile, RowFile
from ftest.adapters.files.gold import (
    OntologyTerms,
    check_sound_items,
    followup_turn_faults,
    read_expected,
    read_gold,
)
from ftest.adapters.files.schemas import kind_of_file
from ftest.adapters.files.snapshots import read_stored
from ftest.adapters.files.text import filled_lines, is_json_lines, line_of, read_text
from ftest.adapters.files.validation import MAX_FAULTS, located, parsed, validated
from ftest.adapters.logs.recognise import faults_of_file
from ftest.core.errors import InputError
from ftest.core.printable import printable
from ftest.core.records.facts import Result
from ftest.core.records.fixture import GOLD, REMEMBERED, Fixture, Gold, Labelling, Speaker, Turn
from ftest.core.records.memory import Snapshot
from ftest.core.records.ontology import Ontology
from ftest.core.reply.read import read_result

_SUFFIXES = (".json", ".jsonc", ".jsonl", ".ndjson")
_OTHER_KINDS = {
    "ontology": "this is an ontology, not a fixture; give it with -ontology",
    "schema": "this is a JSON Schema, not a fixture",
    "saved run": "this is a saved run, not a fixture; see `ftest report`",
}
_LABELLING_SENTENCE = re.compile(
    r"(?:; )?gold (?:drafted by (?P<models>.+?)|entered with no draft), reviewed to turn (?P<turn>\d{1,9})"
    r"(?P<unfinished> so far(?P<partial>, hence partial)?)?"
    r"(?:, but only where they differed: (?P<unread>\d[\d,]{0,9}) statements? agreed and unread)?"
)


class _NotAFixture(InputError):
    """Refused if it was named, and passed over if it merely lies in a folder."""


def load_fixtures(paths: Sequence[str | Path | Mapping[str, Any]], ontology: Ontology) -> list[Fixture]:
    """Every fixture, in the order given. An InputError lists the faults of all the files.

    Each is given as a file, a folder, a line such as `set.jsonl:12`, or what a file would hold.
    """
    if not paths:
        raise InputError("no fixtures were given")
    loader = _Loader(ontology)
    for number, given in enumerate(paths, 1):
        if isinstance(given, Mapping):
            loader.add_data(given, f"fixture-{number}")
            continue
        path, line = split_place(str(given))
        if line is not None:
            loader.add_line(path, line)
        elif os.path.isdir(path):
            loader.add_folder(path)
        else:
            loader.add_file(path, named=True)
    faults = [printable(fault) for fault in loader.faults[:MAX_FAULTS]]
    if len(loader.faults) > MAX_FAULTS:
        faults.append("... and more: mend these first")
    if faults:
        raise InputError(*faults)
    return loader.fixtures


def fixture_files(folder: str) -> Iterator[str]:
    """The files that `load_fixtures` tries in a folder."""
    return _walk(folder, frozenset(), [])


def split_place(path: str) -> tuple[str, int | None]:
    """`set.jsonl:12` is a file and a line, unless a file has that very name."""
    found = re.fullmatch(r"(.+):([0-9]{1,9})", path, re.DOTALL)
    if found and is_json_lines(found[1]) and not os.path.exists(path):
        return found[1], int(found[2])
    return path, None


def unfinished_fixtures(path: str, ontology: Ontology) -> list[Fixture]:
    """The fixtures of a JSON Lines file that is still being recorded. It may be empty."""
    rows = json_lines(read_text(path).text)
    return [read_fixture(row, path, line, ontology, unfinished=True) for line, _, row in rows]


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
    if faults:
        raise InputError(*faults)
    if not fixtures:
        raise InputError(f"{path}:1: there is no fixture in it")
    return fixtures


def json_lines(text: str) -> Iterator[tuple[int, int, str]]:
    """The number, offset and text of each line that holds more than a comment."""
    # Only a block comment reaches beyond its line, and most large sets have none.
    for number, offset, row in filled_lines(jsonc.blank_comments(text) if "/*" in text else text):
        if row[0] == "{" or jsonc.blank_comments(row).strip():
            yield number, offset, row


def fixture_slices(text: str, path: str) -> dict[int | None, slice]:
    """Where each fixture's own text stands in a file's, by its line. No comment is cut in two."""
    if not is_json_lines(path):
        return {None: slice(0, len(text))}
    slices: dict[int | None, slice] = {}
    for line, offset, row in json_lines(text):
        slices[line] = slice(offset + len(row) - len(row.lstrip()), offset + len(row.rstrip()))
    return slices


def fixture_slice(text: str, path: str, line: int | None) -> slice:
    """One of `fixture_slices`, without reading the other lines of a large set. Empty if there is none."""
    if line is None or "/*" in text:
        return fixture_slices(text, path).get(line, slice(0, 0))
    start, row = line_of(text, line)
    found = fixture_slices(row, path).get(1)
    return slice(start + found.start, start + found.stop) if found else slice(0, 0)


def read_fixture(
    text: str, path: str, line: int | None, ontology: Ontology, *, unfinished: bool = False
) -> Fixture:
    """One fixture from its own text, or an InputError with all of its faults.

    An `unfinished` one is still being recorded, and may have no user turn yet.
    """
    data, faults = parsed(text, path, line)
    kind = kind_of_file(data)
    if kind in _OTHER_KINDS:
        raise _NotAFixture(f"{path}:{line or 1}: {_OTHER_KINDS[kind]}")
    if isinstance(data, list):
        raise InputError(
            f"{path}:{line or 1}: a fixture is one object; put several in a .jsonl file, one a line"
        )
    terms = OntologyTerms(ontology, faults, f" (the ontology is {ontology.source}; -ontology names another)")
    parts = _row(data, terms) if kind == "row" else _conversation(data, terms, unfinished)
    if faults or parts is None:
        raise InputError(*located(faults, text, path, line))
    about, fixture = parts
    origin, labelling = split_origin(about.origin)
    return replace(
        fixture,
        name=about.name or about.id or default_name(path, line),
        path=path,
        line=line,
        model=about.model,
        today=about.today,
        tags=tuple(dict.fromkeys(tag.strip() for tag in about.tags)),
        notes=about.notes,
        origin=origin,
        by=about.by,
        labelling=about.labelling.labelling() if about.labelling else labelling,
        household=_trimmed(about.household),
    )


def split_origin(origin: str | None) -> tuple[str | None, Labelling | None]:
    """An `origin` without the sentence in which earlier releases kept `labelling`, and what that said.

    `pilot; gold drafted by qwen3-8b, reviewed to turn 2` gives `pilot` and `Labelling(("qwen3-8b",), 2)`.
    """
    found = _LABELLING_SENTENCE.search(origin or "")
    if not found:
        return origin, None
    labelling = Labelling(
        drafted_by=tuple(found["models"].split(" and ")) if found["models"] else (),
        reviewed_to=int(found["turn"]),
        unfinished=bool(found["unfinished"]),
        made_partial=bool(found["partial"]),
        unread=int(found["unread"].replace(",", "")) if found["unread"] else None,
    )
    return _LABELLING_SENTENCE.sub("", found.string).removeprefix("; ") or None, labelling


def default_name(path: str, line: int | None) -> str:
    """Of a fixture that has neither `name` nor `id`."""
    return f"{os.path.basename(path)}:{line}" if line else Path(path).stem


def _trimmed(name: str | None) -> str | None:
    return (name or "").strip() or None


_Parts = tuple[Described, Fixture]
"""The keys that a conversation and a flat row have in common, and a fixture of all the rest."""


def _conversation(data: object, terms: OntologyTerms, unfinished: bool) -> _Parts | None:
    file = validated(FixtureFile, data, terms.faults)
    if file is None:
        for block in (GOLD, REMEMBERED):
            check_sound_items(data, block.gold_key, terms)
        return None
    turns = tuple(
        _turn(turn.speaker, turn.text, turn.recorded, terms.ontology, turn.name) for turn in file.turns
    )
    user_turns = sum(turn.by_user for turn in turns)
    if not user_turns and not unfinished:
        terms.faults.append((("turns",), "there is no user turn, so nothing to extract"))
    for index, turn in enumerate(turns):
        if turn.by_user and not turn.text.strip():
            terms.faults.append((("turns", index), 'a user turn has no "text"'))

    def gold_under(key: str, written: GoldFile | None) -> Gold | None:
        gold = read_gold(written, key, terms) if written else None
        if gold and not unfinished:
            terms.faults += followup_turn_faults(gold, key, user_turns)
        return gold

    return file, Fixture(
        "",
        turns,
        gold_under(GOLD.gold_key, file.gold),
        remembered=gold_under(REMEMBERED.gold_key, file.remembered),
        remembered_labelling=file.remembered_labelling.labelling() if file.remembered_labelling else None,
        earlier=_earlier(file.earlier, terms) if file.earlier else None,
    )


def _earlier(data: object, terms: OntologyTerms) -> Snapshot | None:
    try:
        return read_stored(Snapshot, data, '"earlier"')
    except InputError as error:
        terms.faults.append((("earlier",), error.faults[0]))
        return None


def _row(data: object, terms: OntologyTerms) -> _Parts | None:
    row = validated(RowFile, data, terms.faults)
    if row is None:
        return None
    text = row.text or row.state or ""
    if row.text and row.state:
        terms.faults.append((("state",), 'give "text" or "state", not both'))
    elif not text.strip():
        terms.faults.append(((), 'the row has no "text"'))
    return row, Fixture("", (_turn("user", text, row.recorded, terms.ontology),), read_expected(row, terms))


def _turn(
    speaker: Speaker, text: str, recorded: RecordedFile | None, ontology: Ontology, name: str | None = None
) -> Turn:
    """`recorded` is a model's answer, so it is read as leniently as a live one."""
    if speaker != "user":
        return Turn(speaker, text)
    if recorded is None:
        return Turn(speaker, text, name=_trimmed(name))
    read = read_result(vars(recorded), ontology)
    return Turn(
        speaker,
        text,
        read.result or Result(),
        repairs=read.warnings,
        unusable=read.message,
        name=_trimmed(name),
    )


class _Loader:
    """Gathers fixtures and faults. A file or a line that is reached twice counts once."""

    def __init__(self, ontology: Ontology) -> None:
        self.fixtures: list[Fixture] = []
        self.faults: list[str] = []
        self._ontology = ontology
        self._seen: set[str] = set()

    def add_folder(self, folder: str) -> None:
        found = [self.add_file(path, named=False) for path in _walk(folder, frozenset(), self.faults)]
        if not any(found):
            self.faults.append(f"{folder}: there is no .json or .jsonl fixture in this folder")

    def add_file(self, path: str, *, named: bool) -> bool:
        """Whether the file is a fixture file, sound or not."""
        real = os.path.realpath(path)
        if real in self._seen or len(self.faults) > MAX_FAULTS:
            return True
        try:
            for fixture in read_fixtures(read_text(path).text, path, self._ontology):
                if f"{real}:{fixture.line}" not in self._seen:
                    self.fixtures.append(fixture)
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

    def add_line(self, path: str, line: int) -> None:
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


def _walk(folder: str, above: frozenset[str], faults: list[str]) -> Iterator[str]:
    real = os.path.realpath(folder)
    if real in above:  # a link to a folder that holds it
        return
    try:
        names = sorted(name for name in os.listdir(folder) if not name.startswith("."))
    except OSError as error:
        faults.append(f"{folder}: {error.strerror}")
        return
    for name in names:
        path = os.path.join(folder, name)
        if os.path.isdir(path):
            yield from _walk(path, above | {real}, faults)
        elif path.lower().endswith(_SUFFIXES):
            yield path
