"""Whether a turn speaks of a day with no year as past. Each day is judged by the clause that holds it.

Some words allow either tense: a past event that takes effect `from` a day, or an unlisted verb in `-ed`.
The day is then past only if the last such day is less than half as far off as the next.
"""

import re
from collections.abc import Iterator
from dataclasses import replace
from datetime import date, timedelta
from functools import lru_cache
from typing import NamedTuple

from ftest.core.language import word_lists
from ftest.core.values.dates import DAY_NUMBERS, HOLIDAYS, MONTHS, WEEKDAYS, read_day
from ftest.core.values.reading import any_of, fold
from ftest.core.values.relative_dates import FROM_EASTER, Calendar

_CUES = word_lists("calendar")["tense"]
_PAST = any_of(_CUES["past"].split() + _CUES["past_phrases"])
_AHEAD = any_of(_CUES["ahead"].split())
_CONTRACTED = r"(?:i|we|they|you)'(?:m|re)|(?:he|she|it|that)'s|(?:'ve|'s|has|have) got"
# Any other verb in -ed. It may date itself (I signed on), or arrange for a day (I enrolled her on).
_REGULAR = r"(?:(?<=\bi )|(?<=\bwe )|(?<=\bhe )|(?<=\bshe )|(?<=\bthey ))\w+[^\We]ed"
_VERB = re.compile(rf"\b(?:(?P<past>{_PAST})|{_AHEAD}|{_CONTRACTED}|(?P<regular>{_REGULAR}))\b")
# Words that only look ahead: what completes a past verb (started going, went back), and nouns. And those
# that only look back: a present passive (is taught).
_NO_VERB = re.compile(
    rf"\b({any_of(_CUES['takes_a_verb'].split())}) (?:\w+ing|to \w+)\b"
    rf"|\b({_PAST}) back\b|\b(the) (?:start|beginning|end)(?= of\b)|\bnext (to|door)\b"
    rf"|\b(is|are|am) (?:\w+ly |also |now |still )?(?:{any_of(_CUES['lasted'])})\b"
)
_WILL = re.compile(rf"\b(?:{any_of(_CUES['future'])})\b|'ll\b")
_LASTED = re.compile(rf"\b(?:{any_of(_CUES['lasted'])}|(?:was|were) (?:there|at|with|in|an?))\b")
# A state or a beginning, which `from` and `since` date. A passive (was offered) is neither.
_GOING_ON = re.compile(r"\b(?:(?:was|were|been) (?!\w+ed\b|given\b|told\b)|(?:had|started|began|joined)\b)")
_TAKES_EFFECT = re.compile(r"\b(?:from|effective|as of) (?:the )?$")
_SUBJECT = re.compile(r"\b(?:i|you|we|he|she|they)\b")
_SINCE = re.compile(r"\bsince (?:about |around |like )?(?:the )?$")
_UNTIL = re.compile(r"\b(?:until|till?|through|thru|up to) (?:the )?$")
_AIMED_AT = re.compile(r"\b(?:for|to|by|before) (?:the )?$")  # moved to March 3, got tickets for March 3
_RANGE = re.compile(r" ?(?:until|till?|through|thru|to|-) (?:the )?")
_SHORTENED = "".join(
    rf"(?<!\b{word})" for word in (*MONTHS, *_CUES["abbreviations"].split()) if len(word) < 5
)
_SENTENCE_END = re.compile(rf"[!?;\n]|{_SHORTENED}\.(?: |$)|\. (?=(?:i|we|he|she|they|my|it)\b)")
_CLAUSE_END = re.compile(
    rf", | - |\b(?:{any_of(_CUES['conjunctions'].split())})\b"
    r"|(?<=\btold )(?=(?:that|my|the|it)\b)"  # what was told has a tense of its own
)
_ASIDE = re.compile(r", (?:the one )?(?:which|who|where|that)\b[^,]*(?=, )|\([^()]*\) ")
_WORD = re.compile(r"[\w/']+(?:[-.][\w/']+)*")
_ONLY_PREPOSITION = re.compile(rf"(?:(?:on|from|as of|the|{any_of(WEEKDAYS)}),? ?)*")
_DAY_NAMES = {"this", "next", "last"}.union(MONTHS, WEEKDAYS, DAY_NUMBERS, FROM_EASTER, *HOLIDAYS.values())
_FIRST_WORDS = {name.split()[0] for name in _DAY_NAMES}
_LONGEST_DAY = 6  # words
_FORTNIGHT = timedelta(days=14)


