"""The summary of one run, which fits a screen."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence

from ftest.core.phrasing import counted
from ftest.core.records.fixture import unread_statements
from ftest.core.records.grade import QUESTIONS, Count
from ftest.core.records.ontology import BUILT_IN
from ftest.core.request.settings import RequestSettings
from ftest.core.results.run import Run, leading_up
from ftest.core.results.totals import Totals, by_conversation, commonest_misses, unstable
from ftest.report import words

_SCREEN_LINES = 23  # and the blank one that ends it
_SCREEN_WIDTH = 100
_FEWEST_EXAMPLES = 3


def summary_lines(run: Run, total: Totals, *, verbose: bool = False) -> list[str]:
    """How the run was made, its scores, what it missed most, and what it cost.

    The commonest misses get the room that is left on the screen; if that is too little, the blank lines go.
    `verbose` shows them whole, and adds the tables by predicate and by tag. Unstable facts may be many, so
    they stand above the summary.
    """
    top = ["=== summary ===", *_how_it_was_run(run, total)]
    if total.graded:
        top += [*_questions(total), *_within_reach(run, total), "", *_other_figures(run, total)]
    bottom = ["", *_wrapped(_costs(run, total), ";"), f"signature: {run.signature}"]
    examples = []
    if total.misses and run.scoring != "classic":
        heading, *examples = _commonest(run)
        top += ["", *_reasons(total), heading]
    if verbose:
        tables = [*_breakdown("predicate", total.by_predicate), *_breakdown("tag", total.by_tag)]
        return [*_unstable_lines(run), *top, *examples, *tables, *bottom]
    room = max(_SCREEN_LINES - len(top) - len(bottom), _FEWEST_EXAMPLES)
    lines = [*top, *map(_cut, examples[:room]), *bottom]
    if len(lines) > _SCREEN_LINES:
        lines = [line for line in lines if line]
    return [*_unstable_lines(run), *lines]


def _unstable_lines(run: Run) -> list[str]:
    lines = []
    for fact in unstable(run):
        lines.append(f"  {fact.fixture}: {words.item(fact.mark)}  {fact.mark.who}: {words.how_often(fact)}")
    return ["unstable between repeats:", *lines, ""] if lines else []


def _how_it_was_run(run: Run, total: Totals) -> Iterator[str]:
    if run.answers_from:
        yield f"model: {run.model} (its answers in {run.answers_from}; no model was called)"
    elif run.source == "replay":
        yield f"model: {run.model} (a replay of its recorded replies; no model was called)"
    else:
        yield f"{'extractor' if run.source == 'extractor' else 'model'}: {run.model}"
    if run.ontology != BUILT_IN:
        yield f"ontology: {run.ontology}"
    if run.settings:
        yield f"settings: {_settings(run.settings)}"
    if run.judge:
        yield f"judge: {run.judge.model}, {_settings(run.judge)}"
    yield _how_much_was_graded(run, total)
    yield from _unread_gold(run)
    for caution in words.cautions(run):
        yield f"caution: {caution}"


def _settings(settings: RequestSettings) -> str:
    phrases = words.setting_words(settings).values()
    return ", ".join(phrase for phrase in phrases if phrase not in ("no seed", "no extra body", "one retry"))


def _how_much_was_graded(run: Run, total: Totals) -> str:
    conversations = [repeats[0] for repeats in by_conversation(run).values()]
    line = f"graded: {total.conversations:,} of {counted(len(conversations), 'fixture')}"
    if run.repeats > 1:
        line += f", {run.repeats} times each"
    leading = (conversations[position] for position in leading_up(conversations, run.together))
    households = [run.household_of(fixture) for fixture in leading if not fixture.has_gold]
    if households:
        line += f", after {counted(len(households), 'earlier conversation')} in the same household"
        line += "s" if len(set(households)) > 1 else ""
    return line


def _unread_gold(run: Run) -> Iterator[str]:
    unread = gold = 0
    for fixture in run.fixtures:
        if fixture.gold and fixture.grade and fixture.repeat == 1:
            unread += unread_statements(fixture.gold, fixture.labelling)
            gold += fixture.grade.statements.gold
    if unread:
        yield f"gold that nobody has read: {unread:,} of {counted(gold, 'statement')}, agreed by two drafts"


def _questions(total: Totals) -> list[str]:
    """A row for each question that has gold."""
    rows = []
    for question in QUESTIONS:
        count = total.count(question)
        if count.gold:
            rows.append(_count_row(question, count, words.rate_span(total.interval(question))))
        if question == "statements" and total.packed.gold:
            rows.append(_count_row("  in turns with several", total.packed, ""))
    return ["", *words.table([["question", "found", "rate", "95% interval"], *rows])] if rows else []


def _within_reach(run: Run, total: Totals) -> Iterator[str]:
    nears = Counter(mark.question for fixture in run.fixtures for mark in fixture.marks if mark.near)
    reaches = []
    for question, near in nears.items():
        reach = (total.count(question) + Count(found=near)).recall
        reaches.append(f"{question} could reach {words.percent(reach)}")
    if reaches:
        yield f"with near misses settled by `ftest review`, {', '.join(reaches)}"


def _other_figures(run: Run, total: Totals) -> list[str]:
    rows = words.without_empty(words.quality_rows([run], [total]))
    return _wrapped((f"{label}: {cell}" for label, cell in rows), ";")


def _reasons(total: Totals) -> list[str]:
    first, *rest = (f"{reason} {misses:,}" for reason, misses in total.misses.items())
    return _wrapped([f"misses by reason: {first}", *rest], ",")


def _commonest(run: Run) -> list[str]:
    rows = [["commonest", "misses", "for example"]]
    for group in commonest_misses(run):
        fixture, mark = group[0]
        example = words.separated(", ", f"{fixture.name}: {mark.label} ({mark.who})", mark.detail)
        rows.append([f"{mark.why}: {mark.predicate or mark.question}", f"{len(group):,}", example])
    return words.table(rows, last_is_text=True)


def _breakdown(title: str, counts: Mapping[str, Count]) -> list[str]:
    rows = [_count_row(name, count, f"{count.extra:,}") for name, count in counts.items()]
    return ["", *words.table([[title, "found", "rate", "extra"], *rows])] if rows else []


def _count_row(label: str, count: Count, last: str) -> Sequence[str]:
    return [label, words.share(count), words.percent(count.recall), last]


def _costs(run: Run, total: Totals) -> Iterator[str]:
    yield from (f"{label}: {cell}" for label, cell in words.cost_rows([run], [total]))
    usage = total.usage
    if usage.cached_tokens and usage.prompt_tokens:
        yield f"from the server's prompt cache: {words.percent(usage.cached_tokens / usage.prompt_tokens)}"


def _wrapped(phrases: Iterable[str], separator: str) -> list[str]:
    """As many to a line as fit the screen. A phrase is never split."""
    lines: list[str] = []
    for phrase in phrases:
        if lines and len(longer := f"{lines[-1]}{separator} {phrase}") <= _SCREEN_WIDTH:
            lines[-1] = longer
        else:
            lines.append(phrase)
    return lines


def _cut(line: str) -> str:
    return line if len(line) <= _SCREEN_WIDTH else f"{line[: _SCREEN_WIDTH - 1].rstrip()}…"
