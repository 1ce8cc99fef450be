"""Whole runs of the designs of version 2."""

import hashlib
import io
import json
import subprocess
import sys
import zipfile

import numpy as np
import pandas as pd
import pytest

from ascientist.errors import InputError
from ascientist.lab.seeds import seeds
from tests import scripted
from tests.designs.cases import (
    ACCURACY,
    CLASSES,
    CLASSIFIERS,
    FORECAST,
    HEAD,
    ITEMS,
    add_table,
    plan_text,
    questions,
    visits,
    weather,
)
from tests.samples import add_experiment, configure


def completed(study, cells, plan, stage="full"):
    (run,) = study.run(add_experiment(study, cells, plan), stage=stage).runs
    assert run.status == "completed", run.reason
    return run


def stored(study, run, name):
    return study.folder / "runs" / run.id / name


def test_a_prediction_is_scored_on_the_sealed_rows_and_again_by_verify(study, tmp_path):
    table = visits()
    add_table(study, "visits", table)
    run = completed(study, CLASSIFIERS, plan_text(CLASSES, ACCURACY))
    sealed = table.iloc[np.load(stored(study, run, "full-predictions.npz"))["rows_0"]]
    is_ill = sealed["diagnosis"] == "ill"
    (claim,) = run.claims
    assert claim.estimate == pytest.approx(((sealed["pulse"] > 0.5) == is_ill).mean() - (~is_ill).mean())
    assert (claim.trials, claim.unit, claim.confirmed, run.confirmed, run.flags) == (90, "row", True, True, [])

    bundle = study.export(run.id, tmp_path / "run.zip")
    verification = study.verify(bundle)
    assert (verification.differences, verification.unchecked, verification.confirmed) == ([], [], True)

    with zipfile.ZipFile(bundle) as archive:
        archive.extractall(tmp_path / "by-hand")
        members = {name: archive.read(name) for name in archive.namelist()}
    command = [sys.executable, "-m", "pytest", "-q", "--nbval", "-p", "no:cacheprovider", "full.ipynb"]
    by_hand = subprocess.run(command, cwd=tmp_path / "by-hand", capture_output=True, text=True)
    assert by_hand.returncode == 0, by_hand.stdout

    arrays = dict(np.load(io.BytesIO(members["full-predictions.npz"])))
    forged = io.BytesIO()
    np.savez(forged, **{**arrays, "values_1": 1 - arrays["values_1"]})
    old, new = (
        hashlib.sha256(each).hexdigest().encode() for each in (members["full-predictions.npz"], forged.getvalue())
    )
    with zipfile.ZipFile(tmp_path / "forged.zip", "w") as archive:
        for name, content in {**members, "full-predictions.npz": forged.getvalue()}.items():
            archive.writestr(name, content.replace(old, new))
    differences = " ".join(study.verify(tmp_path / "forged.zip").differences)
    assert "the accuracy of clever is not what its stored predictions score" in differences


SEARCHING = """\
import json, os
from pathlib import Path
from ascientist import lab

found = [path for entry in json.loads(os.environ["ASCIENTIST_LAB_DATA"]).values() for path in Path(entry).rglob("*")]
assert sorted(os.listdir("/datasets")) == ["design-files", "words.txt"], os.listdir("/datasets")
assert len(found) == (60 if stage == "full" else 42) and not any("ill" in str(path) for path in found)
"""
READING = """\
@lab.condition
def plain(trial):
    return ["well"] * len(trial.test)

@lab.condition
def clever(trial):
    return ["ill" if float(Path(path).read_text()) > 0.5 else "well" for path in trial.test["scan"]]
"""


