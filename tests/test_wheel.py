"""The built package, away from the checkout."""

import shutil
import subprocess
import sys
import zipfile

import pytest

from tests.support import ROOT, ftest


@pytest.mark.edge
def test_the_wheel_works_alone_and_ships_no_recording(tmp_path):
    source, installed = tmp_path / "source", tmp_path / "installed"
    for folder in ("ftest", "fixtures", "cypher"):
        shutil.copytree(ROOT / folder, source / folder)
    for name in ("pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, source)
    (source / "fixtures" / "my-family.json").write_text("{}")
    subprocess.run(
        [sys.executable, "-m", "hatchling", "build", "-t", "wheel"],
        cwd=source,
        check=True,
        capture_output=True,
    )
    with zipfile.ZipFile(next((source / "dist").glob("*.whl"))) as wheel:
        assert not any("my-family" in name for name in wheel.namelist())
        assert "ftest/data/cypher/schema.sql" in wheel.namelist()
        wheel.extractall(installed)
    shutil.rmtree(source)
    assert ftest("init", "-suite", "d", cwd=installed, fresh=True).returncode == 0
    done = ftest(
        "run", "-replay", "-html", "run.html", *sorted(installed.glob("d/*.json")), cwd=installed, fresh=True
    )
    assert (done.returncode, done.stdout.count("--- grade ---")) == (0, 3)
