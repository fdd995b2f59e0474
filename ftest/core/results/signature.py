"""Digests of what a score depends on. They are stored in saved runs, so their inputs are spelt out here."""

import json
from collections import Counter
from collections.abc import Sequence
from hashlib import sha256

from ftest.core.records.facts import Result, qualifiers_of, result_json
from ftest.core.records.fixture import Fixture, GoldStatement
from ftest.core.records.ontology import Ontology, Predicate
from ftest.core.results.run import Signature


def fixture_ids(fixtures: Sequence[Fixture]) -> list[str]:
    """From the talk and its gold, not from names or paths: a set that was moved is still the same set."""
    seen: Counter[str] = Counter()
    ids = []
    for fixture in fixtures:
        digest = _digest(_graded_content(fixture), 12)
        seen[digest] += 1
        ids.append(digest if seen[digest] == 1 else f"{digest}-{seen[digest]}")
    return ids


def signature(fixtures: Sequence[Fixture], ids: Sequence[str], ontology: Ontology, method: str) -> Signature:
    """The scoring part covers only the predicates in gold, so that two prompts can be compared."""
    golds = [fixture.gold for fixture in fixtures if fixture.gold]
    used = {statement.predicate for gold in golds for statement in (*gold.statements, *gold.forbidden)}
    rules = [_rules(predicate) for name in sorted(used) if (predicate := ontology.predicate(name))]
    examples = [
        (
            one.text,
            str(one.today),
            [turn.text for turn in one.before],
            result_json(one.result),
            result_json(Result(one.known)),
        )
        for one in ontology.examples
    ]
    everything = [(_rules(predicate), predicate.description) for predicate in ontology.predicates]
    return Signature(
        ontology=_digest(
            [everything, ontology.entity_types, ontology.system_prompt, examples, ontology.region]
        ),
        gold=_digest(sorted(id for id, fixture in zip(ids, fixtures, strict=True) if fixture.gold)),
        scoring=method if method == "classic" else f"{method}+{_digest([rules, ontology.region])}",
    )


def _graded_content(fixture: Fixture) -> list[object]:
    talk: list[object] = [str(fixture.today), [(turn.speaker, turn.text) for turn in fixture.turns]]
    if not (gold := fixture.gold):
        return talk
    return [
        *talk,
        [(one.handle, one.type, one.mention, one.name, sorted(one.attrs.items())) for one in gold.entities],
        [_statement(one) for one in gold.statements],
        [_statement(one) for one in gold.forbidden],
        [(one.gap, one.priority) for one in gold.followups],
        gold.partial,
    ]


def _statement(one: GoldStatement) -> tuple[object, ...]:
    qualifiers = qualifiers_of(one).values()
    return (one.subject, one.predicate, one.value, one.object, *qualifiers, one.also, one.optional)


def _rules(one: Predicate) -> tuple[object, ...]:
    synonyms = sorted((term, sorted(others)) for term, others in one.synonyms.items())
    return (
        one.name,
        one.value,
        one.single,
        sorted(one.choices),
        synonyms,
        one.symmetric,
        one.inverse,
        one.plain,
    )


def _digest(content: object, length: int = 8) -> str:
    return sha256(json.dumps(content).encode()).hexdigest()[:length]
