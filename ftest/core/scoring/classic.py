"""The Go program's score, for old baselines. It ignores who a fact is about."""

from collections.abc import Sequence

from ftest.core.records.facts import Result, Statement
from ftest.core.records.fixture import Gold
from ftest.core.records.grade import Count, Grade, Mark, Outcome


def classic_grade(gold: Gold, results: Sequence[Result]) -> Grade:
    wanted = {_key(one): position for position, one in enumerate(gold.statements) if not one.optional}
    given = dict.fromkeys(_key(one) for result in results for one in result.statements)
    allowed = {_key(one) for one in gold.statements}
    extra = [] if gold.partial else [key for key in given if key not in allowed]
    marks = [_mark("found" if key in given else "missed", key, position) for key, position in wanted.items()]
    marks += [_mark("extra", key, None) for key in extra]

    answered = {f"{entity.handle}.name" for result in results for entity in result.entities if entity.name}
    flagged = {
        _topic(followup.gap)
        for result in results
        for followup in result.followups
        if followup.priority == "immediate" and followup.gap not in answered
    }
    gaps = [
        Mark(
            "immediate", "found" if _topic(one.gap) in flagged else "missed", one.gap, "", gold_index=position
        )
        for position, one in enumerate(gold.followups)
        if one.priority == "immediate"
    ]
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
