"""Every verdict, and the Cypher, of answers that never change. `make golden` rewrites their files."""

import json
import re
import sys
import tempfile
from hashlib import sha256
from pathlib import Path

from benchmarks.blind import read_answers, recorded, rows
from ftest.core.results.signature import RULES
from tests.golden.slips import with_slips
from tests.support import ROOT, ftest, with_replies, write

HERE = Path(__file__).parent
BENCHMARKS, SUITE, CASES = ROOT / "benchmarks", ROOT / "fixtures" / "suite", ROOT / "tests" / "core"
# Of a lone conversation's graph, and of a household's.
_FIRST_QUERY = re.compile(
    r"^(?=MATCH \(n \{conversation: |MATCH \(n\) WHERE n.household IS NULL AND n.k )", re.M
)


def capable(prompt):
    return rows(BENCHMARKS / "everyday" / f"{prompt}.jsonl")


def cases(name):
    return [{**with_replies(case), "name": case["id"]} for case in rows(CASES / f"{name}_cases.jsonl")]


def answered(part):
    """A part of the suite, with a capable model's blind answers."""
    return list(recorded(rows(SUITE / f"{part}.jsonl"), read_answers(BENCHMARKS / f"{part}-answers.jsonl")))


def suite():
    """Gold as its own answer, given in the first turn."""
    parts = (rows(SUITE / f"{part}.jsonl") for part in ("everyday", "test", "tuning"))
    return [
        with_replies({"fixture": one, "replies": [_as_answer(one["gold"])]}) for part in parts for one in part
    ]


def _as_answer(gold):
    def plain(items):
        return [{key: item[key] for key in item if key not in ("also", "optional", "turn")} for item in items]

    return {key: plain(gold.get(key, [])) for key in ("entities", "statements", "followups")}


# By name: the recorded fixtures, and the flags of their run.
SETS = {
    "capable-built-in-prompt": (lambda: capable("built-in-prompt"), ()),
    "capable-own-prompt": (lambda: capable("own-prompt"), ()),
    "test": (lambda: answered("test"), ()),
    "hard": (lambda: answered("hard"), ()),
    "suite": (suite, ()),
    "slips": (lambda: [with_slips(one, 0) for one in capable("built-in-prompt") + answered("hard")], ()),
    "together": (lambda: capable("own-prompt")[:12], ("-together",)),
    "households": (lambda: answered("households"), ()),
    "scoring": (lambda: cases("scoring"), ("-ontology", CASES / "scoring_ontology.json")),
    "identity": (lambda: cases("identity"), ()),
    "asking": (lambda: cases("asking"), ()),
}
DIGESTED = ("capable-own-prompt", "test", "suite", "slips", "households")  # their Cypher is long


def outputs(name):
    """The text of a set's two golden files, by their paths."""
    fixtures, flags = SETS[name]
    with tempfile.TemporaryDirectory() as folder:
        write(Path(folder) / "set.jsonl", fixtures())
        done = ftest("run", "-replay", "-json", *flags, "set.jsonl", cwd=folder)
        cypher = ftest("cypher", "-replay", *flags, "set.jsonl", cwd=folder).stdout
    verdicts = [f"rules {RULES}"]
    for fixture in json.loads(done.stdout)["fixtures"]:
        verdicts += [f"=== {fixture['name']}", *map(_verdict, fixture["marks"])]
        verdicts += [f"warning: {warning}" for warning in fixture["warnings"]]
    if name in DIGESTED:
        cypher = "".join(map(_digested, _FIRST_QUERY.split(cypher)[1:]))
    return {HERE / f"{name}.verdicts": "\n".join(verdicts) + "\n", HERE / f"{name}.cypher": cypher}


def _verdict(mark):
    line = f"{mark['outcome']} {mark['question']} {mark['label']} | {mark['who']}"
    reason = " ".join(filter(None, ("near:" if mark["near"] else "", mark["why"], mark["detail"])))
    return f"{line} | {reason}" if reason else line


def _digested(graph):
    name = graph.split('"')[1]
    return f"// {name}: {sha256(graph.encode()).hexdigest()[:16]}\n"


def changes_a_grade(old, new):
    """Whether a conversation that both texts hold has other outcomes, under one number of the rules."""

    def outcomes(text):
        by_name = {}
        for block in text.split("\n=== ")[1:]:
            name, *lines = block.splitlines()
            by_name[name] = [line.split()[:2] for line in lines if not line.startswith("warning: ")]
        return by_name

    before, after = outcomes(old), outcomes(new)
    same_rules = old.partition("\n")[0] == new.partition("\n")[0]
    return same_rules and any(before[name] != after[name] for name in before.keys() & after.keys())


def rewrite():
    for name in SETS:
        for path, text in outputs(name).items():
            if path.exists() and changes_a_grade(path.read_text("utf-8"), text):
                sys.exit(f"{path.name}: a grade changed, so raise RULES: only then are old runs graded again")
            path.write_text(text, "utf-8")


if __name__ == "__main__":
    rewrite()
