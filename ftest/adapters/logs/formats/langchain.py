"""LangChain's messages: `{type, data}`, `{lc, id, kwargs}` or `{type, content}`."""

from ftest.adapters.logs.formats.reading import Record, record_of, scalar

_KINDS = ("human", "ai", "system", "tool", "function", "chat")


def as_plain_message(record: Record) -> Record | None:
    """With a `role` and `content` of its own; None if it is not LangChain's."""
    path = record.get("id")
    if "lc" in record and isinstance(path, list) and path:
        written, fields = scalar(path[-1]), record_of(record.get("kwargs"))
    else:
        written, fields = scalar(record.get("type")), record_of(record.get("data"))
    kind = written.removesuffix("Chunk").removesuffix("Message").casefold()
    message = record | fields
    return {"role": kind} | message if kind in _KINDS and "content" in message else None
