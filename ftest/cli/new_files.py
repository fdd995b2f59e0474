"""The commands that help to start a set of fixtures: `import`, `init` and `schema`."""

import io
import json
import os
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import tzinfo
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from ftest.cli.flags import OntologyFlag
from ftest.cli.output import to_stdout
from ftest.core.errors import InputError
from ftest.core.phrasing import counted, quoted, unknown

if TYPE_CHECKING:
    from ftest.adapters.logs.conversations import Remarks
    from ftest.adapters.logs.growing_set import GrowingSet
    from ftest.adapters.logs.messages import Field, LogSettings, Role

_STARTERS = ("01-birthdays.json", "02-choir.json", "03-soccer.json")
_SUITE = tuple(f"suite/{part}.jsonl" for part in ("tuning", "test", "everyday", "hard", "households"))
# Not beside the fixtures, so that DIR/*.json is only fixtures.
_ONTOLOGY = "ontology/family.json"


@dataclass(frozen=True)
class LogFlags:
    """How to read a chat log whose columns, roles or dates are unusual."""

    conversation_column: Annotated[
        str | None,
        Option(
            "-conversation-column", metavar="NAME", help="The conversation's id; none if there is one only."
        ),
    ] = None
    role_column: Annotated[
        str | None, Option("-role-column", metavar="NAME", help="Who speaks; none if it is always the user.")
    ] = None
    text_column: Annotated[str | None, Option("-text-column", metavar="NAME", help="What they say.")] = None
    date_column: Annotated[
        str | None, Option("-date-column", metavar="NAME", help="When; none leaves the dates out.")
    ] = None
    household_column: Annotated[
        str | None,
        Option("-household-column", metavar="NAME", help="The user's id; none leaves it out."),
    ] = None
    name_column: Annotated[
        str | None, Option("-name-column", metavar="NAME", help="The speaker's name; none leaves it out.")
    ] = None
    users: Annotated[
        list[str] | None,
        Option("-user", metavar="ROLE", help="A role that means the user, or * for every unknown one."),
    ] = None
    assistants: Annotated[
        list[str] | None, Option("-assistant", metavar="ROLE", help="The same for the assistant.")
    ] = None
    systems: Annotated[
        list[str] | None, Option("-system", metavar="ROLE", help="The same for messages to leave out.")
    ] = None
    dates: Annotated[
        str | None, Option("-dates", metavar="ORDER", help="dmy, mdy or ymd, for dates such as 03/04/2026.")
    ] = None
    order: Annotated[
        str | None,
        Option("-order", metavar="ORDER", help="newest-first or oldest-first, where the times do not tell."),
    ] = None
    zone: Annotated[
        str | None,
        Option(
            "-zone", metavar="NAME", help="The speakers' time zone, such as Asia/Tokyo. Default: the log's."
        ),
    ] = None
    encoding: Annotated[
        str | None, Option("-encoding", metavar="NAME", help="Such as cp1252, for a log that is not Unicode.")
    ] = None

    def settings(self) -> "LogSettings":
        from ftest.adapters.logs.log_dates import ORDERS
        from ftest.adapters.logs.messages import NEWEST_FIRST, OLDEST_FIRST, LogSettings, plain

        order = self.dates and self.dates.lower()
        if order and order not in ORDERS:
            raise InputError(f"-dates is one of {', '.join(ORDERS)}, not {quoted(self.dates)}")
        if self.order not in (None, NEWEST_FIRST, OLDEST_FIRST):
            raise InputError(f"-order is {NEWEST_FIRST} or {OLDEST_FIRST}, not {quoted(self.order)}")
        columns: dict[Field, str | None] = {
            "conversation": self.conversation_column,
            "role": self.role_column,
            "text": self.text_column,
            "date": self.date_column,
            "household": self.household_column,
            "name": self.name_column,
        }
        roles: dict[Role, list[str] | None] = {
            "user": self.users,
            "assistant": self.assistants,
            "system": self.systems,
        }
        role_words = {}
        for role, words in roles.items():
            for word in words or ():
                role_words[plain(word)] = role
        named_columns = {field: name for field, name in columns.items() if name}
        return LogSettings(
            named_columns, role_words, order, self._time_zone(), self._text_encoding(), self.order
        )

    def _time_zone(self) -> tzinfo | None:
        import zoneinfo

        if not self.zone:
            return None
        try:
            return zoneinfo.ZoneInfo(self.zone)
        except (KeyError, ValueError, OSError):
            zones = sorted(zoneinfo.available_timezones())
            raise InputError(f"-zone: {unknown('time zone', self.zone, zones)}") from None

    def _text_encoding(self) -> str | None:
        try:
            return self.encoding and io.TextIOWrapper(io.BytesIO(), self.encoding).encoding
        except LookupError:
            raise InputError(f"-encoding: unknown encoding {quoted(self.encoding)}") from None


