"""The MCP server. It needs the extra `mcp`."""

import json
from functools import partial
from importlib import metadata
from pathlib import Path
from typing import Any

import anyio
from mcp import types
from mcp.server import Server, ServerRequestContext
from mcp.server.stdio import stdio_server

from ascientist.agents.caller import Caller, name_of_the_client
from ascientist.agents.toolbox import TOOLS, Tool, call
from ascientist.text import one_line
from ascientist.workflow.context.people import acting_agent

INSTRUCTIONS = (
    "ascientist referees experiments. You write a plan and its code. It runs them in a sandbox, keeps part of the data "
    "sealed, does the statistics, audits the code and writes the report. Use it to find out whether one method beats "
    "another, whether a change to code is a real gain, or whether a pattern in a table holds. Call guide first, unless "
    "you have the ascientist skill. Do not read a data set's file or the study's files: that spoils the sealed rows."
)


def make_server(folder: Path, agent: str = "") -> Server[Any]:
    """With no name for the agent, it has the one that its client gives."""
    here = Path.cwd()

    async def list_tools(context: ServerRequestContext[Any], _: object) -> types.ListToolsResult:
        return types.ListToolsResult(tools=[_described(tool) for tool in TOOLS.values()])

    async def call_tool(context: ServerRequestContext[Any], asked: types.CallToolRequestParams) -> types.CallToolResult:
        caller = Caller(one_line(agent) or acting_agent() or name_of_the_client(context.session), folder, here)
        work = partial(call, caller, asked.name, asked.arguments or {})
        result = await anyio.to_thread.run_sync(work, abandon_on_cancel=True)
        text = types.TextContent(type="text", text=json.dumps(result, ensure_ascii=False))
        return types.CallToolResult(content=[text], structured_content=result, is_error=result.keys() == {"error"})

    return Server(
        "ascientist",
        version=metadata.version("ascientist"),
        instructions=INSTRUCTIONS,
        on_list_tools=list_tools,
        on_call_tool=call_tool,
    )


def serve(folder: Path, agent: str) -> None:
    """Returns when standard input closes. Meanwhile the SDK sends all else that is printed to standard error."""
    server = make_server(folder, agent)

    async def on_the_standard_streams() -> None:
        async with stdio_server() as (incoming, outgoing):
            await server.run(incoming, outgoing, server.create_initialization_options())

    anyio.run(on_the_standard_streams)


def _described(tool: Tool) -> types.Tool:
    schema = tool.arguments.model_json_schema()
    for part in (schema, *schema["properties"].values()):
        part.pop("title", None)
    hints = types.ToolAnnotations(read_only_hint=tool.read_only, destructive_hint=False)
    return types.Tool(name=tool.name, description=tool.description, input_schema=schema, annotations=hints)
