"""A capable model's answers with the slips of a weaker one, so that the golden files hold misses too."""

import copy
import random

OTHER_MENTIONS = ("my sister", "my friend", "he", "my son", "the teacher", "my wife", "Dana's husband")


def with_slips(fixture, seed):
    chance = random.Random(f"{seed} {fixture['name']}")
    fixture = copy.deepcopy(fixture)
    entities, statements = [], []
    for turn in fixture["turns"]:
        if answer := turn.get("recorded"):
            entities += answer["entities"]
            statements += answer["statements"]
            for slip in chance.sample(SLIPS, 2) if entities and statements else ():
                slip(answer, chance.choice(entities), chance.choice(statements), chance)
    return fixture


def wrong_subject(answer, entity, _statement, chance):
    if answer["statements"]:
        chance.choice(answer["statements"])["subject"] = entity["handle"]


def dropped(answer, _entity, _statement, chance):
    items = answer[chance.choice(("entities", "statements", "followups"))]
    if items:
        items.pop(chance.randrange(len(items)))


def declared_again(answer, entity, statement, _chance):
    handle = f"{entity['handle']}x"
    answer["entities"].append({**entity, "handle": handle})
    answer["statements"].append({**statement, "subject": handle})


def handle_reused(answer, entity, _statement, chance):
    answer["entities"].append(
        {"handle": entity["handle"], "type": "Person", "mention": chance.choice(OTHER_MENTIONS)}
    )


def invented_name(answer, entity, _statement, _chance):
    answer["entities"].append({**entity, "name": "Quillon", "resolution": "resolved"})


def retracted(answer, _entity, statement, _chance):
    answer["statements"].append({**statement, "retracted": True})


def other_value(answer, _entity, statement, chance):
    if "value" in statement:
        value = chance.choice(("March 3", f"big {statement['value']}", "4:30"))
        answer["statements"].append({**statement, "value": value})


def other_dates(answer, _entity, statement, chance):
    dates = ({"valid_until": "last year"}, {"valid_from": "2027-09-01"}, {"recurrence": "Fridays"})
    answer["statements"].append({**statement, **chance.choice(dates)})


def asked_again(answer, entity, _statement, _chance):
    gap = f"{entity['handle']}.name"
    answer["followups"].append({"gap": gap, "priority": "immediate", "question": "What is the name?"})


SLIPS = (
    wrong_subject, dropped, declared_again, handle_reused, invented_name, retracted, other_value, other_dates,
    asked_again,
)  # fmt: skip
