"""Drafts of gold: what one model extracted, and what two agree on."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from ftest.core.identity.transcript import Transcript
from ftest.core.identity.words import quotes, words
from ftest.core.records.facts import USER, Entity, Followup, rehandled
from ftest.core.records.fixture import Fixture, Gold, GoldStatement
from ftest.core.records.gaps import split_gap
from ftest.core.records.memory import Fact, FlaggedGap, Memory
from ftest.core.records.ontology import Ontology
from ftest.core.scoring.score import score, who_is_who
from ftest.gold.households import Walk
from ftest.gold.parts import as_gold_entities, as_gold_statement, as_row_statement, spare_handles
from ftest.gold.worksheet import Entry
from ftest.runner.recordings import begun, replayed

_ONLY_FIRST, _ONLY_SECOND = "only in the first draft", "only in the second draft"
_ABOUT_WHO = ("name", "relation")  # gaps that open when the person is first spoken of


@dataclass(frozen=True)
class Draft:
    """What one model extracted from a conversation, as parts of gold."""

    memory: Memory
    met: dict[str, int]  # by handle, the user turn that brought the entity up
    named: dict[str, int]  # and the one that gave its name
    entities: list[Entity]
    statements: dict[int, GoldStatement]  # those that hold, by their places among the memory's facts
    ended: dict[GoldStatement, int]  # the others, with the turn that ended each
    questions: list[tuple[int, Followup]]  # each with the turn that asked it

    def entries(self) -> list[Entry]:
        """Each part at the turn where it was heard."""
        entries = [Entry(self.met.get(entity.handle, 1), entity) for entity in self.entities]
        entries += [Entry(self.turn_of(place), statement) for place, statement in self.statements.items()]
        return entries + [Entry(turn, followup) for turn, followup in self.questions]

    def turn_of(self, place: int) -> int:
        """The turn that said one of `statements`."""
        return self.memory.facts[place].turn

    def gold(self) -> Gold:
        """All of it, with nothing optional."""
        statements = tuple(replace(statement, optional=False) for statement in self.statements.values())
        return Gold(tuple(self.entities), statements, tuple(followup for _, followup in self.questions))


def draft_of(
    answered: Fixture, ontology: Ontology, *, is_row: bool = False, optional_notes: bool = False
) -> Draft:
    """`answered` has the model's answers as its `recorded`. A flat row's draft has only statements.

    `optional_notes` is for gold that other models will be graded on: none would word a note alike.
    """
    named: dict[str, int] = {}
    conversation, number = begun(answered, ontology), 0
    for turn in answered.turns:
        conversation.add(turn, turn.recorded)
        number += turn.by_user
        for handle, known in conversation.store.roster.known.items():
            if known.entity.name and turn.by_user:
                named.setdefault(handle, number)
    memory = conversation.memory()
    met = _first_turns(memory)
    named = {handle: max(turn, named[handle]) for handle, turn in met.items() if handle in named}
    statements, ended = {}, {}
    for place, fact in enumerate(memory.facts):
        if is_row:
            statement = as_row_statement(fact.canonical, memory)
        else:
            statement = _statement(fact, ontology, optional_notes)
        if fact.current:
            statements[place] = statement
        if fact.ended_turn:
            ended[statement] = fact.ended_turn
    if is_row:
        return Draft(memory, met, named, [], statements, ended, [])
    entities = as_gold_entities(memory.entities, ontology)
    questions = [(asked.turn, _followup(asked, met)) for asked in memory.questions]
    return Draft(memory, met, named, entities, statements, ended, questions)


def whole_draft(answered: Fixture, walk: Walk, ontology: Ontology, *, optional_notes: bool = False) -> Draft:
    """All that the household's memory holds after this conversation, as if `walk.talk` had told it."""
    whole, texts = replayed(answered, ontology).store.memory(), walk.talk.user_texts
    facts: list[Fact] = []
    statements = {}
    for fact in filter(lambda fact: fact.current, whole.facts):
        number, span = walk.number_of(fact.place), fact.statement.source_span
        statements[len(facts)] = replace(
            _statement(fact, ontology, optional_notes),
            valid_from=_lasting(fact.canonical.valid_from, fact.first_day),
            valid_until=_lasting(fact.canonical.valid_until, fact.last_day),
            source_span=span if span and quotes(texts[number - 1], span) else None,  # a miss names its turn
        )
        facts.append(replace(fact, conversation=answered.name, turn=number))
    memory = Memory(answered.name, entities=whole.entities, facts=tuple(facts))
    met = {handle: walk.number_of((name, 1)) for handle, name in whole.met_in.items()} | _first_turns(memory)
    return Draft(memory, met, {}, as_gold_entities(whole.entities, ontology), statements, {}, [])


