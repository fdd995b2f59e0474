"""The assistant of docs/python.md, on a real AGE."""

import subprocess
import sys

from tests.graph.database import Database
from tests.support import ROOT, MockModel, birthday, environment
from tests.test_docs import blocks

AUNT, NAMED = birthday("my aunt", "05-09"), birthday("my aunt", "05-09", "Ida")


def answer(request):
    """As the extractor, or else as the assistant, which says the last thing that it knows."""
    if "response_format" not in request:
        return request["messages"][0]["content"].splitlines()[-1] + "."
    return NAMED if "Ida" in request["messages"][-1]["content"] else AUNT


def test_it_remembers_answers_asks_and_syncs(dsn, tmp_path):
    (example,) = (code for code in blocks(ROOT / "docs" / "python.md", "python") if "Household" in code)
    assert len(list(filter(None, example.splitlines()))) < 24
    (tmp_path / "assistant.py").write_text(example.replace("sync(dsn)", "sync(dsn, graph='example')"))
    database, printed = Database(dsn, "example"), []
    try:
        with MockModel.answering(answer) as model:
            command = [sys.executable, "assistant.py", "home.db", "Ana", model.url, "mock", dsn]
            for typed in ("My aunt: May 9.\n", "Ida, 100% $$.\n"):
                done = subprocess.run(
                    command, input=typed, cwd=tmp_path, env=environment(), capture_output=True, text=True
                )
                assert done.returncode == 0, done.stderr
                printed += done.stdout.splitlines()
        assert printed == ["Ana's aunt: birthday 9 May. Who is that?", "Ida (Ana's aunt): birthday 9 May."]
        assert database.ask("MATCH (p)-[:SUBJECT_OF]->(s) RETURN [p.name, s.value]") == [["Ida", "05-09"]]
    finally:
        database.drop()
