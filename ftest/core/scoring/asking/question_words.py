"""What a question's words show. Only English is judged; any doubt is in the question's favour."""

import re
from collections.abc import Collection, Iterable

from ftest.core.identity.phrase import term_for
from ftest.core.identity.words import words
from ftest.core.records.facts import USER
from ftest.core.records.ontology import Predicate


def _set(text: str) -> frozenset[str]:
    return frozenset(text.split())


# Words that other languages in this alphabet hardly have; `is`, `do`, `the` and `her` are not among them.
_ENGLISH = _set(
    "what whats which when where who whos why how does did your you she their they this that would could "
    "should please thanks thank noted sounds got anything"
)
_GRAMMAR = _ENGLISH | _set(
    "a an the is are was do can may i me my we he his her him hers them it its s of for to on at in by with "
    "have has had know tell remind again sorry and so just any give get save want like way ask whens wheres"
)
_DAY = _set("when day date birthday born birth bday month year celebrate old age")
# The words with which a topic, or else a kind of value, is asked for.
_ASKS_FOR = {
    "name": _set("name names named call called who whos whom whose"),
    "relation": _set("who whos related relation relationship know connected connection meet met"),
    "employer": _set("work works working job company employer"),
    "role": _set("work job role living"),
    "located_in": _set("live lives living based located"),
    "allergic_to": _set("allergy allergies allergic"),
    "month_day": _DAY,
    "date": _DAY,
    "time": _set("when time start starts begin begins end ends finish finishes"),
    "phone": _set("phone number telephone"),
    "email": _set("email mail e address"),
    "pronoun": _set("pronoun pronouns use uses prefer prefers"),
}
_REACH = _set("contact reach touch hold details info")
# For these the ways to ask are few enough to list, so a question with none asks for another thing.
_MAY_ASK_FOR = {
    "name": _ASKS_FOR["name"] | _set("surname nickname refer introduce identify spell spelt spelled"),
    "relation": _ASKS_FOR["relation"]
    | _set("you your yours fit link tie family friend friends relative someone somebody which"),
    "month_day": _DAY | _set("turn turns fall falls"),
    "time": _ASKS_FOR["time"] | _set("long late early hour hours oclock until till over done am pm schedule"),
    "phone": _ASKS_FOR["phone"]
    | _REACH
    | _set("numbers mobile cell landline call ring text whatsapp digits"),
    "email": _ASKS_FOR["email"] | _REACH | _set("write send"),
}
# A question with one of these wants more than the answer that there is, or checks it.
_WANTS_MORE = _set(
    "surname last first full middle maiden family actual real proper legal short nickname spell spelt "
    "spelled spelling pronounce go goes prefer prefers rather other another else second too also new now "
    "still right correct sure mean confirm or same year old age exact exactly"
)
_TOKEN = re.compile(r"\w+(?:[.@]\w+)*")
_CODED = re.compile(r"[a-z]+\d+[a-z]?|\w+_\w+")
# A template's slot that was never filled, or a name from a program.
_SLOT = re.compile(
    r"\{+ ?[\w.]+ ?\}+|<[a-z_.\d]+>|\[(?:\w*[_\d]\w*|name|person)\]|(?<![\w@.])[a-z\d]+_\w+(?![\w@.])"
)
_SMALL_TALK = _set("nice great good lovely today okay")
_OWN_NAME = re.compile(r"^(?:(?:and|so|sorry) )?what(?: is| s|s)? your (?:first |last |full )?name$")
# Wordings that lean on the question before, or could ask for anything.
_OPEN_ENDED = re.compile(
    r"^(?:and|what about|how about)\b|\b(?:hers|his|theirs|yours)$|\b(?:which (?:one|of)"
    r"|go(?:es)? by|known (?:as|by)|answers? to|(?:tell me|say) (?:\w+ ){0,3}about"
    r"|(?:what|how) (?:should|shall|do|can|would) (?:i|we)|like me to"
    r"|(?:as|by|under|what|who)$|(?:s?he is|they are)$"
    r"|(?:save|put|list|address|add) (?:her|him|them|your))\b"
)


