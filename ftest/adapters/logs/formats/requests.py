"""Logs of calls to a model, such as LiteLLM's, Langfuse's or a proxy's: a request, and perhaps its reply."""

import json
from contextlib import suppress

from ftest.adapters.files.jsonc import is_too_deep
from ftest.adapters.logs.formats.plain_messages import read_messages
from ftest.adapters.logs.formats.reading import LogReading, Record, record_of, records_of, scalar
from ftest.adapters.logs.messages import Message, Piece
from ftest.adapters.logs.sessions import SIDE_CALL
from ftest.core.errors import InputError

_ENVELOPES = ("request", "requestbody", "proxyserverrequest", "body", "input")
_HISTORIES = ("messages", "contents", "input")
_REPLIES = ("response", "responsebody", "output", "preferredoutput")
_REPLY_KEYS = {"choices", "candidates", "message", "messages", "output", "role", "body"}
_NO_CHAT = ("embedding", "image", "moderation", "rerank", "speech", "transcription")  # LiteLLM's call types
_STEPS = ("SPAN", "EVENT", "TOOL", "RETRIEVER", "EMBEDDING", "GUARDRAIL", "EVALUATOR")  # of a Langfuse trace


def fits(record: Record) -> bool:
    if "role" in record:
        return False
    request = _request(record)
    is_call = "calltype" in record or ("input" in record and "output" in record and "sessionid" in record)
    if is_call or (isinstance(request.get("input"), str) and "model" in request):
        return True
    is_logged = "request" in record or any(key in record for key in _REPLIES)
    return is_logged and isinstance(_history(request), list)


def read(record: Record, reading: LogReading) -> Piece:
    request = _request(record)
    is_step = "traceid" in record and record.get("type") in _STEPS
    history = _history(request)
    if is_step or not history or any(kind in scalar(record.get("calltype")) for kind in _NO_CHAT):
        reading.left_out["request", "with no messages"] += 1
        return Piece("request", reading.line, [])
    messages = _messages(history, "user", reading)
    if any(message.text == "redacted-by-litellm" for message in messages):
        raise reading.refusal("LiteLLM logged this without its messages (turn_off_message_logging)")
    if any(one.text.startswith("### Task:") and "<chat_history>" in one.text for one in messages[-1:]):
        reading.left_out[SIDE_CALL] += 1  # Open WebUI's, for a title, tags or a search
        return Piece("request", reading.line, [])
    about = _about(request)
    session = reading.field(about, "conversation", ranks=2) or scalar(about.get("litellmsessionid"))
    reply = _reply_in(record, reading, is_due=bool(session) or "messages" not in record)
    if request.get("previousresponseid") and reply and not session:
        raise reading.refusal(
            "this request goes on from a stored response, and has no session; "
            "name its key with -conversation-column"
        )
    piece = Piece(
        "request" if session or reply or "customid" not in record else "whole",
        reading.line,
        messages,
        session or reading.field(about, "conversation"),
        reading.field(about, "household"),
        reading.field(about, "date"),
        reply=[] if reply == messages[-1:] else reply,
        sure_of_id=bool(session),
    )
    return _as_litellm_means_it(piece, about, reading) if "calltype" in record else piece


def _as_litellm_means_it(piece: Piece, about: Record, reading: LogReading) -> Piece:
    """It makes up a session for a call with none. Its `user` is whose key paid, perhaps for everybody."""
    user = reading.field(about, "household", ranks=3) or scalar(about.get("userapikeyenduserid"))
    account = scalar(about.get("user") or about.get("userapikeyuserid"))
    return piece._replace(user=user, place=account, sure_of_id=False)


def _about(request: Record) -> Record:
    metadata = record_of(_decoded(request.get("metadata")))
    return metadata | {key: value for key, value in request.items() if value}


def _reply_in(record: Record, reading: LogReading, *, is_due: bool) -> list[Message]:
    """Beside a plain conversation, an `output` may be anything, such as a label."""
    try:
        return _reply(next((record[key] for key in _REPLIES if record.get(key)), None), reading)
    except InputError:
        if is_due:
            raise
        reading.left_out["output", "of no known shape"] += 1
        return []


def decoded_messages(value: object, role: str, reading: LogReading) -> list[Message]:
    """Of a list of messages, which may be written as a string of JSON."""
    return _messages(_decoded(value), role, reading) if value else []


def _request(record: Record) -> Record:
    """What was sent, with what the log says around it."""
    for key in _ENVELOPES:
        inner = record_of(_decoded(record.get(key)))
        inner = record_of(_decoded(inner.get("body"))) or inner
        if any(inner.get(history) for history in _HISTORIES):
            around = {name: one for name, one in record.items() if one and name not in _HISTORIES}
            return inner | around
    return record


def _history(request: Record) -> object:
    return next(filter(None, (_decoded(request.get(key)) for key in _HISTORIES)), None)


def _messages(value: object, role: str, reading: LogReading) -> list[Message]:
    if isinstance(value, str):
        return [Message(role, value.strip())]
    records = records_of(value if isinstance(value, list) else [value])
    return [message for record in records for message in read_messages(record, reading)]


def _reply(written: object, reading: LogReading) -> list[Message]:
    value = _decoded(written)
    reply = record_of(value)
    if not value or (reply.get("error") and not reply.get("choices")):
        return []
    if isinstance(written, str) and written.startswith(("data: ", "event: ")):
        raise reading.refusal("the reply was logged as a stream of events; log the whole reply")
    if isinstance(written, str) and isinstance(value, dict) and not reply.keys() & _REPLY_KEYS:
        value = written  # the model answered in JSON
    if not isinstance(value, dict):
        return _after_the_user(_messages(value, "assistant", reading), reading)
    for key in ("choices", "candidates"):
        if key in reply:
            first = next(iter(records_of(reply[key])), {})
            return _reply(first.get("message") or first.get("content") or first.get("text"), reading)
    if "role" in reply or "lc" in reply or reply.get("type") == "ai":
        return read_messages(reply, reading)
    for key in ("body", "output", "message", "messages", "content", "text"):
        if key in reply:
            return _reply(reply[key], reading)
    if reply.keys() <= {"status", "statuscode", "headers", "usage"}:
        return []
    raise reading.refusal(f"the reply has no known shape (its keys are {', '.join(list(reply)[:12])})")


def _after_the_user(messages: list[Message], reading: LogReading) -> list[Message]:
    """An agent's output may be the whole conversation again."""
    asked = [index for index, one in enumerate(messages) if reading.settings.role(one.role) == "user"]
    return messages[asked[-1] + 1 :] if asked else messages


def _decoded(value: object) -> object:
    """Databases and exports often hold JSON as a string."""
    if isinstance(value, str) and value.startswith(("{", "[{", "[]", "[\n")):
        with suppress(ValueError, RecursionError):
            data = json.loads(value, parse_int=str, parse_float=str)
            return value if is_too_deep(data) else data
    return value
