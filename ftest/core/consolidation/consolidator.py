"""One conversation, taken into a memory turn by turn."""

from collections.abc import Iterable
from dataclasses import replace
from datetime import date
from itertools import chain, repeat

from ftest.core.consolidation.answers import Gap
from ftest.core.consolidation.cast import Cast
from ftest.core.consolidation.claims import NAMING, implied
from ftest.core.consolidation.facts import FactBook, as_fact
from ftest.core.consolidation.gaps import GapBook
from ftest.core.consolidation.store import Store
from ftest.core.records.extraction import Context
from ftest.core.records.facts import Entity, Followup, Result, Statement
from ftest.core.records.fixture import Turn
from ftest.core.records.gaps import Gaps, split_gap
from ftest.core.records.memory import Answered, Ask, Fact, FlaggedGap, Memory
from ftest.core.records.ontology import Ontology, Predicate
from ftest.core.values import Values


class Consolidator:
    """Call `context` for what the model may know, then `add` with its answer, for each turn in order."""

    def __init__(
        self,
        ontology: Ontology,
        name: str = "",
        path: str = "",
        today: date | None = None,
        store: Store | None = None,
        *,
        sees_earlier: bool = True,
    ) -> None:
        """With a `store`, the conversation goes on from those in it, and adds to it.

        `sees_earlier` is false for answers that were given with no sight of those conversations.
        """
        self._warnings: dict[str, None] = {}
        self._ontology, self._name, self._path, self._today = ontology, name, path, today
        self.store = store or Store(ontology)
        self._sees_earlier = sees_earlier
        self._cast = Cast(
            self.store.roster, ontology, sees_earlier=sees_earlier, has_earlier=bool(self.store.conversations)
        )
        self._answered_before = self._shown_as_answered() if sees_earlier else set()
        if not self.store.conversations:
            self.store.path = path
        self.store.conversations.append(name)
        self._history: list[Turn] = []
        self._turn = 0
        self._told: list[Fact] = []
        self._declared: dict[str, int] = {}  # the first turn of each key
        # Gold is of a conversation's own turns, so these are also settled apart from the earlier ones.
        self._facts = FactBook(ontology, self.store.roster.label) if store else self.store.facts
        self._gaps = GapBook() if store else self.store.gaps

    @property
    def warnings(self) -> list[str]:
        return list(self._warnings)

    def context(self, turn: Turn) -> Context:
        """What an extractor may know when the user says this next."""
        known, gaps = self._cast.known(), self._gaps_to_show()
        return Context(turn.text, tuple(self._history), known, self._today, self._ontology, gaps)

    def add(self, turn: Turn, result: Result | None = None) -> None:
        """Take in the next turn, and for the user's what was extracted from it, if anything could be."""
        self._history.append(Turn(turn.speaker, turn.text))
        if not turn.by_user:
            return
        self._turn += 1
        self._cast.begin_turn(turn.text, result or Result())
        if result is None:
            return
        self._declare(result.entities)
        statements = list(filter(None, map(self._resolved, result.statements)))
        for statement in sorted(statements, key=lambda statement: not statement.retracted):
            self._apply_to_entities(statement)
        self._warn(self._cast.warnings)
        self._settle(statements, Values(self._ontology.region, self._today).told_in(turn.text))
        for followup in result.followups:
            self._flag(followup)

    def memory(self) -> Memory:
        """Of this conversation's own turns."""
        declared: dict[str, int] = {}
        for key, turn in self._declared.items():
            declared.setdefault(self.store.roster.final(key), turn)
        return Memory(
            self._name,
            self._path,
            entities=tuple(self.store.roster.in_order(self._cast.present)),
            facts=self._facts.listed(),
            questions=self._gaps.listed(lambda gap: self.store.is_answered(gap, self._facts)),
            declared=declared,
        )

    def _warn(self, messages: Iterable[str]) -> None:
        self._keep(f"turn {self._turn}: {message}" for message in messages)

    def _keep(self, warnings: Iterable[str]) -> None:
        self._warnings.update(dict.fromkeys(warnings))

    def _find(self, reference: str) -> str | None:
        if key := self._cast.find(reference):
            self._cast.present.add(key)
        return key

    def _declare(self, entities: Iterable[Entity]) -> None:
        roster = self.store.roster
        for key, declared in [(self._cast.declare(entity), entity) for entity in entities]:
            self._declared.setdefault(key, self._turn)
            # A relation is pointed at a key now, while its handle still means what the model meant.
            entity, relation = roster.entity(roster.final(key)), declared.relation
            if entity and relation and entity.relation == relation and (other := self._find(relation.other)):
                roster.set_entity(entity.with_relation(relation._replace(other=other)))

    def _resolved(self, statement: Statement) -> Statement | None:
        """On keys, and with its predicate as the ontology spells it."""
        predicate, subject, other = (
            self._ontology.predicate_of(statement),
            self._find(statement.subject),
            statement.object,
        )
        dangles = other is not None and not self._find(other) and self._cast.looks_like_handle(other)
        if subject is None or dangles:
            handle = other if subject else statement.subject
            self._warn([f"dropped a {predicate.name} statement on the undeclared handle {handle!r}"])
            return None
        value, other = self._value_and_object(statement, predicate)
        if (subject, predicate.name, value, other) == (
            statement.subject,
            statement.predicate,
            statement.value,
            statement.object,
        ):
            return statement
        return replace(statement, subject=subject, predicate=predicate.name, value=value, object=other)

    def _value_and_object(self, statement: Statement, predicate: Predicate) -> tuple[str | None, str | None]:
        """Small models put a literal in `object`, and a handle in `value`."""
        value, written = statement.value, statement.object
        naming = predicate.name == "name" and written and not self._cast.looks_like_handle(written)
        other = self._find(written) if written and not naming else None
        if written and other is None:
            outcome = "read as its value" if value in (None, written) else "ignored"
            self._warn([f"the object {written!r} of {predicate.name} is no entity: {outcome}"])
            value = value or written
        if value and (
            predicate.value == "entity" or (predicate.value == "text" and self._cast.looks_like_handle(value))
        ):
            found = self._find(value)
            if found and other in (None, found):
                return None, found
        return value, other

    def _apply_to_entities(self, statement: Statement) -> None:
        key, is_main = self.store.roster.final(statement.subject), statement.predicate == "name"
        if statement.predicate in NAMING and statement.retracted:
            self._cast.withdraw_name(key, statement.value, is_main=is_main)
        elif statement.predicate in NAMING and statement.value:
            self._cast.give_name(key, statement.value, is_main=is_main)
        elif statement.retracted:
            self._withdraw_relation(statement)

    def _withdraw_relation(self, statement: Statement) -> None:
        """A tie that is taken back must not live on in `attrs.rel`."""
        roster = self.store.roster
        ends = (roster.final(statement.subject), roster.final(statement.object or statement.subject))
        withdrawn = (ends[0], statement.predicate.casefold(), ends[1])
        for entity in roster.in_order(ends):
            if any(withdrawn in claim.forms() for claim in implied(entity, ends, self._ontology)):
                roster.set_entity(entity.with_relation(None))

    def _settle(self, statements: Iterable[Statement], values: Values) -> None:
        told: list[Fact] = []
        for statement in statements:
            fact = as_fact(statement, self._ontology, values, self._name, self._turn)
            for gone, kept in self._cast.joins:
                fact = fact.moved(gone, kept)
            told.append(fact)
        for gone, kept in self._cast.joins:
            self._keep(self._facts.join(gone, kept, self._told))
            self._gaps.join(gone, kept)
            if self._facts is not self.store.facts:
                self.store.facts.join(gone, kept, self._told)
                self.store.gaps.join(gone, kept)
            self._told = [fact.moved(gone, kept) for fact in self._told]
        self._told += told
        self._keep(self._facts.add(told))
        if self._facts is not self.store.facts:
            self.store.facts.add(told)

    def _flag(self, followup: Followup) -> None:
        handle, topic = split_gap(followup.gap)
        key = self._find(handle)
        if not key or not topic:
            cause = "is not HANDLE.TOPIC" if key else "is on an undeclared handle"
            self._warn([f"dropped a follow-up: its gap {followup.gap!r} {cause}"])
            return
        answered: Answered | None = None
        if (key, topic) in self._answered_before and self.store.is_answered((key, topic)):
            answered = "earlier"
        elif self.store.is_answered((key, topic), self._facts):
            answered = "here"
        predicate = self._ontology.predicate(followup.gap.rpartition(".")[2])
        plain = replace(followup, gap=f"{key}.{predicate.name if predicate else topic}")
        ask = Ask(self._turn, followup.gap, followup.priority, followup.question, answered)
        flagged = FlaggedGap(plain, self._turn, self._name, asks=(ask,))
        self._gaps.add(flagged)
        if self._gaps is not self.store.gaps:
            self.store.gaps.add(flagged)

    def _shown_as_answered(self) -> set[Gap]:
        gaps = list(self.store.gaps.flagged)
        gaps += [(key, topic) for key in self.store.roster.known for topic in ("name", "relation")]
        return set(filter(self.store.is_answered, gaps))

    def _gaps_to_show(self) -> Gaps:
        """What an earlier conversation left open is left out, to be asked again."""
        flagged = (self.store.gaps if self._sees_earlier else self._gaps).flagged
        handles = self._cast.handles() if flagged else {}
        still_open, answered = [], []
        for gap, entry in flagged.items():
            if gap[0] in handles:
                shown = handles[gap[0]] + entry.followup.gap.removeprefix(gap[0])
                if self.store.is_answered(gap):
                    answered.append(shown)
                elif gap in self._gaps.flagged:
                    still_open.append(shown)
        return Gaps(tuple(still_open), tuple(answered))


def remember(
    results: Iterable[Result | None],
    ontology: Ontology,
    name: str = "",
    path: str = "",
    today: date | None = None,
    texts: Iterable[str] = (),
) -> Memory:
    """The memory of one conversation. `texts` are of the user turns that gave the results."""
    consolidator = Consolidator(ontology, name, path, today)
    for result, text in zip(results, chain(texts, repeat("")), strict=False):
        consolidator.add(Turn("user", text), result)
    return consolidator.memory()
