"""A note may hold a forgotten word in another sense, and then it stays."""

import re

from ftest.core.consolidation.erasure import Secret
from ftest.core.identity import lexicon
from ftest.core.identity.ties import read_tie

_AFTER_AN_AGE = lexicon.FILLER | lexicon.AGE_UNITS | lexicon.AFTER_AN_AGE
_COUNT = re.compile(r"\b\d{1,3} ?(?P<of>[^\W\d]+)")  # a longer number is a phone or a code
_HOUR = re.compile(r"\b(?:at|by|until|till) (?:\d|1[0-2])\b(?! years?\b)", re.I)
_NTH_BIRTHDAY = re.compile(r"(\d)(?:st|nd|rd|th) birthday", re.I)
_SOMEBODYS = re.compile(r"\b(?:his|her|their|my|our) (?P<role>\w+)(?=(?: (?P<next>\w+))?)", re.I)


def less_other_senses(note: str, secret: Secret) -> str:
    """`7 ml` does not tell that she is 7, nor `his doctor` that he is one."""
    if len(secret) == 1 and all(map(str.isdigit, secret)):
        note = _NTH_BIRTHDAY.sub(r"\1 years", _HOUR.sub("", note))
        return _COUNT.sub(lambda found: found[0] if found["of"].casefold() in _AFTER_AN_AGE else "", note)
    return _SOMEBODYS.sub(lambda found: "" if _is_somebody_else(found) else found[0], note)


def as_somebodys(note: str) -> str:
    """Only `his therapist` and the like. In `wants to be a therapist`, nobody has one."""
    return " ".join(f"{found['role']} {found['next'] or ''}" for found in _SOMEBODYS.finditer(note))


def _is_somebody_else(found: re.Match[str]) -> bool:
    if (found["next"] or "").casefold().removesuffix("s") in lexicon.OF_A_JOB:
        return False
    readings = read_tie(found["role"])
    return bool(readings) and not any(
        step.is_kin or step.kind.startswith("former") for steps in readings for step in steps
    )
