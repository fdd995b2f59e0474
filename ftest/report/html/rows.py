"""A conversation's marks as the rows of its grade, and the words of the talk that each row stands for."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from hashlib import blake2s
from typing import Any, NamedTuple, TypeVar

from ftest.core.records.facts import USER, Entity, Statement, qualifier_phrases
from ftest.core.records.fixture import Gold
from ftest.core.records.gaps import split_gap
from ftest.core.records.grade import FAULTS, TALLIES, Mark
from ftest.core.records.memory import Memory
from ftest.core.results.run import FixtureRun
from ftest.report.html.spans import Place, Quotation, Talk
from ftest.report.words import cause, places, separated

_Item = TypeVar("_Item")

STORED = "stored"
"""What became of a fact that no mark is about."""


def tally_labels(marks: Sequence[Mark]) -> list[str]:
    """The labels of the tallies that count any of these marks."""
    return [tally.label for tally in TALLIES if any(map(tally.counts, marks))]


def _in_gold(mark: Mark) -> bool:
    return mark.outcome in ("found", "missed", "unscored")


def row_key(mark: Mark) -> str:
    """The same for the same item in every run. It stands in addresses, so it holds nobody's words."""
    side = f"gold {mark.gold_index}" if _in_gold(mark) else mark.outcome
    item = f"{mark.question}|{side}|{mark.label}|{mark.who}".casefold()
    return blake2s(item.encode(errors="surrogatepass"), digest_size=4).hexdigest()


def _urgency(outcome: str) -> tuple[bool, ...]:
    """Sorts first what a reader must not overlook."""
    return outcome != "missed", outcome not in FAULTS, outcome == "extra", outcome != "found"


def names_in(memory: Memory) -> dict[str, str]:
    """What the page calls each handle."""
    return {entity.handle: entity.label for entity in memory.entities} | {USER: "the speaker"}


def value_words(statement: Statement, names: dict[str, str]) -> str:
    """A statement's object by name, and its value."""
    return separated(
        ", ", statement.object and names.get(statement.object, statement.object), statement.value
    )


def _fact_words(statement: Statement, names: dict[str, str]) -> tuple[str, str, str]:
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
        outcomes.append(min((mark.outcome for mark in on_fact[index]), key=_urgency, default=STORED))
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
    return [mark for mark in marks[1:] if not _in_gold(mark)]


def row_data(fixture: FixtureRun, rows: dict[str, Mark]) -> Iterator[dict[str, Any]]:
    """Each row as the script takes it, without its empty keys."""
    names, on_fact = names_in(fixture.memory), _marks_by_fact(fixture)
    whole = fixture.whole_memory
    whole_names = names_in(whole) if whole else {}
    for key, mark in rows.items():
        row: dict[str, Any] = {
            "key": key,
            "question": mark.question,
            "outcome": mark.outcome,
            "inGold": _in_gold(mark),
            "label": mark.label,
            "who": mark.who,
            "why": mark.why,
            "detail": mark.detail,
            "near": mark.near,
            "doubts": [(doubt.gold, doubt.extracted) for doubt in mark.doubts],
        }
        if mark.question == "remembered":
            row["places"] = places(mark)
            if mark.fact_index is not None and whole:
                row["fact"] = _fact_words(whole.facts[mark.fact_index].canonical, whole_names)
        elif mark.fact_index is not None:
            fact, marks = fixture.memory.facts[mark.fact_index], on_fact[mark.fact_index]
            row |= {"fact": _fact_words(fact.statement, names), "turn": fact.turn}
            if marks and marks[0] is mark:
                row["remarks"] = [(remark.outcome, cause(remark)) for remark in _remarks(marks)]
        yield {name: value for name, value in row.items() if value}


class Highlight(NamedTuple):
    """Words of the talk that a row, or a fact with no row, stands for."""

    row: str
    outcome: str  # empty if these words only bring up the person: they are marked while the row is chosen
    place: Place
    claim: tuple[str, ...] = ()  # of a fact that has no row


