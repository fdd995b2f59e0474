"""The answer that gold wants in a household, where it must go on from what earlier conversations left."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import chain, count

from ftest.core.identity.mention import is_speaker, with_possessor
from ftest.core.identity.profile import Profile, profiles
from ftest.core.identity.routes import FITS
from ftest.core.identity.verdict import compare_entities
from ftest.core.records.extraction import Context
from ftest.core.records.facts import USER, Entity, Result, Statement, as_kind, qualifier_phrases, rehandled
from ftest.core.records.fixture import ANYONE, Fixture, Gold, GoldStatement
from ftest.core.records.ontology import Ontology
from ftest.core.scoring.right_answer import right_answer
from ftest.core.scoring.viewpoint import declares


def answer_after(context: Context, fixture: Fixture) -> tuple[Result, Fixture]:
    """The right answer, given the first turn's context; and the fixture with the gold that it tells.

    It uses the handles of those who are known, and withdraws what is forbidden. With no `gold`, it tells
    all of `remembered`.
    """
    ontology, known = context.ontology, context.known
    gold = fixture.gold or _without_turns(fixture.remembered or Gold())
    if _is_the_first_speakers(fixture, context):
        gold = _as_told_now(gold, context)
    if not known and not context.facts:
        fixture = replace(fixture, gold=gold)
        return right_answer(fixture, ontology), fixture

    gold = _on_known_handles(gold, known, ontology)
    bans = gold.forbidden
    if fixture.gold and fixture.remembered:
        bans += _on_known_handles(_as_told_now(fixture.remembered, context), known, ontology).forbidden
    fixture = replace(fixture, gold=gold)
    right = right_answer(fixture, ontology)
    withdrawals = _withdrawals(bans, right.statements, {USER, *(entity.handle for entity in known)})
    return replace(right, statements=(*withdrawals, *right.statements)), fixture


def _is_the_first_speakers(fixture: Fixture, context: Context) -> bool:
    """Whether `user` in its gold is the first speaker, given the first turn's context.

    In `gold` it is whoever opens the conversation, unless gold declares them as somebody else.
    """
    speaker = next((entity for entity in context.known if entity.handle == context.speaker), None)
    return fixture.gold is None or speaker is None or declares(fixture.gold, speaker, context.ontology)


def told_in(context: Context, answer: Result, opening: Context) -> Result:
    """One turn's part of an answer. If the first speaker opened, they are its `user` whoever speaks now."""
    if (
        opening.speaker != opening.first_speaker
        or not context.first_speaker
        or context.speaker == context.first_speaker
    ):
        return answer
    handles = {USER: context.first_speaker}
    statements = tuple(rehandled(statement, handles) for statement in answer.statements)
    return Result(answer.entities, statements, tuple(rehandled(asked, handles) for asked in answer.followups))


def _without_turns(remembered: Gold) -> Gold:
    """Its spans are of other conversations."""
    statements = tuple(replace(said, source_span=None) for said in remembered.statements)
    return replace(remembered, statements=statements, followups=())


def _as_told_now(told: Gold, context: Context) -> Gold:
    """It is written from the first speaker's side, and somebody else may be speaking."""
    first = next((entity for entity in context.known if entity.handle == context.first_speaker), None)
    if first is None or first.handle == context.speaker:
        return told
    others = [
        replace(entity, mention=with_possessor(entity.mention, first.mention))
        for entity in told.entities
        if entity.handle != USER
    ]
    handle = _free_handle(first.handle, {entity.handle for entity in others})
    return _renamed(replace(told, entities=(replace(first, handle=handle), *others)), {USER: handle})


def _free_handle(handle: str, in_use: set[str]) -> str:
    numbered = (f"{handle}_{number}" for number in count(2))
    return next(free for free in chain([handle], numbered) if free not in in_use)


def _withdrawals(
    bans: Sequence[GoldStatement], told: Sequence[Statement], known: set[str]
) -> Iterator[Statement]:
    """None that is so wide that it would take a right statement with it."""
    for ban in bans:
        subject = USER if ban.subject == ANYONE else ban.subject
        covers_a_right_one = not qualifier_phrases(ban) and any(
            (right.subject, right.predicate) == (subject, ban.predicate)
            and ban.value in (None, right.value)
            and ban.object in (None, right.object)
            for right in told
        )
        if subject in known and ban.object in (None, *known) and not covers_a_right_one:
            yield as_kind(Statement, ban, subject=subject, retracted=True)


def _on_known_handles(gold: Gold, known: Sequence[Entity], ontology: Ontology) -> Gold:
    handles = _known_handles(gold.entities, known, ontology)
    taken = {entity.handle for entity in known} - {USER}
    in_use = taken | {entity.handle for entity in gold.entities}
    for entity in gold.entities:
        if entity.handle not in handles and entity.handle in taken:
            handles[entity.handle] = _free_handle(entity.handle, in_use)
    return _renamed(gold, handles)


def _known_handles(entities: Sequence[Entity], known: Sequence[Entity], ontology: Ontology) -> dict[str, str]:
    """By gold's handle. The likest pair goes first. A loose fit, or one of several, needs its handle too."""
    wanted = profiles((entity for entity in entities if not is_speaker(entity.mention)), ontology)
    given = profiles((entity for entity in known if entity.handle != USER), ontology)
    pairs = []
    for gold_handle, ours in wanted.items():
        for handle, theirs in given.items():
            verdict = compare_entities(ours, theirs)
            is_close = (
                verdict.by_name
                or gold_handle == handle
                or (verdict.likeness >= FITS and _roles_agree(ours, theirs))
            )
            if verdict.answer == "same" and is_close and ours.is_plural == theirs.is_plural:
                pairs.append((verdict.likeness, gold_handle == handle, gold_handle, handle))
    equals = Counter((gold_handle, likeness) for likeness, _, gold_handle, _ in pairs)
    handles: dict[str, str] = {}
    for likeness, has_its_handle, gold_handle, handle in sorted(pairs, reverse=True):
        is_plain = has_its_handle or equals[gold_handle, likeness] == 1
        if is_plain and gold_handle not in handles and handle not in handles.values():
            handles[gold_handle] = handle
    return handles


def _roles_agree(ours: Profile, theirs: Profile) -> bool:
    """`Kamal's coach` could be `Kamal's oud teacher`, but gold would not change its words so."""
    first, second = ({(step.kind, step.field) for step in one.last_steps} for one in (ours, theirs))
    return not ours.person or not first.isdisjoint(second)


def _renamed(gold: Gold, handles: Mapping[str, str]) -> Gold:
    return replace(
        gold,
        entities=tuple(rehandled(entity, handles) for entity in gold.entities),
        statements=tuple(rehandled(statement, handles) for statement in gold.statements),
        followups=tuple(rehandled(followup, handles) for followup in gold.followups),
        forbidden=tuple(rehandled(statement, handles) for statement in gold.forbidden),
    )
