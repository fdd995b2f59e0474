"""A note may hold a forgotten word in another sense, and then it stays."""

import re

from ftest.core.consolidation.erasure import Secret
from ftest.core.identity import lexicon
from ftest.core.identity.ties import read_tie

_OF_AN_AGE = (
    r"years?|yrs?|months?|and|but|at|in|on|so|now|next|this|last|soon|already|today|tomorrow|yesterday"
)
_AGE_VERBS = ("is", "was", "be", "being", "aged", "turns", "turned", "turning")
_NOT_AFTER_AN_AGE_VERB = "".join(rf"(?<!\b{verb} )" for verb in _AGE_VERBS)
# A longer number is a phone or a code, and counts nothing.
_COUNT = re.compile(rf"{_NOT_AFTER_AN_AGE_VERB}\b\d{{1,3}} ?(?!(?:{_OF_AN_AGE})\b)[^\W\d]+", re.I)
_NTH_BIRTHDAY = re.compile(r"(\d)(?:st|nd|rd|th) birthday", re.I)
_SOMEBODYS = re.compile(r"\b(?:his|her|their|my|our) (?P<role>\w+)(?=(?: (?P<next>\w+))?)", re.I)


def less_other_senses(note: str, secret: Secret) -> str:
    """`7 ml` does not tell that she is 7, nor `his doctor` that he is one."""
    if len(secret) == 1 and all(map(str.isdigit, secret)):
        return _COUNT.sub("", _NTH_BIRTHDAY.sub(r"\1 years", note))
    return _SOMEBODYS.sub(lambda found: "" if _is_somebody_else(found) else found[0], note)


def _is_somebody_else(found: re.Match[str]) -> bool:
    if (found["next"] or "").casefold().removesuffix("s") in lexicon.OF_A_JOB:
        return False
    readings = read_tie(found["role"])
    return bool(readings) and not any(
        step.is_kin or step.kind.startswith("former") for steps in readings for step in steps
    )
