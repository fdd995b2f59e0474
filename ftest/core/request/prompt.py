"""The messages for one turn. All that precedes the turn is the same from call to call, or only grows, so
that a server's prompt cache can keep it."""

import json
from functools import lru_cache

from ftest.core.consolidation.lines import entity_line, fact_line
from ftest.core.records.extraction import Brief, Context
from ftest.core.records.facts import result_json
from ftest.core.records.fixture import Turn
from ftest.core.records.gaps import Gaps
from ftest.core.records.ontology import Example, Ontology, Predicate

_WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")


def messages(context: Context) -> list[dict[str, str]]:
    return [*_opening(context.ontology), {"role": "user", "content": _turn_message(context)}]


@lru_cache(maxsize=16)
def _opening(ontology: Ontology) -> tuple[dict[str, str], ...]:
    system = (
        f"{ontology.system_prompt}\n\n"
        f"Allowed predicates: {', '.join(map(_described, ontology.offered))}\n"
        f"Allowed entity types: {', '.join(ontology.entity_types)}"
    )
    opening = [{"role": "system", "content": system}]
    for example in ontology.examples:
        shown = _turn_message(
            Context(example.text, example.before, example.known, example.today, ontology, example.gaps)
        )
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


def _turn_message(context: Context) -> str:
    today, earlier = context.today, context.earlier or Brief()
    lines = [f"Today is {_WEEKDAYS[today.weekday()]}, {today.isoformat()}."] if today else []
    if context.earlier:
        lines += ["Stored from earlier conversations.", *_listed(earlier)]
    lines += ["Conversation so far:", *(map(_said, context.history) if context.history else ["(none)"])]
    since = _since(earlier, context)
    lines += (
        _listed(since) if since.known or context.earlier else ["Known entities:", "(none)", *_listed(since)]
    )
    if context.speaker:
        lines.append(
            f"Speaking now: {context.speaker}. In this turn, `user`, I and my mean {context.speaker}."
        )
    # Without the reminder, a small model extracts the first turn again.
    reminder = (
        " (all above is stored already; extract only this)" if context.history or context.earlier else ""
    )
    return "\n".join([*lines, f"Current user turn{reminder}:", context.text])


def _said(turn: Turn) -> str:
    return f"{turn.speaker} ({turn.name}): {turn.text}" if turn.name else f"{turn.speaker}: {turn.text}"


def _since(earlier: Brief, context: Context) -> Brief:
    """What the context has that is new or has changed."""
    shown = set(map(entity_line, earlier.known))
    known = tuple(entity for entity in context.known if not shown or entity_line(entity) not in shown)
    still_open = tuple(gap for gap in context.gaps.open if gap not in earlier.gaps.open)
    answered = tuple(gap for gap in context.gaps.answered if gap not in earlier.gaps.answered)
    return Brief(known, context.facts[len(earlier.facts) :], Gaps(still_open, answered))


def _listed(brief: Brief) -> list[str]:
    lines = []
    if brief.known:
        lines += ["Known entities:", *map(entity_line, brief.known)]
    if brief.facts:
        lines += ["Known facts:", *map(fact_line, brief.facts)]
    if brief.gaps.open:
        lines.append(f"Open gaps (flagged already): {', '.join(brief.gaps.open)}")
    if brief.gaps.answered:
        lines.append(f"Answered gaps: {', '.join(brief.gaps.answered)}")
    return lines
