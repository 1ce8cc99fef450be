"""The demo: the whole path on three short paper summaries, with a recording in the model's place."""

from ascientist.errors import InputError
from ascientist.models.providers import recording
from ascientist.records.run import Batch
from ascientist.records.settings import ModelSettings
from ascientist.shipped import shipped
from ascientist.store.folder import is_study
from ascientist.workflow.context.workspace import Workspace
from ascientist.workflow.discovery.single_pass import discover, in_turn
from ascientist.workflow.ideas import curation
from ascientist.workflow.ideas.generation import generate_ideas
from ascientist.workflow.papers.library import add_papers

IDEAS, RUNS = 6, 2
GUIDANCE = "This is for a first look on a laptop: ideas that a student can follow, and that run in seconds."
COMMENT = "Keep the full stage under 20 seconds on one core, and make sure that the baseline gets a fair chance."


def demo(workspace: Workspace, live: bool) -> Batch:
    if is_study(workspace.folder) and (workspace.store.papers.all() or workspace.store.ideas.all()):
        raise InputError(f"{workspace.folder} already holds a study. Give the demo a new folder.")
    if live:
        workspace.connect_all_roles()
    else:
        play_recording(workspace)
    workspace.start_study()
    workspace.sandbox  # noqa: B018 (a missing engine shows now, before anything is spent)
    add_papers(workspace, [shipped("demo") / "papers"])
    for idea in in_turn(generate_ideas(workspace, IDEAS, GUIDANCE))[:RUNS]:
        workspace.progress.step(f'Selecting {idea.id}, with the comment "{COMMENT}"')
        curation.comment(workspace.store, idea.id, COMMENT, "The demo")
        curation.select(workspace.store, [idea.id])
    return discover(workspace, [], IDEAS, RUNS, "full", GUIDANCE)


def play_recording(workspace: Workspace) -> None:
    """For this workspace alone, whatever model the study or the environment names."""
    workspace.settings.models = ModelSettings(default=recording.MODEL)
    workspace.connect_all_roles()
