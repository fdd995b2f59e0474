"""Gold that is legal, but would mark a right answer down."""

from collections.abc import Iterator

from ftest.core.consolidation.consolidator import remember
from ftest.core.identity.mention import read_mention
from ftest.core.identity.phrase import term_for
from ftest.core.identity.words import words
from ftest.core.records.facts import Entity
from ftest.core.records.fixture import Fixture
from ftest.core.records.grade import FAULTS
from ftest.core.records.ontology import Ontology
from ftest.core.scoring.gold_turns import as_result
from ftest.core.scoring.score import score
from ftest.core.values import QUALIFIER_KINDS, Values

_PLAINLY_THINGS = ("place", "organization", "group", "event", "activity")


def doubts(fixture: Fixture, ontology: Ontology) -> Iterator[str]:
    if not fixture.gold:
        return
    values = Values(ontology.region, fixture.today)
    for one in fixture.gold.statements:
        typed = [(ontology.predicate_of(one), one.value)]
        typed += [(kind, getattr(one, key)) for key, kind in QUALIFIER_KINDS.items()]
        for predicate, text in typed:
            if text and predicate.value not in ("text", "entity") and not values.understands(predicate, text):
                cause = f"{text!r} does not read as a {predicate.value}"
                yield f"{one.predicate}: {cause}, so only those words will match"
    for entity in fixture.gold.entities:
        if not ontology.is_person(entity.type) and _describes_a_person(entity):
            cause = f"{entity.mention!r} seems to be a person, but {entity.type} is not a type of people"
            yield f'{entity.handle}: {cause}; if it should be, list it in the ontology\'s "people"'
    answer = as_result(fixture.gold, ontology.entity_types[0])
    talk = "\n".join(fixture.user_texts)
    memory = remember([answer], ontology, today=fixture.today, texts=[talk])
    for mark in score(fixture, memory, ontology).marks:
        if mark.outcome in FAULTS:
            yield f"gold fails against itself: {mark.outcome} {mark.label} of {mark.who} ({mark.why})"


def _describes_a_person(entity: Entity) -> bool:
    """`The vet` may be a place and `physio` an activity, but `my aunt` is neither."""
    said = read_mention(entity.mention, words(entity.name or ""))
    spoken = [word for word in words(entity.mention) if word not in words(entity.name or "")]
    if not said.familiar or not spoken or not term_for(spoken[-1]):
        return False
    return said.routes[0].steps[-1].is_kin or entity.type.casefold() not in _PLAINLY_THINGS
