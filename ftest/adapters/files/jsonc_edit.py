"""Changes to JSON text that leave the rest of it, and every comment, as it was."""

import re

from ftest.adapters.files import jsonc
from ftest.adapters.files.jsonc_spans import Span
from ftest.adapters.files.text import LINE_END

_STEP = "  "
_INDENT = re.compile(r"[ \t]*")
_COMMA = re.compile(r"\s*,")
_REST_OF_LINE = re.compile(r"[ \t]*(?:\r\n|\r|\n)")


class Editor:
    """Collects changes to separate parts of one JSON value. `root` keeps describing the text as it was."""

    def __init__(self, text: str, visible: str | None = None) -> None:
        """`visible` is the text without its comments, for a line that may begin inside one."""
        self._text = text
        self._visible = jsonc.blank_comments(text if visible is None else visible)
        self.root = Span.of(jsonc.blank(self._visible))
        line_end = LINE_END.search(text, self.root.start, self.root.end)
        self._newline = line_end[0] if line_end else ""  # a value on one line stays on one line
        self._changes: list[tuple[int, int, str]] = []

    def text(self) -> str:
        pieces, at = [], 0
        for start, end, new in sorted(self._changes, key=lambda change: change[:2]):
            pieces += [self._text[at:start], new]
            at = end
        return "".join([*pieces, self._text[at:]])

    def put(self, owner: Span, key: str, value: object, *, before: str = "") -> None:
        """Set an object's member. A new one goes last, or ahead of `before` if no comment is in the way."""
        member, following = owner.get(key), owner.get(before) if before else None
        index = owner.members.index(following) if following else 0
        if member:
            self.replace(member, value)
        elif following and index and not self._comments(owner.members[index - 1].end, following.head):
            self.insert(owner, index, value, key)
        else:
            self.append(owner, value, key)

    def insert(self, owner: Span, index: int, value: object, key: str | None = None) -> None:
        if index >= len(owner.members):
            return self.append(owner, value, key)
        at = owner.members[index].head
        indent = self._indent(at)
        gap = self._newline + indent if self._begins_line(at) else " "
        return self._insert(at, f"{self._member(key, value, indent)},{gap}")

    def replace(self, span: Span, value: object) -> None:
        """Comments within the old value move ahead of the new one."""
        indent = self._indent(span.head)
        if comments := self._comments(span.start, span.end):
            gap = self._newline + indent if self._newline else " "
            self._insert(span.head, "".join(comment + gap for comment in comments))
        self._changes.append((span.start, span.end, layout(value, indent, self._newline)))

    def append(self, owner: Span, value: object, key: str | None = None) -> None:
        if not owner.members:
            return self._fill(owner, key, value)
        last = owner.members[-1]
        indent = self._indent(last.head)
        member = self._member(key, value, indent)
        if not self._begins_line(last.head):
            return self._insert(last.end, f", {member}")
        trailing_comma = "," if _COMMA.match(self._visible, last.end) else ""
        self._insert(last.end, "" if trailing_comma else ",")
        return self._insert(self._end_of_content(owner), f"{self._newline}{indent}{member}{trailing_comma}")

    def remove(self, owner: Span, index: int) -> None:
        member = owner.members[index]
        start, end = member.head, member.end
        comma = _COMMA.match(self._visible, end)
        if not comma and index and (earlier := _COMMA.match(self._visible, owner.members[index - 1].end)):
            self._changes.append((earlier.end() - 1, earlier.end(), ""))
        end = comma.end() if comma else end
        gap = self._newline + self._indent(start) if self._newline else " "
        comments = "".join(comment + gap for comment in self._comments(start, end))
        rest = _REST_OF_LINE.match(self._text, end)
        if rest and not comments and self._begins_line(start):
            start, end = self._line_start(start), rest.end()
        self._changes.append((start, end, comments))

    def _fill(self, owner: Span, key: str | None, value: object) -> None:
        if not self._newline:
            return self._insert(owner.start + 1, self._member(key, value, ""))
        outer = self._indent(owner.start)
        inside = f"{self._newline}{outer}{_STEP}{self._member(key, value, outer + _STEP)}"
        self._changes.append((self._end_of_content(owner), owner.end - 1, inside + self._newline + outer))
        return None

    def _member(self, key: str | None, value: object, indent: str) -> str:
        return ("" if key is None else f"{jsonc.dumps(key)}: ") + layout(value, indent, self._newline)

    def _insert(self, at: int, new: str) -> None:
        self._changes.append((at, at, new))

    def _comments(self, start: int, end: int) -> list[str]:
        old = self._text[start:end]
        return [] if old == self._visible[start:end] else jsonc.comments_in(old)

    def _end_of_content(self, owner: Span) -> int:
        return owner.start + len(self._text[owner.start : owner.end - 1].rstrip(" \t\r\n"))

    def _line_start(self, at: int) -> int:
        return self._text.rfind(self._newline[-1], 0, at) + 1 if self._newline else 0

    def _indent(self, at: int) -> str:
        found = _INDENT.match(self._text, self._line_start(at))
        return found[0] if found else ""

    def _begins_line(self, at: int) -> bool:
        return bool(self._newline) and self._line_start(at) + len(self._indent(at)) == at


def layout(value: object, indent: str = "", newline: str = "\n") -> str:
    """JSON with each object in a list on a line of its own."""
    if not newline or not _holds_items(value):
        return jsonc.dumps(value)
    inner = indent + _STEP
    if isinstance(value, dict):
        members = [f"{jsonc.dumps(key)}: {layout(item, inner, newline)}" for key, item in value.items()]
    else:
        members = [layout(item, inner, newline) for item in value] if isinstance(value, list) else []
    opening, closing = "{}" if isinstance(value, dict) else "[]"
    return opening + ",".join(newline + inner + member for member in members) + newline + indent + closing


def _holds_items(value: object) -> bool:
    if isinstance(value, dict):
        return any(map(_holds_items, value.values()))
    return isinstance(value, list) and any(isinstance(item, dict) for item in value)
