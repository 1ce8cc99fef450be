"""The view of plans: read one, edit it, see what it may cost, and start it."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, ClassVar

from traitlets import Unicode

from ascientist.errors import AscientistError
from ascientist.lab.factors import level_text
from ascientist.records import display
from ascientist.records.plans.plan import STAGE_WORDS, STAGES, Plan
from ascientist.records.runs import design_words
from ascientist.study.model_choice import ModelChoice
from ascientist.ui import results
from ascientist.ui.table_files import is_a_table
from ascientist.ui.uploads import DropTarget
from ascientist.ui.view import Page, action

_MOST_WAITING = 30


class PlanEditor(DropTarget):
    """Shows and edits the plans of `study`, with the likely cost of each, and starts their pilots.

    The trait `current` is the id of the experiment in view.
    """

    _name = "plans"
    _watches: ClassVar = {"experiments", "ideas", "runs", "operations", "settings", "usage"}

    current = Unicode(None, allow_none=True, help="The id of the experiment in view.").tag(sync=True)
    _on_start: Callable[[str], None] | None = None
    _state_when_read: Any = None
    _page_from_files: Page

    def _follow(self, changed: set[str]) -> None:
        if "experiments" in changed and self.current not in self._now.experiments:
            self.current = next(reversed(self._now.experiments), None)

    def _make_page(self) -> Page:
        now = self._now
        latest = {run.experiment: run for run in now.runs.values()}
        planned = {experiment.idea for experiment in now.experiments.values()}
        planning = {
            job.arguments[0] for job in now.operations.values() if job.live and job.task == "plan" and job.arguments
        }
        waiting = [idea for idea in now.ideas.values() if idea.selected and idea.id not in planned and not idea.pattern]
        return {
            "rows": [
                {
                    "id": id,
                    "title": experiment.title,
                    "note": f"from {experiment.idea}" if experiment.idea else None,
                    "badge": results.badge(latest[id]) if id in latest else {"text": "not run", "tone": "plain"},
                }
                for id, experiment in reversed(now.experiments.items())
            ],
            "waiting": [
                {"id": idea.id, "name": idea.name, "planning": idea.id in planning} for idea in waiting[:_MOST_WAITING]
            ],
            "more_waiting": max(0, len(waiting) - _MOST_WAITING),
            "experiment": self._detail(self.current) if self.current in now.experiments else None,
        }

    def _file(self, name: str) -> Path:
        return self.study.folder / "experiments" / str(self.current) / name

    def _state(self) -> Any:
        """All that reading and pricing the plan depends on. Its files may be edited anywhere."""
        plan = self._file("plan.yaml")
        ended = sum(run.status != "running" for run in self._now.runs.values())
        changed = plan.stat().st_mtime_ns if plan.exists() else None
        return self.current, changed, self._file("experiment.py").exists(), self._now.settings, ended

    def _stale(self) -> bool:
        return self._awake and self.current in self._now.experiments and self._state() != self._state_when_read

    def _detail(self, id: str) -> Page:
        state = self._state()
        if state != self._state_when_read:
            self._page_from_files = self._from_files(id)
            self._state_when_read = state
        now, limits = self._now, self._now.settings.limits
        idea = now.ideas.get(now.experiments[id].idea or "")
        return {
            **now.experiments[id].model_dump(),
            **self._page_from_files,
            "exploration": idea.pattern.exploration if idea and idea.pattern else None,
            "scratch": f"experiments/{id}/scratch.ipynb" if self._file("scratch.ipynb").exists() else None,
            "saved": self._notices["save_notebook"] if self._answers.get("save_notebook") == id else [],
            "runs": [{"id": run.id, "badge": results.badge(run)} for run in now.runs.values() if run.experiment == id],
            "study_spent": results.spending(now.usage, limits.study_usd, limits.study_tokens)["text"],
        }

    def _from_files(self, id: str) -> Page:
        code = self._file("experiment.py").exists()
        page: Page = {"code": code, "cost": self._cost(id, code)}
        try:
            file = self.study.read_plan(id)
        except AscientistError as error:
            return page | {"text": "", "plan": None, "faults": [{"line": 0, "message": str(error)}]}
        plan = _readable(file.plan) if file.plan else None
        if file.plan and not (code or file.plan.needs_code):
            page |= {"needs_no_code": True, "cost": self._cost(id, own_code=True)}
        return page | file.model_dump(include={"text", "faults"}) | {"plan": plan}

    def _cost(self, id: str, own_code: bool) -> Page:
        estimate = self.study.estimate(id)
        limits = self._now.settings.limits
        if own_code and not any(estimate.tokens):
            return {"likely": "Nothing", "basis": f"{estimate.basis.capitalize()}."}
        if estimate.cost_usd == (0, 0):
            tries = f" Tuning takes {estimate.tries:,} tries." if estimate.tries else ""
            free = "The recording" if ModelChoice.is_recording(estimate.model) else estimate.model or "The model"
            return {"likely": "Nothing", "basis": f"{free} is free of charge.{tries}"}
        if estimate.cost_usd:
            likely = " to ".join(map(results.dollars, estimate.cost_usd))
            limit = f"${limits.run_usd:g}"
        else:
            likely = "{:,} to {:,} tokens".format(*estimate.tokens)
            limit = f"{limits.run_tokens:,} tokens"
        if own_code:
            return {"likely": likely, "basis": f"{estimate.basis.capitalize()}. A run stops at {limit}."}
        model = f"With {estimate.model}" if estimate.model else "No model is set yet. This is"
        return {"likely": likely, "basis": f"{model} {estimate.basis}. A run stops at {limit}."}

    def _static(self) -> str:
        return display.page("Plans", {"Experiments": list(self._now.experiments.values())}, "There are no plans yet.")

    @action
    def _check(self, text: str) -> list[Page]:
        return [fault.model_dump() for fault in self.study.check_plan(text).faults]

    @action
    def _save(self, id: str, text: str, base: str) -> None:
        self.study.save_plan(id, text, base=base)

    @action
    def _plan(self, ids: list[str]) -> None:
        self._need_model("planner")
        for id in ids:
            self._submit("plan", id)

    @action
    def _outline(self, idea: str | None = None) -> str:
        made = self.study.outline_plan(idea)
        self._feed.refresh()
        self.current = made.id
        return made.id

    @action
    def _scratch(self, id: str) -> str:
        path = self.study.scratch_notebook(id)
        self._answers.pop("save_notebook", None)
        self._show()
        return path.relative_to(self.study.folder).as_posix()

    @action
    def _save_notebook(self, id: str) -> None:
        self._ask("save_notebook", id)

    @action
    def _add_dropped(self, batch: str) -> None:
        """Adds each notebook, with the files dropped beside it that its code names. Else the drop is one experiment."""
        folder = self._dropped(batch)
        dropped = sorted(folder.iterdir())
        if all(path.is_file() and is_a_table(path) for path in dropped) and not self._pass_on_tables(dropped):
            return
        notebooks = [path for path in dropped if path.suffix.lower() == ".ipynb"]
        for path in notebooks or (dropped if len(dropped) == 1 else [folder]):
            self._submit("add_experiment", path)

    @action
    def _start(self, id: str, repeats: int) -> None:
        if not (self.study.folder / "experiments" / self._now.experiments[id].id / "experiment.py").exists():
            plan = self.study.read_plan(id).plan
            if plan is None or plan.needs_code:
                self._need_model("builder")
        self._submit("run", id, repeats=repeats)
        if self._on_start:
            self._on_start(id)


def _tuning(plan: Plan) -> list[list[str]]:
    """A row for each condition once any is tuned, so that one without a space stands out."""
    rows = []
    for name in plan.conditions if plan.tune else ():
        spaces = "; ".join(f"{key}: {space.in_words()}" for key, space in plan.tune.get(name, {}).items())
        if (claim := plan.objective(name)) and plan.tries(name):
            rows.append([name, f"{spaces}. {plan.tries(name)} tries, scored by {claim.metric}"])
        else:
            rows.append([name, f"{spaces}. Not tuned" if spaces else "Not tuned"])
    if plan.work == "unequal":
        rows.append(["work", "The plan declares that the sides get unequal work"])
    return rows


def _readable(plan: Plan) -> Page:
    def metric(name: str) -> str:
        spec = plan.metrics[name]
        low, high = spec.range or (None, None)
        ends = "".join(f" {word} {end:g}" for word, end in (("from", low), ("up to", high)) if end is not None)
        direction = f"{spec.better} is better"
        if spec.score:
            return f"{direction}; ascientist computes {spec.score} from the predictions"
        return f"{direction},{ends}" if ends else direction

    def stage(name: Any) -> str:
        params = ", ".join(f"{key} = {value}" for key, value in plan.stage(name).params.items())
        trials = design_words.size(plan, name)
        return f"{trials}; {params}" if params else trials

    return {
        **plan.model_dump(include={"hypothesis", "unit", "method", "limits"}),
        "claims": [{"statement": claim.statement(), "hypothesis": claim.hypothesis} for claim in plan.claims],
        "design": " ".join(design_words.design(plan)),
        "unit_title": "One observation" if plan.design.owned else "One trial",
        "tables": [
            ["Conditions", list(plan.conditions.items())],
            ["Tuning", _tuning(plan)],
            ["Factors", [[name, ", ".join(map(level_text, levels))] for name, levels in plan.factors.items()]],
            ["Mechanisms", list(plan.mechanisms.items())],
            ["Metrics", [[name, metric(name)] for name in plan.metrics]],
            ["Stages", [[STAGE_WORDS[name], stage(name)] for name in STAGES]],
            [
                "Needs",
                [
                    [key.replace("_", " "), ", ".join(getattr(plan, key))]
                    for key in ("codeblocks", "packages", "uses_model")
                    if getattr(plan, key)
                ],
            ],
        ],
    }
