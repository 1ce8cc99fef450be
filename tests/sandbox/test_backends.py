"""What every back end does, also the one that does not isolate, and how one is chosen."""

import json
from unittest.mock import Mock

import docker
import pytest

from ascientist.errors import InputError
from ascientist.experiments.notebooks.execution import execute_stage
from ascientist.records.runs.draw import Draw
from ascientist.records.runs.versions import Cell
from ascientist.records.settings import SandboxSettings
from ascientist.sandbox import conversation
from ascientist.sandbox.base import Unavailable
from ascientist.sandbox.choice import choose, expected_machine
from ascientist.sandbox.docker.image import pull_base
from ascientist.sandbox.local import LocalSandbox
from tests.samples import CODE, make_plan, with_boost
from tests.sandbox.running import execute, processes_with
from tests.waiting import eventually


@pytest.fixture(params=["local", "docker", "bubblewrap"])
def sandbox(request):
    if request.param == "local":
        return LocalSandbox(SandboxSettings())
    return request.getfixturevalue(f"{request.param}_sandbox")


def test_a_notebook_runs_with_progress_and_no_key(sandbox, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-test-secret")
    seen = []
    sources = ["import os, time; print(dict(os.environ))", *with_boost("time.sleep(0.2); return 1")]
    execution = execute(sandbox, sources, on_trials=lambda done, total: seen.append(total))
    assert execution.problem is None
    assert (sum(map(len, execution.results.trials.seeds.values())), set(seen)) == (6, {3})
    saved = json.dumps(execution.notebook)
    assert "PYTHONHASHSEED" in saved and "sk-test-secret" not in saved


@pytest.mark.parametrize("sandbox", ["local", "bubblewrap"], indirect=True)  # Docker has the same keeper
def test_code_that_never_ends_is_stopped_and_its_place_is_shown(sandbox):
    execution = execute(sandbox, with_boost("while True: print('x' * 99)"), seconds=8)
    assert "still running after 8 seconds" in execution.problem
    assert "stopped in cell 2, line 3" in execution.problem
    assert len(json.dumps(execution.notebook)) < 100_000


def test_code_that_ignores_the_interrupt_is_killed_with_its_children(sandbox, monkeypatch, tmp_path):
    monkeypatch.setattr(conversation, "GRACE_SECONDS", 1)
    stubborn = f"""
import signal, subprocess, sys, time
signal.signal(signal.SIGINT, signal.SIG_IGN)
subprocess.Popen([sys.executable, "-c", "import time; time.sleep(300)", "{tmp_path}"], start_new_session=True)
time.sleep(300)"""
    assert "still running" in execute(sandbox, [stubborn], seconds=6).problem
    assert eventually(lambda: not processes_with(str(tmp_path)))


def test_a_dead_kernel_is_no_result(sandbox):
    execution = execute(sandbox, ["import os; os._exit(0)", *CODE])
    assert execution.results is None and "kernel died" in execution.problem


@pytest.mark.parametrize(
    ("sources", "words"),
    [
        (["import sys; sys.exit(0)", *CODE], "SystemExit"),
        (with_boost("return 1 / 0"), "ZeroDivisionError in cell 2, line 3"),
        (["x = (", *CODE], "SyntaxError in cell 1, line 1"),
        ([*CODE, "lab.harness._current.seeds.popitem()"], "one row for each condition and seed"),
        ([*CODE, "lab.results.StageRows.close = lambda *_: None"], "did not run to the end"),
    ],
)
def test_a_notebook_that_did_not_do_its_trials_is_no_result(sources, words):
    execution = execute(LocalSandbox(SandboxSettings()), sources)
    assert execution.results is None and words in execution.problem


@pytest.mark.usefixtures("no_engine")
def test_with_no_engine_only_shipped_code_a_request_or_binder_runs_locally(monkeypatch):
    with pytest.raises(Unavailable, match=r"Start Docker.*install bubblewrap.*ASCIENTIST_SANDBOX=local"):
        choose(SandboxSettings())
    with pytest.raises(Unavailable):
        choose(SandboxSettings(backend="docker"), shipped_code=True)
    assert "numpy" in expected_machine(SandboxSettings()).packages
    assert choose(SandboxSettings(), shipped_code=True).name == "local"
    assert choose(SandboxSettings(backend="local")).name == "local"
    monkeypatch.setenv("BINDER_LAUNCH_HOST", "binder.test")
    assert choose(SandboxSettings()).name == "local"


def test_an_image_that_cannot_be_pulled_gives_the_way_round():
    client = Mock()
    client.api.pull.side_effect = docker.errors.APIError("500", explanation="no such host")
    with pytest.raises(InputError, match=r"python:3\.\d+-slim .*no such host.*make base-image"):
        pull_base(client, None, print)


@pytest.mark.usefixtures("bubblewrap_sandbox")
def test_bubblewrap_steps_in_for_docker_and_doctor_says_what_it_cannot_hold(study, monkeypatch, tmp_path):
    monkeypatch.delenv("ASCIENTIST_SANDBOX")
    monkeypatch.delenv("ASCIENTIST_IMAGE", raising=False)
    monkeypatch.setenv("DOCKER_HOST", f"unix://{tmp_path}/none.sock")
    (check,) = [check for check in study.doctor() if check.name == "sandbox"]
    assert check.status == "warn" and "bubblewrap cannot hold a hard limit on memory" in check.message


@pytest.mark.usefixtures("no_engine")
def test_a_bubblewrap_that_may_not_start_is_no_sandbox(monkeypatch, tmp_path):
    (tmp_path / "bwrap").write_text("#!/bin/sh\necho 'bwrap: setting up uid map: Permission denied' >&2; exit 1")
    (tmp_path / "bwrap").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(Unavailable, match=r"uid map: Permission denied.*user namespaces|On Linux"):
        choose(SandboxSettings())


def test_a_checkpoint_reaches_the_host_though_the_kernel_dies_and_the_hosts_disk_is_limited_too():
    def run(megabytes):
        path = "os.environ['ASCIENTIST_LAB_OUTPUT'] + '/a.kept'"
        cells = [
            Cell(source=f"import os, pathlib; pathlib.Path({path}).write_bytes(bytes({megabytes} << 20)); os._exit(0)")
        ]
        sandbox, training = LocalSandbox(SandboxSettings(disk_mb=16)), Mock(inputs=dict)
        execution = execute_stage(sandbox, make_plan(), cells, {}, "pilot", Draw(1), 60, print, training=training)
        return execution.problem, training.take.call_args

    assert run(1)[1].args == ("a.kept", bytes(2**20))
    assert "disk of 16 MB" in run(17)[0]


def test_a_notebook_stays_small_though_every_trial_prints_and_shows():
    cells = with_boost("for _ in range(40): print('x' * 500, flush=True); display('y' * 50_000)\n    return 1")
    execution = execute(LocalSandbox(SandboxSettings()), cells)
    assert execution.results and len(str(execution.notebook)) < 600_000


def test_where_there_is_no_fork_each_execution_starts_its_own_kernel(monkeypatch):
    no_fork = "import ascientist.lab.kernel as kernel; kernel.FORKS = False\ngc.freeze()"
    monkeypatch.setattr(conversation, "BOOTSTRAP", conversation.BOOTSTRAP.replace("gc.freeze()", no_fork))
    standby, sources = conversation.Standby(), ["import sys; print('papermill' in sys.modules)", *CODE]
    execution = execute(LocalSandbox(SandboxSettings()), sources, standby=standby)
    assert execution.results and execution.printed == "False" and standby.process is None
