"""ftest schema"""

import json
from typing import Annotated

from typer import Argument

from ftest.cli.output import to_stdout
from ftest.core.errors import InputError


def schema(kind: Annotated[str, Argument(metavar="fixture|ontology", help="The kind of file.")]) -> None:
    """Print the JSON Schema of a fixture or an ontology, for an editor to complete and check it."""
    from ftest.adapters.files.schemas import SCHEMAS
    from ftest.core.phrasing import unknown

    if kind.lower() not in SCHEMAS:
        raise InputError(unknown("kind of file", kind, SCHEMAS))
    to_stdout(json.dumps(SCHEMAS[kind.lower()](), indent=2).splitlines())
