"""The saved run: what -json prints and -o keeps. Every later release must still open what is written here.

Totals, `facts`, `open_questions`, `retried`, `unstable` and `shared_memory` are for scripts; reading a run
works them out afresh.
"""

import json
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, replace
from functools import cache
from typing import Any

from pydantic import ConfigDict, TypeAdapter, ValidationError

from ftest.core.graph.ranking import ranked_gaps
from ftest.core.records.extraction import PromptLines
from ftest.core.records.facts import item_json, result_json
from ftest.core.records.grade import QUESTIONS, TALLIES, Grade
from ftest.core.records.memory import Memory
from ftest.core.request.settings import RequestSettings
from ftest.core.results.run import FixtureRun, Run
from ftest.core.results.totals import Totals, totals, unstable

FORMAT = 1

_UNGRADED = Grade()
_SPARE_REPEATS = 1000  # passes end in any order, so Ctrl-C can leave a late one without the earlier ones
_SPARE_CHARACTERS = 2**16  # of a message, for the headings and facts that it holds twice

# ASCII only, so that control characters and lone surrogates are escapes in any file or terminal.
_dump = json.JSONEncoder(check_circular=False, default=str).encode


class ShapeError(ValueError):
    """Says where a saved run is broken."""


@cache
def _adapter(kind: Any) -> TypeAdapter[Any]:
    # In a list, since a dataclass by itself takes no configuration.
    return TypeAdapter(list[kind], config=ConfigDict(allow_inf_nan=False))


def record_json(record: object) -> Any:
    """A record as JSON values. Python mode, since pydantic's JSON mode refuses lone surrogates."""
    kind: type = type(record)
    return _adapter(kind).dump_python([record], exclude_none=True)[0]


def runs_json(runs: Sequence[Run]) -> str:
    """One key or one fixture a line, with no final newline. Several runs go under `runs`."""
    if len(runs) == 1:
        return "".join(_run_text(runs[0]))
    pieces = [f'{{"format": {FORMAT}, "runs": [']
    for index, run in enumerate(runs):
        pieces += [",\n" if index else "\n", *_run_text(run)]
    return "".join([*pieces, "\n]}"])


def _run_text(run: Run) -> Iterator[str]:
    yield "{"
    for key, value in head_json(run).items():
        yield f'"{key}": {_dump(value)},\n '
    yield '"fixtures": ['
    for index, fixture in enumerate(run.fixtures):
        yield ",\n  " if index else "\n  "
        yield _dump(_fixture_json(fixture))
    yield "\n ]}"


def head_json(run: Run) -> dict[str, Any]:
    """Every key of a saved run but `fixtures`."""
    total = totals(run)
    own = record_json(replace(run, fixtures=()))
    for key in ("fixtures", "file", "judge"):
        own.pop(key, None)
    return {
        "format": FORMAT,
        "shared_memory": next((memory for memory in own["households"] if "household" not in memory), None),
        **own,
        "settings": {**_settings_json(run.settings), "judge": run.judge and _settings_json(run.judge)},
        "drift": run.drift and asdict(run.drift),
        "totals": _totals_json(total),
        "usage": record_json(total.usage),
        "unstable": list(map(record_json, unstable(run))),
    }


def _settings_json(settings: RequestSettings | None) -> dict[str, Any]:
    return asdict(settings) if settings else {}


def _totals_json(total: Totals) -> dict[str, Any]:
    whole = record_json(total)
    del whole["usage"], whole["tallies"]
    rates = {key: getattr(total, key) for key in ("accuracy", "precision", "immediate_precision")}
    return {**whole.pop("counts"), **rates, "latency": None, **_tallies_json(total.tallies), **whole}


def _tallies_json(tallies: Mapping[str, int]) -> dict[str, Any]:
    written: dict[str, Any] = {}
    for tally in TALLIES:
        holder = written.setdefault(tally.group, {}) if tally.group else written
        holder[tally.key] = tallies.get(tally.key, 0)
    if unmeasured := [tally.key for tally in TALLIES if tally.key not in tallies]:
        written["unmeasured"] = unmeasured
    return written


def _fixture_json(fixture: FixtureRun) -> dict[str, Any]:
    """The grade's keys stand beside the fixture's own."""
    own = record_json(fixture)
    grade = own.pop("grade", None) or record_json(_UNGRADED)
    if "remembered" in own:  # that key is its count's
        own["remembered_gold"] = own.pop("remembered")
    return {
        "name": fixture.name,
        "graded": fixture.grade is not None,
        **_tallies_json(grade.pop("tallies")),
        **grade,
        "retried": fixture.retried,
        "facts": result_json(fixture.memory.current()),
        "open_questions": open_questions_json(fixture.memory),
        **own,
        "gold": own.get("gold"),
        "today": own.get("today"),
    }


def open_questions_json(memory: Memory) -> list[dict[str, Any]]:
    """What is still to be asked, the most useful first."""
    return [
        {**item_json(ranked.question.followup), "who": ranked.who, "facts": ranked.facts}
        for ranked in ranked_gaps(memory)
    ]


