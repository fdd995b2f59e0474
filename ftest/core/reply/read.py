"""Reads a model's reply wherever one answer is plainly in it, and otherwise names the cause."""

import re
from collections.abc import Mapping
from typing import Any

from ftest.core.printable import excerpt
from ftest.core.records.extraction import Extraction
from ftest.core.records.facts import Result, result_json
from ftest.core.records.ontology import Ontology
from ftest.core.reply.items import UnusableError, plain_key, read_items
from ftest.core.reply.pieces import Piece, TooTangledError, decoded, find_pieces, parse_whole
from ftest.core.reply.text import ReplyText, repeated_ending, reply_text, without_control_tokens

MAX_REPLY_BYTES = 8 * 1024 * 1024
TOO_LARGE = "the reply is larger than 8 MB"
_MAX_WARNINGS = 50

_FENCE = re.compile(r"`{3,}+[A-Za-z5]*+")
_ANSWER_KEY = re.compile(r"""["']?(?:entities|statements)["']?\s*+:""", re.I)
_MORE_KEYS = re.compile(r"""[\s\]}]*+,\s*+(?:"\w++"\s*+:|\{\s*+")""")
_NO_WRAPPERS = ("entities", "followups", "example", "examples", "default")
_WIDEST_WRAPPER = 100
_LONGEST_PREAMBLE = 80  # of a reply that was cut off; a longer one is the model thinking aloud
_TOKEN_LIMITS = ("length", "max_tokens")


def read_reply(body: Mapping[str, Any], ontology: Ontology) -> Extraction:
    """The Result in a chat completion, with a warning for each repair; or a failure that says why not."""
    reply = reply_text(body)
    if len(reply.answer) + len(reply.thought) + len(reply.last_thought) > MAX_REPLY_BYTES:
        return _failure(TOO_LARGE)
    warnings = list(reply.repairs)
    try:
        return _success(read_items(_answer(reply, warnings), ontology, warnings), warnings)
    except UnusableError as cause:
        return _failure(_with_ending(str(cause), reply))


def read_result(data: object, ontology: Ontology) -> Extraction:
    """Reads what a user's own extractor returned: a Result, its JSON as a value, or text that holds it."""
    if isinstance(data, str):
        return read_reply({"choices": [{"message": {"content": data}}]}, ontology)
    warnings: list[str] = []
    try:
        value = result_json(data) if isinstance(data, Result) else data
        answer = _only(_answers_in(value, warnings), [value])
        return _success(read_items(answer, ontology, warnings), warnings)
    except UnusableError as cause:
        return _failure(str(cause))


def answer_text(body: Mapping[str, Any]) -> str:
    """The answer less any reasoning. Some servers file a JSON answer as reasoning; that is the answer."""
    reply = reply_text(body)
    if not reply.answer.strip() and isinstance(decoded(reply.last_thought), dict | list):
        return reply.last_thought.strip()
    return reply.answer.strip()


def _success(result: Result, warnings: list[str]) -> Extraction:
    distinct = list(dict.fromkeys(warnings))
    if len(distinct) > _MAX_WARNINGS:
        distinct[_MAX_WARNINGS:] = [f"and {len(distinct) - _MAX_WARNINGS} more repairs"]
    return Extraction(result, warnings=tuple(distinct))


def _failure(message: str) -> Extraction:
    return Extraction(None, "reply", message)


def _answer(reply: ReplyText, warnings: list[str]) -> Mapping[Any, Any]:
    """The reply's one answer, from its content or else from the end of its reasoning."""
    cut = reply.finish in _TOKEN_LIMITS or reply.cut_for_looping
    if without_control_tokens(reply.answer):
        answer, before, _ = _search(reply.answer, warnings)
        if cut and len(before) > _LONGEST_PREAMBLE:
            raise UnusableError("its only answer is amid other text, and may be a draft")
        if cut:
            warnings.append("the reply ran on after its answer, until it was cut off")
        return answer
    if reply.refusal:
        raise UnusableError(f"the model refused: {excerpt(reply.refusal, 200)}")
    if not without_control_tokens(reply.last_thought + reply.thought):
        raise UnusableError("the reply is empty")
    answer_in_reasoning = None if cut else _concluding_answer(reply, warnings)
    if answer_in_reasoning is None:
        raise UnusableError("the reply is only reasoning, with no answer")
    warnings.append("the answer was filed as reasoning")
    return answer_in_reasoning


def _concluding_answer(reply: ReplyText, warnings: list[str]) -> Mapping[Any, Any] | None:
    """An answer that the model went on to think about, or closed its reasoning on, is only a draft."""
    try:
        answer, before, after = _search(reply.last_thought or reply.thought, warnings)
    except UnusableError:
        return None
    is_draft = after or (before and not reply.last_thought)
    return None if is_draft else answer


def _search(text: str, warnings: list[str]) -> tuple[Mapping[Any, Any], str, str]:
    """The one answer in the text, and the chat before and after it."""
    try:
        value = parse_whole(text)
    except ValueError:
        return _search_chat(text, warnings)
    return _only(_answers_in(value, warnings), [value]), "", ""


