"""The manual's `console` examples are run, and must print what it says they print."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.command_reference import reference
from tests.support import ROOT, MockModel, birthday, environment

PAGES = [*sorted(ROOT.glob("*.md")), *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text("utf-8"), re.M | re.S)


def examples(page):
    """Each `$ command`, continued by backslashes, with the lines under it."""
    for block in blocks(page, "console"):
        yield from re.findall(r"^\$ ((?:.*\\\n)*.*)\n((?:(?!\$ ).*\n)*)", block, re.M)


def pattern(shown):
    """`...` alone on a line stands for any lines."""
    return "".join(
        r"(?:.*\n)*?" if line == "..." else re.escape(line.rstrip()) + r" *\n" for line in shown.splitlines()
    )


@pytest.fixture
def checkout(tmp_path):
    for folder in ("fixtures", "cypher", "demo", "docs", "tests/samples"):
        shutil.copytree(ROOT / folder, tmp_path / folder)
    return tmp_path


@pytest.mark.parametrize(
    "page", [page for page in PAGES if blocks(page, "console")], ids=lambda page: page.name
)
def test_console_examples(page, checkout):
    env = environment(env={"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"})
    status = 0
    for command, shown in examples(page):
        script = f"(exit {status}); {command}"  # so that `echo $?` works
        done = subprocess.run(
            ["bash", "-c", script], cwd=checkout, env=env, capture_output=True, encoding="utf-8"
        )
        printed = [
            text.rstrip("\n") + "\n" if text else "" for text in (done.stdout, done.stderr + done.stdout)
        ]
        assert any(re.fullmatch(pattern(shown), text) for text in printed), f"$ {command}\n{printed[1]}"
        status = done.returncode


def test_the_python_example_passes(checkout):
    """But for the assistant, which needs a database: tests/graph runs that."""
    examples = [code for code in blocks(ROOT / "docs" / "python.md", "python") if "Household" not in code]
    (checkout / "test_example.py").write_text("\n".join(examples))
    command = [sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider", "test_example.py"]
    done = subprocess.run(command, cwd=checkout, env=environment(), capture_output=True, text=True)
    assert done.returncode == 0, done.stdout


def test_the_readmes_household_remembers_and_asks(tmp_path):
    answer = birthday("my aunt", "May 9")
    answer["followups"] = [{"gap": "e1.name", "priority": "immediate", "question": "What's her name?"}]
    (example,) = blocks(ROOT / "README.md", "python")
    with MockModel.answering(answer) as model:
        command = [sys.executable, "-c", example]
        done = subprocess.run(command, cwd=tmp_path, env=environment(model), capture_output=True, text=True)
    assert done.stdout == "05-09\nWhat's her name?\n", done.stderr


def test_the_command_reference_is_current():
    assert (ROOT / "docs" / "commands.md").read_text("utf-8") == reference(), "run `make docs`"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    broken = []
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        linked = page.parent / target if target else page
        headings = (
            re.findall(r"^#+ (.*)", linked.read_text("utf-8"), re.M) if anchor and linked.is_file() else []
        )
        anchors = [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]
        if not linked.exists() or (anchor and anchor not in anchors):
            broken.append(f"{target}#{anchor}")
    assert broken == []
