"""Many ideas, each run several times, and the table of what came of them."""

import csv
import io
import re
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path

from ascientist.errors import BadReply, InputError, LimitReached
from ascientist.experiments.planning.planner import Infeasible
from ascientist.records.idea import Idea
from ascientist.records.outcome import Outcome
from ascientist.records.run import Batch, Run
from ascientist.sandbox.environments.packages import Unfetched
from ascientist.store import files
from ascientist.store.folder import Store
from ascientist.text import one_line
from ascientist.workflow.context.run_status import all_runs, as_it_stands, runs_of
from ascientist.workflow.context.workspace import Workspace
from ascientist.workflow.findings.meta_analysis import write_meta
from ascientist.workflow.operations import orders
from ascientist.workflow.operations.parallel import together
from ascientist.workflow.plans.creation import plan_idea
from ascientist.workflow.runs.journal import Unapproved
from ascientist.workflow.runs.lifecycle import MAX_REPEATS, check_stage, in_order, join, start_run

_SEPARATORS = {".csv": ",", ".tsv": "\t"}


def run_batch(workspace: Workspace, ids: Sequence[str], repeats: int, stage: str, comments: bool) -> Batch:
    """Gives each idea `repeats` runs. Those that it has count, failed ones too, so a second call only goes on."""
    check_stage(stage)
    if not 1 <= repeats <= MAX_REPEATS:
        raise InputError(f"The number of repeats must be from 1 to {MAX_REPEATS}.")
    store = workspace.store
    named = {idea.id: idea for idea in map(store.ideas.get, ids)}
    ideas = list(named.values()) or [idea for idea in store.ideas.all() if idea.selected and idea.is_open]
    if not ideas:
        raise InputError("No idea is selected. Name some, or select them with `ascientist ideas select ID...`.")
    workspace.provider("planner"), workspace.provider("builder"), workspace.sandbox
    batch = Batch(runs=[])
    with orders.standing(
        workspace, "batch", ids=[idea.id for idea in ideas], repeats=repeats, stage=stage, comments=comments
    ):
        passed_over: set[str] = set()

        def note(idea: Idea, error: Exception) -> None:
            if idea.id not in passed_over:
                batch.problems.append(f"{idea.id}: {error}")
                workspace.progress.step(batch.problems[-1])
            passed_over.add(idea.id)

        def in_turn() -> Iterator[tuple[Idea, Run]]:
            for number, idea in enumerate(ideas, 1):
                workspace.progress.step(f"Idea {number} of {len(ideas)}: {idea.id}")
                try:
                    for run in islice(_runs(workspace, idea, comments), repeats):
                        yield idea, run
                        if any(run.status == "cancelled" for run in batch.runs):
                            return
                        if idea.id in passed_over:
                            break
                except (Infeasible, BadReply, LimitReached) as error:
                    note(idea, error)
                    if isinstance(error, LimitReached):
                        return

        def work(turn: tuple[Idea, Run]) -> Run | Exception:
            try:
                return _take_on(workspace, turn[1], stage)
            except (Unapproved, Unfetched) as error:
                return error

        for (idea, _), result in together(workspace, in_turn(), work):
            note(idea, result) if isinstance(result, Exception) else batch.runs.append(result)
        batch.runs = in_order(batch.runs)
        for experiment in dict.fromkeys(run.experiment for run in batch.runs):
            if len(runs := [run for run in batch.runs if run.experiment == experiment]) == repeats > 1:
                write_meta(store, runs)
    return batch


def _runs(workspace: Workspace, idea: Idea, comments: bool) -> Iterator[Run]:
    """Those that the idea has, and then new ones without end."""
    store = workspace.store
    planned = [each for each in store.experiments.all() if each.idea == idea.id and each.with_comments == comments]
    experiment = (planned[-1] if planned else plan_idea(workspace, idea.id, comments)).id
    yield from runs_of(store, experiment)
    while True:
        yield as_it_stands(store, start_run(workspace, experiment, "pilot"))


def _take_on(workspace: Workspace, run: Run, stage: str) -> Run:
    if run.stopped and run.stage != "full":
        run = join(workspace, run.id, "pilot")
    # As in `discover`, a pilot with no blocking flag approves its full stage.
    approved = run.passed == "pilot" and run.status not in ("failed", "running") and not run.blocked
    if stage == "full" and (approved or (run.stopped and run.passed == "full")):
        run = join(workspace, run.id, "full")
    return run


def outcomes(store: Store) -> list[Outcome]:
    experiments, rows = {experiment.id: experiment for experiment in store.experiments.all()}, []
    runs = all_runs(store)
    for idea in store.ideas.all():
        for run in (run for run in runs if experiments[run.experiment].idea == idea.id):
            building = [call for call in store.calls.all(run.id) if call.step.task in ("build", "reflect")]
            rows.append(
                Outcome(
                    idea=idea.id,
                    name=idea.name,
                    with_comments=experiments[run.experiment].with_comments,
                    run=run.id,
                    status="infeasible" if run.infeasible else run.status,
                    **run.model_dump(include={"experiment", "stage", "verdict", "confirmed", "reason"}),
                    blocked=run.blocked,
                    iterations=run.iterations,
                    code_lines=sum(cell.source.count("\n") + 1 for last in run.versions[-1:] for cell in last.cells),
                    minutes=round(run.seconds / 60, 2),
                    builder_output_tokens=sum(call.reply.output_tokens for call in building if call.reply),
                    **run.usage.model_dump(include={"input_tokens", "output_tokens"}),
                    cost_usd=run.cost_usd,
                )
            )
        if idea.infeasible:
            rows.append(Outcome(idea=idea.id, name=idea.name, status="infeasible", reason=idea.infeasible))
    return rows


def check_table(path: Path) -> None:
    if path.suffix.lower() not in _SEPARATORS or path.is_dir():
        raise InputError(f"{path} cannot hold the table. Name a file that ends in .csv or .tsv.")


def write_table(path: Path, rows: Sequence[Outcome]) -> None:
    """With a byte order mark, which Excel needs, and with no cell that a spreadsheet would take for a formula."""
    check_table(path)
    text = io.StringIO()
    writer = csv.writer(text, delimiter=_SEPARATORS[path.suffix.lower()], lineterminator="\n")
    writer.writerow(Outcome.model_fields)
    for row in rows:
        writer.writerow(re.sub(r"^(?=[-+=@])", "'", one_line(v)) if isinstance(v, str) else v for _, v in row)
    files.write(path, text.getvalue().encode("utf-8-sig"))
