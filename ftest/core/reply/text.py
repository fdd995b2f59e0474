"""The text of a chat completion: what the model answered, and what it only thought."""

import json
import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

_TAGS = r"(?:seed:)?think|thinking|thought|reasoning|analysis|scratchpad"
_OPEN = (
    rf"<(?:{_TAGS})>|\[THINK\]|◁think▷|<\|begin_of_thought\|>|<\|START_THINKING\|>"
    r"|<\|channel\|>analysis(?:<\|message\|>)?|<\|channel>thought"
)
_CLOSE = (
    rf"</(?:{_TAGS})>|\[/THINK\]|◁/think▷|<\|end_of_thought\|>|<\|END_THINKING\|>|<channel\|>"
    r"|<\|channel\|>final(?: ?<\|constrain\|>\w{1,20})?(?:<\|message\|>)?|assistantfinal"
)
# A tag inside a JSON string is the user's text, quoted.
_MARKER = re.compile(
    rf'":\s*+"(?:[^"\\\n]|\\.)*+"(?=\s*+[,}}\]])|(?P<open>{_OPEN})|(?P<close>{_CLOSE})', re.I
)
_CONTROL_TOKEN = re.compile(r"<\|\w{1,24}\|>(?:assistant)?|<turn\|>|<end_of_turn>|</s>")
_REASONING_FIELDS = ("reasoning_content", "reasoning", "thinking")
_REASONING_PARTS = ("thinking", "reasoning", "reasoning_text")
_LOOP_WINDOW = 4000


@dataclass(frozen=True, slots=True)
class ReplyText:
    """What a completion says, wherever its server puts each part. An absent part is empty."""

    answer: str = ""
    thought: str = ""  # between tags that were closed
    last_thought: str = ""  # in a reasoning field, or after a tag that was never closed
    refusal: str = ""
    finish: str = ""
    cut_for_looping: bool = False
    repairs: tuple[str, ...] = ()


def reply_text(body: Mapping[str, Any]) -> ReplyText:
    choice = _first(body.get("choices"))
    message = _mapping(choice.get("message"))
    content, in_parts, repairs = _content(message, choice)
    answer, thought, unclosed = _split_reasoning(content)
    if answer != content:
        repairs.append("reasoning tags were removed from the reply")
    return ReplyText(
        answer=answer,
        thought=thought,
        last_thought=unclosed or _reasoning_field(message) or in_parts,
        refusal=_text(message.get("refusal")) or _parts(message.get("content"), "refusal"),
        finish=_text(choice.get("finish_reason")).lower(),
        cut_for_looping=_mapping(choice.get("finish_details")).get("type") == "repetition_loop",
        repairs=tuple(repairs),
    )


def raw_text(body: Mapping[str, Any]) -> tuple[str, str | None]:
    """The content as it came, or the whole message if that is no text; and any reasoning."""
    choice, read = _first(body.get("choices")), reply_text(body)
    message = _mapping(choice.get("message"))
    content = message.get("content", choice.get("text"))
    reasoning = (read.thought + read.last_thought).strip() or None
    if isinstance(content, str) and (content.strip() or not (read.answer or read.refusal)):
        return content, reasoning
    return _as_json(message), reasoning


def without_control_tokens(text: str) -> str:
    """Less the chat template's own markers, such as `<|im_end|>`, and outer space."""
    return _CONTROL_TOKEN.sub("", text).strip()


def repeated_ending(text: str) -> str | None:
    """The piece that a looping model was writing over and over when it stopped."""
    if len(text) - len(text.rstrip()) >= 100:
        return " "
    # Digits are levelled because a loop often counts: e14, e15, e16.
    tail = re.sub(r"\d+", lambda run: "0" if len(run[0]) < 20 else run[0], text[-_LOOP_WINDOW:])
    for size in range(1, len(tail) // 3 + 1):
        piece = tail[-size:]
        if tail.endswith(piece * max(3, 60 // size)):
            return piece
    return None


def _content(message: Mapping[str, Any], choice: Mapping[str, Any]) -> tuple[str, str, list[str]]:
    """The content, any reasoning among its parts, and what was odd about its form."""
    content = message.get("content", choice.get("text"))
    if isinstance(content, list):
        text = _parts(
            [part for part in content if _mapping(part).get("type") not in _REASONING_PARTS], "text"
        )
        thought = ""
        if not text.strip():
            thought = "".join(_part(part, "thinking") + _part(part, "text") for part in content)
        return text, thought, ["the content was a list of parts"]
    if isinstance(content, dict):
        return _as_json(content), "", ["the content was an object, not text"]
    if not _text(content).strip() and (arguments := _tool_arguments(message)):
        return arguments, "", ["the answer was in a tool call"]
    return _text(content), "", []


def _reasoning_field(message: Mapping[str, Any]) -> str:
    for key in _REASONING_FIELDS:
        if _text(message.get(key)).strip():
            return _text(message[key])
    return ""


def _parts(parts: object, key: str) -> str:
    return "".join(_part(part, key) for part in _list(parts))


def _part(part: object, key: str) -> str:
    """The text under this key of a content part. There it may be a list of text parts in its turn."""
    held = _held(part, key)
    return _text(held) or "".join(_text(_held(inner, "text")) for inner in _list(held))


def _held(part: object, key: str) -> object:
    if isinstance(part, str) and key == "text":
        return part
    return _mapping(part).get(key)


def _tool_arguments(message: Mapping[str, Any]) -> str:
    """The arguments of each tool call, a line each."""
    functions = [_mapping(call).get("function") for call in _list(message.get("tool_calls"))]
    lines = []
    for function in (*functions, message.get("function_call")):
        if arguments := _mapping(function).get("arguments"):
            lines.append(_text(arguments) or _as_json(arguments))
    return "\n".join(lines)


def _split_reasoning(content: str) -> tuple[str, str, str]:
    """The answer, the closed reasoning, and the reasoning that runs to the end."""
    if "<" not in content and not re.search("THINK|◁|assistantfinal", content, re.I):
        return content, "", ""
    answer: list[str] = []
    thought: list[str] = []
    thinking, start = False, 0
    for marker in _MARKER.finditer(content):
        if marker["close"]:
            if not thinking:  # the chat template opened it, so all before this was reasoning
                thought += answer
                answer = []
            thought.append(content[start : marker.start()])
            thinking, start = False, marker.end()
        elif marker["open"] and not thinking:
            answer.append(content[start : marker.start()])
            thinking, start = True, marker.end()
    if thinking:
        return "".join(answer), "".join(thought), content[start:]
    return "".join(answer) + content[start:], "".join(thought), ""


def _as_json(value: object) -> str:
    try:
        return json.dumps(value)
    except RecursionError:
        return "[" * 100  # refused later, as nested too deeply


def _first(items: object) -> Mapping[str, Any]:
    return _mapping(items[0]) if isinstance(items, list) and items else {}


def _list(value: object) -> list[Any]:
    return value if isinstance(value, list) else []


def _mapping(value: object) -> Mapping[str, Any]:
    return value if isinstance(value, dict) else {}


def _text(value: object) -> str:
    return value if isinstance(value, str) else ""
