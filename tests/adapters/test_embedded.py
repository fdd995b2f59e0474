"""The embedded model, on SmolLM2-360M, and its download from a stand-in hub on loopback."""

import hashlib
import json
import threading
import urllib.error
import urllib.request
from contextlib import closing
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from importlib.util import find_spec

import pytest

from ftest.adapters.model import embedded
from ftest.adapters.model.client import ModelClient
from ftest.core.errors import InputError
from ftest.core.reply.read import answer_text
from ftest.core.request.settings import ModelSettings
from tests.servers.small_models import gguf_path
from tests.support import MockModel, free_port, ftest, need

HELLO = [{"role": "user", "content": "Hello"}]
SCHEMA = {
    "type": "object",
    "properties": {"a": {"enum": ["b"]}},
    "required": ["a"],
    "additionalProperties": False,
}


def settings(model, **more):
    return ModelSettings(**{"model": str(model), "url": f"http://127.0.0.1:{free_port()}", **more})


@pytest.fixture
def _extra():
    need(find_spec("xllamacpp") and find_spec("huggingface_hub"), "needs the `local` extra")


@pytest.fixture
def small_model(_extra):
    try:
        return gguf_path("360M")
    except Exception as error:  # whatever keeps the model from being fetched
        need(False, f"needs SmolLM2-360M: {error}")


@pytest.fixture
def hub(_extra, tmp_path):
    """Serves the bytes in `.files` as the model hub would, and notes what is asked for."""

    class Handler(BaseHTTPRequestHandler):
        def do_HEAD(self):
            server.asked.append(self.path)
            data = server.files.get(self.path.partition("?")[0])
            self.send_response(404 if data is None else 200)
            self.send_header("X-Repo-Commit", "a" * 40)
            self.send_header("ETag", f'"{hashlib.sha256(data or b"").hexdigest()}"')
            self.send_header("Content-Length", str(len(data or b"")))
            self.end_headers()
            return data

        def do_GET(self):
            self.wfile.write(self.do_HEAD() or b"")

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.files, server.asked = {}, []
        server.env = {
            "HF_ENDPOINT": f"http://127.0.0.1:{server.server_port}",
            "HF_HOME": str(tmp_path),
            "HF_HUB_CACHE": str(tmp_path / "hub"),
            "HF_HUB_OFFLINE": "0",
            "HF_TOKEN": "",
            "no_proxy": "127.0.0.1",
        }
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        yield server
        server.shutdown()


def test_a_gguf_file_answers_quietly_and_is_not_loaded_for_a_cached_run(
    small_model, tmp_path, capfd, monkeypatch
):
    counts = []
    with closing(ModelClient(settings(small_model), tmp_path, progress=counts.append)) as client:
        reply = client.complete(HELLO, SCHEMA)
        assert client.drift() is None
    assert json.loads(answer_text(reply.body)) == {"a": "b"}
    assert 0 < counts[-1] <= reply.usage.completion_tokens
    assert capfd.readouterr() == ("", "")

    monkeypatch.delattr(embedded.EmbeddedModel, "start")
    assert ModelClient(settings(small_model), tmp_path).complete(HELLO, SCHEMA).body == reply.body


def test_the_port_is_on_loopback_and_needs_the_key(small_model):
    model = embedded.embedded_model(settings(small_model))
    address = model.start()
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    with pytest.raises(urllib.error.HTTPError, match="401"):
        direct.open(f"{address.base}/chat/completions", json.dumps({"messages": HELLO}).encode())
    model.stop()
    assert address.base.startswith("http://127.0.0.1:")


def test_a_hub_model_is_downloaded_once(hub):
    hub.files["/acme/tiny/resolve/main/q8/tiny.gguf"] = b"<html>"
    first = ftest("doctor", "-model", "hf:acme/tiny/q8/tiny.gguf", env=hub.env)
    assert (first.returncode, "tiny.gguf: not a GGUF file" in first.stderr) == (2, True)
    hub.asked.clear()
    assert "not a GGUF file" in ftest("doctor", "-model", "hf:acme/tiny/q8/tiny.gguf", env=hub.env).stderr
    assert not hub.asked


def test_a_hub_model_runs(hub, small_model):
    hub.files["/acme/tiny/resolve/main/tiny.gguf"] = small_model.read_bytes()
    done = ftest("doctor", "-json", "-model", "hf:acme/tiny/tiny.gguf", env=hub.env, timeout=600)
    assert [finding["verdict"] for finding in json.loads(done.stdout)["findings"]][:4] == ["yes"] * 4


def test_a_missing_hub_file_is_named(hub):
    done = ftest("doctor", "-model", "hf:acme/tiny/typo.gguf", env=hub.env)
    assert done.returncode == 2
    assert "hf:acme/tiny/typo.gguf: the model hub answered HTTP 404" in done.stderr


@pytest.mark.parametrize("name", ["hf:", "hf:acme/tiny", "hf:acme/tiny/README.md", "hf:acme/tiny/../x.gguf"])
def test_a_malformed_hub_name_is_refused(name):
    with pytest.raises(InputError, match="hf:OWNER/REPO/FILE"):
        ModelClient(settings(name))


@pytest.mark.usefixtures("_extra")
def test_a_damaged_file_is_named(tmp_path):
    (tmp_path / "cut.gguf").write_bytes(b"GGUF\3\0\0\0")
    with pytest.raises(InputError, match=r"cut\.gguf: llama\.cpp could not load"):
        ModelClient(settings(tmp_path / "cut.gguf")).complete(HELLO, None)


def test_without_the_extra_the_message_says_how_to_install_it(tmp_path, monkeypatch):
    monkeypatch.setattr(embedded, "find_spec", lambda _: None)
    (tmp_path / "a.gguf").write_bytes(b"GGUF")
    with pytest.raises(InputError, match=r'pip install "\.\[local\]"'):
        ModelClient(settings(tmp_path / "a.gguf")).complete(HELLO, None)


def test_a_gguf_name_that_is_no_file_must_be_the_servers():
    with MockModel.answering("fine", models=["served.gguf"]) as model:
        with closing(ModelClient(settings("served.gguf", url=model.url))) as client:
            assert answer_text(client.complete(HELLO, None).body) == "fine"
        for mistyped in (settings("typo.gguf", url=model.url), settings("typo.gguf")):
            with pytest.raises(InputError, match="no such file"):
                ModelClient(mistyped).complete(HELLO, None)
