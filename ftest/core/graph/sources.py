"""Which conversation in a graph a fixture is, so that loading it replaces that one and no other."""

from collections import defaultdict, deque
from collections.abc import Callable, Collection, Hashable, Mapping, Sequence
from dataclasses import dataclass

from ftest.core.graph.names import numbered


@dataclass(frozen=True, slots=True)
class Provenance:
    file: str  # resolved
    fixture: str  # its name there
    digest: str  # of its turns


@dataclass(frozen=True, slots=True)
class Placement:
    conversation: str
    source: Provenance
    formerly: str | None = None  # what the graph called it before the fixture was renamed


def place(
    arrivals: Sequence[tuple[str, Provenance]], held: Mapping[str, Provenance], missing_files: Collection[str]
) -> list[Placement]:
    """Name each (wanted name, source), given the conversations that a graph holds."""
    known = _recognise([source for _, source in arrivals], held, missing_files)
    taken, placements = set(held), []
    for index, (wanted, source) in enumerate(arrivals):
        old = known.get(index)
        if old is not None and held[old].fixture == source.fixture:
            placements.append(
                Placement(old, held[old] if _is_echo(source, held[old], missing_files) else source)
            )
            continue
        offers = numbered(wanted if wanted not in taken else f"{source.fixture} ({source.file})")
        name = next(name for name in offers if name not in taken)
        taken.add(name)
        placements.append(Placement(name, source, old))
    return placements


def _is_echo(source: Provenance, held: Provenance, missing_files: Collection[str]) -> bool:
    """A saved run's relative path leads nowhere from another folder: the graph knows better."""
    return source.file in missing_files and source.file != held.file


def _recognise(
    sources: Sequence[Provenance], held: Mapping[str, Provenance], missing_files: Collection[str]
) -> dict[int, str]:
    known: dict[int, str] = {}
    unclaimed = dict(held)

    def pair(
        key: Callable[[Provenance], Hashable], fits: Callable[[Provenance, Provenance], bool] | None = None
    ) -> None:
        alike: defaultdict[Hashable, deque[str]] = defaultdict(deque)
        for name, source in unclaimed.items():
            alike[key(source)].append(name)
        for index, source in enumerate(sources):
            names = deque() if index in known else alike[key(source)]
            match = next((name for name in names if not fits or fits(source, held[name])), None)
            if match is not None:
                names.remove(match)
                del unclaimed[match]
                known[index] = match

    pair(lambda same: same)
    pair(lambda edited: (edited.file, edited.fixture))
    pair(
        lambda moved: (moved.fixture, moved.digest),
        lambda new, old: new.file in missing_files or old.file in missing_files,
    )
    # Two rows of one file may say the same under different names, and be loaded on different days by tag.
    pair(
        lambda renamed: (renamed.file, renamed.digest), lambda new, _: not new.file.lower().endswith(".jsonl")
    )
    return known
