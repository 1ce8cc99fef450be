"""The demo: the whole path on three short paper summaries, with a recording in the model's place."""

from ascientist.errors import InputError
from ascientist.models.providers import recording
from ascientist.records.base import Record
from ascientist.records.runs.run import Batch
from ascientist.records.settings import ModelSettings
from ascientist.shipped import shipped
from ascientist.workflow.context.workspace import Workspace
from ascientist.workflow.discovery.single_pass import discover, in_turn
from ascientist.workflow.ideas import curation
from ascientist.workflow.ideas.generation import generate_ideas
from ascientist.workflow.operations.lifecycle import begin, unfinished_of
from ascientist.workflow.papers.library import add_papers

IDEAS, RUNS = 6, 2
GUIDANCE = "This is for a first look on a laptop: ideas that a student can follow, and that run in seconds."
COMMENT = "Keep the full stage under 20 seconds on one core, and make sure that the baseline gets a fair chance."


class _DemoProgress(Record):
    ideas_selected: bool = False


def demo(workspace: Workspace, live: bool) -> Batch:
    if live:
        workspace.connect_all_roles()
    else:
        play_recording(workspace)
    store = workspace.start_study()
    with begin(workspace, "demo", [], {"live": live}) as operation:
        if not operation.record.state and (store.papers.all() or store.ideas.all()):
            raise InputError(f"{workspace.folder} already holds a study. Give the demo a new folder.")
        workspace.prepare_sandbox()
        progress = operation.state(_DemoProgress)
        operation.note(progress)
        if not progress.ideas_selected:
            add_papers(workspace, [shipped("demo") / "papers"])
            proposed = store.ideas.all()
            if len(proposed) < IDEAS:
                proposed = generate_ideas(workspace, IDEAS, GUIDANCE)
            chosen = in_turn(proposed)[:RUNS]
            for idea in chosen:
                workspace.progress.step(f'Selecting {idea.id}, with the comment "{COMMENT}"')
            with store.database.transaction():
                for idea in chosen:
                    curation.comment(store, idea.id, COMMENT, "The demo")
                    curation.select(store, [idea.id])
                operation.note(_DemoProgress(ideas_selected=True))
        batch = discover(workspace, [], IDEAS, RUNS, "full", GUIDANCE)
        if unfinished_of(store, "discover"):
            operation.end_early("cancelled", "It was cancelled.")
        return operation.end_with(batch)


def play_recording(workspace: Workspace) -> None:
    """For this workspace alone, whatever model the study or the environment names."""
    workspace.settings.models = ModelSettings(default=recording.MODEL)
    workspace.connect_all_roles()
