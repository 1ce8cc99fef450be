"""From reference papers to a new method and its paper."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from ascientist.records.methods.method import Method
from ascientist.records.methods.task import TaskResult
from ascientist.store.methods import MethodFiles
from ascientist.store.training import Curve, read_curves
from ascientist.study.base import AnyPath, Base, as_path
from ascientist.workflow.methods.lifecycle import comment, new_method, run_method
from ascientist.workflow.operations.lifecycle import as_stored_paths


class MethodCommands(Base):
    def new_method(
        self,
        *papers: AnyPath,
        idea: str = "",
        repositories: Sequence[AnyPath] | None = None,
        data: Sequence[AnyPath] | None = None,
        guidance: str = "",
    ) -> Method:
        """Starts a method from these papers, or from all the study's. `idea` is an idea's id or the idea in words."""
        return new_method(self._workspace(), papers, idea, _paths(repositories), _paths(data), guidance)

    def run_method(
        self,
        id: str,
        *,
        until: str | None = None,
        redo: str | None = None,
        follow_ups: int = 1,
        repositories: Sequence[AnyPath] | None = None,
    ) -> Method:
        """Takes the steps that are left, up to the pilot or to `until`. `redo` goes back to a step, and takes it again.

        A method that is infeasible or fails comes back with that status and its reason; it raises nothing.
        """
        return run_method(self._workspace(), id, until, redo, follow_ups, _paths(repositories))

    def methods(self) -> list[Method]:
        """Lists the study's methods."""
        return MethodFiles(self._workspace().store).all()

    def method(self, id: str) -> Method:
        """Returns the method with this id, such as "method-1"."""
        return MethodFiles(self._workspace().store).get(id)

    def comment_on_method(self, id: str, step: str, text: str, *, author: str | None = None) -> Method:
        """Comments on a method's step. The model reads the comment when the step is next taken."""
        return comment(self._workspace(), id, step, text, author)

    def curves(self, run: str) -> list[Curve]:
        """Returns what the run's code has logged with `lab.curve` in its latest stage, also while that runs."""
        store = self._workspace().store
        known = store.runs.get(run)
        return read_curves(store.run_folder(known.id), known.stage)

    def _formula(self, latex: str) -> list[Any] | None:
        from ascientist.reports.typeset.formulas import elements

        return elements(latex)

    def bench(
        self,
        task: AnyPath,
        *,
        level: int = 1,
        target: AnyPath | None = None,
        repositories: Sequence[AnyPath] | None = None,
        guidance: str = "",
        until: str = "paper",
        follow_ups: int = 1,
        judges: int | None = None,
    ) -> TaskResult:
        """Runs a Scientist-Bench task unattended. `target` is its paper's file, which only the reviewer reads."""
        from ascientist.workflow.methods.scientist_bench import bench

        file = None if target is None else as_path(target)
        sources = as_stored_paths(_paths(repositories))
        options = {"level": level, "guidance": guidance, "until": until, "follow_ups": follow_ups, "judges": judges}
        with self._operation("bench", as_path(task), target=file, repositories=sources, **options) as workspace:
            return bench(workspace, as_path(task), level, file, sources, guidance, until, follow_ups, judges)

    def make_task(self, paper: AnyPath, task: AnyPath) -> Path:
        """Writes a Scientist-Bench task to the file `task`, from a paper's file or identifier.

        Its command is `ascientist bench --make`.
        """
        from ascientist.workflow.methods.scientist_bench import make_task

        with self._operation("make_task", *as_stored_paths([paper]), as_path(task)) as workspace:
            return make_task(workspace, os.fspath(paper), as_path(task))


def _paths(given: Sequence[AnyPath] | None) -> list[str]:
    return [os.fspath(each) for each in ([given] if isinstance(given, str | os.PathLike) else given or ())]
