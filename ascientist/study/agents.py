"""Working with a coding agent: its skill, its requests, and the record of what it does."""

import hashlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from ascientist.errors import AscientistError, AwaitsApproval, explain
from ascientist.records.plans.plan import Experiment
from ascientist.records.runs.run import Run
from ascientist.records.work.doing import Doing
from ascientist.records.work.operation import Operation
from ascientist.store import files
from ascientist.store.doings import note_doing
from ascientist.store.folder import CODE_FILE, PLAN_FILE, is_study
from ascientist.study.base import AnyPath, Base, as_path, persons_step
from ascientist.text import one_line
from ascientist.workflow.context.people import acting_agent
from ascientist.workflow.operations.awaiting import Standing, standing, wait_for

_LONGEST_DOING = 300


class Agents(Base):
    def install_skill(self, folder: AnyPath = ".agents/skills") -> Path:
        """Writes the skill that teaches a coding agent to use ascientist, and returns its folder inside `folder`."""
        from ascientist.workflow.setup.skill import install

        return install(self._workspace(), as_path(folder))

    @persons_step
    def approve(self, id: str, *, decline: str | None = None, author: str | None = None) -> Run:
        """Lets a coding agent's run open sealed rows, and has its work go on as a job.

        With `decline`, it refuses, and tells the agent that reason.
        """
        from ascientist.workflow.runs.approval import approve

        return approve(self._workspace(), id, decline, author)

    @contextmanager
    def _doing(self, text: str) -> Iterator[None]:
        """Records for the workbench what a coding agent does within it, and the error if that ends in one."""
        was_noted = self._note(text)
        try:
            yield
        except (AscientistError, OSError) as error:
            self._note(text, "It waits for approval." if isinstance(error, AwaitsApproval) else explain(error))
            raise
        if not was_noted:  # it may have started the study
            self._note(text)

    def _note(self, text: str, error: str = "") -> bool:
        if not (acting_agent() and is_study(self.folder)):
            return False
        text, error = (one_line(words)[:_LONGEST_DOING] for words in (text, error))
        note_doing(self.folder, Doing(agent=acting_agent(), text=text, error=error))
        return True

    def _as_shown(self, run: Run) -> Run:
        """For a coding agent, without what could quote a sealed row."""
        if not acting_agent():
            return run
        from ascientist.workflow.runs.withholding import as_shown

        return as_shown(self._workspace().store, run)

    def _why_it_ended(self, operation: Operation) -> str:
        if not acting_agent():
            return operation.reason or ""
        from ascientist.workflow.runs.withholding import why_it_ended

        store = self._workspace().store
        return why_it_ended(store, operation, standing(store, operation.id).run if operation.error else None)

    def _operation_as_shown(self, operation: Operation) -> Operation:
        """For a coding agent, without what could quote a sealed row, such as the answer of `ask`."""
        if not acting_agent():
            return operation
        return operation.model_copy(update={"reason": self._why_it_ended(operation) or None, "result": None})

    def _wait_for(self, id: str, seconds: float) -> Standing:
        return wait_for(self._workspace().store, id, seconds)

    def _add_texts(self, plan: str | None, code: str | None, replace: str | None) -> Experiment:
        from ascientist.workflow.plans.own_experiments import add_texts

        return add_texts(self._workspace(), plan, code, replace)

    def _lacks_code(self, id: str) -> bool:
        from ascientist.experiments.planning.plan_file import read_plan

        folder = self._workspace().store.experiment_folder(id)
        return not (folder / CODE_FILE).exists() and read_plan(folder / PLAN_FILE).needs_code

    def _kept_for_a_job(self, name: str, text: str) -> Path:
        """A file for a method that takes one. The same text has the same path, so that its job can be resumed."""
        digest = hashlib.sha256(text.encode(errors="replace")).hexdigest()[:16]
        return files.write(self._workspace().start_study().uploads / digest / name, text)

    def _guide(self, topic: str) -> str:
        from ascientist.workflow.setup.skill import page

        return page(self._workspace(), topic)
