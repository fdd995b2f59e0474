"""Two turns of a made-up conversation, asked just as a run would ask them."""

import secrets
from dataclasses import dataclass
from datetime import date
from typing import NamedTuple

from ftest.adapters.model.client import ModelClient, Reply
from ftest.core.records.fixture import Turn
from ftest.core.records.ontology import Ontology
from ftest.core.reply.read import read_reply
from ftest.core.reply.schema import reply_schema
from ftest.core.request.prompt import messages
from ftest.runner.state import ConversationState

# The first is long, so that the two prompts part well before the first one's end: a hybrid model can resume
# from there, and from nowhere earlier. Its number keeps the server from having seen either before.
_FIRST = (
    "Booking {number} is confirmed, so we are finally off to the coast next month. It was a long winter, "
    "and the house has been full of paint pots and ladders since the new year, so all of us could do with "
    "a week by the sea. My sister Odile is coming too, if she can get the time off."
)
_SECOND = (
    "Her birthday is on June 9, she works as a vet in Leeds, and she is allergic to walnuts. "
    "My son has swimming every Tuesday at five, and he loves dinosaurs."
)


class Replies(NamedTuple):
    first: Reply
    second: Reply


@dataclass(frozen=True)
class Trial:
    client: ModelClient
    ontology: Ontology
    may_reason: bool  # then a reply cannot be kept short: the reasoning would take all the room

    def limit(self, tokens: int) -> int:
        most = self.client.settings.max_tokens
        return most if self.may_reason else min(tokens, most)

    def talk(self, first_tokens: int, second_tokens: int, *, schema: bool = True) -> Replies:
        state = ConversationState(self.ontology, today=date.today())
        held_to = reply_schema(self.ontology) if schema else None

        def say(text: str, tokens: int) -> Reply:
            reply = self.client.complete(
                messages(state.context(text)), held_to, max_tokens=self.limit(tokens)
            )
            state.add(Turn("user", text), read_reply(reply.body, self.ontology).result)
            return reply

        opening = _FIRST.format(number=secrets.token_hex(4))
        return Replies(say(opening, first_tokens), say(_SECOND, second_tokens))
