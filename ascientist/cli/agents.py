"""Commands for working with a coding agent."""

from importlib.util import find_spec
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from ascientist.api import Study
from ascientist.cli import output, run_output
from ascientist.cli.app import HERE, Author, Folder, Json, WorkId, app
from ascientist.cli.command_list import CommandList
from ascientist.errors import InputError

skill = typer.Typer(cls=CommandList, help="Teach your coding agent to use ascientist.")
app.add_typer(skill, name="skill")


@skill.command()
def install(
    skills: Annotated[
        Path, Argument(metavar="[DIR]", help="The agent's folder of skills. Claude Code's is .claude/skills.")
    ] = Path(".agents/skills"),
    folder: Annotated[
        Path, Option("--study", metavar="DIR", help="A study whose limits and codeblocks the skill should give.")
    ] = HERE,
    as_json: Json = False,
) -> None:
    """Teach your coding agent to use ascientist.

    It writes a skill into DIR/ascientist, in place of an earlier version.
    """
    path = Study(folder).install_skill(skills)
    lines = [f"The skill is in {output.near(path)}."]
    if ".claude" not in path.parts:
        lines.append("Claude Code reads another folder: ascientist skill install .claude/skills")
    output.emit(as_json, {"path": str(path)}, lines)


@app.command()
def mcp(
    agent: Annotated[str, Option(metavar="NAME", help="The agent's name, if not the one that its client gives.")] = "",
    folder: Folder = HERE,
    as_json: Annotated[bool, Option("--json", help="Changes nothing: the protocol is JSON already.")] = False,
) -> None:
    """Serve the study's tools to a coding agent.

    It speaks the Model Context Protocol on standard input and output, and needs the extra `mcp`.
    """
    if not find_spec("mcp_types"):  # which came with version 2 of the SDK
        raise InputError("The MCP server needs the extra `mcp`. Add it with `pip install 'mcp>=2.4,<3'`.")
    from ascientist.agents.server import serve

    serve(Study(folder).folder, agent)


@app.command()
def approve(
    id: WorkId,
    decline: Annotated[str | None, Option(metavar="REASON", help="Refuse, and tell the agent why.")] = None,
    author: Author = None,
    folder: Folder = HERE,
    as_json: Json = False,
) -> None:
    """Let a coding agent's run open sealed rows.

    The run then goes on in the background.
    """
    study = Study(folder)
    run = study.approve(id, decline=decline, author=author)
    said = f"{run.id} goes on in the background. To see its result: {output.command(study, f'wait {run.id}')}"
    lines = [said if decline is None else f"{run.id} stays where it is, and the agent is told why."]
    output.emit(as_json, {"runs": [run_output.run_value(study, run)]}, lines)