def _lasting(words: str | None, day: str | None) -> str | None:
    """`2025-11` means the same a year later, and `last month` does not."""
    if not words:
        return None  # an age has a first day too, which nobody said
    return words if words[0].isdigit() else day or words


def _first_turns(memory: Memory) -> dict[str, int]:
    """By handle. Somebody from an earlier conversation is spoken of without being declared."""
    heard = list(memory.declared.items())
    heard += [(handle, fact.turn) for fact in memory.facts for handle in fact.ends]
    heard += [(split_gap(asked.followup.gap)[0], asked.turn) for asked in memory.questions]
    first: dict[str, int] = {}
    for handle, turn in heard:
        first[handle] = min(turn, first.get(handle, turn))
    return first


def _statement(fact: Fact, ontology: Ontology, optional_notes: bool) -> GoldStatement:
    predicate = ontology.predicate(fact.canonical.predicate)
    is_note = bool(predicate and predicate.note)
    return replace(as_gold_statement(fact.canonical), optional=optional_notes and is_note)


def _followup(asked: FlaggedGap, met: dict[str, int]) -> Followup:
    """An immediate question is due where it was asked; one about who somebody is, where they came up."""
    if asked.followup.priority != "immediate":
        return replace(asked.followup, reason=None, turn=None)
    handle, topic = split_gap(asked.followup.gap)
    due = min(asked.turn, met.get(handle, asked.turn)) if topic in _ABOUT_WHO else asked.turn
    return replace(asked.followup, reason=None, turn=due)


def entries_of_both(
    fixture: Fixture, first: Draft, second: Draft, ontology: Ontology, earlier: Transcript
) -> list[Entry]:
    """Two drafts as one, on the first's handles. `earlier` is the talk of the conversations before.

    Each is graded with the other as its gold, and what both then find is `agreed`. Where they have
    different things in one place, the second's is the entry's `rival`.
    """
    fixture = fixture.ungraded()
    twins = {USER: USER} | who_is_who(replace(fixture, gold=first.gold()), second.memory, ontology, earlier)
    handles = {theirs: ours for ours, theirs in twins.items()}
    spare = spare_handles(entity.handle for entity in first.entities)
    for entity in second.entities:
        if entity.handle not in handles:
            handles[entity.handle] = next(spare)
    on_first = _graded(fixture, first, second, ontology, earlier)
    on_second = _graded(fixture, second, first, ontology, earlier)
    both = _TwoDrafts(first, second, on_first, on_second, twins, handles, ontology)
    return [*both.entities(), *both.statements(), *both.questions()]


@dataclass
class _Verdicts:
    """What the scorer makes of one draft's answers, when the other is gold. Facts go by their places."""

    found: set[int] = field(default_factory=set)  # of gold's facts
    counterparts: dict[int, int] = field(
        default_factory=dict
    )  # the answer that matched each, or came nearest
    counted: set[int] = field(default_factory=set)  # answers that were right or extra; a note is neither
    missed_gaps: set[tuple[str, str]] = field(default_factory=set)


def _graded(
    fixture: Fixture, gold: Draft, answers: Draft, ontology: Ontology, earlier: Transcript
) -> _Verdicts:
    verdicts, places = _Verdicts(), list(gold.statements)
    for mark in score(
        replace(fixture, gold=gold.gold()), answers.memory, ontology, earlier_talk=earlier
    ).marks:
        if mark.question in ("immediate", "banked"):
            if mark.outcome == "missed" and mark.gold_index is not None:
                verdicts.missed_gaps.add(split_gap(gold.questions[mark.gold_index][1].gap))
        elif mark.question == "statements":
            if mark.outcome in ("found", "extra") and mark.fact_index is not None:
                verdicts.counted.add(mark.fact_index)
            if mark.outcome == "found" and mark.gold_index is not None:
                verdicts.found.add(places[mark.gold_index])
            if mark.gold_index is not None and mark.fact_index is not None:
                verdicts.counterparts[places[mark.gold_index]] = mark.fact_index
    return verdicts


