"""The command that searches for improvements."""

import shlex
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Argument, Option

from ascientist.api import Study
from ascientist.cli import output, run_output
from ascientist.cli.app import HERE, Folder, Json, Scheduler, app
from ascientist.records.improving import search_words
from ascientist.records.improving.search import Improvement, Search
from ascientist.records.runs.run import Run
from ascientist.text import joined, one_line, read_text

_MOST_LISTED = 30
SearchId = Annotated[str, Argument(metavar="SEARCH", help="A search's id, such as search-1.")]


@app.command()
def improve(
    source: Annotated[
        Path, Argument(metavar="FOLDER", help="Your code: a folder or a notebook. It is never written to.")
    ],
    command: Annotated[
        str | None,
        Option(
            metavar="TEXT",
            help='What to run, such as "python train.py --seed {seed}". {seed} stands for the run\'s seed.',
        ),
    ] = None,
    metric: Annotated[
        str | None,
        Option(
            metavar="NAME",
            help="What to improve: a key of the last line of JSON that the command prints, or seconds for its time.",
        ),
    ] = None,
    lower: Annotated[bool, Option("--lower", help="Make the metric lower, and not higher.")] = False,
    edit: Annotated[
        list[str] | None,
        Option(
            metavar="GLOB",
            help="What may change: a file, a pattern, or FILE::NAME for one function, class or constant. May "
            "be repeated. By default all code and settings, apart from evaluators, tests and data.",
        ),
    ] = None,
    include: Annotated[
        list[str] | None, Option(metavar="GLOB", help="Files to copy though git ignores them. May be repeated.")
    ] = None,
    check: Annotated[
        str | None,
        Option(metavar="TEXT", help='A command that each version must pass, such as "pytest -q". It is not timed.'),
    ] = None,
    design: Annotated[
        str | None,
        Option(
            metavar="FILE|simulation",
            help="Where the test data come from. A YAML file with a design of the kind prediction has "
            "ascientist split, seal and score a table. The word simulation declares that each seed makes "
            "new test data. With neither, the finding says that it is not fresh.",
        ),
    ] = None,
    metrics_file: Annotated[
        str | None, Option(metavar="PATH", help="The file where the command writes its JSON, if it does not print it.")
    ] = None,
    patches: Annotated[
        Path | None,
        Option(metavar="DIR", help="Try the patch files in this folder, in the order of their names, with no model."),
    ] = None,
    attempts: Annotated[
        int | None, Option(help="The most changes to try; 20 unless --budget or --hours is given.")
    ] = None,
    budget: Annotated[
        float | None,
        Option(metavar="USD", help="The most that the model may cost. 15% of it is kept for challenging the result."),
    ] = None,
    hours: Annotated[
        float | None,
        Option(help="About how many hours it may take. The final run is never cut short, so it can end late."),
    ] = None,
    timeout: Annotated[
        float | None,
        Option(
            metavar="SECONDS",
            help="The time for one run of the command. By default the original has pilot_seconds, and a change "
            "has ten times the original's slowest run, but at least 30 seconds. A version that has won "
            "gets three times that.",
        ),
    ] = None,
    one_at_a_time: Annotated[
        bool, Option("--one-at-a-time", help="Only measure the original; then give each change with `propose`.")
    ] = False,
    scheduler: Scheduler = None,
    folder: Annotated[
        Path | None,
        Option(
            "--study",
            metavar="DIR",
            help="The study's folder. By default the current one or, if that is inside FOLDER, NAME-study beside it.",
        ),
    ] = None,
    as_json: Json = False,
) -> None:
    """Search for changes that improve your code.

    It measures the original, and races each change against the best version so far. A gain is reported only if it holds
    on new seeds or sealed rows. You get a patch for `git am`, with a commit for each change.

    A model proposes the changes, unless you give --patches or --one-at-a-time. The command runs in the sandbox, in a
    frozen copy of FOLDER. A script that gives the same value for every seed can have no gain confirmed.
    """
    study = Study(folder or Study._folder_to_improve_from(source))
    made = study.improve(
        source,
        command,
        metric,
        lower=lower,
        edit=edit,
        include=include,
        check=check,
        design=design,
        metrics_file=metrics_file,
        patches=patches,
        attempts=attempts,
        budget_usd=budget,
        hours=hours,
        timeout=timeout,
        one_at_a_time=one_at_a_time,
        scheduler=scheduler,
    )
    _show(as_json, study, made)


@app.command()
def propose(
    search: SearchId,
    patch: Annotated[Path, Argument(metavar="PATCH", help="A unified diff, as `git diff` or `diff -u` writes one.")],
    name: Annotated[
        str | None, Option(help="The change's name, like a commit's subject; the file's name if left out.")
    ] = None,
    reason: Annotated[str, Option(help="Why it should help.")] = "",
    folder: Folder = HERE,
    as_json: Json = False,
) -> None:
    """Race your own patch in a search.

    The search must have been started with `improve --one-at-a-time`. Write the patch against the original or the best
    version so far.
    """
    study = Study(folder)
    _show(as_json, study, study.propose(search, name or patch.stem, reason=reason, patch=read_text(patch)))


