"""The model's handles in one conversation, and the keys that they stand for."""

import re
from collections import defaultdict

from ftest.core.consolidation.roster import Roster
from ftest.core.records.facts import USER

_NUMBERED = re.compile(r"([a-z]+)[_-]?\d+[a-z]?")
_REMEMBERED = 20  # of the entities that one handle meant before: a small model may call everybody e1


class Handles:
    """It holds those that the model has given or been shown here. `user` means whoever is speaking."""

    def __init__(self, roster: Roster) -> None:
        self.speaker = USER
        self.moves = 0  # how often a handle has come to mean somebody else
        self._roster = roster
        self._keys: dict[str, str] = {}  # by handle
        self._handles: defaultdict[str, list[str]] = defaultdict(list)  # by key
        self._displaced: defaultdict[str, list[str]] = defaultdict(list)  # what a reused handle meant before
        self._prefixes = {"e", "entity"}  # of numbered handles

    def key_of(self, handle: str) -> str | None:
        plain = handle.strip().casefold()
        return self._still_known(self.speaker if plain == USER else self._keys.get(plain))

    def meant_before(self, handle: str) -> list[str]:
        """Those from whom this handle was taken, the latest last."""
        return list(filter(None, map(self._still_known, self._displaced.get(handle, [])[-_REMEMBERED:])))

    def offer(self, key: str) -> str:
        """The handle under which the model would be shown this entity."""
        entry = self._roster.known.get(key)
        if entry is None:
            return key
        for former_key in (key, *entry.joined):
            if self._handles.get(former_key):
                return self._handles[former_key][0]
        free = (handle for handle in entry.handles if self.key_of(handle) is None)
        return next(free, None) or self._roster.spare(key)

    def show(self, key: str) -> str:
        """That handle, which from now on means this entity."""
        handle = self.offer(key)
        if handle != USER:
            self.point(handle, key)
        return handle

    def point(self, handle: str, key: str) -> None:
        """From now on the handle means this entity. One that is left with no handle gets a spare one."""
        old = self.key_of(handle)
        if old == key:
            return
        if handle in self._keys:
            self._handles[self._keys[handle]].remove(handle)
        self._keys[handle] = key
        self._handles[key].append(handle)
        if shape := _NUMBERED.fullmatch(handle):
            self._prefixes.add(shape[1])
        self._keep(handle, key, old)
        if old:
            self.moves += 1
        if old and old != USER:
            self._displaced[handle].append(old)
            if not self._roster.known[old].handles:
                self.point(self._roster.spare(handle), old)

    def is_numbered(self, text: str) -> bool:
        """As handles are here: `e7`, but not `B12`."""
        shape = _NUMBERED.fullmatch(text.strip().casefold())
        return shape is not None and shape[1] in self._prefixes

    def _keep(self, handle: str, key: str, old: str | None) -> None:
        """Store it for later conversations, unless it is the main handle of one who was not shown."""
        holder = self._roster.key_of(handle)
        if holder == key:
            return
        if holder in (None, old) or self._roster.known[holder].handles[0] != handle:
            self._roster.give_handle(handle, key)
        elif key != USER and self._roster.key_of(key) is None:
            self._roster.give_handle(key, key)

    def _still_known(self, key: str | None) -> str | None:
        final = key and self._roster.final(key)
        return final if final == USER or final in self._roster.known else None
