"""A household's Store, kept in step with its file, which other threads and processes write to as well."""

import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

from ftest.adapters.files.household_file import Change, HouseholdFile, Kind, Revision, StoredRecord
from ftest.adapters.files.ontologies import load_ontology
from ftest.adapters.files.snapshots import ensure_whole, read_stored, stored_json
from ftest.adapters.model.cache import erase_replies
from ftest.core.consolidation.erasure import Erasure
from ftest.core.consolidation.history import without_words
from ftest.core.consolidation.store import Store
from ftest.core.errors import InputError
from ftest.core.graph.changes import GraphUpdate, part_of
from ftest.core.records.facts import USER
from ftest.core.records.memory import Fact, FlaggedGap, Known, Memory, Snapshot
from ftest.core.records.ontology import BUILT_IN, Ontology
from ftest.runner.missed_retractions import keep_missed, missed_retractions

_SOMEBODY_FORGOTTEN = "?"


class KeptMemory:
    """`store` and `file` are used inside `reading` or `writing`. Neither may last through a model's call."""

    def __init__(self, path: str, ontology: Ontology | None, name: str | None, *, create: bool) -> None:
        """An `ontology` or a `name` is kept in the file, for whoever opens it without one."""
        self.file = HouseholdFile(path, create=create)
        self.generation = 0  # rises when what a conversation holds of the store is no longer to be trusted
        self.erasures: list[Erasure] = []  # of this process, which an assistant's next words may repeat
        self._lock = threading.RLock()
        self._revision: Revision | None = None
        self._erases = False
        try:
            self._open(ontology, name)
        except BaseException:
            self.file.close()
            raise

    def close(self) -> None:
        with self._lock:
            self.file.close()

    @contextmanager
    def reading(self) -> Iterator[Store]:
        with self._lock, self.file.transaction(writes=False):
            self._catch_up()
            yield self.store

    @contextmanager
    def writing(self) -> Iterator[Store]:
        """Whatever changes in the store is on disk when this ends. After a failure it is read again."""
        with self._lock:
            try:
                with self.file.transaction(writes=True):
                    self._erases = False
                    self._catch_up()
                    yield self.store
                    self._save()
                self.file.compact()
            except BaseException:
                self._revision = None
                self.generation += 1
                raise

    def memory(self) -> Memory:
        with self.reading() as store:
            return replace(store.memory(), household=self.name)

    def use_cache(self, folder: Path) -> None:
        """Its replies are then erased with the rest, whichever process forgets."""
        with self.writing():
            folders = [*(self.file.setting("caches") or ()), os.path.abspath(folder)]
            self.file.set("caches", list(dict.fromkeys(folders)))

    def erase_words(self, erasure: Erasure, asked_in: str = "", asked_at: int = 0) -> list[str]:
        """While `writing`: the turns and cached replies that told what has just left the store.

        If a turn asked for it, those that wait behind that one were said afterwards, and stay. Gives a
        warning for each turn that is erased before it was ever extracted.
        """
        warnings = []
        for name in self.store.conversations:
            turns = self.file.conversation(name).turns
            for position, turn in enumerate(without_words(name, turns, erasure)):
                is_unextracted = turn.by_user and not turns[position].recorded
                waits = is_unextracted and name == asked_in and position > asked_at
                if turn == turns[position] or waits:
                    continue
                self.file.put_turn(name, position, turn)
                if is_unextracted:
                    warnings.append(
                        f"a failed turn of {name} told of it, and is erased with whatever else it told"
                    )
        for key in self.file.speakers():
            now = self.store.roster.final(erasure.rekeyed.get(key, key))
            is_known = now == USER or now in self.store.roster.known
            self.file.rename_speaker(key, now if is_known else _SOMEBODY_FORGOTTEN)
        keep_missed(self.file, self.store, missed_retractions(self.file), erasure)
        for folder in self.file.setting("caches") or ():
            erase_replies(Path(folder), erasure.is_in)
        self.erasures.append(erasure)
        self.generation += 1
        self._erases = True
        return warnings

    def update_since(self, given: tuple[int, str] | None) -> GraphUpdate:
        """For a graph that was brought to that revision, if to any."""
        revision = given and Revision(*given)
        with self.reading() as store:
            changes = None if revision is None else self.file.changes_since(revision)
            is_whole = changes is None or not set(changes) <= {"added"}
            if revision is None or is_whole:
                memory = store.memory()
            else:
                records = self.file.records_since(revision.number)
                keys = [record.key for record in records if record.kind != "fact"]
                memory = part_of(store, keys, [int(key) for kind, key, _ in records if kind == "fact"])
            return GraphUpdate(self.file.revision(), replace(memory, household=self.name), is_whole)

    def _open(self, ontology: Ontology | None, name: str | None) -> None:
        with self.file.transaction(writes=False):
            self.id: str = self.file.setting("id")
            stored_name, stored = self.file.setting("name"), self.file.setting("ontology")
        self.name: str = name or stored_name or Path(self.file.path).stem
        if ontology is None and stored not in (None, BUILT_IN):
            ontology = read_stored(Ontology, stored, f"{self.file.path}: the household's ontology")
        self.ontology = ontology or load_ontology(stored)
        with self.reading():  # a damaged file is refused before anything is written to it
            kept = BUILT_IN if self.ontology.source == BUILT_IN else stored_json(self.ontology)
        if (self.name, kept) != (stored_name, stored):
            with self.writing():
                self.file.set("name", self.name)
                self.file.set("ontology", kept)
        self.file.compact()  # a kill may have come between an erasure and this

    def _catch_up(self) -> None:
        """With what other processes have written."""
        known, self._revision = self._revision, None
        changes = None if known is None else self.file.changes_since(known)
        if known is None or changes is None or "erased" in changes:
            self.store: Store = Store(self.ontology, self._snapshot())
            self.generation += 1
        else:
            self.store.conversations += self.file.conversation_names(after=len(self.store.conversations))
            self.store.has_first_speaker = bool(self.file.setting("has first speaker"))
            if changes:
                self.store.take_over(*self._read(self.file.records_since(known.number)))
        self._revision = self.file.revision()

    def _snapshot(self) -> Snapshot:
        known, facts, gaps = self._read(self.file.records_since(0))
        snapshot = Snapshot(
            tuple(self.file.conversation_names()),
            tuple(sorted(filter(None, known.values()), key=lambda entry: entry.arrival)),
            {fact_id: fact for fact_id, fact in facts.items() if fact},
            tuple(gap for of_one in gaps.values() for gap in of_one),
            self.file.path,
            bool(self.file.setting("has first speaker")),
        )
        ensure_whole(snapshot, f"{self.file.path}: the household")
        return snapshot

    def _read(
        self, records: list[StoredRecord]
    ) -> tuple[dict[str, Known | None], dict[int, Fact | None], dict[str, list[FlaggedGap]]]:
        known: dict[str, Known | None] = {}
        facts: dict[int, Fact | None] = {}
        gaps = {}
        what = f"{self.file.path}: the household"
        for kind, key, body in records:
            if kind == "entity":
                known[key] = None if body is None else read_stored(Known, body, what)
            elif kind == "fact" and key.isdecimal():
                facts[int(key)] = None if body is None else read_stored(Fact, body, what)
            elif kind == "gaps" and isinstance(body, list | None):
                gaps[key] = [read_stored(FlaggedGap, gap, what) for gap in body or ()]
            else:
                raise InputError(f"{what} is damaged: it has a record of no known kind")
        return known, facts, gaps

    def _save(self) -> None:
        change: Change = "erased" if self._erases else "added"
        records = []
        for record in self._changed_records():
            old = self.file.record(record.kind, record.key)
            if record.body != old:
                records.append(record)
                if change == "added" and _is_reshaped(record.kind, old, record.body):
                    change = "reshaped"
        self.file.set("has first speaker", self.store.has_first_speaker)
        if records or self._erases:
            self._revision = self.file.add_revision(records, change)
        self.store.clear_changes()

    def _changed_records(self) -> Iterator[StoredRecord]:
        roster, ledger, gaps = self.store.roster, self.store.facts.ledger, self.store.gaps
        for key in sorted(roster.changed):
            yield StoredRecord("entity", key, stored_json(roster.known[key]) if key in roster.known else None)
        for fact_id in sorted(ledger.changed):
            body = stored_json(ledger[fact_id]) if fact_id in ledger.entries else None
            yield StoredRecord("fact", str(fact_id), body)
        for key in sorted(gaps.changed):
            yield StoredRecord("gaps", key, list(map(stored_json, gaps.of(key).values())) or None)


def _is_reshaped(kind: Kind, old: Any, new: Any) -> bool:
    """Whether a graph would keep a stale node or edge, if it were only given the new record."""
    if old is None or new is None:
        return old is not None
    if kind == "entity":
        return bool(old["entity"]["type"] != new["entity"]["type"])
    if kind == "fact":
        has_another_successor = old.get("superseded_by") not in (None, new.get("superseded_by"))
        return has_another_successor or any(
            old[part] != new[part] for part in ("canonical", "conversation", "turn")
        )
    return False
