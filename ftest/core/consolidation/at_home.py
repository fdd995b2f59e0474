"""Whom a name means, among the people who may be speaking in a household."""

from ftest.core.consolidation.evidence import described_by_ties
from ftest.core.consolidation.store import Store
from ftest.core.identity import lexicon
from ftest.core.identity.names import forms_of_one_name, name_words
from ftest.core.identity.words import words
from ftest.core.records.facts import USER


def speaker_called(store: Store, name: str) -> str | None:
    """Whose turn it is that has this name; None for a newcomer's."""
    if keys := store.roster.speaking_as(name):
        return keys[0]
    return at_home(store, name, takes_other_names=False) if store.has_first_speaker else USER


def at_home(store: Store, name: str, *, takes_other_names: bool = True) -> str | None:
    """The one person of that name who may be speaking here: a husband, but not a plumber.

    Without `takes_other_names`, one whose turns have another name is somebody else: Ana and Ana Maria.
    """
    roster, fitting = store.roster, []
    for key in roster.named_like(name_words(name)):
        is_its_name = roster.profiles[key].name == name_words(name)
        is_taken = roster.known[key].speaks_as and not (takes_other_names or is_its_name)
        if goes_by(store, key, name) and not is_taken and _may_be_at_home(store, key):
            fitting.append(key)
    if USER in fitting or (not fitting and is_first_speakers_nickname(store, name)):
        return USER
    if len(fitting) > 1:
        fitting = [key for key in fitting if key in roster.close_family()]
    return fitting[0] if len(fitting) == 1 else None


def goes_by(store: Store, key: str, name: str) -> bool:
    names = store.roster.profiles[key].names if key in store.roster.known else []
    is_nickname = key == USER and is_first_speakers_nickname(store, name)
    return is_nickname or any(forms_of_one_name(known, name_words(name)) for known in names)


def is_first_speakers_nickname(store: Store, name: str | None) -> bool:
    """Their entity holds no other names, so this goes by their facts."""
    ledger = store.facts.ledger
    stored = (ledger.entries[fact_id].value or "" for fact_id in ledger.about(USER, "nickname"))
    return bool(name) and words(name) in map(words, stored)


def _may_be_at_home(store: Store, key: str) -> bool:
    if key == USER or store.roster.known[key].speaks_as:
        return True
    person = described_by_ties(store, key)
    roles = [step for step in person.last_steps if step.is_known]
    lives_here = any(step.is_kin or step.family in lexicon.AT_HOME for step in roles)
    return person.person and (lives_here or not roles)
