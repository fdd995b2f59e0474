"""Requests to a model, which repeat the history in whole or in part, joined into what was said."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import accumulate, groupby, takewhile
from operator import itemgetter

from ftest.adapters.logs.log_dates import LogDates
from ftest.adapters.logs.messages import LeftOut, Message, Piece

LONE_CALL = ("request", "that the rest of its session does not go on from")
EDITED_AWAY = ("message", "on a branch that was edited away")
SIDE_CALL = ("request", "about a conversation, as for its title")

_SHORTEST_QUOTATION = 30  # characters; fewer may come again by chance
_OPEN_THREADS = 20  # how far back in a session a request may go on from, to keep the time linear


def joined_requests(requests: list[Piece], dates: LogDates, left_out: LeftOut) -> list[Piece]:
    """Of requests that share a session or, for want of one, their opening. A message has the date of the
    first request that holds it."""
    times = [time for request in requests if (time := dates.instant(request.date, request.line))]
    if len(times) == len(requests):
        requests = [requests[index] for index in sorted(range(len(times)), key=times.__getitem__)]
    if len({request.id for request in requests}) > 1 or not requests[0].id:
        return _without_session(requests, left_out)
    return [thread for session in _by_user(requests) for thread in _of_session(session, left_out)]


def _by_user(requests: list[Piece]) -> list[list[Piece]]:
    """In a session with only one user, a request that names none is theirs too."""
    users = {request.user for request in requests if request.user}
    only = users.pop() if len(users) == 1 else ""
    sessions: dict[str, list[Piece]] = defaultdict(list)
    for request in requests:
        user = request.user or only
        sessions[user].append(request._replace(user=user))
    return list(sessions.values())


def _of_session(requests: list[Piece], left_out: LeftOut) -> list[Piece]:
    kept = _without_side_calls(requests)
    left_out[SIDE_CALL] += len(requests) - len(kept)
    if any(request.reply for request in kept) and not any(_has_history(one.messages) for one in kept):
        return [_turn_by_turn(kept)]
    return _with_history(kept, left_out)


def _without_session(requests: list[Piece], left_out: LeftOut) -> list[Piece]:
    """Two requests that part ways may be two people's who opened alike. They are one person's, who edited or
    tried again, if both hold an exchange that took place only once."""
    beginnings = [_beginnings(request.messages) for request in requests]
    begun = {mark for marks in beginnings for mark in marks[:-1]}
    exchanges = Counter(_beginnings(_said(request))[-1] for request in requests if request.reply)
    latest: dict[object, Piece] = {}
    for request, marks, thread in zip(requests, beginnings, _grown(requests, beginnings), strict=True):
        if marks[-1] in begun:
            continue  # another request holds all of it
        key = next((mark for mark in marks if exchanges[mark] == 1), (marks[-1], request.id))
        if replaced := latest.get(key):
            left_out[EDITED_AWAY] += len(replaced.messages) - _shared(replaced.messages, thread.messages)
        latest[key] = thread
    return list(latest.values())


def _beginnings(messages: Sequence[Message]) -> list[int]:
    """A mark for the words of the first message, of the first two, and so on."""
    return list(accumulate(messages, lambda mark, message: hash((mark, message.text)), initial=0))[1:]


def _grown(requests: list[Piece], beginnings: list[list[int]]) -> Iterator[Piece]:
    """Each with its reply, and with the id and the dates of the latest request that it goes on from."""
    threads: dict[int, list[Piece]] = defaultdict(list)  # by the mark of the last request
    for request, marks in zip(requests, beginnings, strict=True):
        earlier = request
        known = next((end for end in range(len(marks) - 1, 0, -1) if marks[end - 1] in threads), 0)
        if known:
            alike = threads[marks[known - 1]]
            earlier = alike.pop() if len(alike) > 1 else alike[0]
        thread = earlier._replace(messages=[*earlier.messages[:known], *_said(request)[known:]])
        threads[marks[-1]].append(thread)
        yield thread


def _without_side_calls(requests: list[Piece]) -> list[Piece]:
    """A call for a title or a summary has no history, and quotes the first exchange or the last."""
    kept = requests[:1]
    for request in requests[1:]:
        if _has_history(request.messages) or not any(_quotes(request, kept[end]) for end in (0, -1)):
            kept.append(request)
    return kept


def _quotes(request: Piece, earlier: Piece) -> bool:
    """The whole exchange or, after words of its own, what the user said."""
    text, asked = request.messages[-1].text, earlier.messages[-1].text
    if len(asked) >= _SHORTEST_QUOTATION and text.find(asked) > 0:
        return True
    answers = (reply.text for reply in earlier.reply[:1])
    return any(len(asked + one) >= _SHORTEST_QUOTATION and asked in text and one in text for one in answers)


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
    """Each goes on from the thread that it repeats most of. A single exchange that the session passes by is
    an opening that was edited, or a call that the application made for itself."""
    threads: list[list[Message]] = []
    passed = 0  # how many threads there were at the last request with a history
    for request in requests:
        if not _goes_on(threads, request, left_out):
            threads.append(_said(request))
        if _has_history(request.messages):
            passed = len(threads)
    is_of_calls = any(request.reply for request in requests)
    kept = [
        thread
        for number, thread in enumerate(threads, 1)
        if not is_of_calls or number > passed or _has_history(thread)
    ]
    left_out[LONE_CALL] += len(threads) - len(kept)
    return [requests[0]._replace(messages=thread) for thread in kept]


def _goes_on(threads: list[list[Message]], request: Piece, left_out: LeftOut) -> bool:
    """Takes the request into one of the latest threads, if it belongs there."""
    said = _said(request)
    overlaps = [(thread, *_overlap(thread, said)) for thread in reversed(threads[-_OPEN_THREADS:])]
    thread, start, length = max(overlaps, key=itemgetter(2), default=([], 0, 0))
    if length == len(said) and not start:
        return True
    dropped = len(thread) - start - length
    is_edit = _has_history(request.messages) and request.messages[-1].role == "user"
    is_second_try = bool(request.reply) and _exchanges(thread) == 1
    if not length or (dropped and not is_edit and not is_second_try):
        return False
    thread[start + length :] = said[length:]
    left_out[EDITED_AWAY] += dropped
    return True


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


def _has_history(messages: Sequence[Message]) -> bool:
    return _exchanges(messages) > 1 or messages[0].role == "assistant"