def shown_code(question: str, gap: str, handles: Collection[str], talk: str) -> str | None:
    """A handle, a gap or a slot in the question. `mother` is only a word, as is whatever the user said."""
    handle, _, topic = gap.strip().casefold().rpartition(".")
    text = question.casefold()
    for token in map(str, _TOKEN.findall(text)):
        start, dot, _ = token.partition(".")
        is_handle = start in (handle, USER) or start in handles
        if dot:
            coded = is_handle and (token.endswith(f".{topic}") or bool(_CODED.fullmatch(start)))
        else:
            coded = (is_handle or token in (topic, "nil_placeholder")) and _is_no_word(token, text)
        if coded and not re.search(rf"\b{re.escape(token)}\b", talk):
            return token
    return next((slot for slot in map(str, _SLOT.findall(text)) if slot not in talk), None)


def is_instruction(question: str) -> bool:
    """`TODO`, `PROVIDE NAME`: a word or two in capitals, addressed to nobody."""
    said = question.split()
    is_label = len(said) <= 2 and all(word.isascii() and word.isalpha() and word.isupper() for word in said)
    return is_label and _GRAMMAR.isdisjoint(words(question))


def asks_speakers_name(question: str) -> bool:
    return bool(_OWN_NAME.match(" ".join(words(question))))


def _is_no_word(token: str, text: str) -> bool:
    """`e1`, `my_aunt`; or `p` and `user` where they stand for a person."""
    if _CODED.fullmatch(token):
        return True
    as_person = rf"\b{token}['’]s\b|\b(?:of|is|for) (?:the )?{token}(?:\?| called)"
    return (token == USER or (len(token) == 1 and token.isascii())) and bool(re.search(as_person, text))


def asks_for_something_else(question: str, topic: str, kind: Predicate | None, called: Iterable[str]) -> bool:
    """`called` is what the entity is called."""
    said = words(question)
    if not said:
        return True
    ways = _MAY_ASK_FOR.get(topic) or _MAY_ASK_FOR.get(kind.value if kind else "")
    is_remark = question.endswith((".", "!")) and "?" not in question and len(_SMALL_TALK & set(said)) > 1
    if not ways or not (_is_english(said) or is_remark) or not ways.union(words(topic)).isdisjoint(said):
        return False
    own = {word for text in called for word in words(text)}
    if _OPEN_ENDED.search(" ".join(said)) or "or" in said or any(word[0].isdigit() for word in said):
        return False
    if topic == "relation":
        return not any(map(term_for, said))
    after_which = said[said.index("which") + 1 :][:1] if "which" in said else ()
    picks_one = any(word in own or term_for(word) for word in after_which)  # Which aunt is that?
    return not picks_one and not _offers_an_answer(question, own)


def _offers_an_answer(question: str, own: Collection[str]) -> bool:
    """`Is that Rosalind?`, `Was it in May?`"""
    first, *rest = question.split()
    proper = (word for word in rest if word[0].isupper() and word != "I")
    checks = words(first)[:1] in (("is",), ("was",), ("would",), ("do",), ("did",), ("are",))
    return checks and any(not set(words(word)) <= set(own) for word in proper)


def asks_anew(
    question: str | None, topic: str, kind: Predicate | None, called: Iterable[str], *, single: bool
) -> bool:
    """Whether it asks for the very thing that was answered, and not for a surname or a second phone."""
    said = words(question or "")
    if not said:
        return single or topic == "relation"
    own = {word for text in called for word in words(text)}
    if single:
        wants_more = any(word in _WANTS_MORE or word[0].isdigit() for word in set(said) - own)
        return _is_english(said) and not wants_more and not _offers_an_answer(question or "", own)
    ways = _ASKS_FOR.get(topic) or _ASKS_FOR.get(kind.value if kind else "", frozenset())
    allowed = (
        _GRAMMAR | ways | own | {form for word in words(topic) for form in (word, word.removesuffix("s"))}
    )
    return allowed.issuperset(said) and (topic != "relation" or not ways.isdisjoint(said))


def _is_english(said: tuple[str, ...]) -> bool:
    if said[0] == "and" or (len(said) > 1 and _GRAMMAR.union(("name", "names")).issuperset(said)):
        return True  # too short for a telling word: "And Rosa's?", "Her name?"
    marks = [word for word in said if word in _ENGLISH]
    plain = sum(word in _GRAMMAR for word in said)
    return bool(marks) and 3 * plain >= len(said) and all(word.isascii() or plain > 2 for word in said)
