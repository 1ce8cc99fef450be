import json
import os
import shutil
import sys
from contextlib import ExitStack
from functools import partial
from pathlib import Path

import httpx2
import pytest

from ascientist import Study, grammar
from ascientist.lab import host_channel
from ascientist.models.agent import Agent
from ascientist.models.gateway import Gateway, Live
from ascientist.models.providers import choice
from ascientist.models.providers.openai import OpenAIProvider
from ascientist.records.settings import SandboxSettings
from ascientist.sandbox.base import Unavailable
from ascientist.sandbox.bubblewrap import BubblewrapSandbox
from ascientist.sandbox.docker.backend import DockerSandbox
from ascientist.sandbox.environments.packages import Unfetched
from ascientist.workflow.setup import live_check
from tests.samples import configure
from tests.scripted import ScriptedModel
from tests.served import KEY, ModelServer
from tests.shared_data import shared
from tests.stand_ins.openai import OpenAI

grammar.defer()  # as the command does, which spares each worker two seconds


def pytest_make_parametrize_id(val, argname):
    """An archive's bytes hold the time, and parallel workers must agree on each test's name."""
    return argname if isinstance(val, bytes) else None


def pytest_collection_modifyitems(items):
    """The longest go first. Left to the end, they would keep one worker busy while the others idle."""
    items.sort(key=lambda item: item.path.name not in ("test_lessons.py", "test_wheel.py", "test_in_cells.py"))


def lacking(reason):
    (pytest.fail if os.environ.get("ASCIENTIST_TEST_REQUIRE_TOOLS") else pytest.skip)(reason)


@pytest.fixture(autouse=True)
def _no_keys(monkeypatch, tmp_path_factory):
    """No test can reach a real provider, and none needs Docker unless it asks."""
    for name in list(os.environ):
        if name.startswith(("OPENAI_", "ANTHROPIC_", "BINDER_")) or name == "ASCIENTIST_MODEL":
            monkeypatch.delenv(name)
    monkeypatch.setenv("ASCIENTIST_SANDBOX", "local")
    monkeypatch.setattr("ascientist.models.meter.FIRST_WAIT_SECONDS", 0.001)
    monkeypatch.setattr("ascientist.models.outages.FIRST_WAIT_SECONDS", 0.001)
    monkeypatch.delenv("ASCIENTIST_SCHEDULER", raising=False)
    monkeypatch.setenv("JUPYTER_DATA_DIR", str(tmp_path_factory.getbasetemp() / "jupyter"))
    monkeypatch.setenv("ASCIENTIST_OFFLINE", "1")
    monkeypatch.setenv("ASCIENTIST_EMBEDDER", "none")


@pytest.fixture(autouse=True)
def _every_task_is_known_to_the_live_check(monkeypatch):
    """So that `doctor --live` and the stand-ins are sent the schema of whatever task is added."""
    known = {task: schema for tasks in live_check.TASKS.values() for task, schema in tasks.items()}
    ask = Agent.ask

    def checked(self, step, schema, *arguments, **values):
        if schema.__module__.startswith("ascientist"):
            assert known.get(step.task) is schema, f"add {step.task} to TASKS in workflow/setup/live_check.py"
        return ask(self, step, schema, *arguments, **values)

    monkeypatch.setattr(Agent, "ask", checked)


SMALL = {"memory_mb": 600, "disk_mb": 64, "processes": 80}


@pytest.fixture(scope="session")
def docker_sandbox():
    try:
        sandbox = DockerSandbox(SandboxSettings(image=os.environ.get("ASCIENTIST_IMAGE"), **SMALL))
    except Unavailable:
        lacking("no Docker engine answers")
    if sandbox.base is None:
        lacking("Docker has no base image; pull one, or run `make base-image`")
    return prepared(sandbox)


