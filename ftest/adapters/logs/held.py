"""Whether a set has a conversation already, though it may have been cut or read otherwise then."""

import json
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from hashlib import sha256

from ftest.adapters.logs.days import LoggedConversation
from ftest.core.records.fixture import Fixture, Turn

_SAME = "that the set already has"
_OTHER_LENGTH = "that the set has at another length"

_NUMBERED = re.compile(r" \(\d+\)$")
_WITHOUT_ID = re.compile(r"conversation-\d+")


class AlreadyImported:
    def __init__(self, fixtures: Iterable[Fixture]) -> None:
        self._by_name: dict[str, list[Fixture]] = defaultdict(list)
        self._by_turns: dict[bytes, list[Fixture]] = defaultdict(list)
        self._nameless_by_text: dict[str, list[Fixture]] = defaultdict(list)
        self._added: set[tuple[str, str, bytes]] = set()
        for fixture in fixtures:
            self._by_name[_NUMBERED.sub("", fixture.name)].append(fixture)
            self._by_turns[_digest(fixture.turns)].append(fixture)
            if _WITHOUT_ID.fullmatch(fixture.name) and not fixture.household:
                for text in _user_texts(fixture.turns):
                    self._nameless_by_text[text].append(fixture)

    def add(self, conversation: LoggedConversation) -> None:
        if conversation.id:
            self._added.add(_key(conversation))

    def holds(self, new: LoggedConversation) -> str:
        """How the set has it, in words for the report; empty if it is new."""
        if not new.id:
            return self._holds_nameless(new)
        if _key(new) in self._added:
            return _SAME
        # A log that begins later than the last one did may begin with what was a later day.
        named = self._named(f"{new.id} {new.today}") + ([] if new.goes_on else self._named(new.id))
        namesakes = [old for old in named if _may_be_of_one_user(old, new)]
        if any(_words(old.turns) == _words(new.turns) for old in namesakes):
            return _SAME
        uncut = [old for old in self._named(new.id) if new.goes_on and not old.household]
        if any(_is_retold(old, new) for old in namesakes) or any(_has_day(old, new) for old in uncut):
            return _OTHER_LENGTH
        return _OTHER_LENGTH if any(_has_among_others(old, new) for old in self._nameless_like(new)) else ""

    def _nameless_like(self, new: LoggedConversation) -> list[Fixture]:
        return self._nameless_by_text.get(max(_user_texts(new.turns), key=len), [])

    def _named(self, name: str) -> list[Fixture]:
        return self._by_name.get(_NUMBERED.sub("", name), [])

    def _holds_nameless(self, new: LoggedConversation) -> str:
        for old in self._by_turns.get(_digest(new.turns), []):
            if _may_be_of_one_user(old, new) and (not new.goes_on or old.today == new.today):
                return _SAME
        texts = _user_texts(new.turns)
        for old in self._nameless_like(new):
            is_part = new.household and texts <= _user_texts(old.turns)
            if is_part or (texts == _user_texts(old.turns) and old.today in (None, new.today)):
                return _OTHER_LENGTH
        return ""


def _may_be_of_one_user(old: Fixture, new: LoggedConversation) -> bool:
    return not old.household or not new.user or old.household == new.user


def _is_retold(old: Fixture, new: LoggedConversation) -> bool:
    """One has grown from the other, or has most of what the user says in it, on the same day."""
    if _words(old.turns[: len(new.turns)]) == _words(new.turns[: len(old.turns)]) and old.turns:
        return True
    before, now = _user_texts(old.turns), _user_texts(new.turns)
    if new.today and old.today == new.today:
        return 2 * len(before & now) > min(len(before), len(now)) or now <= before
    was_with_other_users = bool(new.user) and not old.household
    return now <= before and (was_with_other_users or not old.today or not new.today)


def _has_among_others(log: Fixture, new: LoggedConversation) -> bool:
    """Of a log that was read as one conversation, since its ids were not seen."""
    is_of_that_time = not log.today or not new.today or log.today <= new.today
    has_all = set(_words(new.turns)) <= set(_words(log.turns))
    return is_of_that_time and has_all and _user_texts(new.turns) < _user_texts(log.turns)


def _has_day(thread: Fixture, day: LoggedConversation) -> bool:
    """Of a thread that the set has in one piece: it has all of the day, or ends within it."""
    words, earlier = _words(day.turns), _words(thread.turns)
    ends_within = any(earlier[-length:] == words[:length] for length in range(1, len(words) + 1))
    return ends_within or _user_texts(day.turns) <= _user_texts(thread.turns)


def _user_texts(turns: Sequence[Turn]) -> set[str]:
    return {turn.text for turn in turns if turn.by_user}


def _words(turns: Sequence[Turn]) -> list[tuple[str, str]]:
    return [(turn.speaker, turn.text) for turn in turns]


def _digest(turns: Sequence[Turn]) -> bytes:
    return sha256(json.dumps(_words(turns)).encode()).digest()


def _key(conversation: LoggedConversation) -> tuple[str, str, bytes]:
    return conversation.name, conversation.household, _digest(conversation.turns)
