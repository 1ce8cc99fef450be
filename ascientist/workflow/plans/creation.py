"""A new experiment from the planner's plan for an idea."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from ascientist.errors import Infeasible, InputError
from ascientist.experiments.planning.plan_file import plan_text
from ascientist.experiments.planning.planner import make_plan, words_of
from ascientist.records.plans.plan import Experiment
from ascientist.records.plans.repository import Repository
from ascientist.store import files
from ascientist.store.folder import PLAN_FILE, Store
from ascientist.workflow.context.people import acting_agent, signature
from ascientist.workflow.context.workspace import Workspace
from ascientist.workflow.plans.fitting import fit_a_models_plan
from ascientist.workflow.plans.repository import carry_repository
from ascientist.workflow.plans.repository_brief import brief_of, fit_with_its_tables


def plan_idea(
    workspace: Workspace,
    id: str,
    with_comments: bool = True,
    root: Path | None = None,
    edit: Sequence[str] = (),
    include: Sequence[str] = (),
) -> Experiment:
    """Plans an idea, in the repository at `root` if one is given.

    Raises Infeasible, and marks the idea so, where the planner finds something missing.
    """
    if root is None and (edit or include):
        raise InputError("--edit and --include name files of a repository. Give its folder with --repository.")
    if not all(pattern.strip() for pattern in (*edit, *include)):
        raise InputError("--edit or --include is empty. Give a file's path in the repository, or a pattern.")
    store = workspace.store
    idea = store.ideas.get(id)
    if idea.pattern and root is None:  # its claim is its plan
        plan = idea.pattern.plan()
        return keep(
            store, Experiment(title=plan.title, idea=idea.id, with_comments=with_comments), {PLAN_FILE: plan_text(plan)}
        )
    # Another tool's plan was written with the comments in view.
    shown = idea if with_comments else idea.model_copy(update={"comments": [], "plan": ""})
    brief, fit = None, partial(fit_a_models_plan, workspace)
    if root:
        brief = brief_of(workspace, root, Repository(edit=list(edit), include=list(include)), words_of(shown))
        fit = partial(fit_with_its_tables, workspace, root, brief)
    agent = workspace.agent("planner")
    agent.recall = not idea.infeasible
    workspace.progress.step(f"Planning {idea.id}: {idea.name}")
    earlier = sum(experiment.idea == idea.id for experiment in store.experiments.all())
    papers = [store.papers.get(paper) for paper in idea.papers]
    try:
        plan = make_plan(agent, shown, papers, workspace.resources(), earlier + 1, fit, brief)
    except Infeasible as error:
        _set_infeasible(store, idea.id, error.missing)
        raise
    if idea.infeasible:
        _set_infeasible(store, idea.id, None)
    experiment = Experiment(title=plan.title, idea=idea.id, with_comments=with_comments)
    frozen = carry_repository(workspace, plan, root).files if root else {}
    keep(store, experiment, {PLAN_FILE: plan_text(plan), **frozen})
    workspace.progress.step(f"{experiment.id}: {plan.title}")
    return experiment


def _set_infeasible(store: Store, id: str, missing: str | None) -> None:
    with store.database.transaction():
        store.ideas.save(store.ideas.get(id).model_copy(update={"infeasible": missing}))


def keep(store: Store, experiment: Experiment, texts: dict[str, str]) -> Experiment:
    experiment.agent = experiment.agent or acting_agent()
    experiment.author = experiment.agent or signature()
    with store.database.transaction():
        store.experiments.add(experiment)
        for name, text in texts.items():
            files.write(store.experiment_folder(experiment.id) / name, text)
    return experiment
