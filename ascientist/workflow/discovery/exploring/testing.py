"""The joint test: each idea gets a plan and a run, and all of them have one look at the sealed rows."""

from collections.abc import Sequence
from contextlib import ExitStack

from ascientist.evidence.claims import p_in_a_joint_test
from ascientist.lab.designs.derived import with_derived
from ascientist.records.exploring.exploration import TableExploration
from ascientist.records.ideas.idea import Idea
from ascientist.records.runs.claim_answers import claim_relation
from ascientist.records.runs.draw import JointTest
from ascientist.records.runs.run import Batch, Run
from ascientist.store.folder import Store
from ascientist.text import count
from ascientist.workflow.context.active_operation import ActiveOperation
from ascientist.workflow.context.run_status import runs_of
from ascientist.workflow.context.workspace import Workspace
from ascientist.workflow.discovery.exploring import copies
from ascientist.workflow.discovery.exploring.sealing import Table
from ascientist.workflow.findings.run_reports import write_reports
from ascientist.workflow.operations.cancellation import Cancelled
from ascientist.workflow.runs import approval, looks, unattended
from ascientist.workflow.runs.source import read_experiment
from ascientist.workflow.runs.unattended import Setback

_MOST_NAMED = 12


def run_of(store: Store, idea: Idea) -> Run | None:
    """Gives the idea's first run that has had the sealed rows, or else its latest."""
    experiments = [each.id for each in store.experiments.all() if each.idea == idea.id]
    runs = [run for id in experiments for run in runs_of(store, id)]
    return next((run for run in runs if run.stage == "full"), runs[-1] if runs else None)


def run_jointly(
    workspace: Workspace, operation: ActiveOperation, table: Table, exploration: TableExploration, ideas: Sequence[Idea]
) -> Batch:
    """An idea that has been tested is not tested again. One that cannot be is noted in the exploration."""
    store, idea_of = workspace.store, {}
    for idea in ideas:
        exploration.untested.pop(idea.id, None)
        run = _run_for(workspace, exploration, idea)
        if isinstance(run, Setback):
            exploration.untested[idea.id] = run.message
        else:
            idea_of[run.id] = idea.id
            operation.add_run(run.id)

    def advance(runs: list[str], stage: str) -> None:
        for run, setback in unattended.advance_each(workspace, runs, stage):
            if run.status == "cancelled":
                raise Cancelled
            if setback or run.status != "completed":
                exploration.untested[idea_of[run.id]] = setback.message if setback else run.reason or run.outcome()

    advance([id for id in idea_of if store.runs.get(id).stage != "full"], "pilot")
    piloted = [id for id in idea_of if store.runs.get(id).stage == "pilot" and idea_of[id] not in exploration.untested]
    if piloted:
        _check_approval(workspace, table, piloted)
        _enter(workspace, table, exploration, piloted)
    waiting = [id for id in idea_of if store.runs.get(id).stage == "full" and store.runs.get(id).passed != "full"]
    advance([id for id in idea_of if store.runs.get(id).stage == "full"], "full")
    for run in map(store.runs.get, waiting[:-1]):  # whose reports speak of the later ones
        if run.status == "completed":
            write_reports(store, run)
    problems = [f"{idea.id}: {exploration.untested[idea.id]}" for idea in ideas if idea.id in exploration.untested]
    runs = [run for id in idea_of for run in runs_of(store, id)]
    for problem in problems:
        workspace.progress.notice(problem)
    return Batch(runs=runs, problems=[] if any(run.passed == "full" for run in runs) else problems)


def _run_for(workspace: Workspace, exploration: TableExploration, idea: Idea) -> Run | Setback:
    earlier = run_of(workspace.store, idea)
    if earlier and earlier.stage == "full":
        return earlier
    experiment = unattended.experiment_for(workspace, idea.id)
    if isinstance(experiment, Setback):
        return experiment
    files = unattended.attempt(lambda: read_experiment(workspace, experiment))
    if isinstance(files, Setback):
        return files
    of_the_cluster = {name: files.plan.design.derive.get(name) for name in exploration.design.derive}
    design = files.plan.design.model_copy(update={"derive": of_the_cluster})
    if files.cells or len(files.plan.claims) != 1 or design != exploration.design:
        return Setback(
            "faulty_files",
            f"{experiment} was given code, another design or further claims, so it cannot be tested with the others. "
            f"Undo that, or give it a look of its own with `ascientist run {experiment} --stage full`.",
        )
    if earlier and earlier.status != "failed" and files.are_those_of(earlier):
        return earlier
    return unattended.new_run(workspace, experiment)


def _check_approval(workspace: Workspace, table: Table, ids: Sequence[str]) -> None:
    """A coding agent asks once for the whole set, on its first run. Another set needs another approval."""
    store = workspace.store
    runs = [store.runs.get(id) for id in ids]
    named = " ".join(f"{run.id}: {claim_relation(run.plan.claims[0])}" for run in runs[:_MOST_NAMED])
    others = f" And {', '.join(ids[_MOST_NAMED:])}." if ids[_MOST_NAMED:] else ""
    what = f"It opens the sealed rows of {table.name}, as one look for {count(len(runs), 'idea')}. {named}{others}"
    with store.runs.editing(ids[0]) as first:
        first.approvals = [each for each in first.approvals if each.stage != "full" or each.what == what]
    if approval.to_be_approved(workspace, first, "full"):
        raise approval.ask(workspace, first.id, "full", what)


def _enter(workspace: Workspace, table: Table, exploration: TableExploration, ids: Sequence[str]) -> None:
    """Freezes the runs as one set. Each is given the others' p-values, so that it can be judged and verified alone."""
    store, design = workspace.store, exploration.design
    division = table.divided(design)
    with ExitStack() as locks:
        for id in ids:
            locks.enter_context(store.working_on(id))
        runs = [run for id in ids if (run := store.runs.get(id)).stage == "pilot"]
        chosen = division.sealed if design.sealed else division.open
        ideas, size = count(len(runs), "idea"), count(int(chosen.sum()), "row")
        workspace.progress.step(f"{exploration.id}: testing {ideas} on {size}")
        own_ps = {}
        for run in runs:
            (claim,), derived = run.plan.claims, with_derived(table.rows, run.plan.design.derive)
            named = list(dict.fromkeys([*claim.columns(), *filter(None, [design.cluster])]))
            own_ps[run.id] = p_in_a_joint_test(claim, derived[named][chosen].reset_index(drop=True), design.cluster)
        use = exploration.use.model_copy(update={"full": True})
        with store.database.transaction():
            look = looks.joint_look(store, ids, use) + copies.earlier_looks(store, exploration)
            p_values = {id: min(1.0, look * (look + 1) / 2 * p) for id, p in own_ps.items()}
            for run in runs:
                run.look, run.joint = look, JointTest(exploration=exploration.id, p_values=p_values)
                run.full_seed = looks.full_seed(run, workspace.settings.seed)
                run.stage = run.goal = "full"
                run.status, run.reason = "interrupted", "It waits for its turn in the joint test."
                looks.note_uses(run, [use])
                store.runs.save(run)
    if look > 1:
        workspace.progress.notice(
            f"This is look {look} at these rows of {table.name}, so each p-value is multiplied by "
            f"{look * (look + 1) // 2}. Hypotheses have their best chance when all are tested at once."
        )
