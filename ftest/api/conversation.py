"""The measured pipeline, for an application to talk through."""

import datetime
import secrets
import warnings
from dataclasses import replace
from os import fspath
from pathlib import Path
from typing import Any, Self, Unpack

from ftest.adapters.files.conversation_file import ConversationFile
from ftest.adapters.files.fixture_shape import MAX_TURNS, within_turn_limit
from ftest.adapters.files.own_ontology import own_ontology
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
from ftest.core.errors import EndpointError, InputError, ReplyError
from ftest.core.graph.cypher import compile_cypher
from ftest.core.phrasing import quoted
from ftest.core.records.facts import result_json
from ftest.core.records.fixture import Fixture, Speaker, Turn
from ftest.core.records.ontology import Ontology
from ftest.core.results.run_json import open_questions_json
from ftest.report.words import drift_warning
from ftest.runner.dialogue import Dialogue, FixtureDialogue, UnsavedTurns
from ftest.runner.households import household_founded_by
from ftest.runner.sources import Sources


class Conversation:
    """It sends the very requests that `ftest run` sends. Use one from one thread at a time."""

    @errors_with_keywords()
    def __init__(
        self,
        name: str | None = None,
        *,
        today: datetime.date | None = None,
        speaker: str | None = None,
        ontology: Document | Ontology | None = None,
        extractor: ExtractorFunction | None = None,
        after: "Conversation | None" = None,
        cache: FilePath | None = None,
        **request: Unpack[RequestKeywords],
    ) -> None:
        """Without a `name` it gets one of its own, and `today` is the clock's unless it is given.

        `speaker` names whoever says the user's turns. `after` goes on from all that another one knows.
        """
        if not isinstance(name, str | None):
            raise InputError(f"a conversation's name is a str, not {type(name).__name__}")
        if not isinstance(after, Conversation | None):
            raise InputError(
                f"after= takes a Conversation, not {type(after).__name__}; "
                "for a saved one, pass Conversation.open(path)"
            )
        vocabulary = after._dialogue.ontology if after and ontology is None else ontology_from(ontology)
        sources = Sources([settings_from(request)], Path(cache) if cache else None, extractor=extractor)
        (answerer,) = sources.answerers((), vocabulary, warn_with_keywords)
        day = date_from(today) if today else datetime.date.today()
        fixture = Fixture(name or f"conversation-{day}-{secrets.token_hex(6)}", (), today=day)
        turns = UnsavedTurns(after._followed_by(fixture) if after else fixture)
        self._drive(FixtureDialogue(turns, vocabulary, answerer), speaker)

    @classmethod
    @errors_with_keywords()
    def open(
        cls,
        path: FilePath,
        *,
        today: datetime.date | None = None,
        speaker: str | None = None,
        ontology: Document | None = None,
        extractor: ExtractorFunction | None = None,
        after: "Conversation | None" = None,
        cache: FilePath | None = None,
        **request: Unpack[RequestKeywords],
    ) -> Self:
        """Go on with a saved conversation, from its recorded answers. No model is called.

        It keeps its date, and another `today` is refused. It keeps its ontology, unless another is given.
        If one `speaker` said every turn, they go on.
        """
        own = own_ontology([fspath(path)]) if ontology is None else None
        talk = cls(
            speaker=speaker,
            ontology=own or ontology,
            extractor=extractor,
            after=after,
            cache=cache,
            **request,
        )
        blank = talk._dialogue
        saved = talk._file.open(fspath(path))
        if today and date_from(today) != saved.today:
            dated = f"is dated {saved.today}" if saved.today else "has no date"
            raise InputError(
                f"{saved.place}: {dated}, and all its turns share that; for {date_from(today)}, "
                "begin another with Conversation(name, today=..., after=Conversation.open(path))"
            )
        turns = UnsavedTurns(after._followed_by(saved) if after else saved)
        talk._dialogue = dialogue = FixtureDialogue(turns, blank.ontology, blank.answerer)
        turns.fixture = replace(turns.fixture, earlier=dialogue.earlier)  # to be saved with it
        speakers = {turn.name for turn in saved.user_turns}
        if talk._speaker is None and len(speakers) == 1:
            talk._speaker = speakers.pop()
        return talk

    @property
    def name(self) -> str:
        return self._dialogue.fixture.name

    def assistant(self, text: str) -> None:
        """What the assistant said: context only."""
        self._add("assistant", text)

    def user(self, text: str, *, speaker: str | None = None) -> dict[str, Any]:
        """Extract one turn, with one call, and give its Result. `speaker` names who says this one.

        If that fails, it raises EndpointError and keeps the turn. `retry`, or the same text, tries again.
        """
        name = _speaker_name(speaker) or self._speaker
        if self._dialogue.turns[-1:] == (Turn("user", text, name=name),):
            self._dialogue.begin_retry()
            return self._extract(len(self._dialogue.turns) - 1, again=True)
        self._add("user", text, name)
        return self._extract(len(self._dialogue.turns) - 1, again=False)

    def retry(self) -> dict[str, Any]:
        """Extract again from the first failed turn, or else the last turn, and give the last Result."""
        first, turns = self._dialogue.begin_retry(), self._dialogue.turns
        spoken = (index for index in range(first, len(turns)) if turns[index].by_user)
        return [self._extract(index, again=True) for index in spoken][-1]

    @property
    def facts(self) -> dict[str, Any]:
        """The consolidated Result of this conversation's turns, as a saved run has it."""
        return result_json(self._dialogue.memory().current())

    @property
    def questions(self) -> list[dict[str, Any]]:
        """The open follow-ups, earlier conversations' too, best first: `gap`, `priority`, `question`."""
        return [
            {"question": None, **asked} for asked in open_questions_json(self._dialogue.to_ask(self._speaker))
        ]

    @property
    def warnings(self) -> list[str]:
        """What was repaired in the last answer, and who was taken for whom because of it."""
        return list(self._warnings)

    def cypher(self) -> list[str]:
        """The lines of `ftest cypher`; after earlier conversations, those of the whole household."""
        return compile_cypher([self._dialogue.whole_memory()])[0]

    def save(self, path: FilePath, *, force: bool = False) -> None:
        """Write a fixture; its gold and comments stay. Only `force` replaces another conversation."""
        turns = self._dialogue.turns
        if not turns:
            warnings.warn(f"nothing was said, so nothing was saved to {fspath(path)}", stacklevel=2)
            return
        with errors_with_keywords():
            self._file.save(fspath(path), self._dialogue.fixture, force=force)
        if not any(turn.by_user for turn in turns):
            refused = "`ftest check` and `ftest run` refuse it until it is saved with one"
            warnings.warn(f"{fspath(path)} has no user turn yet; {refused}", stacklevel=2)

    def close(self) -> None:
        """Hang up, and let an embedded model go."""
        self._dialogue.answerer.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _drive(self, dialogue: Dialogue, speaker: str | None) -> None:
        self._dialogue = dialogue
        self._speaker = _speaker_name(speaker)
        self._warnings: list[str] = []
        self._file = ConversationFile(dialogue.ontology)
        self._drift_told = False

    def _followed_by(self, later: Fixture) -> Fixture:
        """That conversation, in this one's household and beginning from all that is known now."""
        own, known = self._dialogue.fixture, self._dialogue.snapshot()
        if later.earlier:
            for name in later.earlier.conversations:
                if name not in known.conversations:
                    raise InputError(
                        f"{later.place}: goes on from {quoted(name)}, which after= does not know"
                    )
        household = later.household or own.household or household_founded_by(own)
        return replace(later, household=household, earlier=known)

    def _add(self, speaker: Speaker, text: str, name: str | None = None) -> None:
        """What a fixture could not hold is refused now, so that the conversation can always be saved."""
        if not isinstance(text, str):
            raise InputError(f"a turn's text is a str, not {type(text).__name__}")
        if speaker == "user" and not text.strip():
            raise InputError("a user turn needs text")
        if len(self._dialogue.turns) >= MAX_TURNS:
            raise InputError(
                f"a conversation holds at most {MAX_TURNS:,} turns; go on in another, with after="
            )
        try:
            self._dialogue.add_turn(Turn(speaker, within_turn_limit(_encodable(text)), name=name))
        except ValueError as error:
            raise InputError(str(error)) from None

    def _extract(self, index: int, *, again: bool) -> dict[str, Any]:
        self._dialogue.wait_out_outage()
        self._warnings = []
        with errors_with_keywords():
            extraction = self._dialogue.extract(index, again=again)
            if extraction.result is None:
                raise (ReplyError if extraction.failure == "reply" else EndpointError)(extraction.message)
        self._warnings = [*extraction.warnings, *self._dialogue.last_warnings]
        if not self._drift_told and (drift := self._dialogue.answerer.drift()):
            self._drift_told = True
            warnings.warn(drift_warning(drift), stacklevel=3)
        return result_json(extraction.result)


def conversation_on(dialogue: Dialogue, speaker: str | None = None) -> Conversation:
    """A Conversation whose turns and memory are kept by this dialogue."""
    talk = Conversation.__new__(Conversation)
    talk._drive(dialogue, speaker)
    return talk


def _encodable(text: str) -> str:
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def _speaker_name(speaker: object) -> str | None:
    if not isinstance(speaker, str | None):
        raise InputError(f"speaker= takes a name, not {type(speaker).__name__}")
    return _encodable(speaker or "").strip() or None
