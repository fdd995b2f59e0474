"""Mutation testing for a gold set: score known wrong answers, and see whether the gates notice."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

from ftest.core.errors import InputError
from ftest.core.records.fixture import Fixture, Gold
from ftest.core.records.grade import QUESTIONS, TALLIES
from ftest.core.records.ontology import Ontology
from ftest.core.results.gate import Gate, ensure_gradable
from ftest.core.results.run import FixtureRun, Run
from ftest.core.results.totals import Totals, totals
from ftest.core.scoring.damage import DAMAGES, Damage
from ftest.runner.extractors import Extractor, gold_player
from ftest.runner.grading import Grading
from ftest.runner.households import arranged
from ftest.runner.runs import Plan, execute
from ftest.runner.sources import Answerer


@dataclass(frozen=True)
class DamageTrial:
    """How the gates took one kind of wrong answer."""

    damage: str
    needs: str  # what gold must hold to test it
    noticed: int  # the fixtures in which it worsened any count
    totals: Totals
    stopped_by: tuple[Gate, ...]

    @property
    def verdict(self) -> Literal["cannot test", "caught", "gets through"]:
        if not self.noticed:
            return "cannot test"
        return "caught" if self.stopped_by else "gets through"

    @property
    def outcome(self) -> str:
        """The verdict with its reason."""
        if not self.noticed:
            return f"cannot test: that takes gold with {self.needs}"
        if self.stopped_by:
            return f"caught by {', '.join(gate.measure for gate in self.stopped_by)}"
        return "GETS THROUGH"


def audit_gold(
    fixtures: Sequence[Fixture], ontology: Ontology, grading: Grading, gates: Sequence[Gate]
) -> list[DamageTrial]:
    """A trial for each kind of damage. Raises InputError if the gates fail even the undamaged gold."""
    ensure_gradable(gates, grading.blanks([fixture for fixture in fixtures if fixture.selected], ontology))
    in_order = arranged(fixtures, together=False)

    def scored(damage: Damage | None) -> Run:
        def extractor(fixture: Fixture, _repeat: int) -> Extractor:
            bare = replace(fixture, gold=_required(fixture.gold), remembered=_required(fixture.remembered))
            return gold_player(bare, ontology, damage)

        run = execute(Plan(in_order, ontology, Answerer("gold", "gold", extractor), grading))
        if run.interrupted:
            raise KeyboardInterrupt
        return run

    sound = scored(None)
    if faulty := {outcome.household for outcome in sound.fixtures if outcome.household and outcome.faulty}:
        in_order = _with_blocks_apart(in_order, faulty)
        sound = scored(None)
    if failing := _failed(gates, totals(sound)):
        raise InputError(f"the gold itself fails the gate on {failing[0].measure}; `ftest check` says where")
    trials = []
    for name, (damage, needs) in DAMAGES.items():
        run = scored(damage)
        total = totals(run)
        noticed = sum(map(_is_worse, run.fixtures, sound.fixtures))
        trials.append(DamageTrial(name, needs, noticed, total, _failed(gates, total)))
    return trials


def _with_blocks_apart(fixtures: list[Fixture], households: set[str]) -> list[Fixture]:
    """Each of these households twice, if it has both: once with its `gold`, and once with its `remembered`.

    Gold need not say what a conversation ends, and then no answer that is made from it earns `remembered`.
    """
    with_gold = {fixture.household for fixture in fixtures if fixture.gold}
    split = households & with_gold & {fixture.household for fixture in fixtures if fixture.remembered}
    own = [
        replace(fixture, remembered=None) if fixture.household in split else fixture for fixture in fixtures
    ]
    return own + [
        replace(fixture, gold=None, household=f"{fixture.household}, remembered")
        for fixture in fixtures
        if fixture.household in split
    ]


def _failed(gates: Sequence[Gate], total: Totals) -> tuple[Gate, ...]:
    return tuple(gate for gate in gates if not gate.holds(total))


def _required(gold: Gold | None) -> Gold | None:
    """Without its optional statements, whose loss no gate could notice."""
    return gold and replace(
        gold, statements=tuple(stated for stated in gold.statements if gold.requires(stated))
    )


def _is_worse(damaged: FixtureRun, sound: FixtureRun) -> bool:
    """Whether any count of faults is higher."""
    after, before = damaged.grade, sound.grade
    if after is None or before is None:
        return False
    for question in QUESTIONS:
        now, was = after.count(question), before.count(question)
        if now.gold - now.found > was.gold - was.found or now.extra > was.extra:
            return True
    return any(after.tallies.get(tally.key, 0) > before.tallies.get(tally.key, 0) for tally in TALLIES)
