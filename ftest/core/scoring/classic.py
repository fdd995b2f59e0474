"""The Go program's score, for old baselines. It ignores who a fact is about."""

from collections.abc import Sequence
from itertools import chain

from ftest.core.records.facts import Result, Statement
from ftest.core.records.fixture import Gold
from ftest.core.records.grade import Count, Grade, Mark, Outcome


def classic_grade(gold: Gold, results: Sequence[Result]) -> Grade:
    """The sets of `predicate=value` over all turns, compared; and the topics of the immediate gaps.

    So two swapped birthdays are both found, and one name asked for of three earns all three.
    """
    wanted = {
        _key(stated): position for position, stated in enumerate(gold.statements) if gold.requires(stated)
    }
    given = dict.fromkeys(_key(statement) for result in results for statement in result.statements)
    allowed = set(map(_key, gold.statements))
    extra = [] if gold.partial else [key for key in given if key not in allowed]
    marks = [_mark("found" if key in given else "missed", key, position) for key, position in wanted.items()]
    marks += [_mark("extra", key, None) for key in extra]

    answered = {f"{entity.handle}.name" for result in results for entity in result.entities if entity.name}
    flagged = set()
    for followup in chain.from_iterable(result.followups for result in results):
        if followup.priority == "immediate" and followup.gap not in answered:
            flagged.add(_topic(followup.gap))
    gaps = []
    for position, followup in enumerate(gold.followups):
        if followup.priority == "immediate":
            outcome: Outcome = "found" if _topic(followup.gap) in flagged else "missed"
            gaps.append(Mark("immediate", outcome, followup.gap, "", gold_index=position))
    return Grade(
        statements=Count(len(wanted), len(wanted.keys() & given.keys()), len(extra)),
        immediate=Count(len(gaps), sum(mark.outcome == "found" for mark in gaps)),
        perfect=all(mark.outcome == "found" for mark in (*marks, *gaps)),
        marks=(*marks, *gaps),
    )


def _key(statement: Statement) -> str:
    return f"{statement.predicate.lower()}={statement.object or (statement.value or '').strip().lower()}"


def _topic(gap: str) -> str:
    return gap.rpartition(".")[2]


def _mark(outcome: Outcome, key: str, position: int | None) -> Mark:
    return Mark("statements", outcome, key, "", predicate=key.partition("=")[0], gold_index=position)