def test_a_sandbox_gets_files_under_other_names_and_no_copy_of_the_answers(study, isolated, tmp_path):
    table = visits(60).assign(scan=lambda rows: rows["diagnosis"] + "/" + rows["row"].astype(str) + ".dat")
    for scan, pulse in zip(table["scan"], table["pulse"], strict=True):
        (tmp_path / "scans" / scan).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "scans" / scan).write_text(str(pulse))
    table[["scan", "diagnosis"]].to_csv(tmp_path / "scans" / "labels.csv", index=False)
    (tmp_path / "words.txt").write_text("a list of words")
    study.add_data(tmp_path / "scans"), study.add_data(tmp_path / "words.txt"), add_table(study, "copy", table)
    design = "kind: prediction, data: scans, target: diagnosis, files: {column: scan}"
    run = completed(study, [SEARCHING, READING], plan_text(design, ACCURACY))
    assert run.claims[0].trials == 18 and run.claims[0].estimate > 0


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("lab.table('visits')", 'The host holds "visits"'),
        ("__import__('sklearn.datasets').datasets.load_wine()", "one of scikit-learn's data sets"),
        ("return ['well'] * 3", "clever returned 3 predictions for the 53 rows of trial.test"),
    ],
)
def test_code_that_goes_round_the_design_fails_in_the_mini_pilot(study, line, words):
    add_table(study, "visits", visits())
    cells = [*CLASSIFIERS, f"@lab.condition\ndef clever(trial):\n    {line}"]
    (run,) = study.run(add_experiment(study, cells, plan_text(CLASSES, ACCURACY))).runs
    assert (run.status, run.stage) == ("failed", "mini_pilot") and words in run.reason


def test_a_misfit_is_refused_with_its_line_before_a_model_is_asked(study, model):
    add_table(study, "visits", visits(20))
    with pytest.raises(InputError, match=r"plan.yaml line 4: visits has too few rows to seal"):
        study.run(add_experiment(study, None, plan_text(CLASSES, ACCURACY)))
    assert not study.status() and not study.calls()


FORECASTING = """\
import os, time
from ascientist import lab

@lab.condition
def plain(trial):
    if (trial.stage, trial.index) == ("full", 19):
        time.sleep(0.3)  # so that the host has the trials up to this one
    if trial.stage == "full" and type(trial) is lab.Trial:
        print(trial.index, file=open(LOG, "a"), flush=True)
        if trial.index == 20 and open(LOG).read().split().count("20") == 1:
            os._exit(1)
    return [trial.train["rain"].mean()] * 3

@lab.condition
def clever(trial):
    assert list(trial.train["day"]) == list(range(trial.test["day"][0]))
    return [trial.train["rain"].iloc[-1]] * 3
"""


def test_a_forecast_is_made_at_every_origin_from_the_rows_before_it_also_when_resumed(study, tmp_path):
    add_table(study, "weather", weather())
    code = FORECASTING.replace("LOG", repr(str(tmp_path / "log")))
    run = completed(study, [code], plan_text(FORECAST, "mae: {score: mae}", full="all"))
    rain = weather().sort_values("day")["rain"].to_numpy()
    gains = [
        np.mean(abs(rain[o : o + 3] - rain[:o].mean()) - abs(rain[o : o + 3] - rain[o - 1])) for o in range(84, 118)
    ]
    assert [int(index) for index in (tmp_path / "log").read_text().split()] == [*range(21), *range(20, 34)]
    (claim,) = run.claims
    assert (claim.trials, claim.unit, claim.estimate) == (34, "forecast", pytest.approx(np.mean(gains)))
    assert pd.read_csv(stored(study, run, "full-trials.csv"))["origin"][0] == "2024-03-25"
    again = study.analyse(stored(study, run, "plan.yaml"), stored(study, run, "full-trials.csv"))
    assert again.claims[0].ci == pytest.approx(claim.ci) and any("one period apart" in each for each in again.notices)