def import_logs(
    logs: Annotated[
        list[str],
        Argument(metavar="LOG...", help="A chat program's export, a log of requests, JSON messages or CSV."),
    ],
    output: Annotated[str, Option("-o", metavar="SET.jsonl", help="The set to write. Never overwritten.")],
    flags: LogFlags,
    append: Annotated[bool, Option("-append", help="Add the conversations that the set lacks.")] = False,
    ontology: OntologyFlag = None,
) -> None:
    """Turn chat logs into fixtures.

    A conversation's id becomes its name, its user `household`, and its date `today`. System and tool messages
    are left out, and counted. Columns, keys and roles are found by their usual names; the flags name unusual
    ones.
    """
    from ftest.adapters.files.atomic import ensure_writable
    from ftest.adapters.files.own_ontology import ontology_for
    from ftest.adapters.files.text import is_json_lines
    from ftest.adapters.logs.conversations import WITHOUT_TEXT, Remarks, conversations
    from ftest.adapters.logs.growing_set import GrowingSet

    settings, remarks = flags.settings(), Remarks()
    if not is_json_lines(output):
        raise InputError(f"{output}: a set is a .jsonl file")
    exists = os.path.exists(output)
    vocabulary = ontology_for([output] if append else [], ontology)
    fixtures = GrowingSet(output, vocabulary, remarks.left_out, append=append)
    ensure_writable(output)
    fixtures.add(chain.from_iterable(conversations(log, settings, remarks) for log in logs))
    if not fixtures.conversations and not exists:
        cause = f"{', '.join(logs)}: there is no conversation to import"
        if remarks.left_out[WITHOUT_TEXT]:
            cause += "; -text-column names an unusual key"
        raise InputError(cause, *_remark_lines(fixtures, remarks))
    what = f"{counted(fixtures.conversations, 'conversation')} with {counted(fixtures.turns, 'turn')}"
    to_stdout([f"{'added' if exists else 'wrote'} {what} to {output}", *_remark_lines(fixtures, remarks)])


def _remark_lines(fixtures: "GrowingSet", remarks: "Remarks") -> Iterator[str]:
    for (noun, rest), number in sorted((+remarks.left_out).items()):
        yield f"left out {counted(number, noun)} {rest}".rstrip()
    for number, remark in (
        (remarks.reordered, "put in order of time"),
        (remarks.several_days, "over several days: each day is a conversation of one household"),
        (fixtures.undated, "with no date: without `today`, a word such as tomorrow is not resolved"),
        (fixtures.renamed, "with an id that is taken: a number was added to the name"),
    ):
        if number:
            yield f"{counted(number, 'conversation')} {remark}"


def copy_starters(
    folder: Annotated[Path, Argument(metavar="DIR", help="Made if it is missing.")],
    suite: Annotated[bool, Option("-suite", help="Copy the standard suite too, into DIR/suite.")] = False,
) -> None:
    """Copy the starter fixtures and an editable ontology into a folder.

    A file that is already there is never overwritten.
    """
    from ftest.adapters.bundled import bundled
    from ftest.adapters.files.atomic import write_atomically

    names = _STARTERS + _SUITE if suite else _STARTERS
    sources = {name: f"fixtures/{name}" for name in names}
    sources[_ONTOLOGY] = "ontology.json"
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


def print_schema(
    kind: Annotated[str, Argument(metavar="fixture|ontology", help="The kind of file.")],
) -> None:
    """Print the JSON Schema of a fixture or an ontology, for an editor to complete and check it."""
    from ftest.adapters.files.schemas import SCHEMAS

    if kind.lower() not in SCHEMAS:
        raise InputError(unknown("kind of file", kind, SCHEMAS))
    to_stdout(json.dumps(SCHEMAS[kind.lower()](), indent=2).splitlines())
