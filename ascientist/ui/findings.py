"""The view of findings: every estimate in one plot, and the researcher's judgement of each."""

from typing import Any, ClassVar, get_args

from traitlets import Bool, List, Unicode, observe

from ascientist.errors import AscientistError
from ascientist.records import display
from ascientist.records.runs import check_words, design_words
from ascientist.records.runs.exploration import EXPLORATORY, NOTEBOOK
from ascientist.records.runs.rating import Novelty, Soundness
from ascientist.records.runs.run import Run
from ascientist.text import count, typed
from ascientist.ui import challenges, comparisons, results
from ascientist.ui.trial_pane import TrialPane
from ascientist.ui.view import Page, action

_MOST_TO_COMPARE_WITH = 200


class FindingsBoard(TrialPane):
    """Shows the findings of `study` in one plot, and each with its answer, checks and rivals.

    Its traits are:

    - `current`: the id of the run whose finding is in view.
    - `pilots`: whether runs that have only a pilot are shown too. It starts as True.
    - `compared`: the id of a run that is shown beside the current one. Turning to another run clears it.
    - `confirmed`, read-only: the ids of the runs whose finding is confirmed.
    """

    _name = "findings"
    _watches: ClassVar = {"runs", "operations", "settings"}

    current = Unicode(None, allow_none=True, help="The id of the run whose finding is in view.").tag(sync=True)
    pilots = Bool(True, help="Whether runs that have only a pilot are shown.").tag(sync=True)
    compared = Unicode(None, allow_none=True, help="The id of a run that is shown beside it.").tag(sync=True)
    confirmed = List(Unicode(), read_only=True, help="The ids of the runs whose finding is confirmed.")

    _q_cache: tuple[object, dict[str, float]] = (None, {})  # the findings last seen, and their false-discovery rates
    _plots_cache: tuple[object, Page] = (None, {})  # the result last in view, and its plots

    @observe("current")
    def _end_comparison(self, change: Any) -> None:
        if change.old is not None:
            self.compared = None

    def _findings(self) -> dict[str, Run]:
        """The completed runs to show: full stages before pilots, and the newest first."""
        done = [run for run in reversed(self._now.runs.values()) if run.status == "completed"]
        ordered = sorted(done, key=lambda run: run.stage != "full")
        return {run.id: run for run in ordered if self.pilots or run.stage == "full"}

    def _follow(self, changed: set[str]) -> None:
        if "runs" in changed:
            self.set_trait("confirmed", [run.id for run in self._now.runs.values() if run.confirmed])
            findings = self._findings()
            if self.current not in findings:
                self.current = next(iter(findings), None)

    def _make_page(self) -> Page:
        findings = self._findings()
        current, compared = self.current or "", self.compared or ""
        is_paired = current in findings and compared in self._now.runs.keys() - {current}
        return {
            "comparison": comparisons.page(self.study, self._now, current, compared) if is_paired else None,
            "rows": [_row(run) for run in findings.values()],
            "finding": self._detail(findings[self.current]) if self.current in findings else None,
            "any": any(run.status == "completed" for run in self._now.runs.values()),
            "rubric": {"soundness": get_args(Soundness), "novelty": get_args(Novelty)},
        }

    def _detail(self, run: Run) -> Page:
        return {
            **_row(run),
            **run.model_dump(include={"notebook", "experiment"}),
            "bundle": _bundle(run) if (self.study.folder / _bundle(run)).exists() else None,
            "hypothesis": run.plan.hypothesis,
            "trials_noun": design_words.trial_noun(run.plan) if run.plan.conditions else "row",
            "result": results.result(run),
            "checks": challenges.checks(run),
            "challenge": challenges.challenge(self.study, run, self._now),
            "curves": challenges.curves(self.study, run),
            "context": self._context(run),
            "ratings": [rating.model_dump(mode="json") for rating in run.reviews],
            "comments": [comment.model_dump(mode="json") for comment in run.comments],
            "explorations": self._explorations(run),
            "others": self._others(run),
            **self._plots(run),
        }

    def _plots(self, run: Run) -> Page:
        """They are read from the run's trials, and so only when another result comes into view."""
        key = run.id, len(run.results)
        if key != self._plots_cache[0]:
            try:
                self._plots_cache = key, {"plots": [plot.model_dump(mode="json") for plot in self.study._plots(run)]}
            except AscientistError as error:
                return {"plots": [], "plots_problem": str(error)}
        return self._plots_cache[1]

    def _explorations(self, run: Run) -> Page:
        asking = [job.call.arguments for job in self._now.operations.values() if job.live and job.task == "ask"]
        notebook = f"runs/{run.id}/{NOTEBOOK}"
        return {
            "answers": [each.model_dump(mode="json") | {"origin": each.origin()} for each in run.explorations],
            "waiting": [arguments[1] for arguments in asking if arguments[:1] == [run.id] and len(arguments) > 1],
            "notebook": notebook if (self.study.folder / notebook).exists() else None,
            "meaning": EXPLORATORY,
        }

    def _others(self, run: Run) -> list[Page]:
        """The runs that it can be compared with: those of its own experiment first, and the newest first."""
        others = [other for other in reversed(self._now.runs.values()) if other.id != run.id]
        others.sort(key=lambda other: other.experiment != run.experiment)
        return [{"id": each.id, "label": f"{each.id}: {each.plan.title}"} for each in others[:_MOST_TO_COMPARE_WITH]]

    def _context(self, run: Run) -> Page:
        """The finding among the others."""
        q_values = self._q_values()
        page = f"experiments/{run.experiment}/meta.html"
        return {
            "q": f"{max(q_values[run.id], 0.001):.2g}" if run.confirmed and run.id in q_values else None,
            "findings": len(q_values),
            "runs": sum(other.experiment == run.experiment for other in self._now.runs.values()),
            "meta": page if (self.study.folder / page).exists() else None,
        }

    def _q_values(self) -> dict[str, float]:
        """Each finding's false-discovery rate, computed again only when the findings change."""
        full = [run for run in self._now.runs.values() if run.status == "completed" and run.stage == "full"]
        key = [(run.id, run.confirmed) for run in full]
        cached_key, q_values = self._q_cache
        if key != cached_key:
            q_values = {found.run: found.q for found in self.study.findings()} if len(full) > 1 else {}
            self._q_cache = key, q_values
        return q_values

    def _static(self) -> str:
        return display.page("Findings", {"Findings": list(self._findings().values())}, "No run has completed yet.")

    @action
    def _rate(self, id: str, **scales: str) -> None:
        self.study.rate_finding(id, **scales, author=self.author)

    @action
    def _veto(self, id: str, reason: str | None) -> None:
        self.study.veto(id, reason, author=self.author)

    @action
    def _comment(self, id: str, text: str) -> None:
        self.study.comment_on_finding(id, text, author=self.author)

    @action
    def _ask_question(self, id: str, question: str, code: str | None = None) -> None:
        if code is None:
            self._need_model("builder")
        self._submit("ask", id, typed(question, "question"), code=code, author=self.author)

    @action
    def _challenge(self, id: str) -> None:
        """Rivals that a stopped challenge left waiting need no model to write them, and nor does a curve."""
        run = self._now.runs[id]
        needs_a_curve = not run.curves and self.study._can_have_curves(run)
        if not (needs_a_curve or any(rival.outcome == "waiting" for rival in run.rivals)):
            self._need_model(self._now.settings.models.reviewing_role())
        self._submit("challenge", id)

    @action
    def _answer_question(self, id: str, number: int, text: str) -> None:
        self.study.answer(id, number, text, author=self.author)

    @action
    def _follow_up(self, id: str) -> None:
        self._need_model("ideator")
        self._submit("follow_up", id)

    @action
    def _pool(self, id: str) -> None:
        self._submit("meta", id)

    @action
    def _export(self, id: str) -> None:
        self._submit("export", id, self.study.folder / _bundle(self._now.runs[id]))

    @action
    def _by_setting(self, id: str) -> list[Page]:
        return results.by_setting(self.study, id)

    @action
    def _write_report(self, id: str) -> None:
        self._submit("report", id)


def _row(run: Run) -> Page:
    pilot = run.stage != "full" and not run.blocked
    return {
        "id": run.id,
        "title": run.plan.title,
        "badge": {"text": "pilot only", "tone": "warn"} if pilot else results.badge(run),
        "marks": _marks(run),
        "pilot": run.stage != "full",
        "claims": results.claims(run),
        "flags": [flag.message for flag in run.flags if flag.severity != "note" and flag.check != "rival"],
        "report": run.report,
    }


def _marks(run: Run) -> list[Page]:
    """The badges that qualify its own."""
    marks = []
    if run.result and run.result.simulated:
        marks.append({"text": "simulated data", "tone": "plain"})
    if unanswered := check_words.open_questions(run.questions):
        marks.append({"text": count(len(unanswered), "open question"), "tone": "warn"})
    if run.confirmed and not run.established:
        marks.append({"text": "not established", "tone": "warn"})
    return marks


def _bundle(run: Run) -> str:
    return f"{run.id}-{run.stage}.zip"
