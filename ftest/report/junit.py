"""JUnit XML: a test case for each fixture."""

from collections import Counter
from collections.abc import Sequence
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from ftest.core.printable import printable
from ftest.core.records.ontology import BUILT_IN
from ftest.core.results.run import FixtureRun, Run, leading_up
from ftest.core.results.totals import by_conversation
from ftest.report.text import grade_line, mark_lines

_TALLIES = {"failures": "failure", "errors": "error", "skipped": "skipped"}


def junit_xml(runs: Sequence[Run]) -> str:
    """A test suite for each run. A conversation is one case, however often it was repeated."""
    root = Element("testsuites", name="ftest")
    for run in runs:
        conversations = _cases(run)
        names = Counter(repeats[0].name for repeats in conversations)
        title = run.model if run.ontology == BUILT_IN else f"{run.model}, {run.ontology}"
        suite = SubElement(root, "testsuite", name=printable(title), time=f"{run.seconds:.3f}")
        for repeats in conversations:
            first = repeats[0]
            name = first.name if names[first.name] == 1 else f"{first.name} ({first.path})"
            seconds = sum(fixture.usage.seconds for fixture in repeats)
            case = SubElement(suite, "testcase", name=printable(name), classname=printable(title))
            case.set("time", f"{seconds:.3f}")
            case.set("file", printable(first.path))
            _add_outcome(case, repeats)
        _tally(suite)
    _tally(root)
    indent(root)
    return '<?xml version="1.0" encoding="UTF-8"?>\n' + tostring(root, encoding="unicode") + "\n"


def _cases(run: Run) -> list[Sequence[FixtureRun]]:
    """Each conversation's repeats. One that only leads up to a graded one is no case, unless it failed."""
    conversations = list(by_conversation(run).values())
    leading = leading_up([repeats[0] for repeats in conversations], run.together)
    return [
        repeats
        for position, repeats in enumerate(conversations)
        if position not in leading or any(fixture.has_gold or fixture.failures for fixture in repeats)
    ]


def _add_outcome(case: Element, repeats: Sequence[FixtureRun]) -> None:
    """An outage is an error; whatever the model got wrong, in any repeat, is a failure."""
    lines = []
    for fixture in repeats:
        lines += [f"turn {failure.turn}: {failure.message}" for failure in fixture.failures]
        if fixture.grade and not fixture.grade.perfect:
            lines += [grade_line(fixture.grade), *mark_lines(fixture.grade)]
    if lines:
        kind = "failure" if all(fixture.complete for fixture in repeats) else "error"
        SubElement(case, kind, message=printable(lines[0])).text = "\n".join(map(printable, lines))
    elif repeats[0].grade is None:
        SubElement(case, "skipped", message="no gold block")


def _tally(element: Element) -> None:
    element.set("tests", str(len(element.findall(".//testcase"))))
    for attribute, tag in _TALLIES.items():
        element.set(attribute, str(len(element.findall(f".//{tag}"))))
