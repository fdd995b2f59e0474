"""Have a model that has no endpoint answer a set of fixtures, seeing only what a server would be sent.

    python benchmarks/blind.py SET.jsonl ANSWERS.jsonl --opening    # the prompt and its examples
    python benchmarks/blind.py SET.jsonl ANSWERS.jsonl              # each conversation's next request
    python benchmarks/blind.py SET.jsonl ANSWERS.jsonl --recorded OUT.jsonl --model NAME

Add a line to ANSWERS.jsonl for each request, {"id": ID, "answer": RESULT}, and ask again until none is left.
Neither gold nor a later turn is ever shown. `ftest run -replay OUT.jsonl` then grades the answers.

A household's conversations must be in order. `--up-to N` stops after the Nth of each, so that a model with no
memory of the earlier ones can take the next.
"""

import argparse
import json
from collections import defaultdict
from pathlib import Path

from ftest.adapters.files.fixtures import load_fixtures
from ftest.adapters.files.ontologies import load_ontology
from ftest.core.consolidation.consolidator import Consolidator
from ftest.core.consolidation.store import Store
from ftest.core.reply.read import read_result
from ftest.core.reply.schema import reply_schema
from ftest.core.request.prompt import messages


def rows(path):
    return [json.loads(line) for line in path.read_text("utf-8").splitlines() if line.strip()]


def unanswered(fixtures, ontology, answers, last_conversation):
    """The id and context of the first turn that has no answer: in each household, and each lone fixture."""
    households = defaultdict(list)
    for number, fixture in enumerate(fixtures, 1):
        households[fixture.household or number].append((number, fixture))
    waiting = (
        next(_turns_to_answer(each[:last_conversation], ontology, answers), None)
        for each in households.values()
    )
    return list(filter(None, waiting))


def _turns_to_answer(conversations, ontology, answers):
    store = Store(ontology)
    for number, fixture in conversations:
        talk = Consolidator(ontology, str(number), today=fixture.today, store=store)
        for turn in fixture.turns:
            key = f"{number}.{talk.history.user_turns + 1}"
            if turn.by_user and key not in answers:
                yield key, talk.context(turn)
            talk.add(turn, read_result(answers[key], ontology).result if turn.by_user else None)


def read_answers(path):
    return {row["id"]: row["answer"] for row in rows(path)} if path.exists() else {}


def recorded(fixtures, answers, model="a capable model"):
    for number, fixture in enumerate(fixtures, 1):
        fixture["model"] = model
        for place, turn in enumerate((turn for turn in fixture["turns"] if turn["speaker"] == "user"), 1):
            turn["recorded"] = answers[f"{number}.{place}"]
        yield fixture


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("fixtures", type=Path)
    parser.add_argument("answers", type=Path)
    parser.add_argument("--ontology")
    parser.add_argument("--up-to", type=int, metavar="N")
    parser.add_argument("--opening", action="store_true")
    parser.add_argument("--recorded", type=Path)
    parser.add_argument("--model", default="a capable model")
    options = parser.parse_args()
    answers = read_answers(options.answers)
    if options.recorded:
        answered = recorded(rows(options.fixtures), answers, options.model)
        lines = (json.dumps(fixture, ensure_ascii=False) + "\n" for fixture in answered)
        return options.recorded.write_text("".join(lines), "utf-8")
    ontology = load_ontology(options.ontology)
    waiting = unanswered(load_fixtures([options.fixtures], ontology), ontology, answers, options.up_to)
    if options.opening and waiting:
        context = waiting[0][1]
        for message in messages(context)[:-1]:
            print(f"--- {message['role']} ---\n{message['content']}")
        return print(f"--- the schema of an answer ---\n{json.dumps(reply_schema(context.ontology))}")
    for key, context in waiting:
        print(f"=== {key} ===\n{messages(context)[-1]['content']}")
    return print(f"{len(waiting)} requests")


if __name__ == "__main__":
    main()
