"""The trial viewer as a widget of its own."""

from typing import Any, ClassVar

from traitlets import Any as AnyValue
from traitlets import observe, validate

from ascientist.errors import InputError
from ascientist.records import display
from ascientist.study import StudyCore
from ascientist.ui import trial_html
from ascientist.ui.trial_pane import Browser, TrialPane
from ascientist.ui.view import Page


class TrialViewer(TrialPane):
    """Lists the trials or items of one stage, and shows the conditions of any one side by side.

    `id` is a run of `study`, or an experiment for its latest run. With no `id` it shows the study's latest run that has
    a result, as soon as there is one. `stage` is "pilot" or "full", and otherwise the last that has a result.

    The trait `current` is the seed, item or row in view, as `Study.trials` has it.

    An item's columns and a test row's features are read from the data set, and are left out if that has changed since
    the run. Long texts and long lists of model calls are cut short.
    """

    _name = "trials"
    _watches: ClassVar = {"runs"}

    current = AnyValue(None, help="The seed of the trial in view, or the item or row, as `Study.trials` has it.")

    def __init__(self, study: StudyCore, id: str | None = None, *, stage: str | None = None, **traits: Any) -> None:
        self._stage = stage
        key = traits.pop("current", None)
        if id is not None:
            self._browser = study._trial_browser(id, stage)
            traits |= {"_trials": self._browser.page(), "current": self._browser.current}
        super().__init__(study, **traits)
        if key is not None:
            self.current = key

    def _follow(self, changed: set[str]) -> None:
        if self._browser is None and "runs" in changed:
            judged = [run.id for run in self._now.runs.values() if run.results]
            if judged:
                self._open_trials(judged[-1], self._stage)

    def _make_page(self) -> Page:
        return {"alone": True}

    def _show_trials(self, browser: Browser) -> None:
        super()._show_trials(browser)
        self.current = browser.current

    @validate("current")
    def _go_to(self, proposal: Any) -> object:
        if self._browser is None:
            raise InputError("No run of this study has trials yet. Run an experiment first.")
        if proposal.value != self._browser.current:
            self._browser.go_to(proposal.value)
            self._trials = self._browser.page()
        return self._browser.current

    @observe("current")
    def _turned(self, _: object) -> None:
        """Here `current` is one of the trials, so they stay open."""

    def _static(self) -> str:
        return trial_html.page(self._trials) if self._trials else display.page("Trials", {}, "No run has trials yet.")
