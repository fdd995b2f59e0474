"""What a question's words show. Only English is judged, and any doubt is in the question's favour."""

import re
from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from ftest.core.identity.phrase import term_for
from ftest.core.identity.words import words
from ftest.core.language import word_lists, word_set
from ftest.core.records.facts import USER
from ftest.core.records.ontology import Predicate

_DATA = word_lists("questions")
_TELLING = word_set(_DATA["words"]["telling"])
_GRAMMAR = word_set(_DATA["words"]["grammar"]) | _TELLING
_WANTS_MORE = word_set(_DATA["words"]["wants_more"])
_YES_OR_NO = word_set(_DATA["words"]["yes_or_no"])
_SMALL_TALK = word_set(_DATA["words"]["small_talk"])
_ASKS_FOR = {topic: word_set(listed) for topic, listed in _DATA["asks_for"].items()}
_MAY_ASK_FOR = {topic: word_set(listed) | _ASKS_FOR[topic] for topic, listed in _DATA["may_ask_for"].items()}
_SPEAKERS_NAME = re.compile(_DATA["patterns"]["speakers_name"])
_OPEN_ENDED = re.compile(rf"\b(?:{'|'.join(_DATA['patterns']['open_ended'])})\b")

_TOKEN = re.compile(r"\w+(?:[.@]\w+)*")
_CODED = re.compile(r"[a-z]+\d+[a-z]?|\w+_\w+")
# A template's slot that was never filled, or a name from a program.
_SLOT = re.compile(
    r"\{+ ?[\w.]+ ?\}+|<[a-z_.\d]+>|\[(?:\w*[_\d]\w*|name|person)\]|(?<![\w@.])[a-z\d]+_\w+(?![\w@.])"
)


class Sought(NamedTuple):
    """What a question is meant to find out."""

    topic: str
    kind: Predicate | None  # the predicate that answers it, if the ontology has one
    own_words: set[str]  # of the names and descriptions of the entity that it is about

    def words_in(self, table: Mapping[str, frozenset[str]]) -> frozenset[str]:
        """Those that are listed for its topic, or else for its kind of value."""
        return table.get(self.topic) or table.get(self.kind.value if self.kind else "", frozenset())


def shown_code(question: str, gap: str, handles: Collection[str], talk: str) -> str | None:
    """The handle, gap or slot that a question shows, if any: `e1`, `m.name`, `{name}`.

    The handle `mother` is only a word, as is whatever the user said in `talk`, which is in lower case.
    """
    handle, _, topic = gap.strip().casefold().rpartition(".")
    text = question.casefold()
    for token in map(str, _TOKEN.findall(text)):
        start, dot, _ = token.partition(".")
        is_handle = start in (handle, USER) or start in handles
        if dot:
            is_code = is_handle and (token.endswith(f".{topic}") or bool(_CODED.fullmatch(start)))
        else:
            is_code = (is_handle or token in (topic, "nil_placeholder")) and _is_no_word(token, text)
        if is_code and not re.search(rf"\b{re.escape(token)}\b", talk):
            return token
    return next((slot for slot in map(str, _SLOT.findall(text)) if slot not in talk), None)


def _is_no_word(token: str, text: str) -> bool:
    """`e1`, `my_aunt`; or `p` and `user` where they stand for a person."""
    if _CODED.fullmatch(token):
        return True
    as_person = rf"\b{token}['’]s\b|\b(?:of|is|for) (?:the )?{token}(?:\?| called)"
    return (token == USER or (len(token) == 1 and token.isascii())) and bool(re.search(as_person, text))


def is_instruction(question: str) -> bool:
    """`TODO`, `PROVIDE NAME`: a word or two in capitals, addressed to nobody."""
    said = question.split()
    is_label = len(said) <= 2 and all(word.isascii() and word.isalpha() and word.isupper() for word in said)
    return is_label and _GRAMMAR.isdisjoint(words(question))


def asks_speakers_name(question: str) -> bool:
    return bool(_SPEAKERS_NAME.match(" ".join(words(question))))


def asks_for_something_else(question: str, sought: Sought) -> bool:
    """For a name, `How old is your aunt?` plainly does, and `Which aunt is that?` does not."""
    said, ways = words(question), sought.words_in(_MAY_ASK_FOR)
    if not said:
        return True
    if not ways or ways.union(words(sought.topic)).intersection(said):
        return False
    is_remark = question.endswith((".", "!")) and "?" not in question and len(_SMALL_TALK & set(said)) > 1
    if not is_remark and not _is_english(said):
        return False
    if _OPEN_ENDED.search(" ".join(said)) or "or" in said or any(word[0].isdigit() for word in said):
        return False
    if sought.topic == "relation":
        return not any(map(term_for, said))
    if "which" in said[:-1]:
        chosen = said[said.index("which") + 1]
        if chosen in sought.own_words or term_for(chosen):
            return False
    return not _offers_an_answer(question, sought)


def asks_anew(question: str, sought: Sought) -> bool:
    """Whether it asks for the very thing that was answered, and not for a surname or a second phone."""
    said = words(question)
    has_one_answer = sought.topic == "name" or bool(sought.kind and sought.kind.single)
    if not said:
        return has_one_answer or sought.topic == "relation"
    others = set(said) - sought.own_words
    if has_one_answer:
        wants_more = any(word in _WANTS_MORE or word[0].isdigit() for word in others)
        return _is_english(said) and not wants_more and not _offers_an_answer(question, sought)

    # There may be more answers, so any word beyond the bare question may ask for another.
    ways = sought.words_in(_ASKS_FOR)
    if sought.topic == "relation" and ways.isdisjoint(said):
        return False
    for word in words(sought.topic):
        others -= {word, word.removesuffix("s")}
    return others <= _GRAMMAR | ways


def _offers_an_answer(question: str, sought: Sought) -> bool:
    """`Is that Rosalind?`, `Was it in May?`"""
    first, *rest = question.split()
    if _YES_OR_NO.isdisjoint(words(first)[:1]):
        return False
    proper_nouns = (word for word in rest if word[0].isupper() and word != "I")
    return any(not sought.own_words.issuperset(words(noun)) for noun in proper_nouns)


def _is_english(said: Sequence[str]) -> bool:
    """It has a telling word, and at least a third of it is English grammar."""
    if said[0] == "and" or (len(said) > 1 and set(said) - _GRAMMAR <= {"name", "names"}):
        return True  # too short for a telling word: "And Rosa's?", "Her name?"
    grammar = sum(word in _GRAMMAR for word in said)
    if _TELLING.isdisjoint(said) or 3 * grammar < len(said):
        return False
    return grammar > 2 or all(word.isascii() for word in said)
