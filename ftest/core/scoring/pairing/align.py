"""The one-to-one pairing. Identity decides; only among pairings that it leaves equally good do the facts."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from ftest.core.identity.verdict import POSSIBLE, compare_names
from ftest.core.records.facts import USER
from ftest.core.records.fixture import ANYONE
from ftest.core.scoring.matches import HandlePair, Match, Needs, find_matches, forbidden_matches, serve_once
from ftest.core.scoring.pairing.recognition import Profiles, may_be_one, read_profiles, recognise
from ftest.core.scoring.pairing.search import Pair, Weights, assign, best_pairing
from ftest.core.scoring.sides import GoldSide, Side, Sides

# What a pairing is worth, the most important first. No number of one kind adds up to one of the kind before.
_RANK = 1 << 24
_IDENTITY = _RANK**6  # for each unit of likeness
_STATEMENT = _RANK**5  # found
_FOLLOWUP = _RANK**4  # treated as gold wants
_IMMEDIATE = _RANK**3  # if that follow-up is an immediate one
_PLACEHOLDER = _RANK**2  # left unnamed
_ACCOUNTED_FOR = _RANK  # an extracted statement that is then not extra
_FORBIDDEN = -1


@dataclass(frozen=True)
class Pairing:
    """Who is who, on these two sides."""

    sides: Sides
    profiles: Profiles
    given_handles: dict[str, str]  # by gold's handle, for each that is paired
    proved: bool  # false if the search for the best pairing ran out of budget

    @cached_property
    def gold_handles(self) -> dict[str, str]:
        return {given_handle: gold_handle for gold_handle, given_handle in self.given_handles.items()}

    @cached_property
    def partners(self) -> dict[str, set[str]]:
        return {gold_handle: {given_handle} for gold_handle, given_handle in self.given_handles.items()}

    @cached_property
    def possible_partners(self) -> dict[str, set[str]]:
        """Those, and for each of gold's that is unpaired, all those left over that it might be."""
        partners = dict(self.partners)
        spare = self.profiles.given.keys() - self.gold_handles.keys()
        for unpaired in self.profiles.wanted.keys() - partners.keys():
            partners[unpaired] = {
                handle for handle in spare if may_be_one(self.sides, self.profiles, unpaired, handle)
            }
        return partners

    def why_unpaired(self, gold_handle: str) -> str:
        """For a report: `my aunt was not extracted`."""
        gold, extracted = self.sides.gold, self.sides.extracted
        wanted, who = gold.profiles.get(gold_handle), gold.who(gold_handle)
        some_are_spare = False
        for given_handle, given in extracted.profiles.items():
            if wanted and wanted.person == given.person:
                if compare_names(wanted, given) == "same":
                    return f"the extracted {extracted.who(given_handle)} was not taken for {who}"
                some_are_spare |= given_handle not in self.gold_handles
        return f"nothing extracted was recognised as {who}" if some_are_spare else f"{who} was not extracted"


def pair_entities(sides: Sides) -> Pairing:
    """The pairing with the greatest likeness and, of several such, the one that scores best.

    So two children whose birthdays were swapped stay who they are, unless both are just `my kid`. A handle
    that gold uses and does not declare may be anybody: even the speaker, if gold has nothing on `user`.
    """
    gold, extracted = sides.gold, sides.extracted
    used = _handles_used(gold)
    undeclared = [handle for handle in used if handle not in gold.entities]
    # The search works on a table, with a row for each of gold's handles and a column for each given one.
    rows = _in_order(gold, [*gold.profiles, *undeclared])
    profiles = read_profiles(sides)
    columns = _in_order(extracted, list(profiles.given))
    given_handles = {}
    if undeclared and USER not in used:
        columns.append(USER)
    else:
        given_handles[USER] = USER

    likenesses = recognise(sides, profiles) | dict.fromkeys(undeclared, dict.fromkeys(columns, POSSIBLE))
    column_of = {handle: column for column, handle in enumerate(columns)}
    weights = {}
    for row, gold_handle in enumerate(rows):
        candidates = likenesses[gold_handle]
        weights[row] = dict(sorted((column_of[handle], candidates[handle]) for handle in candidates))

    # Identity alone pairs first. The facts are consulted only if other pairings are just as alike.
    by_identity = assign(weights)
    pairs, proved = by_identity.pairs, True
    tied = by_identity.contenders(weights)
    if sum(map(len, tied.values())) > len(pairs):
        pairs, proved = _by_facts(sides, rows, columns, tied)
    for row, column in pairs.items():
        given_handles[rows[row]] = columns[column]
    return Pairing(sides, profiles, given_handles, proved)


