"""Whether a turn speaks of a day with no year as past. Each day is judged by the clause that holds it."""

import re
from collections.abc import Iterator
from dataclasses import replace
from datetime import date, timedelta
from functools import lru_cache
from typing import NamedTuple

from ftest.core.values.dates import DAYS, MONTHS, WEEKDAYS, one_of, read_day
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
# Any other verb in -ed. It may date itself (I signed on), or arrange for a day (I enrolled her on).
_REGULAR = r"(?:(?<=\bi )|(?<=\bwe )|(?<=\bhe )|(?<=\bshe )|(?<=\bthey ))\w+[^\We]ed"
_VERB = re.compile(rf"\b(?:(?P<past>{_PAST})|{_AHEAD}|(?P<regular>{_REGULAR}))\b")
# Words that only look ahead: what completes a past verb (started going, went back), and nouns.
_NO_VERB = re.compile(
    r"\b((?:re)?started|began|resumed|stopped|quit|finished) (?:\w+ing|to \w+)\b"
    rf"|\b({_PAST}) back\b|\b(the) (?:start|beginning|end)(?= of\b)|\bnext (to|door)\b"
)
_WILL = re.compile(r"\b(?:will|won't|shall|gonna|going to|getting|being|be|supposed to)\b|'ll\b")
_LASTED = re.compile(r"\b(?:worked|lived|stayed|studied|ran|used to|(?:was|were) (?:there|at|with|in|an?))\b")
# A state or a beginning, which `from` and `since` date. A passive (was offered) is neither.
_GOING_ON = re.compile(r"\b(?:(?:was|were|been) (?!\w+ed\b|given\b|told\b)|(?:had|started|began|joined)\b)")
_TAKES_EFFECT = re.compile(r"\b(?:from|effective|as of) (?:the )?$")
_SUBJECT = re.compile(r"\b(?:i|you|we|he|she|they)\b")
_SINCE = re.compile(r"\bsince (?:about |around |like )?(?:the )?$")
_UNTIL = re.compile(r"\b(?:until|till?|through|thru|up to) (?:the )?$")
_AIMED_AT = re.compile(r"\b(?:for|to|by|before) (?:the )?$")  # moved to March 3, got tickets for March 3
_RANGE = re.compile(r" ?(?:until|till?|through|thru|to|-) (?:the )?")
_SHORTENED = "".join(rf"(?<!\b{word})" for word in (*MONTHS, "st", "dr", "mr", "mrs") if len(word) < 5)
_SENTENCE_END = re.compile(rf"[!?;\n]|{_SHORTENED}\.(?: |$)|\. (?=(?:i|we|he|she|they|my|it)\b)")
_CLAUSE_END = re.compile(
    r", | - |\b(?:but|so|because|then|though|although|while|which|who)\b"
    r"|(?<=\btold )(?=(?:that|my|the|it)\b)"  # what was told has a tense of its own
)
_ASIDE = re.compile(r", (?:the one )?(?:which|who|where|that)\b[^,]*(?=, )|\([^()]*\) ")
_WORD = re.compile(r"[\w/']+(?:[-.][\w/']+)*")
_ONLY_PREPOSITION = re.compile(rf"(?:(?:on|from|as of|the|{one_of(WEEKDAYS)}),? ?)*")
_FIRST_WORDS = {name.split()[0] for name in (*MONTHS, *WEEKDAYS, *DAYS, *HOLIDAYS, "this", "next", "last")}
_LONGEST_DAY = 6  # words
_FORTNIGHT = timedelta(days=14)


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
    return 2 * (calendar.today - day.last) < day.next - calendar.today
