from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import psutil
import pytest

from ascientist import Study
from ascientist.errors import OutOfCredit
from ascientist.records.work.operation import Operation
from ascientist.workflow.runs import journal, lifecycle
from tests import faults, scripted
from tests.conftest import lacking
from tests.samples import CODE, add_experiment, with_boost

EMPTY = scripted.error(429, "You exceeded your current quota.")


@pytest.mark.slow
def test_seeded_faults_change_no_result_and_repeat_no_recorded_work(tmp_path):
    if not faults.can_mount():
        lacking("a full disk is tested on a small mount, which needs root")
    calm = faults.play(tmp_path / "calm")
    kinds = ("coordinator", "Ctrl-C", "full disk", "dropped reply", "empty account", "kernel")
    case = faults.play(tmp_path / "struck", faults.draw(1, kinds, calm.moments // 2), 1)
    assert calm.results["confirmed"] and (calm.trials_again, calm.calls_again) == (0, 0)
    assert case.results == calm.results, case.log
    assert len(case.struck) >= 4 and case.trials_again <= len(case.struck) and "Traceback" not in case.log


def test_two_resumes_at_once_do_the_repeats_that_had_not_begun_once(study, monkeypatch):
    def stopped(*_):
        raise KeyboardInterrupt

    experiment = add_experiment(study)
    with monkeypatch.context() as patched, pytest.raises(KeyboardInterrupt):
        patched.setattr(lifecycle, "write_reports", stopped)
        study.run(experiment, repeats=2)
    assert [run.status for run in study.status()] == ["interrupted"]
    with ThreadPoolExecutor() as pool:
        batches = list(pool.map(lambda _: Study(study.folder).resume(), range(2)))
    assert [(run.status, len(run.attempts), bool(run.report)) for run in study.status()] == [("completed", 2, True)] * 2
    assert all(batch.completed for batch in batches) and any(batch.meta for batch in batches)
    assert not study.resume().runs


def test_a_batch_goes_on_after_an_empty_account_and_a_kill_between_two_writes(study, model, monkeypatch):
    def killed(path, content):
        if path.name == "experiment.py" and "1 / 0" not in content:
            raise KeyboardInterrupt
        return write(path, content)

    write, idea = journal.files.write, study.add_idea("A boost helps.")
    model.say(scripted.plan(), scripted.code(["def f(:\n1 / 0", *CODE[1:]]), EMPTY)
    with pytest.raises(OutOfCredit):
        study.batch([idea.id])
    assert "out of credit" in study.status()[0].reason
    model.say(scripted.patch(1, CODE[0]))
    with monkeypatch.context() as patched, pytest.raises(KeyboardInterrupt):
        patched.setattr(journal.files, "write", killed)
        study.resume()
    model.say(scripted.accept())
    (run,) = study.resume().runs
    assert run.status == "completed" and [attempt.iteration for attempt in run.attempts] == [1, 2, 2]


def test_a_kernel_that_dies_at_one_trial_each_time_is_the_codes_fault(study, tmp_path):
    log = tmp_path / "log"
    cells = with_boost(f"import os; open({str(log)!r}, 'a').write('.'); os._exit(1)")
    (run,) = study.run(add_experiment(study, cells)).runs
    assert (run.status, len(run.attempts), log.read_text()) == ("failed", 1, "...") and "kernel died" in run.reason


def test_a_killed_runner_takes_its_kernel_with_it_and_the_stage_goes_on(study, tmp_path):
    mark = tmp_path / "kernel"
    kill = f"""import os, pathlib, time
if not (mark := pathlib.Path({str(mark)!r})).exists():
    mark.write_text(str(os.getpid()))
    os.kill(os.getppid(), 9)
    time.sleep(600)"""
    (run,) = study.run(add_experiment(study, [kill, *CODE])).runs
    assert (run.status, len(run.attempts)) == ("completed", 2)
    with suppress(psutil.NoSuchProcess):
        assert psutil.Process(int(mark.read_text())).status() == psutil.STATUS_ZOMBIE


def stop_at(monkeypatch, stage):
    """Ctrl-C, once, as that stage is about to be executed."""

    def execute(self, name):
        if name != stage:
            return original(self, name)
        monkeypatch.setattr(journal.Journal, "execute", original)
        self.run.stage = name
        raise KeyboardInterrupt

    original = journal.Journal.execute
    monkeypatch.setattr(journal.Journal, "execute", execute)
    return pytest.raises(KeyboardInterrupt)


@pytest.mark.slow
def test_an_approval_of_two_runs_outlives_a_command_that_finishes_one(study, monkeypatch):
    study.run(add_experiment(study), repeats=2)
    with stop_at(monkeypatch, "full"):
        study.run("exp-1", stage="full", repeats=2)
    study.run("run-1", stage="full")
    assert [run.confirmed for run in study.resume().runs] == [True, True]


def test_a_stopped_pilot_that_was_approved_since_is_no_problem(study, monkeypatch):
    with stop_at(monkeypatch, "pilot"):
        study.run(add_experiment(study))
    with stop_at(monkeypatch, "full"):
        study.run("run-1", stage="full")
    assert study.resume().completed and study.status()[0].confirmed and study.operations() == []


def test_a_batch_of_pilots_leaves_a_stopped_full_stage_alone(study, model, monkeypatch):
    model.say(scripted.plan(), scripted.code(), scripted.accept())
    with stop_at(monkeypatch, "full"):
        study.batch([study.add_idea("A boost helps.").id], stage="full")
    assert "stopped in its full stage" in study.batch(["idea-1"]).problems[0] and study.status()[0].stopped


def test_a_job_that_ended_in_the_queue_is_done_once(study):
    queued = Operation(task="run", arguments=[add_experiment(study)], author="Ada", detached=True, status="waiting")
    study._workspace().store.operations.add(queued.model_copy(update={"unfinished": True}))
    study.run("exp-1")
    assert not study.resume().runs and len(study.status()) == 1