def highlights(fixture: FixtureRun, rows: dict[str, Mark]) -> list[Highlight]:
    """All that can be located, the most urgent first."""
    talk = Talk(fixture.user_texts)
    quoted = list(_quoted(fixture, rows))
    located = talk.place([quotation for _, _, quotation, _ in quoted])
    found = []
    for (row, outcome, quotation, claim), place in zip(quoted, located, strict=True):
        if place:
            found.append(Highlight(row, outcome, place, claim))
        elif mention := talk.first_mention(quotation):
            found.append(Highlight(row, "", mention, claim))
    return sorted(found, key=lambda highlight: (not highlight.outcome, _urgency(highlight.outcome)))


def _quoted(
    fixture: FixtureRun, rows: dict[str, Mark]
) -> Iterator[tuple[str, str, Quotation, tuple[str, ...]]]:
    """Each Highlight's fields, with what to look for instead of its place."""
    memory, gold, outcomes = fixture.memory, fixture.gold or Gold(), fact_outcomes(fixture)
    for key, mark in rows.items():
        if mark.question == "remembered":
            continue  # its words are mostly in other conversations, which its row names
        if mark.question != "statements":
            yield key, "", Quotation((), _called(_person(mark, gold, memory))), ()
        elif mark.fact_index is None or mark.outcome == "missed":
            yield key, mark.outcome, _of_gold(mark, gold, memory), ()
        else:
            quotation = _of_fact(mark.fact_index, memory, _gold_statement(mark, gold))
            yield key, outcomes[mark.fact_index], quotation, ()
    names = names_in(memory)
    for index, fact in enumerate(memory.facts):
        if outcomes[index] == STORED:
            yield f"fact{index}", STORED, _of_fact(index, memory), _fact_words(fact.statement, names)


def _of_fact(index: int, memory: Memory, gold: Statement | None = None) -> Quotation:
    """A model need not quote; gold's span then says where a found fact was said."""
    fact = memory.facts[index]
    statement = fact.statement
    wordings = [statement.source_span, gold.source_span if gold else None, statement.value]
    wordings += [entity.mention for entity in memory.entities if entity.handle == statement.object != USER]
    return Quotation(tuple(wordings), _called(_ends(statement, memory.entities)), fact.turn, fact=index)


def _of_gold(mark: Mark, gold: Gold, memory: Memory) -> Quotation:
    statement = _gold_statement(mark, gold)
    if statement is None:
        return Quotation(())
    wordings = (statement.source_span, statement.value)
    people = _called(_ends(statement, gold.entities))
    if mark.fact_index is None:
        return Quotation(wordings, people)
    nearest = memory.facts[mark.fact_index]
    wordings_too = (*wordings, nearest.statement.source_span, nearest.statement.value)
    return Quotation(wordings_too, people, nearest.turn, elsewhere=True, fact=mark.fact_index)


def _gold_statement(mark: Mark, gold: Gold) -> Statement | None:
    return _gold_item(mark, gold.statements) if _in_gold(mark) else None


def _gold_item(mark: Mark, items: Sequence[_Item]) -> _Item | None:
    """The item that a mark points at, if the saved gold has it."""
    index = mark.gold_index
    return items[index] if index is not None and 0 <= index < len(items) else None


def _person(mark: Mark, gold: Gold, memory: Memory) -> list[Entity]:
    """Whom a placeholder or a follow-up is about."""
    if not _in_gold(mark):
        described = [entity for entity in memory.entities if entity.mention and entity.mention in mark.who]
        if described:
            return [max(described, key=lambda entity: len(entity.mention))]
        return [entity for entity in memory.entities if entity.label == mark.who]
    if mark.question == "placeholders":
        placeholder = _gold_item(mark, gold.entities)
        return [placeholder] if placeholder else []
    followup = _gold_item(mark, gold.followups)
    return [entity for entity in gold.entities if followup and entity.handle == split_gap(followup.gap)[0]]


def _ends(statement: Statement, entities: Iterable[Entity]) -> list[Entity]:
    """Its subject and its object, unless that is the speaker."""
    handles = {statement.subject, statement.object} - {USER}
    return [entity for entity in entities if entity.handle in handles]


def _called(entities: Iterable[Entity]) -> tuple[str, ...]:
    """What the talk may call them. A mention's last word too: `my sister` may have been `his sister`."""
    wordings: list[str | None] = []
    for entity in entities:
        wordings += [entity.mention, entity.name, *entity.also, entity.mention.rpartition(" ")[2]]
    return tuple(dict.fromkeys(filter(None, wordings)))
