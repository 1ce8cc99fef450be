import subprocess
import sys

import pandas as pd
import psutil
import pytest

from ascientist import Study
from ascientist.errors import InputError
from tests.samples import CODE, PLAN, ROOT, add_experiment, configure, with_boost
from tests.waiting import eventually


@pytest.mark.usefixtures("docker_sandbox")
@pytest.mark.slow
def test_scaling_helps_knn_in_docker(study, monkeypatch):
    monkeypatch.delenv("ASCIENTIST_SANDBOX")
    configure(study, "seed = 1")
    (run,) = study.run(study.add_experiment(ROOT / "examples/knn-scaling").id, stage="full").runs
    assert (run.sandbox, run.confirmed, run.cost_usd) == ("docker", True, 0)
    assert [(flag.check, flag.severity) for flag in run.flags] == [("fixed_data", "note")]
    assert run.claims[0].estimate == pytest.approx(0.27, abs=0.03)
    assert "Nadeau-Bengio" in run.claims[0].method
    pilot, full = (pd.read_csv(study.folder / f"runs/run-1/{stage}-trials.csv") for stage in ("pilot", "full"))
    assert not set(pilot.seed) & set(full.seed)
    means = full.groupby("condition").accuracy.mean()
    assert run.claims[0].estimate == pytest.approx(means.scaled - means.raw)


def test_a_gain_that_the_map_does_not_cause_is_blocked(study):
    (run,) = study.run(study.add_experiment(ROOT / "examples/unused-map").id, stage="full").runs
    blocks = [flag.check for flag in run.flags if flag.severity == "block"]
    assert (run.verdict, run.confirmed, blocks) == ("support", False, ["knockout"])


def test_what_is_edited_after_the_pilot_is_a_new_run_and_the_report_counts_the_old(study):
    experiment = add_experiment(study)
    study.run(experiment)
    frozen = study.folder / "runs/run-1/experiment.py"
    frozen.write_text(frozen.read_text().replace("/ 10", "/ 20"))
    with pytest.raises(InputError, match="frozen"):
        study.run("run-1", stage="full")
    (study.folder / "experiments/exp-1/plan.yaml").write_text(PLAN.replace("0.1", "5"))
    (run,) = study.run(experiment, stage="full").runs
    assert (run.id, run.verdict) == ("run-2", "reject")
    report = study.report(experiment).read_text()
    assert "run-1: support (pilot only)" in report and "2 runs, and 1 attempt at a full stage" in report
    assert "version 2 of the experiment: the claims changed after results had been seen" in report


def test_a_full_stage_that_fails_does_not_keep_the_pilots_verdict(study):
    cells = with_boost("assert trial.stage != 'full'; return 1 + trial.rng.random()")
    (run,) = study.run(add_experiment(study, cells), stage="full").runs
    assert (run.status, run.stage, run.verdict, run.claims) == ("failed", "full", None, [])


def test_repeats_have_their_own_seeds_and_can_import_codeblocks(study):
    experiment = add_experiment(study, ["from codeblocks import bandits", *CODE], PLAN + "codeblocks: [bandits]")
    batch = study.run(experiment, repeats=2)
    assert len({run.claims[0].estimate for run in batch.runs}) == 2
    assert (batch.meta.classification, batch.meta.verdicts) == ("limited", {"support": 2})
    assert batch.meta.claims[0].pooled.runs == 2 and "Pooled" in (study.folder / batch.meta.report).read_text()


def test_a_killed_command_leaves_nothing_running_and_its_run_can_be_resumed(study, tmp_path):
    stuck, gate = tmp_path / "stuck", tmp_path / "gate"
    wait = (
        f"import os, time\nopen({str(stuck)!r}, 'w').close()\nwhile not os.path.exists({str(gate)!r}): time.sleep(0.1)"
    )
    experiment = add_experiment(study, [wait, *CODE])
    with subprocess.Popen([sys.executable, "-m", "ascientist", "run", experiment], cwd=study.folder) as command:
        try:
            assert eventually(stuck.exists)
            assert [(run.status, run.activity) for run in study.status()] == [("running", "running the mini pilot")]
            with pytest.raises(InputError, match="another process"):
                study.run("run-1")
            children = psutil.Process(command.pid).children(recursive=True)
        finally:
            command.kill()

    def ended(child):
        try:
            return child.status() == psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return True

    assert children and eventually(lambda: all(map(ended, children)))
    moved = Study(study.folder.rename(tmp_path / "moved"))
    assert moved.status()[0].status == "interrupted"
    gate.touch()
    assert [(run.id, run.status) for run in moved.run(experiment).runs] == [("run-1", "completed")]


def test_a_runs_codeblocks_are_frozen_and_in_its_report(study):
    own = study.folder / "codeblocks/mine.py"
    own.parent.mkdir()
    own.write_text('"""Mine."""\nGAIN = 3.25\n')
    cells = ["from codeblocks import mine", *with_boost("return mine.GAIN + trial.rng.random()")]
    study.run(add_experiment(study, cells, PLAN + "codeblocks: [mine]"))
    assert all("GAIN = 3.25" in study.report("run-1", format=format).read_text() for format in ("html", "md"))
    (study.folder / "runs/run-1/codeblocks/mine.py").write_text("GAIN = 9")
    with pytest.raises(InputError, match=r"mine\.py was edited"):
        study.run("run-1", stage="full")
    assert "GAIN = 9" not in study.report("run-1", format="md").read_text()
