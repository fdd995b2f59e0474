"""Which of the user's turns hold some words, or a value, by look-up. Turns count from 1."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property

from ftest.core.identity.words import spaced
from ftest.core.records.ontology import Predicate
from ftest.core.values import Values

_LONGEST_VALUE = 6  # words
_FEW_TURNS = 10  # are read through sooner than they are indexed
_UNSPACED = re.compile("[\\u0e00-\\u0eff\\u3040-\\u9fff]")  # Thai, Lao, Japanese and Chinese


def as_phrase(text: str) -> str:
    """Its words, each between spaces. `our` is `my`, as gold may have either."""
    return spaced(text).replace(" our ", " my ")


class TurnIndex:
    def __init__(self, texts: Sequence[str], values: Values) -> None:
        self._texts, self._values = texts, values
        self._runs: dict[Predicate, dict[str, list[tuple[int, str]]]] = {}

    def phrase(self, turn: int) -> str:
        return self._phrases[turn - 1]

    def quoting(self, text: str) -> list[int]:
        phrase = as_phrase(text)
        if not phrase.strip():
            return []
        if _UNSPACED.search(phrase):
            return self._holding(phrase.strip())
        if len(self._texts) <= _FEW_TURNS:
            return self._holding(phrase)
        rarest = min((self._by_word.get(word, []) for word in phrase.split()), key=len, default=[])
        return [turn for turn in rarest if phrase in self.phrase(turn)]

    def stating(self, kind: Predicate, value: str) -> list[int]:
        """The turns in which a run of words means this value: `the 6th of May` for `05-06`."""
        if kind not in self._runs:
            self._runs[kind] = self._index(kind)
        runs = (run for key in self._values.index_keys(kind, value) for run in self._runs[kind].get(key, ()))
        return sorted({turn for turn, run in runs if self._values.satisfies(kind, run, value)})

    def _holding(self, phrase: str) -> list[int]:
        return [turn for turn, whole in enumerate(self._phrases, start=1) if phrase in whole]

    def _index(self, kind: Predicate) -> dict[str, list[tuple[int, str]]]:
        index = defaultdict(list)
        for turn, text in enumerate(self._texts, start=1):
            for run in _runs_of_words(text):
                for key in self._values.index_keys(kind, run) if self._values.understands(kind, run) else ():
                    index[key].append((turn, run))
        return index

    @cached_property
    def _phrases(self) -> list[str]:
        return list(map(as_phrase, self._texts))

    @cached_property
    def _by_word(self) -> dict[str, list[int]]:
        by_word = defaultdict(list)
        for turn, phrase in enumerate(self._phrases, start=1):
            for word in set(phrase.split()):
                by_word[word].append(turn)
        return by_word


def _runs_of_words(text: str) -> Iterator[str]:
    said = [word.rstrip(",.!?;") for word in text.split()]
    for start in range(len(said)):
        for end in range(start + 1, min(start + _LONGEST_VALUE, len(said)) + 1):
            yield " ".join(said[start:end])
