"""The audit on its corpus, which runs in one process of its own."""

import json
import subprocess
import sys

from ruamel.yaml import YAML

from tests.samples import ROOT

BATCHES = ["/flawed/", "/sound/"]  # the others are left to the benchmark, for time


def audited(*words):
    command = [sys.executable, str(ROOT / "benchmarks/audit.py"), "--json", *words]
    return json.loads(subprocess.run(command, capture_output=True, check=True, timeout=600).stdout)


def test_flawed_experiments_are_blocked_for_their_flaw_and_sound_ones_are_not():
    results = audited(*BATCHES)
    flawed, sound = ([each for each in results if bool(each["flaw"]) is wanted] for wanted in (True, False))
    assert min(len(flawed), len(sound)) >= 28
    assert [each["case"] for each in sound if each["blocks"] or each["verdict"] == "failed"] == []
    assert [each["case"] for each in flawed if each["flaw"] not in each["blocks"]] == []
    flags = [flag for each in results for flag in each["flags"]]
    assert [flag for flag in flags if flag["check"] == "unprobed"] == []
    assert all(f"cell {flag['cell']}" in flag["message"] for flag in flags if flag["severity"] == "block")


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
