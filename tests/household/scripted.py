"""A household whose model answers as the test says."""

from datetime import date

import ftest
from ftest.core.records.facts import result_json
from ftest.core.request.prompt import messages
from tests.core.worlds import result
from tests.golden.sets import answered

DAY = date(2026, 1, 5)


class Scripted:
    def __init__(self, path, **options):
        self.requests, self.answers = [], {}
        self.home = ftest.Household(path, extractor=self._answer, **options)

    def _answer(self, context):
        self.requests.append(messages(context)[-1]["content"])
        answer = self.answers[context.text]
        return answer() if callable(answer) else answer

    def say(self, text, *items, talk=None, today=DAY, speaker=None):
        self.answers[text] = result_json(result(*items))
        talk = talk or self.home.conversation(today=today, speaker=speaker)
        talk.user(text)
        return talk

    def values(self, *about, **filters):
        return sorted(fact["value"] or fact["object"] for fact in self.home.facts(*about, **filters))


def blind_households():
    """The conversations of each, by its name."""
    households = {}
    for row in answered("households"):
        households.setdefault(row["household"], []).append(row)
    return households


def live(path, row, after_each_turn=lambda home: None):
    """One recorded conversation, on a newly opened file. Gives its requests."""
    scripted = Scripted(path)
    with scripted.home as home:
        talk = home.conversation(today=date.fromisoformat(row["today"]))
        for turn in row["turns"]:
            if turn["speaker"] == "user":
                scripted.answers[turn["text"]] = turn["recorded"]
                talk.user(turn["text"], speaker=turn.get("name"))
                after_each_turn(home)
            else:
                talk.assistant(turn["text"])
    return scripted.requests


def bytes_in(folder):
    return b"".join(path.read_bytes() for path in folder.rglob("*") if path.is_file()).lower()
