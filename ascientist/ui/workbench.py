"""The workbench: the views under one header."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any, ClassVar

from anywidget import WidgetTrait
from traitlets import Enum, link, observe

from ascientist.errors import InputError
from ascientist.records import display
from ascientist.records.plans.resources import Dataset
from ascientist.records.suggested_models import ANTHROPIC
from ascientist.records.work.snapshot import Snapshot
from ascientist.study import StudyCore
from ascientist.study.model_choice import ModelChoice
from ascientist.text import joined
from ascientist.ui import agents, jobs, results, table_files
from ascientist.ui.findings import FindingsBoard
from ascientist.ui.ideas import IdeaBrowser
from ascientist.ui.methods import MethodTrack
from ascientist.ui.papers import PaperShelf
from ascientist.ui.plans import PlanEditor
from ascientist.ui.runs import RunMonitor
from ascientist.ui.searches import SearchMonitor
from ascientist.ui.tables import TableExplorer
from ascientist.ui.uploads import DropTarget
from ascientist.ui.view import Page, action

_VIEWS = {
    view._name: view
    for view in (
        PaperShelf,
        TableExplorer,
        IdeaBrowser,
        PlanEditor,
        RunMonitor,
        FindingsBoard,
        MethodTrack,
        SearchMonitor,
    )
}
_OF_A_SEARCH = ("improve", "propose", "finish")


def _is_searching(now: Snapshot) -> bool:
    return any(job.task in _OF_A_SEARCH and job.live for job in now.operations.values())


def _first_tab(now: Snapshot) -> str:
    latest = next(reversed(now.operations.values()), None)
    if _is_searching(now) or (latest and latest.task in _OF_A_SEARCH):
        return "searches"
    if any(job.task == "explore" and (job.live or job is latest) for job in now.operations.values()):
        return "tables"
    if any(run.status == "running" or run.stopped or run.passed == "pilot" for run in now.runs.values()):
        return "runs"
    if now.ideas:
        return "ideas"
    if now.experiments:
        return "plans"
    if latest and latest.task == "add_data" and not now.papers:
        return "tables"
    return "papers"


class Workbench(DropTarget):
    """All the views of `study` under one header, as `study.workbench()` gives them.

    The views are its attributes `papers`, `tables`, `ideas`, `plans`, `runs`, `findings`, `methods` and `searches`.
    The trait `tab` has the name of the one that is shown. Its `author` is shared by them all.
    """

    _name = "workbench"
    _watches: ClassVar = {"papers", "ideas", "experiments", "runs", "operations", "usage", "settings", "doings"}

    tab = Enum(list(_VIEWS), "papers", help="The view that is shown.").tag(sync=True)
    papers = WidgetTrait().tag(sync=True)
    tables = WidgetTrait().tag(sync=True)
    ideas = WidgetTrait().tag(sync=True)
    plans = WidgetTrait().tag(sync=True)
    runs = WidgetTrait().tag(sync=True)
    findings = WidgetTrait().tag(sync=True)
    methods = WidgetTrait().tag(sync=True)
    searches = WidgetTrait().tag(sync=True)

    def __init__(self, study: StudyCore, **traits: Any) -> None:
        views = {name: view(study, _within=self._turn_to) for name, view in _VIEWS.items()}
        first = _first_tab(views["runs"]._now)
        super().__init__(study, **{"tab": first, **views, **traits})
        for view in views.values():
            link((self, "author"), (view, "author"))
        self.plans._on_start = self._started
        self._on_tables = self.papers._on_tables = self.plans._on_tables = self._take_tables
        self._wake_tab()

    @observe("tab")
    def _wake_tab(self, _: object = None) -> None:
        if view := getattr(self, self.tab):
            with self._feed.lock:
                view._wake()

    def _turn_to(self, tab: str, id: str | None) -> None:
        if id:
            getattr(self, tab).current = id
        self.tab = tab

    def _take_tables(self, paths: Sequence[Path]) -> None:
        self.tables._take(paths)
        self.tab = "tables"

    def _started(self, experiment: str) -> None:
        self.runs._expect(experiment)
        self.tab = "runs"

    def _make_page(self) -> Page:
        now, limits = self._now, self._now.settings.limits
        done = [run for run in now.runs.values() if run.status == "completed"]
        model = now.settings.models.default or now.settings.models.builder
        return {
            "name": self.study.folder.name,
            "counts": {
                "papers": len(now.papers),
                "ideas": self.ideas._open_count,
                "plans": len(now.experiments),
                "runs": len(now.runs),
                "findings": len(done),
            },
            "busy": any(run.status == "running" for run in now.runs.values()),
            "searching": _is_searching(now),
            "exploring": any(job.task == "explore" and job.live for job in now.operations.values()),
            "awaiting": sum(run.stage == "pilot" for run in done),
            "spending": results.spending(now.usage, limits.study_usd, limits.study_tokens),
            "failures": {name: self._failures(name) for name in _VIEWS},
            "model": model,
            "model_from_environment": bool(os.environ.get("ASCIENTIST_MODEL")),
            "missing_key": ModelChoice.missing_key(now.settings, model),
            "recording": ModelChoice.is_recording(model),
            "suggested_model": ANTHROPIC,
            "data": self._data(),
            "requests": agents.requests(now),
            "doings": agents.doings(now),
            "checks": self._answers.get("doctor"),
        }

    def _failures(self, view: str) -> int:
        return sum(line["failed"] for line in jobs.lines(self._now, view, getattr(self, view)._submitted))

    def _data(self) -> list[Page]:
        if not (self.study.folder / "datasets").exists():  # which spares the imports
            return []
        return [_dataset(item) for item in self.study.data()]

    def _static(self) -> str:
        now = self._now
        ideas = sorted((idea for idea in now.ideas.values() if not idea.duplicate_of), key=lambda i: not i.selected)
        sections: dict[str, list[Any]] = {
            "Runs": list(now.runs.values()),
            "Ideas": ideas,
            "Papers": list(now.papers.values()),
        }
        return display.page(f"The study {self.study.folder.name}", sections, "It is empty. Run this cell to start.")

    @action
    def _connect(self, model: str, key: str, address: str) -> None:
        ModelChoice(self.study.folder, quiet=True).use(model, key, address)
        self._show()  # a key is in no snapshot
        self._doctor()

    @action
    def _add_dropped(self, batch: str) -> None:
        """Takes what was dropped where no view takes files."""
        if others := self._pass_on_tables(sorted(self._dropped(batch).iterdir())):
            raise InputError(
                f"Left out {joined([path.name for path in others[:5]])}. Only a table can be dropped anywhere. Drop "
                "papers under Papers, a notebook under Plans, and other data under Set-up."
            )

    @action
    def _show_table(self, name: str) -> None:
        self._turn_to("tables", name)

    @action
    def _add_data(self, batch: str) -> None:
        for path in sorted(self._dropped(batch).iterdir()):
            self._submit("add_data", path)

    @action
    def _settle_decimal(self, name: str, mark: str) -> None:
        for item in self.study.data():
            if item.name == name:
                self._submit("add_data", self.study.folder / "datasets" / item.entry, decimal=mark)

    @action
    def _answer_request(self, id: str, decline: str | None = None) -> None:
        self.study.approve(id, decline=decline, author=self.author)

    @action
    def _show_run(self, id: str) -> None:
        self._turn_to("runs", id)

    @action
    def _doctor(self) -> None:
        self._ask("doctor")

    def close(self) -> None:
        for name in _VIEWS:
            if view := getattr(self, name, None):
                view.close()
        super().close()


def _dataset(item: Dataset) -> Page:
    parts = [part.described(item.code_for(part), most_detail=0 if part.reading else None) for part in item.parts[:3]]
    table = None if item.carried else next(filter(None, map(item.name_in_a_plan, item.parts)), None)
    return {"name": item.name, "parts": parts, "table": table, **table_files.remarks(item.parts)}
