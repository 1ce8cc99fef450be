"""The view of searches: each attempt as it is raced, the comments to the model, and the confirmed result."""

from dataclasses import asdict
from pathlib import Path
from typing import Any, ClassVar, get_args

from traitlets import Dict, Int, Unicode, observe

from ascientist.errors import InputError
from ascientist.lab.figures import metric_title
from ascientist.records import diffs, display
from ascientist.records.improving import result_words, search_words
from ascientist.records.improving.course import course
from ascientist.records.improving.search import Change, Search, SearchStage
from ascientist.records.runs import check_words
from ascientist.records.runs.run import Run
from ascientist.text import count, printable, shorten, typed
from ascientist.ui import results
from ascientist.ui.forms import amount
from ascientist.ui.view import Page, View, action

_STAGES = {"measuring": "Measure", "searching": "Race changes", "pruning": "Prune", "confirming": "Final run"}
_LONGEST_DIFF = 100_000  # characters; the record has the rest


class SearchMonitor(View):
    """Starts and follows the searches of `improve` in `study`, also those that were started in a terminal.

    The trait `current` is the id of the search in view.
    """

    _name = "searches"
    _watches: ClassVar = {"runs", "operations", "settings"}

    current = Unicode(None, allow_none=True, help="The id of the search in view.").tag(sync=True)
    _chosen = Int(None, allow_none=True).tag(sync=True)  # the attempt in view; None follows the search
    # The plot and the list of attempts. They are apart from the page, which changes every second.
    _course = Dict().tag(sync=True)

    def __init__(self, *arguments: Any, **traits: Any) -> None:
        self._searches: dict[str, Search] = {}
        self._stamps: dict[str, object] = {}
        self._awaited: str | None = None  # the job whose search is to be shown when it appears
        self._is_behind = False
        super().__init__(*arguments, **traits)

    @observe("current")
    def _forget_the_attempt(self, _: object) -> None:
        self._chosen = None

    @observe("_chosen")
    def _show_the_attempt(self, _: object) -> None:
        super()._show()  # which leaves the course as it is

    def _follow(self, changed: set[str]) -> None:
        if not self._awake:
            return
        self._read()
        job = self._now.operations.get(self._awaited or "")
        if job and job.subject in self._searches:
            self._awaited = None
            self.current = job.subject
        elif self.current not in self._searches:
            self.current = next(reversed(self._searches), None)

    def _read(self) -> None:
        """Reads each search that has changed. A long one has megabytes of diffs, so the others are kept."""
        stamps = self.study._search_stamps()
        if stamps == self._stamps:
            return
        self._searches = {
            id: self._searches[id] if stamp == self._stamps.get(id) else self.study._search(id)
            for id, stamp in stamps.items()
        }
        self._stamps, self._is_behind = stamps, True

    def _stale(self) -> bool:
        shown = self._page.get("search")
        if self._is_behind or not shown:
            return self._is_behind
        return bool(shown["report"] != self._report(self._searches[shown["id"]]))

    def _run_of(self, search: Search) -> Run | None:
        return self._now.runs.get(search.run or "")

    def _show(self) -> None:
        if not self._awake:
            return
        with self._feed.lock, self.hold_sync():
            search = self._searches.get(self.current or "")
            self._course = _course(search, self._run_of(search)) if search else {}
            super()._show()
            self._is_behind = False

    def _make_page(self) -> Page:
        rows = [
            {"id": id, "title": search.goal.name, "badge": _badge(search, self._run_of(search))}
            for id, search in reversed(self._searches.items())
        ]
        search = self._searches.get(self.current or "")
        return {"rows": rows, "search": self._detail(search, self._run_of(search)) if search else None}

    def _detail(self, search: Search, run: Run | None) -> Page:
        asked = any(job.live and search.id in job.arguments for job in self._now.operations.values())
        change = self._change_in_view(search)
        return {
            **search.model_dump(mode="json", include={"id", "status", "activity", "started", "notices", "ending"}),
            "proposer": search.proposer,
            "question": search_words.question(search),
            "command": search.goal.command,
            "badge": _badge(search, run),
            "steps": _steps(search),
            "idle": search.status != "running" and not asked,
            "figures": {
                "Attempts": f"{len(search.changes):,}",
                "Time": result_words.duration(search.seconds),
                "Spent": _spent(search),
            },
            "answer": result_words.answer_in_parts(search, run),
            "final": self._final(search, run) if run else None,
            "report": self._report(search),
            "noise": search_words.noise(search),
            "attempt": _attempt(search, change) if change else None,
            "follows": self._chosen is None,
            "can_comment": search.takes_comments,
            "comments": [
                comment.model_dump(mode="json") | {"read": place < search.comments_read}
                for place, comment in enumerate(search.comments)
            ],
        }

    def _change_in_view(self, search: Search) -> Change | None:
        """The one that was chosen, or else the latest, or in the end the last of the result."""
        if self._chosen is not None and 1 <= self._chosen <= len(search.changes):
            return search.change(self._chosen)
        if search.stage == "done" and search.best:
            return search.change(search.best[-1])
        return search.changes[-1] if search.changes else None

    def _final(self, search: Search, run: Run) -> Page:
        is_a_finding = run.status == "completed" and run.stage == "full"
        return {
            "id": run.id,
            "is_a_finding": is_a_finding,
            "tone": "bad" if run.blocked or run.status == "failed" else "good" if run.established else "plain",
            "establishment": check_words.establishment(run.confirmed, run.checks) if run.confirmed else "",
            "flags": [
                flag.model_dump(include={"severity", "message"})
                for flag in run.flags
                if is_a_finding and flag.severity != "note"
            ],
            "apply": result_words.apply_command(search, run, self.study.folder),
            "commit_first": result_words.commit_first(search),
        }

    def _report(self, search: Search) -> str | None:
        """Its path, unless a challenge or a veto has since rewritten the run's report, and so may have outdated it."""
        path = f"searches/{search.id}/report.html"
        written = _written(self.study.folder / path)
        if not written or (search.run and _written(self.study.folder / "runs" / search.run / "report.html") > written):
            return None
        return path

    def _static(self) -> str:
        cards = [search._repr_html_() for search in reversed(self._searches.values())]
        return "<hr>".join(cards) or display.page("Searches", {}, "There is no search yet.")

    @action
    def _start(
        self,
        folder: str,
        command: str,
        metric: str,
        lower: bool,
        edit: str,
        budget: str,
        hours: str,
        simulation: bool = False,
    ) -> None:
        source = Path(typed(folder, "folder")).expanduser().resolve()
        if not source.exists():
            raise InputError(f"There is no folder {source}. Give its whole path.")
        arguments = [typed(command, "command"), typed(metric, "metric")]
        limits = {"budget_usd": amount(budget, "budget"), "hours": amount(hours, "time")}
        patterns = _patterns(edit)
        design = {"design": "simulation"} if simulation else {}
        self._need_model("builder")
        self._awaited = self._submit("improve", source, *arguments, lower=lower, edit=patterns, **limits, **design)

    @action
    def _resume(self, id: str) -> None:
        self._submit("resume", id)

    @action
    def _comment(self, id: str, text: str) -> None:
        self.study.comment_on_search(id, text, author=self.author)

    @action
    def _write_report(self, id: str) -> None:
        self._submit("report", id)


