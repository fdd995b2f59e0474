"""ftest memory"""

import json
import sys
from collections.abc import Iterator
from contextlib import closing
from datetime import date
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from ftest.cli.output import to_stdout, warn
from ftest.core.errors import InputError
from ftest.core.phrasing import counted, quoted

if TYPE_CHECKING:
    from ftest.runner.kept_memory import KeptMemory


def show_memory(
    path: Annotated[str, Argument(metavar="FILE", help="A household's file.")],
    about: Annotated[
        str | None, Option("-about", metavar="WHO", help="Only the facts about a name or a description.")
    ] = None,
    predicate: Annotated[str | None, Option("-predicate", metavar="NAME", help="Only those of one.")] = None,
    on: Annotated[
        str | None, Option("-on", metavar="YYYY-MM-DD", help="What held that day, with its agenda.")
    ] = None,
    forget: Annotated[
        str | None,
        Option("-forget", metavar="WHO", help="Erase them; with -predicate or -value, only those facts."),
    ] = None,
    value: Annotated[str | None, Option("-value", metavar="TEXT", help="For -forget.")] = None,
    export: Annotated[
        str | None, Option("-export", metavar="SET.jsonl", help="Write its conversations as fixtures.")
    ] = None,
    as_json: Annotated[bool, Option("-json", help="Print the facts as JSON.")] = False,
) -> None:
    """Show what a household remembers, forget part of it, or export it. No model is called."""
    from ftest.runner import household_tasks
    from ftest.runner.kept_memory import KeptMemory

    given = {"-about": about, "-predicate": predicate, "-forget": forget, "-value": value}
    if empty := [flag for flag, text in given.items() if text is not None and not text.strip()]:
        raise InputError(f"{empty[0]} needs some text")
    if value and not forget:
        raise InputError("-value goes with -forget")
    if (forget or export) and (about or on):
        raise InputError(
            "-about and -on only choose what is shown, so they do not go with -forget or -export"
        )
    day = _day(on) if on else None
    with closing(KeptMemory(path, None, None, create=False)) as home:
        if forget:
            erased = household_tasks.erase(home, forget, predicate, value, warn)
            outcome = f"erased {counted(len(erased), 'fact')}; a graph keeps them until the next load or sync"
            to_stdout(
                json.dumps(erased, ensure_ascii=False) if as_json else [*map(_fact_line, erased), outcome]
            )
        if export:
            written = household_tasks.export(home, export, warn)
            to_stdout(f"wrote {counted(written, 'conversation')} to {export}")
        if not forget and not export:
            facts = household_tasks.stored_facts(home, about, predicate, day)
            whole = not (about or predicate or day)
            if as_json:
                to_stdout(json.dumps(facts, ensure_ascii=False))
            elif whole:
                to_stdout(_overview(home))
            else:
                to_stdout([*map(_fact_line, facts)] or ["no such facts"])
            if day and not (as_json or about or predicate):
                to_stdout(_agenda(home, day))


def _day(text: str) -> date:
    try:
        return date.fromisoformat(text.strip())
    except ValueError:
        raise InputError(f"-on takes a date such as 2026-03-10, not {quoted(text)}") from None


def _fact_line(fact: dict[str, Any]) -> str:
    content = " ".join(filter(None, (fact["predicate"], fact["value"], fact["object"])))
    details = [f"{key} {text}" for key, text in fact["qualifiers"].items()]
    return f"{fact['subject']}: {content} ({', '.join([*details, 'said ' + fact['said_on']])})"


def _overview(home: "KeptMemory") -> Iterator[str]:
    from ftest.core.graph.ranking import ranked_gaps
    from ftest.core.recall.profile import profile_text
    from ftest.core.recall.questions import put_to, with_names_to_ask
    from ftest.core.records.facts import USER
    from ftest.gold.wording import Wording

    with home.reading() as store:
        text, unfinished = profile_text(store, home.file.latest_day(), sys.maxsize), home.file.unfinished()
        memory = put_to(with_names_to_ask(store.memory(), home.ontology), USER)
    yield f"household {home.name}: {counted(len(memory.together), 'conversation')}"
    if unfinished:
        yield f"{len(unfinished)} with a turn not extracted yet; `ftest record -household` tries again"
    yield from ("", *(text.splitlines() or ["nothing is remembered yet"]))
    wording = Wording(memory.entities, home.ontology)
    if gaps := ranked_gaps(memory):
        yield from ("", "to ask:")
        yield from (f"  {wording.question(gap.question.followup)} ({gap.who})" for gap in gaps)


def _agenda(home: "KeptMemory", day: date) -> Iterator[str]:
    from ftest.runner.household_tasks import appointments

    if entries := appointments(home, day, day, warn):
        yield from ("", f"on {day:%A}, {day}:")
    for entry in entries:
        guess = " (uncertain)" if entry["uncertain"] else ""
        yield f"  {entry['time'] or '':5} {entry['who']}: {entry['what']}{guess}"
