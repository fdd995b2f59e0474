import json
import random
from collections.abc import Mapping
from dataclasses import fields, is_dataclass, replace
from datetime import date
from types import NoneType, UnionType
from typing import Any, Literal, Union, get_args, get_origin, get_type_hints

import pytest

from ftest.adapters.files.ontologies import load_ontology
from ftest.adapters.files.saved_runs import is_saved_run, load_all, load_runs
from ftest.core.errors import InputError
from ftest.core.records.facts import Entity, Followup, Statement
from ftest.core.records.grade import TALLIES, Count
from ftest.core.records.memory import Fact, FlaggedGap, Memory
from ftest.core.records.ontology import Ontology
from ftest.core.results.compare import compare_runs
from ftest.core.results.run import Run
from ftest.core.results.run_json import runs_json
from ftest.report.comparison import comparison_lines, side_by_side_lines
from ftest.report.html import page
from tests.made_runs import cut_off, graded, run_of, slipping, without_gold
from tests.support import conversation, write

TEXTS = ["", "e1", "user", "Zoë 😀", "\x00\x1b[2J\x7f\n", "lone \ud83d", "\u2028\u202e", '"\\', "</script>"]


def anything(kind, rng):
    """A value of any type in a Run, so that a field added later is tested too."""
    origin, arguments = get_origin(kind), get_args(kind)
    if origin in (Union, UnionType):
        return anything(rng.choice(arguments), rng)
    if kind == Mapping[str, int]:
        return {tally.key: rng.randint(0, 2) for tally in TALLIES if rng.random() < 0.8}
    if kind is Any:
        return rng.choice(TEXTS)
    if kind is Ontology:
        return load_ontology("built-in")
    if kind == tuple[int, int]:
        return 0, 2
    if origin is tuple and ... not in arguments:
        return tuple(anything(argument, rng) for argument in arguments)
    if origin is Literal:
        return rng.choice(arguments)
    if origin:
        items = [anything(arguments[0], rng) for _ in range(rng.randint(0, 3))]
        return tuple(items) if origin is tuple else {key: anything(arguments[1], rng) for key in items}
    if kind is Count:
        return Count(*sorted(rng.choices(range(4), k=3), reverse=True))
    if is_dataclass(kind):
        hints = get_type_hints(kind)
        pointers = ("fact_index", "superseded_by")
        return kind(**{f.name: anything(hints[f.name], rng) for f in fields(kind) if f.name not in pointers})
    values = {str: TEXTS, int: [0, 1, 2], float: [0.0, 0.7], bool: [True, False], date: [date(2026, 2, 3)]}
    return None if kind is NoneType else rng.choice(values[kind])


def saved(folder, *runs):
    return write(folder / "run.json", runs_json(runs))


@pytest.mark.parametrize("seed", range(40))
def test_runs_come_back_equal(tmp_path, seed):
    rng = random.Random(seed)
    runs = [anything(Run, rng) for _ in range(rng.randint(1, 3))]
    path = saved(tmp_path, *runs)
    assert is_saved_run(path)
    assert load_runs(path) == runs
    assert path.read_text().replace("\n", "").isprintable()


def test_scripts_find_the_promised_keys():
    tea, jam = Statement("e1", "likes", "Tea"), Statement("e1", "likes", "jam")
    memory = Memory(
        "b",
        entities=(Entity("e1", "Person", "my aunt"),),
        facts=(Fact(jam, jam, 1, "b", ended_turn=2), Fact(tea, replace(tea, value="tea"), 2, "b")),
        questions=tuple(FlaggedGap(Followup(f"e1.{p}", p), 1, "b") for p in ("banked", "immediate")),
    )
    data = json.loads(
        runs_json([run_of(graded("a", "110", ["x"]), replace(without_gold("b"), memory=memory))])
    )
    a, b = data["fixtures"]
    assert (data["format"], data["model"], data["drift"]) == (1, "m", None)
    assert data["totals"]["statements"] == a["statements"] == {"gold": 3, "found": 2, "extra": 1}
    assert (data["totals"]["accuracy"], data["usage"]["prompt_tokens"]) == (2 / 3, 200)
    assert (b["graded"], b["invented_names"], b["failures"], b["warnings"]) == (False, 0, [], [])
    assert b["banked"] == {"gold": 0, "found": 0, "extra": 0}
    assert b["facts"]["statements"] == [{"subject": "e1", "predicate": "likes", "value": "Tea"}]
    assert b["open_questions"][0] == {
        "gap": "e1.immediate",
        "priority": "immediate",
        "who": "my aunt",
        "facts": 1,
    }


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_run_survives_a_shell_redirect_a_formatter_and_new_keys(tmp_path, encoding):
    run, path = slipping(2, 1), tmp_path / "run.json"
    data = json.loads(runs_json([run])) | {"later": 1}
    path.write_text(json.dumps(data, indent=2, sort_keys=True), encoding)
    assert is_saved_run(path)
    assert load_runs(path) == [run]


