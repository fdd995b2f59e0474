"""The program that `LlamaProcess` runs: llama.cpp's server, for as long as standard input stays open.

It reads one line of JSON, the orders, and answers with one: the `address`, or else `import_error`, or neither
if the model would not load. It imports nothing of ftest's.
"""

import json
import os
import sys
from typing import Any

PROMPT_CACHE_MIB = 1024


def main() -> None:
    answers = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)  # whatever a driver prints must not pass for the answer
    # Threads that spin while they wait all but stop once anything else wants a core.
    os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")
    try:
        import xllamacpp

        server = xllamacpp.Server(_parameters(xllamacpp, json.loads(sys.stdin.readline())))
        answer = {"address": server.listening_address}
    except ImportError as error:
        answer = {"import_error": str(error)}
    except (RuntimeError, ValueError, MemoryError):
        answer = {}
    try:
        print(json.dumps(answer), file=answers, flush=True)
        sys.stdin.read()
    finally:
        os._exit(0)  # skips the server's own shutdown, which can hang


def _parameters(xllamacpp: Any, orders: dict[str, Any]) -> Any:
    parameters = xllamacpp.CommonParams()
    parameters.model.path = orders["path"]
    parameters.hostnames, parameters.port, parameters.api_keys = ["127.0.0.1"], 0, [orders["key"]]
    parameters.ui = parameters.endpoint_slots = False
    parameters.n_parallel = orders["slots"]
    parameters.n_ctx = orders["slots"] * orders["slot_tokens"]
    parameters.cache_ram_mib = PROMPT_CACHE_MIB
    parameters.verbosity = -1
    # A batch cannot be interrupted, so its size is how long a cancelled call holds up the next.
    on_gpu = any("GPU" in repr(device["type"]) for device in xllamacpp.get_device_info())
    parameters.n_batch = parameters.n_ubatch = 512 if on_gpu else 64
    return parameters


if __name__ == "__main__":
    main()
