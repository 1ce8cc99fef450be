"""Commands on codeblocks."""

import textwrap
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from ascientist.api import Study
from ascientist.cli import output
from ascientist.cli.app import HERE, Encoding, Folder, Json, WorkId, app
from ascientist.cli.command_list import CommandList
from ascientist.errors import InputError, suggest
from ascientist.records.plans.resources import Codeblock
from ascientist.text import count

codeblocks = typer.Typer(cls=CommandList, help="List, check and add the tested parts that experiments import.")
app.add_typer(codeblocks, name="codeblocks")


@codeblocks.command("list")
def list_codeblocks(folder: Folder = HERE, as_json: Json = False) -> None:
    """List the tested parts that experiments can import.

    These codeblocks ship with ascientist, or lie in the study's codeblocks/ folder.
    """
    _show_blocks(as_json, Study(folder).codeblocks())


@codeblocks.command()
def show(
    name: Annotated[str, Argument(help="The codeblock's name, as `codeblocks list` gives it.")],
    folder: Folder = HERE,
    as_json: Json = False,
) -> None:
    """Print a codeblock's manual.

    It is the text that the model sees when it writes an experiment's code.
    """
    blocks = {block.name: block for block in Study(folder).codeblocks()}
    if name not in blocks:
        raise InputError(f'There is no codeblock "{name}"; {suggest(name, blocks)}')
    output.emit(as_json, blocks[name].model_dump(), [blocks[name].reference])


@codeblocks.command()
def check(
    names: Annotated[
        list[str] | None, Argument(metavar="[NAME...]", help="The codeblocks' names; all codeblocks if left out.")
    ] = None,
    folder: Folder = HERE,
    as_json: Json = False,
) -> None:
    """Run the codeblocks' examples.

    They run in the sandbox. The exit status is 1 if one fails.
    """
    checks = Study(folder).check_codeblocks(*names or [])
    lines = []
    for each in checks:
        if each.passed:
            ran = count(each.examples, "statement") if each.examples else "imported; it has no example"
            lines.append(f"ok    {each.name} ({ran})")
        else:
            lines.append(f"FAIL  {each.name}\n{textwrap.indent(each.problem, ' ' * 6)}")
    output.emit(as_json, [each.model_dump() for each in checks], lines)
    raise typer.Exit(0 if all(each.passed for each in checks) else 1)


@codeblocks.command("import")
def import_codeblocks(
    paths: Annotated[list[Path], Argument(metavar="PATH...", help="Python files, or a folder of them.")],
    encoding: Encoding = None,
    folder: Folder = HERE,
    as_json: Json = False,
) -> None:
    """Add CodeScientist's codeblocks.

    The files need its header. None of their code is run.
    """
    _show_blocks(as_json, Study(folder).import_codeblocks(*paths, encoding=encoding))


@codeblocks.command()
def promote(
    id: WorkId,
    helper: Annotated[str, Argument(metavar="HELPER", help="A function or class in the run's code.")],
    name: Annotated[str | None, Option(help="The codeblock's name; the helper's if left out.")] = None,
    summary: Annotated[str, Option(help="What it does, in one sentence; the helper's docstring if left out.")] = "",
    folder: Folder = HERE,
    as_json: Json = False,
) -> None:
    """Make a codeblock from a confirmed run's code.

    It takes one function or class, with all that it uses.
    """
    _show_blocks(as_json, [Study(folder).promote_codeblock(id, helper, name=name, summary=summary)])


def _show_blocks(as_json: bool, blocks: Sequence[Codeblock]) -> None:
    lines = []
    for block in blocks:
        notes = [*block.packages, *block.programs, *block.needs]
        if block.own:
            notes.insert(0, f"codeblocks/{block.name}.py")
        text = f"{block.name:15} {block.summary}"
        if notes:
            text += f" [{', '.join(notes)}]"
        lines.append(textwrap.fill(text, 110, subsequent_indent=" " * 16))
    output.emit(as_json, [block.model_dump(exclude={"source", "reference"}) for block in blocks], lines)
