"""What the words of a conversation show: which names were said, and which belong to one person."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import pairwise

from ftest.core.identity import lexicon
from ftest.core.identity.names import name_words
from ftest.core.identity.phrase import term_for
from ftest.core.identity.words import POSSESSIVE, quotes, spaced, stem, tokens, words
from ftest.core.language import word_lists, word_set
from ftest.core.records.fixture import Turn

_PLAIN_WORDS = frozenset(map(stem, lexicon.FILLER | lexicon.GENERIC))
_SENTENCE_END = re.compile(r"[!?\n]|(?<!\b[DMS][rst])(?<!\bMrs)(?<!\b[A-Z])\.")  # not in Dr. or Mrs.
_NAMESAKE = ("{} too", "{} as well", "also {}", "also a {}", "also called {}", "also named {}", "another {}")
_IS = ("is", POSSESSIVE)

_QUESTION_WORDS = word_lists("questions")["words"]
_ENGLISH = word_set(_QUESTION_WORDS["grammar"]) | word_set(_QUESTION_WORDS["telling"])
_SHORTEST_STEM = 2  # letters: the Ol of Ola
_LONGEST_ENDING = 4

_SMALL = (
    r"(?:(?:[,(;]|but|and|or|though|who|whose|he|she|they|we|i|it|is|'s|all|just|always|usually|mostly|now|also|"
    r"better|everyone|everybody|people|his|her|their|friends|family|prefers|likes|to|be|being) )"
)
_CALLED = (
    r"(?:calls? (?:him|her|them)(?:self)?|(?:is|'s|be|being) called|go(?:es)? by|known as|aka|a k a|"
    r"nicknamed?|short for|(?:real|full|proper|given|birth|legal|english) name)"
)
_TO_THEM = r"(?:for short|to (?:every\w+|us|me|(?:his|her|their) \w+|the family))"
_NAMES_TIED = (
    re.compile(rf" (\w+)(?= {_SMALL}{{0,6}}{_CALLED} (?:is |just )?(\w+) )"),
    re.compile(rf" (\w+)(?! and \w+ to )(?= {_SMALL}{{0,3}}(\w+) {_TO_THEM} )"),
)
# These need the closing mark, which is no token: `Priya (Anil's boss)` is not Anil.
_SET_OFF = re.compile(r"""(\w+) (?:\((?:or )?(\w+)\)|["“](\w+)["”] (?=[A-Z]))""")
_ANY_CUE = re.compile(r'call|go\w* by|known|aka|a\W+k\W+a|name|short|to |[("“]')


@lru_cache(maxsize=1024)
def tied_names(text: str) -> tuple[tuple[str, str], ...]:
    """The words that `Robert, Bob to everyone` or `Robert, but we call him Bob` gives as one person's."""
    if not _ANY_CUE.search(text.casefold()):
        return ()
    running = f" {' '.join(tokens(text)).casefold()} "
    pairs = [(found[1], found[2]) for pattern in _NAMES_TIED for found in pattern.finditer(running)]
    for name, bracketed, quoted in _SET_OFF.findall(text):
        pairs.append(("".join(words(name)), "".join(words(bracketed or quoted))))
    return tuple(pairs)


def gives_as_name(text: str, name: str) -> bool:
    """`my tita Baby`, `her name is Baby`, or an answer that is just `Baby.`"""
    if words(re.split(r"[.,!]", text, maxsplit=1)[0]) == words(name):
        return True
    spoken = ["", "", *tokens(text)]
    for *before, token in zip(spoken, spoken[1:], spoken[2:], strict=False):
        if words(token) == words(name):
            earlier, last = map(str.casefold, before)
            is_said_to_be = "name" in (earlier, last) or (earlier in _IS and last in ("called", "named"))
            if is_said_to_be or (token.istitle() and term_for(last)):
                return True
    return False


def gives_a_namesake(text: str, name: str) -> bool:
    """`Sam too`, `also Sam`, `another Sam`."""
    own = " ".join(words(name))
    return any(quotes(text, phrase.format(own)) for phrase in _NAMESAKE)


