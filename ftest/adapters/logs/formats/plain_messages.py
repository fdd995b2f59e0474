"""A message that has a role and its words: OpenAI's, Anthropic's, Gemini's, ShareGPT's and their like."""

from ftest.adapters.logs.formats import chatgpt, langchain
from ftest.adapters.logs.formats.reading import LogReading, Record, record_of, scalar
from ftest.adapters.logs.messages import NONE, Message

_CALLS = ("toolcalls", "functioncall", "callid")
# The items of OpenAI's Responses that are no messages, by how their types end.
_OTHER_ITEMS = (
    "reasoning",
    "_call",
    "_output",
    "_reference",
    "_tools",
    "_request",
    "_response",
    "compaction",
)


def read_messages(record: Record, reading: LogReading) -> list[Message]:
    """One message, or both of a ShareGPT pair. Raises InputError for a record that is neither."""
    if "role" in record_of(record.get("author")) and not chatgpt.is_shown(record):
        return [Message("tool", "")]
    role = _role(record, reading)
    if not role:
        if "human" in record and "assistant" in record:
            return [Message(side, reading.text(record[side])) for side in ("human", "assistant")]
        if scalar(record.get("type")).endswith(_OTHER_ITEMS):
            return [Message("tool", "")]
        record = langchain.as_plain_message(record_of(record.get("message")) or record) or record
        role = _role(record, reading)
    contents = _contents(record, reading)
    text = reading.text(next(filter(None, contents), record.get("refusal") or record.get("audio")))
    if not text and any(record.get(key) for key in _CALLS):
        return [Message("tool", "")]
    if not role:
        raise reading.refusal(_why_unknown(record, has_text=bool(contents)))
    name = scalar(record_of(record.get("author")).get("name")) or reading.field(record, "name")
    return [Message(role, text, reading.field(record, "date"), name)]


def _role(record: Record, reading: LogReading) -> str:
    if reading.settings.columns.get("role") == NONE:
        return "user"
    values = (record[key] for rank in reading.settings.names("role") for key in rank if key in record)
    roles = (scalar(record_of(value).get("role") if isinstance(value, dict) else value) for value in values)
    return next(filter(None, roles), "")


def _contents(record: Record, reading: LogReading) -> list[object]:
    return [record[key] for rank in reading.settings.names("text") for key in rank if key in record]


def _why_unknown(record: Record, *, has_text: bool) -> str:
    cause = 'this is neither a conversation with "messages", nor a message with a role'
    if not record:
        return f"{cause} (it is not an object, or is empty)"
    cause += f" (its keys are {', '.join(list(record)[:12])})"
    strings = sum(isinstance(value, str) for value in record.values())
    if has_text:
        return f"{cause}; name the role's key with -role-column, or give {NONE} if it is always the user"
    if strings and strings == len(record):
        return f"{cause}; if it is one message, name its keys with -role-column and -text-column"
    return cause
