"""Changes to JSON text that leave the rest of it, and every comment, as it was."""

import re
from collections.abc import Sequence
from difflib import SequenceMatcher

from ftest.adapters.files import jsonc
from ftest.adapters.files.jsonc import JsonSpan, KeyPath
from ftest.adapters.files.text import LINE_END

_STEP = "  "
_INDENT = re.compile(r"[ \t]*")
_COMMA = re.compile(r"\s*,")
_REST_OF_LINE = re.compile(r"[ \t]*(?:\r\n|\r|\n)")


def with_member(text: str, owner: KeyPath, key: str, value: object, *, before: str = "") -> str:
    """The text with one member of the object at `owner` set; see `Editor.put`. None removes it."""
    editor = Editor(text)
    span = editor.root.nearest(owner)
    if value is not None:
        editor.put(span, key, value, before=before)
    elif member := span.get(key):
        editor.remove(span, span.members.index(member))
    return editor.text()


def with_items(text: str, path: KeyPath, old: Sequence[object], new: Sequence[object]) -> str:
    """The text with the list at `path` changed from `old` to `new`. Items that stay are not rewritten."""
    matcher = SequenceMatcher(None, list(map(repr, old)), list(map(repr, new)), autojunk=False)
    # From the end, so that the indexes still to come stay true.
    for change, start, end, new_start, new_end in reversed(matcher.get_opcodes()):
        if change == "equal":
            continue
        going, coming = end - start, new[new_start:new_end]
        for offset in range(max(going, len(coming))):
            editor = Editor(text)
            span = editor.root.nearest(path)
            if offset >= len(coming):
                editor.remove(span, start + len(coming))
            elif offset >= going:
                editor.insert(span, start + offset, coming[offset])
            else:
                editor.replace(span.members[start + offset], coming[offset])
            text = editor.text()
    return text


