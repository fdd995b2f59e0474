"""A native PostgreSQL with Apache AGE, and PgBouncer before it, on loopback ports and for one test run."""

import os
import shutil
import signal
import subprocess
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

import psycopg

from tests.support import free_port

ROOTS = ("/", "/opt/ftest-postgres")  # Debian 13's own packages, or those that `unpack-native` put there
PGBOUNCER = shutil.which("pgbouncer", path=f"{os.environ['PATH']}:/usr/sbin")
ROLES = ("postgres", "me", "other")

# Neither program runs as root.
_USER = {"user": "nobody", "group": "nogroup", "extra_groups": []} if os.geteuid() == 0 else {}
# Taking turns among its connections, the pooler gives each transaction another session.
_POOLER = """
[databases]
* = host=127.0.0.1 port={server}
[pgbouncer]
listen_addr = 127.0.0.1
listen_port = {port}
unix_socket_dir =
auth_type = trust
auth_file = users.txt
pool_mode = transaction
server_round_robin = 1
"""


def postgres_programs():
    """The folder of a PostgreSQL that has AGE, or None."""
    found = (path for root in ROOTS for path in Path(root).glob("usr/lib/postgresql/*/lib/age.so"))
    return next((path.parent.parent / "bin" for path in found), None)


def dsn_of(port, role="postgres", database="postgres"):
    return f"postgresql://{role}@127.0.0.1:{port}/{database}"


@contextmanager
def postgres():
    """Yields its port."""
    programs, port = postgres_programs(), free_port()
    with _folder() as folder:
        create = [programs / "initdb", "-D", "data", "-U", "postgres", "-A", "trust", "-E", "UTF8"]
        subprocess.run([*create, "--no-locale", "--no-sync"], cwd=folder, check=True, **_USER)
        serve = [programs / "postgres", "-D", "data", "-F", "-k", "", "-h", "127.0.0.1", "-p", str(port)]
        with _serving(serve, folder, port, signal.SIGINT):
            yield port


@contextmanager
def pgbouncer(server_port):
    """Yields its port."""
    port = free_port()
    with _folder() as folder:
        (folder / "users.txt").write_text("".join(f'"{role}" ""\n' for role in ROLES))
        (folder / "pooler.ini").write_text(_POOLER.format(server=server_port, port=port))
        with _serving([PGBOUNCER, "-q", "pooler.ini"], folder, port, signal.SIGKILL):
            yield port


@contextmanager
def _folder():
    with tempfile.TemporaryDirectory() as name:
        if _USER:
            shutil.chown(name, _USER["user"])
        yield Path(name)


@contextmanager
def _serving(command, folder, port, stop_at_once):
    with subprocess.Popen(command, cwd=folder, **_USER) as server:
        try:
            deadline = time.monotonic() + 60
            while not _answers(port):
                assert server.poll() is None, f"{command[0]} did not start"
                assert time.monotonic() < deadline, f"{command[0]} does not answer"
                time.sleep(0.05)
            yield
        finally:
            server.send_signal(stop_at_once)


def _answers(port):
    try:
        psycopg.connect(dsn_of(port)).close()
    except psycopg.OperationalError:
        return False
    return True
