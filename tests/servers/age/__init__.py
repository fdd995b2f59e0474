"""A real Apache AGE for tests and benchmarks: the one at $FTEST_TEST_DSN, or else one started here."""

import os
import socket
import subprocess
from contextlib import contextmanager
from pathlib import Path

DSN_VARIABLE = "FTEST_TEST_DSN"


@contextmanager
def age_server():
    if dsn := os.environ.get(DSN_VARIABLE):
        yield dsn
        return
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    with subprocess.Popen([Path(__file__).with_name("start"), str(port)], stdout=subprocess.PIPE) as server:
        try:
            ready = server.stdout.readline().decode()
            if not ready.startswith("READY"):
                raise RuntimeError("Apache AGE did not start: it needs node, and npm the first time")
            yield ready.split()[-1]
        finally:
            server.terminate()
