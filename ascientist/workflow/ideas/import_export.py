"""Importing and exporting ideas."""

import hashlib
import json
from collections import defaultdict, deque
from collections.abc import Sequence
from pathlib import Path
from unicodedata import normalize

from filelock import FileLock

from ascientist.errors import InputError
from ascientist.ideas.files import read_ideas, table
from ascientist.ideas.files.fields import Imported
from ascientist.ideas.files.values import as_list
from ascientist.lab.tables.options import Options
from ascientist.records.ideas.idea import Idea
from ascientist.records.ideas.intake import PartlyAdded
from ascientist.store import files
from ascientist.store.folder import Store
from ascientist.text import count, one_line
from ascientist.workflow.context.workspace import Workspace
from ascientist.workflow.ideas.storage import Keeper


def import_ideas(workspace: Workspace, path: Path, options: Options) -> list[Idea]:
    """The file's ideas as the study now has them. One that it had already gains the file's new comments and ratings."""
    rows, refused = read_ideas(path, options, workspace.progress.notice)
    store = workspace.start_study()
    with FileLock(store.folder / ".cache" / "import.lock"):
        keeper = Keeper(workspace)
        stored: dict[bytes, deque[Idea]] = defaultdict(deque)
        for idea in keeper.ideas.values():
            stored[_content_digest(idea)].append(idea)
        # A file's second copy of an idea is the study's second copy, so that every entry of a file is kept once.
        known: list[Idea | None] = []
        for row in rows:
            copies = stored.get(_content_digest(row.idea))
            known.append(copies.popleft() if copies else None)
        new = [row for row, idea in zip(rows, known, strict=True) if idea is None]
        _credit(store, new, path)
        # An export says for itself which of its ideas are versions of another, and those are never duplicates.
        keeper.keep([row.idea for row in new], {at for at, row in enumerate(new) if row.links.get("parents")})
        with store.database.transaction():
            ideas = [_updated(store, old, row.idea) if old else row.idea for row, old in zip(rows, known, strict=True)]
            ids = {id: idea.id for row, idea in zip(rows, ideas, strict=True) for id in row.links.get("id", [])}
            _link(store, new, ids)
    repeats = sum(1 for row in new if row.idea.duplicate_of)
    workspace.progress.notice(
        f"{count(len(new), 'new idea')}, with {repeats:,} marked as duplicates; {len(rows) - len(new):,} known already."
    )
    if refused:
        raise PartlyAdded(ideas, refused)
    return ideas


def export_ideas(store: Store, path: Path, ids: Sequence[str]) -> list[Idea]:
    if path.suffix.lower() not in (".json", ".csv"):
        raise InputError(f"{path} must end in .json or .csv, which says how the ideas are written.")
    ideas = [store.ideas.get(id) for id in ids] or store.ideas.all()
    titles = {paper.id: paper.title for paper in store.papers.all()}
    rows = [
        idea.model_dump(mode="json") | {"paper_titles": [titles[id] for id in idea.papers if id in titles]}
        for idea in ideas
    ]
    as_json = path.suffix.lower() == ".json"
    files.write(path, json.dumps(rows, indent=2, ensure_ascii=False) + "\n" if as_json else table.written(rows))
    return ideas


def _content_digest(idea: Idea) -> bytes:
    said = (idea.name, idea.hypothesis, idea.summary, idea.description, idea.metric, idea.pilot, idea.plan)
    plain = normalize("NFC", "\n".join(" ".join(text.split()) for text in said))
    return hashlib.sha256(plain.encode(errors="replace")).digest()


def _credit(store: Store, rows: Sequence[Imported], path: Path) -> None:
    """Says where each came from, and joins it to those of its papers that the study has."""
    papers = {key: paper.id for paper in store.papers.all() for key in (paper.title, paper.arxiv) if key}
    for row in rows:
        idea = row.idea
        about = idea.extra.get("metadata")
        inspiring = (about if isinstance(about, dict) else idea.extra).get("inspiring_paper_ids")
        titles = row.links.get("paper_titles", [])
        idea.papers = list(dict.fromkeys(papers[key] for key in (*titles, *as_list(inspiring)) if key in papers))
        if len(idea.papers) < len(titles):
            idea.extra["source_papers"] = titles
        idea.pattern = None  # which belongs to another study's open rows
        idea.origin = idea.origin or f"imported from {one_line(path.name)}"


def _updated(store: Store, old: Idea, new: Idea) -> Idea:
    said = {one_line(comment.text) for comment in old.comments}
    comments = [comment for comment in new.comments if one_line(comment.text) not in said]
    if not comments and new.ratings.items() <= old.ratings.items() and new.extra.keys() <= old.extra.keys():
        return old
    with store.ideas.editing(old.id) as idea:
        idea.comments += comments
        idea.ratings |= new.ratings
        idea.extra = new.extra | idea.extra
    return idea


def _link(store: Store, rows: Sequence[Imported], ids: dict[str, str]) -> None:
    """Stores each idea's lineage, in this study's ids."""
    for row in rows:
        parents = [ids[id] for id in row.links.get("parents", []) if id in ids]
        replaced_by = [ids[id] for id in row.links.get("replaced_by", []) if id in ids]
        own = store.ideas.number(row.idea.id) or 0
        # A parent is older and a replacement newer, whatever the file says, so that no lineage is a loop.
        row.idea.parents = [id for id in parents if (store.ideas.number(id) or 0) < own]
        row.idea.replaced_by = next((id for id in replaced_by if (store.ideas.number(id) or 0) > own), None)
        if row.idea.parents or row.idea.replaced_by:
            store.ideas.save(row.idea)
