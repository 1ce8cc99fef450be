"""Searching for changes that improve the researcher's code."""

from collections.abc import Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import Any

from ascientist.records.display import Listing
from ascientist.records.improving.search import Improvement, Search
from ascientist.store.searches import SearchFiles
from ascientist.study.arguments import several
from ascientist.study.base import AnyPath, Base, Scheduler, as_path
from ascientist.workflow.discovery.improving import comments


class Searches(Base):
    def improve(
        self,
        source: AnyPath,
        command: str | None = None,
        metric: str | None = None,
        *,
        lower: bool = False,
        edit: Sequence[str] | None = None,
        include: Sequence[str] | None = None,
        check: str | None = None,
        design: AnyPath | Mapping[str, Any] | None = None,
        metrics_file: str | None = None,
        patches: AnyPath | None = None,
        attempts: int | None = None,
        budget_usd: float | None = None,
        hours: float | None = None,
        timeout: float | None = None,
        scheduler: Scheduler = None,
    ) -> Improvement:
        """Tries changes to a copy of a folder or a notebook, and confirms the best on seeds that the search never had.

        A model proposes the changes, unless `patches` names a folder of them. `design` is a plan's design, a YAML file
        that has one, or "simulation". Called again after it was cut short, it goes on.
        """
        from ascientist.workflow.discovery.improving.command import improve
        from ascientist.workflow.discovery.improving.request import Request

        if isinstance(design, str | PathLike) and design != "simulation":
            design = str(as_path(design))
        request = Request.of(
            command=command,
            metric=metric,
            lower=lower,
            edit=several(edit),
            include=several(include),
            check=check,
            design=design,
            metrics_file=metrics_file,
            patches=None if patches is None else as_path(patches),
            attempts=attempts,
            budget_usd=budget_usd,
            hours=hours,
            timeout=timeout,
        )
        with self._workspace().on(scheduler) as workspace:
            return improve(workspace, as_path(source), request)

    @staticmethod
    def _folder_to_improve_from(source: AnyPath) -> Path:
        from ascientist.workflow.discovery.improving.starting import usual_study

        return usual_study(as_path(source))

    def searches(self) -> Listing[Search]:
        """Every search of `improve` as it stands now, also one that another process is at work on."""
        return Listing(SearchFiles(self._workspace().store).all())

    def comment_on_search(self, id: str, text: str, *, author: str | None = None) -> Search:
        """Leaves a comment that the model reads before it proposes its next change."""
        return comments.comment(self._workspace().store, id, text, author)

    def _search(self, id: str) -> Search:
        return SearchFiles(self._workspace().store).get(id)

    def _search_stamps(self) -> dict[str, object]:
        return SearchFiles(self._workspace().store).stamps()
