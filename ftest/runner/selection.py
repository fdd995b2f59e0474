"""The fixtures that a command is to work on."""

from collections.abc import Callable, Sequence

from ftest.adapters.files.fixtures import load_fixtures
from ftest.core.errors import InputError
from ftest.core.phrasing import nearest
from ftest.core.records.fixture import Fixture
from ftest.core.records.ontology import Ontology


def selected(
    paths: Sequence[str],
    ontology: Ontology,
    tags: Sequence[str] | None = None,
    names: Sequence[str] | None = None,
) -> list[Fixture]:
    fixtures = load_fixtures(paths, ontology)
    fixtures = _having(fixtures, "-tag", tags, lambda fixture: fixture.tags)
    return _having(fixtures, "-name", names, lambda fixture: (fixture.name,))


def _having(
    fixtures: list[Fixture], flag: str, given: Sequence[str] | None, words: Callable[[Fixture], Sequence[str]]
) -> list[Fixture]:
    if not given:
        return fixtures
    wanted = set(map(str.casefold, given))
    present = sorted({word.casefold() for fixture in fixtures for word in words(fixture)})
    if absent := sorted(wanted.difference(present)):
        hint = nearest(absent[0], present) or ", ".join(present[:20]) or "none"
        raise InputError(f"{flag} {absent[0]}: no fixture has it; there is {hint}")
    return [fixture for fixture in fixtures if wanted.intersection(map(str.casefold, words(fixture)))]
