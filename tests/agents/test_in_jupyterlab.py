"""An agent that calls the tools through Jupyter's own MCP server, and the person who watches in the workbench."""

import asyncio
import socket
from concurrent.futures import ThreadPoolExecutor

import mcp
import pytest
from playwright.sync_api import expect

from tests import jupyterlab
from tests.agents.calling import AGENT, OBSERVATIONS, write_visits

MARKUP = '<img src=x onerror="window.ran=1">'


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listening:
        return listening.getsockname()[1]


def tools_at(port):
    async def call(name, arguments):
        client_info = mcp.types.Implementation(name=AGENT, version="1")
        async with mcp.Client(f"http://127.0.0.1:{port}/mcp", client_info=client_info) as client:
            return (await client.call_tool(f"ascientist_{name}", arguments)).structured_content

    def tool(name, /, **arguments):
        with ThreadPoolExecutor(1) as thread:  # Playwright has this one's event loop
            return thread.submit(asyncio.run, call(name, arguments)).result()

    return tool


@pytest.mark.slow
def test_the_workbench_shows_an_agent_at_work_and_takes_the_answer_to_its_request(chromium, study):
    study.add_data(write_visits(study.folder.parent))
    port = free_port()
    with (
        jupyterlab.lab(study.folder, f"--MCPExtensionApp.mcp_port={port}", ASCIENTIST_AUTHOR="Ada") as address,
        jupyterlab.browser(chromium) as browser,
    ):
        page, tool = jupyterlab.open_workbench(browser, address), tools_at(port)
        agents = page.get_by_role("region", name="Coding agents")
        expect(agents).to_be_hidden()
        tool("add_experiment", plan=OBSERVATIONS.replace("Does y rise with x?", f"'{MARKUP}'"))
        expect(agents).to_contain_text(f"{AGENT}Adding an experiment")
        job = tool("run", id="exp-1", stage="full")["job"]
        expect(agents.get_by_role("alert")).to_contain_text(f"{AGENT} asks to open sealed rows for run-1: {MARKUP}")
        agents.get_by_role("button", name="Approve", exact=True).click()
        expect(agents.get_by_role("alert")).to_have_count(0)
        assert tool("wait", id=job, seconds=300)["run"]["confirmed"]
        agents.get_by_role("button", name="Show all").click()
        expect(agents.get_by_role("listitem")).to_have_count(3)
        assert study.status()[0].approvals[0].answered_by == "Ada"
        assert page.strays == [] and page.evaluate("window.ran") is None
