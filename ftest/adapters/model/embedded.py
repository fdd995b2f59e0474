"""A GGUF model that ftest serves for itself, with llama.cpp on a loopback port."""

import os
import re
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path

from ftest.adapters.model.address import Address
from ftest.adapters.model.llama_process import LlamaProcess
from ftest.core.errors import EndpointError, InputError
from ftest.core.request.settings import ModelSettings

PROMPT_TOKENS = 6144
MAX_SLOT_TOKENS = 32768
MAX_SLOTS = 4
MEMORY_PER_SLOT = 6 * 2**30  # a slot's own context can take 2 GB

_HUB_NAME = re.compile(
    r"hf:(?P<repository>\w[\w.-]*/\w[\w.-]*)/(?P<file>(?:\w[^/\\]*/)*\w[^/\\]*\.(?i:gguf))"
)
_INSTALL = 'an embedded model needs the `local` extra: in a clone of ftest, run pip install ".[local]"'


def embedded_model(settings: ModelSettings) -> "EmbeddedModel | None":
    """None if the name is for a server, whose ids may end in .gguf too."""
    name = settings.model
    if name.startswith("hf:"):
        if not _HUB_NAME.fullmatch(name):
            raise InputError(f"-model {name}: a model on the hub is written hf:OWNER/REPO/FILE.gguf")
        return EmbeddedModel(settings, None)
    path = os.path.expanduser(name)
    if name.lower().endswith(".gguf") and os.path.isfile(path):
        return EmbeddedModel(settings, Path(path).resolve())
    return None


class EmbeddedModel:
    """A model file, or with no `path` one on the hub. Nothing is fetched or loaded until `start`."""

    def __init__(self, settings: ModelSettings, path: Path | None) -> None:
        self._settings, self._path = settings, path
        self._server: LlamaProcess | None = None
        self._slots = _slot_count(settings.jobs)
        self._free_slots = threading.Semaphore(self._slots)
        # For the cache: another file put under the same name is another model.
        self.identity = settings.model
        if path:
            status = path.stat()
            self.identity = f"{path} {status.st_size} {status.st_mtime_ns}"

    def start(self) -> Address:
        """Loads the model, and gives the address that serves it until `stop`."""
        if not find_spec("xllamacpp") or not (self._path or find_spec("huggingface_hub")):
            raise InputError(_INSTALL)
        path = self._path or _download(self._settings.model)
        _check_is_gguf(path)
        slot_tokens = min(PROMPT_TOKENS + self._settings.max_tokens, MAX_SLOT_TOKENS)
        self._server = LlamaProcess()
        try:
            return self._server.serve(path, self._slots, slot_tokens)
        except BaseException:
            self.stop()
            raise

    @contextmanager
    def slot(self) -> Iterator[None]:
        """Waits for room for one more request. If llama.cpp has crashed, that is the request's error."""
        assert self._server
        with self._free_slots:
            self._server.ensure_not_crashed()  # another program may have its port by now
            try:
                yield
            except EndpointError:
                self._server.ensure_not_crashed()
                raise

    def stop(self) -> None:
        if self._server:
            self._server.stop()


def _slot_count(jobs: int) -> int:
    """How many requests to serve at once: as many as the jobs, if the machine's memory allows."""
    try:
        memory = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES")
    except (AttributeError, ValueError, OSError):
        return 1
    return max(1, min(jobs, MAX_SLOTS, memory // MEMORY_PER_SLOT))


def _download(name: str) -> Path:
    """The hub's own client keeps the file and shows the progress bar. One it has is not asked for again."""
    found = _HUB_NAME.fullmatch(name)
    assert found
    os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    try:
        kept = try_to_load_from_cache(found["repository"], found["file"])
        return Path(kept if isinstance(kept, str) else hf_hub_download(found["repository"], found["file"]))
    except Exception as error:  # the hub's errors share no base class
        response = getattr(error, "response", None) or getattr(error.__cause__, "response", None)
        status = getattr(response, "status_code", None)
        if status in (401, 403, 404):
            hint = "check the spelling; a gated or private model needs HF_TOKEN"
            raise InputError(f"-model {name}: the model hub answered HTTP {status}; {hint}") from None
        cause = " ".join(str(error.__cause__ or error).split())[:200]
        raise EndpointError(f"could not download {name}: {cause}", down=True) from None


def _check_is_gguf(path: Path) -> None:
    try:
        with path.open("rb") as file:
            magic = file.read(4)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None
    if magic != b"GGUF":
        raise InputError(f"{path}: not a GGUF file; its download may be unfinished")
