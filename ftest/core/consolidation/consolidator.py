"""One conversation, taken into a memory turn by turn."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from datetime import date
from itertools import chain, repeat
from typing import NamedTuple

from ftest.core.consolidation.beside_forgetting import (
    given_to_another,
    keys_meant,
    new_rules,
    on_lasting_handles,
    owners_of_the_forgotten,
    rest_of,
)
from ftest.core.consolidation.briefing import Briefing
from ftest.core.consolidation.canonical import as_fact
from ftest.core.consolidation.cast import Cast
from ftest.core.consolidation.claims import NAMING, implied, tie_of
from ftest.core.consolidation.erasure import Erasure, secret_of
from ftest.core.consolidation.facts import FactBook
from ftest.core.consolidation.forgetting import ToForget, forget, only_of_days
from ftest.core.consolidation.gaps import GapBook
from ftest.core.consolidation.history import History
from ftest.core.consolidation.redescribing import follow_ended_ties, follow_ties
from ftest.core.consolidation.references import on_keys, undeclared_entities
from ftest.core.consolidation.store import Books, Store
from ftest.core.identity.names import name_words
from ftest.core.records.extraction import Context
from ftest.core.records.facts import USER, Entity, Followup, Result, Statement
from ftest.core.records.fixture import Turn
from ftest.core.records.gaps import split_gap
from ftest.core.records.memory import Answered, Ask, Fact, FlaggedGap, Memory, Place
from ftest.core.records.ontology import Ontology
from ftest.core.values import Values


class Resumed(NamedTuple):
    """How far a conversation has got that is in the store already."""

    turns: Sequence[Turn]
    speaker: str  # a key


class Consolidator:
    """Call `context` for what the model may know, then `add` with its answer, for each turn in order.

    The memory is the same whether or not `context` is called, so recorded answers need only `add`.
    """

    def __init__(
        self,
        ontology: Ontology,
        name: str = "",
        path: str = "",
        today: date | None = None,
        store: Store | None = None,
        *,
        sees_earlier: bool = True,
        resumes: Resumed | None = None,
    ) -> None:
        """With a `store`, the conversation goes on from those in it, and adds to it.

        `sees_earlier` is false for answers that were given with no sight of those conversations.
        """
        self.store = store or Store(ontology)
        self.history = History(name, resumes.turns if resumes else ())
        self.last_warnings: list[str] = []  # of the last user turn
        self.last_erasure: Erasure | None = None
        self._ontology, self._name, self._path, self._today = ontology, name, path, today
        # Gold is of a conversation's own turns, so these are also settled apart from the earlier ones.
        self._own = (
            Books(FactBook(ontology, self.store.roster.label), GapBook()) if store else self.store.books
        )
        self._books = [self._own, self.store.books] if store else [self._own]
        self._cast = Cast(self.store, name, sees_earlier=sees_earlier)
        # What a resumed conversation has stored is listed too, since the model needs its handles again.
        unlisted = None if self.history.user_turns else name
        self._briefing = Briefing(
            self.store, self._cast, self._own.gaps, unlisted, today, sees_earlier=sees_earlier
        )
        self._briefed_for: Turn | None = None
        self._warnings: dict[str, None] = {}
        self._told: list[Fact] = []
        self._declared: dict[str, int] = {}  # the first turn of each key
        if not self.store.conversations:
            self.store.path = path
        if resumes is None:
            self.store.conversations.append(name)
        else:
            self._cast.speakers.resume(resumes.speaker)

    @property
    def warnings(self) -> list[str]:
        """The joins and repairs of all its turns."""
        return list(self._warnings)

    @property
    def speaker(self) -> str:
        """The key of whoever spoke last."""
        return self._cast.speakers.key

    def context(self, turn: Turn) -> Context:
        """What an extractor may know when the user says this next."""
        self._attend(turn)
        self._briefed_for = turn
        brief, speakers = self._briefing.brief(turn.text), self._cast.speakers
        return Context(
            turn.text,
            tuple(self.history.turns),
            brief.known,
            self._today,
            self._ontology,
            brief.gaps,
            brief.facts,
            speaker=self._briefing.handle(speakers.key) if speakers.has_a_second else None,
            earlier=self._briefing.earlier,
            first_speaker=self._briefing.handle(USER) if speakers.has_a_second else None,
        )

    def add(
        self,
        turn: Turn,
        result: Result | None = None,
        *,
        said_before: Collection[Place] = (),
        missed: Iterable[Fact] = (),
    ) -> None:
        """Take in the next turn, and for the user's what was extracted from it, if anything could be.

        One that comes late was `said_before` some turns that are stored already, and undoes none of them.
        Their retractions that `missed`, for want of its facts, take effect now.
        """
        if not turn.by_user:
            self.history.add(turn)
            return
        if self._briefed_for != turn:
            self._attend(turn)
            if self._briefing.has_earlier:
                self._briefing.brief(turn.text)  # a handle means what it was shown to mean
        if self.store.last_told_in != self._name:
            self._told.clear()  # retelling these would undo what has happened to them since
        self.store.last_told_in, self._briefed_for = self._name, None
        self.store.facts.later = said_before
        result, values = result or Result(), Values(self._ontology.region, self._today).told_in(turn.text)
        self._cast.begin_turn(turn, result, values)
        self.history.add(turn, self._speakers_name())
        self.last_erasure = None
        result = self._forget(self._cast.speakers.with_nickname_as_such(result), values)
        warnings = self._take_in(result, values)
        self._withdraw_late(fact for fact in missed if fact.place in said_before)
        for followup in result.followups:
            self._flag(followup)
        self._cast.speakers.drop_unused_stand_in()
        self.store.facts.later = ()
        self.last_warnings = [
            *(f"turn {self._turn}: {message}" for message in self._cast.warnings),
            *warnings,
        ]
        self._warnings.update(dict.fromkeys(self.last_warnings))

    def memory(self) -> Memory:
        """Of this conversation's own turns."""
        roster = self.store.roster
        declared: dict[str, int] = {}
        for key, turn in self._declared.items():
            declared.setdefault(roster.final(key), turn)
        speakers = set(map(roster.final, self._cast.speakers.heard))
        return Memory(
            self._name,
            self._path,
            entities=tuple(roster.in_order(self._cast.present)),
            facts=self._own.facts.ledger.listed(),
            questions=self._own.gaps.listed(lambda gap: self.store.is_answered(gap, self._own.facts)),
            declared=declared,
            speaker=speakers.pop() if len(speakers) == 1 else USER,
            open_before=self._briefing.open_before,
        )

    @property
    def _turn(self) -> int:
        return self.history.user_turns

    def _attend(self, turn: Turn) -> None:
        if not self._turn:
            follow_ended_ties(self.store, self._today)
        self._cast.speakers.attend(turn, opens=not self._turn, answers=self.history.awaits_an_answer)
        self._cast.speakers.stand_in()

    def _speakers_name(self) -> str | None:
        speakers = self._cast.speakers
        entity = self.store.roster.entity(speakers.key)
        return entity.name if entity and speakers.has_a_second else None

    def _forget(self, result: Result, values: Values) -> Result:
        """Erase what the answer says to, and give the rest of it."""
        entities = [entity for entity in result.entities if entity.forget]
        if not entities and not any(statement.forget for statement in result.statements):
            return result
        needed = owners_of_the_forgotten(result)
        self._declare(needed)
        self._apply_joins()
        keys = list(map(self._cast.recognise, entities))
        whole, days, rest = self._facts_to_forget(result, values)
        meant = keys_meant(result, self._cast)
        handed_on = list(filter(None, map(meant.get, given_to_another(result))))
        asked = ToForget(list(filter(None, keys)), whole, days, handed_on)
        erasure = self.last_erasure = forget(self.store, asked, self._own)
        for entity, key in zip(entities, keys, strict=True):
            if not key and entity.name and not self.store.roster.named_like(name_words(entity.name)):
                erasure.unknown.add(secret_of(name_words(entity.name)[0]))
        if None in keys or (whole and not erasure.facts and not erasure.redescribed):
            self._cast.warnings.append("something was to be forgotten that is not in the memory")
        self._drop_traces(erasure)
        result = rest_of(rest, needed, erasure, self._ontology)
        return on_lasting_handles(result, meant, erasure, self._cast)

    def _facts_to_forget(self, result: Result, values: Values) -> tuple[list[Fact], list[Fact], Result]:
        """Those that go whole, those that only lose days of the week, and the answer without the latter."""
        whole, days, rest = [], [], list(result.statements)
        for statement in (statement for statement in result.statements if statement.forget):
            for told in (self._as_fact(on_key, values) for on_key in self._on_keys([statement])):
                if only_of_days(self.store.facts, told, new_rules(statement, result)):
                    days.append(told)
                    rest.remove(statement)
                else:
                    whole.append(told)
        return whole, days, replace(result, statements=tuple(rest))

    def _drop_traces(self, erasure: Erasure) -> None:
        self.history.erase(erasure)
        self._told.clear()
        self._cast.declared.clear()
        for old, new in erasure.rekeyed.items():
            if old in self._cast.present:
                self._cast.present[new] = None
            if old in self._declared:
                self._declared[new] = self._declared.pop(old)
        for entity in erasure.entities:
            self._declared.pop(entity.handle, None)
        self._cast.speakers.resume(erasure.rekeyed.get(self.speaker, self.speaker))
        self._cast.speakers.stand_in()

    def _take_in(self, result: Result, values: Values) -> list[str]:
        """Its entities and statements. Gives the warnings about facts."""
        self._declare(result.entities)
        self._declare(self._successors(result.statements))
        for entity in undeclared_entities(result.statements, self._cast, self._ontology):
            self._cast.warnings.append(
                f"the handle {entity.handle!r} was never declared: kept as a placeholder"
            )
            self._declare([entity])
        statements = self._on_keys(result.statements)
        for statement in sorted(statements, key=lambda statement: not statement.retracted):
            self._apply_to_entities(statement)
        told = [self._as_fact(statement, values) for statement in statements]
        warnings = self._apply_joins()
        self._told += told
        # The store's warnings are the true ones: in the conversation's own book, an earlier fact is unknown.
        warnings += [books.facts.add(told) for books in self._books][-1]
        self._follow_ties(told)
        return warnings

    def _withdraw_late(self, missed: Iterable[Fact]) -> None:
        for told in missed:
            withdrawal = told.moved({end: self.store.roster.final(end) for end in told.ends})
            if self.store.facts.withdraw_late(withdrawal, self._name):
                self._apply_to_entities(withdrawal.statement)
                self._follow_ties([withdrawal])

    def _on_keys(self, statements: Iterable[Statement]) -> list[Statement]:
        return list(
            filter(None, (on_keys(statement, self._cast, self._ontology) for statement in statements))
        )

    def _as_fact(self, statement: Statement, values: Values) -> Fact:
        fact = as_fact(statement, self._ontology, values, self._name, self._turn)
        for gone, kept in self._cast.joins:
            fact = fact.moved({gone: kept})
        return fact

    def _declare(self, entities: Iterable[Entity]) -> None:
        roster = self.store.roster
        for key, declared in [(self._cast.declare(entity), entity) for entity in entities]:
            self._declared.setdefault(key, self._turn)
            # A relation is pointed at a key now, while its handle still means what the model meant.
            entity, relation = roster.entity(roster.final(key)), declared.relation
            if (
                entity
                and relation
                and entity.relation == relation
                and (other := self._cast.find(relation.other))
            ):
                roster.set_entity(entity.with_relation(relation._replace(other=other)))

    def _successors(self, statements: Iterable[Statement]) -> list[Entity]:
        naming = [
            said for said in statements if said.predicate == "name" and said.value and not said.retracted
        ]
        return list(filter(None, (self._cast.successor(said.subject, said.value or "") for said in naming)))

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

    def _apply_joins(self) -> list[str]:
        warnings = []
        for gone, kept in self._cast.joins:
            for books in self._books:
                books.gaps.join(gone, kept)
            warnings += [books.facts.join(gone, kept, self._told) for books in self._books][-1]
            self._told = [fact.moved({gone: kept}) for fact in self._told]
        self._cast.joins.clear()
        return warnings

    def _follow_ties(self, told: Sequence[Fact]) -> None:
        ledger, withdrawn = self.store.facts.ledger, []
        touched: list[str] = []
        for fact in told:
            if tie := tie_of(fact.canonical):
                touched += fact.ends
                if fact.statement.retracted:
                    withdrawn.append(tie)
        touched += (end for fact_id in self.store.facts.ended for end in ledger[fact_id].ends)
        for key in dict.fromkeys((*touched, *self._cast.declared)):
            follow_ties(self.store, key, self._today, withdrawn)

    def _flag(self, followup: Followup) -> None:
        handle, topic = split_gap(followup.gap)
        key = self._cast.find(handle)
        if not key or not topic:
            cause = "is not HANDLE.TOPIC" if key else "is on an undeclared handle"
            self._cast.warnings.append(f"dropped a follow-up: its gap {followup.gap!r} {cause}")
            return
        predicate = self._ontology.predicate(followup.gap.rpartition(".")[2])
        plain = replace(followup, gap=f"{key}.{predicate.name if predicate else topic}")
        ask = Ask(
            self._turn, followup.gap, followup.priority, followup.question, self._answered((key, topic))
        )
        flagged = FlaggedGap(
            plain, self._turn, self._name, asks=(ask,), to_first_speaker=self.speaker == USER
        )
        for books in self._books:
            books.gaps.add(flagged)

    def _answered(self, gap: tuple[str, str]) -> Answered | None:
        if gap in self._briefing.answered_before and self.store.is_answered(gap):
            return "earlier"
        if self.store.is_answered(gap, self._own.facts):
            return "here"
        return "earlier" if self._briefing.shows(self.store.facts.ledger.answering(gap)) else None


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
