"""Adding papers to a study."""

from collections.abc import Sequence
from pathlib import Path

from ascientist.errors import InputError
from ascientist.literature.reader import missing_inputs, paper_files, read_paper
from ascientist.records.paper import Paper
from ascientist.store import files
from ascientist.workflow.workspace import Workspace


def add_papers(workspace: Workspace, paths: Sequence[Path]) -> list[Paper]:
    added: dict[str, Paper] = {}
    refused = []
    for path in paper_files(paths):
        try:
            paper = _add(workspace, path)
            added[paper.id] = paper
        except InputError as error:
            refused.append(str(error))
    if refused:
        rest = [f"The rest went in: {', '.join(added)}."] if added else []
        raise InputError("\n".join([*refused, *rest]))
    return list(added.values())


def _add(workspace: Workspace, path: Path) -> Paper:
    paper, text = read_paper(path)
    if missing := missing_inputs(path):
        workspace.progress.notice(f"{path} is read without {', '.join(missing[:10])}: not found in its folder.")
    store = workspace.start_study()
    with store.database.transaction():
        if known := next((other for other in store.papers.all() if other.digest == paper.digest), None):
            return known
        store.papers.add(paper)
        files.write(store.paper_text(paper.id), text)
        files.write(store.paper_text(paper.id).with_name(f"{paper.id}{path.suffix.lower()}"), path.read_bytes())
    return paper
