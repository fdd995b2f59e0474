"""Finds out whether a server read a whole prompt. Ollama cuts one that overflows, and does not say so.

It drops messages from the front, sparing the system's and the last. No estimate of tokens is exact enough to
show that, so an estimate only raises a doubt. To settle it, the request is sent again with its first such
message made longer: if the server counts the same, it read that message neither time.
"""

import threading
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from ftest.adapters.model.completion import Completion
from ftest.core.errors import EndpointError, PromptCutError
from ftest.core.request.body import is_overflow

_Messages = Sequence[Mapping[str, Any]]
Send = Callable[[Mapping[str, Any]], Completion]

_OLLAMA = "fp_ollama"
_USUAL_CONTEXTS = tuple(2**power for power in range(11, 19))
_SMALLEST_CONTEXT = 1000  # tokens
_MOST_BYTES_A_TOKEN = 6  # English has about 4
_FEWEST_BYTES_A_TOKEN = 2
_MARKUP_TOKENS = 16  # around a message
_LEAST_PADDING = 64  # words


class CutCheck:
    """For one model of one server. Safe to share between threads."""

    def __init__(self, where: str) -> None:
        self._where = where
        self._lock = threading.Lock()
        self._needless = False  # the server refuses what overflows, or its counts mean nothing
        self._whole_tokens = self._whole_bytes = 0  # of the longest prompt that it is known to have read
        self._padding = 0.5  # as a share of the prompt; more room shown now spares later turns the check

    def ensure_whole(self, request: Mapping[str, Any], completion: Completion, send: Send) -> None:
        """Raises PromptCutError if the completion answers only a part of the request's messages."""
        messages, tokens = request["messages"], _tokens(completion)
        is_ollama = completion.body.get("system_fingerprint") == _OLLAMA
        # A request for one token only times the server, and a check would empty its prompt cache.
        if not tokens or request.get("max_tokens") == 1:
            return
        if "timings" in completion.body and not is_ollama:
            return  # llama.cpp and mlx-serve, which give timings, refuse what overflows
        if not _is_plain(messages) or not (is_ollama or _looks_cut(messages, tokens)):
            return
        with self._lock:
            if self._needless or self._is_known_to_fit(messages, tokens):
                return
            try:
                is_cut = self._is_cut(request, tokens, send)
            except EndpointError as error:
                self._needless = is_overflow(str(error))
                if is_ollama and not self._needless:
                    raise
                return
        if is_cut:
            raise PromptCutError(
                f"{self._where} cut the prompt to {tokens:,} tokens. "
                "Give the server a larger context (Ollama: OLLAMA_CONTEXT_LENGTH)"
            )

    def _is_known_to_fit(self, messages: _Messages, tokens: int) -> bool:
        """Had a message been dropped, there would have been no room for it."""
        return tokens + _largest_drop(messages) <= self._whole_tokens and _size(messages) <= self._whole_bytes

    def _is_cut(self, request: Mapping[str, Any], tokens: int, send: Send) -> bool:
        def count(messages: _Messages) -> int:
            limit = "max_completion_tokens" if "max_completion_tokens" in request else "max_tokens"
            return _tokens(send({**request, "messages": messages, limit: 1}))

        words = max(_LEAST_PADDING, int(tokens * self._padding))
        padded = _padded(request["messages"], words)
        counted = count(padded)
        if counted == tokens:
            self._needless = count([{"role": "user", "content": "Hi"}]) == tokens
            return not self._needless
        if counted >= tokens + words - _MARKUP_TOKENS:
            self._whole_tokens = max(self._whole_tokens, counted)
            self._whole_bytes = max(self._whole_bytes, _size(padded))
        else:  # the prompt fitted, but not with so much more
            self._padding /= 2
        return False


def _looks_cut(messages: _Messages, tokens: int) -> bool:
    """Whether the count is far too low for the text, or just fills a context of a usual size."""
    if _SMALLEST_CONTEXT <= tokens < _size(messages) / _MOST_BYTES_A_TOKEN:
        return True
    drop = _largest_drop(messages)
    return any(context - drop < tokens <= context + _MARKUP_TOKENS for context in _USUAL_CONTEXTS)


def _largest_drop(messages: _Messages) -> int:
    """The most tokens that dropping one message could save."""
    sizes = [_bytes(message["content"]) for message in messages[:-1] if message.get("role") != "system"]
    return max(sizes, default=0) // _FEWEST_BYTES_A_TOKEN + _MARKUP_TOKENS


def _padded(messages: _Messages, words: int) -> _Messages:
    """With that many more words in the message that would be dropped first."""
    first = next(at for at, message in enumerate(messages) if message.get("role") != "system")
    longer = {**messages[first], "content": "and " * words + messages[first]["content"]}
    return [*messages[:first], longer, *messages[first + 1 :]]


def _is_plain(messages: object) -> bool:
    """Whether these are texts that end with the user's. With -extra-body they may be anything."""
    match messages:
        case [*earlier, {"role": "user", "content": str()}]:
            return all(isinstance(one, Mapping) and isinstance(one.get("content"), str) for one in earlier)
    return False


def _size(messages: _Messages) -> int:
    return sum(_bytes(message["content"]) for message in messages)


def _bytes(text: str) -> int:
    return len(text) if text.isascii() else len(text.encode("utf-8", "replace"))


def _tokens(completion: Completion) -> int:
    return completion.usage(from_cache=False).prompt_tokens
