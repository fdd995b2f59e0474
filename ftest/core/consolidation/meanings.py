"""Whether two facts say the same, and which stored fact a withdrawal means. `spells` has the qualifiers."""

from collections.abc import Callable, Sequence

from ftest.core.consolidation.ledger import Entry
from ftest.core.identity import lexicon
from ftest.core.identity.profile import GENERIC_STEMS
from ftest.core.identity.ties import are_one_tie, read_tie, same_tie, succeeds, ties_differ
from ftest.core.identity.words import stem, words

Label = Callable[[str], str]
"""What the entity of a key is called."""


def say_the_same(a: Entry, b: Entry, label: Label) -> bool:
    """As the scorer has it: `gran` and `grandmother` do, and so do `Acme` and an entity of that name."""
    if a.tie and b.tie and a.tie.other and b.tie.other:
        return a.topic == b.topic and are_one_tie(a.tie, b.tie)
    if a.topic != b.topic or (
        a.predicate.inverse and _is_turned(a, b) != (a.predicate.name != b.predicate.name)
    ):
        return False
    if a.sides[1] and b.sides[1]:
        if set(a.sides) != set(b.sides) or not a.value or not b.value:
            return set(a.sides) == set(b.sides) and a.value == b.value
    elif (a.value and a.sides[1]) or (b.value and b.sides[1]):
        return False
    first, second = text_of(a, label), text_of(b, label)
    return says_as_much(a, first, second) or says_as_much(b, second, first)


def says_as_much(entry: Entry, text: str, other: str) -> bool:
    """`June 9, 2019` says all that `June 9` does, and `4:30 pm` all that `4:30` does."""
    return entry.values.satisfies(entry.predicate, text, other) or entry.values.settles(
        entry.predicate, text, other
    )


def text_of(entry: Entry, label: Label) -> str:
    return entry.value or label(entry.sides[1] or "")


def meant_by(withdrawal: Entry, stored: Sequence[Entry], label: Label) -> list[Entry]:
    """Those that a withdrawal says; or else, if it plainly means just one thing, those that say that.

    With no value it means every one of its predicate. `Harlow` plainly means `Harlow Freight`, and `partner`
    a boyfriend; but neither does if the user has two.
    """
    said = withdrawal.fact.statement
    if said.value is None and (said.object is None or not withdrawal.tie):
        if exact := [entry for entry in stored if _has_the_predicate_of(entry, withdrawal)]:
            return exact
    elif exact := [entry for entry in stored if say_the_same(withdrawal, entry, label)]:
        return exact
    if said.value is None and said.object is None:
        return []
    near = [entry for entry in stored if _plainly_means(withdrawal, entry, label)]
    return near if all(say_the_same(near[0], entry, label) for entry in near) else []


def takes_the_place_of(new: Entry, old: Entry) -> bool:
    return bool(new.tie and old.tie and succeeds(read_tie(new.tie.word), read_tie(old.tie.word)))


def _is_turned(a: Entry, b: Entry) -> bool:
    return a.fact.canonical.subject != b.fact.canonical.subject


def _has_the_predicate_of(entry: Entry, withdrawal: Entry) -> bool:
    """And its subject, and its object if it gives one; from either end."""
    said, stored = withdrawal.fact.statement, entry.fact.canonical
    forms = [(stored.subject, entry.predicate.name.casefold(), stored.object)]
    if stored.object and entry.predicate.opposite:
        forms.append((stored.object, entry.predicate.opposite, stored.subject))
    if stored.object and said.object and entry.tie:  # `related_to` somebody, whatever the tie
        forms.append((stored.object, entry.predicate.name.casefold(), stored.subject))
    return any(
        (subject, predicate) == (said.subject, said.predicate.casefold()) and said.object in (None, other)
        for subject, predicate, other in forms
    )


def _plainly_means(withdrawal: Entry, stored: Entry, label: Label) -> bool:
    wanted, tie = withdrawal.tie, stored.tie
    if wanted and tie and tie.other:
        if wanted.other is None and wanted.subject == tie.subject:
            return same_tie(wanted.word, tie.word, backwards=False)
        understood = read_tie(wanted.word) and read_tie(tie.word)
        if withdrawal.topic != stored.topic or not understood:
            return False
        return not ties_differ(wanted.word, tie.word, backwards=wanted.subject != tie.subject)
    subject, other = withdrawal.fact.canonical.subject, withdrawal.fact.canonical.object
    if withdrawal.predicate.name != stored.predicate.name or subject not in stored.fact.ends:
        return False
    if other and stored.fact.canonical.object:
        return False
    text = stored.value or label(stored.fact.ends[-1 if stored.fact.ends[0] == subject else 0])
    named = withdrawal.value or label(other or "")
    if says_as_much(stored, text, named) or says_as_much(stored, named, text):
        return True
    return stored.predicate.value in ("text", "entity") and _is_short_for(named, text)


def _is_short_for(named: str, stored: str) -> bool:
    """`Harlow` for `Harlow Freight`, and `piano` for `piano lessons`. But `milk` is not `goat milk`."""
    given, whole = _stems(named), _stems(stored)
    short, long = sorted((given, whole), key=len)
    if not short or long[: len(short)] != short:
        return False
    is_a_name = stored[0].isupper() and (named[0].isupper() or given is short)
    return is_a_name or GENERIC_STEMS.issuperset(long[len(short) :])


def _stems(text: str) -> list[str]:
    return [stem(word) for word in words(text) if word not in lexicon.DETERMINERS]
