"""However llama.cpp misbehaves, ftest ends, and leaves no model in memory. A stand-in misbehaves on cue."""

import json
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

from tests.support import COMMAND, EMPTY, MockModel, conversation, environment, ftest, write

# Like the real one at its worst, it never finishes shutting down.
STAND_IN = """
import os, time
from pathlib import Path
from types import SimpleNamespace

def CommonParams():
    return SimpleNamespace(model=SimpleNamespace())

def get_device_info():
    return []

class Server:
    def __init__(self, parameters):
        print("a line from a graphics driver", flush=True)
        with Path(__file__).with_name("pids").open("a") as pids:
            print(os.getpid(), file=pids)
        if os.environ.get("LOADING") == "crashes":
            os.kill(os.getpid(), 9)
        if os.environ.get("LOADING") == "stalls":
            time.sleep(300)
        self.listening_address = os.environ["AATOOLKIT_FTEST_URL"]

    def __del__(self):
        time.sleep(300)
"""


def eventually(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def is_running(pid):
    state = subprocess.run(["ps", "-o", "stat=", "-p", str(pid)], capture_output=True, text=True).stdout
    return state.strip()[:1] not in ("", "Z")


class StandIn:
    """The library, a model file and a fixture in one folder, and the mock that answers for the model."""

    def __init__(self, folder, mock):
        write(folder / "xllamacpp.py", STAND_IN)
        self.file = write(folder / "a.gguf", "GGUF")
        self.fixture = write(folder / "a.json", conversation("a", ["One.", "Two."]))
        self.folder, self.mock = folder, mock

    def environment(self, **more):
        return environment(self.mock, {"PYTHONPATH": str(self.folder), **more})

    def run(self, *args, **more):
        env = self.environment(**more)
        return ftest(*args, "-model", self.file, env=env, cwd=self.folder, fresh=True, timeout=60)

    def start(self, *command, **more):
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        env = self.environment(**more)
        return subprocess.Popen(command, env=env, cwd=self.folder, text=True, start_new_session=True, **pipes)

    def loaded(self):
        """The processes that have begun to load the model."""
        pids = Path(self.folder, "pids")
        return list(map(int, pids.read_text().split())) if pids.exists() else []

    def in_memory(self):
        return any(map(is_running, self.loaded()))


@pytest.fixture
def llama(tmp_path):
    with MockModel.answering(EMPTY) as mock:
        yield StandIn(tmp_path, mock)


def test_a_run_ends_though_llama_cpp_never_shuts_down(llama):
    done = llama.run("run", "-json", llama.fixture)
    assert (done.returncode, json.loads(done.stdout)["fixtures"][0]["failures"]) == (0, [])
    assert (len(llama.loaded()), llama.in_memory()) == (1, False)


@pytest.mark.parametrize("command", [["doctor"], ["record"], ["run", "a.json"]])
def test_ctrl_c_ends_the_loading(llama, command):
    process = llama.start(*COMMAND, *command, "-model", llama.file, LOADING="stalls")
    eventually(llama.loaded)
    os.killpg(process.pid, signal.SIGINT)
    _, said = process.communicate(timeout=60)
    assert (process.returncode, "could not load" in said, "Traceback" in said) == (130, False, False)
    assert not llama.in_memory()


def test_a_killed_ftest_takes_its_model_along(llama):
    with llama.start(*COMMAND, "record", "-model", llama.file) as process:
        print("One.", file=process.stdin, flush=True)
        eventually(lambda: llama.mock.requests)
        assert llama.in_memory()
        process.kill()
        eventually(lambda: not llama.in_memory())


def test_a_crash_while_loading_names_the_file(llama):
    done = llama.run("run", llama.fixture, LOADING="crashes")
    assert (done.returncode, "a.gguf: llama.cpp could not load this model" in done.stderr) == (2, True)


def test_after_a_crash_the_turn_is_kept_and_not_sent_to_whatever_has_the_port(llama):
    process = llama.start(*COMMAND, "record", "-o", "new.json", "-model", llama.file)
    print("One.", file=process.stdin, flush=True)
    eventually(lambda: llama.mock.requests and "recorded" in (llama.folder / "new.json").read_text())
    os.kill(*llama.loaded(), signal.SIGKILL)
    eventually(lambda: not llama.in_memory())
    said = "".join(process.communicate("Two.\n", timeout=60))
    assert (process.returncode, "llama.cpp has crashed" in said, len(llama.mock.requests)) == (1, True, 1)
    turns = json.loads((llama.folder / "new.json").read_text())["turns"]
    assert [turn["text"] for turn in turns] == ["One.", "Two."]


APPLICATION = """
import gc, os, signal, sys, ftest
sys.path.insert(0, os.environ.pop("PYTHONPATH"))
signal.signal(signal.SIGINT, lambda *_: None)
talk = ftest.Conversation(model="a.gguf")
talk.user("One.")
os.killpg(0, signal.SIGINT)
talk.user("Two.")
{ending}
print("let go", flush=True)
input()
"""


@pytest.mark.parametrize("ending", ["talk.close()", "del talk; gc.collect()"])
def test_an_applications_model_outlives_ctrl_c_but_not_its_conversation(llama, ending):
    with llama.start(sys.executable, "-c", APPLICATION.format(ending=ending)) as process:
        assert process.stdout.readline() == "let go\n"
        assert (len(llama.mock.requests), len(llama.loaded()), llama.in_memory()) == (2, 1, False)
        process.communicate("\n", timeout=60)
