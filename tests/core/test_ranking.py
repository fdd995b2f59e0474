from ftest.core.graph.ranking import ranked_gaps
from ftest.core.records.memory import Memory
from tests.graph.memories import fact, person, question


def ranking(entities, facts, questions):
    memory = Memory("a", entities=tuple(entities), facts=tuple(facts), questions=tuple(questions))
    return [(each.who, each.facts) for each in ranked_gaps(memory)]


def test_the_placeholder_with_most_current_facts_comes_first():
    facts = [
        fact("e1", "note", "old", ended=2),
        fact("e1", "note", "older", ended=2),
        fact("e1", "note", "new"),
        fact("e2", "friend_of", object="e2"),
        fact("user", "parent_of", object="e2"),
    ]
    people = [person("e1", "my aunt"), person("e2", "my kid")]
    assert ranking(people, facts, [question("e1.name"), question("e2.name")]) == [
        ("my kid", 2),
        ("my aunt", 1),
    ]


def test_facts_hang_on_whoever_an_unnamed_entity_is_known_through():
    people = [
        person("e1", "my sister", rel="sibling_of:user"),
        person("e2", "her husband", rel="spouse_of:e1"),
        person("e3", "his team", type="Group"),
        person("e4", "her boss", "Ada", rel="manages:e1"),
    ]
    facts = [
        fact("e2", "member_of", object="e3"),
        fact("e3", "located_in", "Oslo"),
        fact("e4", "role", "vet"),
    ]
    asked = [question("e3.name"), question("e1.name")]
    assert ranking(people, [*facts, fact("e2", "role", "cook")], asked) == [("my sister", 3), ("his team", 2)]


def test_a_circle_of_relations_counts_each_fact_once():
    people = [person("e1", "one", rel="spouse_of:e2"), person("e2", "other", rel="spouse_of:e1")]
    assert ranking(people, [fact("e1", "spouse_of", object="e2")], [question("e1.name")]) == [("one", 1)]


def test_immediate_goes_before_banked_ties_go_to_the_oldest_and_answered_questions_are_gone():
    people = [person("e1", "busy"), person("e2", "late"), person("e3", "early")]
    asked = [
        question("e1.email", "banked"),
        question("e1.name", answered=True),
        question("e2.name", turn=2),
        question("e3.name"),
        question("user.name", "banked"),
    ]
    expected = [("early", 0), ("late", 0), ("busy", 1), ("the speaker", 0)]
    assert ranking(people, [fact("e1", "role", "vet")], asked) == expected
