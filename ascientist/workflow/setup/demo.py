"""The demo: the whole path on three short paper summaries, with a recording in the model's place.

scripts/record_demo.py says how the recording was written, and how to make another.
"""

from ascientist.errors import InputError
from ascientist.models.providers import recording
from ascientist.records.base import Record
from ascientist.records.ideas.idea import Idea
from ascientist.records.runs.run import Batch
from ascientist.records.settings import ModelSettings
from ascientist.shipped import shipped
from ascientist.store import files
from ascientist.store.folder import SETTINGS_FILE, is_study
from ascientist.store.settings import TEMPLATE
from ascientist.workflow.context.workspace import Workspace
from ascientist.workflow.discovery.single_pass import discover, in_turn
from ascientist.workflow.findings.ratings import comment_on_finding
from ascientist.workflow.ideas import curation, storage
from ascientist.workflow.ideas.generation import generate_ideas
from ascientist.workflow.operations.lifecycle import begin, unfinished_of
from ascientist.workflow.papers.library import add_papers
from ascientist.workflow.runs.challenge import challenge, challenge_unattended

IDEAS, RUNS = 6, 3
AUTHOR = "The demo"
GUIDANCE = "This is for a first look on a laptop: ideas that a student can follow, and that run in seconds."
COMMENT = "Keep the full stage under 20 seconds on one core, and make sure that the baseline gets a fair chance."
HOW_CHOSEN = (
    "The demo's three ideas were chosen after their outcomes were known, to show one of each kind. Of the model's six "
    "ideas, one was supported and five were rejected: the demo runs that one, and the first of the five. Its third "
    "idea was added with an untuned baseline on purpose, for the challenger to find. Its seeds are fixed."
)
_STANDS = "Does mixup survive early stopping under wrong labels?"
_REJECTED = "Dropout versus tuned weight decay under wrong labels"
_UNTUNED = Idea(
    name="Dropout versus plain training under wrong labels",
    hypothesis="With 30% of the training labels wrong, a small neural network trained with dropout has a higher test "
    "accuracy than the same network trained in the plain way.",
    description="The comparison as a first paper would make it: a NumPy network with one hidden layer on simulated "
    "classification data, trained for a fixed number of epochs, with a dropout rate of 0.5 and without dropout.",
)
_UNTUNED_COMMENT = (
    "Keep the full stage under 15 seconds on one core. Use these two conditions as they are described, "
    "and tune neither."
)


class _DemoProgress(Record):
    ideas_selected: bool = False


def demo(workspace: Workspace, live: bool) -> Batch:
    if not (live or is_study(workspace.folder) or workspace.folder.is_file()):
        files.write(workspace.folder / SETTINGS_FILE, TEMPLATE.replace("# seed = 1", "seed = 1"))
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
            chosen = _choose(workspace, live)
            with store.database.transaction():
                for id, comment in chosen.items():
                    curation.comment(store, id, comment, AUTHOR)
                    curation.select(store, [id])
                operation.note(_DemoProgress(ideas_selected=True))
        batch = discover(workspace, [], IDEAS, RUNS, "full", GUIDANCE)
        if unfinished_of(store, "discover"):
            operation.end_early("cancelled", "It was cancelled.")
        else:
            _challenge_and_explain(workspace, batch, live)
        return operation.end_with(batch)


def _choose(workspace: Workspace, live: bool) -> dict[str, str]:
    """The ideas to run, each with the comment that its plan follows."""
    store = workspace.store
    add_papers(workspace, [shipped("demo") / "papers"])
    proposed = store.ideas.all()
    if len(proposed) < IDEAS:
        proposed = generate_ideas(workspace, IDEAS, GUIDANCE)
    if live:
        chosen = dict.fromkeys((idea.id for idea in in_turn(proposed)[:RUNS]), COMMENT)
    else:
        ids = {idea.name: idea.id for idea in proposed}
        if _UNTUNED.name not in ids:
            ids[_UNTUNED.name] = storage.add_idea(
                workspace, _UNTUNED.hypothesis, _UNTUNED.name, _UNTUNED.description
            ).id
        chosen = {ids[_REJECTED]: COMMENT, ids[_STANDS]: COMMENT, ids[_UNTUNED.name]: _UNTUNED_COMMENT}
        storage.unfold(store, [id for id in chosen if store.ideas.get(id).duplicate_of])
    for id, comment in chosen.items():
        workspace.progress.step(f'Selecting {id}, with the comment "{comment}"')
    return chosen


def _challenge_and_explain(workspace: Workspace, batch: Batch, live: bool) -> None:
    for place, run in enumerate(batch.runs):
        if live:
            batch.problems += filter(None, [challenge_unattended(workspace, run)])
        else:
            if run.confirmed and (not run.challengers or any(rival.outcome == "waiting" for rival in run.rivals)):
                challenge(workspace, run.id, None, False, None)
            if run.status == "completed" and not run.comments:
                comment_on_finding(workspace.store, run.id, HOW_CHOSEN, AUTHOR)
        batch.runs[place] = workspace.store.runs.get(run.id)
    if not live:
        workspace.progress.notice(HOW_CHOSEN)


def play_recording(workspace: Workspace) -> None:
    """For this workspace alone, whatever model the study or the environment names."""
    workspace.settings.models = ModelSettings(default=recording.MODEL)
    workspace.connect_all_roles()
