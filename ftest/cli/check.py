"""ftest check"""

from ftest.cli.flags import OntologyFlag, Paths, TagFlag
from ftest.cli.output import to_stdout, warn


def check(paths: Paths, ontology: OntologyFlag = None, tags: TagFlag = None) -> None:
    """Validate fixtures and the ontology, with no model.

    It also warns of gold that is legal but probably not what its writer means.
    """
    from ftest.adapters.files.ontologies import load_ontology
    from ftest.core.phrasing import counted
    from ftest.core.records.grade import QUESTIONS
    from ftest.core.reply.schema import unoffered_keys
    from ftest.core.scoring.right_answer import gold_warnings
    from ftest.runner.grading import Grading
    from ftest.runner.selection import selected

    vocabulary = load_ontology(ontology)
    fixtures = selected(paths, vocabulary, tags)
    for fixture in fixtures:
        for doubt in gold_warnings(fixture, vocabulary):
            warn(f"{fixture.place}: {doubt}")
    for warning in unoffered_keys(fixtures, vocabulary):
        warn(warning)
    blanks = list(Grading().blanks(fixtures, vocabulary))
    counts = (
        f"{question} {sum(grade.count(question).gold for _, grade in blanks):,}" for question in QUESTIONS
    )
    to_stdout(f"ok: {counted(len(fixtures), 'fixture')}, {len(blanks):,} with gold ({', '.join(counts)})")
