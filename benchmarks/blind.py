"""Have a model that has no endpoint answer a set of fixtures, seeing only what a server would be sent.

    python benchmarks/blind.py SET.jsonl ANSWERS.jsonl --opening    # the prompt and its examples
    python benchmarks/blind.py SET.jsonl ANSWERS.jsonl              # each conversation's next request
    python benchmarks/blind.py SET.jsonl ANSWERS.jsonl --recorded OUT.jsonl --model NAME

Add a line to ANSWERS.jsonl for each request, {"id": ID, "answer": RESULT}, and ask again until none is left.
Neither gold nor a later turn is ever shown. `ftest run -replay OUT.jsonl` then grades the answers.
"""

import argparse
import json
from pathlib import Path

import ftest
from ftest.core.reply.schema import reply_schema
from ftest.core.request.prompt import messages


def rows(path):
    return [json.loads(line) for line in path.read_text("utf-8").splitlines() if line.strip()]


def unanswered(suite, answers):
    """The id and context of each conversation's first turn that has no answer."""
    waiting = {}
    for number, conversation in enumerate(suite, 1):

        def extract(context, number=number):
            key = f"{number}.{1 + sum(turn.speaker == 'user' for turn in context.history)}"
            if key not in answers:
                waiting.setdefault(number, (key, context))
            return answers.get(key, {"statements": []})

        ftest.run(conversation, extract)
    return list(waiting.values())


def write_recorded(fixtures, answers, model, target):
    for number, fixture in enumerate(fixtures, 1):
        fixture["model"] = model
        for place, turn in enumerate((turn for turn in fixture["turns"] if turn["speaker"] == "user"), 1):
            turn["recorded"] = answers[f"{number}.{place}"]
    target.write_text("".join(json.dumps(one, ensure_ascii=False) + "\n" for one in fixtures), "utf-8")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("fixtures", type=Path)
    parser.add_argument("answers", type=Path)
    parser.add_argument("--ontology")
    parser.add_argument("--opening", action="store_true")
    parser.add_argument("--recorded", type=Path)
    parser.add_argument("--model", default="a capable model")
    options = parser.parse_args()
    answers = {row["id"]: row["answer"] for row in rows(options.answers)} if options.answers.exists() else {}
    if options.recorded:
        return write_recorded(rows(options.fixtures), answers, options.model, options.recorded)
    waiting = unanswered(ftest.load(options.fixtures, ontology=options.ontology), answers)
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
