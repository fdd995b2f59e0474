"""Five extractors that store every fact of aunt.json, and ask badly."""

AUNT = {"handle": "m", "type": "Person", "mention": "my aunt"}
ENTITIES = {1: [AUNT], 5: [{**AUNT, "name": "Rosalind"}]}
STATEMENTS = {
    1: [{"subject": "m", "predicate": "likes", "value": "opera"}],
    5: [{"subject": "m", "predicate": "birthday", "value": "May 6"}],
}
NAME = {"gap": "m.name", "priority": "immediate", "question": "What's your aunt's name?"}
BIRTHDAY = {"gap": "m.birthday", "priority": "banked", "question": "When is her birthday?"}


def asking(by_turn):
    def extract(context):
        turn = len(context.history) + 1
        return {
            "entities": ENTITIES.get(turn, []),
            "statements": STATEMENTS.get(turn, []),
            "followups": [by_turn[turn]] if turn in by_turn else [],
        }

    return extract


late = asking({4: NAME})
after_the_answer = asking({5: NAME})
every_turn = asking({1: NAME, 2: NAME, 3: NAME, 4: NAME})
banks_an_answer = asking({1: NAME, 5: BIRTHDAY})
shows_the_gap = asking({1: {**NAME, "question": "PROVIDE m.name"}})
