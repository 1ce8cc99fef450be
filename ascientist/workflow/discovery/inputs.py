"""Telling the tables from the papers among the files that `discover` is given."""

import os
import shlex
from collections.abc import Sequence
from os import PathLike
from pathlib import Path

from ascientist.errors import InputError
from ascientist.lab.tables.formats import FORMATS, ending_of
from ascientist.lab.tables.settling import is_table
from ascientist.literature.reader import IN_FOLDERS, PAPERS, library_reader
from ascientist.workflow.context.bundled_data import PREFIX
from ascientist.workflow.context.datasets import add_data
from ascientist.workflow.context.workspace import Workspace
from ascientist.workflow.papers.library import add_papers


def add_inputs(workspace: Workspace, sources: Sequence[str | PathLike[str]]) -> None:
    """Adds each table as data, and the rest as papers."""
    data = [source for source in sources if _is_data(os.fspath(source))]
    progress = workspace.progress
    for source in data:
        added = add_data(workspace.folder, progress.notice, workspace.start_study, os.fspath(source), None)
        progress.step(f"Added {added.entry} as the data set {added.name}")
        for remark in added.remarks():
            progress.notice(remark)
    add_papers(workspace, [source for source in sources if source not in data])


def _is_data(source: str) -> bool:
    """Raises InputError for a file that may be either, since a paper's whole text goes to the provider."""
    path = Path(source).expanduser()
    if os.path.isdir(path):  # noqa: PTH112, as Path's own raises for an address that is too long for a file's name
        endings = {ending_of(file) for file in path.rglob("[!.]*")}
        return bool(endings & FORMATS.keys()) and endings.isdisjoint(IN_FOLDERS)
    if not os.path.isfile(path):  # noqa: PTH113
        return source.startswith(PREFIX)
    if ending_of(path) not in FORMATS:
        return False
    as_data = f"If it is data, run `ascientist data add {shlex.quote(source)}`, and then `discover` without it."
    reader = library_reader(path, None)
    if isinstance(reader, InputError):
        raise InputError(f"{reader} {as_data}")
    if reader:
        return False
    if path.suffix.lower() not in PAPERS:
        return True
    if is_table(path):
        raise InputError(f"{source} looks like a table. {as_data} If it is a paper, use `ascientist papers add`.")
    return False
