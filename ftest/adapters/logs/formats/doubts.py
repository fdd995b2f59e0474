"""Keys that no reader uses, whose values show that some messages are not one conversation as they stand."""

import re
from collections import defaultdict
from functools import lru_cache

from ftest.adapters.logs.formats.reading import Record, first_of, scalar
from ftest.adapters.logs.messages import NONE, LogSettings, Piece
from ftest.core.errors import InputError

_MAY_BE_A_CONVERSATION = re.compile(r"(?:id|ticket|case|room|channel|number|phone|email)$")
_NO_CONVERSATION = re.compile(r"(?:call|message|parent|model|request|response|run|trace|turn)id$")
_MAY_BE_A_USER = re.compile(
    r"(?:user|customer|client|account|member|patient|contact|visitor|family|email|phone)(?:id|number|address)?$"
)
_PARENTS = ("parentid", "parent", "parentmessageid", "parentuuid", "parentmessageuuid")
_OWN_IDS = ("messageid", "id", "uuid")

_Thread = tuple[int | str, str, str]  # a row's place, conversation and user


class Doubts:
    """Is shown each row beside the record that it was read from, and raises InputError rather than guess."""

    def __init__(self, path: str, settings: LogSettings) -> None:
        self._path, self._settings = path, settings
        self._people = {
            key for rank in (*settings.names("household"), *settings.names("name")) for key in rank
        }
        self._values: dict[tuple[_Thread, str], set[str]] = defaultdict(set)
        self._repeating: set[tuple[_Thread, str]] = set()
        self._users: dict[tuple[_Thread, str], str] = {}
        self._ids: set[tuple[_Thread, str]] = set()
        self._followers: dict[tuple[_Thread, str, str], list[int]] = defaultdict(list)  # lines, by parent

    def check(self, row: Piece, record: Record) -> None:
        thread, role = (row.place, row.id, row.user), self._settings.role(row.messages[0].role)
        told = self._settings.columns
        if role == "user" and not row.user and "household" not in told and told.get("conversation") != NONE:
            self._ensure_one_user(thread, record, row.line)
        if not record.keys().isdisjoint(_PARENTS):
            self._ids.add((thread, first_of(record, _OWN_IDS)))
            if role in ("user", "assistant"):
                self._followers[thread, role, first_of(record, _PARENTS)].append(row.line)

    def ensure_one_conversation(self, row: Piece, record: Record) -> None:
        """A key such as `ticket_id`, whose value some messages share and others do not, may part them."""
        thread = (row.place, "", "")
        for key, written in record.items():
            if not _MAY_BE_A_CONVERSATION.search(key) or _NO_CONVERSATION.search(key) or key in self._people:
                continue
            if value := scalar(written):
                seen = self._values[thread, key]
                if value in seen:
                    self._repeating.add((thread, key))
                seen.add(value)
                if len(seen) > 1 and (thread, key) in self._repeating:
                    raise self._differing(row.line, key, "conversations", "-conversation-column")

    def ensure_no_edits(self) -> None:
        """Once every row is read: an edit, or a reply made again, has the parent of what it replaced."""
        linked = {
            thread
            for thread, role, parent in self._followers
            if role == "user" and parent and (thread, parent) in self._ids
        }
        for (thread, _, _), lines in self._followers.items():
            if thread in linked and len(lines) > 1:
                raise InputError(
                    f"{self._path}:{lines[1]}: this message has the parent of another, so the log keeps "
                    "edited branches, in a shape that is not known; remove those not shown or, if there are "
                    "none, the parent ids"
                )

    def _ensure_one_user(self, thread: _Thread, record: Record, line: int) -> None:
        for key in filter(_may_be_a_user, record):
            value = scalar(record[key])
            if value and key not in self._people and self._users.setdefault((thread, key), value) != value:
                raise self._differing(line, key, "users", "-household-column")

    def _differing(self, line: int, key: str, things: str, flag: str) -> InputError:
        return InputError(
            f"{self._path}:{line}: the messages differ in {key}; if that tells {things} apart, "
            f"give {flag} {key}, and otherwise {flag} {NONE}"
        )


@lru_cache(maxsize=1024)
def _may_be_a_user(key: str) -> bool:
    return bool(_MAY_BE_A_USER.search(key))