def _written(path: Path) -> int:
    return path.stat().st_mtime_ns if path.exists() else 0


def _patterns(text: str) -> list[str]:
    return [line.strip() for line in text.splitlines() if line.strip()]


def _badge(search: Search, run: Run | None) -> Page:
    if search.status != "completed":
        return {"text": search.status, "tone": "busy" if search.status == "running" else "warn"}
    if run is None:
        return {"text": "no gain", "tone": "plain"}
    if run.confirmed or run.blocked or run.status != "completed":
        return results.badge(run)
    return {"text": "not confirmed", "tone": "plain"}


def _steps(search: Search) -> list[Page]:
    """Where no change has won, there is nothing to prune or to confirm."""
    reached = get_args(SearchStage).index(search.stage)
    names = list(_STAGES.values())
    if search.stage == "done" and not search.run:
        names = names[: 3 if any(change.won for change in search.changes) else 2]
    state = {"running": "busy", "waiting": "yours"}.get(search.status, "stopped")
    states = [*["done"] * reached, state, *["later"] * len(names)]
    return [{"name": name, "state": state} for name, state in zip(names, states, strict=False)]


def _spent(search: Search) -> str:
    usage = search.usage
    if not usage.unpriced_tokens:
        return results.dollars(usage.priced_usd)
    priced = f"{results.dollars(usage.priced_usd)} and " if usage.priced_usd else ""
    return f"{priced}{usage.unpriced_tokens:,} tokens"


def _course(search: Search, run: Run | None) -> Page:
    points, goal = course(search, run), search.goal
    return {
        "plot": asdict(points) if points else None,
        "title": metric_title(goal.metric, goal.better),
        "words": result_words.outcome_words(search, run),
        "caution": result_words.TOO_HOPEFUL,
        "rows": [
            {
                "number": each.number,
                "name": each.name,
                "outcome": each.outcome,
                "gain": result_words.signed_gain(each.gain),
            }
            for each in search.changes
        ],
    }


def _attempt(search: Search, change: Change) -> Page:
    facts = {}
    if change.gain:
        facts["In its race"] = f"{result_words.signed_gain(change.gain)}, from {count(change.runs, 'run')}"
    if change.gain_again:
        facts["Taken out again"] = f"{result_words.signed_gain(change.gain_again)}, on new seeds"
    if change.final_gain or (change.needed and search.stage == "done"):
        facts["In the final run"] = search_words.measured_gain(search, change)
    return {
        **change.model_dump(include={"number", "name", "outcome", "reason", "message"}),
        "origin": result_words.origin(change),
        "facts": list(facts.items()),
        "diff": diffs.of_unified(shorten(change.diff, _LONGEST_DIFF)),
        "output": printable(change.output),
    }
