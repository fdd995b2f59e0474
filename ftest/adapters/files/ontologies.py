"""An ontology from a file, or the built-in one."""

import json
import os
from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

from ftest.adapters.bundled import bundled
from ftest.adapters.files.fixture_shape import EntityFile, ResultFile
from ftest.adapters.files.gold import OntologyTerms
from ftest.adapters.files.jsonc import KeyPath
from ftest.adapters.files.ontology_shape import ESSENTIAL_KEYS, ExampleFile, OntologyFile, PredicateFile
from ftest.adapters.files.schemas import kind_of_file
from ftest.adapters.files.text import read_text
from ftest.adapters.files.validation import MAX_FAULTS, Fault, located, parsed, plain_word, validated
from ftest.core.errors import InputError
from ftest.core.phrasing import advice, quoted
from ftest.core.records.facts import Entity, Followup, Result, Statement
from ftest.core.records.fixture import Turn
from ftest.core.records.gaps import Gaps
from ftest.core.records.ontology import BUILT_IN, Example, Ontology, Predicate, ValueKind
from ftest.core.values import fold

DEFAULT_VARIABLE = "AATOOLKIT_FTEST_ONTOLOGY"

_MAX_CHAIN = 100  # of files that extend one another
_NOTHING = Ontology((), (), "")  # what an ontology with no `extends` adds to


def load_ontology(given: str | Path | Mapping[str, Any] | None) -> Ontology:
    """From a path, the word `built-in`, or what a file would hold. None is the user's default."""
    if isinstance(given, Mapping):
        return _read(json.dumps(dict(given), default=str), "<dict>")
    if given is None:
        given = os.environ.get(DEFAULT_VARIABLE) or BUILT_IN
    if str(given) == BUILT_IN:
        return _built_in()
    return replace(_load(str(given), ()), file=os.path.realpath(given))


def _read(text: str, source: str, folder: Path = Path(), within: tuple[str, ...] = ()) -> Ontology:
    """`source` names the text in faults. A path in `extends` starts from `folder`, and may not lead back
    to the files that are being read, `within`."""
    data, faults = parsed(text, source)
    if kind_of_file(data) == "row" or (isinstance(data, dict) and "turns" in data):
        raise InputError(f"{source}:1: this is a fixture, not an ontology")
    file = validated(OntologyFile, data, faults)
    if file and (base := _base(file, folder, within, faults)):
        ontology = _ontology(file, base, source, faults)
        if not faults:
            return ontology
    raise InputError(*located(faults[:MAX_FAULTS], text, source))


@cache
def _built_in() -> Ontology:
    return _read(read_text(bundled("ontology.json")).text, BUILT_IN)


def _load(path: str, within: tuple[str, ...]) -> Ontology:
    real = os.path.realpath(path)
    folder = Path(real if os.path.islink(path) else path).parent
    return _read(read_text(path).text, path, folder, (*within, real))


def _base(file: OntologyFile, folder: Path, within: tuple[str, ...], faults: list[Fault]) -> Ontology | None:
    """The ontology that the file adds to; None after a fault."""
    if file.extends is None:
        faults += _lacking(file)
        return _NOTHING
    if plain_word(file.extends) in (plain_word(BUILT_IN), "builtin"):
        return _built_in()
    path = str(folder / os.path.expanduser(file.extends.strip()))
    if not os.path.isfile(path):
        cause = f'"extends" is {quoted(BUILT_IN)} or a path, and there is no file {quoted(path)}'
    elif os.path.realpath(path) in within:
        cause = f'"extends" goes round in a circle, back to {quoted(path)}'
    elif len(within) >= _MAX_CHAIN:
        cause = f'"extends" leads from {quoted(within[0])} through more than the limit of {_MAX_CHAIN} files'
    else:
        return _load(path, within)
    faults.append((("extends",), cause))
    return None


def _lacking(file: OntologyFile) -> Iterator[Fault]:
    parts = (file.predicates, file.entity_types, "".join(file.system_prompt).strip())
    for key, part in zip(ESSENTIAL_KEYS, parts, strict=True):
        if key not in file.model_fields_set:
            yield (), f'the top level has no "{key}"'
        elif not part:
            yield (key,), f'"{key}" is empty'


def _ontology(file: OntologyFile, base: Ontology, source: str, faults: list[Fault]) -> Ontology:
    types = {name.strip().casefold(): name.strip() for name in (*base.entity_types, *file.entity_types)}
    if "" in types:
        faults.append((("entity_types",), "an entity type is empty"))
    ontology = Ontology(
        _predicates(file.predicates, base, faults),
        tuple(types.values()),
        "\n".join([base.system_prompt, *file.system_prompt] if base.system_prompt else file.system_prompt),
        region=_region(file.region, faults) if file.region else base.region,
        source=source,
    )
    terms = OntologyTerms(ontology, faults)
    inherited = [example for example in base.examples if _still_right(example, ontology)]
    own = [_example(example, ("examples", index), terms) for index, example in enumerate(file.examples)]
    people = [terms.entity_type(name, ("people", index)) for index, name in enumerate(file.people or ())]
    if file.extends or file.people is None:
        people = [*base.people, *people]
    return replace(ontology, examples=(*inherited, *own), people=tuple(dict.fromkeys(people)))


