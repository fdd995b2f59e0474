"""The command, run in a fork of a process that has imported it already. Starting Python is most of a test."""

import multiprocessing
import os
import subprocess
import sys
import tempfile
from pathlib import Path

_STREAMS = ("stdin", "stdout", "stderr")
_FORKS = multiprocessing.get_context("forkserver")
_FORKS.set_forkserver_preload(["tests.warm"])


def run_forked(args, typed, env, cwd, timeout):
    """Like `subprocess.run` of the command, with its output captured as text."""
    with tempfile.TemporaryDirectory() as name:
        streams = Path(name)
        (streams / "stdin").write_text(typed, "utf-8")
        child = _FORKS.Process(target=_be_the_command, args=(args, env, cwd or os.getcwd(), streams))
        child.start()
        child.join(timeout)
        if child.is_alive():
            child.kill()
            raise subprocess.TimeoutExpired(args, timeout)
        stdout, stderr = ((streams / stream).read_text("utf-8") for stream in _STREAMS[1:])
        return subprocess.CompletedProcess(args, child.exitcode, stdout, stderr)


def _be_the_command(args, env, cwd, streams):
    from ftest.cli.main import main

    os.environ.clear()
    os.environ.update(env)
    os.chdir(cwd)
    for number, stream in enumerate(_STREAMS):
        flags = os.O_WRONLY | os.O_CREAT if number else os.O_RDONLY
        os.dup2(os.open(streams / stream, flags), number)
        setattr(sys, stream, os.fdopen(number, "w" if number else "r", encoding="utf-8", closefd=False))
    sys.argv = ["ftest", *args]
    main()
