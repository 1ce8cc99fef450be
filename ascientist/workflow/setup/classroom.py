"""The lessons, and the studies that they use: no key, no container engine, and little memory."""

from contextlib import suppress
from pathlib import Path
from typing import get_args

import nbformat
from nbformat.sign import NotebookNotary

from ascientist.errors import InputError
from ascientist.models.providers import recording
from ascientist.records.settings import Role
from ascientist.shipped import shipped
from ascientist.store import files
from ascientist.store.folder import SETTINGS_FILE, is_study
from ascientist.store.settings import save_model
from ascientist.workflow.context.workspace import Workspace
from ascientist.workflow.ideas import curation, storage
from ascientist.workflow.ideas.generation import generate_ideas
from ascientist.workflow.papers.library import add_papers
from ascientist.workflow.setup import demo

_SETTINGS = f"""\
# A study for a lesson. API keys come from the environment and never belong here.

# Every student gets the same numbers. Without this line, a full stage's seeds are drawn when it is approved.
seed = 1

[models]
# A recording stands in for the model. ASCIENTIST_MODEL, or Set-up in the workbench, puts a live one in its place.
default = "{recording.MODEL}"

[sandbox]
# Each further core is one more Python process, which a server with 1 GB has no room for.
cores = 1
"""


def set_up(workspace: Workspace, tour: bool) -> None:
    """Called again, it keeps the student's work and adds only what is missing.

    A study that is there already keeps its settings and gets no seed. With no model, the tour gives it the recording.
    """
    if not is_study(workspace.folder):
        if workspace.folder.is_file():
            raise InputError(f"{workspace.folder} is a file. Name a folder for the study.")
        files.write(workspace.folder / SETTINGS_FILE, _SETTINGS)
    store = workspace.store
    if not tour or len(store.ideas.all()) >= demo.IDEAS:
        return
    if not any(workspace.settings.models.of(role) for role in get_args(Role)):
        save_model(workspace.folder / SETTINGS_FILE, recording.MODEL)
    demo.play_recording(workspace)
    add_papers(workspace, [shipped("demo") / "papers"])
    proposed = generate_ideas(workspace, demo.IDEAS, demo.GUIDANCE)
    storage.unfold(store, [idea.id for idea in proposed if idea.duplicate_of])  # the tour offers each of them
    for idea in proposed:  # the recorded plans follow this comment
        curation.comment(store, idea.id, demo.COMMENT, "The tour")


def copy_lessons(folder: Path) -> list[Path]:
    """A lesson that is there already is the student's, and is left as it is."""
    if folder.is_file():
        raise InputError(f"{folder} is a file. Name a folder for the lessons.")
    copies = []
    for lesson in sorted(shipped("notebooks").glob("lesson-*.ipynb")):
        copies.append(copy := folder / lesson.name)
        if not copy.exists():
            files.write(copy, lesson.read_bytes())
            _trust(lesson)
    return copies


def _trust(lesson: Path) -> None:
    """Else JupyterLab asks the student, each time that the workbench opens a file, whether to risk it."""
    with suppress(OSError), NotebookNotary() as notary:
        notary.sign(nbformat.read(lesson, nbformat.NO_CONVERT))
