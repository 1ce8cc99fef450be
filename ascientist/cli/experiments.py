"""Commands that make experiments."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument

from ascientist.api import Study
from ascientist.cli import output
from ascientist.cli.app import HERE, Encoding, Folder, IdeaId, Json, app
from ascientist.records.plans.plan import Experiment
from ascientist.text import one_line

experiment = typer.Typer(help="Add an experiment of your own.")
app.add_typer(experiment, name="experiment")


@app.command()
def plan(idea: IdeaId, folder: Folder = HERE, as_json: Json = False) -> None:
    """Turn an idea and its comments into a plan."""
    study = Study(folder)
    _show(as_json, study, study.plan(idea))


@experiment.command("add")
def add_experiment(
    source: Annotated[Path, Argument(metavar="FOLDER", help="The folder that holds plan.yaml.")],
    encoding: Encoding = None,
    folder: Folder = HERE,
    as_json: Json = False,
) -> None:
    """Copy in a plan.yaml, and an experiment.py if there is one. Your code runs as it is, with no model."""
    study = Study(folder)
    _show(as_json, study, study.add_experiment(source, encoding=encoding))


def _show(as_json: bool, study: Study, made: Experiment) -> None:
    plan = study.folder / "experiments" / made.id / "plan.yaml"
    lines = [
        f"{made.id}  {one_line(made.title)}",
        f"  Plan: {output.near(plan)}",
        f"  Next: {output.command(study, f'run {made.id}')}",
    ]
    output.emit(as_json, {**made.model_dump(mode="json"), "plan": str(plan)}, lines)
