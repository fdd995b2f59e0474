"""A description follows its tie: once "my boyfriend" is withdrawn, or has become "my husband", he is no
longer called so."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import date
from typing import NamedTuple

from ftest.core.consolidation.spells import holds_on
from ftest.core.consolidation.store import Store
from ftest.core.identity import lexicon
from ftest.core.identity.mention import anchor_of, read_mention
from ftest.core.identity.names import name_words
from ftest.core.identity.routes import ME, UNSTATED, Route, Steps, route_fit
from ftest.core.identity.ties import Tie, plain_tie, read_tie, succeeds, tie_from
from ftest.core.identity.words import stem, words
from ftest.core.records.facts import USER, Entity

_POSSESSOR = re.compile(r"^(?:my |our |.*['’]s )?", re.IGNORECASE)


def follow_ties(store: Store, key: str, today: date | None, withdrawn: Sequence[Tie] = ()) -> None:
    """Move the entity's outdated descriptions to `formerly`, and back if their tie holds again.

    `withdrawn` are ties that this turn took back, which may only ever have been in a description.
    """
    entry = store.roster.known.get(key)
    if key == USER or not entry or not store.roster.profiles[key].person:
        return
    entity, ledger = entry.entity, store.facts.ledger
    has_ties = withdrawn or any(ledger.entries[fact_id].tie for fact_id in ledger.touching(key))
    if not (has_ties or entity.also or entity.formerly):
        return
    ties = _Ties(store, key, today, withdrawn)
    descriptions = list(dict.fromkeys((entity.mention, *entity.also, *entity.formerly)))
    outdated = [text for text in descriptions if ties.outdate(text)]
    if entity.relation and ties.outdate_relation():
        entity = entity.with_relation(None)
    if outdated != list(entity.formerly):
        also = [text for text in descriptions if text not in outdated]
        mention = entity.mention if entity.mention in also else ties.best_of(also)
        also = [text for text in also if text != mention]
        entity = replace(entity, mention=mention, also=tuple(also), formerly=tuple(outdated))
    if entity is not entry.entity:
        store.roster.put(replace(entry, entity=entity, handles=_handles_for(entity, entry.handles, store)))


def follow_ended_ties(store: Store, today: date | None) -> None:
    """For the ties whose last day may have passed since the last conversation."""
    ledger = store.facts.ledger
    for fact_id in ledger.ties_that_end():
        for key in ledger[fact_id].ends:
            follow_ties(store, key, today)


def _handles_for(entity: Entity, handles: tuple[str, ...], store: Store) -> tuple[str, ...]:
    """Later conversations do not show the husband as `boyfriend`, though that still means him."""
    outdated = set(words(" ".join(entity.formerly))) - set(words(f"{entity.name or ''} {entity.mention}"))
    if not handles or outdated.isdisjoint(words(handles[0])):
        return handles
    word = name_words(entity.name or "")[:1] or words(entity.mention)[-1:] or ("someone",)
    return (store.roster.spare(word[0]), *handles)


class _Account(NamedTuple):
    """What the entity is to another, by a tie or by a description."""

    other: str
    readings: tuple[Steps, ...]
    stems: frozenset[str]

    def says_the_same_as(self, tie: "_Account") -> bool:
        if self.readings and tie.readings:
            return any(
                route_fit(Route(ME, own), Route(ME, its)) for own in self.readings for its in tie.readings
            )
        return bool(tie.stems) and tie.stems <= self.stems


class _Ties:
    """Of one entity: those that hold, and those that have ended."""

    def __init__(self, store: Store, key: str, today: date | None, withdrawn: Sequence[Tie]) -> None:
        self._roster, self._entity = store.roster, store.roster.known[key].entity
        entries = map(store.facts.ledger.entries.__getitem__, store.facts.ledger.touching(key))
        told = [(entry.tie, holds_on(entry.fact, today)) for entry in entries if entry.tie]
        self._holding_ties = [tie for tie, holds in told if holds]
        ended = [tie for tie, holds in told if not holds] + [
            tie for tie in withdrawn if key in (tie.subject, tie.other)
        ]
        self._holding, self._ended = (
            list(map(self._of_tie, self._holding_ties)),
            list(map(self._of_tie, ended)),
        )

    def outdate(self, description: str) -> bool:
        others = dict.fromkeys((USER, *(tie.other for tie in self._holding + self._ended)))
        accounts = [account for other in others for account in self._of_description(description, other)]
        if any(map(self._is_borne_out, accounts)):
            return False
        return description in self._entity.formerly or any(map(self._is_over, accounts))

    def outdate_relation(self) -> bool:
        assert self._entity.relation
        word, other = self._entity.relation
        account = self._of_tie(Tie(self._entity.handle, word, self._roster.final(other)))
        return self._is_over(account) and not self._is_borne_out(account)

    def best_of(self, descriptions: Sequence[str]) -> str:
        """The latest that says who they are; or else one made from a tie, or their name."""
        for description in reversed(descriptions):
            if read_mention(description, name_words(self._entity.name or "")).routes:
                return description
        for tie in reversed(self._holding_ties):
            if USER in (tie.subject, tie.other) and (word := tie_from(tie, USER)):
                return f"my {word}"
        return self._entity.name or _POSSESSOR.sub(lambda start: f"{start[0]}former ", self._entity.mention)

    def _is_borne_out(self, account: _Account) -> bool:
        return any(tie.other == account.other and account.says_the_same_as(tie) for tie in self._holding)

    def _is_over(self, account: _Account) -> bool:
        if any(tie.other == account.other and account.says_the_same_as(tie) for tie in self._ended):
            return True
        later = [tie for tie in self._holding if tie.other == account.other]
        if not later and self._entity.also:
            later += self._of_description(self._entity.also[-1], account.other)
        return any(succeeds(new.readings, account.readings) for new in later)

    def _of_tie(self, tie: Tie) -> _Account:
        is_backwards = tie.subject != self._entity.handle
        stems = frozenset() if is_backwards else frozenset(map(stem, words(plain_tie(tie.word))))
        return _Account(
            tie.subject if is_backwards else tie.other or USER,
            read_tie(tie.word, backwards=is_backwards),
            stems,
        )

    def _of_description(self, description: str, other: str) -> Iterator[_Account]:
        """What it says they are to this other, if it starts from them: `my`, `Dana's`, `my sister's`."""
        said = read_mention(description, name_words(self._entity.name or ""))
        readings = [steps for route in said.routes for steps in self._from(other, route) if steps]
        if readings:
            is_understood = said.familiar and all(step.is_known for steps in readings for step in steps)
            stems = frozenset(
                stem(word) for word in words(description) if word not in said.possessors | lexicon.FILLER
            )
            yield _Account(other, tuple(readings) if is_understood else (), stems)

    def _from(self, other: str, route: Route) -> Iterator[Steps]:
        if other == USER:
            yield route.steps if route.anchor in (ME, UNSTATED) else ()
            return
        possessor = self._roster.profiles[other]
        if possessor.name and route.anchor in (anchor_of(possessor.name), anchor_of(possessor.name[:1])):
            yield route.steps
        elif route.anchor not in (ME, UNSTATED) and not self._roster.has_possessor(route.anchor):
            yield route.steps  # `her carer` or `Amma's carer`: whose, only the tie shows
        for start in (start for view in possessor.views for start in view.routes):
            if route_fit(start, Route(route.anchor, route.steps[: len(start.steps)])):
                yield route.steps[len(start.steps) :]
