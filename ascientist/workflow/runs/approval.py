"""A coding agent opens sealed rows only when a person has approved that. Every run passes through here."""

from ascientist.errors import AscientistError, AwaitsApproval, Declined, InputError
from ascientist.records.runs import design_words
from ascientist.records.runs.approval import Approval, Opening
from ascientist.records.runs.run import Run
from ascientist.store.folder import Store
from ascientist.text import joined, typed
from ascientist.workflow.context.active_operation import current_operation
from ascientist.workflow.context.people import acting_agent, acting_as, signature
from ascientist.workflow.context.run_status import runs_of
from ascientist.workflow.context.workspace import Workspace
from ascientist.workflow.operations import jobs
from ascientist.workflow.operations.lifecycle import give_up
from ascientist.workflow.runs.sealed_rows import SealedRows, declared_uses


def to_be_approved(workspace: Workspace, run: Run, stage: Opening) -> str:
    """What that stage would open, in words, if it may not do so yet. A person's own command is their approval."""
    approval = run.approval_of(stage)
    if run.stage == "full" or (approval and approval.granted):
        return ""
    if not acting_agent():
        if approval:
            run.approvals = _answer(workspace.store, run.id, approval, None, None).approvals
        return ""
    if workspace.settings.agents.may_open_sealed_rows:
        return ""
    if stage == "full":
        if not design_words.seals(run.plan):
            return ""
        rows = "items" if run.plan.design.kind == "items" else "rows"
        return f"Its full stage opens the sealed {rows} of {joined(run.plan.design.tables)}, and counts as a look."
    if opened := SealedRows(workspace.store).opened_by(declared_uses(workspace, run.plan, run.files)):
        return (
            f"Its pilot would see sealed rows of {joined(opened)}, since it splits the table in another way than "
            "earlier plans, or uses all of it. That counts as a look for every later finding on the table."
        )
    return ""


def ask(workspace: Workspace, id: str, stage: Opening, what: str) -> AscientistError:
    """Files the request, and gives the error with which the work stops."""
    store, operation = workspace.store, current_operation(workspace.folder)
    with store.runs.editing(id) as run:
        approval = run.approval_of(stage)
        if approval and approval.granted is False:
            return Declined(approval.standing(run.id, workspace.folder))
        if approval is None:
            code = run.iterations if stage == "full" else 0
            approval = Approval(agent=acting_agent(), stage=stage, plan=len(run.plans), code=code, what=what)
            run.approvals.append(approval)
        approval.operation = operation.id if operation else None
        if run.status == "running":  # it has only just been made
            run.status, run.reason = "interrupted", "It waits for approval."
    _withdraw_earlier_requests(store, run, approval)
    return AwaitsApproval(approval.standing(run.id, workspace.folder))


def approve(workspace: Workspace, id: str, decline: str | None, author: str | None) -> Run:
    """Answers the run's request. Granted, the agent's work goes on as a job, under the agent's name."""
    store = workspace.store
    reason = None if decline is None else typed(decline, "reason")
    with store.database.transaction():  # so that nobody sees the answer without the job
        asking = [run for run in runs_of(store, id) if run.request]
        if not asking:
            raise InputError(
                f"No coding agent waits for approval of {id}. `ascientist status` lists the requests, and "
                f"`ascientist run {id} --stage full` approves a run of your own."
            )
        request = asking[-1].request
        assert request
        run = _answer(store, asking[-1].id, request, reason, author)
        stopped = store.operations.get(request.operation) if request.operation else None
        if reason is not None:
            if stopped:
                jobs.clear(store, stopped.id)
            return run
        with acting_as(request.agent):
            if stopped and stopped.unfinished:
                jobs.submit(store, "resume", [stopped.id], {})
            else:
                jobs.submit(store, "run", [run.id], {"stage": request.stage})
    return run


def _answer(store: Store, id: str, request: Approval, reason: str | None, author: str | None) -> Run:
    """With a reason it is declined."""
    with store.runs.editing(id) as run:
        stored = run.approval_of(request.stage)
        assert stored
        stored.granted, stored.answered_by, stored.reason = reason is None, signature(author), reason or ""
    return run


def _withdraw_earlier_requests(store: Store, latest: Run, request: Approval) -> None:
    """An agent that has changed its code asks for the new run, and nobody should approve the old one by mistake."""
    for other in runs_of(store, latest.experiment):
        if other.id != latest.id and (earlier := other.request) and earlier.granted is None:
            with store.runs.editing(other.id) as run:
                run.approvals = [each for each in run.approvals if each.granted is not None]
            if earlier.operation and earlier.operation != request.operation:
                give_up(store, earlier.operation)