def _handles_used(gold: GoldSide) -> list[str]:
    handles: list[str | None] = []
    for wanted in gold.claims + gold.forbidden:
        handles += wanted.subject, wanted.object
    handles += (handle for handle, _ in gold.gaps)
    return [handle for handle in dict.fromkeys(handles) if handle and handle != ANYONE]


def _in_order(side: Side, handles: list[str]) -> list[str]:
    """Sorted by what is said of them, so that not even an exact tie falls by their numbers."""
    if len(handles) < 2:
        return handles

    def description(handle: str | None) -> str:
        return side.described(handle) if handle and handle in side.entities else ""

    said_of = defaultdict(list)
    for stated in side.claims:
        said_of[stated.subject].append((stated.name, stated.values, description(stated.object)))
    for (handle, topic), priority in side.gaps.items():
        said_of[handle].append((topic, (priority,), ""))
    return sorted(handles, key=lambda handle: (description(handle), sorted(said_of[handle])))


def _by_facts(
    sides: Sides, rows: Sequence[str], columns: Sequence[str], tied: Weights
) -> tuple[dict[int, int], bool]:
    """The best pairing of the pairs that are `tied` for identity, and whether that was proved."""
    places: dict[HandlePair, Pair] = {}
    weights = {}
    partners = defaultdict(set, {USER: {USER}})
    for row, options in tied.items():
        weights[row] = {column: likeness * _IDENTITY for column, likeness in options.items()}
        for column in options:
            places[rows[row], columns[column]] = row, column
            partners[rows[row]].add(columns[column])

    links: Counter[tuple[Pair, Pair]] = Counter()
    for needs, reward in (*_statement_rewards(sides, partners), *_gap_rewards(sides, places)):
        match [places[pair] for pair in sorted(needs)]:
            case [(row, column)]:
                weights[row][column] += reward
            case [first, second] if reward > 0:
                links[first, second] += reward
    return best_pairing(weights, links)


def _statement_rewards(sides: Sides, partners: Mapping[str, set[str]]) -> Iterator[tuple[Needs, int]]:
    """What the statements gain or lose by each pair, and by each two pairs together."""
    groups = _by_needs(find_matches(sides, partners))
    for needs, matches in groups.items():
        # A value and an entity may both satisfy one gold statement: count only what these pairs add.
        wanted, spent = {match.wanted for match in matches}, {match.spends for match in matches}
        rivals = []
        subsets: set[Needs] = {frozenset(), *(needs - {pair} for pair in needs)}
        for fewer in subsets:
            rivals += [
                match for match in groups.get(fewer, ()) if match.wanted in wanted or match.spends in spent
            ]
        yield needs, _worth(sides, matches + rivals) - _worth(sides, rivals)
    for needs, matches in _by_needs(forbidden_matches(sides, partners)).items():
        yield needs, len(matches) * _FORBIDDEN


def _by_needs(matches: Iterable[Match]) -> dict[Needs, list[Match]]:
    groups = defaultdict(list)
    for match in matches:
        groups[match.needs - {(USER, USER)}].append(match)
    return groups


def _worth(sides: Sides, matches: Iterable[Match]) -> int:
    honest = [match for match in matches if match.given.position not in sides.extracted.guesses]
    found = serve_once(match for match in honest if sides.gold.requires(match.wanted))
    accounted_for = {given.position for match in honest for given in match.all_given} - {None}
    return len(found) * _STATEMENT + len(accounted_for) * _ACCOUNTED_FOR


def _gap_rewards(sides: Sides, pairs: Iterable[HandlePair]) -> Iterator[tuple[Needs, int]]:
    """What the follow-ups and placeholders gain by each pair."""
    topics = defaultdict(list)
    for (gold_handle, topic), priority in sides.gold.gaps.items():
        topics[gold_handle].append((topic, priority))
    for gold_handle, given_handle in pairs:
        reward = 0
        if gold_handle in sides.gold.placeholders and sides.extracted.left_unnamed(given_handle):
            reward += _PLACEHOLDER
        for topic, priority in topics[gold_handle]:
            if sides.extracted.treats_as(priority, given_handle, topic):
                reward += _FOLLOWUP + _IMMEDIATE if priority == "immediate" else _FOLLOWUP
        yield frozenset({(gold_handle, given_handle)}), reward
