"""Names and ties that gold has no statement for, but that only repeat who somebody is: they are not extra.

A `nickname` passes if it was said and is nobody else's name, and a `related_to` if gold's description
confirms it. Where that description neither gives nor denies the relation, it passes if the description is
not understood (`the fella next door`), or if the word was said and describes nobody else.
"""

from ftest.core.consolidation.claims import NAMING, RELATED_TO, Claim
from ftest.core.identity.descriptions import description_fit, descriptions_exclude
from ftest.core.identity.mention import Name
from ftest.core.identity.names import forms_of_one_name, name_words
from ftest.core.identity.profile import Profile
from ftest.core.identity.routes import FITS, ME, Route, Steps, continued
from ftest.core.identity.ties import plain_tie, read_tie
from ftest.core.identity.words import spaced, words
from ftest.core.records.facts import USER
from ftest.core.scoring.pairing.align import Pairing


def repeats_identity(pairing: Pairing, given: Claim) -> bool:
    """Whether gold's entities bear this claim out: `related_to "aunt"`, of gold's `my aunt`."""
    subject = pairing.gold_handles.get(given.subject)
    if subject is None or not given.values:
        return False
    if given.name in NAMING:
        return _is_their_name(pairing, subject, given.values[0], is_nickname=given.name == "nickname")
    other = pairing.gold_handles.get(given.object or USER)
    return (
        given.name == RELATED_TO
        and other is not None
        and _is_their_tie(pairing, subject, given.values[0], other)
    )


def _is_their_name(pairing: Pairing, gold_handle: str, text: str, *, is_nickname: bool) -> bool:
    """It was said, and gold or the talk gives it to them. A nickname need only be nobody else's name."""
    name, talk = name_words(text), pairing.sides.transcript
    if not name or talk.invents(text, person=True):
        return False
    for known in _names(pairing, gold_handle):
        if forms_of_one_name(name, known) or talk.other_names(known).intersection(name):
            return True
    all_names = (known for handle in pairing.sides.gold.entities for known in _names(pairing, handle))
    return is_nickname and not any(forms_of_one_name(name, known) for known in all_names)


def _names(pairing: Pairing, gold_handle: str) -> list[Name]:
    if gold_handle in pairing.profiles.wanted:
        return pairing.profiles.wanted[gold_handle].names
    speaker = pairing.sides.gold.entities.get(gold_handle)
    return [name_words(speaker.name)] if speaker and speaker.name else []


def _is_their_tie(pairing: Pairing, subject: str, word: str, other: str) -> bool:
    """Gold's descriptions say as much; or else they do not deny it, and it may be a word for them."""
    profiles = pairing.profiles.wanted
    readings = []  # for each of the two: as gold describes them, and as the tie does
    for end, start, backwards in ((subject, other, False), (other, subject, True)):
        if end in profiles:
            readings.append((profiles[end], _reached(pairing, start, read_tie(word, backwards=backwards))))
    if any(description_fit(known, told) or _ends_in_unknown(known, word) for known, told in readings):
        return True
    if not readings or any(descriptions_exclude(known, told) for known, told in readings):
        return False

    known, told = readings[0]
    if known.described and not known.understood:
        return True  # `the fella next door` may well be a neighbour
    for handle, rival in profiles.items():
        if handle not in (subject, other) and (
            description_fit(rival, told) >= FITS or _ends_in_unknown(rival, word)
        ):
            return False
    return pairing.sides.transcript.has_words(word)


def _ends_in_unknown(profile: Profile, tie: str) -> bool:
    """Whether the lexicon lacks this tie, and one of the descriptions ends in it: `my egbon Tunde`."""
    if read_tie(tie):
        return False
    for view in profile.views:
        description = " ".join(word for word in words(view.mention) if word not in view.name)
        if f" {description} ".endswith(spaced(plain_tie(tie))):
            return True
    return False


def _reached(pairing: Pairing, start: str, paths: tuple[Steps, ...]) -> Profile:
    """Whoever lies at the end of one of these paths from that person of gold's."""
    starts = []
    if start == USER:
        starts = [Route(ME)]
    elif start in pairing.profiles.wanted:
        starts = pairing.profiles.wanted[start].as_possessor()
    routes = continued(starts, list(paths))
    gender = paths[0][-1].gender if paths else None
    return Profile("person", "", person=True, routes=routes, familiar=bool(routes), gender=gender)
