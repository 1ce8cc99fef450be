"""The view of runs: how far each is, what was repaired, and the researcher's controls."""

from typing import ClassVar

from traitlets import List, Unicode

from ascientist.records import display
from ascientist.records.plans.plan import STAGE_WORDS
from ascientist.records.runs import design_words
from ascientist.records.runs.run import Run
from ascientist.ui import curves, diffs, results
from ascientist.ui.trial_pane import TrialPane
from ascientist.ui.view import Page, action


class RunMonitor(TrialPane):
    """Follows the runs of `study`, with controls to hint, cancel, resume and approve the full stage.

    The trait `current` is the id of the run in view. `running` is read-only, and has the ids of the runs under way.
    """

    _name = "runs"
    _watches: ClassVar = {"runs", "operations", "settings"}

    current = Unicode(None, allow_none=True, help="The id of the run in view.").tag(sync=True)
    running = List(Unicode(), read_only=True, help="The ids of the runs under way.")
    _expected: str | None = None

    def _expect(self, experiment: str) -> None:
        """Turns to the experiment's next run when that appears."""
        self._expected = experiment

    def _follow(self, changed: set[str]) -> None:
        if "runs" not in changed:
            return
        runs = self._now.runs
        started = [run for run in runs.values() if run.status == "running" and run.id not in self.running]
        self.set_trait("running", [run.id for run in runs.values() if run.status == "running"])
        if awaited := [run for run in started if run.experiment == self._expected]:
            self.current, self._expected = awaited[-1].id, None
        elif self.current not in runs:
            self.current = next(reversed(runs), None)

    def _stale(self) -> bool:
        shown = self._page.get("run") or {}
        return shown.get("status") == "running" and shown["curves"] != curves.charts(self.study.curves(shown["id"]))

    def _make_page(self) -> Page:
        runs = self._now.runs
        rows = [
            {"id": run.id, "title": run.plan.title, "badge": results.badge(run), "note": run.activity or run.experiment}
            for run in reversed(runs.values())
        ]
        return {"rows": rows, "run": self._detail(runs[self.current]) if self.current in runs else None}

    def _detail(self, run: Run) -> Page:
        asked = any(
            job.live and (run.id in job.arguments or job.task == "approve_packages")
            for job in self._now.operations.values()
        )
        idle = run.status != "running" and not asked
        limits = run.limits if run.status == "running" else self._now.settings.limits
        return {
            **run.model_dump(mode="json", include={"id", "experiment", "status", "activity", "reason", "started"}),
            **run.model_dump(mode="json", include={"notebook", "report", "trials_done", "machine"}),
            "author": run.code_author,
            "title": run.plan.title,
            "badge": results.badge(run),
            "steps": _steps(run),
            "iterations": [run.iterations, run.plans[-1].iterations_before + limits.iterations] if run.built else None,
            "spending": results.spending(run.usage, limits.run_usd, limits.run_tokens),
            "stage": STAGE_WORDS[run.stage],
            "trials": run.trials_run,
            "counted": f"{design_words.trial_noun(run.plan).capitalize()}s" if run.plan.conditions else None,
            "result": results.result(run) if run.status == "completed" else None,
            "approval": _approval(run) if run.status == "completed" and run.stage == "pilot" else None,
            "to_view": _to_view(run),
            "idle": idle,
            "proposed": run.proposed_packages if run.status != "running" else [],
            "can_resume": run.stopped or run.status == "failed",
            "code": run.status == "failed" and not run.built,
            "can_hint": run.built and run.stage != "full",
            "hints": [hint.model_dump(mode="json") | {"read": n < run.hints_read} for n, hint in enumerate(run.hints)],
            "history": _history(run),
            "curves": curves.charts(self.study.curves(run.id)),
        }

    def _static(self) -> str:
        return display.page("Runs", {"Runs": list(self._now.runs.values())}, "Nothing has been run yet.")

    @action
    def _approve(self, id: str) -> None:
        if self._now.runs[id].request:  # so that the agent's whole work goes on, and not only this run
            self.study.approve(id, author=self.author)
        else:
            self._submit("run", id, stage="full")

    @action
    def _take_advice(self, id: str) -> None:
        """More trials are approved with the same click. A plan that the planner revises waits after its new pilot."""
        if self._now.runs[id].advised_trials:
            self._submit("run", id, stage="full", take_advice=True)
        else:
            self._need_model("planner")
            self._submit("run", id, take_advice=True)

    @action
    def _resume(self, id: str) -> None:
        if not self._now.runs[id].passed and self._now.runs[id].built:
            self._need_model("builder")
        self._submit("resume", id)

    @action
    def _run_again(self, id: str) -> None:
        """A new run, of the experiment's files as they now are."""
        self._submit("run", experiment := self._now.runs[id].experiment)
        self._expect(experiment)

    @action
    def _hint(self, id: str, text: str) -> None:
        """A builder that is not at work is set to work, since that is what a hint is for."""
        self._need_model("builder")
        if self.study.hint(id, text, author=self.author).status != "running" or self._now.runs[id].stopped:
            self._submit("resume", id)

    @action
    def _install(self, id: str) -> None:
        self._submit("approve_packages", *self._now.runs[id].proposed_packages)

    @action
    def _by_setting(self, id: str) -> list[Page]:
        return results.by_setting(self.study, id)

    @action
    def _scratch(self, id: str) -> str:
        return self.study.scratch_notebook(id).relative_to(self.study.folder).as_posix()

    @action
    def _write_report(self, id: str) -> None:
        self._submit("report", id)


