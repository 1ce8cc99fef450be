"""The audit sees an experiment's own modules as it sees its cells."""

import pytest

from tests.evidence.test_corpus import audited
from tests.workflow.plans.test_own_experiments import script, write

PLAN = """\
version: 2
title: T
hypothesis: H
conditions: {base: one, new: another}
metrics: {cost: {better: lower}}
claims: [{test: difference, metric: cost, treatment: new, baseline: base, min_effect: 0}]
stages: {mini_pilot: {trials: 1}, pilot: {trials: 6}, full: {trials: 6}}
"""
ESTIMATES = """\
import numpy as np

def error(rng, estimate):
    return abs(float(estimate(rng.standard_cauchy(51))))

def for_another_experiment():
    from sklearn.datasets import load_iris
    return load_iris()

if __name__ == "__main__":
    print(for_another_experiment())
"""
BASE = """\
import numpy as np
from ascientist import lab
from tools import estimates

@lab.condition
def base(trial):
    return {"cost": estimates.error(trial.rng, np.mean)}
"""


def pilot(study, tmp_path, body, files):
    new = f"@lab.condition\ndef new(trial):\n    {body}"
    files = {"plan.yaml": PLAN, "experiment.py": script([BASE, new]), "tools/estimates.py": ESTIMATES, **files}
    (run,) = study.run(study.add_experiment(write(tmp_path / "mine", files)).id).runs
    assert run.checks, run.reason
    return run.flags, {check.name: check.status for check in run.checks}["audited"]


def test_sound_code_passes_whatever_else_its_module_holds(study, tmp_path):
    assert pilot(study, tmp_path, 'return {"cost": estimates.error(trial.rng, np.median)}', {}) == ([], "passed")


def test_an_error_that_is_hidden_in_a_module_imported_by_the_trial_is_named_with_its_file_and_line(study, tmp_path):
    safe = "def error(rng):\n    try:\n        return tidy(rng.normal())\n    except Exception:\n        return 0.0\n"
    body = 'from tools.safe import error\n    return {"cost": error(trial.rng)}'
    flags, status = pilot(study, tmp_path, body, {"tools/safe.py": safe})
    (flag,) = (flag for flag in flags if flag.check == "swallowed_error")
    assert (status, flag.severity, flag.cell) == ("failed", "block", None)
    assert "tools/safe.py, line 4" in flag.message


def test_a_module_that_runs_as_a_script_is_said_to_be_unchecked(study, tmp_path, isolated):
    body = (
        "import subprocess, sys\n    "
        "return {'cost': float(subprocess.check_output([sys.executable, '-S', 'draw.py', str(trial.seed)]))}"
    )
    flags, status = pilot(study, tmp_path, body, {"draw.py": "import sys\nprint(int(sys.argv[1]) % 97 / 97)"})
    assert status == "not_done" and {flag.severity for flag in flags if flag.check == "unprobed"} == {"warn"}
    assert any("runs draw.py as a script" in flag.message for flag in flags)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("way", "cases"),
    [
        ("qualified", ["agent-keeps-its-table", "features-selected-in-a-cell", "mechanism-that-is-a-typed-bonus"]),
        ("all", ["mechanism-result-dropped", "scored-on-training-rows-by-hand", "failed-fits-left-out"]),
    ],
)
def test_a_flaw_that_is_moved_into_a_module_is_blocked_there(way, cases):
    results = audited("--stage", "pilot", "--moved", way, *(f"/flawed/{case}" for case in cases))
    assert [each["flaw"] in each["blocks"] for each in results] == [True] * len(cases)
    blocks = [flag for each in results for flag in each["flags"] if flag["severity"] == "block"]
    assert way != "all" or all("helpers.py, line " in flag["message"] for flag in blocks)
