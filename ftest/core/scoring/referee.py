"""A model judge's decisions on what the rules left open."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

from ftest.core.consolidation.claims import Claim
from ftest.core.records.grade import Doubt
from ftest.core.scoring.judge import Judge, ValuePair
from ftest.core.scoring.matches import Match
from ftest.core.scoring.near import NearMatch


class Referee(NamedTuple):
    judge: Judge
    turn_of: Callable[[Claim], str]

    def decisions(self, doubtful: Sequence[NearMatch]) -> list[tuple[Match, bool | None]]:
        """Whether each is a match; None if a verdict that it turns on could not be read."""
        asked = [
            (near.match, list(self._questions(near))) for near in doubtful if near.said or _is_free_text(near)
        ]
        pairs = list(dict.fromkeys(pair for _, questions in asked for pair in questions))
        verdicts = dict(zip(pairs, self.judge(pairs), strict=True)) if pairs else {}
        answers = ((match, {verdicts[pair] for pair in questions}) for match, questions in asked)
        return list(
            _one_to_one(
                (match, False not in given and (None not in given or None)) for match, given in answers
            )
        )

    def _questions(self, near: NearMatch) -> Iterator[ValuePair]:
        """Words that nobody said are compared by themselves."""
        turn = self.turn_of(near.match.extracted[0]) if near.said else ""
        for doubt in near.doubts:
            yield ValuePair(_field(doubt, near.match), doubt.gold, doubt.extracted, turn)


def _field(doubt: Doubt, match: Match) -> str:
    if doubt.kind != "entity":
        return doubt.about
    return "who or what is meant" if doubt.about in dict(match.needs) else match.gold.predicate.name


def _is_free_text(near: NearMatch) -> bool:
    gold = near.match.gold
    return len(near.doubts) == 1 and gold.predicate.value == "text" and gold.name != "name"


def _one_to_one(decisions: Iterable[tuple[Match, bool | None]]) -> Iterator[tuple[Match, bool | None]]:
    """A judge that takes one entity for two is believed the first time."""
    partners: dict[str, str] = {}
    owners: dict[str, str] = {}
    for match, same in decisions:
        clashes = any(
            partners.get(end, own) != own or owners.get(own, end) != end for end, own in match.needs
        )
        if same and not clashes:
            partners.update(match.needs)
            owners.update((own, end) for end, own in match.needs)
        yield match, not clashes and same
