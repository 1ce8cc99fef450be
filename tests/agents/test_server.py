"""The MCP server and jupyter-ai's entry point, each with its real client."""

import asyncio
import json
import os
import subprocess
import sys

import mcp
import pytest
from fastmcp import Client as JupyterClient
from jupyter_server_mcp.extension import MCPExtensionApp
from jupyter_server_mcp.mcp_server import MCPServer

from ascientist import Study
from ascientist.agents.bounds import MOST_CHARACTERS, bounded
from ascientist.agents.errors import FIXES
from ascientist.agents.server import make_server
from ascientist.agents.toolbox import TOOLS
from ascientist.errors import AscientistError
from ascientist.records.work.operation import Operation
from ascientist.records.work.registry import REGISTRY
from ascientist.store.doings import latest_doings
from tests.agents.calling import AGENT, CODE, PLAN, without_a_canary, write_visits

CLIENT = mcp.types.Implementation(name=AGENT, version="1")
RIVAL = """
@lab.condition
def median(trial):
    "The median of the training rows."
    return np.full(len(trial.test), trial.train["y"].median())
"""


def client_of(folder):
    """It starts `ascientist mcp`, and ends that when it is closed."""
    arguments = ["-m", "ascientist", "mcp", "--study", "study"]
    command = mcp.StdioServerParameters(command=sys.executable, args=arguments, env=dict(os.environ), cwd=folder)
    return mcp.Client(command, client_info=CLIENT)


async def called(client, tool, /, **arguments):
    result = await client.call_tool(tool, arguments)
    assert not result.is_error and json.loads(result.content[0].text) == result.structured_content, result
    return without_a_canary(result.structured_content)


async def awaited(client, tool, /, **arguments):
    job = await called(client, tool, **arguments)
    return await called(client, "wait", id=job["job"], seconds=300)


def test_a_client_goes_from_a_plan_to_a_verified_bundle_with_no_model(tmp_path):
    write_visits(tmp_path)
    study = Study(tmp_path / "study")

    async def work():
        async with client_of(tmp_path) as client:
            added = await awaited(client, "add_data", source="visits.csv")
            assert added["data"]["tables"][0]["rows"] == 120
            assert (await called(client, "add_experiment", plan=PLAN, code=CODE))["experiment"] == "exp-1"
            assert (await called(client, "open_rows", experiment="exp-1", rows=50))["open_rows"] == 84
            job = (await called(client, "run", id="exp-1", stage="full"))["job"]
        async with client_of(tmp_path) as client:  # the job has outlived its server
            asked = await called(client, "wait", id=job, seconds=300)
            assert (asked["state"], asked["run"]["stage"]) == ("needs_approval", "pilot")
            assert asked["run"]["means"]["line"]["error"] < asked["run"]["means"]["mean"]["error"]
            assert not any(use.full for use in study.status()[0].data_uses)
            waiting = asyncio.create_task(called(client, "wait", id=job, seconds=300))
            study.approve("run-1", author="Ada")
            found = await waiting
            assert (found["state"], found["run"]["confirmed"], found["run"]["established"]) == ("done", True, False)
            challenged = (await awaited(client, "challenge", id="run-1", code=RIVAL))["run"]
            assert challenged["established"] and f"{AGENT}, the finding's own author" in challenged["rivals"][0]
            return await awaited(client, "verify", id="run-1")

    verified = asyncio.run(work())
    assert (verified["reproduced"], verified["established"]) == (True, True), verified
    assert verified["bundle"] == str(study.folder / "bundles/run-1.zip")
    assert study.usage().calls == 0 and {(job.author, job.by_agent) for job in study.jobs()} == {(AGENT, True)}
    report = (study.folder / "runs/run-1/report.md").read_text()
    for words in (f"{AGENT}, a coding agent", "with the approval of Ada", "Only its own author has challenged it"):
        assert words in report