@dataclass(frozen=True)
class _TwoDrafts:
    first: Draft
    second: Draft
    on_first: _Verdicts  # with the first as gold
    on_second: _Verdicts
    twins: dict[str, str]  # the second's handle for each of the first's people that it has
    handles: dict[str, str]  # the handle in gold for each of the second's
    ontology: Ontology

    def entities(self) -> Iterator[Entry]:
        first, second = self.first, self.second
        theirs = {entity.handle: entity for entity in second.entities}
        for entity in first.entities:
            turn, twin = first.met.get(entity.handle, 1), theirs.get(self.twins.get(entity.handle, ""))
            if twin is None:
                yield self._unpaired(turn, entity, _ONLY_FIRST)
            elif self.ontology.is_person(entity.type) and not _named_alike(entity, twin):
                turn = first.named.get(entity.handle) or second.named.get(twin.handle, turn)
                yield Entry(turn, entity, rival=rehandled(twin, self.handles))
            else:
                yield Entry(turn, entity, agreed=True)
        for entity in second.entities:
            if entity.handle not in self.twins.values():
                turn = second.met.get(entity.handle, 1)
                yield self._unpaired(turn, rehandled(entity, self.handles), _ONLY_SECOND)
        if USER in theirs and all(entity.handle != USER for entity in first.entities):
            yield Entry(second.met.get(USER, 1), theirs[USER], done=True)

    def _unpaired(self, turn: int, entity: Entity, note: str) -> Entry:
        """A thing is not asked about: it enters gold with the first fact about it that does."""
        is_person = self.ontology.is_person(entity.type) and entity.handle != USER
        return Entry(turn, entity, done=not is_person, note=note)

    def statements(self) -> Iterator[Entry]:
        """What only one has, and would never be marked extra, is left out."""
        on_first, on_second = self.on_first, self.on_second
        agreed = {}
        for place in on_first.found:
            twin = on_first.counterparts.get(place)
            if twin is None or twin in on_second.found:
                agreed[place] = twin
        left = {}
        for place, statement in self.second.statements.items():
            if place not in agreed.values():
                left[place] = rehandled(statement, self.handles)
        for place, statement in self.first.statements.items():
            turn, twin = self.first.turn_of(place), on_first.counterparts.get(place)
            if place in agreed:
                yield Entry(turn, statement, agreed=True)
            elif twin in left and (twin in on_first.counted or place in on_second.counted):
                yield Entry(max(turn, self.second.turn_of(twin)), statement, rival=left.pop(twin))
            elif place in on_second.counted:
                yield Entry(turn, statement, note=_ONLY_FIRST)
        for place, statement in left.items():
            turn = self.second.turn_of(place)
            if place in on_second.found and place not in on_second.counterparts:
                yield Entry(turn, statement, agreed=True)  # the first says it as a relation
            elif place not in on_second.found and place in on_first.counted:
                yield Entry(turn, statement, note=_ONLY_SECOND)

    def questions(self) -> Iterator[Entry]:
        left = {}
        for turn, followup in self.second.questions:
            moved = rehandled(followup, self.handles)
            disputed = split_gap(followup.gap) in self.on_second.missed_gaps
            left[split_gap(moved.gap)] = Entry(turn, moved, note=_ONLY_SECOND, agreed=not disputed)
        for turn, followup in self.first.questions:
            gap = split_gap(followup.gap)
            twin = left.pop(gap, None)
            if gap not in self.on_first.missed_gaps:
                if twin:
                    yield Entry(turn, followup, agreed=True)
            elif twin is None:
                yield Entry(turn, followup, note=_ONLY_FIRST)
            elif twin.offer == followup:
                yield Entry(turn, followup)
            else:
                yield Entry(turn, followup, rival=twin.offer)
        for entry in left.values():
            if not entry.agreed:
                yield entry


def _named_alike(first: Entity, second: Entity) -> bool:
    """Both have no name, or the name of one is within the other's."""
    ours, theirs = set(words(first.name or "")), set(words(second.name or ""))
    return bool(ours) == bool(theirs) and (ours <= theirs or theirs <= ours)
