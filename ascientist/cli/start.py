"""Commands that start a study."""

import shlex
from itertools import count
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from ascientist.api import Study
from ascientist.cli import output, run_output
from ascientist.cli.app import HERE, Folder, Json, app


@app.command()
def demo(
    directory: Annotated[Path | None, Argument(metavar="DIR", help="A new folder; demo-study if left out.")] = None,
    live: Annotated[
        bool, Option("--live", help="Ask your own model, and not the recording. This needs a sandbox.")
    ] = False,
    folder: Annotated[Path | None, Option("--study", metavar="DIR", help="The same as DIR.")] = None,
    as_json: Json = False,
) -> None:
    """Go from papers to reports, with no key.

    It plays a recording of a model's replies, and the notebooks really run.
    """
    names = (Path("demo-study" if number == 1 else f"demo-study-{number}") for number in count(1))
    study = Study(directory or folder or next(name for name in names if not name.exists()))
    run_output.batch(as_json, study, study.demo(live=live))


@app.command()
def init(
    directory: Annotated[
        Path | None, Argument(metavar="DIR", help="The study's folder; the current one if left out.")
    ] = None,
    folder: Folder = HERE,
    as_json: Json = False,
) -> None:
    """Start a study.

    A study is a folder, with its settings in study.toml. A folder that is one already is left as it is. Adding a paper,
    an idea, data or an experiment starts a study too.
    """
    study = Study(directory or folder, quiet=True).init()
    lines = [
        f"The study is in {study.folder}, with its settings in study.toml.",
        f"Next: {output.command(study, 'papers add FILE...')}",
        f"Or, to start from a table: {output.command(study, 'data add FILE')}",
    ]
    output.emit(as_json, {"study": str(study.folder)}, lines)


@app.command()
def lessons(
    directory: Annotated[
        Path | None, Argument(metavar="DIR", help="Where to put them; the folder lessons if left out.")
    ] = None,
    folder: Annotated[Path | None, Option("--study", metavar="DIR", help="The same as DIR.")] = None,
    as_json: Json = False,
) -> None:
    """Copy four ten-minute lessons into a folder.

    They are notebooks, and need no key and no Docker. No file is overwritten.
    """
    paths = Study(directory or folder or "lessons").lessons()
    lines = [*map(output.near, paths), f"Next: jupyter lab {shlex.quote(output.near(paths[0]))}"]
    output.emit(as_json, {"lessons": [str(path) for path in paths]}, lines)


@app.command()
def doctor(
    live: Annotated[
        bool,
        Option("--live", help="Also send the models a small request of each kind that a study makes, for a few cents."),
    ] = False,
    folder: Folder = HERE,
    as_json: Json = False,
) -> None:
    """Check the study, models, sandbox and JupyterLab.

    It costs nothing without --live. The exit status is 1 if a check fails.
    """
    checks = Study(folder).doctor(live=live)
    ok = all(check.status != "fail" for check in checks)
    lines = [f"{check.status:5} {check.name:10} {check.message}" for check in checks]
    output.emit(as_json, {"ok": ok, "checks": [check.model_dump() for check in checks]}, lines)
    raise typer.Exit(0 if ok else 1)


@app.command(context_settings={"allow_extra_args": True, "ignore_unknown_options": True})
def lab(context: typer.Context, folder: Folder = HERE, as_json: Json = False) -> None:
    """Open the workbench in JupyterLab.

    Other options, such as --port 8890, go to JupyterLab.
    """
    study = Study(folder)
    ok = study.lab(*context.args) == 0
    output.emit(as_json, {"study": str(study.folder), "ok": ok}, ["JupyterLab has ended. Runs go on without it."])
    raise typer.Exit(0 if ok else 1)
