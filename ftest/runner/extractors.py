"""The sources of a turn's Result: a model, the user's function, a recording, or gold."""

import inspect
import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from ftest.core.errors import EndpointError, InputError
from ftest.core.records.extraction import Context, Extraction, FailureKind, Usage
from ftest.core.records.fixture import Fixture
from ftest.core.records.ontology import Ontology
from ftest.core.reply.read import read_reply, read_result
from ftest.core.reply.schema import reply_schema
from ftest.core.request.prompt import messages
from ftest.core.scoring.gold_turns import as_turns

if TYPE_CHECKING:
    from ftest.adapters.model.client import ModelClient

Extractor = Callable[[Context], Extraction]


def model_extractor(client: "ModelClient", repeat: int = 1) -> Extractor:
    def extract(context: Context) -> Extraction:
        try:
            reply = client.complete(messages(context), reply_schema(context.ontology), repeat)
        except EndpointError as error:
            return Extraction(None, "endpoint", str(error))
        return replace(read_reply(reply.body, context.ontology), usage=reply.usage)

    return extract


def function_extractor(function: Callable[[Context], object]) -> Extractor:
    """What the function returns is read as leniently as a model's reply."""

    def extract(context: Context) -> Extraction:
        start = time.perf_counter()
        try:
            answer = function(context)
            if inspect.iscoroutine(answer):
                import asyncio

                answer = asyncio.run(answer)
        except (Exception, SystemExit) as error:
            kind: FailureKind = "endpoint" if isinstance(error, ConnectionError | TimeoutError) else "reply"
            return Extraction(None, kind, f"the extractor raised {type(error).__name__}: {error}")
        usage = Usage(calls=1, seconds=time.perf_counter() - start)
        return replace(read_result(answer, context.ontology), usage=usage)

    return extract


def replayer(fixture: Fixture) -> Extractor:
    return _in_turn(
        Extraction(None, "reply", turn.unusable)
        if turn.unusable
        else Extraction(turn.recorded, warnings=turn.repairs)
        for turn in fixture.turns
        if turn.speaker == "user"
    )


def gold_player(fixture: Fixture, ontology: Ontology) -> Extractor:
    texts = [turn.text for turn in fixture.turns if turn.speaker == "user"]
    return _in_turn(
        map(Extraction, as_turns(fixture.gold, ontology.entity_types[0], texts) if fixture.gold else ())
    )


def ensure_recorded(fixtures: Sequence[Fixture]) -> None:
    faults = []
    for fixture in fixtures:
        turns = (turn for turn in fixture.turns if turn.speaker == "user")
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
