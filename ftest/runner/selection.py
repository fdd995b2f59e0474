"""The fixtures that a command is to work on."""

from collections.abc import Sequence

from ftest.adapters.files.fixtures import load_fixtures
from ftest.core.errors import InputError
from ftest.core.phrasing import nearest
from ftest.core.records.fixture import Fixture
from ftest.core.records.ontology import Ontology


def selected(paths: Sequence[str], ontology: Ontology, tags: Sequence[str] | None) -> list[Fixture]:
    fixtures = load_fixtures(paths, ontology)
    if not tags:
        return fixtures
    wanted = {tag.casefold() for tag in tags}
    present = sorted({tag.casefold() for fixture in fixtures for tag in fixture.tags})
    if absent := sorted(wanted.difference(present)):
        hint = nearest(absent[0], present) or ", ".join(present[:20]) or "none"
        raise InputError(f"-tag {absent[0]}: no fixture has it; there is {hint}")
    return [fixture for fixture in fixtures if wanted.intersection(map(str.casefold, fixture.tags))]