@app.command()
def finish(search: SearchId, folder: Folder = HERE, as_json: Json = False) -> None:
    """End a search of your own patches.

    In a search that was started with `improve --one-at-a-time`, each winning change is tested again, and those that
    stay are compared with the original. No challenge follows, so give the final run to `challenge`.
    """
    study = Study(folder)
    _show(as_json, study, study.finish(search))


def _show(as_json: bool, study: Study, made: Improvement) -> None:
    lines = _lines_while_it_waits(study, made.search) if made.search.status == "waiting" else _lines(study, made)
    output.emit(as_json, _value(study, made), lines)
    if not made.completed:
        raise typer.Exit(1)


def _value(study: Study, made: Improvement) -> dict[str, Any]:
    search = made.search
    listed = {"number", "name", "reason", "outcome", "message", "output", "runs"}
    return {
        "tried": made.tried,
        "kept": made.kept,
        "patch": made.patch and str(study.folder / made.patch),
        "runs": [run_output.run_value(study, run) for run in made.runs],
        "search": search.id,
        "answer": search_words.answer(search, made.run and study._as_shown(made.run)),
        "attempts": [change.model_dump(mode="json", include=listed) for change in search.changes],
        "comments": [comment.model_dump(mode="json") for comment in search.comments],
        "report": str(study.folder / made.report),
    }


def _lines_while_it_waits(study: Study, search: Search) -> Iterator[str]:
    yield f"\n{search.id}  {one_line(search_words.question(search))}"
    yield from output.labelled("Original", [search_words.noise(search)])
    for change in search.changes[-1:]:
        yield from output.labelled("Change", [f"{change.name}: {search_words.outcome(change, None)}.", change.message])
        yield from (f"{'':12}{line}" for line in change.output.splitlines())
    yield from output.labelled("Best", [change.name for change in search.best_changes()])
    yield from output.labelled("Comments", [f"{comment.author}: {comment.text}" for comment in search.comments])
    yield f"  To race a change: {output.command(study, f'propose {search.id} FILE.patch')}"
    yield f"  To confirm the result: {output.command(study, f'finish {search.id}')}"


def _lines(study: Study, made: Improvement) -> Iterator[str]:
    search = made.search
    run = made.run and study._as_shown(made.run)
    if run and run.status != "completed":
        yield from run_output.run_lines(study, run)
    yield from search_lines(study, search, made)
    if run and run.status == "completed":
        yield from run_output.scrutiny_lines(run, [flag for flag in run.flags if flag.severity != "note"])
    yield from output.labelled("Tried", _attempts(search, run))
    yield from output.labelled("Ended", [search.ending])
    yield from output.labelled("Note", search.notices)
    if made.confirmed:
        gains = (f"{each.name}. {search_words.measured_gain(search, each)}" for each in search.best_changes())
        yield from output.labelled("Kept", gains)
    if search.usage.calls:
        yield from output.labelled("Cost", [str(search.usage)])
    yield f"  Report:   {output.near(study.folder / made.report)}"
    if run and made.patch:
        yield from run_output.next_steps(study, run)
    yield from patch_lines(study, search, run)


def patch_lines(study: Study, search: Search, run: Run | None) -> Iterator[str]:
    if run and run.confirmed and search.patch:
        yield f"  To hand it to a reviewer: {output.command(study, f'export {run.id} result.zip')}"
        edited = {edit.path for change in search.best_changes() for edit in change.edits}
        if uncommitted := sorted(edited.intersection(search.uncommitted)):
            yield f"  Commit {joined(uncommitted)} first, since the patch is written against your uncommitted edits."
        yield f"  To apply it, in your folder: git am {shlex.quote(str(study.folder / search.patch))}"
    elif search.patch:
        yield f"  The changes that were not confirmed: {output.near(study.folder / search.patch)}"


def search_lines(study: Study, search: Search, made: Improvement | None = None) -> Iterator[str]:
    runs = made.runs if made else [run for run in study.status() if run.id == search.run]
    yield f"\n{search.id}  {one_line(search_words.question(search))}"
    yield from output.labelled("Answer", [search_words.answer(search, study._as_shown(runs[0]) if runs else None)])


def _attempts(search: Search, run: Run | None) -> Iterator[str]:
    for change in search.changes[:_MOST_LISTED]:
        why = f" {change.message}" if change.outcome in ("refused", "failed") else ""
        yield f"{change.name}: {search_words.outcome(change, run)}.{why}"
    if len(search.changes) > _MOST_LISTED:
        yield f"The report has the other {len(search.changes) - _MOST_LISTED:,}."