def test_an_older_client_gets_only_protocol_and_the_server_ends_with_its_input(study):
    greeting = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": AGENT, "version": "1"}}
    starting = study._workspace().store.operations.add(Operation(task="run", author="Ada", detached=True))
    messages = [
        {"id": 1, "method": "initialize", "params": greeting},
        {"method": "notifications/initialized"},
        {"id": 2, "method": "tools/call", "params": {"name": "wait", "arguments": {"id": starting.id, "seconds": 100}}},
        {"id": 3, "method": "tools/call", "params": {"name": "status"}},
    ]
    command = [sys.executable, "-m", "ascientist", "mcp", "--study", str(study.folder)]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as server:
        try:
            for message in messages:
                print(json.dumps({"jsonrpc": "2.0", **message}), file=server.stdin, flush=True)
            answers = [json.loads(server.stdout.readline()) for _ in range(2)]
            rest, _ = server.communicate(timeout=30)
        finally:
            server.kill()
    assert [answer["id"] for answer in answers] == [1, 3] and not answers[1]["result"]["isError"]
    assert all(json.loads(line)["jsonrpc"] == "2.0" for line in rest.splitlines())
    assert {doing.agent for doing in latest_doings(study.folder)} == {AGENT}


def test_the_tools_are_those_of_the_registry_and_none_is_a_persons_step(study):
    async def listed():
        async with mcp.Client(make_server(study.folder)) as client:
            return (await client.list_tools()).tools

    tools = {tool.name: tool for tool in asyncio.run(listed())}
    assert tools.keys() == {"guide", "wait", *(name for name, kind in REGISTRY.items() if kind.tool)}
    assert not [name for name, kind in REGISTRY.items() if kind.tool and kind.needs_person]
    assert len(tools) <= 15 and all(len(tool.description) > 60 for tool in tools.values())
    arguments = {name for tool in tools.values() for name in tool.input_schema["properties"]}
    assert not arguments & {"author", "study", "budget_usd", "timeout", "scheduler", "header", "path"}


@pytest.mark.parametrize(
    ("tool", "arguments", "code", "words"),
    [
        ("approve", {"id": "run-1"}, "bad_arguments", 'There is no tool "approve"'),
        ("run", {}, "bad_arguments", '"id" is missing'),
        ("run", {"id": "exp-1", "stage": "all"}, "bad_arguments", "'pilot' or 'full'"),
        ("run", {"id": "exp-1", "author": "Ada"}, "bad_arguments", '"author" is not a known key'),
        ("wait", {"id": "run-9"}, "bad_input", 'no run "run-9"'),
        ("verify", {"id": "../study.toml"}, "bad_input", "no experiment"),
        ("add_experiment", {"plan": PLAN.replace("treatment: line", "treatment: lin")}, "bad_plan", "Line 11: "),
        ("add_experiment", {"plan": PLAN, "folder": "."}, "bad_arguments", "not both"),
    ],
)
def test_an_error_has_a_code_and_a_fix(study, tool, arguments, code, words):
    async def refused():
        async with mcp.Client(make_server(study.folder, AGENT)) as client:
            return await client.call_tool(tool, arguments)

    result = asyncio.run(refused())
    error = result.structured_content["error"]
    assert result.is_error and (error["code"], error["fix"]) == (code, FIXES[code]) and words in error["message"]
    assert study.experiments() == []


def test_every_code_of_an_error_has_its_fix():
    def codes(kind):
        return {kind.code}.union(*map(codes, kind.__subclasses__()))

    assert codes(AscientistError) <= FIXES.keys()


def test_a_large_result_is_cut_and_says_so():
    result = bounded({"rows": [{f"column {n}": "x" * 5000 for n in range(300)}] * 1000, "next": "Go on."})
    assert len(json.dumps(result)) <= MOST_CHARACTERS
    assert result["next"] == "Go on." and result["rows"][-1].endswith(" more")


def test_jupyter_server_mcp_finds_the_tools_and_calls_them(study, monkeypatch):
    monkeypatch.chdir(study.folder)
    extension = MCPExtensionApp()
    extension.mcp_server_instance = server = MCPServer()
    extension._register_tools(extension._discover_entrypoint_tools())

    async def work():
        async with JupyterClient(server.mcp, client_info=CLIENT) as client:
            listed = {tool.name: tool for tool in await client.list_tools()}
            assert {f"ascientist_{name}" for name in TOOLS} <= listed.keys()
            assert listed["ascientist_run"].input_schema["required"] == ["id"]
            return (await client.call_tool("ascientist_status", {})).structured_content

    assert asyncio.run(work()) == {"study": str(study.folder)}
    assert [(doing.agent, doing.text) for doing in latest_doings(study.folder)] == [(AGENT, "Listing the runs")]
