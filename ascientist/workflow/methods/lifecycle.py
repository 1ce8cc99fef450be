"""Starting a method, commenting on it, and taking it through its steps."""

from collections.abc import Sequence
from os import PathLike

from ascientist.errors import BadReply, Infeasible, InputError, LimitReached, suggest
from ascientist.records.base import Record
from ascientist.records.ideas.idea import short_name
from ascientist.records.methods.method import STEPS, Method, Remark, StepName
from ascientist.store.methods import MethodFiles
from ascientist.text import one_line, typed
from ascientist.workflow.context.active_operation import ActiveOperation
from ascientist.workflow.context.people import signature
from ascientist.workflow.context.workspace import Workspace
from ascientist.workflow.operations.lifecycle import begin, give_up, unfinished_of

MAX_REFERENCES, MAX_FOLLOW_UPS = 50, 10


class _Redo(Record):
    undone: bool = False


def step_named(name: str) -> StepName:
    if step := next((step for step in STEPS if step == name.strip().lower()), None):
        return step
    raise InputError(f'A method has no step "{name}"; {suggest(name, STEPS)}')


def new_method(
    workspace: Workspace,
    papers: Sequence[str | PathLike[str]],
    idea: str,
    repositories: Sequence[str],
    data: Sequence[str],
    guidance: str,
) -> Method:
    from ascientist.literature.repositories.pinning import source_of
    from ascientist.workflow.context.datasets import add_data
    from ascientist.workflow.papers.library import add_papers

    sources = list(dict.fromkeys(map(source_of, repositories)))
    idea = typed(idea, "idea") if idea.strip() else ""
    guidance = typed(guidance, "guidance") if guidance.strip() else ""
    own = [
        each for each in papers if isinstance(each, str) and each.removeprefix("paper-").isdecimal() and each[0] == "p"
    ]
    added = add_papers(workspace, [each for each in papers if each not in own])
    store = workspace.store
    references = [*map(store.papers.get, own), *added] if papers else store.papers.all()
    if not 1 <= len(references) <= MAX_REFERENCES:
        raise InputError(f"A method starts from 1 to {MAX_REFERENCES} reference papers, best 10 to 15. Name them.")
    known = store.ideas.get(idea) if store.ideas.number(idea) else None
    for source in data:
        dataset = add_data(workspace.folder, workspace.progress.notice, workspace.start_study, source, None)
        for remark in dataset.remarks():
            workspace.progress.notice(remark)
    method = Method(
        title=known.name if known else short_name(one_line(idea or f"A new method from {references[0].title}")),
        references=list(dict.fromkeys(paper.id for paper in references)),
        instruction="" if known else idea,
        given_idea=known.id if known else None,
        given_repositories=sources,
        guidance=guidance,
    )
    return MethodFiles(store).add(method)


def comment(workspace: Workspace, id: str, step: str, text: str, author: str | None) -> Method:
    remark = Remark(step=step_named(step), author=signature(author), text=typed(text, "comment"))
    with MethodFiles(workspace.store).editing(id) as method:
        method.comments.append(remark)
    return method


def run_method(
    workspace: Workspace,
    id: str,
    until: str | None,
    redo: str | None,
    follow_ups: int,
    repositories: Sequence[str] = (),
) -> Method:
    """A method that cannot go on comes back with that status and its reason."""
    from ascientist.literature.repositories.pinning import source_of

    again = step_named(redo) if redo else None
    last = step_named(until) if until else again or "pilot"
    if not 0 <= follow_ups <= MAX_FOLLOW_UPS:
        raise InputError(f"The number of follow-ups must be from 0 to {MAX_FOLLOW_UPS}.")
    store = workspace.store
    methods = MethodFiles(store)
    id = methods.get(id).id
    sources = [source_of(repository) for repository in repositories]
    options = {"until": last, "redo": again, "follow_ups": follow_ups, "repositories": sources}
    with store.working_on(id):
        for earlier in unfinished_of(store, "run_method", id):
            stopped_in_this_redo = earlier.call.options.get("redo") == again and earlier.status != "completed"
            if again and not stopped_in_this_redo:  # the step is to get new replies, and not those that it had
                give_up(store, earlier.id)
        with begin(workspace, "run_method", [id], options, terms=id) as operation:
            operation.record.subject = id
            method = methods.get(id)
            progress = operation.state(_Redo)
            new_sources = set(sources) - set(method.given_repositories) if operation.resumed else sources
            if new_sources and "repositories" in method.done and again != "repositories":
                raise InputError("The repositories have been chosen already. To add one, give --redo repositories too.")
            if last != "repositories":
                workspace.connect_all_roles()
            method.given_repositories = list(dict.fromkeys([*method.given_repositories, *sources]))
            if again and not progress.undone:
                method.undo(again)
                methods.save(method)
                progress.undone = True
            operation.note(progress)
            _take_steps(workspace, operation, method, last, follow_ups, rewrite=progress.undone)
    return method


def _take_steps(
    workspace: Workspace, operation: ActiveOperation, method: Method, last: StepName, follow_ups: int, rewrite: bool
) -> None:
    from ascientist.workflow.methods.steps import Halted, Steps

    methods = MethodFiles(workspace.store)
    steps = Steps(workspace, method, follow_ups, rewrite)
    method.status, method.reason = "running", ""
    try:
        while (step := method.next) and STEPS.index(step) <= STEPS.index(last):
            methods.save(method)
            steps.take(step)
            method.done.append(step)
    except Infeasible as error:
        method.status, method.reason = "infeasible", str(error)
    except Halted as halted:
        run = halted.run
        method.reason = str(halted)
        if run.stopped:
            method.status = "waiting"
            operation.end_early("cancelled" if run.status == "cancelled" else "interrupted", method.reason)
        elif run.status == "completed":
            method.status = "waiting"
        elif run.infeasible or (not run.passed and run.iterations >= run.iterations_allowed):
            method.status = "infeasible"
        else:
            method.status = "failed"
    except (BadReply, LimitReached) as error:
        method.status, method.reason = "failed", str(error)
        operation.end_early("completed", method.reason)  # so that the next try uses the replies that it had
    finally:
        if method.status == "running":
            method.status = "waiting" if method.next else "completed"
        methods.save(method)
