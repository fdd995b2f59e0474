"""What a server sends back: a completion, a stream of its pieces, or a complaint."""

import json
import re
from collections.abc import Callable, Iterable, Iterator
from typing import Any

_TEXT_FIELDS = ("content", "reasoning_content", "reasoning", "refusal")
# A gateway puts its provider's own words in `metadata.raw`.
_COMPLAINT_KEYS = ("error", "detail", "message", "msg", "metadata", "raw")


def parse_body(data: bytes) -> Any:
    """The JSON value, or else the text."""
    text = data.decode("utf-8-sig", "replace")
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return text


def is_completion(body: object) -> bool:
    choices = body.get("choices") if isinstance(body, dict) else None
    if not isinstance(choices, list) or not choices or not isinstance(choices[0], dict):
        return False
    if choices[0].get("finish_reason") in ("error", "abort"):
        return False
    return isinstance(choices[0].get("message"), dict) or isinstance(choices[0].get("text"), str)


def complaint(body: object, depth: int = 0) -> str:
    """The words of an error, in whichever of the usual shapes it comes."""
    if isinstance(body, str):
        return " ".join(re.sub(r"</?[A-Za-z!][^<>]*>", " ", body[:4000]).split())
    if depth < 4 and isinstance(body, list):
        return "; ".join(filter(None, (complaint(item, depth + 1) for item in body[:10])))
    if depth == 4 or not isinstance(body, dict):
        return ""
    words = (complaint(body.get(key), depth + 1) for key in _COMPLAINT_KEYS)
    said = ": ".join(filter(None, words))
    place = body.get("loc")
    about = ".".join(map(str, place[1:6])) if isinstance(place, list) else body.get("param")
    return f"{said} ({about})" if isinstance(about, str) and about not in said else said


def assemble_stream(chunks: Iterable[bytes], progress: Callable[[int], None] | None) -> dict[str, Any] | None:
    """The completion that server-sent events add up to, or their error. None if they broke off."""
    body: dict[str, Any] = {}
    choice: dict[str, Any] = {}
    texts: dict[str, list[str]] = {"content": []}
    written, done = 0, False
    for data in _event_data(chunks):
        done = done or data == b"[DONE]"
        event = parse_body(data)
        if not isinstance(event, dict):
            continue
        if event.get("error"):
            return {"error": event["error"]}
        choices = event.pop("choices", None)
        body.update((key, value) for key, value in event.items() if value is not None)
        if isinstance(choices, list) and choices and isinstance(choices[0], dict):
            delta = choices[0].pop("delta", None)
            choice.update((key, value) for key, value in choices[0].items() if value is not None)
            if isinstance(delta, dict) and _add_text(delta, texts) and progress:
                written += 1
                progress(written)
    if not choice or not (done or choice.get("finish_reason")):
        return None
    message = {"role": "assistant", **{key: "".join(parts) for key, parts in texts.items()}}
    return {**body, "object": "chat.completion", "choices": [{**choice, "message": message}]}


def _add_text(delta: dict[str, Any], texts: dict[str, list[str]]) -> bool:
    added = [key for key in _TEXT_FIELDS if isinstance(delta.get(key), str) and delta[key]]
    for key in added:
        texts.setdefault(key, []).append(delta[key])
    return bool(added)


def _event_data(chunks: Iterable[bytes]) -> Iterator[bytes]:
    for line in _lines(chunks):
        if line.startswith(b"data:"):
            yield line[5:].strip()
        elif line.startswith(b"error:"):  # older llama.cpp
            yield b'{"error":' + line[6:] + b"}"


def _lines(chunks: Iterable[bytes]) -> Iterator[bytes]:
    unfinished: list[bytes] = []
    for chunk in chunks:
        *ends, rest = chunk.split(b"\n")
        for end in ends:
            yield b"".join([*unfinished, end])
            unfinished = []
        unfinished.append(rest)
    yield b"".join(unfinished)
