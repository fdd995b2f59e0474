"""What every reader of a log yields, and the names under which logs keep it."""

import re
import unicodedata
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import tzinfo
from functools import lru_cache
from typing import Literal, NamedTuple

Role = Literal["user", "assistant", "system", "tool"]
Field = Literal["conversation", "role", "text", "date", "household", "name"]

NONE = "none"
"""In place of a column's name: the log has no such column."""

ANY_OTHER = "*"
"""In place of a role: every one that is not known."""

NEWEST_FIRST, OLDEST_FIRST = "newest-first", "oldest-first"

LeftOut = Counter[tuple[str, str]]
"""How many there were of each thing, by its noun and the words that follow the noun."""


class Message(NamedTuple):
    role: str
    text: str
    date: str = ""
    name: str = ""  # of whoever speaks


class Piece(NamedTuple):
    """As much of a conversation as one row or record holds.

    A `whole` one is the conversation, in its order. A `row` is one message, whose fellows may stand anywhere
    in its place. A `request` may repeat what earlier ones of its session held.
    """

    kind: Literal["whole", "row", "request"]
    line: int
    messages: Sequence[Message]
    id: str = ""  # the conversation's, if the log gives one
    user: str = ""
    date: str = ""  # stands in for those of the messages
    place: int | str = 0  # within which the id is unique: the list that holds a row, a request's account
    reply: Sequence[Message] = ()  # to a request
    sure_of_id: bool = True  # false where the id may have been made up for this one request


@dataclass(frozen=True)
class LogSettings:
    """What the user has said of a log, where its own words do not settle it."""

    columns: Mapping[Field, str] = field(default_factory=dict)
    roles: Mapping[str, Role] = field(default_factory=dict)  # by `plain` spelling
    date_order: str | None = None
    zone: tzinfo | None = None
    encoding: str | None = None
    order: str | None = None  # of messages whose times do not tell

    def names(self, wanted: Field) -> tuple[tuple[str, ...], ...]:
        """The `plain` names that a column or key may have, in ranks. A better rank wins."""
        given = self.columns.get(wanted)
        if given is None:
            return _USUAL_NAMES[wanted]
        return () if given == NONE else ((plain(given),),)

    def role(self, written: str) -> Role | None:
        word = plain(written)
        return self.roles.get(word) or _USUAL_ROLES.get(word) or self.roles.get(ANY_OTHER)

    def is_a_name(self, role: str) -> bool:
        """Whether a user's role says who speaks: it is no usual word, nor the one word given for the user."""
        return not is_usual_role(role) and [plain(role)] != [
            word for word, meant in self.roles.items() if meant == "user"
        ]


def is_usual_role(written: str) -> bool:
    return plain(written) in _USUAL_ROLES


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
        "timestamp datetime date createdat created createtime sentat sent datesent startedat ts",
        "sentdate starttime",
        "time",
    ),
    "household": _ranks(
        "household householdid", "enduser enduserid", "userid customerid", "user senderid authorid"
    ),
    "name": _ranks("speakername sendername authorname username", "name", "speaker sender author"),
}

_ROLE_WORDS: dict[Role, str] = {
    "user": "user human customer client visitor prompter me inbound incoming",
    "assistant": "assistant gpt chatgpt ai bot chatbot model agent bard bing claude outbound outgoing "
    "outboundapi outboundcall outboundreply",
    "system": "system developer",
    "tool": "tool function functioncall functionresponse toolcall toolresponse observation ipython",
}
_USUAL_ROLES = {word: role for role, words in _ROLE_WORDS.items() for word in words.split()}
