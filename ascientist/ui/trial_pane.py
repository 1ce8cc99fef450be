"""The trial viewer as a part of any view.

A view extends `TrialPane` in place of `View`. Its front end imports `trialsButton` and `trialPane` from trial-pane.js:
the first opens a run's trials, and the second draws them, in place of the view's own content, while they are open.
"""

from typing import Any, Protocol

from traitlets import Dict, observe

from ascientist.errors import InputError
from ascientist.ui.view import Page, View, action


class Browser(Protocol):
    @property
    def current(self) -> object: ...

    def go_to(self, key: object) -> None: ...

    def change(self, position: int | None = None, **choices: Any) -> None: ...

    def page(self) -> Page: ...


class TrialPane(View):
    _trials = Dict().tag(sync=True)  # empty while none are open
    _browser: Browser | None = None

    def _show_trials(self, browser: Browser) -> None:
        self._trials = browser.page()
        self._browser = browser

    @action
    def _open_trials(self, id: str, stage: str | None = None, key: object = None) -> None:
        """`key` is the seed, item or row to begin with."""
        browser = self.study._trial_browser(id, stage)
        if key is not None:
            browser.go_to(key)
        self._show_trials(browser)

    @action
    def _browse_trials(self, **choices: Any) -> None:
        if self._browser is None:
            raise InputError("These trials are no longer open. Open them again.")
        self._browser.change(**choices)
        self._show_trials(self._browser)

    @action
    def _close_trials(self) -> None:
        self._browser, self._trials = None, {}

    @observe("current")
    def _turned(self, _: object) -> None:
        """The view has turned to another record, which the trials would hide."""
        self._close_trials()