def _search_chat(text: str, warnings: list[str]) -> tuple[Mapping[Any, Any], str, str]:
    try:
        found = list(find_pieces(text))
    except TooTangledError:
        raise UnusableError("the reply has too much stray JSON to tell which is the answer") from None
    answers, holders = [], []
    for piece in found:
        if held := _answers_in(piece.value, warnings):
            answers += held
            holders.append(piece)
    if not answers:
        _refuse_broken(text, found)
    answer = _only(answers, [piece.value for piece in found])
    first, last = holders[0], holders[-1]
    if any(piece.start >= last.end and _is_second_try(text, piece, last) for piece in found):
        raise UnusableError("the reply has an answer and then a different, broken one")
    before, after = text[: first.start], text[last.end :]
    if _MORE_KEYS.match(after):
        raise UnusableError("the reply is not valid JSON: it goes on after its closing brace")
    if not answer.get("statements") and any(_holds_statement(text, piece) for piece in found):
        raise UnusableError("the reply has statements outside its empty `statements` list")
    chat_before = without_control_tokens(_FENCE.sub("", before))
    chat_after = without_control_tokens(_FENCE.sub("", after))
    warnings += first.repairs
    if len(answers) > 1:
        warnings.append("the same answer was given more than once")
    if "```" in before:
        warnings.append("the answer was in a code fence")
    if chat_before or chat_after or (before.strip() + after.strip() and "```" not in before):
        warnings.append("the answer had other text around it")
    return answer, chat_before, chat_after


def _refuse_broken(text: str, found: list[Piece]) -> None:
    broken = [piece for piece in found if piece.fault]
    if broken:
        longest = max(broken, key=lambda piece: piece.end - piece.start)
        if longest.unfinished:
            raise UnusableError("the reply's JSON is truncated")
        raise UnusableError(f"the reply is not valid JSON: {excerpt(longest.fault, 120)}")
    if not found:
        raise UnusableError(f"the reply is not JSON: `{excerpt(text.strip())}`")


def _holds_statement(text: str, piece: Piece) -> bool:
    if piece.fault:
        return '"predicate"' in text[piece.start : piece.end]
    items = piece.value if isinstance(piece.value, list) else [piece.value]
    return any(isinstance(item, Mapping) and "predicate" in item for item in items)


def _is_second_try(text: str, piece: Piece, answer: Piece) -> bool:
    """Whether a broken piece set out to replace the answer, rather than repeat it or sketch its shape."""
    written = text[piece.start : piece.end]
    if not piece.fault or not _ANSWER_KEY.search(written):
        return False
    repeats = text.startswith(written.rstrip(), answer.start)
    return not repeats and (piece.unfinished or "predicate" in written or "handle" in written)


def _answers_in(value: object, warnings: list[str], depth: int = 0) -> list[Mapping[Any, Any]]:
    """The value if it is an answer; else the answers that it wraps."""
    if isinstance(value, Mapping) and _is_answer(value):
        return [value]
    if depth == 3 or (isinstance(value, Mapping | list) and len(value) > _WIDEST_WRAPPER):
        return []
    inner: list[tuple[str, object]] = []  # each with the words for where it was
    if isinstance(value, Mapping):
        # Only the outermost key is a wrapper; deeper down, an answer is part of something else.
        if depth == 0 or len(value) == 1:
            for key, item in value.items():
                if plain_key(key) not in _NO_WRAPPERS:
                    inner.append((f"under the key `{excerpt(key)}`", item))
    elif isinstance(value, list) and not depth:
        inner = [("in a list", item) for item in value]
    elif isinstance(value, str) and "{" in value and (parsed := decoded(value)) is not value:
        inner = [("encoded as a string", parsed)]
    answers = []
    for where, item in inner:
        if found := _answers_in(item, warnings, depth + 1):
            warnings.append(f"the answer was {where}")
            answers += found
    return answers


def _is_answer(value: Mapping[Any, Any]) -> bool:
    if isinstance(value.get("statements"), list) and "handle" not in value:
        return True
    given = {plain_key(key): item for key, item in value.items()}
    return "statements" in given and "handle" not in given and not _is_schema(given["statements"])


def _is_schema(value: object) -> bool:
    return isinstance(value, Mapping) and (value.get("type") in ("array", "object") or "$schema" in value)


def _only(answers: list[Mapping[Any, Any]], values: list[Any]) -> Mapping[Any, Any]:
    """The one answer. With none, the values that were found say what the reply is instead."""
    if any(answer != answers[0] for answer in answers[1:]):
        raise UnusableError("the reply holds several different answers")
    if answers:
        return answers[0]
    objects = [value for value in values if isinstance(value, Mapping)]
    if any(_is_schema(value) or any(map(_is_schema, value.values())) for value in objects):
        raise UnusableError("the reply is the schema itself, with no data")
    if not objects:
        raise UnusableError("the reply is not a JSON object with a `statements` list")
    keys = excerpt(", ".join(map(str, objects[0])))
    raise UnusableError("the reply has no `statements` list" + (f"; its keys are {keys}" if keys else ""))


def _with_ending(cause: str, reply: ReplyText) -> str:
    """The cause, after how the reply ended if that explains it."""
    piece = repeated_ending(reply.answer if reply.answer.strip() else reply.last_thought)
    loop = ""
    if piece and piece.strip():
        loop = f"a repetition loop of `{excerpt(piece.strip(), 40)}`"
    elif piece:
        loop = "a repetition loop of blank space"
    elif reply.cut_for_looping:
        loop = "a repetition loop"
    if reply.finish in _TOKEN_LIMITS:
        remedy = f"in {loop}" if loop else "(raise -max-tokens, or the server's context size)"
        return f"cut off at the token limit {remedy}: {cause}"
    if reply.finish == "content_filter":
        return f"stopped by the server's content filter: {cause}"
    return f"the model ended in {loop}: {cause}" if loop else cause
