"""Who is who. Identity decides; only among pairings that it leaves equally good do the facts."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence

from ftest.core.identity.verdict import POSSIBLE, compare_names
from ftest.core.records.facts import USER
from ftest.core.records.grade import ABSENT, Mark
from ftest.core.scoring.matches import Comparer, Match, Needs, serve_once
from ftest.core.scoring.pairing.recognition import Recognition
from ftest.core.scoring.pairing.search import Pair, assign, best_pairing
from ftest.core.scoring.sides import ExtractedSide, GoldSide, Side

# What breaks a tie, in order: any amount of a later one is worth less than one of an earlier.
_IDENTITY, _STATEMENT, _FOLLOWUP, _IMMEDIATE, _PLACEHOLDER, _ACCOUNTED_FOR, _FORBIDDEN = (
    1 << (24 * rank) for rank in reversed(range(7))
)


def align(comparer: Comparer, recognition: Recognition) -> tuple[dict[str, str], bool]:
    """The extracted handle for each gold handle that has one, and whether that is proved best."""
    gold, extracted = comparer.gold, comparer.extracted
    rows, columns = (
        _in_order(gold, [*gold.profiles, *gold.free_handles]),
        _in_order(extracted, list(extracted.profiles)),
    )
    speaker_is_free = gold.free_handles and not _speaks_of_the_speaker(gold)
    columns += [USER] if speaker_is_free else []
    column_of = {handle: column for column, handle in enumerate(columns)}
    anybody = dict.fromkeys(columns, POSSIBLE)
    weights = {
        row: dict(sorted((column_of[own], fit) for own, fit in recognition.fits.get(handle, anybody).items()))
        for row, handle in enumerate(rows)
    }
    by_identity = assign(weights)
    ties = {
        row: {
            column: weight
            for column, weight in options.items()
            if by_identity.may_be_best(row, column, weight)
        }
        for row, options in weights.items()
    }
    pairs, exact = by_identity.pairs, True
    if sum(map(len, ties.values())) > len(pairs):
        pairs, exact = _by_facts(comparer, rows, columns, ties)
    speaker = {} if speaker_is_free else {USER: USER}
    return speaker | {rows[row]: columns[column] for row, column in pairs.items()}, exact


def _speaks_of_the_speaker(gold: GoldSide) -> bool:
    ends = (end for one in (*gold.claims, *gold.forbidden) for end in (one.subject, one.object))
    return USER in ends or any(handle == USER for handle, _ in gold.gaps)


def _in_order(side: Side, handles: list[str]) -> list[str]:
    """Sorted by what is said of them, so that not even an exact tie falls by their numbers."""
    if len(handles) < 2:
        return handles
    said_of = defaultdict(list)
    for one in side.claims:
        said_of[one.subject].append(
            (one.name, one.values, side.described(one.object) if one.object in side.entities else "")
        )
    for (handle, topic), priority in side.gaps.items():
        said_of[handle].append((topic, (priority,), ""))
    return sorted(
        handles,
        key=lambda handle: (
            side.described(handle) if handle in side.entities else "",
            sorted(said_of[handle]),
        ),
    )


def _by_facts(
    comparer: Comparer, rows: Sequence[str], columns: Sequence[str], ties: dict[int, dict[int, int]]
) -> tuple[dict[int, int], bool]:
    places = {
        (rows[row], columns[column]): (row, column) for row, options in ties.items() for column in options
    }
    weights = {
        row: {column: fit * _IDENTITY for column, fit in options.items()} for row, options in ties.items()
    }
    links: Counter[tuple[Pair, Pair]] = Counter()
    for needs, reward in _rewards(comparer, set(places)):
        match [places[pair] for pair in sorted(needs)]:
            case [(row, column)]:
                weights[row][column] += reward
            case [first, second] if reward > 0:
                links[first, second] += reward
    return best_pairing(weights, links)


def _rewards(comparer: Comparer, allowed: set[tuple[str, str]]) -> Iterator[tuple[Needs, int]]:
    gold, extracted = comparer.gold, comparer.extracted

    partners: dict[str, set[str]] = {USER: {USER}}
    for wanted, own in allowed:
        partners.setdefault(wanted, set()).add(own)

    def by_needs(matches: Iterable[Match]) -> defaultdict[Needs, list[Match]]:
        groups = defaultdict(list)
        for match in matches:
            groups[match.needs - {(USER, USER)}].append(match)
        return groups

    def worth(matches: list[Match]) -> int:
        honest = [match for match in matches if match.extracted[0].position not in extracted.guesses]
        found = serve_once(match for match in honest if gold.requires(match.gold))
        accounted = {one for match in honest for one in match.extracted if one.position is not None}
        return len(found) * _STATEMENT + len(accounted) * _ACCOUNTED_FOR

    groups = by_needs(comparer.matches([*gold.claims, *gold.implied], partners))
    for needs, matches in groups.items():
        # A value and an entity may both satisfy one gold statement: count only what this pair adds.
        golds, owns = {match.gold for match in matches}, {match.uses for match in matches}
        fewer: set[Needs] = {needs - {pair} for pair in needs} | {frozenset()}
        candidates = [m for part in fewer for m in groups.get(part, ()) if m.gold in golds or m.uses in owns]
        yield needs, worth(matches + candidates) - worth(candidates)
    for needs, matches in by_needs(comparer.forbidden(partners)).items():
        yield needs, -len(matches) * _FORBIDDEN
    topics = defaultdict(list)
    for (handle, topic), priority in gold.gaps.items():
        topics[handle].append((topic, priority))
    for wanted, own in allowed:
        reward = _PLACEHOLDER * (wanted in gold.placeholders and extracted.left_unnamed(own))
        for topic, priority in topics[wanted]:
            if extracted.handles(own, topic, priority):
                reward += _FOLLOWUP + _IMMEDIATE * (priority == "immediate")
        yield frozenset({(wanted, own)}), reward


def not_paired(
    handle: str, gold: GoldSide, extracted: ExtractedSide, pairing: Mapping[str, str]
) -> tuple[str, str]:
    """The `why` and `detail` of a miss about a gold entity that has no extracted one."""
    wanted, paired = gold.profiles.get(handle), set(pairing.values())
    others = [own for own, one in extracted.profiles.items() if wanted and one.person == wanted.person]
    alike = (own for own in others if wanted and compare_names(wanted, extracted.profiles[own]) == "same")
    if namesake := next(alike, None):
        return ABSENT, f"the extracted {extracted.who(namesake)} was not taken for {gold.who(handle)}"
    if paired.issuperset(others):
        return ABSENT, f"{gold.who(handle)} was not extracted"
    return ABSENT, f"nothing extracted was recognised as {gold.who(handle)}"


def placeholder_marks(gold: GoldSide, extracted: ExtractedSide, pairing: Mapping[str, str]) -> Iterator[Mark]:
    for handle, position in gold.placeholders.items():
        own = pairing.get(handle)
        if own and extracted.left_unnamed(own):
            yield Mark("placeholders", "found", "placeholder", gold.who(handle), gold_index=position)
        else:
            why = (
                ("named", f"extracted as {extracted.entities[own].name}")
                if own
                else not_paired(handle, gold, extracted, pairing)
            )
            yield Mark("placeholders", "missed", "placeholder", gold.who(handle), *why, gold_index=position)
    for entity in extracted.invented:
        yield Mark(
            "placeholders", "invented", entity.label, entity.mention, "said nowhere in the conversation"
        )
