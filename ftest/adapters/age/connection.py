"""A connection to PostgreSQL with Apache AGE, whose failures are one line with no password in it."""

import os
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import psycopg
from psycopg.conninfo import conninfo_to_dict

from ftest.adapters.bundled import bundled
from ftest.core.errors import InputError
from ftest.core.graph.script import schema_settings, transaction_opening

Connection = psycopg.Connection[tuple[Any, ...]]

_CONNECT_SECONDS = 10
# libpq's own complaint would quote the part that it could not read, which is often the password.
_BAD_DSN = (
    "-dsn is neither postgresql://USER:PASSWORD@HOST:PORT/DATABASE nor KEY=VALUE pairs; "
    "in a URL, percent-encode any @ / ? % or space in the password"
)
_HAS_AGE = (
    "SELECT FROM pg_available_extensions WHERE name = 'age' "
    "UNION SELECT FROM pg_extension WHERE extname = 'age'"
)


@contextmanager
def connect(dsn: str, failure: Callable[[str], Exception]) -> Iterator[Connection]:
    """Any database error, on connecting or later, is raised as `failure`."""
    options = _options(dsn)
    doing = "cannot connect to the database"
    try:
        # Prepared statements would outlive us on a pooled or shared session.
        with psycopg.connect(**options, autocommit=True, prepare_threshold=None) as connection:
            doing = "the database failed"
            # A load must see what the one that it waited for has written.
            connection.isolation_level = psycopg.IsolationLevel.READ_COMMITTED
            if connection.execute(_HAS_AGE).fetchone() is None:
                raise failure("this PostgreSQL server does not have the Apache AGE extension")
            yield connection
    except (psycopg.Error, UnicodeError) as error:
        raise failure(f"{doing}: {_cause(error, options.get('password'))}") from None


def run_schema(connection: Connection, graph_name: str, labels: Sequence[str] = ()) -> None:
    """Make the graph, these labels and their indexes, as far as they are missing."""
    with connection.transaction():
        connection.execute(schema_settings(graph_name, labels).encode())
        connection.execute(bundled("cypher/schema.sql").read_bytes())


@contextmanager
def writing(connection: Connection, graph_name: str) -> Iterator[None]:
    """A transaction in which AGE is ready, and no other load writes to this graph."""
    with connection.transaction():
        connection.execute(transaction_opening(graph_name).encode())
        yield


def _options(dsn: str) -> dict[str, Any]:
    try:
        options: dict[str, Any] = conninfo_to_dict(dsn)
    except (psycopg.Error, UnicodeError):
        raise InputError(_BAD_DSN) from None
    if _password_spills(dsn) or not re.fullmatch(r"[\d,]*", options.get("port", "")):
        raise InputError(_BAD_DSN)
    if "PGCONNECT_TIMEOUT" not in os.environ:
        options.setdefault("connect_timeout", _CONNECT_SECONDS)
    return {"application_name": "ftest", **options, "client_encoding": "UTF8"}


def _password_spills(dsn: str) -> bool:
    """After a bare @ or / in a URL's password, the rest of it would be looked up as a host or database."""
    return bool(re.match(r"postgres(ql)?://[^/@]*[/@][^?]*@", dsn))


def _cause(error: Exception, password: str | None) -> str:
    primary = error.diag.message_primary if isinstance(error, psycopg.Error) else None
    line = (primary or str(error) or type(error).__name__).splitlines()[0]
    line = " ".join(line.removeprefix("connection failed:").replace("FATAL:", "").split())
    return re.sub(rf"(?<!\w){re.escape(password)}(?!\w)", "***", line) if password else line
