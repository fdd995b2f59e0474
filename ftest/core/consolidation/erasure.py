"""What was forgotten, and how to tell the words that would give it away."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from ftest.core.identity import lexicon
from ftest.core.identity.words import is_unspaced, stem, tokens, words
from ftest.core.records.facts import Entity, Result
from ftest.core.records.fixture import Turn
from ftest.core.records.memory import Fact, Place

ERASED = "(erased)"
"""What stands for the words of a turn that told something forgotten."""

Secret = frozenset[str]
"""The stems of words that together give away something forgotten."""


def secret_of(text: str) -> Secret:
    spoken = words(text)
    return frozenset(map(stem, [word for word in spoken if word not in lexicon.FILLER] or spoken))


def gives_away(secrets: Iterable[Secret], text: str | None, *, exactly: bool = False) -> bool:
    """Whether the text has all the words of a secret: in any of their forms, unless it must be `exactly`."""
    spoken = set(map(stem, words(text or "")))
    inflecting = [] if exactly or (text or "").isascii() else spoken

    def is_said(part: str) -> bool:
        return part in spoken or any(_is_a_form(word, part) for word in inflecting)

    return any(all(map(is_said, secret)) for secret in secrets)


def _is_a_form(word: str, part: str) -> bool:
    """Russian changes a name's ending, Arabic joins words to its front, and Chinese has no spaces."""
    if is_unspaced(part) or part.isascii():
        return is_unspaced(part) and part in word
    root = part[:-1] if len(part) > 3 else part
    return len(root) > 2 and root in word and len(word) - len(root) <= 3


def telling_words(text: str) -> set[Secret]:
    """Those that would give a phrase away by themselves: `bipolar`, `HIV`."""
    written = [token for token in tokens(text) if len(token) > 6 or (len(token) > 2 and token.isupper())]
    return {secret_of(token) for token in written if token.casefold() not in lexicon.FILLER}


@dataclass
class Erasure:
    """What was erased, for whoever keeps the words that told it. It must not itself be stored."""

    entities: list[Entity] = field(default_factory=list)
    facts: list[Fact] = field(default_factory=list)
    days: list[Fact] = field(default_factory=list)  # of what goes on, on other days, and so is no secret
    redescribed: list[str] = field(default_factory=list)  # the keys of those who lost a name or a description
    secrets: set[Secret] = field(default_factory=set)  # but for those that the memory still holds
    hints: set[Secret] = field(default_factory=set)  # single words of them: enough to erase a quotation
    unknown: set[Secret] = field(default_factory=set)  # names that fit nobody: a failed turn may hold them
    rekeyed: dict[str, str] = field(default_factory=dict)  # the keys that gave a secret away

    @property
    def places(self) -> set[Place]:
        """The turns that told it, or took it back."""
        places: set[Place] = set()
        for fact in (*self.facts, *self.days):
            places.update((fact.place, *fact.retold_in))
            if fact.ended_turn:
                places.add((fact.ended_conversation or "", fact.ended_turn))
        return places

    def is_in(self, text: str | None) -> bool:
        return gives_away(self.secrets | self.hints, text)

    def is_in_turn(self, turn: Turn) -> bool:
        """In its words, in the name of its speaker, or in its answer."""
        answer = turn.recorded or Result()
        texts = [turn.text, turn.name]
        for entity in answer.entities:
            texts += (entity.handle, entity.mention, entity.name, *entity.attrs.values())
        for said in answer.statements:
            texts += (said.subject, said.value, said.object, said.source_span)
        for followup in answer.followups:
            texts += (followup.gap, followup.question, followup.reason)
        return any(map(self.is_in, filter(None, texts)))
