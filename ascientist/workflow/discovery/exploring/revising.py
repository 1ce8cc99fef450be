"""Revises an idea from a table as its comments ask, so that it still has a claim that can be tested."""

from ascientist.errors import InputError
from ascientist.experiments.explorer import explorer
from ascientist.experiments.explorer.hypotheses import Stated, Vetted, Vetting
from ascientist.models.replies import Unusable
from ascientist.records.ideas.idea import Idea
from ascientist.store.explorations import ExplorationFiles
from ascientist.workflow.context.workspace import Workspace
from ascientist.workflow.discovery.exploring.ideas import fields_of
from ascientist.workflow.discovery.exploring.looking import brief
from ascientist.workflow.discovery.exploring.sealing import read_table, sample_for_the_notebook
from ascientist.workflow.ideas import curation


def revise(workspace: Workspace, idea: Idea) -> Idea:
    assert idea.pattern
    store = workspace.store
    if not idea.comments:
        raise InputError(f"{idea.id} has no comments to revise it with. Comment on it first.")
    exploration = ExplorationFiles(store).get(idea.pattern.exploration)
    table, agent = read_table(workspace, exploration.table), workspace.agent("ideator")
    agreed = [each for each in table.explorations(workspace) if each.explorer == agent.provider.label]
    if not any(each.use == exploration.use for each in agreed):
        raise InputError(
            f"Revising {idea.id} would show {agent.provider.label} values of {table.name}, and it has not explored the "
            f"table as it is now. Run `ascientist explore {table.name}`, or state the hypothesis with --hypotheses."
        )
    open_rows = table.open_rows(exploration.design)
    vetting, found = Vetting(exploration, open_rows, table.rows), []

    def check(stated: Stated) -> None:
        vetted = vetting.vet(stated)
        if not isinstance(vetted, Vetted):
            raise Unusable(vetted.reason)
        found.append(vetted)

    workspace.progress.step(f"Revising {idea.id}: {idea.name}")
    explorer.revised(agent, brief(workspace, exploration, sample_for_the_notebook(open_rows)), vetting, idea, check)
    changes = fields_of(store, found[-1])
    with store.database.transaction():
        return curation.next_version(store, store.ideas.get(idea.id), changes, "revised with the comments")
