"""The answers that saved runs hold to a fixture's turns."""

from collections.abc import Hashable, Sequence
from dataclasses import replace

from ftest.adapters.files.saved_runs import load_all
from ftest.core.errors import InputError
from ftest.core.records.fixture import Fixture
from ftest.core.records.ontology import Ontology
from ftest.core.results.run import FixtureRun, Run
from ftest.core.results.signature import talk_key
from ftest.runner.recordings import memory_before
from ftest.runner.regrading import ontology_of


class SavedAnswers:
    """The answers of up to two saved runs, to draft gold from."""

    def __init__(self, runs: Sequence[Run]) -> None:
        self._runs, self._passes = runs, [_passes_by_talk(run) for run in runs]
        self.models = [run.model for run in runs]
        if len(set(self.models)) < len(runs):
            self.models = [f"{run.model} (run {number})" for number, run in enumerate(runs, 1)]

    @classmethod
    def load(cls, paths: Sequence[str]) -> "SavedAnswers":
        """Raises InputError for runs that cannot serve as drafts."""
        runs = load_all(paths)
        if len(runs) > 2:
            raise InputError(f"-from takes one or two runs, and {', '.join(paths)} hold {len(runs)}")
        if len(runs) == 2 and runs[0] == runs[1]:
            raise InputError("-from was given one run twice, and a run always agrees with itself")
        for run in runs:
            if run.together:
                raise InputError(
                    f"{run.file}: a -together run knows people from other conversations, and gold must not"
                )
        return cls(runs)

    def ontology(self) -> Ontology:
        """The last run's, unless the first's has all of its predicates and more."""
        first, last = ontology_of(self._runs[0]), ontology_of(self._runs[-1])
        in_first = {predicate.name for predicate in first.predicates}
        in_last = {predicate.name for predicate in last.predicates}
        return first if in_first > in_last else last

    def count(self, fixture: Fixture, *, whole: bool = False) -> int:
        """How many of the runs `of` would give."""
        return len(self._found(fixture, whole))

    def of(self, fixture: Fixture, ontology: Ontology, *, whole: bool = False) -> list[Fixture]:
        """The fixture as each run that has its turns answered it, with what that run remembered by then.

        `whole` leaves out a run that did not take it as part of its household.
        """
        answered = []
        for index, outcome in self._found(fixture, whole):
            own = outcome.fixture(recorded=True)
            before = [other.fixture(recorded=True) for other in self._runs[index].before(outcome)]
            earlier = memory_before(own, before, ontology)
            answered.append(replace(fixture, turns=own.turns, model=self.models[index], earlier=earlier))
        return answered

    def _found(self, fixture: Fixture, whole: bool) -> list[tuple[int, FixtureRun]]:
        """Words such as `Yes, she does` mean something else in another household, or on another day."""
        found = []
        for index, passes in enumerate(self._passes):
            alike = [
                outcome for outcome in passes.get(talk_key(fixture), ()) if _fits(outcome, fixture, whole)
            ]
            if alike:
                found.append((index, max(alike, key=lambda outcome: _likeness(outcome, fixture))))
        return found


def _fits(outcome: FixtureRun, fixture: Fixture, whole: bool) -> bool:
    if outcome.today and fixture.today and outcome.today != fixture.today:
        return False
    return outcome.household == fixture.household or not (whole or (outcome.household and fixture.household))


def _likeness(outcome: FixtureRun, fixture: Fixture) -> tuple[bool, ...]:
    return (
        outcome.today == fixture.today,
        outcome.household == fixture.household,
        outcome.name == fixture.name,
    )


def _passes_by_talk(run: Run) -> dict[Hashable, list[FixtureRun]]:
    """Those with the fewest failures come first."""
    passes: dict[Hashable, list[FixtureRun]] = {}
    for outcome in sorted(run.fixtures, key=lambda outcome: (not outcome.complete, len(outcome.failures))):
        if any(turn.result for turn in outcome.turns):
            passes.setdefault(talk_key(outcome), []).append(outcome)
    return passes
