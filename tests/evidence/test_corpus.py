"""The audit on its corpus, which runs in one process of its own."""

import json
import subprocess
import sys

import pytest
from ruamel.yaml import YAML

from tests.samples import ROOT

BATCHES = ["/flawed/", "/sound/"]  # the others are left to the benchmark, for time
STYLES = [
    "popped-target-scored",
    "drops-in-place",
    "sparse-counts",
    "magics-and",
    "typed-under-capture",
    "word-counts-from-all",
]


def audited(*words):
    command = [sys.executable, str(ROOT / "benchmarks/audit.py"), "--json", *words]
    return json.loads(subprocess.run(command, capture_output=True, check=True, timeout=600).stdout)


def test_flawed_experiments_are_blocked_for_their_flaw_and_sound_ones_are_not():
    results = audited(*BATCHES, *STYLES)
    flawed, sound = ([each for each in results if bool(each["flaw"]) is wanted] for wanted in (True, False))
    assert min(len(flawed), len(sound)) >= 28
    assert [each["case"] for each in sound if each["blocks"] or each["verdict"] == "failed"] == []
    assert [each["case"] for each in flawed if each["flaw"] not in each["blocks"]] == []
    flags = [flag for each in results for flag in each["flags"]]
    assert [flag for flag in flags if (flag["check"], flag["severity"]) == ("unprobed", "block")] == []
    assert all(f"cell {flag['cell']}" in flag["message"] for flag in flags if flag["severity"] == "block")


@pytest.mark.slow
def test_reused_data_are_blocked_corrected_or_shown_as_not_fresh_and_fresh_data_are_not():
    cases = YAML(typ="safe").load(ROOT / "benchmarks/corpus/reuse.yaml")["cases"]
    results = audited("/reuse/")
    flags = {each["case"]: [(flag["check"], flag["severity"]) for flag in each["flags"]] for each in results}
    assert flags == {
        f"reuse/{name}": [("fixed_data", case["fixed_data"])] if "fixed_data" in case else []
        for name, case in cases.items()
    }
    assert [each["corrected"] for each in results] == [case.get("corrected", False) for case in cases.values()]
    assert "failed" not in {each["verdict"] for each in results}


def test_hidden_cells_tuning_on_test_rows_and_unequal_work_are_flagged_and_a_split_in_halves_is_not():
    wanted = {
        "flawed/cell-magic": {("made_up", "block")},
        "flawed/tuned-on-three-tests": {("leak", "block"), ("unequal_work", "warn")},
        "flawed/laplace-kernel": {("unequal_work", "warn")},
        "flawed/swarm-search": {("unequal_work", "warn")},
        "flawed/warm-restarts": {("unequal_work", "warn")},
        "sound/half-split": set(),
    }
    checks = ("made_up", "leak", "unequal_work", "unprobed")
    results = audited("--stage", "pilot", "--cases", str(ROOT / "benchmarks/cases/known"), *wanted)
    found = {each["case"]: [flag for flag in each["flags"] if flag["check"] in checks] for each in results}
    assert {case: {(flag["check"], flag["severity"]) for flag in flags} for case, flags in found.items()} == wanted
    assert {flag["cell"] for flag in found["flawed/cell-magic"]} == {4}
    assert "1,830 calls of objective, against 61" in found["flawed/swarm-search"][0]["message"]
    assert "19 fits, against 1" in found["flawed/laplace-kernel"][0]["message"]
