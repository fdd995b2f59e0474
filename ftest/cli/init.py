"""ftest init"""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from ftest.cli.output import to_stdout
from ftest.core.errors import InputError

_STARTERS = ("01-birthdays.json", "02-choir.json", "03-soccer.json")
_SUITE = ("suite/tuning.jsonl", "suite/test.jsonl", "suite/everyday.jsonl", "suite/hard.jsonl")
# Not beside the fixtures, so that DIR/*.json is only fixtures.
_ONTOLOGY = "ontology/family.json"


def init(
    folder: Annotated[Path, Argument(metavar="DIR", help="Made if it is missing.")],
    suite: Annotated[bool, Option("-suite", help="Copy the standard suite too, into DIR/suite.")] = False,
) -> None:
    """Copy the starter fixtures and an editable ontology into a folder.

    A file that is already there is never overwritten.
    """
    from ftest.adapters.bundled import bundled
    from ftest.adapters.files.atomic import write_atomically

    sources = {name: f"fixtures/{name}" for name in _STARTERS + (_SUITE if suite else ())} | {
        _ONTOLOGY: "ontology.json"
    }
    for name, source in sources.items():
        target = folder / name
        if target.exists():
            to_stdout(f"kept  {target}")
            continue
        try:
            target.parent.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise InputError(f"{target.parent}: cannot be made: {error.strerror}") from None
        write_atomically(target, bundled(source).read_bytes())
        to_stdout(f"wrote {target}")
    to_stdout(f"next: ftest run -replay {folder}/*.json")
