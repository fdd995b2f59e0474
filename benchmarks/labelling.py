"""What labelling from two drafts costs in keys, and how good its gold is.

python benchmarks/labelling.py [A.jsonl B.jsonl]

A and B hold the same conversations and gold, each with one model's answers as `recorded`. The gold is taken
away, and a scripted reviewer who knows it answers what `ftest label -from A -from B` asks.
Without them, it measures ftest's own time in labelling a long conversation and in importing a long log.
"""

import contextlib
import io
import json
import sys
import tempfile
from collections import Counter
from dataclasses import replace
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))

from benchmarks.growth import cost
from ftest.adapters.files.fixtures import load_fixtures
from ftest.adapters.files.ontologies import load_ontology
from ftest.adapters.files.open_fixture import OpenFixture
from ftest.cli.editing.console import ENTER
from ftest.cli.editing.interviews import LabelInterview
from ftest.core.consolidation.consolidator import remember
from ftest.core.records.facts import Entity, Followup
from ftest.core.records.fixture import Gold, unread_statements
from ftest.core.records.grade import Count
from ftest.core.scoring.right_answer import as_result
from ftest.core.scoring.score import score, who_is_who
from ftest.gold.labelling import LabelTask
from ftest.gold.saved_answers import SavedAnswers
from tests.support import birthday, conversation, ftest, write

ONTOLOGY = load_ontology(None)


def memory_of(gold, fixture):
    talk = "\n".join(turn.text for turn in fixture.turns if turn.speaker == "user")
    return remember([as_result(gold, "Person")], ONTOLOGY, today=fixture.today, texts=[talk])


class Reviewer:
    """Answers each question with one key, by the given gold. It types nothing, and so adds nothing."""

    def __init__(self, given, pressed):
        self.given, self.pressed, self.task = given, pressed, None

    def key(self, about, keys):
        waiting = self.task.sheet.waiting
        key = self.decide(waiting[0], keys) if waiting else ENTER
        self.pressed[keys[key]] += 1
        return key

    def decide(self, item, keys):
        first, second = self.verdict(item.offer), item.rival and self.verdict(item.rival)
        if first and second and "s" in keys:
            return "s" if first == second else "b" if "b" in keys else ENTER
        if first == "optional":
            return "o"
        return ENTER if first else "2" if second else "d"

    def verdict(self, part):
        """Which part of the given gold it is, `optional`, or None if it is wrong."""
        people = {entity.handle: entity for entity in self.task.sheet.entities}
        if isinstance(part, Entity):
            memory = memory_of(Gold(tuple((people | {part.handle: part}).values())), self.given)
            pairing = who_is_who(self.given, memory, ONTOLOGY)
            twins = (one for one in self.given.gold.entities if pairing.get(one.handle) == part.handle)
            return next((one.handle for one in twins if bool(one.name) == bool(part.name)), None)
        parts = {"followups" if isinstance(part, Followup) else "statements": (part,)}
        marks = score(
            self.given, memory_of(Gold(tuple(people.values()), **parts), self.given), ONTOLOGY
        ).marks
        if isinstance(part, Followup):
            return not any(mark.question == "immediate" and mark.outcome == "extra" for mark in marks) or None
        marks = [mark for mark in marks if mark.question == "statements" and mark.fact_index is not None]
        if right := [mark for mark in marks if mark.outcome == "found" or mark.near]:
            return f"statement {right[0].gold_index}"
        return None if any(mark.outcome in ("extra", "forbidden") for mark in marks) else "optional"

    def refuse(self, reason):
        raise SystemExit(reason)


def two_drafts(folder, sets):
    runs = [folder / "a.json", folder / "b.json"]
    for path, run in zip(sets, runs, strict=True):
        ftest("run", "-replay", "-quiet", "-o", run, path)
    given, saved = load_fixtures(sets[:1], ONTOLOGY), SavedAnswers.load(runs)
    bare = [
        {
            "name": one.name,
            "today": one.today and str(one.today),
            "turns": [{"speaker": turn.speaker, "text": turn.text} for turn in one.turns],
        }
        for one in given
    ]
    path, pressed, asked = write(folder / "set.jsonl", bare), Counter(), 0
    for line, fixture in enumerate(given, 1):
        reviewer, file = Reviewer(fixture, pressed), OpenFixture(str(path), line, ONTOLOGY, print)
        reviewer.task = LabelTask(file, ONTOLOGY, saved.of(file.fixture, ONTOLOGY))
        with contextlib.redirect_stderr(io.StringIO()):
            LabelInterview(reviewer.task, reviewer).run()
        asked += reviewer.task.session.can_undo
    keys = pressed.total()
    print(f"{len(given)} conversations, {asked} with a question: {keys} keys, {keys / len(given):.2f} each")
    print(f"the keys: {dict(pressed)}")
    report_gold(given, load_fixtures([path], ONTOLOGY))
    for run, own in zip(runs, sets, strict=True):
        found = [json.loads(ftest("run", "-json", "-from", run, gold).stdout) for gold in (own, path)]
        print(
            f"{Path(own).name} on the given gold, then on the new:",
            *(one["totals"]["statements"] for one in found),
        )


def report_gold(given, made):
    pairs = list(zip(given, made, strict=True))
    required = [
        replace(one.gold, statements=tuple(s for s in one.gold.statements if not s.optional)) for one in made
    ]
    grades = [
        score(old, memory_of(gold, old), ONTOLOGY) for (old, _), gold in zip(pairs, required, strict=True)
    ]
    unread = sum(unread_statements(one.gold, one.labelling) for one in made)
    print(
        f"the new gold requires {sum(len(gold.statements) for gold in required)} statements, {unread} unread"
    )
    for question in ("statements", "placeholders", "immediate"):
        print(
            f"as an answer to the given gold, {question}:", sum((g.count(question) for g in grades), Count())
        )
    for grade, one in zip(grades, given, strict=True):
        for mark in grade.marks:
            if mark.outcome in ("missed", "extra", "forbidden"):
                print(f"  {one.name}: {mark.outcome} {mark.label} of {mark.who}")
    print("and", {key: sum(grade.tallies[key] for grade in grades) for key in ("near", "forbidden")})


def own_time(folder):
    for turns in (1, 10, 100):
        said = [f"My friend Number{n} was born on May 9." for n in range(turns)]
        answers = [
            json.loads(json.dumps(birthday("my friend", "05-09", f"Number{n}")).replace("e1", f"e{n}"))
            for n in range(turns)
        ]
        path = write(folder / "long.json", conversation("long", said, recorded=answers))
        enters = write(folder / "keys", "\n" * 3 * turns)
        print(f"label, {turns} turns of a person and a fact:", cost("label", path, typed=enters))
    for messages in (10_000, 100_000):
        rows = (
            f"{n // 10},{'assistant' if n % 2 else 'user'},Message {n} of a log,2026-03-10 09:00:0{n % 10}\n"
            for n in range(messages)
        )
        log = write(folder / "log.csv", "conversation,role,text,date\n" + "".join(rows))
        print(f"import, {messages:,} messages:", cost("import", log, "-o", folder / f"{messages}.jsonl"))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        two_drafts(Path(name), sys.argv[1:]) if sys.argv[1:] else own_time(Path(name))
