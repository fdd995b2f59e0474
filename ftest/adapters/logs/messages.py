"""What every reader of a log yields, and the names under which logs keep it."""

import re
import unicodedata
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import tzinfo
from functools import lru_cache
from typing import Literal, NamedTuple

Role = Literal["user", "assistant", "system", "tool"]
Field = Literal["conversation", "role", "text", "date"]

NONE = "none"
"""In place of a column's name: the log has no such column."""

ANY_OTHER = "*"
"""In place of a role: every one that is not known."""

LeftOut = Counter[tuple[str, str]]
"""How many there were of each thing, by its noun and the words that follow the noun."""


class Message(NamedTuple):
    line: int
    conversation: str  # the same for the messages of one conversation, wherever they stand in the file
    id: str  # the conversation's, if the log gives one
    role: str
    text: str
    date: str


@dataclass(frozen=True)
class LogSettings:
    """What the user has said of a log, where its own words do not settle it."""

    columns: Mapping[Field, str] = field(default_factory=dict)
    roles: Mapping[str, Role] = field(default_factory=dict)  # by `plain` spelling
    date_order: str | None = None
    zone: tzinfo | None = None
    encoding: str | None = None

    def names(self, wanted: Field) -> tuple[tuple[str, ...], ...]:
        """The `plain` names that a column or key may have, in ranks. A better rank wins."""
        given = self.columns.get(wanted)
        if given is None:
            return _USUAL_NAMES[wanted]
        return () if given == NONE else ((plain(given),),)

    def role(self, written: str) -> Role | None:
        word = plain(written)
        return self.roles.get(word) or _USUAL_ROLES.get(word) or self.roles.get(ANY_OTHER)


@lru_cache(maxsize=1024)
def plain(name: str) -> str:
    """`Conversation ID`, `conversation_id` and `conversationId` are one name, and so is `Date (UTC)` Date."""
    name = unicodedata.normalize("NFKC", name)
    return re.sub(r"\(.*\)\s*$|[\W_]", "", name).casefold() or name.strip()


def _ranks(*ranks: str) -> tuple[tuple[str, ...], ...]:
    return tuple(tuple(rank.split()) for rank in ranks)


_USUAL_NAMES: dict[Field, tuple[tuple[str, ...], ...]] = {
    "conversation": _ranks(
        "conversationid convid",
        "conversation chatid chat threadid thread sessionid session dialogueid dialogid dialogue dialog",
        "id uuid customid",
    ),
    "role": _ranks("role authorrole senderrole sendertype", "speaker sender from author direction"),
    "text": _ranks("text content message messagetext messagecontent body utterance msg", "value parts"),
    "date": _ranks(
        "timestamp datetime date createdat created createtime sentat sent datesent startedat ts", "time"
    ),
}

_ROLE_WORDS: dict[Role, str] = {
    "user": "user human customer client visitor prompter me inbound incoming",
    "assistant": "assistant gpt chatgpt ai bot chatbot model agent bard bing claude outbound outgoing",
    "system": "system developer",
    "tool": "tool function functioncall functionresponse toolcall toolresponse observation ipython",
}
_USUAL_ROLES = {word: role for role, words in _ROLE_WORDS.items() for word in words.split()}
