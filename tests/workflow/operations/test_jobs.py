import json
import subprocess
import sys
import threading
import time

import psutil
import pytest

from ascientist import InputError
from ascientist.records.work.operation import Operation
from ascientist.workflow.operations import jobs
from ascientist.workflow.operations.cancellation import Cancelled, cancellable
from tests import scripted
from tests.model_server import serving
from tests.samples import add_experiment
from tests.waiting import eventually


@pytest.fixture
def served(monkeypatch, study):
    with serving() as (model, variables):
        for name, value in variables.items():
            monkeypatch.setenv(name, value)
        yield model
        study.cancel()


def command(study, *words):
    done = subprocess.run([sys.executable, "-m", "ascientist", *words, "--json"], cwd=study.folder, capture_output=True)
    return done.returncode, [(run["id"], run["status"]) for run in json.loads(done.stdout)["runs"]]


def worker_of(study, job):
    ending = [str(study.folder), job.id]
    (worker,) = [
        process for process in psutil.process_iter(["cmdline"]) if (process.info["cmdline"] or [])[-2:] == ending
    ]
    return worker


@pytest.mark.slow
def test_a_run_is_cancelled_while_it_waits_for_its_model_then_killed_then_resumed(study, served):
    experiment = add_experiment(study, cells=None)
    job = study.submit("run", experiment, stage="full")
    assert study.submit("run", experiment, stage="full").id == job.id
    assert eventually(lambda: served.asked == 1)
    assert worker_of(study, job) not in psutil.Process().children(recursive=True)
    assert command(study, "cancel") == (0, [("run-1", "cancelled")])
    assert study.wait(job).status == "cancelled"

    served.drop_waiting()
    job = study.submit("resume", "run-1")
    assert eventually(lambda: served.asked == 2)
    worker_of(study, job).kill()
    assert (study.wait(job).status, study.status()[0].status) == ("interrupted", "interrupted")

    served.drop_waiting()
    served.say(scripted.code(), scripted.accept())
    assert command(study, "resume") == (0, [("run-1", "completed")])
    assert study.status()[0].confirmed  # it went on to the stage that was first asked for
    assert study.resume().runs == []


def test_a_job_gives_what_it_made_or_why_it_failed(study, tmp_path):
    (tmp_path / "paper.md").write_text("# On boosts\n\nThey may help.")
    made, failed = study.submit("add_papers", tmp_path / "paper.md"), study.submit("plan", "idea-9")
    assert (study.wait(made).status, study.wait(made).result) == ("completed", ["paper-1"])
    assert (study.wait(failed).status, 'no idea "idea-9"' in study.wait(failed).reason) == ("failed", True)
    assert (tmp_path / "paper.md").exists()


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (["plann"], 'did you mean "plan"'),
        (["_workspace"], "no task"),
        (["plan"], "missing"),
        (["plan", object()], "cannot"),
    ],
)
def test_a_wrong_call_starts_no_job(study, call, words):
    with pytest.raises(InputError, match=words):
        study.submit(*call)
    assert study.jobs() == []


def test_a_run_waits_behind_others_and_a_plan_does_not(study, monkeypatch):
    monkeypatch.setattr("os.cpu_count", lambda: 2)
    workspace = study._workspace()
    first, _, third, plan = (
        workspace.store.operations.add(Operation(task=task, author="a", detached=True))
        for task in ["run"] * 3 + ["plan"]
    )
    told = []

    def tell(ahead):
        told.append(ahead)
        with workspace.store.operations.editing(first.id) as job:
            job.status = "completed"

    jobs.wait_for_turn(workspace, plan, tell)
    assert told == []
    jobs.wait_for_turn(workspace, third, tell)
    assert told == [2]


def test_two_requests_cancel_once_also_outside_the_main_thread(tmp_path):
    seen = []

    def work():
        with cancellable((tmp_path / "job").exists):
            try:
                with cancellable((tmp_path / "run").exists):
                    (tmp_path / "run").touch()
                    (tmp_path / "job").touch()
                    eventually(lambda: False)
            except Cancelled:
                time.sleep(0.6)
                seen.append("cleaned up")

    work()
    thread = threading.Thread(target=work)
    (tmp_path / "job").unlink()
    thread.start()
    thread.join()
    assert seen == ["cleaned up"] * 2