class _Mention(NamedTuple):
    """Where a sentence names a day, and the two dates that it may mean."""

    start: int
    end: int
    next: date
    last: date


@lru_cache(maxsize=256)
def past_days(turn: str, calendar: Calendar) -> frozenset[date]:
    """The days that the turn puts in the past, each as it would be resolved looking back."""
    days: set[date] = set()
    for sentence in _SENTENCE_END.split("\n".join(map(fold, turn.splitlines()))):
        if _VERB.search(sentence):
            days.update(_past_in(sentence, calendar))
    return frozenset(days)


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
    words = list(_WORD.finditer(sentence))
    backwards = replace(calendar, past=True)
    done = 0  # where the last day that was found ends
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
    """Whether the words `before` and `after` a day put it in the past. The nearest verb decides."""
    clause = _clause_of(before, after)
    verbs = list(_VERB.finditer(clause))
    if not verbs:  # On March 3, I left
        following = _CLAUSE_END.split(after.removeprefix(","))[0]
        verb = _VERB.search(following)
        return bool(verb and verb["past"] and not _UNTIL.search(clause) and not _WILL.search(following))
    verb, own = verbs[-1], clause.rpartition(" and ")[2]
    if verb[0] == "since":
        if _SINCE.search(clause):
            return True
        if _SUBJECT.search(clause, verb.end()) or _UNTIL.search(clause) or _AIMED_AT.search(clause):
            return False  # since you ask
        return bool(_GOING_ON.search(own) or _LASTED.search(own)) or _is_recent(day, calendar)
    if not (verb["past"] or verb["regular"]) or _WILL.search(own):
        return False
    if _UNTIL.search(clause):
        return bool(_LASTED.search(own))
    if _AIMED_AT.search(clause):
        return False
    is_arranged = _TAKES_EFFECT.search(clause) and not (_LASTED.search(own) or _GOING_ON.search(own))
    if is_arranged or verb["regular"]:
        return _is_recent(day, calendar)  # "I got a job from" and "I resigned effective" date no past event
    if " and " in clause[verb.end() :] and calendar.today:
        # "Started at Smith and Sons on" or "left Acme and fly out on"? The nearer day is the likelier.
        return calendar.today - day.last < day.next - calendar.today
    return True


def _clause_of(before: str, after: str) -> str:
    """The words before a day that bear on it. In `I left Acme, my first job, on` they go back to the verb."""
    before = _NO_VERB.sub(lambda found: found[found.lastindex or 0], _ASIDE.sub("", before))
    *earlier, clause = _CLAUSE_END.split(before)
    if _ONLY_PREPOSITION.fullmatch(clause.strip()) and _VERB.search(before) and not _VERB.search(after):
        while earlier and not _VERB.search(clause) and not _SUBJECT.search(clause):
            clause = f"{earlier.pop()} {clause}"
    return clause


def _is_recent(day: _Mention, calendar: Calendar) -> bool:
    """Where the words allow either, the last such day must be much the nearer. A weekday never is."""
    if not calendar.today or day.next - day.last <= _FORTNIGHT:
        return False
    return is_much_nearer(calendar.today - day.last, day.next - calendar.today)


def is_much_nearer(distance: timedelta, other: timedelta) -> bool:
    return 2 * distance < other
