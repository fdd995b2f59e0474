"""llama.cpp in a process of its own, which can always be ended.

xllamacpp's shutdown sometimes waits for ever, holding the interpreter's lock. In ftest's own process that
would freeze the application past any timeout or Ctrl-C, and a crash would take the application along.
"""

import json
import os
import secrets
import subprocess
import sys
import weakref
from contextlib import suppress
from pathlib import Path

from ftest.adapters.model import llama_server
from ftest.adapters.model.address import Address, parse_address
from ftest.core.errors import EndpointError, InputError


class LlamaProcess:
    """It ends at `stop`, when this object is dropped, or with ftest's own process."""

    def __init__(self) -> None:
        import_path = os.pathsep.join(map(str, sys.path))  # the application may have added to it
        self._process = subprocess.Popen(
            # -P: the script's neighbours must not shadow other modules.
            [sys.executable, "-P", llama_server.__file__],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env={**os.environ, "PYTHONPATH": import_path},
            start_new_session=True,  # Ctrl-C may only mean to cancel a call
        )
        self.stop = weakref.finalize(self, _end, self._process)

    def serve(self, path: Path, slots: int, slot_tokens: int) -> Address:
        """Waits until the model is loaded."""
        key = secrets.token_hex(16)  # or any local program, or web page, could use the port
        answer = self._ask({"path": str(path), "key": key, "slots": slots, "slot_tokens": slot_tokens})
        if "import_error" in answer:
            raise InputError(f"xllamacpp is installed but does not load: {answer['import_error']}")
        if "address" not in answer:
            causes = "it is damaged, too large for memory, or newer than the xllamacpp installed"
            raise InputError(f"{path}: llama.cpp could not load this model; {causes}")
        return parse_address(answer["address"], key)

    def ensure_not_crashed(self) -> None:
        if self.stop.alive and (status := self._process.poll()):
            raise EndpointError(
                f"llama.cpp has crashed or was killed (status {status}), perhaps for want of memory; "
                "to load it anew, run the command or open the Household again",
                down=True,
            )

    def _ask(self, orders: dict[str, object]) -> dict[str, str]:
        """Empty if the process ends first."""
        assert self._process.stdin
        assert self._process.stdout
        try:
            self._process.stdin.write(json.dumps(orders).encode() + b"\n")
            self._process.stdin.flush()
            return dict(json.loads(self._process.stdout.readline()))
        except (OSError, ValueError):
            return {}


def _end(process: "subprocess.Popen[bytes]") -> None:
    with suppress(BrokenPipeError), process:  # leaving closes the pipes, and waits
        process.kill()
