"""Commands that write and review papers."""

from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from ascientist.api import Study
from ascientist.cli import output
from ascientist.cli.app import HERE, Folder, Format, Json, app
from ascientist.records.methods.review import Compared, Scored
from ascientist.text import one_line

Authors = Annotated[
    list[str] | None,
    Option(
        metavar="NAME",
        help='An author\'s name. May be repeated. The names are kept for the next time, and "" removes them.',
    ),
]
Judges = Annotated[int | None, Option(help="How many judges; by default 3, or one for each model.")]


@app.command()
def paper(
    sources: Annotated[list[str], Argument(metavar="ID...", help="Runs, experiments, a method, or .ipynb files.")],
    format: Format = "html",
    guidance: Annotated[str, Option(help="A line for the writer, such as the audience.")] = "",
    rewrite: Annotated[bool, Option("--rewrite", help="Write the text again, though one is kept.")] = False,
    author: Authors = None,
    folder: Folder = HERE,
    as_json: Json = False,
) -> None:
    """Write a paper from runs or notebooks.

    Its numbers are taken from the notebooks. With no model, it is assembled from the records. The text is kept, and is
    written again only when the results or the guidance change.
    """
    path = Study(folder).write_paper(
        *sources, format=format, guidance=guidance, rewrite=rewrite, authors=author or None
    )
    output.emit(as_json, {"path": str(path)}, [output.near(path)])


@app.command()
def review(
    papers: Annotated[list[Path], Argument(metavar="FILE...", help="One paper to score, or two to compare.")],
    judges: Judges = None,
    model: Annotated[
        list[str] | None,
        Option(metavar="PROVIDER:NAME", help="A judge's model; the planner's if left out. May be repeated."),
    ] = None,
    folder: Folder = HERE,
    as_json: Json = False,
) -> None:
    """Have models score a paper, or compare two.

    It needs no study. The scores are opinions of the text alone.
    """
    found = Study(folder).review(*papers, judges=judges, models=model)
    lines = _scored(found) if isinstance(found, Scored) else _compared(found)
    output.emit(as_json, found.model_dump(mode="json"), [*lines, "These are models' opinions of the text alone."])


def _scored(found: Scored) -> Iterator[str]:
    yield f"{found.paper}: {'passes' if found.passes else 'does not pass'} the minimum bar for soundness and novelty"
    for scale, median in (("soundness", found.soundness), ("novelty", found.novelty)):
        spread = ", ".join(f"{times} {word}" for word, times in found.spread[scale].items())
        yield f"  {scale.capitalize()}: {median} ({spread})"
        for each in found.judgements:
            yield f"    {each.model}, {getattr(each, scale)}: {one_line(getattr(each, f'{scale}_because'))}"


def _compared(found: Compared) -> Iterator[str]:
    yield f"{found.papers[0]} against {found.papers[1]}: {found.summary()}"
    for each in found.comparisons:
        shown_first = found.papers[1] if each.swapped else found.papers[0]
        who = f"judge {each.judge} ({each.model}; paper A was {shown_first})"
        yield f"  {each.rating:+} from {who}: {one_line(each.reasons['experiments'])}"
