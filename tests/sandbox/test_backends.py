"""One suite for every back end, and what only Docker promises."""

import json
import socket
from unittest.mock import Mock

import docker
import psutil
import pytest

from ascientist.errors import InputError
from ascientist.experiments.execution import execute_stage
from ascientist.records.run import Cell
from ascientist.records.settings import SandboxSettings
from ascientist.sandbox import job
from ascientist.sandbox.choice import choose, expected_machine
from ascientist.sandbox.docker import LABEL, EngineDown
from ascientist.sandbox.image import pull_base
from ascientist.sandbox.local import LocalSandbox
from tests.samples import CODE, make_plan, with_boost
from tests.waiting import eventually


@pytest.fixture(params=["local", "docker"])
def sandbox(request):
    return LocalSandbox(SandboxSettings()) if request.param == "local" else request.getfixturevalue("docker_sandbox")


def execute(sandbox, sources, seconds=120, on_trials=lambda *_: None):
    cells = [Cell(source=source) for source in sources]
    return execute_stage(sandbox, make_plan(mechanism="boost"), cells, {}, "pilot", 1, seconds, on_trials)


def processes_with(marker):
    return [p for p in psutil.process_iter(["cmdline"]) if marker in " ".join(p.info["cmdline"] or [])]


def test_a_notebook_runs_with_progress_and_no_key(sandbox, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-test-secret")
    seen = []
    sources = ["import os, time; print(dict(os.environ))", *with_boost("time.sleep(0.2); return 1")]
    execution = execute(sandbox, sources, on_trials=lambda done, total: seen.append(total))
    assert execution.problem is None
    assert (len(execution.results.rows), set(seen)) == (6, {3})
    saved = json.dumps(execution.notebook)
    assert "PYTHONHASHSEED" in saved and "sk-test-secret" not in saved


def test_code_that_never_ends_is_stopped_and_its_place_is_shown(sandbox):
    execution = execute(sandbox, with_boost("while True: print('x' * 99)"), seconds=8)
    assert "still running after 8 seconds" in execution.problem
    assert "stopped in cell 2, line 3" in execution.problem
    assert len(json.dumps(execution.notebook)) < 100_000


def test_code_that_ignores_the_interrupt_is_killed_with_its_children(sandbox, monkeypatch, tmp_path):
    monkeypatch.setattr(job, "GRACE_SECONDS", 1)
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
        ([*CODE, "lab.harness._current.seeds.pop()"], "one row for each condition and seed"),
        ([*CODE, "lab.results.Results.close = lambda self: None"], "did not run to the end"),
    ],
)
def test_a_notebook_that_did_not_do_its_trials_is_no_result(sources, words):
    execution = execute(LocalSandbox(SandboxSettings()), sources)
    assert execution.results is None and words in execution.problem


def test_a_container_has_no_root_no_network_and_no_host_files(docker_sandbox, tmp_path):
    (tmp_path / "private").touch()
    with socket.create_server(("127.0.0.1", 0)) as server:
        probe = f"""
import os, socket
open("own", "w").close()
print(os.getuid(), os.path.exists("{tmp_path}/private"), bool(os.statvfs("/").f_flag & os.ST_RDONLY))
print(socket.socket().connect_ex({server.getsockname()}) != 0, len(open("/proc/net/route").readlines()[1:]))"""
        assert execute(docker_sandbox, [probe, *CODE]).printed == "65534 False True\nTrue 0"


def test_a_container_is_stopped_at_its_memory_limit_and_removed(docker_sandbox):
    def containers():
        return {container["Id"] for container in docker.from_env().api.containers(all=True, filters={"label": LABEL})}

    before = containers()
    assert "more than 600 MB" in execute(docker_sandbox, ["x = b'x' * 2**30", *CODE]).problem
    assert containers() <= before


@pytest.mark.usefixtures("no_engine")
def test_with_no_engine_only_shipped_code_a_request_or_binder_runs_locally(monkeypatch):
    with pytest.raises(EngineDown, match=r"Start Docker.*ASCIENTIST_SANDBOX=local"):
        choose(SandboxSettings())
    with pytest.raises(EngineDown):
        choose(SandboxSettings(backend="docker"), shipped_code=True)
    assert "numpy" in expected_machine(SandboxSettings()).packages
    assert choose(SandboxSettings(), shipped_code=True).name == "local"
    assert choose(SandboxSettings(backend="local")).name == "local"
    monkeypatch.setenv("BINDER_LAUNCH_HOST", "binder.test")
    assert choose(SandboxSettings()).name == "local"


def test_a_package_setting_cannot_be_an_option_for_pip():
    with pytest.raises(InputError, match="does not name a package"):
        LocalSandbox(SandboxSettings(packages=["--index-url=x"])).machine()


def test_an_image_that_cannot_be_pulled_gives_the_way_round():
    client = Mock()
    client.images.pull.side_effect = docker.errors.APIError("500", explanation="no such host")
    with pytest.raises(InputError, match=r"python:3\.\d+-slim .*no such host.*make base-image"):
        pull_base(client, None, print)
