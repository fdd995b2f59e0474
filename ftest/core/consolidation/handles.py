"""The model's handles, which come and go, and the keys that entities keep."""

import re
from collections import Counter, defaultdict

from ftest.core.records.facts import USER

_NUMBERED = re.compile(r"([a-z]+)[_-]?\d+[a-z]?")
_REMEMBERED = 20  # of the entities that one handle meant before: a small model may call everybody e1


class Handles:
    def __init__(self) -> None:
        self._used: set[str] = set()  # as a key, ever
        self._merged: dict[str, str] = {}
        self._spares_tried: Counter[str] = Counter()
        self._keys: dict[str, str] = {}  # by the model's handle
        self._handles: defaultdict[str, list[str]] = defaultdict(list)  # the reverse
        self._prefixes: set[str] = set()
        self._displaced: dict[str, list[str]] = {}  # the keys that a reused handle meant before

    def begin_next(self, *, shared: bool) -> None:
        self._displaced = {}
        if not shared:
            self._keys, self._handles, self._prefixes = {}, defaultdict(list), set()

    def final(self, key: str) -> str:
        """What became of a key, after any merges."""
        while key in self._merged:
            key = self._merged[key]
        return key

    def key_of(self, handle: str) -> str | None:
        return self._keys.get(handle) or self._keys.get(handle.strip().casefold())

    def meanings(self, handle: str) -> list[str]:
        """What a handle means now, and then what it meant before."""
        if handle not in self._keys:
            return []
        return [self._keys[handle], *map(self.final, self._displaced.get(handle, [])[-_REMEMBERED:])]

    def by_key(self) -> dict[str, str]:
        return {key: handles[0] for key, handles in self._handles.items() if handles} | {USER: USER}

    def looks_like_one(self, text: str) -> bool:
        """Numbered as handles are here: `e7`, but not `B12`."""
        shape = _NUMBERED.fullmatch(text.strip().casefold())
        return shape is not None and (shape[1] in ("e", "entity") or shape[1] in self._prefixes)

    def fresh_key(self, handle: str) -> str:
        key = self._unused(handle)
        self._used.add(key)
        return key

    def point(self, handle: str, key: str) -> None:
        old = self._keys.get(handle)
        if old == key:
            return
        self._keys[handle] = key
        self._handles[key].append(handle)
        if shape := _NUMBERED.fullmatch(handle):
            self._prefixes.add(shape[1])
        if old is not None:
            self._handles[old].remove(handle)
        if old not in (None, USER):
            self._displaced.setdefault(handle, []).append(old)
            if not self._handles[old]:
                self.point(self._unused(handle), old)

    def merge(self, gone: str, kept: str) -> None:
        self._merged[gone] = kept
        for handle in self._handles.pop(gone, ()):
            self._keys[handle] = kept
            self._handles[kept].append(handle)

    def _unused(self, handle: str) -> str:
        """With a letter, because a model that counts on would take the next number for somebody new."""
        spare = handle
        while spare in self._used or spare in self._keys:
            number = self._spares_tried[handle]
            self._spares_tried[handle] += 1
            spare = f"{handle}{chr(98 + number % 25) * (1 + number // 25)}"
        return spare
