"""ChatGPT's export: a `mapping` of nodes, each with its `parent` and `message`."""

import re

from ftest.adapters.logs.formats.reading import LogReading, Record, record_of, scalar
from ftest.adapters.logs.formats.trees import shown_branch
from ftest.adapters.logs.messages import Message, Piece

# Between private-use characters: a name, a link with its title, or a citation or widget, which has no words.
_MARKUP = re.compile(
    r'\ue200entity\ue202\["[^"]*", ?"(?P<name>[^"]*)"[^\ue200\ue201]*\ue201'
    r"|\ue200(?:url|link_title)\ue202(?P<title>[^\ue200-\ue202]*+)[^\ue200\ue201]*\ue201"
    r"| (?=\ue200(?:file)?cite)|\ue200[^\ue200\ue201]*\ue201|[\ue200-\ue206]| ?【[\d:]+†[^【】]*】"
)


def fits(record: Record) -> bool:
    return isinstance(record.get("mapping"), dict)


def read(record: Record, reading: LogReading) -> Piece:
    nodes = {name: _node(record_of(node)) for name, node in record["mapping"].items()}
    messages = []
    for node in shown_branch(reading, nodes, "parent", scalar(record.get("currentnode"))):
        if "content" not in node:
            continue
        role = scalar(record_of(node.get("author")).get("role"))
        if role in ("user", "assistant") and not is_shown(node):
            reading.left_out["hidden message", ""] += 1
            continue
        text = reading.text(node["content"])
        if role == "assistant":
            text = _MARKUP.sub(lambda found: found["name"] or found["title"] or "", text).strip()
        messages.append(Message(role, text, scalar(node.get("createtime"))))
    return reading.whole(record, messages)


def _node(node: Record) -> Record:
    return record_of(node.get("message")) | {"parent": node.get("parent")}


def is_shown(message: Record) -> bool:
    """A message to `bio`, for one, is a note in ChatGPT's own memory."""
    about = record_of(message.get("metadata"))
    return (
        message.get("recipient") in (None, "all")
        and message.get("channel") != "analysis"
        and not about.get("isvisuallyhiddenfromconversation")
        and not about.get("isthinkingpreamblemessage")
    )
