"""The fixtures of saved runs, as their files hold them today."""

import os
from collections.abc import Sequence

from ftest.adapters.files.atomic import ensure_writable
from ftest.adapters.files.fixtures import load_fixtures, split_place
from ftest.cli.output import warn
from ftest.core.errors import InputError
from ftest.core.phrasing import counted, quoted
from ftest.core.records.fixture import Fixture
from ftest.core.records.ontology import Ontology
from ftest.core.results.run import Run
from ftest.core.results.signature import paired
from ftest.runner.regrading import saved_fixtures

_HINT = "if the fixtures have moved, name their files or folder with -in"


def fixtures_of(runs: Sequence[Run], paths: Sequence[str], ontology: Ontology) -> list[Fixture]:
    """Those with gold, in the runs' order. Without `paths`, they are looked for where the runs found them."""
    fixtures = load_fixtures(paths or _files_of(runs), ontology)
    found: dict[int, Fixture] = {}
    for run in runs:
        held = saved_fixtures(run)
        pairs = paired(held, fixtures)
        if not pairs:
            raise InputError(f"{run.file}: no fixture has the turns of its conversations; {_HINT}")
        if lost := [one.name for at, one in enumerate(held) if at not in pairs]:
            first = f"{counted(len(lost), 'conversation')}, first {quoted(lost[0])}"
            warn(f"{run.file}: no fixture has the turns of {first}; {_HINT}")
        found |= {pairs[at]: fixtures[pairs[at]] for at in sorted(pairs) if fixtures[pairs[at]].gold}
    if not found:
        files = ", ".join(list(dict.fromkeys(fixture.path for fixture in fixtures))[:3])
        raise InputError(
            f"there is no gold to review in {files}; if it is in another file, name that with -in FILE; "
            f"if there is none yet, `ftest label FILE -from {runs[-1].file}` drafts it"
        )
    for path in {fixture.path for fixture in found.values()}:
        ensure_writable(path)
    return list(found.values())


def _files_of(runs: Sequence[Run]) -> list[str]:
    files = []
    for run in runs:
        named = list(dict.fromkeys(split_place(fixture.path)[0] for fixture in run.fixtures))
        # A path is relative to where the run was made, which is often where it was saved.
        places = ((name, os.path.join(os.path.dirname(run.file), name)) for name in named)
        present = [found for paths in places if (found := next(filter(os.path.isfile, paths), None))]
        if not present:
            raise InputError(
                f"{run.file}: its fixtures are not in {', '.join(named[:3]) or 'a file'}; {_HINT}"
            )
        files += present
    return files
