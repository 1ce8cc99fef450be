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
SearchId = Annotated[str, Argument(metavar="SEARCH", help="Such as search-1.")]


@app.command()
def improve(
    source: Annotated[Path, Argument(metavar="FOLDER", help="Or a notebook. It is never written to.")],
    command: Annotated[str | None, Option(metavar="TEXT", help='Such as "python train.py --seed {seed}".')] = None,
    metric: Annotated[str | None, Option(metavar="NAME", help="A key of the command's last line of JSON.")] = None,
    lower: Annotated[bool, Option("--lower", help="Lower is better.")] = False,
    edit: Annotated[
        list[str] | None, Option(metavar="GLOB", help="What may change: files, or FILE::FUNCTION. Can be repeated.")
    ] = None,
    include: Annotated[list[str] | None, Option(metavar="GLOB", help="Files to copy though git ignores them.")] = None,
    check: Annotated[str | None, Option(metavar="TEXT", help="A command that each version must pass.")] = None,
    design: Annotated[
        str | None, Option(metavar="FILE|simulation", help="Has ascientist split, seal and score the data.")
    ] = None,
    metrics_file: Annotated[str | None, Option(metavar="PATH", help="Where the command writes its JSON.")] = None,
    patches: Annotated[Path | None, Option(metavar="DIR", help="Try these patch files, with no model.")] = None,
    attempts: Annotated[int | None, Option(help="20, unless a budget or hours are given.")] = None,
    budget: Annotated[float | None, Option(metavar="USD", help="The most that the model may cost.")] = None,
    hours: Annotated[float | None, Option(help="About how long it may take, with the final run.")] = None,
    timeout: Annotated[float | None, Option(metavar="SECONDS", help="For one run of the command.")] = None,
    one_at_a_time: Annotated[
        bool, Option("--one-at-a-time", help="Only measure the original; then give each change with `propose`.")
    ] = False,
    scheduler: Scheduler = None,
    folder: Annotated[
        Path | None,
        Option("--study", metavar="DIR", help="The current folder or, if that is in FOLDER, one beside it."),
    ] = None,
    as_json: Json = False,
) -> None:
    """Try changes to your code, and report only the gains that hold on new seeds or sealed rows."""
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
    name: Annotated[str | None, Option(help="As a commit's subject; the file's name if left out.")] = None,
    reason: Annotated[str, Option(help="Why it should help.")] = "",
    folder: Folder = HERE,
    as_json: Json = False,
) -> None:
    """Race one change against the best so far, in a search that was started with --one-at-a-time."""
    study = Study(folder)
    _show(as_json, study, study.propose(search, name or patch.stem, reason=reason, patch=read_text(patch)))


@app.command()
def finish(search: SearchId, folder: Folder = HERE, as_json: Json = False) -> None:
    """End a search that takes one change at a time, and have its winners meet the original."""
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
