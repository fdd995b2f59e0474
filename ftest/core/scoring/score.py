"""A conversation's Memory, graded against its gold."""

from collections import Counter
from collections.abc import Iterator, Sequence

from ftest.core.consolidation.claims import Claim
from ftest.core.identity.transcript import Transcript
from ftest.core.identity.words import quotes
from ftest.core.records.fixture import Fixture, Gold
from ftest.core.records.grade import (
    FAULTS,
    MOST_IN_A_TURN,
    QUESTIONS,
    TALLIES,
    Count,
    Grade,
    Mark,
    QuestionName,
)
from ftest.core.records.memory import Memory
from ftest.core.records.ontology import Ontology
from ftest.core.reply.schema import statement_keys
from ftest.core.scoring.asking.marks import FollowupMarks
from ftest.core.scoring.matches import Comparer
from ftest.core.scoring.pairing.align import align, placeholder_marks
from ftest.core.scoring.pairing.recognition import Recognition
from ftest.core.scoring.sides import Side, extracted_side, gold_side, recognise_speaker
from ftest.core.scoring.statements.judge import Judge, Referee
from ftest.core.scoring.statements.marks import StatementMarks, turn_of
from ftest.core.values import Values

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
) -> Grade:
    """`earlier_talk` is of conversations taken together with this one: a name said there is not invented.
    `exact` compares text as it is written, with no synonyms."""
    gold = fixture.gold or Gold()
    earlier = earlier_talk or Transcript()
    comparer, recognition = _prepared(fixture, memory, ontology, earlier, exact)
    wanted, extracted, texts = comparer.gold, comparer.extracted, _user_texts(fixture)
    pairing, proved = align(comparer, recognition)
    referee = judge and Referee(judge, lambda one: _turn_of(one, memory, texts))
    followups = FollowupMarks(fixture, memory, ontology, wanted, extracted, pairing)
    marks = (
        *StatementMarks(comparer, recognition, pairing, referee, gold.partial),
        *placeholder_marks(wanted, extracted, pairing),
        *followups,
        *_cautions(memory, extracted, texts, review_below),
    )
    counts: dict[str, Count] = {name: _count(name, marks) for name in QUESTIONS}
    return Grade(
        **counts,
        packed=_packed(gold, marks, texts) if counts["statements"].gold > 1 else Count(),
        tallies=_tallies(marks, memory, ontology) | {MOST_IN_A_TURN: followups.most_in_a_turn()},
        perfect=not any(mark.outcome in FAULTS or mark.outcome == "unscored" for mark in marks),
        exact=proved,
        marks=marks,
    )


def who_is_who(fixture: Fixture, memory: Memory, ontology: Ontology) -> dict[str, str]:
    """The memory's handle for each of gold's that has one, as `score` pairs them."""
    return align(*_prepared(fixture, memory, ontology, Transcript(), exact=False))[0]


def _prepared(
    fixture: Fixture, memory: Memory, ontology: Ontology, earlier_talk: Transcript, exact: bool
) -> tuple[Comparer, Recognition]:
    talk = "\n".join(turn.text for turn in fixture.turns)
    values = Values(ontology.region, fixture.today, exact, talk=talk)
    wanted = gold_side(fixture.gold or Gold(), ontology, values.told_in("\n".join(_user_texts(fixture))))
    # Gold may mend a name that speech-to-text misspelt.
    names = (one.name for one in wanted.entities.values() if one.name)
    transcript = Transcript([*(turn.text for turn in fixture.turns), *names])
    extracted = extracted_side(memory, transcript, earlier_talk, ontology, values)
    recognise_speaker(extracted, wanted, values)
    return Comparer(wanted, extracted, values, ontology), Recognition(wanted, extracted, transcript)


def _user_texts(fixture: Fixture) -> list[str]:
    return fixture.user_texts


def _turn_of(one: Claim, memory: Memory, texts: Sequence[str]) -> str:
    """The turn that a claim came from; all of them, if an entity implies it."""
    turn = memory.facts[one.position].turn if one.position is not None else 0
    return texts[turn - 1] if 0 < turn <= len(texts) else "\n".join(texts)


def _count(question: QuestionName, marks: Sequence[Mark]) -> Count:
    seen = [mark.outcome for mark in marks if mark.question == question]
    return Count(seen.count("found") + seen.count("missed"), seen.count("found"), seen.count("extra"))


def _tallies(marks: Sequence[Mark], memory: Memory, ontology: Ontology) -> dict[str, int]:
    tallies = {tally.key: sum(map(tally.counts, marks)) for tally in TALLIES}
    given = any(fact.statement.confidence is not None for fact in memory.facts)
    if not given and "confidence" not in statement_keys(ontology):
        del tallies["unsure"]  # 0 would say that the model was sure, when it had no way to say otherwise
    return tallies


def _cautions(memory: Memory, side: Side, texts: Sequence[str], review_below: float) -> Iterator[Mark]:
    for position, fact in enumerate(memory.facts):
        one = fact.statement
        ungrounded = (
            one.source_span and fact.turn <= len(texts) and not quotes(texts[fact.turn - 1], one.source_span)
        )
        unsure = one.confidence is not None and one.confidence < review_below
        if fact.current and (ungrounded or unsure):
            about = (f"{one.predicate}={one.value or side.who(one.object or '')}", side.who(one.subject))
            if ungrounded:
                why = ("its span is not in the turn", f'"{one.source_span}"')
                yield Mark("statements", "ungrounded", *about, *why, one.predicate, fact_index=position)
            if unsure:
                yield Mark(
                    "statements",
                    "unsure",
                    *about,
                    "low confidence",
                    str(one.confidence),
                    one.predicate,
                    fact_index=position,
                )


def _packed(gold: Gold, marks: Sequence[Mark], texts: Sequence[str]) -> Count:
    placed = [
        (turn_of(gold.statements[mark.gold_index], texts), mark.outcome == "found")
        for mark in marks
        if mark.question == "statements" and mark.gold_index is not None and mark.outcome != "unscored"
    ]
    sizes = Counter(turn for turn, _ in placed if turn is not None)
    found = [hit for turn, hit in placed if turn is not None and sizes[turn] > 1]
    return Count(len(found), sum(found))
