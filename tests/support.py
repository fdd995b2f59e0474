"""What many tests share: the command, a scripted model on loopback, and builders of small files."""

import json
import os
import socket
import subprocess
import sys
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

from tests.forked import run_forked

ROOT = Path(__file__).resolve().parent.parent
COMMAND = [sys.executable, "-m", "ftest"]
EMPTY = {"entities": [], "statements": [], "followups": []}


def need(condition, reason):
    """A missing program skips the test for users, and fails it in CI."""
    if not condition:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def environment(model=None, env=None):
    """Points ftest at the mock, or else at a port where nothing listens: never at a user's own server."""
    ours = {key: value for key, value in os.environ.items() if not key.startswith("AATOOLKIT_FTEST_")}
    ours.pop("PYTHONDONTWRITEBYTECODE", None)  # or each of hundreds of starts would compile ftest anew
    url = model.url if model else f"http://127.0.0.1:{free_port()}/v1"
    return {**ours, "AATOOLKIT_FTEST_URL": url, "AATOOLKIT_FTEST_MODEL": "mock", **(env or {})}


def ftest(*args, model=None, typed="", cwd=None, env=None, timeout=120, fresh=False):
    """Run the command. `fresh` starts a new interpreter, for a test of what happens at start-up."""
    args, env = list(map(str, args)), environment(model, env)
    if fresh:
        done = subprocess.run(
            [*COMMAND, *args],
            input=typed,
            env=env,
            cwd=cwd,
            capture_output=True,
            encoding="utf-8",
            timeout=timeout,
        )
    else:
        done = run_forked(args, typed, env, cwd, timeout)
    assert "Traceback (most recent" not in done.stderr, done.stderr
    return done


def write(path, content):
    """Write text, a list (as JSON Lines) or an object (as JSON), and return the path."""
    if isinstance(content, list):
        content = "".join(json.dumps(row) + "\n" for row in content)
    path.write_text(content if isinstance(content, str) else json.dumps(content, indent=2), "utf-8")
    return path


def birthday(mention, day, name=None):
    """A Result about one person, who is asked about if they have no name."""
    entity = {"handle": "e1", "type": "Person", "mention": mention, "resolution": "nil_placeholder"}
    ask = {"gap": "e1.name", "priority": "immediate", "question": "Who is that?"}
    return {
        "entities": [{**entity, "resolution": "resolved", "name": name} if name else entity],
        "statements": [{"subject": "e1", "predicate": "birthday", "value": day}],
        "followups": [] if name else [ask],
    }


def conversation(name, texts, gold=None, recorded=(), **more):
    turns = [{"speaker": "user", "text": text} for text in texts]
    for turn, result in zip(turns, recorded, strict=False):
        turn["recorded"] = result
    return {"name": name, "turns": turns, **({"gold": gold} if gold else {}), **more}


def with_replies(case):
    """A labelled case's fixture, with its replies as the recordings."""
    replies = iter(case["replies"])
    turns = [
        {**turn, "recorded": next(replies, EMPTY)} if turn["speaker"] == "user" else turn
        for turn in case["fixture"]["turns"]
    ]
    return {**case["fixture"], "turns": turns}


def completion(content, model="mock", finish_reason="stop"):
    """A chat completion whose content is this text, or this value as JSON."""
    message = {"role": "assistant", "content": content if isinstance(content, str) else json.dumps(content)}
    return {
        "id": "1",
        "object": "chat.completion",
        "created": 1,
        "model": model,
        "choices": [{"index": 0, "message": message, "finish_reason": finish_reason}],
        "usage": {"prompt_tokens": 120, "completion_tokens": 40, "total_tokens": 160},
    }


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self):
        listed = [{"id": model} if isinstance(model, str) else model for model in self.server.models]
        self._send(200, {"data": listed})

    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append(request)
        self.server.headers.append(dict(self.headers))
        time.sleep(self.server.latency)
        self._send(*self.server.reply(request))

    def _send(self, status, body, headers=None):
        data = (body if isinstance(body, str) else json.dumps(body)).encode()
        self.send_response(status)
        for name, value in {"Content-Type": "application/json", **(headers or {})}.items():
            self.send_header(name, value)
        self.send_header("Content-Length", str(len(data)))
        self.end_headers()
        self.wfile.write(data)

    def log_message(self, *_):
        pass


class MockModel(ThreadingHTTPServer):
    """A context manager. `reply` maps a request to (status, body) or (status, body, headers)."""

    request_queue_size = 1024

    def __init__(self, reply, latency=0.0, models=("mock",)):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.reply, self.latency, self.models = reply, latency, models
        self.requests, self.headers = [], []
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    @classmethod
    def answering(cls, answer, **options):
        """Answers with this content, or with what this function makes of the request."""

        def reply(request):
            return 200, completion(answer(request) if callable(answer) else answer, request["model"])

        return cls(reply, **options)

    def handle_error(self, *_):
        """Tests cut clients off on purpose."""

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()
