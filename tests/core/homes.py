"""A household's conversations, taken into one store."""

import json
from dataclasses import asdict, replace
from datetime import date, timedelta

from ftest.core.consolidation.consolidator import Consolidator
from ftest.core.consolidation.spells import holds_on
from ftest.core.consolidation.store import Store
from ftest.core.records.fixture import Turn
from ftest.core.request.prompt import messages
from tests.core.worlds import ONTOLOGY, result


def forgotten(entity):
    return replace(entity, forget=True)


class Home:
    def __init__(self, saved=None):
        self.store, self.today, self.talk = Store(ONTOLOGY, saved), date(2026, 1, 5), None

    def later(self, today=None):
        """Begin the next conversation."""
        self.today = today or self.today + timedelta(days=30)
        name = f"talk {len(self.store.conversations)}"
        self.talk = Consolidator(ONTOLOGY, name, today=self.today, store=self.store)
        return self

    def say(self, text, *items, by=None):
        if not self.talk:
            self.later(self.today)
        self.talk.add(Turn("user", text, name=by), result(*items))
        return self

    def request(self, text="Hello.", by=None):
        return messages(self.talk.context(Turn("user", text, name=by)))[-1]["content"]

    def facts(self):
        """Those that hold, as `who predicate what`. The first speaker is `me`."""

        def who(key):
            return "me" if key == "user" else self.store.roster.label(key)

        holding = [fact.canonical for fact in self.store.memory().facts if holds_on(fact, self.today)]
        lines = [
            (who(said.subject), said.predicate, said.value, said.object and who(said.object))
            for said in holding
        ]
        return sorted(" ".join(filter(None, line)) for line in lines)

    def people(self):
        entities = self.store.memory().entities
        return [entity for entity in entities if entity.type == "Person" and entity.handle != "user"]

    def everything(self):
        """All that is stored, in lower case."""
        return json.dumps(asdict(self.store.snapshot()), default=str, ensure_ascii=False).lower()
