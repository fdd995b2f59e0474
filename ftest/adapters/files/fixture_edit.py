"""Changes to one fixture's text. Each returns new text, in which comments and the rest stay as they were.

Nothing here touches the disk, or checks the outcome.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import asdict, replace
from typing import Any

from ftest.adapters.files import jsonc
from ftest.adapters.files.fixtures import split_origin
from ftest.adapters.files.jsonc import JsonSpan
from ftest.adapters.files.jsonc_edit import Editor, with_items, with_member
from ftest.adapters.files.kept_ontology import kept_json
from ftest.adapters.files.snapshots import stored_json
from ftest.core.errors import InputError
from ftest.core.records.facts import Result, item_json, result_json
from ftest.core.records.fixture import GOLD, Block, Fixture, Gold, Labelling, Labels, Turn
from ftest.core.records.memory import Snapshot
from ftest.core.records.ontology import Ontology

_LISTS = ("entities", "statements", "followups", "forbidden")


def is_flat_row(text: str) -> bool:
    return Editor(text).root.get("turns") is None


def with_turns_added(text: str, turns: Sequence[Turn]) -> str:
    """Only who said what is written; `with_recorded` adds the answers."""
    editor = Editor(text)
    editor.extend(_turns(editor), [_turn_json(turn) for turn in turns])
    return editor.text()


def fixture_json(fixture: Fixture) -> dict[str, Any]:
    """A new fixture, which has no gold yet."""
    today = fixture.today and fixture.today.isoformat()
    about = {"name": fixture.name, "household": fixture.household, "today": today, "model": fixture.model}
    turns = []
    for turn in fixture.turns:
        answer = {"recorded": result_json(turn.recorded)} if turn.recorded else {}
        turns.append(_turn_json(turn) | answer)
    earlier = {"earlier": _earlier_json(fixture.earlier)} if fixture.earlier else {}
    return {key: value for key, value in about.items() if value} | {"turns": turns} | earlier


def _earlier_json(earlier: Snapshot) -> dict[str, Any]:
    """A fixture may be shared, so it names no folder."""
    return stored_json(replace(earlier, path=""))


def _turn_json(turn: Turn) -> dict[str, Any]:
    named = {"name": turn.name} if turn.name else {}
    return {"speaker": turn.speaker, **named, "text": turn.text}


def without_last_turn(text: str) -> str:
    editor = Editor(text)
    turns = _turns(editor)
    editor.remove(turns, len(turns.members) - 1)
    return editor.text()


def with_recorded(text: str, fixture: Fixture, results: Sequence[Result | None], model: str) -> str:
    """`fixture` is what the text holds. There is one result for each user turn; None keeps the old."""
    editor = Editor(text)
    turns = editor.root.get("turns")
    spans = turns.members if turns else [editor.root]  # a flat row is its own turn
    spoken = [(span, turn) for span, turn in zip(spans, fixture.turns, strict=True) if turn.by_user]
    if fixture.model != model:
        editor.put(editor.root, "model", model, before="turns")
    for (span, turn), result in zip(spoken, results, strict=False):
        if result is not None and result != turn.recorded:
            editor.put(span, "recorded", result_json(result))
    return editor.text()


def with_household(text: str, household: str | None, earlier: Snapshot | None) -> str:
    """Says which household the conversation is of, and what memory it began from. None keeps the old."""
    if household:
        text = with_member(text, (), "household", household, before="turns")
    if earlier:
        text = with_member(text, (), "earlier", _earlier_json(earlier))
    return text


def with_ontology(text: str, ontology: Ontology) -> str:
    """Says which ontology the conversation is held under."""
    kept, old = kept_json(ontology), Editor(text).root.get("ontology")
    if kept == (old and jsonc.loads(old.source)[0]):
        return text
    return with_member(text, (), "ontology", kept)


def with_labels(text: str, block: Block, old: Labels, new: Labels) -> str:
    """`old` is what the text holds. Items of gold that stay keep their own words and comments."""
    if block != GOLD and new != old and is_flat_row(text):
        raise InputError(f"a flat row cannot hold `{block.gold_key}`; write it with `turns`")
    if new.labelling != old.labelling:
        if block == GOLD:
            text = _with_origin_migrated(text)
        text = with_member(text, (), block.labelling_key, _labelling_json(new.labelling), before="turns")
    if new.gold == old.gold:
        return text
    if is_flat_row(text):
        return _with_expected(text, old.gold or Gold(), new.gold or Gold())
    return _with_gold(text, block.gold_key, old.gold, new.gold)


def _turns(editor: Editor) -> JsonSpan:
    turns = editor.root.get("turns")
    if turns is None:
        raise InputError("a flat row holds one turn, and cannot take more")
    return turns


def _with_origin_migrated(text: str) -> str:
    """Left in `origin`, an earlier release's sentence would contradict the fields."""
    origin = Editor(text).root.get("origin")
    if origin is None:
        return text
    rest, labelling = split_origin(str(jsonc.loads(origin.source)[0]))
    return with_member(text, (), "origin", rest) if labelling else text


