"""Whether a turn speaks of a day with no year as past. Each day is judged by the clause that holds it."""

import re
from collections.abc import Iterator
from dataclasses import replace
from datetime import date
from functools import lru_cache
from typing import NamedTuple

from ftest.core.values.calendar_words import DAYS, MONTHS, WEEKDAYS, one_of
from ftest.core.values.dates import read_day
from ftest.core.values.holidays import HOLIDAYS
from ftest.core.values.relative_dates import Calendar
from ftest.core.values.text import fold

_PAST = (
    "(?:re)?(?:started|joined|opened|married|hired)|relocated|resumed|returned"
    "|since|left|began|moved|quit|ended|finished|stopped|retired|resigned|graduated|died|passed"
    "|born|divorced|diagnosed|fired|laid off|closed|arrived|came|went|got|took|had|did"
    "|was|were|turned|switched|changed|became|worked|lived|stayed|studied|ran|used to|back in|been"
)
_AHEAD = (
    "starts?|starting|begins?|beginning|leaves?|leaving|joins?|joining|moves?|moving|quits|quitting|ends?"
    "|ending|finish(?:es|ing)?|stops?|stopping|retires?|retiring|graduates?|graduating|opens|closes|arrives?"
    "|arriving|comes?|coming|go|goes|going|turns?|turning|runs|lasts|expires?|is|are|am|due|next|back|booked"
    r"|scheduled|planned|(?:i|we|they|you)'(?:m|re)|(?:he|she|it|that)'s|(?:'ve|'s|has|have) got"
)
_VERB = re.compile(rf"\b(?:(?P<past>{_PAST})|{_AHEAD})\b")
_WILL = re.compile(r"\b(?:will|won't|shall|gonna|going to|getting|being|be|supposed to)\b|'ll\b")
_LASTED = re.compile(r"\b(?:worked|lived|stayed|studied|ran|used to|(?:was|were) (?:there|at|with|in|an?))\b")
_SINCE = re.compile(r"\bsince (?:about |around |like )?(?:the )?$")
_UNTIL = re.compile(r"\b(?:until|till?|through|thru|up to) (?:the )?$")
_AIMED_AT = re.compile(r"\b(?:for|to|by|before) (?:the )?$")  # moved to March 3, got tickets for March 3
_RANGE = re.compile(r" ?(?:until|till?|through|thru|to|-) (?:the )?")
_SHORTENED = "".join(rf"(?<!\b{word})" for word in (*MONTHS, "st", "dr", "mr", "mrs") if len(word) < 5)
_SENTENCE_END = re.compile(rf"[!?;\n]|{_SHORTENED}\.(?: |$)|\. (?=(?:i|we|he|she|they|my|it)\b)")
_CLAUSE_END = re.compile(r", | - |\b(?:but|so|because|then|though|although|while|which|who)\b")
_WORD = re.compile(r"[\w/']+(?:[-.][\w/']+)*")
_ONLY_PREPOSITION = re.compile(rf"(?:(?:on|from|as of|the|{one_of(WEEKDAYS)}),? ?)*")
_FIRST_WORDS = {name.split()[0] for name in (*MONTHS, *WEEKDAYS, *DAYS, *HOLIDAYS, "this", "next", "last")}
_LONGEST_DAY = 6  # words


class _Mention(NamedTuple):
    start: int
    end: int
    next: date
    last: date


@lru_cache(maxsize=256)
def past_days(turn: str, calendar: Calendar) -> frozenset[date]:
    """The days that the turn puts in the past, each as it would be resolved looking back."""
    sentences = _SENTENCE_END.split("\n".join(map(fold, turn.splitlines())))
    return frozenset(day for text in sentences if _VERB.search(text) for day in _past_in(text, calendar))


def _past_in(sentence: str, calendar: Calendar) -> Iterator[date]:
    earlier = None  # the day before this one in the sentence, if it is past
    for day in _mentions(sentence, calendar):
        if earlier and _RANGE.fullmatch(sentence, earlier.end, day.start):
            past = day.last > earlier.last  # a range ends after it starts
        else:
            past = _is_past(sentence[: day.start], sentence[day.end :], day, calendar)
        earlier = day if past else None
        if past:
            yield day.last


def _mentions(sentence: str, calendar: Calendar) -> Iterator[_Mention]:
    """The longest runs of words that name a day, and could mean either the last one or the next."""
    words, backwards, done = list(_WORD.finditer(sentence)), replace(calendar, past=True), 0
    for at, first in enumerate(words):
        opening = re.split("[-./]", first[0].replace("'", ""))[0]
        if first.start() < done or not (opening[:1].isdigit() or opening in _FIRST_WORDS):
            continue
        for last in reversed(words[at : at + _LONGEST_DAY]):
            text = sentence[first.start() : last.end()]
            behind = backwards.resolve(text)
            ahead = calendar.resolve(text) if behind else None
            if behind and (ahead or read_day(text, calendar.region)):
                done = last.end()
                if ahead != behind:
                    yield _Mention(first.start(), done, ahead or date.max, behind)
                break


def _is_past(before: str, after: str, day: _Mention, calendar: Calendar) -> bool:
    clauses = _CLAUSE_END.split(before)
    if _ONLY_PREPOSITION.fullmatch(clauses[-1].strip()) and _VERB.search(before) and not _VERB.search(after):
        clauses = [*clauses[:-2], " ".join(clauses[-2:])]  # I left Acme, on March 3
    clause = clauses[-1]
    verbs = list(_VERB.finditer(clause))
    if not verbs:  # On March 3, I left
        following = _CLAUSE_END.split(after.removeprefix(","))[0]
        verb = _VERB.search(following)
        return bool(verb and verb["past"] and not _UNTIL.search(clause) and not _WILL.search(following))
    verb, own = verbs[-1], clause.rpartition(" and ")[2]
    if verb[0] == "since":
        return bool(_SINCE.search(clause))
    if not verb["past"] or _WILL.search(own):
        return False
    if _UNTIL.search(clause):
        return bool(_LASTED.search(own))
    if _AIMED_AT.search(clause):
        return False
    if " and " in clause[verb.end() :] and calendar.today:
        # "Started at Smith and Sons on" or "left Acme and fly out on"? The nearer day is the likelier.
        return calendar.today - day.last < day.next - calendar.today
    return True