def _steps(run: Run) -> list[Page]:
    names = ["Code", "Mini pilot", "Pilot", "Approval", "Full stage"]
    at = {"mini_pilot": 1, "pilot": 2, "full": 4}[run.stage] if run.versions else 0
    if run.status == "completed":
        at += 1
    state = {"running": "busy", "completed": "yours"}.get(run.status, "stopped")
    states = [*["done"] * at, state, *["later"] * len(names)]
    return [{"name": name, "state": state} for name, state in zip(names, states, strict=False)]


def _to_view(run: Run) -> str | None:
    """The words on the button that opens its trials."""
    if not run.results:
        return None
    noun = design_words.trial_noun(run.plan) if run.plan.conditions else "row"
    return f"View the pilot's {noun}s" if run.results[-1].stage == "pilot" else f"View the {noun}s"


def _approval(run: Run) -> Page:
    plan, closing = run.plan, run.attempts[-1].closing
    data = design_words.full_stage_data(plan, run.flags, bool(closing and closing.resampled))
    work = f"runs this code, frozen, for {design_words.size(plan, 'full')}" if plan.conditions else "tests the claims"
    if data not in work:
        work += f" on {data}"
    look = " That counts as a look at them." if design_words.seals(plan) else ""
    return {
        "text": f"The full stage {work}.{look}{_pace(run)} If you have edited its plan, the run follows that.",
        "blocked": run.blocked,
        "advice": _advice(run),
    }


def _pace(run: Run) -> str:
    """Says how long the full stage may take, where the pilot shows that."""
    full, pilot = run.plan.stages.full, run.plan.stages.pilot
    if full.params != pilot.params or not full.count or not run.plan.conditions:
        return ""
    seconds = run.attempts[-1].seconds * full.count / pilot.count
    time = f"{seconds:.0f} seconds" if seconds < 120 else f"{seconds / 60:.0f} minutes"
    return f" At the pilot's pace that takes up to {time}."


def _advice(run: Run) -> str | None:
    """The words on the button that takes the pilot's advice."""
    if run.blocked or not run.result:
        return None
    if run.result.needs_another_task and run.built:
        return "Send it back to the planner"
    return f"Approve with {design_words.size(run.plan, 'full', run.advised_trials)}" if run.advised_trials else None


def _history(run: Run) -> list[Page]:
    """Each version of the code with what came of it, the newest first."""
    first = "The first code" if run.built else f"The code of {run.agent}" if run.agent else "Your code"
    if run.versions and not run.versions[0].cells:
        first = "The plan, which needs no code"
    return [
        {
            "iteration": number,
            "title": first if number == 1 else f"Repair {number - 1}",
            "reason": version.reason if number > 1 else "",
            "cells": diffs.cells(run.versions[number - 2].cells if number > 1 else [], version.cells),
            "attempts": [
                attempt.model_dump(include={"seconds", "notebook", "problem", "detail"})
                | {"stage": STAGE_WORDS[attempt.stage]}
                for attempt in run.attempts
                if attempt.iteration == number
            ],
        }
        for number, version in reversed(list(enumerate(run.versions, 1)))
    ]
