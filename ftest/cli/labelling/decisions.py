"""What each key does to one item of a review. `label` and `review` share them."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace

from ftest.adapters.files.open_fixture import Unfit
from ftest.cli.labelling.console import ENTER, Console
from ftest.cli.labelling.forms import Ban, Forms
from ftest.cli.labelling.items import Item
from ftest.cli.labelling.parts import Part
from ftest.cli.labelling.review import Review
from ftest.cli.output import to_stderr
from ftest.core.phrasing import counted
from ftest.core.records.facts import QUALIFIERS, Entity
from ftest.core.records.fixture import GoldStatement, keyed


class Decisions:
    """Each is saved before it is told. One that gold cannot hold raises Unfit, and changes nothing."""

    def __init__(self, review: Review, save: Callable[[], None], console: Console, *, row: bool) -> None:
        self._review, self._save, self._console, self._row = review, save, console, row

    def keys(self, item: Item) -> dict[str, str]:
        keys = {ENTER: "keep"}
        if item.rival:
            keys |= {"2": "keep 2"}
        if item.rival and _as_one(item.offer, item.rival):
            keys |= {"s": "same"}
        if isinstance(item.rival, GoldStatement) and not self._review.clash(item.offer, item.rival):
            keys |= {"b": "both"}
        keys |= {"f": "fix", "d": "drop"}
        if isinstance(item.offer, GoldStatement) and not self._row:
            keys |= {"o": "optional", "x": "forbid"}
        return keys

    def act(self, key: str, item: Item) -> None:
        part, rival = item.offer, item.rival
        if key == "f":
            self.fill_in(item)
        elif key == "d":
            self._drop(item)
        elif key == "x" and isinstance(part, GoldStatement):
            with self._saved():
                self._review.drop(item)
                self._review.forbid(part)
            self._tell("forbade", part)
        elif key == "o" and isinstance(part, GoldStatement):
            self.keep(replace(item, offer=replace(part, optional=True)))
        elif key == "2" and rival:
            self.keep(replace(item, offer=rival))
        elif key == "s" and rival:
            self.keep(replace(item, offer=_as_one(part, rival) or part))
        elif key == "b" and rival:
            self.keep(item)
            self.keep(Item(item.turn, rival))
        else:
            self.keep(item)

    def keep(self, item: Item, *, quietly: bool = False) -> None:
        displaced = self._review.displaced_by(item)
        with self._saved():
            self._review.keep(replace(item, rival=None))
        if not quietly:
            self._tell("kept", item.offer)
        for other in displaced:
            self._tell_displaced(other.offer)

    def keep_all(self, *, only_agreed: bool = False) -> None:
        """The rest of the turn, in one save."""
        displaced = []
        with self._saved():
            while items := [item for item in self._review.waiting if item.agreed or not only_agreed]:
                displaced += self._review.displaced_by(items[0])
                self._review.keep(replace(items[0], rival=None))
        for other in displaced:
            self._tell_displaced(other.offer)

    def fill_in(self, item: Item | None) -> None:
        """Fixes the item, or adds one."""
        if item:
            self._tell("fixing", item.offer)
        forms, before = Forms(self._review, self._console, self._row), self._review.checkpoint
        try:
            answer = forms.fixed(item.offer) if item else forms.new()
        except KeyboardInterrupt:
            answer = None
        if answer is None:
            self._review.go_back(before)
        elif isinstance(answer, Ban):
            with self._saved():
                self._review.forbid(answer.fact)
            self._tell("forbade", answer.fact)
        elif isinstance(answer, str):
            assert item
            self._merge(item, answer)
        elif item:
            self._fix(item, answer)
        else:
            self._add(answer)

    def _drop(self, item: Item) -> None:
        words = self._review.items.wording.of(item.offer)
        with self._saved():
            others = self._review.drop(item)
        to_stderr(f"  dropped  {words}" + f", with {counted(others, 'item')} about them" * bool(others))

    def _add(self, part: Part) -> None:
        if isinstance(part, GoldStatement) and not self._row:
            with self._saved():
                self._review.add(part, in_hand=True)
        else:
            self.keep(Item(self._review.turn, part), quietly=True)
            self._tell("added", part)

    def _fix(self, item: Item, part: Part) -> None:
        try:
            with self._saved():
                self._review.fix(item, part)
        except Unfit:  # a second fix may make it whole; keeping it as it is will be refused with the cause
            with self._saved():
                self._review.items.put(replace(item, offer=part))

    def _merge(self, item: Item, handle: str) -> None:
        wording = self._review.items.wording
        with self._saved():
            withdrawn = self._review.merge(item, handle)
        to_stderr(f"  merged   {wording.of(item.offer)} is {wording.who(handle)}")
        for part in withdrawn:
            self._tell_displaced(part)

    @contextmanager
    def _saved(self) -> Iterator[None]:
        before = self._review.checkpoint
        yield
        try:
            self._save()
        except Unfit:
            self._review.go_back(before)
            raise

    def _tell(self, verb: str, part: Part) -> None:
        to_stderr(f"  {verb:8} {self._review.items.wording.of(part)}")

    def _tell_displaced(self, part: Part) -> None:
        to_stderr(f"  replaced {self._review.items.wording.of(part)}  (it has one value at a time)")


def _as_one(part: Part, rival: Part) -> Part | None:
    """The part with its rival's words as `also`, if the two differ in nothing but words."""
    if isinstance(part, Entity) and isinstance(rival, Entity) and part.name and rival.name:
        return replace(part, also=(*part.also, rival.name))
    if not isinstance(part, GoldStatement) or not isinstance(rival, GoldStatement):
        return None
    keys = ("value", *(one.key for one in QUALIFIERS))
    pairs = {key: (getattr(part, key), getattr(rival, key)) for key in keys}
    also = [keyed(key, theirs) for key, (ours, theirs) in pairs.items() if ours and theirs and ours != theirs]
    same_ends = (part.subject, part.predicate, part.object) == (rival.subject, rival.predicate, rival.object)
    return replace(part, also=(*part.also, *also)) if also and same_ends else None
