"""A turn that opens with a name, which may be its speaker's: `Hi, it's Dario`, `Dario here`."""

import re
from collections.abc import Callable
from typing import NamedTuple

from ftest.core.identity import lexicon
from ftest.core.identity.phrase import term_for
from ftest.core.identity.words import words

_DRAWN_OUT = "|".join(f"{greeting}+" for greeting in lexicon.GREETINGS)  # `hiii` too
_GREETING = rf"(?:{_DRAWN_OUT})(?: (?:there|again|assistant))?[\s,.!—-]+"
_NAME = r"(?P<name>\w[\w-]*(?: (?-i:[A-Z])[\w-]+)?)"
_AFTER_A_PAIR = (
    r"(?:now|only)(?! \w)|(?:now |only )?"
    r"(?:again|alone|are|at|for|here|in|on|that|this|till|today|together|tomorrow|tonight|until|were|who)"
)
_AND_I = rf" and I(?:['’]| (?!(?:{_AFTER_A_PAIR})\b))"  # begins a clause, unlike `It's Noah and I tonight`
_STOP = rf"(?: (?:here|again|speaking|now|this time)){{0,2}}(?:\s*(?:[,.!;:(—-]|$)|(?={_AND_I}))"
_INTRODUCTION = re.compile(
    rf"\W*(?P<greeting>{_GREETING})?(?:(?P<is>it['’]?s|this is|i['’]?m|i am) )?{_NAME}(?P<stop>{_STOP})", re.I
)
_APPOSITION = re.compile(r"\s*(?:my|our)(?: [\w-]+){1,3}\s*(?:,(?! (?-i:[A-Z])\w+,)|[.!;)]|$)", re.I)
_OWN_PRONOUNS = re.compile(r"^\s*\w+/\w+")  # he/him


class Introduction(NamedTuple):
    name: str
    with_verb: bool  # `It's Dario`, which may also answer a question
    is_plain: bool  # with a greeting too, or with `here`
    says_i_am: bool
    again: bool
    is_a_sentence: bool  # by itself
    rest: str  # of the turn

    def is_about(self, gender: str | None, is_a_name: Callable[[str], object], *, is_a_child: bool) -> bool:
        """Whether somebody else says it of them: `This is Noah, my son`, `It's Noah, he has a fever`.

        A child is more often spoken of than speaking, so `It's Noah. The doctor says he...` is of him too.
        """
        if self.says_i_am:
            return False
        described = _APPOSITION.match(self.rest)
        goes_on = described and self.is_a_sentence and described[0].endswith(",")  # `My mum, bless her, is`
        description = words(described[0]) if described else ()
        is_theirs = is_a_child and description and _is_of_a_child(description[-1])
        if description and _only_describes(description) and (is_theirs or not goes_on):
            return True
        spoken = words(_OWN_PRONOUNS.sub("", self.rest))
        for at, word in enumerate(spoken[:1] if self.is_plain else spoken):
            is_somebody = term_for(word) or word in lexicon.TITLES or is_a_name(word)
            tells_of_the_child = is_a_child and "my" not in spoken[:at] and not _families(word) & lexicon.KIN
            if is_somebody and not tells_of_the_child:
                return False  # a later pronoun may be theirs
            if word in lexicon.PRONOUNS and gender in (None, lexicon.PRONOUNS[word]):
                return True
        return False


def read_introduction(text: str) -> Introduction | None:
    found = _INTRODUCTION.match(text[:200])
    if not found:
        return None
    verb, after = (found["is"] or "").casefold(), words(found["stop"])
    return Introduction(
        name=found["name"],
        with_verb=bool(verb),
        is_plain=bool(verb and found["greeting"]) or after[:1] in (("here",), ("speaking",)),
        says_i_am=verb.endswith("m"),
        again="again" in after,
        is_a_sentence=found["stop"].endswith((".", "!")),
        rest=text[found.end() :],
    )


def _only_describes(spoken: tuple[str, ...]) -> bool:
    """`my little boy`, but not `my son is ill`."""
    is_a_person = bool(term_for(spoken[-1])) or spoken[-1] in lexicon.SOMEONE or spoken[-1] in lexicon.ORDER
    return is_a_person and not any(map(term_for, spoken[:-1]))


def _is_of_a_child(word: str) -> bool:
    """After `my`: son, boy, youngest."""
    return _families(word) == {lexicon.CHILD} or word in lexicon.YOUNG or word in lexicon.ORDER


def _families(word: str) -> set[str]:
    """The kinds of step that the word may end in: `sibling` or `partner`, for an aunt."""
    term = term_for(word)
    return {lexicon.family_of(reading[-1]) for reading in (term.readings if term else ())}
