"""Starting a method, commenting on it, and taking it through its steps."""

from collections.abc import Sequence
from os import PathLike

from ascientist.errors import BadReply, InputError, LimitReached, suggest
from ascientist.records.idea import short_name
from ascientist.records.method import STEPS, Method, Remark, StepName
from ascientist.store.methods import MethodFiles
from ascientist.text import one_line, typed
from ascientist.workflow.context.people import signature
from ascientist.workflow.context.workspace import Workspace

MAX_REFERENCES, MAX_FOLLOW_UPS = 50, 10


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
    idea, guidance = idea.strip() and typed(idea, "idea"), guidance.strip() and typed(guidance, "guidance")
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
        add_data(workspace.folder, workspace.progress.notice, workspace.start_study, source, None)
    method = Method(
        title=known.name if known else short_name(one_line(idea or f"A new method from {references[0].title}")),
        references=list(dict.fromkeys(paper.id for paper in references)),
        instruction="" if known else idea,
        given_idea=known.id if known else None,
        given_repositories=sources,
        guidance=guidance,
    )
    return MethodFiles(workspace.folder).add(method)


def comment(workspace: Workspace, id: str, step: str, text: str, author: str | None) -> Method:
    remark = Remark(step=step_named(step), author=signature(author), text=typed(text, "comment"))
    with MethodFiles(workspace.store.folder).editing(id) as method:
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
    from ascientist.experiments.planning.planner import Infeasible
    from ascientist.literature.repositories.pinning import source_of
    from ascientist.workflow.methods.steps import Halted, Steps

    again = step_named(redo) if redo else None
    last = step_named(until) if until else again or "pilot"
    if not 0 <= follow_ups <= MAX_FOLLOW_UPS:
        raise InputError(f"The number of follow-ups must be from 0 to {MAX_FOLLOW_UPS}.")
    methods, sources = MethodFiles(workspace.store.folder), [*map(source_of, repositories)]
    with methods.working_on(id) as method:
        if sources and "repositories" in method.done and again != "repositories":
            raise InputError("The repositories have been chosen. To add one, give --redo repositories too.")
        if last != "repositories":
            workspace.connect_all_roles()
        method.given_repositories = list(dict.fromkeys([*method.given_repositories, *sources]))
        if again:
            method.undo(again)
        method.status, method.reason = "running", ""
        steps = Steps(workspace, method, follow_ups, rewrite=again is not None)
        try:
            while (step := method.next) and STEPS.index(step) <= STEPS.index(last):
                methods.save(method)
                steps.take(step)
                method.done.append(step)
        except Infeasible as error:
            method.status, method.reason = "infeasible", str(error)
        except Halted as halted:
            run = halted.run
            hopeless = run.infeasible or (not run.passed and run.iterations >= run.limits.iterations)
            method.status = "waiting" if run.stopped else "infeasible" if hopeless else "failed"
            method.reason = str(halted)
        except (BadReply, LimitReached) as error:
            method.status, method.reason = "failed", str(error)
        finally:
            if method.status == "running":
                method.status = "waiting" if method.next else "completed"
            methods.save(method)
    return method