@pytest.fixture(scope="session")
def bubblewrap_sandbox():
    try:
        return prepared(BubblewrapSandbox(SandboxSettings(**SMALL)))
    except Unavailable as error:
        lacking(str(error))


def prepared(sandbox):
    try:
        sandbox.prepare(print)
    except Unfetched as error:
        lacking(str(error))
    return sandbox


@pytest.fixture(params=["docker", "bubblewrap"])
def isolated(request, monkeypatch):
    """Each back end that isolates, with small limits. Studies use it too."""
    monkeypatch.setenv("ASCIENTIST_SANDBOX", request.param)
    return request.getfixturevalue(f"{request.param}_sandbox")


@pytest.fixture
def no_engine(monkeypatch, tmp_path):
    """Neither Docker nor bubblewrap."""
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent if sys.prefix != sys.base_prefix else tmp_path))
    monkeypatch.delenv("ASCIENTIST_SANDBOX")
    monkeypatch.delenv("ASCIENTIST_IMAGE", raising=False)
    monkeypatch.setenv("DOCKER_HOST", f"unix://{tmp_path}/none.sock")


@pytest.fixture
def chromium():
    return shutil.which("chromium") or shutil.which("chromium-browser") or lacking("Chromium is not installed")


@pytest.fixture
def real_papers():
    return shared("papers")


@pytest.fixture
def study(tmp_path):
    return Study(tmp_path / "study").init()


@pytest.fixture
def server(monkeypatch):
    """A model server on the loopback, which is set as the model."""
    with ModelServer() as server:
        monkeypatch.setenv("ASCIENTIST_MODEL", "openai:served")
        monkeypatch.setenv("OPENAI_API_KEY", KEY)
        monkeypatch.setenv("OPENAI_BASE_URL", server.address)
        yield server


@pytest.fixture
def model(monkeypatch):
    """A scripted server behind the real OpenAI SDK."""
    server = ScriptedModel()
    client = httpx2.Client(transport=httpx2.MockTransport(server))
    monkeypatch.setenv("ASCIENTIST_MODEL", "openai:gpt-5")
    monkeypatch.setenv("OPENAI_API_KEY", "sk-test-secret")
    monkeypatch.setattr("ascientist.models.providers.openai.OpenAIProvider", lambda name: OpenAIProvider(name, client))
    assert choice.connect("openai:gpt-5")._client._client is client
    return server


@pytest.fixture
def stand_in(monkeypatch):
    """Starts a strict stand-in of a provider, and sets one of its models."""
    with ExitStack() as stack:

        def start(kind, *model, **options):
            server = stack.enter_context(kind(**options))
            for name, value in server.variables(*model).items():
                monkeypatch.setenv(name, value)
            if kind is OpenAI:  # its own address, so that it is not taken for a compatible server
                transport = _Redirect(server.server_port)
                monkeypatch.delenv("OPENAI_BASE_URL")
                client = stack.enter_context(httpx2.Client(transport=transport))
                monkeypatch.setattr(
                    "ascientist.models.providers.openai.OpenAIProvider", partial(OpenAIProvider, http_client=client)
                )
            return server

        yield start


class _Redirect(httpx2.HTTPTransport):
    """Sends what is meant for OpenAI to a port of the loopback."""

    def __init__(self, port):
        super().__init__()
        self._port = port

    def handle_request(self, request):
        if request.url.host != "127.0.0.1":
            request.url = request.url.copy_with(scheme="http", host="127.0.0.1", port=self._port)
        return super().handle_request(request)


@pytest.fixture
def connect(study, monkeypatch):
    """Joins the harness to a gateway in this process."""

    def connect(toml="", source=None, **options):
        configure(study, toml)
        workspace = study._workspace()
        source = source or Live(workspace.settings, workspace.store.calls, "run-1", workspace.connect)
        served = Gateway(source, **options)
        monkeypatch.setattr(host_channel, "exchange", lambda question: served.answer(json.loads(json.dumps(question))))
        return served

    return connect
