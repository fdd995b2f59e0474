"""Requests to a model, which repeat the history in whole or in part, joined into what was said."""

from collections.abc import Sequence
from itertools import groupby, takewhile

from ftest.adapters.logs.log_dates import LogDates
from ftest.adapters.logs.messages import LeftOut, Message, Piece

EDITED_AWAY = ("message", "on a branch that was edited away")
SIDE_CALL = ("request", "about a conversation, as for its title")

_SHORTEST_QUOTATION = 30  # characters; fewer may come again by chance


def joined_requests(requests: list[Piece], dates: LogDates, left_out: LeftOut) -> list[Piece]:
    """Of requests that share a session or, for want of one, their opening. A message has the date of the
    first request that holds it."""
    times = [time for request in requests if (time := dates.instant(request.date, request.line))]
    if len(times) == len(requests):
        requests = [requests[index] for index in sorted(range(len(times)), key=times.__getitem__)]
    if len({request.id for request in requests}) > 1 or not requests[0].id:
        return _without_session(requests)
    kept = _without_side_calls(requests)
    left_out[SIDE_CALL] += len(requests) - len(kept)
    if any(request.reply for request in kept) and not any(map(_has_history, kept)):
        return [_turn_by_turn(kept)]
    return _with_history(kept, left_out)


def _without_session(requests: list[Piece]) -> list[Piece]:
    """Two that part ways may be two people's, so a request only goes on from one that it holds whole."""
    threads: dict[tuple[str, ...], dict[str, Piece]] = {}  # by the words of the last request, and its id
    for request in sorted(requests, key=lambda request: len(request.messages)):
        words = tuple(message.text for message in request.messages)
        known = next((end for end in range(len(words) - 1, 0, -1) if words[:end] in threads), 0)
        earlier = next(iter(threads.pop(words[:known]).values())) if known else request
        thread = earlier._replace(messages=[*earlier.messages[:known], *_said(request)[known:]])
        threads.setdefault(words, {})[request.id] = thread
    return [thread for alike in threads.values() for thread in alike.values()]


def _without_side_calls(requests: list[Piece]) -> list[Piece]:
    kept = requests[:1]
    for request in requests[1:]:
        exchange = [message.text for message in (kept[-1].messages[-1], *kept[-1].reply[:1])]
        is_telling = len(exchange) > 1 and len("".join(exchange)) >= _SHORTEST_QUOTATION
        quotes = is_telling and all(text in request.messages[-1].text for text in exchange)
        if _has_history(request) or not quotes:
            kept.append(request)
    return kept


def _turn_by_turn(requests: list[Piece]) -> Piece:
    """Each holds only the newest turn. A second try, or a request after a tool, replaces the last."""
    turns = requests[:1]
    for request in requests[1:]:
        last = turns[-1]
        goes_on = _shared(_said(last), request.messages) == len(_said(last))
        if goes_on or (len(turns) == 1 and last.messages == request.messages):
            turns.pop()
        turns.append(request)
    return requests[0]._replace(messages=[message for turn in turns for message in _said(turn)])


def _with_history(requests: list[Piece], left_out: LeftOut) -> list[Piece]:
    threads: list[list[Message]] = []
    for request in requests:
        said, thread = _said(request), threads[-1] if threads else []
        start, length = _overlap(thread, said)
        dropped = len(thread) - start - length
        is_edit = length and _has_history(request) and request.messages[-1].role == "user"
        if length == len(said) and not start:
            continue
        if length and (is_edit or not dropped):
            thread[start + length :] = said[length:]
            left_out[EDITED_AWAY] += dropped
        elif request.reply and not _has_history(request) and _exchanges(thread) == 1:
            left_out[EDITED_AWAY] += len(thread) - length
            threads[-1] = said
        else:
            threads.append(said)
    return [requests[0]._replace(messages=thread) for thread in threads]


def _overlap(thread: Sequence[Message], said: Sequence[Message]) -> tuple[int, int]:
    """Where in the thread a request begins, and how much of it it repeats. A long history may have lost its
    beginning; one message in the middle that happens to be the same shows nothing."""
    best = (0, _shared(thread, said))
    for start in range(1, len(thread)):
        if best[1] > len(thread) - start:
            break
        length = _shared(thread[start:], said) if thread[start].text == said[0].text else 0
        to_the_end = length == len(thread) - start
        if (to_the_end and length >= best[1]) or length > max(best[1], 1):
            best = (start, length)
    return best


def _said(request: Piece) -> list[Message]:
    return [one._replace(date=one.date or request.date) for one in (*request.messages, *request.reply)]


def _shared(first: Sequence[Message], second: Sequence[Message]) -> int:
    same = (a.role == b.role and a.text == b.text for a, b in zip(first, second, strict=False))
    return sum(takewhile(bool, same))


def _exchanges(messages: Sequence[Message]) -> int:
    return sum(role == "user" for role, _ in groupby(message.role for message in messages))


def _has_history(request: Piece) -> bool:
    return _exchanges(request.messages) > 1 or request.messages[0].role == "assistant"
