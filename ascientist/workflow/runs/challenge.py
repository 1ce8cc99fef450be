"""`challenge` and `answer`: the rivals that a finding must stand against, and the questions that are put to it."""

from collections.abc import Callable, Sequence
from contextlib import closing
from functools import partial
from pathlib import Path

from ascientist.errors import AscientistError, InputError, LimitReached, OutOfCredit
from ascientist.experiments.challenging.rival_code import rivals_in
from ascientist.experiments.challenging.rival_runs import baselines_of
from ascientist.records.base import Record
from ascientist.records.ideas.idea import Comment
from ascientist.records.runs.challenge import Rival
from ascientist.records.runs.run import Batch, Run
from ascientist.store.folder import Store
from ascientist.text import count, read_text, typed
from ascientist.workflow.context.people import signature
from ascientist.workflow.context.run_status import latest_run, runs_of
from ascientist.workflow.context.workspace import Workspace
from ascientist.workflow.findings.run_reports import write_reports
from ascientist.workflow.operations.lifecycle import begin
from ascientist.workflow.runs import curves
from ascientist.workflow.runs.contest import Contest
from ascientist.workflow.runs.unattended import attempt


class _Progress(Record):
    entered: bool = False  # whether the run has this challenge's rivals


def challenge(workspace: Workspace, id: str, code: Path | None, unrelated: bool, author: str | None) -> Batch:
    """Challenges a run, or an experiment's latest finding, with a model's rivals or with those in the file `code`."""
    run = _finding(workspace.store, id)
    if unrelated and code is None:
        raise InputError("Only a rival of your own can be marked as unrelated. Give its file with --code.")
    own = []
    if code is not None:
        if not baselines_of(run):
            raise InputError(f"No supported claim of {run.id} has a baseline, so there is none for a rival to replace.")
        own = rivals_in(run, read_text(code), code.name, "unrelated" if unrelated else "own", signature(author))
    options = {"code": code, "unrelated": unrelated, "author": author}
    with begin(workspace, "challenge", [run.id], options) as operation:
        is_new = not operation.state(_Progress).entered
        note = partial(operation.note, _Progress(entered=True))
        return Batch(runs=[_challenge(workspace, run.id, own, is_new, note)])


def challenge_unattended(workspace: Workspace, run: Run) -> str:
    """Has a model challenge a confirmed finding, once. Returns why the challenge failed, or else an empty text.

    A failure leaves the finding as it is, not established. Only a lack of money that would stop all work is raised.
    """
    is_done = bool(run.challengers) and not any(rival.outcome == "waiting" for rival in run.rivals)
    if not run.confirmed or is_done or workspace.plays_recording:
        return ""
    try:
        outcome = attempt(lambda: _challenge(workspace, run.id, [], is_new=not run.challengers))
    except AscientistError as error:
        if isinstance(error, OutOfCredit) or (isinstance(error, LimitReached) and error.source != "run"):
            raise
        cause = str(error)
    else:
        if isinstance(outcome, Run):
            return ""
        cause = outcome.message
    problem = f"The challenge of {run.id} failed; `ascientist challenge {run.id}` tries again. {cause}"
    workspace.progress.notice(problem)
    return problem


def answer(store: Store, id: str, number: int, text: str, author: str | None) -> Run:
    with store.runs.editing(_finding(store, id).id) as run:
        if not 1 <= number <= len(run.questions):
            raise InputError(f"{run.id} has {count(len(run.questions), 'question')}, so there is no number {number}.")
        run.questions[number - 1].answer = Comment(author=signature(author), text=typed(text, "answer"))
    write_reports(store, run)
    return run


def _finding(store: Store, id: str) -> Run:
    full = [run for run in runs_of(store, id) if run.status == "completed" and run.stage == "full"]
    if not full:
        run = latest_run(store, id)
        raise InputError(
            f"{run.id} has no finding until its full stage has run: `ascientist run {run.id} --stage full`."
        )
    if not any(claim.verdict == "support" for claim in full[-1].claims):
        raise InputError(f"No claim of {full[-1].id} is supported, so there is nothing to challenge.")
    return full[-1]


def _challenge(
    workspace: Workspace, id: str, own: Sequence[Rival], is_new: bool, on_entered: Callable[[], None] = lambda: None
) -> Run:
    """Rivals that an earlier challenge left waiting are run too. Where there are any, a model writes no more."""
    store = workspace.store
    with store.working_on(id), closing(Contest(workspace, run := store.runs.get(id))) as contest:
        try:
            if own and is_new:
                contest.enter_own(own)
            elif is_new and curves.can_have_curves(run):
                if not run.curves:
                    curves.add_curves(workspace, run)
                models = workspace.settings.models
                if models.of(models.reviewing_role()):  # a model may have questions too
                    contest.ask_the_challenger()
            elif is_new and not contest.waiting():
                contest.ask_the_challenger()
            on_entered()
            contest.run_waiting()
        except KeyboardInterrupt:
            if contest.waiting():
                workspace.progress.notice(f"Run `ascientist resume` to finish the challenge of {id}.")
            raise
        finally:
            write_reports(store, contest.save())
    return store.runs.get(id)
