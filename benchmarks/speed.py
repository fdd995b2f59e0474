"""ftest's own time, against a mock model that answers in 200 ms. It exits 1 if a target is missed.

Seconds and megabytes are printed, but every target is a ratio of two figures from the same run, so that it
holds on any machine. For start-up, importing openai gives the scale.

python benchmarks/speed.py [PYTHON]    PYTHON: one that has pydantic-evals, inspect-ai and openai
"""

import json
import os
import random
import subprocess
import sys
import tempfile
import time
import timeit
from calendar import month_name
from collections import defaultdict
from datetime import date, timedelta
from itertools import count
from pathlib import Path
from statistics import median

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))

import ftest
from benchmarks.growth import imports, long_runs, reviews
from tests.graph.database import Database
from tests.servers.age import age_server
from tests.support import COMMAND, MockModel, birthday, conversation, environment, write

LATENCY, ROUNDS = 0.2, 3
AUNT = birthday("my aunt", "05-09")
KIN = ("aunt", "uncle", "sister", "brother", "cousin", "neighbour", "boss", "older kid", "mother", "friend")
missed = []


def measure(command, model=None, rounds=ROUNDS):
    """Median seconds on the clock, and the most megabytes held, of a whole process."""
    env = environment(model)
    seconds, megabytes = [], 0
    for _ in range(rounds):
        start = time.perf_counter()
        process = subprocess.Popen(list(map(str, command)), env=env, stdout=subprocess.DEVNULL)
        _, status, usage = os.wait4(process.pid, 0)
        seconds.append(time.perf_counter() - start)
        if status:
            raise SystemExit(f"failed: {command}")
        megabytes = max(megabytes, usage.ru_maxrss / (1 << (20 if sys.platform == "darwin" else 10)))
    return median(seconds), megabytes


def run(*args, accuracy=1, **options):
    return measure([*COMMAND, "run", "-quiet", "-min-accuracy", accuracy, *args], **options)


def report(what, figure, verdict=""):
    print(f"{what:62} {figure:8.2f}  {verdict}".rstrip(), flush=True)


def judge(what, figure, yardstick, limit):
    """Reports the figure as a multiple of the yardstick, which it may be at most `limit` times."""
    met = figure / yardstick <= limit
    report(
        f"  as a multiple of {what}", figure / yardstick, f"(at most {limit}: {'met' if met else 'MISSED'})"
    )
    if not met:
        missed.append(what)


def judge_ratios(ratios):
    for ratio in ratios:
        report(ratio.what, ratio.figure)
        judge(ratio.against, ratio.figure, ratio.yardstick, ratio.limit)


def talks(folder, size, turns):
    rows = [
        conversation(f"talk-{n}", [f"{n}: my aunt, May 9, take {t}." for t in range(turns)], AUNT)
        for n in range(size)
    ]
    return write(folder / f"{size}x{turns}.jsonl", rows)


def beside_peers(folder, python):
    with MockModel.answering(AUNT, latency=LATENCY) as model:
        ours, _ = run("-jobs", 50, talks(folder, 50, 4), model=model)
        report("50 conversations of 4 turns, -jobs 50: seconds", ours)
        calls = defaultdict(list)
        for request in model.requests[:200]:
            talk = request["messages"][-1]["content"].splitlines()[-1].partition(":")[0]
            calls[talk].append({key: request[key] for key in ("model", "messages", "response_format")})
        (folder / "calls.json").write_text(json.dumps(list(calls.values())))
        for peer, limit in (("pydantic-evals", 0.7), ("inspect-ai", 0.4)) if python else ():
            theirs, _ = measure(
                [python, Path(__file__).with_name("peers.py"), peer, model.url, folder / "calls.json", 50]
            )
            report(f"{peer}, on the same calls: seconds", theirs)
            judge("that, ftest's time", ours, theirs, limit)


def start_up(importing):
    seconds, _ = measure([*COMMAND, "--help"])
    report("--help: seconds", seconds)
    judge("importing openai", seconds, importing, 0.5)


