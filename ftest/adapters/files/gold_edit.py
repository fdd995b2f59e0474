"""New gold written over old item by item, so that untouched items keep their text and comments."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from difflib import SequenceMatcher
from functools import partial
from typing import Any

from ftest.adapters.files import jsonc
from ftest.adapters.files.jsonc_edit import Editor
from ftest.core.records.facts import item_json
from ftest.core.records.fixture import Gold

Step = Callable[[Editor], None]
"""Each step needs an editor of the text that the one before it left."""

_LISTS = ("entities", "statements", "followups", "forbidden")


def gold_steps(old: Gold | None, new: Gold | None) -> Iterator[Step]:
    if old is None or new is None:
        if old != new:
            yield partial(put_or_remove, owner=(), key="gold", value=_gold_json(new) if new else None)
        return
    for key in _LISTS:
        was, now = _items(getattr(old, key)), _items(getattr(new, key))
        if was:
            yield from _list_steps(("gold", key), was, now)
        elif now:
            yield partial(put_or_remove, owner=("gold",), key=key, value=now)
    if old.partial != new.partial:
        yield partial(put_or_remove, owner=("gold",), key="partial", value=new.partial or None)


def expect_steps(old: Gold | None, new: Gold | None) -> Iterator[Step]:
    """The same for a flat row."""
    was, now = _expected(old), _expected(new)
    for name in dict.fromkeys([*now, *was]):
        if was.get(name) != now.get(name):
            yield partial(_put_expected, name=name, value=now.get(name))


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
    lists = {key: _items(getattr(gold, key)) for key in _LISTS if key != "forbidden" or gold.forbidden}
    return {**lists, "partial": True} if gold.partial else lists


def _expected(gold: Gold | None) -> dict[str, Any]:
    values: dict[str, list[str | None]] = defaultdict(list)
    for statement in gold.statements if gold else ():
        values[statement.predicate].append(statement.value)
    return {name: texts[0] if len(texts) == 1 else texts for name, texts in values.items()}
