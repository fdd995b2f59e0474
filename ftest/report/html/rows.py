"""A conversation's marks as the rows of its grade."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from hashlib import blake2s
from typing import Any

from ftest.core.recall.facts import distinct_labels
from ftest.core.records.facts import USER, Statement, qualifier_phrases
from ftest.core.records.grade import FAULTS, TALLIES, Mark
from ftest.core.records.memory import Memory, Place
from ftest.core.results.run import FixtureRun
from ftest.report.words import cause, separated

FAILED_TURNS, RETRIED_TURNS = "failed turns", "retried turns"

STORED = "stored"
"""What became of a fact that no mark is about."""


def findings(fixture: FixtureRun) -> list[str]:
    """The labels of the counts that it adds to, by which the list can be narrowed."""
    labels = [tally.label for tally in TALLIES if any(map(tally.counts, fixture.marks))]
    if fixture.failures:
        labels.append(FAILED_TURNS)
    if fixture.retried:
        labels.append(RETRIED_TURNS)
    return labels


def digest(text: str) -> str:
    """Stands for a text in an address, which should hold nobody's words."""
    return blake2s(text.encode(errors="surrogatepass"), digest_size=4).hexdigest()


def in_gold(mark: Mark) -> bool:
    return mark.outcome in ("found", "missed", "unscored")


def row_key(mark: Mark) -> str:
    """The same for the same item in every run."""
    side = f"gold {mark.gold_index}" if in_gold(mark) else mark.outcome
    return digest(f"{mark.question}|{side}|{mark.label}|{mark.who}".casefold())


def urgency(outcome: str) -> tuple[bool, ...]:
    """Sorts first what a reader must not overlook."""
    return outcome != "missed", outcome not in FAULTS, outcome == "extra", outcome != "found"


def names_in(memory: Memory) -> dict[str, str]:
    """What the page calls each handle."""
    return distinct_labels(memory.entities) | {USER: "the speaker"}


def value_words(statement: Statement, names: dict[str, str]) -> str:
    """A statement's object by name, and its value."""
    return separated(
        ", ", statement.object and names.get(statement.object, statement.object), statement.value
    )


def fact_words(statement: Statement, names: dict[str, str]) -> tuple[str, str, str]:
    """What is said, of whom, and when it holds."""
    said = f"{statement.predicate}={value_words(statement, names)}"
    return said, names.get(statement.subject, statement.subject), " ".join(qualifier_phrases(statement))


def marks_by_row(fixture: FixtureRun) -> dict[str, Mark]:
    """Each row's mark, by a key that all runs share. A remark on a statement has no row of its own."""
    rows = {}
    on_fact = _marks_by_fact(fixture)
    seen: Counter[str] = Counter()
    for mark in fixture.marks:
        if any(mark is remark for remark in _remarks(on_fact[_own_fact(mark)])):
            continue
        key = row_key(mark)
        seen[key] += 1
        rows[key if seen[key] == 1 else f"{key}-{seen[key]}"] = mark
    return rows


def fact_outcomes(fixture: FixtureRun) -> list[str]:
    """For each fact of its memory, the most urgent outcome of the marks on it."""
    on_fact = _marks_by_fact(fixture)
    outcomes: list[str] = []
    for index in range(len(fixture.memory.facts)):
        outcomes.append(min((mark.outcome for mark in on_fact[index]), key=urgency, default=STORED))
    return outcomes


def _marks_by_fact(fixture: FixtureRun) -> defaultdict[int | None, list[Mark]]:
    """The marks on each extracted statement. A miss only points at the nearest one."""
    on_fact: defaultdict[int | None, list[Mark]] = defaultdict(list)
    for mark in fixture.marks:
        if _own_fact(mark) is not None and mark.outcome != "missed":
            on_fact[mark.fact_index].append(mark)
    return on_fact


def _own_fact(mark: Mark) -> int | None:
    """Its place in the conversation's own memory. A mark of `remembered` points into the household's."""
    return None if mark.question == "remembered" else mark.fact_index


def _remarks(marks: Sequence[Mark]) -> list[Mark]:
    """Of the marks on one statement, those that are shown in the row of the first."""
    return [mark for mark in marks[1:] if not in_gold(mark)]


def place_data(verb: str, place: Place, household: Mapping[str, FixtureRun]) -> dict[str, Any]:
    """A turn of a household, for a link. It has no `id` if its conversation is not in the run."""
    name, turn = place
    fixture = household.get(name)
    if not fixture:
        return {"verb": verb, "name": name, "turn": turn}
    failed = any(failure.turn == turn for failure in fixture.failures)
    return {"verb": verb, "name": name, "turn": turn, "id": fixture.id, "failed": failed}


def row_data(
    fixture: FixtureRun, rows: dict[str, Mark], household: Mapping[str, FixtureRun]
) -> Iterator[dict[str, Any]]:
    """Each row as the script takes it, without its empty keys. `household` is by the memory's names."""
    names, on_fact = names_in(fixture.memory), _marks_by_fact(fixture)
    whole = fixture.whole_memory
    whole_names = names_in(whole) if whole else {}
    for key, mark in rows.items():
        row: dict[str, Any] = {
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
            "turn": mark.turn,
        }
        if mark.question == "remembered":
            told = (("said", mark.said_in), ("changed", mark.changed_in))
            row["places"] = [place_data(verb, place, household) for verb, place in told if place]
            if mark.fact_index is not None and whole:
                row["fact"] = fact_words(whole.facts[mark.fact_index].canonical, whole_names)
        elif mark.fact_index is not None:
            fact, marks = fixture.memory.facts[mark.fact_index], on_fact[mark.fact_index]
            row |= {"fact": fact_words(fact.statement, names), "turn": fact.turn}
            if marks and marks[0] is mark:
                row["remarks"] = [(remark.outcome, cause(remark)) for remark in _remarks(marks)]
        yield {name: value for name, value in row.items() if value}
