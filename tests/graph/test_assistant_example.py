"""The assistant of docs/python.md, on a real AGE."""

import json
import subprocess
import sys

from tests.support import ROOT, MockModel, birthday, environment
from tests.test_docs import blocks

AUNT, NAMED = birthday("my aunt", "05-09"), birthday("my aunt", "05-09", "Ida")


def test_it_asks_writes_to_the_graph_and_leaves_a_fixture(database, tmp_path):
    (example,) = (code for code in blocks(ROOT / "docs" / "python.md", "python") if "psycopg" in code)
    assert len(example.splitlines()) < 40
    (tmp_path / "assistant.py").write_text(example.replace("'facts'", f"'{database.name}'"))
    database.sql(f"SELECT create_graph('{database.name}')")
    answers = iter([AUNT, "Sorry?", NAMED])
    with MockModel.answering(lambda _: next(answers)) as model:
        command = [sys.executable, "assistant.py", database.dsn, "kin"]
        typed = "My aunt: May 9.\nIda, 100% $$.\nIda.\n"
        done = subprocess.run(
            command, input=typed, cwd=tmp_path, env=environment(model), capture_output=True, text=True
        )
    assert (done.returncode, done.stdout.splitlines()[0]) == (0, "Who is that?"), done.stderr
    assert database.ask("MATCH (p)-[:SUBJECT_OF]->(s) RETURN [p.name, s.value]") == [["Ida", "05-09"]]
    with MockModel.answering(AUNT) as model:
        subprocess.run(command, input=b"Again.\n", cwd=tmp_path, env=environment(model), check=True)
    saved = [json.loads(path.read_text())["turns"] for path in sorted(tmp_path.glob("kin-*.json"))]
    said = [[turn["text"] for turn in turns if turn["speaker"] == "user"] for turns in saved]
    assert said == [typed.splitlines(), ["Again."]]
