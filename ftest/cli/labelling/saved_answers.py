"""The answers of one or two saved runs, to draft gold from."""

from collections.abc import Sequence
from dataclasses import replace

from ftest.adapters.files.saved_runs import load_all
from ftest.core.errors import InputError
from ftest.core.records.fixture import Fixture, Turn
from ftest.core.records.ontology import Ontology
from ftest.core.results.run import FixtureRun, Run
from ftest.runner.regrading import ontology_of


class SavedAnswers:
    def __init__(self, paths: Sequence[str]) -> None:
        runs = load_all(paths)
        if len(runs) > 2:
            raise InputError(f"-from takes one or two runs, and {', '.join(paths)} hold {len(runs)}")
        if len(runs) == 2 and runs[0] == runs[1]:
            raise InputError("-from was given one run twice, and a run always agrees with itself")
        if together := next((run for run in runs if run.shares_memory), None):
            raise InputError(
                f"{together.file}: a -together run knows people from other conversations, and gold must not"
            )
        alike = len({run.model for run in runs}) < len(runs)
        self.models = [f"{run.model} (run {n})" if alike else run.model for n, run in enumerate(runs, 1)]
        self._runs, self._passes = runs, list(map(_by_turns, runs))

    def ontology(self) -> Ontology:
        """The last run's, unless the first's has all of its predicates and more."""
        first, last = ontology_of(self._runs[0]), ontology_of(self._runs[-1])
        in_first, in_last = ({one.name for one in each.predicates} for each in (first, last))
        return first if in_first > in_last else last

    def of(self, fixture: Fixture) -> list[Fixture]:
        """The fixture as each run that has its turns answered it."""
        answered = []
        for model, passes in zip(self.models, self._passes, strict=True):
            if found := passes.get(tuple((turn.speaker, turn.text) for turn in fixture.turns)):
                turns = tuple(Turn(turn.speaker, turn.text, turn.result) for turn in found.turns)
                answered.append(replace(fixture, turns=turns, model=model))
        return answered


def _by_turns(run: Run) -> dict[tuple[tuple[str, str], ...], FixtureRun]:
    """Of several passes over one conversation, the first of those with the fewest failures."""
    passes = (one for one in run.fixtures if any(turn.result for turn in one.turns))
    best_first = sorted(passes, key=lambda one: (not one.complete, len(one.failures)))
    return {tuple((turn.speaker, turn.text) for turn in one.turns): one for one in reversed(best_first)}
