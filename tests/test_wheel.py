"""The wheel, installed away from the checkout. Its dependencies are borrowed from the tests' environment."""

import json
import subprocess
import sys
import sysconfig
import venv
import zipfile
from pathlib import Path

import pandas as pd
import pytest

from tests.samples import ROOT

WORKBENCH = """
import ascientist, json
workbench = ascientist.Study("demo-study").workbench()
print(json.dumps([ascientist.__file__, workbench._esm, workbench._repr_mimebundle_()[0]["text/html"]]))
"""


def run(*command, folder):
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("dist")
    run(sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", folder, folder=ROOT)
    return next(folder.glob("*.whl"))


def test_it_has_every_file_that_the_package_reads_and_nothing_else(wheel):
    held = {name for name in zipfile.ZipFile(wheel).namelist() if ".dist-info/" not in name}
    wanted = {
        ("" if folder == "ascientist" else "ascientist/_shipped/") + path.relative_to(ROOT).as_posix()
        for folder in ("ascientist", "codeblocks", "demo", "examples", "notebooks", "prompts", "skill", "widgets")
        for path in (ROOT / folder).rglob("*")
        if path.is_file() and not {"__pycache__", ".ipynb_checkpoints", "studies"} & set(path.relative_to(ROOT).parts)
    }
    assert held == wanted


@pytest.mark.usefixtures("no_engine")
def test_it_runs_the_demo_with_no_key_and_no_engine_and_shows_the_workbench(wheel, tmp_path):
    home = tmp_path / "venv"
    venv.create(home, symlinks=True)
    python = home / "bin/python"
    run(sys.executable, "-m", "pip", "--python", python, "install", "--no-deps", "--no-index", wheel, folder=tmp_path)
    (next(home.glob("lib/*/site-packages")) / "borrowed.pth").write_text(sysconfig.get_path("purelib"))

    done = run(home / "bin/ascientist", "demo", "--json", folder=tmp_path)
    assert "played from a recording (model-written through a relay" in done.stderr
    runs = json.loads(done.stdout)["runs"]
    assert [(each["status"], each["stage"], each["sandbox"], each["cost_usd"]) for each in runs] == [
        ("completed", "full", "local", 0)
    ] * 3
    assert [
        (each["verdict"], each["established"], [rival["outcome"] for rival in each["rivals"]]) for each in runs
    ] == [("reject", False, []), ("support", True, ["stands"]), ("support", False, ["falls"])]
    assert "chosen after their outcomes were known" in done.stderr
    for each in runs:
        (claim,), report = each["claims"], Path(each["report"])
        means = pd.read_csv(report.with_name("full-trials.csv")).groupby("condition")[claim["metric"]].mean()
        assert abs(claim["estimate"]) == pytest.approx(abs(means[claim["treatment"]] - means[claim["baseline"]]))
        assert "a recording of a model" in report.read_text()
        assert "chosen after their outcomes were known" in report.read_text()

    origin, script, page = json.loads(run(python, "-c", WORKBENCH, folder=tmp_path).stdout)
    assert Path(origin).is_relative_to(home) and "export default" in script and runs[0]["title"] in page
