"""Raw replies on disk, one file each, so that no finished call is made twice."""

import hashlib
import json
import re
import tempfile
import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from weakref import WeakValueDictionary

from ftest.adapters.files.atomic import replace_file
from ftest.adapters.model.completion import Completion, is_completion
from ftest.core.errors import InputError, Warn

_ESCAPES = re.compile(r'(?:\\u[0-9a-fA-F]{4}|\\["\\/bfnrt])+')


def cache_keys(endpoint: str, request: Mapping[str, Any], repeat: int, retry: int = 0) -> list[str]:
    """The keys under which this request's reply may be found. A new reply is kept under the first.

    Earlier releases keyed a whole temperature as it was written, `0.0` or `0`.
    """
    spellings = [request]
    temperature = request.get("temperature")
    if isinstance(temperature, int | float) and temperature in range(100):
        spellings = [{**request, "temperature": kind(temperature)} for kind in (float, int)]
    sample = [repeat, retry] if retry else repeat  # a retry's request may equal the first
    keys = []
    for spelling in spellings:
        # Inner keys are not sorted: the order of a schema's properties is part of the prompt.
        text = json.dumps([endpoint, sample, sorted(spelling.items())])
        keys.append(hashlib.sha256(text.encode()).hexdigest())
    return keys


def erase_replies(folder: Path, is_secret: Callable[[str], bool]) -> None:
    """Delete each kept reply whose text gives a secret away. Raises InputError if one has to stay."""
    for path in folder.glob("*.reply"):
        try:
            text = path.read_text("utf-8", "replace")
            for _ in range(2):  # the answer is JSON within JSON
                text = _ESCAPES.sub(lambda escapes: json.loads(f'"{escapes[0]}"'), text)
            if is_secret(text):
                path.unlink()
        except FileNotFoundError:
            continue
        except OSError as error:
            raise InputError(
                f"{path}: cannot be erased, so nothing was forgotten: {error.strerror}"
            ) from None


class Cache:
    """Safe to share between threads. A reply that cannot be kept is a warning, and the run goes on."""

    def __init__(self, folder: Path, warn: Warn) -> None:
        self._folder, self._warn = folder, warn
        self._lock = threading.Lock()
        self._in_use: WeakValueDictionary[str, threading.Semaphore] = WeakValueDictionary()

    @contextmanager
    def reserved(self, key: str) -> Iterator[None]:
        """Equal requests take turns: of two replies only one could be kept, and a rerun would differ."""
        with self._lock:
            turn = self._in_use.setdefault(key, threading.Semaphore())
        with turn:
            yield

    def get(self, key: str) -> Completion | None:
        """A damaged entry is a miss."""
        try:
            entry = json.loads(self._path(key).read_bytes())
            body, seconds = entry["body"], float(entry["seconds"])
            rejected, unlisted = tuple(map(str, entry["rejected"])), entry["unlisted"] is True
        except (OSError, ValueError, TypeError, KeyError, RecursionError, OverflowError):
            return None
        if is_completion(body) and 0 <= seconds < 1e9:
            return Completion(body, seconds, rejected, unlisted)
        return None

    def prepare(self) -> None:
        """Raises InputError, before a call is paid for, if replies cannot be kept here."""
        try:
            self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            tempfile.TemporaryFile(dir=self._folder).close()
        except OSError as error:
            cause = "it is not a folder" if isinstance(error, FileExistsError) else error.strerror
            raise InputError(f"-cache: cannot write to {self._folder}: {cause}") from None

    def put(self, key: str, completion: Completion) -> None:
        try:
            entry = json.dumps(vars(completion))
            # Not synced: an entry lost in a crash is only a miss.
            replace_file(self._path(key), entry.encode(), synced=False)
        except (OSError, RecursionError) as error:
            cause = error.strerror if isinstance(error, OSError) else "a reply is nested too deeply"
            self._warn(f"replies are not being kept in {self._folder}: {cause}")

    def _path(self, key: str) -> Path:
        return self._folder / f"{key}.reply"  # not .json, which `run FOLDER` would take for a fixture
