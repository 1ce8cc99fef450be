"""The view of methods: what each step found, the comments on it, and the way on."""

from dataclasses import asdict
from pathlib import Path
from typing import Any, ClassVar

from traitlets import Unicode

from ascientist.records import display
from ascientist.records.methods.method import STEPS, Method, StepName
from ascientist.records.methods.method_steps import TITLES, StepView, shown_steps
from ascientist.records.runs.run import Run
from ascientist.ui import curves
from ascientist.ui.view import Page, View, action

_TONES = {"running": "busy", "completed": "good", "failed": "bad", "infeasible": "bad", "waiting": "warn"}
_FORMATS = {"pdf": "PDF", "html": "HTML", "md": "Markdown", "tex": "LaTeX"}


class MethodTrack(View):
    """Takes the methods of `study` from reference papers to a paper, and shows what each step found.

    The trait `current` is the id of the method in view. `step` is the name of the step in view, such as "concepts". If
    it is empty, the view shows the step that the method has reached.
    """

    _name = "methods"
    _watches: ClassVar = {"papers", "ideas", "runs", "operations"}

    current = Unicode(None, allow_none=True, help="The id of the method in view.").tag(sync=True)
    step = Unicode("", help="The step in view; if empty, the one that the method has reached.").tag(sync=True)
    _seen: Any = None

    def _read(self) -> tuple[dict[str, Method], Run | None, list[Page]]:
        """Reads the methods and the current run's curves, which are files that the snapshot does not hold."""
        methods = {method.id: method for method in self.study.methods()}
        run = self._run_of(methods[self.current]) if self.current in methods else None
        charts = curves.charts(self.study.curves(run.id)) if run else []
        return methods, run, charts

    def _stale(self) -> bool:
        return self._awake and self._read() != self._seen

    def _run_of(self, method: Method) -> Run | None:
        """Finds the method's run. A method learns its run's id only when the first pilot has ended."""
        if method.run:
            return self._now.runs.get(method.run)
        building = [
            run for run in self._now.runs.values() if run.experiment == method.experiment and run.stage != "full"
        ]
        return building[-1] if building else None

    def _follow(self, changed: set[str]) -> None:
        if self._awake and self.current is None:
            self.current = next((method.id for method in reversed(self.study.methods())), None)

    def _make_page(self) -> Page:
        self._seen = self._read()
        methods, run, charts = self._seen
        return {
            "rows": [{"id": id, "title": each.title, "badge": _badge(each)} for id, each in reversed(methods.items())],
            "papers": [{"id": id, "title": paper.title} for id, paper in self._now.papers.items()],
            "method": self._detail(methods[self.current], run, charts) if self.current in methods else None,
        }

    def _detail(self, method: Method, run: Run | None, charts: list[Page]) -> Page:
        with_run = method.model_copy(update={"run": run.id if run else None})
        steps = shown_steps(with_run, self._now.ideas, self._now.runs)
        asked = any(job.live and method.id in job.arguments for job in self._now.operations.values())
        name = self.step if self.step in STEPS else _step_reached(method)
        trained = "full" if run and run.stage == "full" else "pilot"
        return {
            **method.model_dump(include={"id", "title", "reason", "guidance"}),
            "badge": _badge(method),
            "references": len(method.references),
            "idle": method.status != "running" and not asked,
            "next": TITLES[method.next] if method.next else None,
            "until": [method.next, "paper" if "pilot" in method.done else "pilot"],
            "steps": [
                {"name": step.name, "title": step.title, "state": _state(method, step), "comments": len(step.comments)}
                for step in steps
            ],
            "step": self._step(method, steps[STEPS.index(name)]) | {"curves": charts if name == trained else []},
        }

    def _step(self, method: Method, step: StepView) -> Page:
        page = asdict(step) | {"comments": [comment.model_dump(mode="json") for comment in step.comments]}
        if step.name == "concepts":
            for entry, concept in zip(page["entries"], method.concepts, strict=True):
                entry["formula"] = self.study._formula(concept.formula.strip("$ ")) if concept.formula else ""
        if step.name == "paper" and method.paper:
            page["files"] = []
            for format, label in _FORMATS.items():
                path = method.paper.removesuffix("pdf") + format
                current = _is_current(self.study.folder / path)
                page["files"].append({"format": format, "label": label, "path": path if current else False})
        return page

    def _static(self) -> str:
        return display.page("Methods", {"Methods": self.study.methods()}, "There is no method yet.")

    @action
    def _new(self, papers: list[str], idea: str, repositories: str, guidance: str) -> None:
        sources = [line for line in repositories.splitlines() if line.strip()]
        made = self.study.new_method(*papers, idea=idea, repositories=sources, guidance=guidance)
        self.current = made.id
        self.step = ""

    @action
    def _advance(self, id: str, until: str) -> None:
        self._need_model_for(until)
        self._submit("run_method", id, until=until)
        self.step = ""

    @action
    def _redo(self, id: str, step: str) -> None:
        self._need_model_for(step)
        self._submit("run_method", id, redo=step)

    @action
    def _comment(self, id: str, step: str, text: str) -> None:
        self.study.comment_on_method(id, step, text, author=self.author)

    @action
    def _write(self, id: str, format: str) -> None:
        self._submit("write_paper", id, format=format)

    def _need_model_for(self, step: str) -> None:
        if step != "repositories":
            self._need_model("planner")


def _step_reached(method: Method) -> StepName:
    """The step that is under way or stopped, or else the last that was done."""
    if method.status == "waiting" and not method.reason:
        return method.done[-1] if method.done else STEPS[0]
    return method.next or STEPS[-1]


def _is_current(paper: Path) -> bool:
    """Whether the paper has been typeset in this format since its text last changed."""
    text = paper.with_name("manuscript.json")
    return paper.exists() and (not text.exists() or paper.stat().st_mtime >= text.stat().st_mtime)


def _badge(method: Method) -> Page:
    pilot = method.status == "waiting" and method.next == "full" and not method.reason
    return {"text": "awaits approval" if pilot else method.status, "tone": _TONES[method.status]}


def _state(method: Method, step: StepView) -> str:
    if step.name != method.next:
        return "done" if step.done else "later"
    return {"running": "busy", "waiting": "yours"}.get(method.status, "stopped")