def read_runs(data: dict[str, Any]) -> list[Run]:
    """Parsed JSON as runs, or a ShapeError. Unknown keys are ignored, as a later release may add some."""
    runs = data.get("runs", [data])
    if type(runs) is not list or not runs:
        raise ShapeError("runs is not a list of runs")
    for run in runs:
        if type(run) is dict:
            _regroup(run)
            _add_judge_kind(run)
    try:
        read: list[Run] = _adapter(Run).validate_python(runs)
    except ValidationError as error:
        first = error.errors()[0]
        steps = ("runs", *first["loc"]) if "runs" in data else first["loc"][1:]
        place = "".join(f"[{step}]" if type(step) is int else f".{step}" for step in steps if step != "grade")
        raise ShapeError(f"{place.lstrip('.')}: {first['msg'].lower()}") from None
    for run in read:
        _check(run)
    return read


def _regroup(run: dict[str, Any]) -> None:
    """Move the keys that stand elsewhere for the sake of scripts to where the records have them."""
    if type(settings := run.get("settings")) is dict:
        run["judge"] = settings.pop("judge", None)
        run["settings"] = settings or None
        for asked in (run["settings"], run["judge"]):
            if type(asked) is dict:
                asked.setdefault("retries", 0)  # earlier releases made none
    if run.get("shared_memory") and "households" not in run:  # as earlier releases saved -together
        run.update(households=[run["shared_memory"]], together=True)
    if type(run.get("fixtures")) is not list:
        return
    for fixture in run["fixtures"]:
        if type(fixture) is not dict:
            continue
        if fixture.get("graded"):
            fixture["grade"] = {**fixture, "tallies": _tallies_in(fixture)}
        fixture["remembered"] = fixture.get("remembered_gold")


def _add_judge_kind(run: dict[str, Any]) -> None:
    """Earlier releases named the judge only in the signature: `identity+llm(MODEL)+1f3a9c2e`."""
    match run.get("signature"):
        case {"scoring": str(scoring)}:
            for kind in ("exact", "llm"):
                if scoring.startswith(f"identity+{kind}"):
                    run.setdefault("judge_kind", kind)


def _tallies_in(fixture: dict[str, Any]) -> dict[str, object]:
    unmeasured = fixture["unmeasured"] if type(fixture.get("unmeasured")) is list else ()
    tallies = {}
    for tally in TALLIES:
        holder = fixture.get(tally.group) if tally.group else fixture
        if type(holder) is dict and tally.key in holder and tally.key not in unmeasured:
            tallies[tally.key] = holder[tally.key]
    return tallies


def _check(run: Run) -> None:
    """Refuse values of the right type that no run could have produced."""
    highest = max((fixture.repeat for fixture in run.fixtures), default=0)
    repeats = highest if run.interrupted else max(highest, run.repeats)
    if repeats > len(run.fixtures) + _SPARE_REPEATS:
        raise ShapeError(f"it counts {repeats:,} repeats, but holds far fewer answers")
    _check_prompts(run)
    for index, fixture in enumerate(run.fixtures):
        grade = fixture.grade or _UNGRADED
        counts = (grade.packed, *(grade.count(question) for question in QUESTIONS))
        if not all(0 <= count.found <= count.gold < 2**63 and 0 <= count.extra < 2**63 for count in counts):
            raise ShapeError(f"fixtures[{index}] has impossible counts")
        pointers = [(mark.fact_index, fixture.memory_of(mark)) for mark in grade.marks]
        for memory in filter(None, (fixture.memory, fixture.whole_memory)):
            pointers += [(fact.superseded_by, memory) for fact in memory.facts]
        if not all(at is None or 0 <= at < len(memory.facts) for at, memory in pointers):
            raise ShapeError(f"fixtures[{index}] refers to a fact that it lacks")


def _check_prompts(run: Run) -> None:
    """Ranges can double a message with every turn. A real one holds only the talk, and lines spelt out."""
    last: dict[tuple[int, str | None], list[int]] = {}  # the lengths of its lines, by repeat and household
    spelt_out: Counter[tuple[int, str | None]] = Counter()
    for index, fixture in enumerate(run.fixtures):
        series = (fixture.repeat, fixture.household)
        talk = sum(len(f"{turn.speaker} ({turn.name}): {turn.text}\n") for turn in fixture.turns)
        for prompt in (turn.prompt for turn in fixture.user_turns if turn.prompt is not None):
            spelt_out[series] += sum(len(edit) + 1 for edit in prompt if isinstance(edit, str))
            room = talk + spelt_out[series] + _SPARE_CHARACTERS
            lengths = _line_lengths(prompt, last.get(series, []), room)
            if lengths is None:
                raise ShapeError(f"fixtures[{index}] has a prompt with impossible ranges")
            last[series] = lengths


def _line_lengths(prompt: PromptLines, before: list[int], room: int) -> list[int] | None:
    """None if the message would have more characters than there is room for."""
    lengths: list[int] = []
    size = 0
    for edit in prompt:
        if not isinstance(edit, str) and not 0 <= edit[0] <= edit[1] < 2**31:
            return None
        added = [len(edit) + 1] if isinstance(edit, str) else before[edit[0] : edit[1]]
        size += sum(added)
        if size > room:
            return None
        lengths += added
    return lengths
