"""JSON text with its long lists folded to their last members, so that adding to one never scans the rest."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from ftest.adapters.files import jsonc
from ftest.adapters.files.jsonc_edit import Editor
from ftest.adapters.files.jsonc_spans import Span


class _Fold(NamedTuple):
    offset: int  # in the short text
    path: jsonc.Path
    hidden: str


@dataclass(frozen=True)
class Folded:
    short: str
    lists: Sequence[jsonc.Path]
    folds: tuple[_Fold, ...] = ()

    @classmethod
    def of(cls, text: str, lists: Sequence[jsonc.Path]) -> "Folded":
        return cls(text, lists)._refolded(text)

    def whole(self) -> str:
        pieces, at = [], 0
        for fold in self.folds:
            pieces += [self.short[at : fold.offset], fold.hidden]
            at = fold.offset
        return "".join([*pieces, self.short[at:]])

    def edited(self, step: Callable[[Editor], None]) -> "Folded":
        """The step sees one member of each list. It may change that or add after it, but not remove it."""
        editor = Editor(self.short)
        step(editor)
        return self._refolded(editor.text())

    def _refolded(self, text: str) -> "Folded":
        root, hidden = Span.of(jsonc.blank(text)), {fold.path: fold.hidden for fold in self.folds}
        spans = ((path, _at(root, path)) for path in self.lists)
        cuts = [
            (span.members[0].head, span.members[-1].head, path)
            for path, span in spans
            if span and span.members
        ]
        short, folds, at = "", [], 0
        for start, end, path in sorted(cuts):
            short += text[at:start]
            folds.append(_Fold(len(short), path, hidden.get(path, "") + text[start:end]))
            at = end
        return Folded(short + text[at:], self.lists, tuple(folds))


def _at(span: Span | None, path: jsonc.Path) -> Span | None:
    for step in path:
        span = span and span.get(step)
    return span
