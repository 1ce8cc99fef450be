"""Commands that make experiments."""

import shlex
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from ascientist.api import Study
from ascientist.cli import frame_output, output
from ascientist.cli.app import HERE, Encoding, Folder, IdeaId, Json, app
from ascientist.cli.command_list import CommandList
from ascientist.records.plans.plan import Experiment
from ascientist.text import one_line

experiment = typer.Typer(cls=CommandList, help="Add, edit and inspect experiments of your own.")
app.add_typer(experiment, name="experiment")
ExperimentId = Annotated[str, Argument(metavar="ID", help="An experiment, such as exp-1.")]


@app.command()
def plan(
    idea: IdeaId,
    repository: Annotated[
        Path | None, Option(metavar="FOLDER", help="Test it in a frozen copy of this code, which the models read.")
    ] = None,
    edit: Annotated[
        list[str] | None, Option(metavar="GLOB", help="Files that a condition may patch in the copy. Repeatable.")
    ] = None,
    include: Annotated[
        list[str] | None, Option(metavar="GLOB", help="Files to copy though git ignores them. Repeatable.")
    ] = None,
    folder: Folder = HERE,
    as_json: Json = False,
) -> None:
    """Have a model turn an idea into a plan.

    The model reads the idea's comments. The plan is a new experiment, which you can edit in experiments/ID/plan.yaml.
    """
    study = Study(folder)
    _show(as_json, study, study.plan(idea, repository=repository, edit=edit, include=include))


@experiment.command("add")
def add_experiment(
    source: Annotated[Path, Argument(metavar="PATH", help="A notebook, or a folder with a plan and its code.")],
    replace: Annotated[str | None, Option(metavar="ID", help="Make it the next version of this experiment.")] = None,
    encoding: Encoding = None,
    folder: Folder = HERE,
    as_json: Json = False,
) -> None:
    """Add your own notebook or folder as an experiment.

    Its modules and data are copied too. Your code runs as it is, with no model. If a plan comes without code, a model
    writes that for each run.
    """
    study = Study(folder)
    _show(as_json, study, study.add_experiment(source, encoding=encoding, replace=replace))


@experiment.command("rows")
def open_rows(
    id: ExperimentId,
    as_csv: Annotated[bool, Option("--csv", help="Print all the rows as CSV.")] = False,
    folder: Folder = HERE,
    as_json: Json = False,
) -> None:
    """Show the rows that a pilot gets.

    These are the open rows of the experiment's table. It needs no code yet, and no sealed row is shown.
    """
    frame_output.check_one_form(as_csv, as_json)
    frame_output.show(Study(folder).open_rows(id), f"The open rows of {id}", as_csv, as_json)


@experiment.command("propose")
def propose_experiment(
    notebook: Annotated[Path, Argument(metavar="NOTEBOOK", help="An ordinary notebook that compares things.")],
    folder: Folder = HERE,
    as_json: Json = False,
) -> None:
    """Have a model make an experiment of a notebook.

    You get a diff, and a new notebook with a plan and conditions beside your own. The model sees no outputs and no
    values of a table. Nothing is run or added.
    """
    study = Study(folder)
    made = study.propose_experiment(notebook)
    add = output.command(study, f"experiment add {shlex.quote(output.near(made.path))}")
    output.emit(
        as_json, {**made.model_dump(mode="json"), "diff": made.diff}, [str(made), f"  Or, with no kernel: {add}"]
    )


@experiment.command("open")
def open_experiment(id: ExperimentId, folder: Folder = HERE, as_json: Json = False) -> None:
    """Write an experiment as a notebook to edit.

    It has the plan, and your code or the code that a model wrote.
    """
    study = Study(folder)
    path = study.scratch_notebook(id)
    lines = [str(output.near(path)), f"  When you have changed it: {output.command(study, f'experiment save {id}')}"]
    output.emit(as_json, {"path": str(path)}, lines)


@experiment.command("save")
def save_experiment(id: ExperimentId, folder: Folder = HERE, as_json: Json = False) -> None:
    """Save an experiment's edited notebook.

    The notebook that `experiment open` wrote becomes the experiment's next version.
    """
    study = Study(folder)
    _show(as_json, study, study.save_notebook(id))


def _show(as_json: bool, study: Study, made: Experiment) -> None:
    plan = study.folder / "experiments" / made.id / "plan.yaml"
    lines = [f"{made.id}  {one_line(made.title)}", f"  Plan: {output.near(plan)}"]
    if study._acting_agent() and study._lacks_code(made.id):  # a person's plan goes to the builder
        again = output.command(study, f"experiment add FOLDER --replace {made.id}")
        lines.append(f"  Next: write experiment.py, and then: {again}")
    else:
        lines.append(f"  Next: {output.command(study, f'run {made.id}')}")
    output.emit(
        as_json, {**made.model_dump(mode="json", exclude={"handed_over", "author", "agent"}), "plan": str(plan)}, lines
    )
