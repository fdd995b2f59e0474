"""What an assistant has still to ask."""

import re
from dataclasses import replace

from ftest.core.identity.profile import profile
from ftest.core.records.facts import USER, Entity, Followup
from ftest.core.records.gaps import split_gap
from ftest.core.records.memory import FlaggedGap, Memory
from ftest.core.records.ontology import Ontology


def with_names_to_ask(memory: Memory, ontology: Ontology) -> Memory:
    """With a question for each unnamed person that the model did not ask about. A score never sees these."""
    asked = {split_gap(question.followup.gap) for question in memory.questions}
    added = []
    for entity in memory.entities:
        person = profile(entity, ontology)
        is_unnamed = person.person and not entity.name and not person.name and not person.is_plural
        if is_unnamed and entity.handle != USER and (entity.handle, "name") not in asked:
            added.append(FlaggedGap(_name_question(entity), 0, memory.met_in.get(entity.handle, "")))
    return replace(memory, questions=(*memory.questions, *added))


def to_the_speaker(text: str) -> str:
    """`my sister`, as the assistant would say it."""
    return re.sub(r"\b(my|our)\b", "your", text, flags=re.IGNORECASE)


def _name_question(entity: Entity) -> Followup:
    """The name of a former boss can wait."""
    question = f"What is the name of {to_the_speaker(entity.mention or 'the person you spoke of')}?"
    return Followup(f"{entity.handle}.name", "banked" if entity.formerly else "immediate", question=question)
