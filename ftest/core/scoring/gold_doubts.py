"""Gold that is legal, but would mark a right answer down."""

from collections.abc import Iterator

from ftest.core.consolidation.consolidator import remember
from ftest.core.consolidation.history import predicate_of
from ftest.core.records.fixture import Fixture
from ftest.core.records.grade import FAULTS
from ftest.core.records.ontology import Ontology
from ftest.core.scoring.gold_turns import as_result
from ftest.core.scoring.score import score
from ftest.core.values import QUALIFIER_KINDS, Values


def doubts(fixture: Fixture, ontology: Ontology) -> Iterator[str]:
    if not fixture.gold:
        return
    values = Values(ontology.region, fixture.today)
    for one in fixture.gold.statements:
        typed = [(predicate_of(one, ontology), one.value)]
        typed += [(kind, getattr(one, key)) for key, kind in QUALIFIER_KINDS.items()]
        for predicate, text in typed:
            if text and predicate.value not in ("text", "entity") and not values.understands(predicate, text):
                cause = f"{text!r} does not read as a {predicate.value}"
                yield f"{one.predicate}: {cause}, so only those words will match"
    memory = remember([as_result(fixture.gold, ontology.entity_types[0])], ontology, today=fixture.today)
    for mark in score(fixture, memory, ontology).marks:
        if mark.outcome in FAULTS:
            yield f"gold fails against itself: {mark.outcome} {mark.label} of {mark.who} ({mark.why})"
