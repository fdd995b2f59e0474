"""New gold written over old item by item, so that untouched items keep their text and comments."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from difflib import SequenceMatcher
from functools import partial
from typing import Any

from ftest.adapters.files import jsonc
from ftest.adapters.files.jsonc_edit import Editor
from ftest.adapters.files.results import MAX_GOLD_ENTITIES
from ftest.core.records.facts import item_json
from ftest.core.records.fixture import Gold
from ftest.core.records.gaps import split_gap

Step = Callable[[Editor], None]
"""Each step needs an editor of the text that the one before it left."""

LISTS = ("entities", "statements", "followups", "forbidden")


def gold_steps(old: Gold | None, new: Gold | None) -> Iterator[Step]:
    if old is None or new is None:
        if old != new:
            yield partial(put_or_remove, owner=(), key="gold", value=_gold_json(new) if new else None)
        return
    for key in LISTS:
        if getattr(old, key) == getattr(new, key):
            continue
        was, now = _items(getattr(old, key)), _items(getattr(new, key))
        if was:
            yield from _list_steps(("gold", key), was, now)
        elif now:
            yield partial(put_or_remove, owner=("gold",), key=key, value=now)
    if old.partial != new.partial:
        yield partial(put_or_remove, owner=("gold",), key="partial", value=new.partial or None)


def additions(old: Gold, new: Gold) -> Gold | None:
    """What was added at the ends of gold's lists. None if more changed, or if old items need a new check."""
    was, now = ({key: getattr(gold, key) for key in LISTS} for gold in (old, new))
    if any(now[key][: len(was[key])] != was[key] for key in LISTS):
        return None
    # The first entity makes every undeclared handle a fault.
    if (new.entities and not old.entities) or len(new.entities) > MAX_GOLD_ENTITIES:
        return None
    return replace(new, **{key: now[key][len(was[key]) :] for key in LISTS})


def adding_steps(old: Gold, added: Gold) -> Iterator[Step]:
    """These need no more of each list than its last member."""
    last = {key: getattr(old, key)[-1:] for key in LISTS}
    longer = {key: last[key] + getattr(added, key) for key in LISTS}
    return gold_steps(replace(old, **last), replace(added, **longer))


def excerpt(gold: Gold, added: Gold) -> dict[str, Any]:
    """The added items as a file holds them, with enough of gold's entities to check them by."""
    handles = {end for one in (*added.statements, *added.forbidden) for end in (one.subject, one.object)}
    handles |= {split_gap(followup.gap)[0] for followup in added.followups}
    handles |= {entity.handle for entity in (*gold.entities[:1], *added.entities)}
    return _gold_json(replace(added, entities=tuple(one for one in gold.entities if one.handle in handles)))


def expect_steps(old: Gold | None, new: Gold | None) -> Iterator[Step]:
    """The same for a flat row."""
    was, now = _expected(old), _expected(new)
    for name in dict.fromkeys([*now, *was]):
        if was.get(name) != now.get(name):
            yield partial(_put_expected, name=name, value=now.get(name))
    for key in ("also", "unlike"):
        if _rulings(old, key) != _rulings(new, key):
            yield partial(put_or_remove, owner=(), key=key, value=_rulings(new, key) or None)


def put_or_remove(editor: Editor, owner: jsonc.Path, key: str, value: object, before: str = "") -> None:
    span = editor.root.nearest(owner)
    if value is not None:
        editor.put(span, key, value, before=before)
    elif member := span.get(key):
        editor.remove(span, span.members.index(member))


def _list_steps(path: jsonc.Path, old: list[Any], new: list[Any]) -> Iterator[Step]:
    matcher = SequenceMatcher(None, list(map(repr, old)), list(map(repr, new)), autojunk=False)
    # From the end, so that the indexes still to come stay true.
    for change, start, end, new_start, new_end in reversed(matcher.get_opcodes()):
        if change == "equal":
            continue
        paired = min(end - start, new_end - new_start)
        for offset in range(paired):
            yield partial(_replace_item, path=(*path, start + offset), item=new[new_start + offset])
        for _ in range(end - start - paired):
            yield partial(_remove_item, path=path, index=start + paired)
        for offset in range(paired, new_end - new_start):
            yield partial(_insert_item, path=path, index=start + offset, item=new[new_start + offset])


def _replace_item(editor: Editor, path: jsonc.Path, item: object) -> None:
    editor.replace(editor.root.nearest(path), item)


def _remove_item(editor: Editor, path: jsonc.Path, index: int) -> None:
    editor.remove(editor.root.nearest(path), index)


def _insert_item(editor: Editor, path: jsonc.Path, index: int, item: object) -> None:
    editor.insert(editor.root.nearest(path), index, item)


def _put_expected(editor: Editor, name: str, value: object) -> None:
    span = editor.root.get("expect")
    if span is None or not span.source.startswith("{"):
        editor.put(editor.root, "expect", {name: value})
    else:
        editor.put(span, name.lower() if span.get(name.lower()) else name, value)


def _items(items: Sequence[Any]) -> list[Any]:
    return [item_json(item) for item in items]


def _gold_json(gold: Gold) -> dict[str, Any]:
    lists = {key: _items(getattr(gold, key)) for key in LISTS if key != "forbidden" or gold.forbidden}
    return {**lists, "partial": True} if gold.partial else lists


def _expected(gold: Gold | None) -> dict[str, Any]:
    values: dict[str, list[str | None]] = defaultdict(list)
    for statement in gold.statements if gold else ():
        values[statement.predicate].append(statement.value)
    return {name: texts[0] if len(texts) == 1 else texts for name, texts in values.items()}


def _rulings(gold: Gold | None, key: str) -> dict[str | None, list[str]]:
    """A flat row's `also` or `unlike`."""
    words: dict[str | None, list[str]] = defaultdict(list)
    for statement in gold.statements if gold else ():
        words[statement.value] += (
            text for text in getattr(statement, key) if text not in words[statement.value]
        )
    return {value: texts for value, texts in words.items() if texts}
