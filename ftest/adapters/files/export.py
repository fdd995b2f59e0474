"""A household's conversations as a set of fixtures."""

import json
from collections.abc import Sequence

from ftest.adapters.files.atomic import ensure_writable, write_atomically
from ftest.adapters.files.fixture_edit import fixture_json
from ftest.adapters.files.fixtures import unfinished_fixtures
from ftest.adapters.files.kept_ontology import kept_json
from ftest.adapters.files.lock import locked
from ftest.adapters.files.open_fixture import has_contents
from ftest.adapters.files.text import is_json_lines
from ftest.core.errors import InputError
from ftest.core.records.fixture import Fixture
from ftest.core.records.ontology import Ontology


def export_fixtures(path: str, fixtures: Sequence[Fixture], ontology: Ontology) -> None:
    """A file that holds more than an earlier export of them is not replaced."""
    if not is_json_lines(path):
        raise InputError(f"{path}: an export is a set of fixtures, so its name must end in .jsonl")
    ensure_writable(path)
    kept = {"ontology": own} if (own := kept_json(ontology)) else {}
    lines = (json.dumps(fixture_json(fixture) | kept, ensure_ascii=False) + "\n" for fixture in fixtures)
    with locked(path):
        if has_contents(path):
            _ensure_earlier_export(path, fixtures, ontology)
        write_atomically(path, "".join(lines))


def _ensure_earlier_export(path: str, fixtures: Sequence[Fixture], ontology: Ontology) -> None:
    exported = {(fixture.household, fixture.name) for fixture in fixtures}
    for saved in unfinished_fixtures(path, ontology):
        if (saved.household, saved.name) not in exported or saved.has_gold:
            raise InputError(f"{saved.place}: has gold or another conversation; export to a new file")
