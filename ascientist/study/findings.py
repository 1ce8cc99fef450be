"""What the runs found."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ascientist.records.display import Listing
from ascientist.records.findings.comparison import Comparison
from ascientist.records.findings.meta import Meta, StudyFinding
from ascientist.records.findings.plots import Plot
from ascientist.records.runs.exploration import Exploration
from ascientist.records.runs.finding import Analysis
from ascientist.records.runs.run import Batch, Run
from ascientist.store.explorations import is_exploration
from ascientist.store.searches import is_search
from ascientist.study.base import AnyPath, Base, as_path, persons_step


class Findings(Base):
    def report(self, id: str, *, format: str = "html") -> Path:
        """Writes the report of a run, an experiment's latest run, a search or an exploration, and returns its path.

        It rests on the evidence that the study keeps, whatever has become of the copies in the run's folder.
        """
        if is_search(id):
            from ascientist.workflow.discovery.improving import reporting

            return reporting.report(self._workspace(), id, format)
        if is_exploration(id):
            from ascientist.workflow.discovery.exploring import digest

            return digest.report(self._workspace(), id, format)
        from ascientist.workflow.findings.run_reports import report

        return report(self._workspace(), id, format)

    def findings(self) -> Listing[StudyFinding]:
        """Lists every full stage with a claim, and its false-discovery value `q` among them all.

        The list's `to_frame()` has the columns `run`, `experiment`, `title`, `outcome`, `confirmed`, `established`,
        `p`, `q`, `answer`, `headline` and `by_todays_rules`. Of the first claim it has `claim`, `metric`, `estimate`,
        `ci_low`, `ci_high` and `observations`.
        """
        from ascientist.workflow.findings.listing import list_findings

        return Listing(list_findings(self._workspace().store), StudyFinding)

    def meta(self, id: str) -> Meta:
        """Pools the runs of an experiment's latest version, and writes the page that the result's `report` names."""
        from ascientist.workflow.findings.meta_analysis import meta_analysis

        return meta_analysis(self._workspace().store, id)

    def compare(self, a: str, b: str) -> Comparison:
        """Sets two runs side by side: their plans, their code and their results. No test between them is made.

        An experiment's id stands for its latest run.
        """
        from ascientist.workflow.findings.comparing import compare

        return compare(self._workspace().store, a, b)

    def comment_on_finding(self, id: str, text: str, *, author: str | None = None) -> Run:
        """Adds a comment to a run's finding. Its report shows it, and `follow_up` reads it. See `Run.comments`."""
        from ascientist.workflow.findings.ratings import comment_on_finding

        return comment_on_finding(self._workspace().store, id, text, author)

    def ask(self, id: str, question: str, *, code: str | None = None, author: str | None = None) -> Exploration:
        """Answers a question with one cell, which a model writes and the sandbox runs on the DataFrame `trials`.

        The model is shown the plan and the columns' names and types, and no value. `code` is a cell of your own, and
        needs no model. A cell that fails comes back with its `error`; it raises nothing. The answer is exploratory,
        and changes no verdict or check. It is kept in `Run.explorations`, and in the run's explorations.ipynb.
        """
        from ascientist.workflow.findings.explorations import ask
        from ascientist.workflow.findings.ratings import completed_run
        from ascientist.workflow.runs.withholding import check_may_see_rows

        store = self._workspace().store
        check_may_see_rows(store, completed_run(store, id), None)
        return ask(self._workspace(), id, question, code, author)

    def _plots(self, run: Run) -> list[Plot]:
        from ascientist.workflow.findings.plots import plots_of

        return plots_of(self._workspace().store, run)

    def opinion(self, id: str) -> Run:
        """Has a model read the code of a run, or of an experiment's latest, against its plan. See `Run.opinion`."""
        from ascientist.workflow.runs.opinions import ask_opinion

        with self._operation("opinion", id) as workspace:
            return ask_opinion(workspace, id)

    def challenge(
        self, id: str, *, code: AnyPath | None = None, unrelated: bool = False, author: str | None = None
    ) -> Batch:
        """Has a model write fairer rivals of a supported finding, and runs them. See `Run.rivals` and `Run.checks`.

        `code` is a file with rivals of your own, each under `@lab.condition`, and needs no model. With `unrelated` they
        are other methods, whose win is only a note.
        """
        from ascientist.workflow.runs.challenge import challenge

        batch = challenge(self._workspace(), id, None if code is None else as_path(code), unrelated, author)
        self._followed_in_summaries(batch.runs[0])
        return batch

    @persons_step
    def answer(self, id: str, question: int, text: str, *, author: str | None = None) -> Run:
        """Answers the challenger's question of this number, from 1. If the fault is real, `veto` the finding."""
        from ascientist.workflow.runs.challenge import answer

        return self._followed_in_summaries(answer(self._workspace().store, id, question, text, author))

    @staticmethod
    def analyse(
        plan: Mapping[str, Any] | AnyPath,
        rows: Any,
        *,
        test_share: float = 0.0,
        decimal: str | None = None,
        **options: Any,
    ) -> Analysis:
        """Tests a plan's claims on your own table, as `ascientist.analyse` does. Nothing is stored."""
        from ascientist.workflow.findings.analysis import analyse

        return analyse(plan, rows, test_share=test_share, decimal=decimal, **options)
