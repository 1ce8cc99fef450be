"""A new experiment from the planner's plan for an idea."""

from functools import partial

from ascientist.errors import Infeasible
from ascientist.experiments.planning.plan_file import plan_text
from ascientist.experiments.planning.planner import make_plan
from ascientist.records.plans.plan import Experiment
from ascientist.store import files
from ascientist.store.folder import PLAN_FILE, Store
from ascientist.workflow.context.workspace import Workspace
from ascientist.workflow.plans.fitting import fit_a_models_plan


def plan_idea(workspace: Workspace, id: str, with_comments: bool = True) -> Experiment:
    """Plans an idea. Raises Infeasible, and marks the idea so, where the planner finds something missing."""
    store = workspace.store
    idea = store.ideas.get(id)
    agent = workspace.agent("planner")
    agent.recall = not idea.infeasible
    workspace.progress.step(f"Planning {idea.id}: {idea.name}")
    earlier = sum(experiment.idea == idea.id for experiment in store.experiments.all())
    papers = [store.papers.get(paper) for paper in idea.papers]
    # Another tool's plan was written with the comments in view.
    shown = idea if with_comments else idea.model_copy(update={"comments": [], "plan": ""})
    try:
        plan = make_plan(
            agent, shown, papers, workspace.resources(), earlier + 1, partial(fit_a_models_plan, workspace)
        )
    except Infeasible as error:
        _set_infeasible(store, idea.id, error.missing)
        raise
    if idea.infeasible:
        _set_infeasible(store, idea.id, None)
    experiment = Experiment(title=plan.title, idea=idea.id, with_comments=with_comments)
    keep(store, experiment, {PLAN_FILE: plan_text(plan)})
    workspace.progress.step(f"{experiment.id}: {plan.title}")
    return experiment


def _set_infeasible(store: Store, id: str, missing: str | None) -> None:
    with store.database.transaction():
        store.ideas.save(store.ideas.get(id).model_copy(update={"infeasible": missing}))


def keep(store: Store, experiment: Experiment, texts: dict[str, str]) -> Experiment:
    with store.database.transaction():
        store.experiments.add(experiment)
        for name, text in texts.items():
            files.write(store.experiment_folder(experiment.id) / name, text)
    return experiment
