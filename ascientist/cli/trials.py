"""The command that prints a run's trials."""

from typing import Annotated

from typer import Option

from ascientist.api import Study
from ascientist.cli import frame_output
from ascientist.cli.app import HERE, Folder, Json, WorkId, app
from ascientist.records.plans.plan import STAGE_WORDS


@app.command()
def trials(
    id: WorkId,
    stage: Annotated[
        str | None, Option(metavar="pilot|full", help="The stage to show; the last that has a result if left out.")
    ] = None,
    knockouts: Annotated[
        bool, Option("--knockouts", help="Add the trials with a mechanism off, named in the column `without`.")
    ] = False,
    as_csv: Annotated[bool, Option("--csv", help="Print all rows as CSV in UTF-8, safe for a spreadsheet.")] = False,
    folder: Folder = HERE,
    as_json: Json = False,
) -> None:
    """Show a run's trials as a table.

    It has a row for each condition, seed, and setting or item. Without --csv or --json it prints the first 40.
    """
    frame_output.check_one_form(as_csv, as_json)
    frame = Study(folder).trials(id, stage=stage, knockouts=knockouts)
    frame_output.show(frame, f"{frame.attrs['run']}, {STAGE_WORDS[frame.attrs['stage']]}", as_csv, as_json)
