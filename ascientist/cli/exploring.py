"""The command that explores a table."""

import sys
from functools import partial
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from ascientist.api import Study
from ascientist.cli import output, run_output, table_output
from ascientist.cli.app import HERE, Folder, Json, app
from ascientist.errors import InputError, NeedsAgreement
from ascientist.text import printable


@app.command()
def explore(
    data: Annotated[str, Argument(metavar="DATA", help="A table's file, or the name of a data set of the study.")],
    question: Annotated[str, Option(metavar="TEXT", help="What you want to know.")] = "",
    codebook: Annotated[Path | None, Option(metavar="FILE", help="Text that says what the columns mean.")] = None,
    cluster: Annotated[
        str | None,
        Option(
            metavar="COLUMN|none",
            help="The column that groups rows which are not independent, such as one person's. Such rows are "
            "sealed together. The word none says that all rows are independent.",
        ),
    ] = None,
    weights: Annotated[
        str | None, Option(metavar="COLUMN", help="The column of a survey's weights, which every test then uses.")
    ] = None,
    randomised: Annotated[
        list[str] | None,
        Option(
            "--randomised",
            "--randomized",
            metavar="COLUMN",
            help='A column whose values you assigned at random. Its plain comparison is then worded "causes". '
            "May be repeated.",
        ),
    ] = None,
    ideas_only: Annotated[bool, Option("--ideas-only", help="Stop before the test, so that you can choose.")] = False,
    selected: Annotated[bool, Option("--selected", help="Test the ideas that you have selected.")] = False,
    by_hand: Annotated[bool, Option("--by-hand", help="Only write the open rows and a notebook. No model.")] = False,
    hypotheses: Annotated[Path | None, Option(metavar="FILE", help="Test your own claims, in YAML. No model.")] = None,
    stated_first: Annotated[
        bool, Option("--stated-first", help="Nobody has looked at the data, so all rows test the hypotheses.")
    ] = False,
    yes: Annotated[
        bool,
        Option(
            "--yes",
            "-y",
            help="Agree that the model is shown values from the open rows. This holds for that table and model.",
        ),
    ] = False,
    budget: Annotated[
        float | None,
        Option(
            metavar="USD",
            help="The most that the model may cost. After half of it, the model must give its hypotheses.",
        ),
    ] = None,
    folder: Folder = HERE,
    as_json: Json = False,
) -> None:
    """Find what holds in a table.

    It seals 30% of the rows. A model explores the rest, and up to ten hypotheses are then tested together on the sealed
    rows. Test all that you care about at once: a second test on the same rows triples every p-value.

    The model is shown values from the open rows, so the command asks first, and a script needs --yes. What you declare
    of a table holds for its later explorations too.
    """
    study = Study(folder)
    call = partial(
        study.explore,
        data,
        question=question,
        codebook=codebook,
        cluster=cluster,
        weights=weights,
        randomised=randomised,
        hypotheses=hypotheses,
        stated_first=stated_first,
        by_hand=by_hand,
        ideas_only=ideas_only,
        selected=selected,
        budget_usd=budget,
    )
    try:
        made = call(agreed=yes)
    except NeedsAgreement as needed:
        if not sys.stdin.isatty():
            raise
        print(f"{printable(needed.what)} Do you agree? [y/N] ", end="", file=sys.stderr, flush=True)
        if sys.stdin.readline().strip().lower() not in ("y", "yes"):
            raise InputError("Nothing was sent. To explore with no model, use --by-hand.") from None
        made = call(agreed=True)
    value = {
        "runs": [run_output.run_value(study, run) for run in made.runs],
        "digest": table_output.digest_value(study, made.digest),
        "problems": made.problems,
    }
    output.emit(as_json, value, table_output.digest_lines(study, made.digest))
    if made.problems:
        print("Error: No idea could be tested. The digest says why.", file=sys.stderr)
        raise typer.Exit(1)
