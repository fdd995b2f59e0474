"""What an assistant has still to ask."""

import re
from dataclasses import replace

from ftest.core.identity.mention import with_possessor
from ftest.core.identity.profile import profile
from ftest.core.identity.words import quotes, words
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
            question = replace(question, to_first_speaker=True)
        if key in dead:
            followup = replace(followup, priority="banked")
        questions[position] = replace(question, followup=followup)
    return replace(memory, questions=tuple(questions))


def put_to(memory: Memory, listener: str | None) -> Memory:
    """With no `your mum` that was meant for another speaker. `listener` is a key; None for a newcomer."""
    entities = {entity.handle: entity for entity in memory.entities}
    names = {key: entity.name for key, entity in entities.items() if entity.name}
    first = names.get(USER, "the first speaker")
    questions = []
    for asked in memory.questions:
        key, topic = split_gap(asked.followup.gap)
        mention = entities[key].mention if key in entities else ""
        if not _suits(asked, mention, listener, names.get(listener or "")):
            who = first if key == USER else names.get(key) or with_possessor(mention, first)
            asked = replace(asked, followup=replace(asked.followup, question=_for_anybody(who, topic)))
        questions.append(asked)
    return replace(memory, questions=tuple(questions))


def _suits(asked: FlaggedGap, mention: str, listener: str | None, name: str | None) -> bool:
    question = asked.followup.question or ""
    if {"you", "your", "yours"}.isdisjoint(words(question)):
        return True
    if asked.to_first_speaker or listener in (USER, None):
        return asked.to_first_speaker and listener == USER
    # A second speaker's `my dad` is stored as `Sam's dad`, which shows which of the others was asked.
    possessor, _, rest = mention.partition("'s ")
    return possessor == name or not (rest and quotes(question, f"your {rest}"))


def _for_anybody(who: str, topic: str) -> str:
    if "_" in topic or topic in ("relation", "likes", "dislikes", "from", "died"):
        return f"Can you tell me more about {who} ({topic.replace('_', ' ')})?"
    return f"What is the {topic} of {who}?"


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