def server_bound(folder, importing):
    """The floor is the latency of the calls divided by -jobs, plus importing openai."""
    with MockModel.answering(AUNT, latency=LATENCY) as model:
        for jobs in (32, 256):
            seconds, _ = run("-jobs", jobs, talks(folder, 256, 4), model=model)
            floor = 1024 * LATENCY / jobs + importing
            report(f"1,024 calls, -jobs {jobs}: seconds", seconds)
            if jobs == 32:
                judge("the floor", seconds, floor, 1.2)
            else:  # the cores are the limit, and their number varies
                report("  as a multiple of the floor", seconds / floor)


def name_of(number):
    return "Ka" + "".join("bdfgklmnrt"[int(digit)] + "a" for digit in str(number))


def recordings(folder, size):
    """Each has a name and words of its own, so that the caches of parsed text cannot flatter the figure."""

    def recording(n):
        who, month, day = f"my {KIN[n % len(KIN)]}", n % 12 + 1, n % 28 + 1
        spoken = f"{month_name[month]} {day}"
        gold = birthday(who, f"{month:02}-{day:02}", name_of(n))
        texts = [f"Note {n}: {who} was born on {spoken}.", f"The name is {name_of(n)}."]
        return conversation(f"talk-{n}", texts, gold, [birthday(who, spoken), gold])

    return write(folder / f"recordings-{size}.jsonl", [recording(n) for n in range(size)])


def replays(folder):
    small, small_megabytes = run("-replay", recordings(folder, 1_000))
    large, megabytes = run("-replay", recordings(folder, 10_000))
    report("-replay of 10,000 two-turn fixtures: seconds", large)
    judge("the time for 1,000", large, small, 12)
    report("the same: megabytes", megabytes)
    judge("the memory for 1,000", megabytes, small_megabytes, 5)


def long_talk(folder, *, named, wrong):
    """Seconds for 500 turns on a hundred cousins. A share of the facts is `wrong`: put on another cousin."""
    chance = random.Random(0)
    people = [
        {"handle": f"e{n}", "type": "Person", "mention": "my cousin", "name": name_of(n) if named else None}
        for n in range(100)
    ]
    facts = [
        {"subject": f"e{t % 100}", "predicate": "reports_to", "object": f"e{(t * 7 + 1) % 100}"}
        if t >= 400
        else {"subject": f"e{t % 100}", "predicate": "likes", "value": f"pastime {t}"}
        for t in range(500)
    ]
    texts = [f"Thing {t} about {people[t % 100]['name'] or 'one of my cousins'}." for t in range(500)]
    path = write(folder / "long.json", conversation("long", texts, {"entities": people, "statements": facts}))
    answers = {}
    for t, (text, fact) in enumerate(zip(texts, facts, strict=True)):
        slip = {"subject": chance.choice(people[: t + 1])["handle"]} if chance.random() < wrong else {}
        answers[text] = {"entities": people[t : t + 1], "statements": [fact | slip]}
    with MockModel.answering(
        lambda sent: answers[sent["messages"][-1]["content"].rpartition("\n")[2]]
    ) as model:
        return run(path, model=model, accuracy=0.2 if wrong else 1)[0]


def long_conversations(folder):
    """Without names, only their facts tell the cousins apart: the hardest case for who is who."""
    with MockModel.answering(AUNT) as model:
        short, _ = run("-jobs", 1, talks(folder, 125, 4), model=model)
    for what, named, wrong in (
        ("unnamed people, no latency", False, 0),
        ("named, two facts in three misplaced", True, 2 / 3),
        ("unnamed, two facts in three misplaced", False, 2 / 3),
    ):
        seconds = long_talk(folder, named=named, wrong=wrong)
        report(f"500 turns, 100 {what}: seconds", seconds)
        judge("as many turns in conversations of 4", seconds, short, 3)


