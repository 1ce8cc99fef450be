"""The trial viewer as a widget of its own."""

from typing import Any, ClassVar

from traitlets import Any as AnyValue
from traitlets import observe, validate

from ascientist.study import StudyCore
from ascientist.ui import trial_html
from ascientist.ui.trial_pane import Browser, TrialPane
from ascientist.ui.view import Page


class TrialViewer(TrialPane):
    """The trials or items of one run's stage, and the conditions of any one side by side."""

    _name = "trials"
    _watches: ClassVar = {"runs"}

    current = AnyValue(None, help="The seed of the trial in view, or the item or row, as `Study.trials` has it.")

    def __init__(self, study: StudyCore, id: str, *, stage: str | None = None, **traits: Any) -> None:
        browser = study._trial_browser(id, stage)
        if (key := traits.pop("current", None)) is not None:
            browser.go_to(key)
        self._browser = browser
        super().__init__(study, _trials=browser.page(), current=browser.current, **traits)

    def _make_page(self) -> Page:
        return {"alone": True}

    def _show_trials(self, browser: Browser) -> None:
        super()._show_trials(browser)
        self.current = browser.current

    @validate("current")
    def _go_to(self, proposal: Any) -> object:
        assert self._browser
        if proposal.value != self._browser.current:
            self._browser.go_to(proposal.value)
            self._trials = self._browser.page()
        return self._browser.current

    @observe("current")
    def _turned(self, _: object) -> None:
        """Here `current` is one of the trials, so they stay open."""

    def _static(self) -> str:
        return trial_html.page(self._trials)

    def __repr__(self) -> str:
        return f"TrialViewer({self.study!r}, {self._trials.get('run')!r}, stage={self._trials.get('stage')!r})"
