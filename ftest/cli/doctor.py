"""`ftest doctor`: test the endpoint."""

import json
from contextlib import closing
from dataclasses import asdict

from typer import Exit

from ftest.cli.flags import JsonFlag, ModelFlags, OntologyFlag
from ftest.cli.output import to_stdout, warn


def doctor(model: ModelFlags, ontology: OntologyFlag = None, as_json: JsonFlag = False) -> None:
    """Test the endpoint: does it answer, list the model, enforce a schema, cache prompts, and how fast?

    It sends a run's own request, for a made-up conversation. The exit status is 1 if it does not answer.
    """
    from ftest.adapters.files.ontologies import load_ontology
    from ftest.adapters.model.client import ModelClient
    from ftest.runner.doctor import examine

    vocabulary = load_ontology(ontology)
    findings = []
    with closing(ModelClient(model.settings(), warn=warn)) as client:
        if not as_json:
            to_stdout([f"endpoint: {client.where}", f"model:    {client.settings.model}"])
        for finding in examine(client, vocabulary):
            findings.append(finding)
            if not as_json:
                to_stdout(f"{finding.question + ':':<21}{finding.verdict} ({finding.detail})")
                to_stdout([f"  {finding.remedy}"] if finding.remedy else [])
    if as_json:
        report = {"endpoint": client.where, "model": client.settings.model}
        to_stdout(json.dumps({**report, "findings": [asdict(finding) for finding in findings]}))
    if findings[0].verdict != "yes":
        raise Exit(1)
