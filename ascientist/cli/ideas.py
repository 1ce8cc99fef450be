"""Commands that make, list and sift ideas."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from ascientist.api import Study
from ascientist.cli import output, run_output
from ascientist.cli import table_options as tables
from ascientist.cli.app import (
    HERE,
    Encoding,
    Folder,
    Guidance,
    IdeaId,
    IdeaIds,
    Json,
    Scheduler,
    Stage,
    WorkId,
    app,
    ideas,
)
from ascientist.cli.idea_output import idea_lines
from ascientist.cli.intake import partly
from ascientist.records.ideas.idea import Idea
from ascientist.text import count

File = Annotated[Path, Argument(metavar="FILE", help="Its ending gives its format.")]
Count = Annotated[int, Option("--count", "-n", help="How many.")]
_SHOWN = 20  # of the ideas of a large file or batch


@ideas.command("generate")
def generate_ideas(
    number: Annotated[int | None, Option("--count", "-n", help="How many; 6 if left out.")] = None,
    guidance: Guidance = "",
    method: Annotated[
        str, Option(metavar="genetic|directions", help="directions: five scored ones, the best developed.")
    ] = "genetic",
    papers: Annotated[list[str] | None, Option("--paper", help="Read only this paper; may be repeated.")] = None,
    parents: Annotated[list[str] | None, Option("--parent", help="Breed only from this idea; may be repeated.")] = None,
    budget: Annotated[float | None, Option(metavar="USD", help="The most that the batch may cost.")] = None,
    workers: Annotated[int | None, Option(help="Calls at once; 8 for ten ideas or more.")] = None,
    resume: Annotated[bool, Option("--resume", help="Go on with the latest unfinished batch.")] = False,
    folder: Folder = HERE,
    as_json: Json = False,
) -> None:
    """Draw new ideas from papers, or from data if there are none, and from earlier ideas.

    Ratings, comments and findings steer them. --method directions gives five scored directions from the gaps in the
    papers, and develops the best.
    """
    study = Study(folder)
    made = study.generate_ideas(
        number,
        guidance=guidance,
        method=method,
        papers=papers,
        parents=parents,
        budget_usd=budget,
        workers=workers,
        resume=resume,
    )
    _show_some(as_json, study, made)


@ideas.command("add")
def add_idea(
    hypothesis: Annotated[str, Argument(help="One sentence that an experiment could show to be false.")],
    name: Annotated[str | None, Option(help="A few words.")] = None,
    description: Annotated[str, Option(help="All else that the planner should know.")] = "",
    folder: Folder = HERE,
    as_json: Json = False,
) -> None:
    """Add an idea of your own."""
    show_ideas(as_json, [Study(folder).add_idea(hypothesis, name=name, description=description)])


@ideas.command("list")
def list_ideas(
    everything: Annotated[bool, Option("--all", help="Include duplicates and replaced versions.")] = False,
    whole: Annotated[bool, Option("--long", help="Show every field.")] = False,
    folder: Folder = HERE,
    as_json: Json = False,
) -> None:
    """List the ideas with their comments."""
    show_ideas(as_json, Study(folder).ideas(all=everything), whole=whole)


@ideas.command()
def show(ids: IdeaIds, folder: Folder = HERE, as_json: Json = False) -> None:
    """Show ideas whole, with their lineage."""
    study = Study(folder)
    show_ideas(as_json, [study.idea(id) for id in ids], whole=True)


@ideas.command("import")
def import_ideas(
    file: File,
    encoding: Encoding = None,
    separator: tables.Separator = None,
    sheet: tables.Sheet = None,
    header: tables.Header = None,
    skip: tables.Skip = None,
    folder: Folder = HERE,
    as_json: Json = False,
) -> None:
    """Add the ideas of CodeScientist, AI Scientist, a spreadsheet, or a Markdown or YAML file."""
    study = Study(folder)
    with partly(as_json, _json_of):
        added = study.import_ideas(
            file, encoding=encoding, separator=separator, sheet=sheet, header=header, skip=tables.lines(skip)
        )
        _show_some(as_json, study, added)


@ideas.command()
def export(
    file: File,
    ids: Annotated[list[str] | None, Argument(metavar="IDEA...", help="All if left out.")] = None,
    folder: Folder = HERE,
    as_json: Json = False,
) -> None:
    """Write the ideas to a .json or a .csv file."""
    written = Study(folder).export_ideas(file, ids)
    output.emit(as_json, list(map(_json_of, written)), [f"Wrote {count(len(written), 'idea')} to {file}"])


@ideas.command()
def shortlist(number: Count = 10, folder: Folder = HERE, as_json: Json = False) -> None:
    """Pick ideas that are both good and unlike each other."""
    show_ideas(as_json, Study(folder).shortlist(number))


@ideas.command()
def rank(folder: Folder = HERE, as_json: Json = False) -> None:
    """List the ideas by effort, the least first."""
    show_ideas(as_json, Study(folder).rank_ideas())


@ideas.command()
def novelty(ids: IdeaIds, folder: Folder = HERE, as_json: Json = False) -> None:
    """Show the nearest papers, in the study and at the scholarly services."""
    show_ideas(as_json, Study(folder).check_novelty(*ids), nearest=True)


@ideas.command()
def unfold(ids: IdeaIds, folder: Folder = HERE, as_json: Json = False) -> None:
    """Say that ideas are no duplicates."""
    show_ideas(as_json, Study(folder).unfold(*ids))


@ideas.command()
def score(
    ids: Annotated[list[str] | None, Argument(metavar="IDEA...", help="All the unscored ones if left out.")] = None,
    folder: Folder = HERE,
    as_json: Json = False,
) -> None:
    """Have the model score ideas for novelty, soundness and potential."""
    study = Study(folder)
    _show_some(as_json, study, study.score_ideas(*ids or []), "No idea is left to score.")


@ideas.command()
def simplify(idea: IdeaId, folder: Folder = HERE, as_json: Json = False) -> None:
    """Make a version of an idea with less to build."""
    show_ideas(as_json, [Study(folder).simplify_idea(idea)], whole=True)


@ideas.command()
def develop(idea: IdeaId, folder: Folder = HERE, as_json: Json = False) -> None:
    """Develop an idea into a proposal."""
    show_ideas(as_json, [Study(folder).develop_idea(idea)], whole=True)


@ideas.command("follow-up")
def follow_up(id: WorkId, number: Count = 3, folder: Folder = HERE, as_json: Json = False) -> None:
    """Draw new ideas from a finished run."""
    show_ideas(as_json, Study(folder).follow_up(id, number))


@app.command()
def discover(
    files: Annotated[list[str] | None, Argument(metavar="FILE...", help="Papers or tables to add first.")] = None,
    number: Annotated[int | None, Option("--ideas", help="How many to generate: 6, or 12 in each round.")] = None,
    top: Annotated[int | None, Option(help="How many to run: 2, or a third of each round's pilots.")] = None,
    budget: Annotated[float | None, Option(metavar="USD", help="Run a campaign that costs at most this.")] = None,
    rounds: Annotated[int | None, Option(help="Run a campaign of this many rounds; 3 with --budget alone.")] = None,
    repeats: Annotated[int | None, Option(help="A campaign's builds of each confirmed idea; 3 if left out.")] = None,
    stage: Stage = "full",
    guidance: Guidance = "",
    scheduler: Scheduler = None,
    folder: Folder = HERE,
    as_json: Json = False,
) -> None:
    """Go unattended from papers or data to reports.

    Ideas that you selected run first, then the ideator's first choice from each pair of papers.
    A pilot with no blocking flag goes on to the full stage.

    With --budget or --rounds it is a campaign: each round pilots many ideas, confirms the most promising on fresh
    seeds, and breeds the next round from the findings. It ends with a digest. The same command resumes it.
    """
    study = Study(folder)
    made = study.discover(
        files or [],
        ideas=number,
        top=top,
        stage=stage,
        guidance=guidance,
        budget_usd=budget,
        rounds=rounds,
        repeats=repeats,
        scheduler=scheduler,
    )
    run_output.batch(as_json, study, made)


def show_ideas(as_json: bool, found: Sequence[Idea], *, whole: bool = False, nearest: bool = False) -> None:
    lines = [line for idea in found for line in idea_lines(idea, whole, nearest)]
    empty = ["No ideas to show. Make some with `ascientist ideas generate`, `ideas add` or `ideas import`."]
    output.emit(as_json, list(map(_json_of, found)) if as_json else None, lines or empty)


def _show_some(as_json: bool, study: Study, found: Sequence[Idea], empty: str = "") -> None:
    lines = [line for idea in found[:_SHOWN] for line in idea_lines(idea, bool(idea.proposal) and len(found) <= 5)]
    if len(found) > _SHOWN:
        lines += ["", f"And {len(found) - _SHOWN:,} more. To read few: {output.command(study, 'ideas shortlist')}"]
    output.emit(as_json, list(map(_json_of, found)) if as_json else None, lines or [empty])


def _json_of(idea: Idea) -> dict[str, Any]:
    return idea.model_dump(mode="json")
