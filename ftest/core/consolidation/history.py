"""A conversation's turns as the model is shown them: without the words of what has been forgotten."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from ftest.core.consolidation.erasure import ERASED, Erasure, gives_away
from ftest.core.identity import lexicon
from ftest.core.identity.words import tokens, words
from ftest.core.records.facts import Result
from ftest.core.records.fixture import Turn

_LEAD_IN = lexicon.FILLER | lexicon.LEAD_IN


class History:
    def __init__(self, conversation: str, turns: Iterable[Turn] = ()) -> None:
        self.turns = [Turn(turn.speaker, turn.text, name=turn.name) for turn in turns]
        self.user_turns = sum(turn.by_user for turn in self.turns)
        self._conversation = conversation
        self._erasures: list[Erasure] = []

    @property
    def awaits_an_answer(self) -> bool:
        return bool(self.turns) and not self.turns[-1].by_user and self.turns[-1].text.rstrip().endswith("?")

    def add(self, turn: Turn, name: str | None = None) -> None:
        """The assistant may repeat a secret as it promises to forget it."""
        repeats_a_secret = not turn.by_user and any(erasure.is_in(turn.text) for erasure in self._erasures)
        self.turns.append(Turn(turn.speaker, ERASED if repeats_a_secret else turn.text, name=name))
        self.user_turns += turn.by_user

    def erase(self, erasure: Erasure) -> None:
        """The last turn, which asked for this, and all that told what it erased."""
        self._erasures.append(erasure)
        self.turns = list(without_words(self._conversation, self.turns, erasure))
        self.turns[-1] = replace(self.turns[-1], text=ERASED)


def without_words(conversation: str, turns: Sequence[Turn], erasure: Erasure) -> Iterator[Turn]:
    """The turns, less the words and answers of those that told it, and of the assistant's replies to them."""
    number, places, told_it = 0, erasure.places, False
    for turn in turns:
        if turn.by_user:
            number += 1
            may_tell_it = turn.recorded is None and _may_tell_it(turn.text, erasure, follows_it=told_it)
            told_it = (conversation, number) in places or erasure.is_in_turn(turn) or may_tell_it
        if told_it or erasure.is_in(turn.text):
            name = None if erasure.is_in(turn.name) else turn.name
            turn = Turn(turn.speaker, ERASED, Result() if turn.by_user else None, name=name)
        yield turn


def _may_tell_it(text: str, erasure: Erasure, *, follows_it: bool) -> bool:
    """Of a turn with no answer to go by: `She is diabetic`, after one that told of her."""
    opening = (word for word in words(text) if word in lexicon.PRONOUNS or word not in _LEAD_IN)
    if follows_it and erasure.entities and next(opening, "") in lexicon.PRONOUNS:
        return True
    names = (word for word in tokens(text) if text.islower() or word not in lexicon.EVERYDAY_NAMES)
    return gives_away(erasure.unknown, " ".join(names))