def test_each_item_counts_once_however_often_it_is_repeated(study, tmp_path):
    add_table(study, "questions", questions())
    code = (
        "from ascientist import lab\n\n\n@lab.condition\ndef plain(trial):\n    assert 'answer' not in trial.item\n"
        "    return {'prediction': 2 * trial.item['number'] + trial.rng.integers(2)}\n\n\n"
        "@lab.condition\ndef clever(trial):\n    return f\"So it is {2 * trial.item['number']}.\""
    )
    run = completed(study, [code], plan_text(f"{ITEMS}, cluster: topic, by: level, repeats: 3", ACCURACY, full="all"))
    rows = pd.read_csv(stored(study, run, "full-trials.csv"))
    assert list(rows) == ["condition", "seed", "item", "topic", "level", "accuracy"] and len(rows) == 53 * 3 * 2
    assert set(rows["level"]) == {"easy", "'=hard"}
    (claim,) = run.claims
    assert (claim.trials, claim.unit, run.trials_run, run.confirmed) == (53, "item", 53, True)
    assert sorted(part.setting["level"] for part in claim.parts) == ["=hard", "easy"]
    assert study.verify(study.export(run.id, tmp_path / "run.zip")).differences == []


OBSERVED = f"""{HEAD}design: {{kind: observations, data: visits, cluster: patient}}
claims: [{{test: groups, outcome: pulse, by: diagnosis, treatment: ill, baseline: well, min_effect: 0.1}}]
"""


def test_each_look_at_sealed_rows_is_counted_and_corrected_for(study):
    add_table(study, "visits", visits())
    first = completed(study, None, OBSERVED)
    completed(study, None, OBSERVED.replace("0.1", "0.2"), stage="pilot")  # which sees open rows alone
    prepare = "from ascientist import lab\n\n@lab.prepare\ndef same(rows):\n    return rows.assign(copy=rows['pulse'])"
    second = completed(study, [prepare], OBSERVED.replace("outcome: pulse", "outcome: copy"))
    one, two = first.claims[0], second.claims[0]
    assert (one.look, two.look, first.confirmed, study.calls()) == (1, 2, True, [])
    assert two.estimate == pytest.approx(one.estimate) and two.p == pytest.approx(3 * one.p) and two.ci[0] < one.ci[0]
    assert len(json.loads(stored(study, first, "full-rows.json").read_text())["pulse"]) == 90


def test_rows_that_prepare_repeats_are_refused(study):
    add_table(study, "visits", visits())
    prepare = "from ascientist import lab\n\n@lab.prepare\ndef more(rows):\n    return rows.sample(999, replace=True)"
    (run,) = study.run(add_experiment(study, [prepare], OBSERVED)).runs
    assert run.status == "failed" and "one row twice" in run.reason


FACTORIAL = plan_text(
    "kind: simulation", "score: {better: higher}", 8, ", where: {size: 2}", "over: {size: [0, 2], kind: [a, null]}\n"
)
SIMULATED = """\
from ascientist import lab

@lab.condition
def plain(trial):
    return {"score": trial.rng.normal() + trial.index}

@lab.condition
def clever(trial):
    return {"score": trial.rng.normal() + trial.index + trial.setting["size"] + trial.rng.normal() / 10}
"""


def test_every_trial_runs_every_setting_on_seeds_drawn_at_approval(study):
    run = completed(study, [SIMULATED], FACTORIAL, stage="pilot")
    assert run.full_seed is None
    (run,) = study.run(run.id, stage="full").runs
    rows = pd.read_csv(stored(study, run, "full-trials.csv"), keep_default_na=False)
    assert len(rows) == 8 * 4 * 2 and set(rows["kind"]) == {"a", "null"}
    assert list(rows["seed"].unique()) == seeds(run.full_seed, "full", 8) != seeds(run.seed, "full", 8)
    assert run.claims[0].estimate == pytest.approx(2, abs=0.3) and run.confirmed
    configure(study, "seed = 3")
    assert completed(study, [SIMULATED], FACTORIAL).full_seed == 3_000_002


def test_the_builder_sees_each_settings_values_but_not_whose_they_are(study, model):
    model.say(scripted.code([SIMULATED]), scripted.accept())
    completed(study, None, FACTORIAL, stage="pilot")
    lines = [line for line in model.prompt(-1).splitlines() if line.startswith("- score, where size = ")]
    assert len(lines) == 4 and all(line.count("mean ") == 2 and "clever" not in line for line in lines)
    assert "share data.\n- `@lab.mechanism" in model.prompt(-1)
    assert 'Alone, in {"kind": "a"' in json.dumps(model.readings[-1]).replace('\\"', '"')
