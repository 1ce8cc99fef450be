"""What all views share: a page made from the snapshot, the actions that a front end may ask for, and their jobs."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, ClassVar, TypeVar

from anywidget import AnyWidget
from traitlets import Bool, Dict, List, Unicode

from ascientist.errors import InputError, explain
from ascientist.records.work.registry import REGISTRY
from ascientist.records.work.snapshot import Snapshot
from ascientist.study import StudyCore
from ascientist.study.model_choice import ModelChoice
from ascientist.ui import front_end, jobs
from ascientist.ui.feed import feed_of

Page = dict[str, Any]
F = TypeVar("F", bound=Callable[..., Any])


def action(method: F) -> F:
    """Lets the front end call a method, by its name without the underscore."""
    method.is_action = True  # type: ignore[attr-defined]
    return method


class View(AnyWidget):
    _name: ClassVar[str]  # of its files in widgets/, and of its tab
    _watches: ClassVar[set[str]]  # the parts of the snapshot that its page shows

    author = Unicode(help="Whose comments and ratings these are.").tag(sync=True)
    _page = Dict().tag(sync=True)
    _jobs = List[Page]().tag(sync=True)
    _problem = Unicode().tag(sync=True)
    _place = Dict().tag(sync=True)
    _linked = Bool(False).tag(sync=True)

    def __init__(self, study: StudyCore, *, _within: Callable[[str, str | None], None] | None = None, **traits: Any):
        self._esm = front_end.module(f"{self._name}.js")
        self._css = front_end.styles()
        self.study = type(study)(study.folder, quiet=True)
        self._feed = feed_of(self.study)
        self._within = _within
        self._awake = False  # a tab that has never been opened makes no page
        self._missed: set[str] = set()  # changes that an error kept from the page
        self._submitted: set[str] = set()
        self._asked: dict[str, str] = {}
        self._answers: dict[str, Any] = {}
        self._notices: dict[str, list[str]] = {}
        place = {"study": self.study.folder.as_posix(), "home": Path.home().as_posix()}
        super().__init__(**{"author": study._signature(), **traits}, _place=place, _linked=_within is not None)
        self.on_msg(self._answer)
        self.observe(lambda _: self._show(), [name for name in self.keys if name[0] != "_" and name != "layout"])
        with self._feed.lock:
            self._awake = _within is None
            self._hear({*self._watches, "operations"})
            self._feed.add(self)

    @property
    def _now(self) -> Snapshot:
        return self._feed.now

    def _follow(self, changed: set[str]) -> None:
        """Brings the public traits up to date with the snapshot."""

    def _make_page(self) -> Page:
        raise NotImplementedError

    def _static(self) -> str:
        """The view as HTML, for where there is no kernel."""
        raise NotImplementedError

    def _stale(self) -> bool:
        """Whether something outside the snapshot has changed the page."""
        return False

    def _hear(self, changed: set[str]) -> None:
        changed = changed | self._missed
        try:
            with self.hold_sync():
                answered = self._take_answers()
                changed |= answered
                self._follow(changed)
                if "operations" in changed:
                    self._jobs = jobs.lines(self._now, self._name, self._submitted)
                if changed & self._watches or answered or self._stale():
                    self._show()
            self._missed, problems = set(), []
        except Exception as error:  # in the feed's thread, nobody would see it
            self._missed, problems = changed, [explain(error)]
        if not self._within and self._feed.problem not in problems:  # else the workbench shows it
            problems.append(self._feed.problem)
        self._problem = "\n".join(filter(None, problems))

    def _show(self) -> None:
        if self._awake:
            with self._feed.lock:
                self._page = self._make_page()

    def _wake(self) -> None:
        if not self._awake:
            self._awake = True
            self._hear(self._watches)

    def _answer(self, _: object, message: Any, buffers: list[memoryview]) -> None:
        reply = {"call": message.get("call")}
        try:
            method: Any = getattr(self, f"_{message.get('action')}", None)
            if not getattr(method, "is_action", False):
                raise InputError("This page is older than its kernel. Run the cell again.")
            reply["value"] = method(*buffers, **message.get("values", {}))
        except Exception as error:
            reply["error"] = explain(error)
        self._feed.refresh()
        self.send(reply)

    def _submit(self, task: str, *arguments: Any, **options: Any) -> str:
        job = self.study.submit(task, *arguments, **options)
        self._submitted.add(job.id)
        return job.id

    def _ask(self, task: str, *arguments: Any, **options: Any) -> None:
        """Submits a job whose result goes to `_answers`, under the task's name."""
        self._answers.pop(task, None)
        self._asked[task] = self._submit(task, *arguments, **options)

    def _take_answers(self) -> set[str]:
        answered = set()
        for task, id in list(self._asked.items()):
            job = self._now.operations.get(id)
            if job and not job.live:
                del self._asked[task]
                if job.status == "completed" and job.result is not None:
                    self._answers[task] = job.result
                    self._notices[task] = job.notices
                    self.study._clear(id)
                answered.add(task)
        return answered

    def _need_model(self, role: Any) -> None:
        model = self._now.settings.models.of(role)
        if not model:
            raise InputError(
                'This needs a model, and none is set. Give one under "Set-up" in the workbench, or in study.toml.'
            )
        if variable := ModelChoice.missing_key(self._now.settings, model):
            raise InputError(f'{model} needs its key. Give it under "Set-up" in the workbench, or in {variable}.')

    @action
    def _go(self, tab: str, id: str | None = None) -> None:
        if tab == self._name and id:
            self.set_trait("current", id)
        elif self._within:
            self._within(tab, id)

    @action
    def _cancel(self, id: str) -> None:
        self.study.cancel(id, wait=False)

    @action
    def _clear_job(self, id: str) -> None:
        self.study._clear(id)

    @action
    def _clear_jobs(self, ids: list[str]) -> None:
        for id in ids:
            self.study._clear(id)

    @action
    def _retry_job(self, id: str) -> None:
        job = self.study._clear(id)
        start = self._ask if REGISTRY[job.task].question else self._submit
        # An agreement was given for the model that was named then, which may have changed.
        options = {name: value for name, value in job.options.items() if name != "agreed"}
        with self.study._acting_as(job.agent):  # trying again approves nothing
            start(job.task, *job.arguments, **options)

    def _repr_mimebundle_(self, **options: Any) -> Any:
        self._wake()
        data, metadata = super()._repr_mimebundle_(**options) or ({}, {})
        return data | {"text/plain": repr(self), "text/html": self._static()}, metadata

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self.study!r})"

    def close(self) -> None:
        if feed := getattr(self, "_feed", None):
            feed.remove(self)
        super().close()
