"""An address in the wrong place is refused without its password."""

import pytest

from tests.support import ROOT, ftest

URL = "postgresql://me:s3cret@127.0.0.1:1/db"
STARTER = ROOT / "fixtures" / "01-birthdays.json"


@pytest.mark.parametrize(
    "args",
    [
        ["cypher", "-gold", URL],
        ["cypher", "-gold", "postgresql://me:my s3cret//x@y@127.0.0.1:1/db"],
        ["cypher", "-gold", "host=127.0.0.1 password='my s3cret' user=me"],
        ["cypher", "-gold", "-graph", "postgresql://me:a\\s3cret@127.0.0.1:1/db", STARTER],
        ["check", "-ontology", URL, STARTER],
        ["run", "-replay", "-o", URL, STARTER],
        ["report", "http://127.0.0.1:1/v1?api_key=s3cret"],
        ["doctor", URL],
        [URL],
    ],
)
def test_the_error_shows_the_address_but_not_the_password(args, tmp_path):
    done = ftest(*args, cwd=tmp_path)
    assert (done.returncode, "s3cret" in done.stdout + done.stderr) == (2, False)
    assert "***" in done.stderr