def friends(size):
    """Each with a birthday, a tie to the speaker and an open question."""
    people = [
        {"handle": f"e{n}", "type": "Person", "mention": "my friend", "name": name_of(n + 1000)}
        for n in range(size)
    ]
    facts = [{"subject": f"e{n}", "predicate": "friend_of", "object": "user"} for n in range(size)]
    facts += [
        {"subject": f"e{n}", "predicate": "birthday", "value": f"{n % 12 + 1:02}-{n % 28 + 1:02}"}
        for n in range(size)
    ]
    gaps = [{"gap": f"e{n}.phone", "priority": "banked"} for n in range(size)]
    text = " ".join(f"My friend {person['name']}." for person in people)
    return conversation("friends", [text], {"entities": people, "statements": facts, "followups": gaps})


def growth(folder):
    """Ten times the work, in at most twelve times as long."""

    def together(size):
        return run("-replay", "-together", recordings(folder, size), accuracy=0)[0]

    def replayed(statements):
        result = {"statements": [{"subject": "user", **statement} for statement in statements]}
        return run("-replay", write(folder / "one.json", conversation("one", ["Many."], result, [result])))[0]

    def phones(size):
        return replayed({"predicate": "phone", "value": f"+1202555{n:04}"} for n in range(size))

    def dates(size):
        days = (date(2020, 1, 1) + timedelta(n) for n in range(size))
        return replayed({"predicate": "employer", "value": "Acme", "valid_from": str(day)} for day in days)

    def audit(size):
        return measure(
            [*COMMAND, "audit", "-min-accuracy", 1, write(folder / "friends.json", friends(size))]
        )[0]

    for what, seconds, size in (
        ("fixtures, -together", together, 300),
        ("phones in one conversation", phones, 150),
        ("dates of one text value", dates, 150),
        ("people, in an audit", audit, 50),
    ):
        small, large = seconds(size), seconds(10 * size)
        report(f"{10 * size:,} {what}: seconds", large)
        judge(f"the time for {size}", large, small, 12)


def household(folder):
    """With an instant model. Each conversation brings a friend, and three facts."""

    def answer(context):
        name = context.text.split()[-1]
        facts = [("employer", f"{name} Mills"), ("birthday", "May 9")]
        statements = [{"subject": name, "predicate": predicate, "value": value} for predicate, value in facts]
        return {
            "entities": [{"handle": name, "type": "Person", "mention": "my friend", "name": name}],
            "statements": [*statements, {"subject": "user", "predicate": "friend_of", "object": name}],
        }

    def milliseconds(action, rounds=15):
        return 1000 * median(timeit.repeat(action, number=1, repeat=rounds))

    home, names = ftest.Household(folder / "home.db", extractor=answer), map(name_of, count(1000))
    figures = defaultdict(list)

    def turn():
        home.conversation().user(f"I met {next(names)}")

    def sync_after_a_turn():
        turn()
        return milliseconds(lambda: home.sync(dsn, graph="speed"), rounds=1)

    with age_server() as dsn:
        for more in (100, 870):  # each measurement adds 30
            for _ in range(more):
                turn()
            home.sync(dsn, graph="speed")
            figures["opening", 12].append(milliseconds(lambda: ftest.Household(folder / "home.db").close()))
            figures["a sync after a turn", 2].append(median(sync_after_a_turn() for _ in range(15)))
            figures["a turn", 2].append(milliseconds(turn))
        Database(dsn, "speed").drop()
    for (what, limit), (small, large) in figures.items():
        report(f"a household of 1,000 conversations, {what}: ms", large)
        judge(f"the {small:.1f} ms for 100", large, small, limit)


def main(peers_python=None):
    importing, _ = measure([sys.executable, "-c", "import openai"], rounds=5)
    report("importing openai: seconds", importing)
    start_up(importing)
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        # First, while this process is small: a child's peak memory starts from its parent's.
        judge_ratios(long_runs(folder))
        replays(folder)
        judge_ratios([*reviews(folder), *imports(folder)])
        beside_peers(folder, peers_python)
        server_bound(folder, importing)
        long_conversations(folder)
        growth(folder)
        household(folder)
    return 1 if missed else 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
