"""The mark on every statement: first what is decided, and then how that is put."""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import NamedTuple

from ftest.core.consolidation.claims import Claim
from ftest.core.identity.words import quotes
from ftest.core.records.facts import Statement, qualifier_phrases
from ftest.core.records.fixture import ANYONE
from ftest.core.records.grade import ABSENT, GUESS, JUDGED, Doubt, Mark, Outcome, QuestionName
from ftest.core.scoring.candidates import Candidates
from ftest.core.scoring.matches import Match, find_matches, forbidden_matches, serve_once
from ftest.core.scoring.pairing.align import Pairing
from ftest.core.scoring.plurals import of_plurals
from ftest.core.scoring.sides import Side, Sides, guesses_among
from ftest.core.scoring.statements.judge import Judge, consult_judge
from ftest.core.scoring.statements.near import near_matches
from ftest.core.scoring.statements.reasons import Reason, explain_misses, share_a_topic
from ftest.core.scoring.statements.repeats import repeats_identity
from ftest.core.scoring.unforeseen import unforeseen

NOT_IN_GOLD = "absent from gold"
"""The `why` of an extra that resembles nothing in gold."""


class _Findings(NamedTuple):
    """The mappings are by gold's claim. The rest are of extracted claims."""

    matches: list[Match]  # all that the rules allow, optional and implied ones too
    accounted_for: set[Claim]
    forbidden: Collection[Claim]
    guesses: set[int]  # by position
    found: Mapping[Claim, Match]
    judged: Mapping[Claim, Match] = {}
    unscored: Mapping[Claim, Match] = {}  # the judge's verdict was unreadable
    reasons: Mapping[Claim, Reason] = {}  # for some of the misses


class _Ruling(NamedTuple):
    """A mark, before it is put in words."""

    outcome: Outcome
    why: str = ""
    detail: str = ""
    given: Claim | None = None  # what matched, came closest or is extra
    doubts: tuple[Doubt, ...] = ()


def statement_marks(
    pairing: Pairing, judge: Judge | None = None, question: QuestionName = "statements"
) -> list[Mark]:
    """A mark for each statement that gold requires; then the extras and notes; then the forbidden ones.

    A judge is asked about what the rules leave open, and then only a bare time is a near miss.
    """
    gold, extracted = pairing.sides.gold, pairing.sides.extracted
    findings = _by_the_rules(pairing)
    if judge:
        findings = _with_judge(findings, pairing, judge)
    findings = _with_reasons(findings, pairing, judged=bool(judge))
    marks = []
    for wanted in filter(gold.requires, gold.claims):
        marks.append(_mark(question, gold, wanted, _ruling_on(wanted, pairing, findings), wanted.position))
    for given, ruling in (*_extras(pairing, findings), *_bans_broken(findings)):
        marks.append(_mark(question, extracted, given, ruling, None))
    return marks


def forbidden_marks(pairing: Pairing, question: QuestionName) -> list[Mark]:
    """Of the marks that `statement_marks` gives, only the forbidden ones."""
    broken = _bans_broken(_by_the_rules(pairing))
    return [_mark(question, pairing.sides.extracted, given, ruling, None) for given, ruling in broken]


def _by_the_rules(pairing: Pairing) -> _Findings:
    extracted = pairing.sides.extracted
    guesses = extracted.guesses | _guessed_labels(pairing.sides)
    matches = []
    for match in find_matches(pairing.sides, pairing.partners):
        if match.given.position not in guesses and not extracted.is_of_nobody(match.given):
            matches.append(match)
    found = serve_once(match for match in matches if pairing.sides.gold.requires(match.wanted))
    accounted_for = {given for match in matches for given in match.all_given}
    return _Findings(matches, accounted_for, _forbidden(pairing, accounted_for), guesses, found)


def _with_judge(findings: _Findings, pairing: Pairing, judge: Judge) -> _Findings:
    matched = {match.wanted for match in findings.matches}
    unmatched = [wanted for wanted in pairing.sides.gold.claims if wanted not in matched]
    unmatched.sort(key=pairing.sides.gold.requires, reverse=True)  # the optional ones choose last
    doubtful = near_matches(pairing, unmatched, _spare(findings, pairing.sides, sound=True))
    accepted, unreadable = consult_judge(judge, pairing.sides, doubtful)
    judged = serve_once(accepted)
    spent = {match.given for match in judged.values()}
    unscored = serve_once(
        match for match in unreadable if match.wanted not in judged and match.given not in spent
    )
    spent.update(match.given for match in unscored.values())
    return findings._replace(judged=judged, unscored=unscored, accounted_for=findings.accounted_for | spent)


def _with_reasons(findings: _Findings, pairing: Pairing, *, judged: bool) -> _Findings:
    sides, decided = pairing.sides, {*findings.found, *findings.judged, *findings.unscored}
    missed = [wanted for wanted in filter(sides.gold.requires, sides.gold.claims) if wanted not in decided]
    if not missed:
        return findings
    nears = near_matches(pairing, missed, _spare(findings, sides, sound=True))
    if judged:
        nears = [near for near in nears if near.is_bare_time]
    spare = _spare(findings, sides, sound=False)
    return findings._replace(reasons=explain_misses(pairing, missed, nears, spare, findings.guesses))


def _spare(findings: _Findings, sides: Sides, *, sound: bool) -> Candidates:
    """The extracted claims that match nothing. `sound` leaves out those that could never be right."""
    claims = []
    for given in sides.extracted.claims + sides.extracted.implied:
        is_unsound = given.position in findings.guesses or given in findings.forbidden
        if sound and (is_unsound or sides.extracted.is_of_nobody(given)):
            continue
        if given not in findings.accounted_for:
            claims.append(given)
    return Candidates(claims, sides.extracted.entities, sides.values)


