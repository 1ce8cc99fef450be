"""A run's trials as data."""

from typing import TYPE_CHECKING

from ascientist.study.base import Base
from ascientist.workflow.context.run_status import latest_run

if TYPE_CHECKING:
    import pandas as pd

    from ascientist.workflow.findings.trials_view.browser import TrialBrowser


class Trials(Base):
    def trials(self, id: str, *, stage: str | None = None, knockouts: bool = False) -> "pd.DataFrame":
        """Returns the trials of a run, or of an experiment's latest, as a DataFrame.

        Its columns are `condition`, `seed`, each factor, a forecast's `origin`, and each metric. Items add `item`, and
        the columns of the design's `cluster` and `by`. A design of observations gives the rows that its claims were
        tested on.

        `stage` is "pilot" or "full", and otherwise the last that has a result; `attrs` says which run and stage it is.
        `knockouts` adds the treatments' trials with a mechanism off, and a column `without` that names it.
        """
        from ascientist.workflow.findings.trials import trial_frame
        from ascientist.workflow.runs.withholding import check_may_see_rows

        store = self._workspace().store
        run = latest_run(store, id)
        check_may_see_rows(store, run, stage)
        return trial_frame(store, run, stage, knockouts=knockouts)

    def _trial_browser(self, id: str, stage: str | None) -> "TrialBrowser":
        from ascientist.workflow.findings.trials_evidence import stage_evidence
        from ascientist.workflow.findings.trials_view.browser import TrialBrowser

        store = self._workspace().store
        return TrialBrowser(stage_evidence(store, latest_run(store, id), stage))
