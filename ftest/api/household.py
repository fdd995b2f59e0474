"""A family's memory in one file, on the engine that `ftest run` measures."""

import datetime
from os import fspath
from pathlib import Path
from typing import Any, Self, Unpack

from ftest.api.arguments import (
    Document,
    ExtractorFunction,
    FilePath,
    RequestKeywords,
    date_from,
    errors_with_keywords,
    ontology_from,
    settings_from,
    warn_with_keywords,
)
from ftest.api.conversation import Conversation, conversation_on
from ftest.core.errors import EndpointError, InputError
from ftest.core.recall.profile import profile_text
from ftest.core.recall.questions import put_to, with_names_to_ask
from ftest.core.records.facts import USER
from ftest.core.results.run_json import open_questions_json
from ftest.runner import household_tasks
from ftest.runner.household_dialogue import HouseholdDialogue, retry_unfinished
from ftest.runner.kept_memory import KeptMemory
from ftest.runner.sources import Sources


class Household:
    """Threads may share one, and processes one file. Each Conversation is for one thread at a time.

    Wherever it takes a name or a description, one that fits two people is an InputError that lists them.
    """

    @errors_with_keywords()
    def __init__(
        self,
        path: FilePath,
        *,
        name: str | None = None,
        ontology: Document | None = None,
        extractor: ExtractorFunction | None = None,
        cache: FilePath | None = None,
        **request: Unpack[RequestKeywords],
    ) -> None:
        """The file is made if it is missing. It keeps its `ontology`, and its `name`: by default its own."""
        sources = Sources([settings_from(request)], Path(cache) if cache else None, extractor=extractor)
        vocabulary = None if ontology is None else ontology_from(ontology)
        self._home = KeptMemory(fspath(path), vocabulary, _text(name, "name"), create=True)
        (self._answerer,) = sources.answerers((), self._home.ontology, warn_with_keywords)
        if sources.cache:
            self._home.use_cache(sources.cache)

    @property
    def name(self) -> str:
        """Its `household` in a graph and in an export."""
        return self._home.name

    def conversation(self, *, today: datetime.date | None = None, speaker: str | None = None) -> Conversation:
        """A new one, each of whose turns is stored before `user` returns."""
        day = date_from(today) if today else datetime.date.today()
        return conversation_on(HouseholdDialogue(self._home, self._answerer, day), speaker)

    def retry(self) -> int:
        """Extract the turns that failed or were cut off, in any process. Gives how many still fail."""
        with errors_with_keywords():
            failures = retry_unfinished(self._home, self._answerer)
            if failures and failures[-1].failure == "endpoint":
                raise EndpointError(failures[-1].message)
        return len(failures)

    def facts(
        self, about: str | None = None, *, predicate: str | None = None, on: datetime.date | None = None
    ) -> list[dict[str, Any]]:
        """Those that hold, or that held `on` a day.

        Each has `subject`, `predicate`, `value`, `object`, `qualifiers` and `said_on`.
        """
        day = None if on is None else date_from(on, "on")
        return household_tasks.stored_facts(
            self._home, _text(about, "about"), _text(predicate, "predicate"), day
        )

    def agenda(self, first_day: datetime.date, last_day: datetime.date) -> list[dict[str, Any]]:
        """Birthdays and recurring activities, by day and time. Both days are included."""
        first, last = date_from(first_day, "first_day"), date_from(last_day, "last_day")
        return household_tasks.appointments(self._home, first, last, warn_with_keywords)

    @property
    def questions(self) -> list[dict[str, Any]]:
        """The open ones, best first: `gap`, `priority`, `question`. Everybody unnamed has one."""
        memory = put_to(with_names_to_ask(self._home.memory(), self._home.ontology), USER)
        return [{"question": None, **asked} for asked in open_questions_json(memory)]

    def profile(self, size: int = 8000, *, about: str = "") -> str:
        """Text for an assistant's prompt, of at most `size` characters.

        If not all fits, those come first whom the text `about` speaks of, such as the user's last turn.
        """
        if not isinstance(size, int) or size < 0:
            raise InputError(f"size= takes a number of characters, not {size!r}")
        with self._home.reading() as store:
            return profile_text(store, self._home.file.latest_day(), size, str(about or ""))

    def forget(
        self, about: str, *, predicate: str | None = None, value: str | None = None
    ) -> list[dict[str, Any]]:
        """Erase somebody, or only their facts of this predicate or value. Gives the facts that it erased."""
        filters = _text(predicate, "predicate"), _text(value, "value")
        return household_tasks.erase(self._home, _text(about, "about") or "", *filters, warn_with_keywords)

    def merge(self, first: str, second: str) -> None:
        """The two are one."""
        household_tasks.make_one(self._home, _text(first, "first") or "", _text(second, "second") or "")

    def sync(self, dsn: str, *, graph: str = "facts") -> None:
        """Send what has changed to Apache AGE, in one transaction. Raises EndpointError if that fails."""
        with errors_with_keywords():
            household_tasks.sync(self._home, dsn, graph)

    def export(self, path: FilePath) -> None:
        """Write its conversations as a .jsonl set, for `ftest label` and `ftest run`."""
        household_tasks.export(self._home, fspath(path), warn_with_keywords)

    def close(self) -> None:
        """Hang up, and let the file go. Nothing is lost without this."""
        self._answerer.close()
        self._home.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def _text(given: object, keyword: str) -> str | None:
    """Empty text is refused: an empty `value` must not come to mean every value."""
    if given is not None and not (isinstance(given, str) and given.strip()):
        raise InputError(f"{keyword}= takes some text, not {given!r}")
    return given