@pytest.mark.parametrize(
    ("scoring", "kind"),
    [
        ("identity+table+917c87c6", "table"),
        ("identity+exact+917c87c6", "exact"),
        ("identity+llm(a+exact+b)+917c87c6", "llm"),
        ("classic", "table"),
    ],
)
def test_a_run_that_names_its_judge_only_in_its_signature_gets_the_field(tmp_path, scoring, kind):
    data = json.loads(runs_json([slipping(2, 1)]))
    del data["judge_kind"]
    data["signature"]["scoring"] = scoring
    (run,) = load_runs(write(tmp_path / "run.json", data))
    assert run.judge_kind == kind


def test_fixtures_and_folders_are_not_saved_runs(tmp_path):
    fixture = write(tmp_path / "a.json", conversation('{"format": 1', ["hello"]))
    assert not any(map(is_saved_run, [fixture, tmp_path, tmp_path / "absent", write(tmp_path / "b", "")]))


GOOD = runs_json([run_of(graded("a", "10"))])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", r"run.json:1: not a saved run"),
        (GOOD[:-40], r"run.json:\d+: .* cut short"),
        ("[" * 100_000, "nested more than 64 deep"),
        ("1" * 5000, "cannot be read as JSON"),
        ('{"turns": []}', "not a saved run; make one with"),
        ('{"format": 2}', r"newer ftest \(format 2; this one reads 1\)"),
        ('{"format": "1"}', "not a version number"),
        ('{"format": 1}', "model: field required"),
        ('{"format": 1, "runs": []}', "runs is not a list of runs"),
        ('{"format": 1, "runs": [3]}', r"runs\[0\]: input should be a dictionary"),
        (GOOD.replace('"missed"', '"lost"'), r"fixtures\[0\].marks\[1\].outcome: input should be"),
        (GOOD.replace('"gold": 2', '"gold": "x"'), r"fixtures\[0\].statements.gold: .* valid integer"),
        (GOOD.replace('"gold": 2', '"gold": 0'), "impossible counts"),
        (GOOD.replace('"gold_index"', '"fact_index"'), "refers to a fact that it lacks"),
    ],
    ids=lambda value: value[:20],
)
def test_a_broken_file_is_refused_with_the_cause(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        load_runs(write(tmp_path / "run.json", text))


def test_the_faults_of_all_files_are_told_at_once(tmp_path):
    with pytest.raises(InputError) as caught:
        load_all([tmp_path / "absent.json", tmp_path])
    assert len(caught.value.faults) == 2


def places(value):
    for key in value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ():
        yield value, key
        yield from places(value[key])


def test_any_damage_is_refused_or_harmless(tmp_path):
    rng, refused = random.Random(0), 0
    whole = run_of(graded("a", "10", ["x"]), graded("b", "1"), without_gold("c", ["tea"]), cut_off("d"))
    for _ in range(400):
        data = json.loads(runs_json([whole]))
        holder, key = rng.choice(list(places(data)))
        holder[key] = rng.choice([None, -1, 7, 10**30, 0.5, "x", [], {}, [[]], True])
        try:
            (run,) = load_runs(write(tmp_path / "run.json", data))
            comparison = compare_runs(run, run)
        except InputError:
            refused += 1
        else:
            assert all((comparison_lines(comparison), side_by_side_lines([whole, run]), page([whole, run])))
    assert 100 < refused < 400
