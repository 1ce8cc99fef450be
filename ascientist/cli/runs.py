"""Commands that start and steer runs."""

from typing import Annotated, get_args

from typer import Argument, Option

from ascientist.api import Study
from ascientist.cli import output, run_output
from ascientist.cli.app import HERE, Author, Folder, Json, Remark, Scheduler, Stage, WorkId, app
from ascientist.records.runs.rating import Novelty, Soundness
from ascientist.records.runs.run import Run


@app.command()
def run(
    id: WorkId,
    stage: Stage = "pilot",
    repeats: Annotated[
        int, Option(help="How many independent runs. Each has its own seeds and, if a model writes it, its own code.")
    ] = 1,
    take_advice: Annotated[
        bool,
        Option(
            "--take-advice", help="First edit the plan as the pilot asks: more trials, or an easier or harder task."
        ),
    ] = False,
    scheduler: Scheduler = None,
    folder: Folder = HERE,
    as_json: Json = False,
) -> None:
    """Run an experiment, by default up to its pilot.

    A model writes the code if the experiment has none. --stage full approves the full stage, which runs the frozen code
    on trials that no pilot had.

    Given an experiment, it starts a new run, unless one of the same plan and code was stopped or waits for --stage
    full. Given a run, it goes on from where that stands. A failed run is tried again under the present limits.

    Until the full stage begins you can edit the experiment's plan.yaml. The run then follows the edit, and keeps its
    code.
    """
    study = Study(folder)
    run_output.batch(
        as_json, study, study.run(id, stage=stage, repeats=repeats, scheduler=scheduler, take_advice=take_advice)
    )


@app.command()
def hint(id: WorkId, text: Remark, author: Author = None, folder: Folder = HERE, as_json: Json = False) -> None:
    """Advise the model that writes a run's code.

    It reads the hint at its next step. After a pilot, `resume ID` sends it back to its code. Once the full stage has
    begun, the code is frozen.
    """
    study = Study(folder)
    _show(as_json, study, [study.hint(id, text, author=author)])


@app.command()
def rate(
    id: WorkId,
    soundness: Annotated[str | None, Option(help=f"One of: {', '.join(get_args(Soundness))}.")] = None,
    novelty: Annotated[str | None, Option(help=f"One of: {', '.join(get_args(Novelty))}.")] = None,
    author: Author = None,
    folder: Folder = HERE,
    as_json: Json = False,
) -> None:
    """Rate a finding's soundness and novelty."""
    study = Study(folder)
    _show(as_json, study, [study.rate_finding(id, soundness=soundness, novelty=novelty, author=author)])


@app.command()
def veto(
    id: WorkId,
    reason: Annotated[str, Argument(help="What is wrong with it. The report quotes this.")] = "",
    withdraw: Annotated[bool, Option("--withdraw", help="Take your veto back.")] = False,
    author: Author = None,
    folder: Folder = HERE,
    as_json: Json = False,
) -> None:
    """Keep a finding from being confirmed.

    The report gives your reason until you withdraw the veto. A veto of a pilot holds for its full stage too.
    """
    study = Study(folder)
    _show(as_json, study, [study.veto(id, None if withdraw else reason, author=author)])


def _show(as_json: bool, study: Study, runs: list[Run]) -> None:
    lines = [line for run in runs for line in run_output.run_lines(study, run)]
    output.emit(as_json, {"runs": [run_output.run_value(study, run) for run in runs]}, lines)
