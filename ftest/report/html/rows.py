"""A conversation's marks as the rows of its grade, which all runs share."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from hashlib import blake2s
from typing import Any

from ftest.core.records.facts import USER, Statement, qualifier_phrases
from ftest.core.records.grade import FAULTS, Mark
from ftest.core.records.memory import Memory
from ftest.core.results.run import FixtureRun
from ftest.report.words import cause

STORED = "stored"
"""What became of a fact that no mark is about."""


def marks_of(fixture: FixtureRun) -> tuple[Mark, ...]:
    return fixture.grade.marks if fixture.grade else ()


def in_gold(mark: Mark) -> bool:
    return mark.outcome in ("found", "missed", "unscored")


def row_key(mark: Mark) -> str:
    """The same for the same item in every run. It stands in addresses, so it holds nobody's words."""
    side = f"gold {mark.gold_index}" if in_gold(mark) else mark.outcome
    item = f"{mark.question}|{side}|{mark.label}|{mark.who}".casefold()
    return blake2s(item.encode(errors="surrogatepass"), digest_size=4).hexdigest()


def urgency(outcome: str) -> tuple[bool, ...]:
    """Sorts first what a reader must not overlook."""
    return outcome != "missed", outcome not in FAULTS, outcome == "extra", outcome != "found"


def names_in(memory: Memory) -> dict[str, str]:
    return {entity.handle: entity.label for entity in memory.entities} | {USER: "the speaker"}


def claim(statement: Statement, names: dict[str, str]) -> tuple[str, str, str]:
    """What is said, of whom, and when it holds."""
    parts = (names.get(statement.object, statement.object) if statement.object else None, statement.value)
    said = f"{statement.predicate}={', '.join(filter(None, parts))}"
    return said, names.get(statement.subject, statement.subject), " ".join(qualifier_phrases(statement))


class Rows:
    """One for each mark, except that later marks on an extracted statement are remarks in its first row."""

    def __init__(self, fixture: FixtureRun) -> None:
        self._memory = fixture.memory
        self.marks: dict[str, Mark] = {}
        self._on_fact: defaultdict[int, list[Mark]] = defaultdict(list)
        seen: Counter[str] = Counter()
        for mark in marks_of(fixture):
            if mark.fact_index is not None and mark.outcome != "missed":
                self._on_fact[mark.fact_index].append(mark)
                if not in_gold(mark) and len(self._on_fact[mark.fact_index]) > 1:
                    continue
            seen[key := row_key(mark)] += 1
            self.marks[key if seen[key] == 1 else f"{key}-{seen[key]}"] = mark

    def outcome(self, fact: int) -> str:
        return min((mark.outcome for mark in self._on_fact.get(fact, ())), key=urgency, default=STORED)

    def shown(self) -> Iterator[dict[str, Any]]:
        names = names_in(self._memory)
        for key, mark in self.marks.items():
            fact = None if mark.fact_index is None else self._memory.facts[mark.fact_index]
            row = {
                "key": key,
                "question": mark.question,
                "outcome": mark.outcome,
                "inGold": in_gold(mark),
                "label": mark.label,
                "who": mark.who,
                "why": mark.why,
                "detail": mark.detail,
                "near": mark.near,
                "doubts": [(doubt.gold, doubt.extracted) for doubt in mark.doubts],
                "fact": fact and claim(fact.statement, names),
                "turn": fact and fact.turn,
                "remarks": [(remark.outcome, cause(remark)) for remark in self._remarks(mark)],
            }
            yield {name: value for name, value in row.items() if value}

    def _remarks(self, mark: Mark) -> list[Mark]:
        marks = [] if mark.fact_index is None else self._on_fact[mark.fact_index]
        return [other for other in marks[1:] if marks[0] is mark and not in_gold(other)]