def _labelling_json(labelling: Labelling | None) -> dict[str, Any] | None:
    if labelling is None:
        return None
    # A count of 0 is written; what is empty, false or unknown is left out.
    return {key: value for key, value in asdict(labelling).items() if value or type(value) is int}


def _with_gold(text: str, key: str, old: Gold | None, new: Gold | None) -> str:
    if old is None or new is None:
        return with_member(text, (), key, new and _gold_json(new))
    for name in _LISTS:
        if getattr(old, name) == getattr(new, name):
            continue
        was, now = _items_json(old, name), _items_json(new, name)
        if was:
            text = with_items(text, (key, name), was, now)
        elif now:  # the list may be absent, or null
            text = with_member(text, (key,), name, now)
    if old.partial != new.partial:
        text = with_member(text, (key,), "partial", new.partial or None)
    return text


def _items_json(gold: Gold, name: str) -> list[dict[str, Any]]:
    return [item_json(item) for item in getattr(gold, name)]


def _gold_json(gold: Gold) -> dict[str, Any]:
    written: dict[str, Any] = {name: _items_json(gold, name) for name in _LISTS}
    if not gold.forbidden:
        del written["forbidden"]
    if gold.partial:
        written["partial"] = True
    return written


def _with_expected(text: str, old: Gold, new: Gold) -> str:
    """A flat row keeps its gold in `expect`, `also` and `unlike`."""
    was, now = _expected(old), _expected(new)
    for predicate in now | was:
        if was.get(predicate) != now.get(predicate):
            text = _with_expected_value(text, predicate, now.get(predicate))
    for key in ("also", "unlike"):
        if _rulings(old, key) != _rulings(new, key):
            text = with_member(text, (), key, _rulings(new, key) or None)
    return text


def _with_expected_value(text: str, predicate: str, value: object) -> str:
    """None is written as null, which a row reads as unlabelled."""
    editor = Editor(text)
    expect = editor.root.get("expect")
    if expect is None or not expect.source.startswith("{"):
        editor.put(editor.root, "expect", {predicate: value})
    elif expect.get(predicate.lower()):
        editor.put(expect, predicate.lower(), value)
    else:
        editor.put(expect, predicate, value)
    return editor.text()


def _expected(gold: Gold) -> dict[str, Any]:
    """By predicate: its value, or a list of several."""
    values: dict[str, list[str | None]] = defaultdict(list)
    for statement in gold.statements:
        values[statement.predicate].append(statement.value)
    return {predicate: texts[0] if len(texts) == 1 else texts for predicate, texts in values.items()}


def _rulings(gold: Gold, key: str) -> dict[str | None, list[str]]:
    """A flat row's `also` or `unlike`, by expected value."""
    rulings: dict[str | None, list[str]] = defaultdict(list)
    for statement in gold.statements:
        for wording in getattr(statement, key):
            if wording not in rulings[statement.value]:
                rulings[statement.value].append(wording)
    return rulings
