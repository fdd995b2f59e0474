"""An ontology from a file, or the built-in one."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from pathlib import Path

from ftest.adapters.bundled import bundled
from ftest.adapters.files import jsonc
from ftest.adapters.files.faults import MAX_FAULTS, Fault, located, repeated_keys, validated
from ftest.adapters.files.gold import OntologyTerms
from ftest.adapters.files.models import ExampleFile, OntologyFile, PredicateFile, kind_of_file
from ftest.adapters.files.results import EntityFile, ResultFile
from ftest.adapters.files.text import line_at, read_text
from ftest.core.errors import InputError
from ftest.core.phrasing import advice, quoted
from ftest.core.printable import printable
from ftest.core.records.facts import Entity, Followup, Result, Statement
from ftest.core.records.fixture import Turn
from ftest.core.records.ontology import Example, Ontology, Predicate, ValueKind
from ftest.core.values import fold

_BUILT_IN = "built-in"


def load_ontology(path: str | Path | None) -> Ontology:
    """The ontology in a file; the built-in one for None."""
    return _built_in() if path is None else _read(str(path), str(path), _built_in())


@cache
def _built_in() -> Ontology:
    return _read(str(bundled("ontology.json")), _BUILT_IN, None)


def _read(path: str, source: str, built_in: Ontology | None) -> Ontology:
    text = read_text(path).text
    try:
        data, repeated = jsonc.parse(text)
    except jsonc.JsonError as error:
        raise InputError(printable(f"{path}:{line_at(text, error.offset)}: {error}")) from None
    if kind_of_file(data) == "row" or (isinstance(data, dict) and "turns" in data):
        raise InputError(f"{path}:1: this is a fixture, not an ontology")
    faults = repeated_keys(repeated)
    file = validated(OntologyFile, data, faults)
    ontology = _ontology(file, source, built_in, faults) if file else None
    if faults or ontology is None:
        raise InputError(*located(faults[:MAX_FAULTS], text, path))
    return ontology


def _ontology(file: OntologyFile, source: str, built_in: Ontology | None, faults: list[Fault]) -> Ontology:
    prompt = "\n".join(file.system_prompt)
    if not prompt.strip():
        faults.append((("system_prompt",), '"system_prompt" is empty'))
    types = {name.strip().casefold(): name.strip() for name in file.entity_types}
    if "" in types:
        faults.append((("entity_types",), "an entity type is empty"))
    predicates = _predicates(file.predicates, built_in, faults)
    ontology = Ontology(predicates, tuple(types.values()), prompt, (), _region(file.region, faults), source)
    words = OntologyTerms(ontology, faults)
    examples = [_example(example, ("examples", n), words) for n, example in enumerate(file.examples)]
    if file.people is not None:
        people = [words.entity_type(name, ("people", n)) for n, name in enumerate(file.people)]
        ontology = replace(ontology, people=tuple(people))
    return replace(ontology, examples=tuple(examples))


def _predicates(
    items: list[PredicateFile], built_in: Ontology | None, faults: list[Fault]
) -> tuple[Predicate, ...]:
    predicates: dict[str, Predicate] = {}
    plain: set[str] = set()
    item: PredicateFile | str
    for index, item in enumerate(items):
        path = ("predicates", index)
        predicate = _plain(item.strip(), built_in) if isinstance(item, str) else _declared(item)
        key = predicate.name.casefold()
        if key in predicates and not (isinstance(item, str) and key in plain):
            faults.append((path, f"repeated predicate {quoted(predicate.name)}"))
        if isinstance(item, str):
            plain.add(key)
        faults += [((*path, at), cause) for at, cause in _contradictions(predicate)]
        predicates.setdefault(key, predicate)
    return tuple(predicates.values())


def _plain(name: str, built_in: Ontology | None) -> Predicate:
    declared = built_in and built_in.predicate(name)
    return replace(declared, name=name) if declared else Predicate(name, plain=True)


def _declared(item: PredicateFile) -> Predicate:
    implied: ValueKind = "choice" if item.choices else "entity" if item.symmetric or item.inverse else "text"
    return Predicate(
        item.name.strip(),
        item.value or implied,
        item.single,
        item.description,
        tuple(dict.fromkeys(choice.strip() for choice in item.choices)),
        {value.strip(): tuple(words) for value, words in item.synonyms.items()},
        item.symmetric,
        item.inverse and item.inverse.strip(),
        note=fold(item.name) == "note" if item.note is None else item.note,
    )


def _contradictions(predicate: Predicate) -> Iterator[tuple[str, str]]:
    name, kind = predicate.name, predicate.value
    if not name:
        yield "name", "a predicate has no name"
    if kind == "choice" and not predicate.choices:
        yield "value", f'{name} is a choice, but has no "choices"'
    if kind != "choice" and predicate.choices:
        yield "choices", f'{name} has "choices", so its "value" must be choice, not {kind}'
    if kind not in ("entity", "text") and (predicate.symmetric or predicate.inverse):
        yield "value", f'{name} links two entities, so its "value" must be entity, not {kind}'
    choices = set(map(fold, predicate.choices))
    for value in predicate.synonyms:
        if choices and fold(value) not in choices:
            yield "synonyms", f"{quoted(value)} is not a choice of {name}{advice(value, predicate.choices)}"


def _region(written: str, faults: list[Fault]) -> str:
    region = written.strip().upper()
    region = "GB" if region == "UK" else region
    if region != "US":
        from phonenumbers import SUPPORTED_REGIONS

        if region not in SUPPORTED_REGIONS:
            faults.append(
                (("region",), f"unknown region {quoted(written)}; use a country code such as US or GB")
            )
    return region


def _example(item: ExampleFile, path: jsonc.Path, words: OntologyTerms) -> Example:
    if item.speaker != "user":
        words.faults.append((path, 'an example is a user turn; put what the assistant said under "before"'))
    elif (item.result is None) == (item.recorded is None):
        words.faults.append((path, 'an example needs one "result"'))
    answer = item.result or item.recorded or ResultFile()
    return Example(
        item.text,
        _result(answer, (*path, "result" if item.result else "recorded"), words),
        tuple(Turn(turn.speaker, turn.text) for turn in item.before),
        _entities(item.known, (*path, "known"), words),
        item.today,
    )


def _result(result: ResultFile, path: jsonc.Path, words: OntologyTerms) -> Result:
    statements = []
    for index, item in enumerate(result.statements):
        predicate = words.predicate(item.predicate, (*path, "statements", index, "predicate"))
        value = item.value and words.value(predicate, item.value, (*path, "statements", index, "value"))
        statements.append(Statement(**{**vars(item), "predicate": predicate.name, "value": value}))
    followups = tuple(Followup(**vars(item)) for item in result.followups)
    return Result(_entities(result.entities, (*path, "entities"), words), tuple(statements), followups)


def _entities(items: list[EntityFile], path: jsonc.Path, words: OntologyTerms) -> tuple[Entity, ...]:
    return tuple(
        item.entity(words.entity_type(item.type, (*path, n, "type"))) for n, item in enumerate(items)
    )