def _still_right(example: Example, ontology: Ontology) -> bool:
    """An override can take away a choice or an inverse that an inherited example uses."""
    terms = OntologyTerms(ontology, [])
    for statement in example.result.statements:
        predicate = terms.predicate(statement.predicate, ())
        if statement.value:
            terms.value(predicate, statement.value, ())
    return not terms.faults


def _predicates(items: list[PredicateFile], base: Ontology, faults: list[Fault]) -> tuple[Predicate, ...]:
    """Those of the base, with the file's own laid over them."""
    own: dict[str, Predicate] = {}
    plain: set[str] = set()
    item: PredicateFile | str
    for index, item in enumerate(items):
        path = ("predicates", index)
        name = (item if isinstance(item, str) else item.name).strip()
        key, inherited = name.casefold(), _settled(base.predicate(name))
        if key in own and not (isinstance(item, str) and key in plain):
            faults.append((path, f"repeated predicate {quoted(name)}"))
        if isinstance(item, str):
            plain.add(key)
            predicate = inherited or _plain(name)
        elif inherited:
            predicate = _overridden(inherited, item)
        else:
            predicate = _declared(item)
        for wrong_key, cause in _contradictions(predicate):
            faults.append(((*path, wrong_key), cause))
        own.setdefault(key, predicate)
    of_base = {predicate.name.casefold(): predicate for predicate in base.predicates}
    return tuple((of_base | own).values())


def _settled(predicate: Predicate | None) -> Predicate | None:
    """Nothing is inherited from a `newer` one: a file that has its name may well be older than it."""
    return None if predicate and predicate.newer else predicate


def _plain(name: str) -> Predicate:
    """A predicate that is only named has the built-in declaration of that name, if there is one."""
    declared = _settled(_built_in().predicate(name))
    return replace(declared, name=name) if declared else Predicate(name, plain=True)


def _overridden(inherited: Predicate, item: PredicateFile) -> Predicate:
    """Only the keys given change, and synonyms are added. Another kind of value starts afresh."""
    declared = _declared(item)
    if declared.value != inherited.value and (item.value or declared.value != "text"):
        return replace(declared, name=inherited.name)
    synonyms = {} if item.choices else dict(inherited.synonyms)
    for value, words in declared.synonyms.items():
        synonyms[value] = (*synonyms.get(value, ()), *words)
    given: dict[str, Any] = {key: getattr(declared, key) for key in item.model_fields_set - {"name"}}
    given.update(synonyms=synonyms, plain=inherited.plain and not item.value)
    return replace(inherited, **given)


def _declared(item: PredicateFile) -> Predicate:
    implied: ValueKind = "text"
    if item.choices:
        implied = "choice"
    elif item.symmetric or item.inverse:
        implied = "entity"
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
        newer=item.newer,
    )


def _contradictions(predicate: Predicate) -> Iterator[tuple[str, str]]:
    """Each key of the declaration that is wrong, with the cause."""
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
    if region == "UK":
        return "GB"
    if region != "US":
        from phonenumbers import SUPPORTED_REGIONS

        if region not in SUPPORTED_REGIONS:
            faults.append(
                (("region",), f"unknown region {quoted(written)}; use a country code such as US or GB")
            )
    return region


def _example(item: ExampleFile, path: KeyPath, terms: OntologyTerms) -> Example:
    if item.speaker != "user":
        terms.faults.append((path, 'an example is a user turn; put what the assistant said under "before"'))
    elif (item.result is None) == (item.recorded is None):
        terms.faults.append((path, 'an example needs one "result"'))
    answer = item.result or item.recorded or ResultFile()
    return Example(
        item.text,
        _result(answer, (*path, "result" if item.result else "recorded"), terms),
        tuple(Turn(turn.speaker, turn.text, name=turn.name) for turn in item.before),
        _entities(item.known, (*path, "known"), terms),
        item.today,
        Gaps(tuple(item.open_gaps), tuple(item.answered_gaps)),
    )


def _result(result: ResultFile, path: KeyPath, terms: OntologyTerms) -> Result:
    statements = []
    for index, item in enumerate(result.statements):
        predicate = terms.predicate(item.predicate, (*path, "statements", index, "predicate"))
        value = item.value and terms.value(predicate, item.value, (*path, "statements", index, "value"))
        statements.append(Statement(**{**vars(item), "predicate": predicate.name, "value": value}))
    followups = tuple(Followup(**vars(item)) for item in result.followups)
    return Result(_entities(result.entities, (*path, "entities"), terms), tuple(statements), followups)


def _entities(items: list[EntityFile], path: KeyPath, terms: OntologyTerms) -> tuple[Entity, ...]:
    entities = []
    for index, item in enumerate(items):
        entities.append(item.entity(terms.entity_type(item.type, (*path, index, "type"))))
    return tuple(entities)
