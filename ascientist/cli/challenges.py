"""Commands that put a finding to the test."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from ascientist.api import Study
from ascientist.cli import output, run_output
from ascientist.cli.app import HERE, Author, Folder, Json, WorkId, app


@app.command()
def challenge(
    id: WorkId,
    code: Annotated[
        Path | None, Option(metavar="FILE", help="A Python file with your own rivals, each under @lab.condition.")
    ] = None,
    unrelated: Annotated[
        bool, Option("--unrelated", help="Your rivals are other methods, so a win of theirs is only a note.")
    ] = False,
    author: Author = None,
    folder: Folder = HERE,
    as_json: Json = False,
) -> None:
    """Run fairer rivals against a supported finding.

    A model writes them, unless you give --code. A plan of observations with no code is tested again in other reasonable
    ways, with no model.
    """
    study = Study(folder)
    run_output.batch(as_json, study, study.challenge(id, code=code, unrelated=unrelated, author=author))


@app.command()
def answer(
    id: WorkId,
    question: Annotated[int, Argument(help="The question's number, from 1.")],
    text: Annotated[str, Argument(help="Why it is no fault. The report quotes this.")],
    author: Author = None,
    folder: Folder = HERE,
    as_json: Json = False,
) -> None:
    """Answer a question that a challenge raised.

    An open question keeps a finding from being established. If the fault is real, use `veto`.
    """
    study = Study(folder)
    run = study.answer(id, question, text, author=author)
    output.emit(as_json, {"runs": [run_output.run_value(study, run)]}, run_output.run_lines(study, run))
