"""One turn on a real model, behind a real server."""

import json
import subprocess
import sys
from importlib.util import find_spec

import pytest

from tests.support import ROOT, birthday, conversation, ftest, need, write


@pytest.mark.edge
def test_a_real_models_reply_is_read_and_graded(tmp_path):
    need(find_spec("xllamacpp") and find_spec("gguf"), "needs the `local` and `dev` extras")
    talk = conversation("aunt", ["My aunt's birthday is May 9."], birthday("my aunt", "05-09"))
    command = [sys.executable, ROOT / "tests" / "servers" / "small_models.py", "360M"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            ready, *flags = server.stdout.readline().split() or [""]
            need(ready == "READY", "SmolLM2 could not be downloaded from the model hub")
            done = ftest(
                "run", "-json", "-temperature", 0, *flags, write(tmp_path / "a.json", talk), timeout=400
            )
        finally:
            server.terminate()
    run = json.loads(done.stdout)
    (fixture,) = run["fixtures"]
    assert (done.returncode, run["drift"], fixture["failures"], fixture["graded"]) == (0, None, [], True)
    assert fixture["statements"]["gold"] == 1
    (turn,) = fixture["turns"]
    assert [one["predicate"] for one in turn["result"]["statements"]][:1] == ["birthday"]
    assert turn["usage"]["completion_tokens"] > 0
