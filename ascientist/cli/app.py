"""The command, and the arguments that its parts share. Each part reads its arguments, calls `Study`, and prints."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from ascientist.cli.command_list import CommandList
from ascientist.cli.completion import idea_ids, work_ids

app = typer.Typer(
    cls=CommandList,
    help="Automated research in Jupyter notebooks, where every finding can be checked.",
    epilog="New here? `ascientist demo` needs no key, and `ascientist lab` opens the workbench.",
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)
ideas = typer.Typer(cls=CommandList, help="Generate, add, read, comment on and select ideas.")
app.add_typer(ideas, name="ideas")

HERE = Path()
Folder = Annotated[Path, Option("--study", metavar="DIR", help="The study's folder.")]
Json = Annotated[bool, Option("--json", help="Print one JSON value; progress goes to standard error.")]
IdeaId = Annotated[str, Argument(metavar="IDEA", help="An idea's id, such as idea-1.", autocompletion=idea_ids)]
IdeaIds = Annotated[
    list[str], Argument(metavar="IDEA...", help="The ideas' ids, such as idea-1.", autocompletion=idea_ids)
]
WorkId = Annotated[
    str, Argument(metavar="ID", help="An experiment (exp-1) or one of its runs (run-1).", autocompletion=work_ids)
]
Format = Annotated[str, Option(metavar="html|md|tex|pdf", help="The file's format. PDF needs no TeX.")]
Remark = Annotated[str, Argument(metavar="TEXT", help="Your words, in quotes.")]
Author = Annotated[
    str | None, Option(help="The name that signs it. By default ASCIENTIST_AUTHOR, or else your login name.")
]
Guidance = Annotated[str, Option(help="A line for the model that makes the ideas, such as a topic or a constraint.")]
Stage = Annotated[
    str, Option(metavar="pilot|full", help="The last stage to run. Only the full stage can confirm a claim.")
]
Scheduler = Annotated[
    str | None,
    Option(
        metavar="ADDRESS", help="The address or .json file of a Dask scheduler, whose workers then run the notebooks."
    ),
]
Encoding = Annotated[
    str | None,
    Option(metavar="NAME", help="The text's encoding, such as cp1250 or gbk. Give it if letters come out wrong."),
]
