"""A conversation's Memory, graded against its gold."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from ftest.core.identity.transcript import Transcript
from ftest.core.identity.words import quotes
from ftest.core.records.fixture import Fixture, Gold, SoFar
from ftest.core.records.grade import (
    ABSENT,
    FAULTS,
    MOST_IN_A_TURN,
    QUESTIONS,
    TALLIES,
    Count,
    Grade,
    Mark,
    Outcome,
    QuestionName,
)
from ftest.core.records.memory import Memory
from ftest.core.records.ontology import Ontology
from ftest.core.reply.schema import statement_keys
from ftest.core.scoring.asking.marks import followup_marks, most_in_a_turn
from ftest.core.scoring.pairing.align import Pairing, pair_entities
from ftest.core.scoring.remembered import remembered_marks, remembered_pairing, stale_marks, without_repeats
from ftest.core.scoring.sides import Sides, read_sides
from ftest.core.scoring.statements.judge import Judge
from ftest.core.scoring.statements.marks import statement_marks, turn_of
from ftest.core.scoring.viewpoint import speaker_of, swapped

REVIEW_BELOW = 0.7


def score(
    fixture: Fixture,
    memory: Memory,
    ontology: Ontology,
    *,
    judge: Judge | None = None,
    review_below: float = REVIEW_BELOW,
    earlier_talk: Transcript | None = None,
    exact: bool = False,
    so_far: SoFar | None = None,
) -> Grade:
    """A mark for each thing that gold wants and for each fault, with their counts.

    Only a `judge` calls a model. A statement whose confidence is under `review_below` is marked unsure.
    `memory` is of this conversation's own turns, and `so_far` the household as it leaves it; without that,
    `memory` is the whole. `earlier_talk` is of the conversations before: a name said there is not invented.
    `exact` compares text as it is written, with no synonyms.
    """
    so_far = so_far or SoFar(memory, {memory.name: fixture})
    pairing = _own_pairing(fixture, memory, ontology, earlier_talk, exact)
    sides, proved = pairing.sides, pairing.proved
    marks = statement_marks(pairing, judge) if fixture.gold or not fixture.remembered else []
    marks += _placeholder_marks(pairing)
    marks += followup_marks(pairing, fixture)
    marks += _cautions(sides, review_below)
    marks += _undeclared(memory)

    of_the_whole = []
    if fixture.remembered:
        whole = remembered_pairing(fixture, so_far, ontology, exact=exact)
        of_the_whole, proved = remembered_marks(whole, so_far, judge), proved and whole.proved
    rightly_kept = {mark.fact_index for mark in of_the_whole if mark.outcome == "found"} - {None}
    of_the_whole += [
        mark for mark in stale_marks(pairing, fixture, so_far) if mark.fact_index not in rightly_kept
    ]
    if of_the_whole:
        marks = without_repeats(marks + of_the_whole, memory, so_far.memory, ontology)

    counts: dict[str, Count] = {question: _count(question, marks) for question in QUESTIONS}
    return Grade(
        **counts,
        packed=_packed(sides, marks) if counts["statements"].gold > 1 else Count(),
        tallies=_tallies(sides, marks),
        perfect=not any(mark.outcome in FAULTS or mark.outcome == "unscored" for mark in marks),
        exact=proved,
        marks=tuple(marks),
    )


def who_is_who(
    fixture: Fixture, memory: Memory, ontology: Ontology, earlier_talk: Transcript | None = None
) -> dict[str, str]:
    """The memory's handle for each of gold's that has one, as `score` pairs them."""
    pairing = _own_pairing(fixture, memory, ontology, earlier_talk)
    return {wanted: swapped(given, pairing.sides.speaker) for wanted, given in pairing.given_handles.items()}


def _own_pairing(
    fixture: Fixture,
    memory: Memory,
    ontology: Ontology,
    earlier: Transcript | None = None,
    exact: bool = False,
) -> Pairing:
    """A fixture that has only `remembered` rules out nothing in its own turns."""
    gold = fixture.gold or Gold(partial=fixture.remembered is not None)
    speaker = speaker_of(gold, memory, ontology)
    sides = read_sides(gold, memory, fixture, ontology, speaker=speaker, earlier_talk=earlier, exact=exact)
    return pair_entities(sides)


def _undeclared(memory: Memory) -> Iterator[Mark]:
    """Only in the conversation that first used the handle: later ones are shown it."""
    for entity in memory.entities:
        if entity.undeclared and entity.handle in memory.declared:
            yield Mark(
                "placeholders", "undeclared", entity.handle, entity.mention, "used, and never declared"
            )


def _placeholder_marks(pairing: Pairing) -> Iterator[Mark]:
    """Whether each person whom gold leaves unnamed was left so; and every invented name."""
    gold, extracted = pairing.sides.gold, pairing.sides.extracted
    for gold_handle, position in gold.placeholders.items():
        given_handle = pairing.given_handles.get(gold_handle)
        why = detail = ""
        if not given_handle:
            why, detail = ABSENT, pairing.why_unpaired(gold_handle)
        elif not extracted.left_unnamed(given_handle):
            why, detail = "named", f"extracted as {extracted.entities[given_handle].name}"
        outcome: Outcome = "missed" if why else "found"
        yield Mark(
            "placeholders", outcome, "placeholder", gold.who(gold_handle), why, detail, gold_index=position
        )
    for entity in extracted.invented:
        yield Mark(
            "placeholders", "invented", entity.label, entity.mention, "said nowhere in the conversation"
        )


def _cautions(sides: Sides, review_below: float) -> Iterator[Mark]:
    """The facts that a person should look at, whether or not they are right."""
    extracted, texts = sides.extracted, sides.user_texts
    for position, fact in enumerate(extracted.memory.facts):
        if not fact.current:
            continue
        statement, span = fact.statement, fact.statement.source_span
        cautions: list[tuple[Outcome, str, str]] = []
        if span and fact.turn <= len(texts) and not quotes(texts[fact.turn - 1], span):
            cautions.append(("ungrounded", "its span is not in the turn", f'"{span}"'))
        if statement.confidence is not None and statement.confidence < review_below:
            cautions.append(("unsure", "low confidence", str(statement.confidence)))
        for outcome, why, detail in cautions:
            label = f"{statement.predicate}={statement.value or extracted.who(statement.object or '')}"
            who = extracted.who(statement.subject)
            yield Mark(
                "statements", outcome, label, who, why, detail, statement.predicate, fact_index=position
            )


def _count(question: QuestionName, marks: Sequence[Mark]) -> Count:
    outcomes = [mark.outcome for mark in marks if mark.question == question]
    found = outcomes.count("found")
    return Count(found + outcomes.count("missed"), found, outcomes.count("extra"))


def _packed(sides: Sides, marks: Sequence[Mark]) -> Count:
    """The statements of the turns that hold several."""
    by_turn = defaultdict(list)
    for mark in marks:
        if mark.question == "statements" and mark.gold_index is not None and mark.outcome != "unscored":
            by_turn[turn_of(sides.gold.written.statements[mark.gold_index], sides.user_texts)].append(mark)
    packed = []
    for turn, its_marks in by_turn.items():
        if turn is not None and len(its_marks) > 1:
            packed += its_marks
    return _count("statements", packed)


def _tallies(sides: Sides, marks: Sequence[Mark]) -> dict[str, int]:
    tallies = {tally.key: sum(map(tally.counts, marks)) for tally in TALLIES}
    tallies[MOST_IN_A_TURN] = most_in_a_turn(sides.extracted)
    has_confidence = any(fact.statement.confidence is not None for fact in sides.extracted.memory.facts)
    if not has_confidence and "confidence" not in statement_keys(sides.ontology):
        del tallies["unsure"]  # 0 would say that the model was sure, when it had no way to say otherwise
    return tallies
