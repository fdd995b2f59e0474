import os
import shutil
from uuid import uuid4

import pytest

from tests.graph.database import Database
from tests.servers.age import DSN_VARIABLE, age_server
from tests.support import need


@pytest.fixture(scope="session")
def dsn():
    need(
        os.environ.get(DSN_VARIABLE) or shutil.which("node"),
        f"AGE needs node, or a server at ${DSN_VARIABLE}",
    )
    with age_server() as address:
        yield address


@pytest.fixture
def database(dsn):
    scratch = Database(dsn, f"Test-{uuid4().hex[:8]}.graph")
    yield scratch
    scratch.drop()


@pytest.fixture(params=["run_printed", "load"])
def write_graph(request, database):
    """Each way of getting memories into the graph."""
    return getattr(database, request.param)
