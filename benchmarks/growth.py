"""Work that must stay in proportion to its input. speed.py judges these ratios."""

import os
import subprocess
import sys
from datetime import datetime, timedelta
from pathlib import Path
from typing import NamedTuple

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))

from tests.support import COMMAND, EMPTY, MockModel, conversation, environment, write


class Cost(NamedTuple):
    seconds: float  # of CPU, outside the kernel
    megabytes: float

    def __str__(self):
        return f"{self.seconds:.2f} s of CPU, {self.megabytes:.0f} MB"


class Ratio(NamedTuple):
    what: str
    figure: float
    against: str
    yardstick: float
    limit: float


def cost(*args, typed=os.devnull, model=None):
    """Of a whole process."""
    with open(typed) as keys:
        quiet = dict.fromkeys(("stdout", "stderr"), subprocess.DEVNULL)
        process = subprocess.Popen([*COMMAND, *map(str, args)], stdin=keys, env=environment(model), **quiet)
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"failed: {args}")
    return Cost(usage.ru_utime, usage.ru_maxrss / (1 << (20 if sys.platform == "darwin" else 10)))


def likes(value):
    return {"statements": [{"subject": "user", "predicate": "likes", "value": value}]}


def long_run(folder, turns):
    """The cost of each command that grades a saved run again."""
    texts = [f"Note {n}: I like tea, and there is little else to tell you about today." for n in range(turns)]
    fixture = write(folder / "long.json", conversation("long", texts, likes("tea")))
    first, second = folder / f"{turns}-a.json", folder / f"{turns}-b.json"

    def answer(_request):
        model.requests.clear()  # a child's peak memory starts from this process's
        return EMPTY

    with MockModel.answering(answer) as model:
        cost("run", "-o", first, fixture, model=model)
    write(fixture, conversation("long", texts, likes("green tea")))
    return {
        "run -from": cost("run", "-from", first, "-o", second, fixture),
        "compare": cost("compare", first, second),
        "review": cost("review", first),
    }


def long_runs(folder):
    small, large = long_run(folder, 480), long_run(folder, 4800)
    for command in large:
        what = f"{command}, on a conversation of 4,800 turns: megabytes"
        yield Ratio(what, large[command].megabytes, "the memory for 480", small[command].megabytes, 3)


def reviews(folder):
    """Each conversation has a near miss of its own, and each answer is saved."""

    def seconds(size):
        rows = [
            conversation(f"talk-{n}", [f"I like hot tea{n}."], likes(f"tea{n}"), [likes(f"hot tea{n}")])
            for n in range(size)
        ]
        fixtures, run = write(folder / "near.jsonl", rows), folder / f"near-{size}.json"
        cost("run", "-replay", "-o", run, fixtures)
        spent = cost("review", run, typed=write(folder / "keys", "y\n" * size))
        if fixtures.read_text().count('"also"') != size:
            raise SystemExit("review did not save every answer")
        return spent.seconds

    yield Ratio(
        "review of 1,000 answers: seconds of CPU", seconds(1000), "the time for 100", seconds(100), 12
    )


def imports(folder):
    def seconds(written):
        moments = (datetime(2026, 3, 13) + timedelta(seconds=61 * n) for n in range(50_000))
        rows = (f'{n // 10},user,Message {n},"{written.format(at)}"\n' for n, at in enumerate(moments))
        log = write(folder / "log.csv", "conversation,role,text,date\n" + "".join(rows))
        (folder / "imported.jsonl").unlink(missing_ok=True)
        return cost("import", log, "-o", folder / "imported.jsonl").seconds

    iso = seconds("{0:%Y-%m-%d %H:%M:%S}")
    for example, written in (
        ("3/13/2026 01:05:00 PM", "{0.month}/{0.day}/{0:%Y %I:%M:%S %p}"),
        ("Fri, 13 Mar 2026 13:05:00 GMT", "{0:%a, %d %b %Y %H:%M:%S} GMT"),
    ):
        what = f"import of 50,000 dates like {example}: seconds of CPU"
        yield Ratio(what, seconds(written), "the time for ISO dates", iso, 3)