class Transcript:
    """All the words of one or more conversations. Each text is read once, when it is first needed."""

    def __init__(self, texts: Iterable[str] = ()) -> None:
        self._texts = list(texts)
        self._read = 0
        self._words: set[str] = set()
        self._stems: set[str] = set()
        self._unstemmed: list[str] = []
        self._in_other_scripts: list[str] = []
        self._running = ""
        self._tied: defaultdict[str, set[str]] | None = None
        self._name_stems: set[str] | None = None

    @classmethod
    def of(cls, turns: Iterable[Turn], names: Iterable[str | None] = ()) -> "Transcript":
        """The name on a turn counts as said, as do these `names`."""
        texts = [text for turn in turns for text in (turn.text, turn.name)]
        return cls(filter(None, (*texts, *names)))

    def add(self, texts: Iterable[str]) -> None:
        self._texts += texts
        self._running, self._tied, self._name_stems = "", None, None

    def has(self, word: str) -> bool:
        """Whether this word, in lower case and without accents, was said."""
        self._catch_up()
        # Other scripts inflect a name, or put no space round it.
        return word in self._words or (
            not word.isascii() and any(word in text for text in self._in_other_scripts)
        )

    def has_name(self, word: str) -> bool:
        """Whether this word of a name was said, if only in another grammatical case: `Marka`, for Marek.

        A case changes the last letters, drops the one before the last, or adds an ending. English has no
        cases, so there Daniel is not said by `Danielle`.
        """
        if self.has(word):
            return True
        if self._name_stems is None:
            self._name_stems = set() if _is_english(self._texts) else set(_stems_of_names(self._texts))
        stems = [word, word[:-1]]
        if len(word) > 3:
            stems.append(word[:-2] + word[-1])
        if len(word) > 5:
            stems.append(word[:-2])
        return not self._name_stems.isdisjoint(stems)

    def has_words(self, text: str) -> bool:
        """Whether every word that matters was said, in some form."""
        unsaid = (word for word in words(text) if word not in lexicon.FILLER and not self.has(word))
        return all(self._has_stem(stem(word)) for word in unsaid)

    def has_phrase(self, text: str) -> bool:
        """Within one sentence."""
        if not self._running:
            sentences = (part for text in self._texts for part in _SENTENCE_END.split(text))
            self._running = "|".join(map(spaced, sentences))
        return spaced(text) in self._running

    def invents(self, name: str, *, person: bool) -> bool:
        """A name must be said whole. A thing's may gain a plain word: `Soccer Practice` for `soccer`."""
        if person:
            spoken = name_words(name)
            return not all(map(self.has_name, spoken)) and not self.has("".join(spoken))
        unsaid = {stem(word) for word in words(name) if not self.has_name(word)} - _PLAIN_WORDS
        return not all(map(self._has_stem, unsaid))

    def side_by_side(self, wording: str, other: str) -> bool:
        """`my landlord Dov`, `Dov is my landlord`: the speaker says that they are one."""
        phrases = (
            f"{wording} {other}",
            f"{wording} is {other}",
            f"{other} {wording}",
            f"{other} is {wording}",
        )
        return any(map(self.has_phrase, phrases))

    def other_names(self, name: tuple[str, ...]) -> set[str]:
        """The words that it gives as another name of whoever has this one."""
        if self._tied is None:
            self._tied = defaultdict(set)
            for text in self._texts:
                for first, second in tied_names(text):
                    self._tied[first].add(second)
                    self._tied[second].add(first)
        return {other for word in name for other in self._tied[word]}

    def _has_stem(self, wanted: str) -> bool:
        self._stems.update(map(stem, self._unstemmed))
        self._unstemmed.clear()
        return wanted in self._stems

    def _catch_up(self) -> None:
        for text in self._texts[self._read :]:
            spoken = words(text)
            self._words.update(spoken, _bare_possessors(spoken))
            self._unstemmed += spoken
            if not text.isascii():
                self._in_other_scripts.append("".join(spoken))
        self._read = len(self._texts)


def _is_english(texts: Iterable[str]) -> bool:
    """A fifth of it is English grammar, or it is too short to tell."""
    spoken = [word for text in texts for word in words(text)]
    if len(spoken) < 4:
        return all(word.isascii() for word in spoken)
    return 5 * sum(word in _ENGLISH for word in spoken) >= len(spoken)


def _stems_of_names(texts: Iterable[str]) -> Iterator[str]:
    """Each word that may be a name, without an ending of any length."""
    for text in texts:
        has_capitals = not text.islower()
        for token in tokens(text):
            if not has_capitals or not token[0].islower():
                word = token.casefold()
                shortest = max(_SHORTEST_STEM, len(word) - _LONGEST_ENDING)
                yield from (word[:length] for length in range(shortest, len(word) + 1))


def _bare_possessors(spoken: tuple[str, ...]) -> Iterator[str]:
    """Speech-to-text writes `erins mom`. In `my husband marks exams`, the s is a verb's."""
    for before, word in pairwise(("", *spoken)):
        if word.endswith("s") and before not in ("he", "she", "it", "who") and not term_for(before):
            yield word[:-1]
