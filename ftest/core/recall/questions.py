"""What an assistant has still to ask."""

import re
from dataclasses import replace

from ftest.core.identity.profile import profile
from ftest.core.recall.days import is_a_death
from ftest.core.records.facts import USER, Entity, Followup
from ftest.core.records.gaps import split_gap
from ftest.core.records.memory import FlaggedGap, Memory
from ftest.core.records.ontology import Ontology


def with_names_to_ask(memory: Memory, ontology: Ontology) -> Memory:
    """With a question for each unnamed person that the model did not ask about. A score never sees these."""
    asked = {split_gap(question.followup.gap) for question in memory.questions}
    entities = {entity.handle: entity for entity in memory.entities}
    dead = {fact.canonical.subject for fact in memory.facts if is_a_death(fact)}
    questions = list(memory.questions)
    for key, entity in entities.items():
        if _is_unnamed(entity, ontology) and (key, "name") not in asked:
            questions.append(FlaggedGap(_name_question(entity), 0, memory.met_in.get(key, "")))
    for position, question in enumerate(questions):
        followup, (key, topic) = question.followup, split_gap(question.followup.gap)
        if topic == "name" and key in entities and entities[key].formerly:
            followup = _name_question(entities[key])  # no longer `What's your girlfriend's name?`
        if key in dead:
            followup = replace(followup, priority="banked")
        questions[position] = replace(question, followup=followup)
    return replace(memory, questions=tuple(questions))


def _is_unnamed(entity: Entity, ontology: Ontology) -> bool:
    """A mention may hold the name, but only capitals can show that."""
    person = profile(entity, ontology)
    has_a_name = entity.name or (person.name and entity.mention.lower() != entity.mention.upper())
    return person.person and entity.handle != USER and not has_a_name and not person.is_plural


def to_the_speaker(text: str) -> str:
    """`my sister`, as the assistant would say it."""
    return re.sub(r"\b(my|our)\b", "your", text, flags=re.IGNORECASE)


def _name_question(entity: Entity) -> Followup:
    """The name of a former boss can wait."""
    question = f"What is the name of {to_the_speaker(entity.mention or 'the person you spoke of')}?"
    return Followup(
        f"{entity.handle}.name",
        "banked" if entity.formerly and "former" in entity.mention else "immediate",
        question=question,
    )
