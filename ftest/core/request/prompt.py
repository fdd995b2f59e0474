"""The messages for one turn. All that precedes the turn is the same from call to call, or only grows, so
that a server's prompt cache can keep it."""

import json
from collections.abc import Sequence
from datetime import date
from functools import lru_cache

from ftest.core.records.extraction import Context
from ftest.core.records.facts import Entity, result_json
from ftest.core.records.fixture import Turn
from ftest.core.records.gaps import Gaps
from ftest.core.records.ontology import Example, Ontology, Predicate

_WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")


def messages(context: Context) -> list[dict[str, str]]:
    turn = _turn_message(context.text, context.history, context.known, context.gaps, context.today)
    return [*_opening(context.ontology), {"role": "user", "content": turn}]


@lru_cache(maxsize=16)
def _opening(ontology: Ontology) -> tuple[dict[str, str], ...]:
    system = (
        f"{ontology.system_prompt}\n\n"
        f"Allowed predicates: {', '.join(map(_described, ontology.offered))}\n"
        f"Allowed entity types: {', '.join(ontology.entity_types)}"
    )
    opening = [{"role": "system", "content": system}]
    for example in ontology.examples:
        shown = _turn_message(example.text, example.before, example.known, example.gaps, example.today)
        opening += [{"role": "user", "content": shown}, {"role": "assistant", "content": _answer(example)}]
    return tuple(opening)


def _described(predicate: Predicate) -> str:
    choices = " | ".join(predicate.choices) or ("true | false" if predicate.value == "boolean" else "")
    notes = "; ".join(filter(None, (predicate.description, choices)))
    return f"{predicate.name} ({notes})" if notes else predicate.name


def _answer(example: Example) -> str:
    """Compact, and without `resolution`, which follows from `name`: the model copies this style, and
    writing is most of a turn's time."""
    answer = result_json(example.result)
    for entity in answer["entities"]:
        del entity["resolution"]
    return json.dumps(answer, ensure_ascii=False, separators=(",", ":"))


def _turn_message(
    text: str,
    history: Sequence[Turn],
    known: Sequence[Entity],
    gaps: Gaps,
    today: date | None,
) -> str:
    dated = [f"Today is {_WEEKDAYS[today.weekday()]}, {today.isoformat()}."] if today else []
    talk = [f"{turn.speaker}: {turn.text}" for turn in history] or ["(none)"]
    cast = list(map(_introduced, known)) or ["(none)"]
    # Without the reminder, a small model extracts the first turn again.
    heading = (
        "Current user turn (all above is stored already; extract only this):"
        if history
        else "Current user turn:"
    )
    return "\n".join(
        [*dated, "Conversation so far:", *talk, "Known entities:", *cast, *_flagged(gaps), heading, text]
    )


def _introduced(entity: Entity) -> str:
    """`e1 = Rosa, my mom (resolved)`: by her name alone, nobody could place "my mom" later."""
    says_more = entity.mention and entity.mention.casefold() != entity.label.casefold()
    description = f"{entity.label}, {entity.mention}" if says_more else entity.label
    return f"{entity.handle} = {description} ({entity.resolution})"


def _flagged(gaps: Gaps) -> list[str]:
    lists = {"Open gaps (flagged already)": gaps.open, "Answered gaps": gaps.answered}
    return [f"{heading}: {', '.join(listed)}" for heading, listed in lists.items() if listed]
