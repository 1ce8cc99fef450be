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
        one_at_a_time: bool = False,
        scheduler: Scheduler = None,
    ) -> Improvement:
        """Tries changes to a copy of a folder or a notebook, and confirms the best on seeds that the search never had.

        The options are those of `ascientist improve`. A model proposes the changes, unless `patches` names a folder of
        them. `design` is a plan's design, a YAML file that has one, or "simulation". Called again after it was cut
        short, it goes on.

        The result has `tried`, `kept`, `patch`, `runs`, `search` and `report`. `kept` is empty and `patch` is None
        unless the gain is confirmed. `runs[0]` compares the result with the original, if any change was left to
        compare.

        With `one_at_a_time` it only measures the original. You then `propose` each change, and `finish` the search.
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
            one_at_a_time=one_at_a_time,
        )
        with self._workspace().on(scheduler) as workspace:
            return improve(workspace, as_path(source), request)

    def propose(
        self,
        search: str,
        name: str,
        *,
        reason: str = "",
        patch: str | None = None,
        edits: Sequence[Mapping[str, str]] = (),
    ) -> Improvement:
        """Races one change against the best so far, in a search that takes them one at a time.

        `patch` is the text of a unified diff. Each of `edits` has a `path`, the `old` text that stands once in that
        file, and the `new`. The outcome is in `search.changes[-1]` of the result.
        """
        from ascientist.workflow.discovery.improving.proposals import propose

        return propose(self._workspace(), search, name, reason, patch, edits)

    def finish(self, search: str) -> Improvement:
        """Ends a search that takes one change at a time, and compares the changes that win again with the original."""
        from ascientist.workflow.discovery.improving.proposals import finish

        return finish(self._workspace(), search)

    @staticmethod
    def _folder_to_improve_from(source: AnyPath) -> Path:
        from ascientist.workflow.discovery.improving.starting import usual_study

        return usual_study(as_path(source))

    def searches(self) -> Listing[Search]:
        """Lists every search of `improve` as it stands now, also one that another process is at work on."""
        return Listing(SearchFiles(self._workspace().store).all())

    def comment_on_search(self, id: str, text: str, *, author: str | None = None) -> Search:
        """Leaves a comment that the model reads before it proposes its next change."""
        return comments.comment(self._workspace().store, id, text, author)

    def _search(self, id: str) -> Search:
        return SearchFiles(self._workspace().store).get(id)

    def _search_stamps(self) -> dict[str, object]:
        return SearchFiles(self._workspace().store).stamps()
