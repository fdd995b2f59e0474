"""OpenTelemetry's spans in OTLP's JSON. One with `gen_ai.input.messages` is a request and its reply."""

from collections.abc import Iterator

from ftest.adapters.logs.formats.reading import LogReading, Record, record_of, records_of, scalar
from ftest.adapters.logs.formats.requests import decoded_messages
from ftest.adapters.logs.messages import Piece


def fits(record: Record) -> bool:
    return "resourcespans" in record


def read(record: Record, reading: LogReading) -> Iterator[Piece]:
    for resource in records_of(record["resourcespans"]):
        for scope in records_of(resource.get("scopespans")):
            for span in records_of(scope.get("spans")):
                about = _by_key(span.get("attributes"))
                if about.get("gen_ai.input.messages"):
                    yield _request(about, scalar(span.get("starttimeunixnano")), reading)
                else:
                    reading.left_out["span", "with no gen_ai.input.messages"] += 1


def _request(about: Record, date: str, reading: LogReading) -> Piece:
    messages = decoded_messages(about["gen_ai.input.messages"], "user", reading)
    choices = decoded_messages(about.get("gen_ai.output.messages"), "assistant", reading)
    session = scalar(about.get("gen_ai.conversation.id") or about.get("session.id"))
    user = scalar(about.get("user.id") or about.get("enduser.id"))
    return Piece("request", reading.line, messages, session, user, date, reply=choices[:1])


def _by_key(pairs: object) -> Record:
    return {scalar(pair.get("key")): _value(record_of(pair.get("value"))) for pair in records_of(pairs)}


def _value(typed: Record) -> object:
    if "arrayvalue" in typed:
        return list(map(_value, records_of(record_of(typed["arrayvalue"]).get("values"))))
    if "kvlistvalue" in typed:
        return _by_key(record_of(typed["kvlistvalue"]).get("values"))
    return next(iter(typed.values()), None)