def _guessed_labels(sides: Sides) -> set[int]:
    """A flat row has one right answer a key, whichever subjects the model spreads its answers over."""
    keys = [wanted.name for wanted in sides.gold.claims if wanted.subject == ANYONE]
    if not keys:
        return set()
    answers = []
    for given in sides.extracted.claims:
        has_one_answer = given.predicate.single or given.predicate.value in ("choice", "boolean")
        if has_one_answer and keys.count(given.name) == 1:
            answers.append(given._replace(subject=ANYONE))
    return guesses_among(answers, sides.values)


def _forbidden(pairing: Pairing, accounted_for: set[Claim]) -> Collection[Claim]:
    """The extracted claims that gold forbids, in the order of its bans."""
    if not pairing.sides.gold.forbidden:
        return ()
    # A doubt about who is who lets no denied allergy through, unless they might be somebody else too.
    # Among all of a household's people and things, there is always another that they might be.
    partners = pairing.partners if pairing.sides.is_whole else pairing.possible_partners
    claimants = Counter(handle for handles in partners.values() for handle in handles)
    suspects = {}
    for gold_handle, handles in partners.items():
        suspects[gold_handle] = [handle for handle in handles if claimants[handle] == 1]
    # A wide ban leaves room for what gold itself wants; one on a qualifier is meant as it stands.
    return dict.fromkeys(
        match.given
        for match in forbidden_matches(pairing.sides, suspects)
        if qualifier_phrases(match.wanted) or match.given not in accounted_for
    )


def _ruling_on(wanted: Claim, pairing: Pairing, findings: _Findings) -> _Ruling:
    extracted = pairing.sides.extracted
    if match := findings.found.get(wanted):
        return _Ruling("found", given=match.given)
    if match := findings.judged.get(wanted):
        return _Ruling("found", JUDGED, f"extracted {extracted.content(match.given)}", match.given)
    if match := findings.unscored.get(wanted):
        why = "the judge's verdict was unreadable"
        return _Ruling("unscored", why, f"extracted {extracted.content(match.given)}", match.given)
    if reason := findings.reasons.get(wanted):
        detail = f"extracted {reason.difference(extracted, reason.given)}"
        return _Ruling("missed", reason.why, detail, reason.given, reason.doubts)
    for end in (wanted.subject, wanted.object):
        if end and end in pairing.sides.gold.profiles and end not in pairing.given_handles:
            return _Ruling("missed", ABSENT, pairing.why_unpaired(end))
    return _Ruling("missed", ABSENT)


def _extras(pairing: Pairing, findings: _Findings) -> Iterator[tuple[Claim, _Ruling]]:
    """What matches nothing is extra, but for history, notes, repeats, and what gold may leave out."""
    gold = pairing.sides.gold
    blamed = {reason.given: reason for reason in findings.reasons.values()}
    spare = [given for given in pairing.sides.extracted.claims if given not in findings.accounted_for]
    if not spare:
        return
    plural, newer = of_plurals(pairing, set(spare), blamed.keys()), unforeseen(pairing)
    for given in spare:
        if given.past:
            continue
        is_guess, reason = given.position in findings.guesses, blamed.get(given)
        if given not in findings.forbidden:
            is_a_note = given.predicate.note and (gold.claims or gold.written.partial)
            if is_a_note or (not reason and newer.covers(given)):
                yield given, _Ruling("note", NOT_IN_GOLD, given=given)
                continue
            if gold.written.partial and not is_guess and not _contradicts_gold(pairing, given):
                continue
            if not reason and repeats_identity(pairing, given):
                continue
            if given in plural and not is_guess and not _contradicts_gold(pairing, given):
                continue
        if is_guess:
            yield given, _Ruling("extra", GUESS, "one of several values at once", given)
        elif reason:
            yield (
                given,
                _Ruling("extra", reason.why, f"gold has {reason.difference(gold, reason.wanted)}", given),
            )
        else:
            yield given, _Ruling("extra", NOT_IN_GOLD, given=given)


def _contradicts_gold(pairing: Pairing, given: Claim) -> bool:
    """Whether it is another value for something of which there is only one."""
    for wanted in pairing.sides.gold.claims:
        if (wanted.predicate.single or wanted.subject == ANYONE) and share_a_topic(pairing, wanted, given):
            return True
    return False


def _bans_broken(findings: _Findings) -> Iterator[tuple[Claim, _Ruling]]:
    """What an entity implies is left out where a statement says it too."""
    stated = {next(given.forms()) for given in findings.forbidden if given.position is not None}
    for given in findings.forbidden:
        if given.position is not None or stated.isdisjoint(given.forms()):
            yield given, _Ruling("forbidden", "must not be stored", given=given)


def _mark(question: QuestionName, side: Side, stated: Claim, ruling: _Ruling, gold_index: int | None) -> Mark:
    return Mark(
        question,
        ruling.outcome,
        label=" ".join((f"{stated.predicate.name}={side.content(stated)}", *qualifier_phrases(stated))),
        who=side.who(stated.subject),
        why=ruling.why,
        detail=ruling.detail,
        predicate=stated.predicate.filed_under,
        gold_index=gold_index,
        fact_index=ruling.given.position if ruling.given else None,
        near=bool(ruling.doubts),
        doubts=ruling.doubts,
    )


def turn_of(statement: Statement, texts: Sequence[str]) -> int | None:
    """The position of the first user turn that holds its source span, or else its value."""
    if len(texts) == 1:
        return 0
    for clue in filter(None, (statement.source_span, statement.value)):
        for position, text in enumerate(texts):
            if quotes(text, clue):
                return position
    return None
