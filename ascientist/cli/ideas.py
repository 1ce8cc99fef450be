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

File = Annotated[Path, Argument(metavar="FILE", help="The file of ideas. Its ending gives its format.")]
Count = Annotated[int, Option("--count", "-n", help="How many ideas.")]
_SHOWN = 20  # of the ideas of a large file or batch


@ideas.command("generate")
def generate_ideas(
    number: Annotated[int | None, Option("--count", "-n", help="How many ideas; 6 if left out.")] = None,
    guidance: Guidance = "",
    method: Annotated[
        str,
        Option(
            metavar="genetic|directions",
            help="genetic crosses papers and earlier ideas. directions scores five directions from the gaps in "
            "the papers and develops the best; it takes only --guidance and --paper.",
        ),
    ] = "genetic",
    papers: Annotated[
        list[str] | None, Option("--paper", help="Read only the paper with this id. May be repeated.")
    ] = None,
    parents: Annotated[
        list[str] | None, Option("--parent", help="Build only on the idea with this id. May be repeated.")
    ] = None,
    budget: Annotated[float | None, Option(metavar="USD", help="The most that the batch may cost.")] = None,
    workers: Annotated[
        int | None, Option(help="Model calls at once; by default 8 for ten ideas or more, and otherwise 1.")
    ] = None,
    resume: Annotated[bool, Option("--resume", help="Go on with the latest unfinished batch.")] = False,
    folder: Folder = HERE,
    as_json: Json = False,
) -> None:
    """Have a model propose ideas.

    It draws on the study's papers, or on its tables' columns if there are no papers, and on earlier ideas. Your
    ratings, comments and findings steer it. The same command goes on with a batch that was stopped.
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
    name: Annotated[str | None, Option(help="A name of a few words.")] = None,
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
    """List the ideas."""
    show_ideas(as_json, Study(folder).ideas(all=everything), whole=whole)


@ideas.command()
def show(ids: IdeaIds, folder: Folder = HERE, as_json: Json = False) -> None:
    """Show ideas in full."""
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
    """Add ideas from a file.

    It reads a spreadsheet, JSON, YAML or Markdown, and the files of CodeScientist and AI Scientist. An entry that is no
    idea is named, the rest are added, and the exit status is 2.
    """
    study = Study(folder)
    with partly(as_json, _json_of):
        added = study.import_ideas(
            file, encoding=encoding, separator=separator, sheet=sheet, header=header, skip=tables.lines(skip)
        )
        _show_some(as_json, study, added)


@ideas.command()
def export(
    file: File,
    ids: Annotated[list[str] | None, Argument(metavar="IDEA...", help="The ideas' ids; all ideas if left out.")] = None,
    folder: Folder = HERE,
    as_json: Json = False,
) -> None:
    """Write ideas to a .json or .csv file."""
    written = Study(folder).export_ideas(file, ids)
    output.emit(as_json, list(map(_json_of, written)), [f"Wrote {count(len(written), 'idea')} to {file}"])


@ideas.command()
def shortlist(number: Count = 10, folder: Folder = HERE, as_json: Json = False) -> None:
    """Pick good, untested ideas that differ.

    Each comes with the reasons for picking it. No model is called.
    """
    show_ideas(as_json, Study(folder).shortlist(number))


@ideas.command()
def rank(folder: Folder = HERE, as_json: Json = False) -> None:
    """List the ideas by effort, least first.

    The effort counts the parts to build, and the codeblocks and packages that the study lacks.
    """
    show_ideas(as_json, Study(folder).rank_ideas())


@ideas.command()
def novelty(ids: IdeaIds, folder: Folder = HERE, as_json: Json = False) -> None:
    """Show the papers nearest to ideas.

    It looks in the study and at the scholarly services.
    """
    show_ideas(as_json, Study(folder).check_novelty(*ids), nearest=True)


@ideas.command()
def unfold(ids: IdeaIds, folder: Folder = HERE, as_json: Json = False) -> None:
    """Mark ideas as no duplicates.

    An idea that was taken for a duplicate is hidden, and this lists it again.
    """
    show_ideas(as_json, Study(folder).unfold(*ids))


@ideas.command()
def score(
    ids: Annotated[
        list[str] | None, Argument(metavar="IDEA...", help="The ideas' ids; all that have no scores if left out.")
    ] = None,
    folder: Folder = HERE,
    as_json: Json = False,
) -> None:
    """Have a model score ideas.

    The scores are for novelty, soundness and potential. The best idea comes first.
    """
    study = Study(folder)
    _show_some(as_json, study, study.score_ideas(*ids or []), "No idea is left to score.")


@ideas.command()
def simplify(idea: IdeaId, folder: Folder = HERE, as_json: Json = False) -> None:
    """Have a model simplify an idea.

    The new idea asks the same question with less to build. The old one stays.
    """
    show_ideas(as_json, [Study(folder).simplify_idea(idea)], whole=True)


@ideas.command()
def develop(idea: IdeaId, folder: Folder = HERE, as_json: Json = False) -> None:
    """Have a model expand an idea into a proposal.

    The planner reads the proposal.
    """
    show_ideas(as_json, [Study(folder).develop_idea(idea)], whole=True)


@ideas.command("follow-up")
def follow_up(id: WorkId, number: Count = 3, folder: Folder = HERE, as_json: Json = False) -> None:
    """Have a model propose ideas from a run.

    They follow from what the finished run found, or failed to find.
    """
    show_ideas(as_json, Study(folder).follow_up(id, number))


@app.command()
def discover(
    files: Annotated[
        list[str] | None,
        Argument(
            metavar="FILE...",
            help="Papers or tables to add first. A file that may be either, such as a .txt in columns, is refused.",
        ),
    ] = None,
    number: Annotated[
        int | None,
        Option("--ideas", help="How many ideas to generate; by default 6, or 12 in each round of a campaign."),
    ] = None,
    top: Annotated[
        int | None,
        Option(
            help="How many ideas to run; by default 2. In a campaign, how many of a round's pilots get a full "
            "stage; by default a third of --ideas."
        ),
    ] = None,
    budget: Annotated[float | None, Option(metavar="USD", help="Run a campaign that costs at most this.")] = None,
    rounds: Annotated[int | None, Option(help="Run a campaign of this many rounds; 3 with --budget alone.")] = None,
    repeats: Annotated[
        int | None,
        Option(help="In a campaign, how often each confirmed idea is built, the first time included; 3 if left out."),
    ] = None,
    stage: Stage = "full",
    guidance: Guidance = "",
    scheduler: Scheduler = None,
    folder: Folder = HERE,
    as_json: Json = False,
) -> None:
    """Go unattended from papers or data to reports.

    Selected ideas with no finished run go first. If they are too few it generates ideas, and takes the model's first
    choice from each pair of papers or data set, then its second choices. An idea that cannot be planned is passed over.

    A pilot with no blocking flag goes on to the full stage whatever its verdict, once its advice is taken. A blocked
    one waits for you. It stops after --top runs, failed ones included, or at the study's spending limit.

    A faulty plan, a package that needs approval or a request that the provider refuses stops that idea alone. An
    outage, an empty account or a missing key stops the command.

    With --budget or --rounds it is a campaign. Each round pilots many ideas, takes the most promising to the full
    stage, challenges what is confirmed, and draws the next round's ideas from the findings. It ends with a digest. The
    same command resumes it.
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
