"""The sources of a turn's Result: a model, the user's function, a recording, or gold.

A `player` is an extractor whose answers exist already. It ignores its context and gives the next answer, so
it serves for one pass through one fixture.
"""

import json
import reprlib
import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from itertools import count
from typing import TYPE_CHECKING, Any

from ftest.adapters.user_function import call_function, is_outage
from ftest.core.errors import EndpointError, InputError
from ftest.core.records.extraction import (
    Context,
    Exchange,
    Extraction,
    FailedTry,
    FailureKind,
    PromptLines,
    Usage,
)
from ftest.core.records.facts import Result
from ftest.core.records.fixture import Fixture
from ftest.core.records.ontology import Ontology
from ftest.core.reply.read import read_reply, read_result
from ftest.core.reply.schema import reply_schema
from ftest.core.reply.text import raw_text
from ftest.core.request.body import as_sent, chat_request
from ftest.core.request.prompt import messages
from ftest.core.results.run import Failure, FixtureRun, TurnRun, differences
from ftest.core.scoring.damage import Damage
from ftest.core.scoring.household_answer import answer_after, told_in
from ftest.core.scoring.right_answer import as_turns

if TYPE_CHECKING:
    from ftest.adapters.model.client import ModelClient

Extractor = Callable[[Context], Extraction]
"""Called once for each user turn, in order. A failed turn is an Extraction too, not an exception."""


def usual_request(
    client: "ModelClient", ontology: Ontology, repeat: int = 1, retry: int = 0
) -> dict[str, Any]:
    """Every turn's request, less its last message."""
    opening = messages(Context("", (), (), None, ontology))[:-1]
    return chat_request(client.public_settings, opening, reply_schema(ontology), repeat, retry)


def model_extractor(client: "ModelClient", repeat: int = 1) -> Extractor:
    """A reply that cannot be read is asked for again, with other sampling, as often as the settings allow.

    The Extraction keeps the prompt and every raw reply, as evidence, and its usage covers them all.
    """

    def extract(context: Context) -> Extraction:
        extraction, exchange = _one_try(client, context, repeat, retry=0)
        usage = extraction.usage
        failed: list[FailedTry] = []
        while extraction.failure == "reply" and len(failed) < client.settings.retries:
            failed.append(FailedTry(extraction.message, exchange.reply, exchange.reasoning))
            extraction, exchange = _one_try(client, context, repeat, retry=len(failed))
            usage += extraction.usage
        warnings = (*(f"asked again: {one.message}" for one in failed), *extraction.warnings)
        exchange = replace(exchange, failed_tries=tuple(failed))
        return replace(extraction, warnings=warnings, usage=usage, exchange=exchange)

    return extract


def _one_try(client: "ModelClient", context: Context, repeat: int, retry: int) -> tuple[Extraction, Exchange]:
    sent, ontology = messages(context), context.ontology
    prompt, start = sent[-1]["content"], time.perf_counter()
    try:
        reply = client.complete(sent, reply_schema(ontology), repeat, retry=retry)
    except EndpointError as error:
        return Extraction(None, "endpoint", str(error)), Exchange(prompt, waited=time.perf_counter() - start)
    changed = None
    if reply.rejected or repeat > 1 or retry:
        request = as_sent(usual_request(client, ontology, repeat, retry), reply.rejected)
        changed = differences(usual_request(client, ontology), request) or None
    extraction = replace(read_reply(reply.body, ontology), usage=reply.usage)
    return extraction, Exchange(prompt, changed, *raw_text(reply.body))


def function_extractor(function: Callable[[Context], object]) -> Extractor:
    """What the function returns is read as leniently as a model's reply."""

    def extract(context: Context) -> Extraction:
        start = time.perf_counter()
        try:
            answer = call_function(function, context)
        except (Exception, SystemExit) as error:
            kind: FailureKind = "endpoint" if is_outage(error) else "reply"
            return Extraction(None, kind, f"the extractor raised {type(error).__name__}: {error}")
        usage = Usage(calls=1, seconds=time.perf_counter() - start)
        exchange = Exchange(reply=answer if isinstance(answer, str) else _as_text(answer))
        return replace(read_result(answer, context.ontology), usage=usage, exchange=exchange)

    return extract


def _as_text(answer: object) -> str:
    try:
        return json.dumps(answer, ensure_ascii=False, default=repr)
    except (TypeError, ValueError, RecursionError):
        return reprlib.repr(answer)


def saved_player(saved: FixtureRun, prompts: Sequence[str | PromptLines | None]) -> Extractor:
    """A saved pass's answers and failures, with their evidence."""
    failures = {failure.turn: failure for failure in saved.failures}
    turns = saved.user_turns
    # The first release kept usage only for a whole conversation.
    whole_usage = Usage() if any(turn.usage for turn in turns) else saved.usage

    def extraction(number: int, turn: TurnRun, prompt: str | PromptLines | None) -> Extraction:
        failure = (
            None if turn.result else failures.get(number, Failure(number, "absent", "it was not reached"))
        )
        kind, message = (failure.kind, failure.message) if failure else (None, "")
        usage = turn.usage or (whole_usage if number == 1 else Usage())
        exchange = (
            Exchange(prompt, turn.changed, turn.reply, turn.reasoning, turn.failed_tries, turn.waited)
            if turn.usage or prompt
            else None
        )
        return Extraction(turn.result, kind, message, turn.repairs, usage, exchange)

    return _in_turn(map(extraction, count(1), turns, prompts))


def recorded_player(fixture: Fixture) -> Extractor:
    """Each turn's `recorded`, which went through the reply's reader when the fixture was loaded."""
    extractions = []
    for turn in fixture.user_turns:
        if turn.unusable:
            extractions.append(Extraction(None, failure="reply", message=turn.unusable))
        else:
            extractions.append(Extraction(turn.recorded, warnings=turn.repairs))
    return _in_turn(extractions)


def gold_player(fixture: Fixture, ontology: Ontology, damage: Damage | None = None) -> Extractor:
    """The answers of a model that is always right, made from gold; or wrong in just that way."""
    answers: list[Result] = []
    opening: Context | None = None

    def extract(context: Context) -> Extraction:
        nonlocal opening
        if opening is None:  # the first turn shows what earlier conversations left
            opening = context
            whole, told = answer_after(context, fixture)
            whole = damage(whole, told, ontology) if damage else whole
            silence = [Result()] * (len(fixture.user_turns) - 1)
            answers.extend(as_turns(whole, told) if fixture.gold else [whole, *silence])
        return Extraction(told_in(context, answers.pop(0), opening))

    return extract


def ensure_recorded(fixtures: Sequence[Fixture]) -> None:
    """Raises InputError, naming every user turn that has no `recorded`."""
    faults = []
    for fixture in fixtures:
        turns = fixture.user_turns
        if bare := [str(number) for number, turn in enumerate(turns, start=1) if turn.recorded is None]:
            faults.append(
                f"{fixture.place}: -replay needs `recorded` on user turn {', '.join(bare)}; "
                "`ftest run -update` fills it from a live run"
            )
    if faults:
        raise InputError(*faults)


def _in_turn(extractions: Iterable[Extraction]) -> Extractor:
    remaining = iter(extractions)
    return lambda _context: next(remaining)
