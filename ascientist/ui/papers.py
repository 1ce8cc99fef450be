"""The view of papers: add them, search them, and see the ideas that each inspired."""

import re
from collections import Counter
from pathlib import Path
from typing import ClassVar

from traitlets import Unicode

from ascientist.errors import InputError
from ascientist.records import display
from ascientist.records.ideas.paper import Paper
from ascientist.study.model_choice import ModelChoice
from ascientist.ui.uploads import DropTarget
from ascientist.ui.view import Page, action

_IDEAS_SHOWN = 50


class PaperShelf(DropTarget):
    """Adds and searches the papers of `study`, and shows the ideas that each inspired.

    The trait `current` is the id of the paper in view.
    """

    _name = "papers"
    _watches: ClassVar = {"papers", "ideas", "experiments", "settings"}

    current = Unicode(None, allow_none=True, help="The id of the paper in view.").tag(sync=True)

    def _follow(self, changed: set[str]) -> None:
        hits = self._answers.get("search_papers")
        if "search_papers" in changed and hits:
            self.current = hits[0]["id"]
        if "papers" in changed and self.current not in self._now.papers:
            self.current = next(reversed(self._now.papers), None)
        if "classroom" in changed and "classroom" in self._answers and self._within:
            self._within("ideas", None)

    def _make_page(self) -> Page:
        papers = self._now.papers
        ideas = [idea for idea in self._now.ideas.values() if not idea.duplicate_of and not idea.replaced_by]
        uses = Counter(paper for idea in ideas for paper in idea.papers)
        hits = {hit["id"]: hit["passages"] for hit in self._answers.get("search_papers", [])}
        listed = [id for id in hits if id in papers] if "search_papers" in self._answers else list(reversed(papers))
        page = {
            "total": len(papers),
            "rows": [
                {"id": id, "title": papers[id].title, "note": _byline(papers[id]), "ideas": uses[id]} for id in listed
            ],
            "searched": "search_papers" in self._answers and " ".join(self._notices["search_papers"]),
            "found": self._found(),
            "paper": None,
            "welcome": self._welcome(),
        }
        if paper := papers.get(self.current or ""):
            inspired = [idea for idea in ideas if paper.id in idea.papers]
            page["paper"] = {
                **described(paper, self.study.folder),
                "passages": hits.get(paper.id, []),
                "ideas": [idea.model_dump(include={"id", "name", "hypothesis"}) for idea in inspired[:_IDEAS_SHOWN]],
                "more": max(0, len(inspired) - _IDEAS_SHOWN),
            }
        return page

    def _welcome(self) -> Page | None:
        """What an empty study offers. The tour leaves a model of the user's own in place, and says so."""
        now, models = self._now, self._now.settings.models
        if now.papers or now.ideas or now.experiments:
            return None
        model = models.of("planner") or models.of("builder") or models.of("ideator")
        return {"model": None if ModelChoice.is_recording(model) else model}

    def _found(self) -> Page | None:
        if "find_papers" not in self._answers:
            return None
        own = {paper.identifier for paper in self._now.papers.values()}
        found = [
            self._now.papers.get(item["id"]) or Paper.model_validate(_stored(item))
            for item in self._answers["find_papers"]
        ]
        rows = [
            {
                "title": paper.title,
                "note": _byline(paper),
                "abstract": paper.abstract[:400],
                "identifier": paper.identifier,
                "added": bool(paper.id) or paper.identifier in own - {""},
            }
            for paper in found
        ]
        return {"rows": rows, "notices": self._notices["find_papers"]}

    def _static(self) -> str:
        return display.page("Papers", {"Papers": list(self._now.papers.values())}, "There are no papers yet.")

    @action
    def _tour(self) -> None:
        self._ask("classroom", tour=True)

    @action
    def _add_dropped(self, batch: str) -> None:
        if papers := self._pass_on_tables(sorted(self._dropped(batch).iterdir())):
            self._submit("add_papers", *papers)

    @action
    def _add(self, text: str) -> None:
        """Adds the pasted sources: one on each line, or several on a line if it is no path."""
        sources: list[object] = []
        for line in filter(None, (line.strip().strip("\"'") for line in text.splitlines())):
            path = self.study.folder / line
            if line.startswith("~"):
                sources.append(line)
            elif line.startswith("/") or (len(line) < 256 and path.exists()):
                sources.append(path)
            else:
                joined = re.sub(r"(?i)\b(arxiv|doi|pmid):\s+", r"\1:", line)
                sources += re.split(r"[,;]?\s+", joined.rstrip(",;"))
        if not sources:
            raise InputError("Paste an arXiv id, a DOI, a URL or a path first.")
        self._submit("add_papers", *sources)

    @action
    def _search(self, text: str) -> None:
        if text.strip():
            self._ask("search_papers", text)
        else:
            self._forget("search_papers")

    @action
    def _find(self, text: str) -> None:
        self._ask("find_papers", text)

    @action
    def _forget(self, task: str) -> None:
        self._answers.pop(task, None)
        self._show()

    @action
    def _remove(self, id: str) -> None:
        self.study.remove_papers(id)


def described(paper: Paper, study: Path) -> Page:
    files = sorted((study / "papers").glob(f"{paper.id}.*"), key=lambda path: len(path.suffixes))
    return {
        **paper.model_dump(include={"id", "title", "abstract", "full_text"}),
        "byline": " · ".join(filter(None, [", ".join(paper.authors[:12]), paper.venue, str(paper.year or "")])),
        "identifier": paper.identifier,
        "file": f"papers/{files[0].name}" if files else None,
    }


def _stored(found: Page) -> Page:
    return {"title": ""} | {key: value for key, value in found.items() if key in Paper.model_fields}


def _byline(paper: Paper) -> str:
    authors = paper.authors[0] if paper.authors else ""
    if len(paper.authors) > 1:
        authors += " and others"
    return ", ".join(filter(None, [authors, str(paper.year or "")]))