class Editor:
    """Collects changes to separate parts of one JSON value, and `text` gives the outcome.

    `root` keeps describing the text as it was, so a second change to one part needs a new editor.
    """

    def __init__(self, text: str) -> None:
        self._text = text
        self._visible = jsonc.blank_comments(text)
        self.root = JsonSpan.of(jsonc.blank(self._visible))
        line_end = LINE_END.search(text, self.root.start, self.root.end)
        self._newline = line_end[0] if line_end else ""  # a value on one line stays on one line
        self._changes: list[tuple[int, int, str]] = []

    def text(self) -> str:
        pieces, at = [], 0
        for start, end, new in sorted(self._changes, key=lambda change: change[:2]):
            pieces += [self._text[at:start], new]
            at = end
        return "".join([*pieces, self._text[at:]])

    def put(self, owner: JsonSpan, key: str, value: object, *, before: str = "") -> None:
        """Set an object's member. A new one goes last, or ahead of `before` if no comment is in the way."""
        if member := owner.get(key):
            self.replace(member, value)
            return
        following = owner.get(before) if before else None
        index = owner.members.index(following) if following else 0
        if following and index and not self._comments(owner.members[index - 1].end, following.head):
            self.insert(owner, index, value, key)
        else:
            self.extend(owner, [value], key)

    def insert(self, owner: JsonSpan, index: int, value: object, key: str | None = None) -> None:
        """Add a member ahead of the one at that index, or last. One of an object needs a key."""
        if index >= len(owner.members):
            self.extend(owner, [value], key)
            return
        at = owner.members[index].head
        indent = self._indent(at)
        gap = self._newline + indent if self._begins_line(at) else " "
        self._insert(at, f"{self._member(key, value, indent)},{gap}")

    def replace(self, span: JsonSpan, value: object) -> None:
        """Comments within the old value move ahead of the new one."""
        if comments := self._comments_ahead_of(span, span.start, span.end):
            self._insert(span.head, comments)
        self._changes.append((span.start, span.end, _layout(value, self._indent(span.head), self._newline)))

    def extend(self, owner: JsonSpan, values: Sequence[object], key: str | None = None) -> None:
        """Add items to the end of a list; or, with a key, one member to an object."""
        if not owner.members:
            self._fill(owner, values, key)
            return
        last = owner.members[-1]
        indent = self._indent(last.head)
        members = [self._member(key, value, indent) for value in values]
        if not self._begins_line(last.head):
            self._insert(last.end, ", " + ", ".join(members))
        elif _COMMA.match(self._visible, last.end):  # a trailing comma, and one will trail again
            self._insert(self._end_of_content(owner), _lines(members, indent, self._newline) + ",")
        else:
            self._insert(last.end, ",")
            self._insert(self._end_of_content(owner), _lines(members, indent, self._newline))

    def remove(self, owner: JsonSpan, index: int) -> None:
        """The member goes with its comma, and with its line if nothing else is on that. Comments stay."""
        member = owner.members[index]
        start, end = member.head, member.end
        if comma := _COMMA.match(self._visible, end):
            end = comma.end()
        elif index and (comma := _COMMA.match(self._visible, owner.members[index - 1].end)):
            self._changes.append((comma.end() - 1, comma.end(), ""))
        comments = self._comments_ahead_of(member, start, end)
        rest = _REST_OF_LINE.match(self._text, end)
        if rest and not comments and self._begins_line(start):
            start, end = self._line_start(start), rest.end()
        self._changes.append((start, end, comments))

    def _fill(self, owner: JsonSpan, values: Sequence[object], key: str | None) -> None:
        outer = self._indent(owner.start)
        members = [self._member(key, value, outer + _STEP) for value in values]
        if self._newline:
            inside = _lines(members, outer + _STEP, self._newline) + self._newline + outer
            self._changes.append((self._end_of_content(owner), owner.end - 1, inside))
        else:
            self._insert(owner.start + 1, ", ".join(members))

    def _member(self, key: str | None, value: object, indent: str) -> str:
        text = _layout(value, indent, self._newline)
        return text if key is None else f"{jsonc.dumps(key)}: {text}"

    def _insert(self, at: int, new: str) -> None:
        self._changes.append((at, at, new))

    def _comments(self, start: int, end: int) -> list[str]:
        old = self._text[start:end]
        return [] if old == self._visible[start:end] else jsonc.comments_in(old)

    def _comments_ahead_of(self, member: JsonSpan, start: int, end: int) -> str:
        """Those between two offsets, laid out to stand where the member begins."""
        gap = self._newline + self._indent(member.head) if self._newline else " "
        return "".join(comment + gap for comment in self._comments(start, end))

    def _end_of_content(self, owner: JsonSpan) -> int:
        return owner.start + len(self._text[owner.start : owner.end - 1].rstrip(" \t\r\n"))

    def _line_start(self, at: int) -> int:
        return self._text.rfind(self._newline[-1], 0, at) + 1 if self._newline else 0

    def _indent(self, at: int) -> str:
        found = _INDENT.match(self._text, self._line_start(at))
        return found[0] if found else ""

    def _begins_line(self, at: int) -> bool:
        return bool(self._newline) and self._line_start(at) + len(self._indent(at)) == at


def _layout(value: object, indent: str, newline: str) -> str:
    """JSON with each object in a list on a line of its own."""
    inner = indent + _STEP
    if newline and _holds_items(value):
        if isinstance(value, dict):
            members = [f"{jsonc.dumps(key)}: {_layout(item, inner, newline)}" for key, item in value.items()]
            return "{" + _lines(members, inner, newline) + newline + indent + "}"
        if isinstance(value, list):
            members = [_layout(item, inner, newline) for item in value]
            return "[" + _lines(members, inner, newline) + newline + indent + "]"
    return jsonc.dumps(value)


def _lines(members: list[str], indent: str, newline: str) -> str:
    return ",".join(newline + indent + member for member in members)


def _holds_items(value: object) -> bool:
    if isinstance(value, dict):
        return any(map(_holds_items, value.values()))
    return isinstance(value, list) and any(isinstance(item, dict) for item in value)
