"""Asking for one field until the answer will do. Enter keeps what the field holds."""

from collections.abc import Mapping

from ftest.cli.labelling.console import Console
from ftest.cli.labelling.wording import spaced
from ftest.cli.output import to_stderr
from ftest.core.phrasing import advice, quoted
from ftest.core.printable import printable
from ftest.core.records.ontology import Predicate
from ftest.core.values import Values, fold

_NONE = "-"


class FieldPrompter:
    def __init__(self, console: Console, values: Values) -> None:
        self._console, self._values = console, values

    def choose(
        self,
        label: str,
        options: Mapping[str, str],
        old: str | None,
        aliases: Mapping[str, str] | None = None,
    ) -> str:
        """The value of the one option that is typed, in whole or in part. Enter keeps the old one."""
        shown = next((words for words, value in options.items() if value == old), None)
        while True:
            typed = self._console.line(f"{label} [{shown}]" if shown else label, list(options)) or shown or ""
            if aliases and typed.lower() in aliases:
                return aliases[typed.lower()]
            fitting = _fitting(typed, list(options))
            if len(fitting) == 1:
                return options[fitting[0]]
            cause = (
                f"could be {' or '.join(fitting[:8])}" if fitting else f"is unknown{advice(typed, options)}"
            )
            self._console.refuse(f"{quoted(typed)} {cause}" if typed else "choose one, or cancel with Ctrl-C")

    def text(self, label: str, old: str | None = None, completions: tuple[str, ...] = ()) -> str:
        while not (text := self._console.line(f"{label} [{old}]" if old else label, completions) or old):
            self._console.refuse("this cannot be empty; Ctrl-C cancels")
        return text

    def optional(self, label: str, old: str | None, completions: tuple[str, ...] = ()) -> str | None:
        text = self._console.line(f"{label} [{old}; {_NONE} for none]" if old else label, completions) or old
        return None if text == _NONE else text

    def qualifier(self, label: str, old: str | None, kind: Predicate) -> str | None:
        text = self.optional(label, old)
        return text and self.understood(kind, text)

    def understood(self, predicate: Predicate, text: str) -> str:
        warn_unless_understood(self._values, predicate, text)
        return self._values.canonical(predicate, text)


def warn_unless_understood(values: Values, predicate: Predicate, text: str, place: str = "") -> None:
    if predicate.value not in ("text", "entity") and not values.understands(predicate, text):
        kind = spaced(predicate.value)
        to_stderr(f"! {place}{quoted(text)} is no {kind} that ftest reads; only these words match")


def _fitting(typed: str, options: list[str]) -> list[str]:
    """The options that equal what was typed, or failing that those with a word that begins with it."""
    wanted = fold(spaced(typed))
    folded = {option: fold(spaced(printable(option))) for option in options}
    whole = [option for option, text in folded.items() if wanted in (text, fold(spaced(option)))]
    return whole or [option for option, text in folded.items() if wanted and f" {wanted}" in f" {text}"]
