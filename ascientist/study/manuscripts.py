"""Writing papers, and reviewing them."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ascientist.records.methods.review import Compared, Scored
from ascientist.study.arguments import several
from ascientist.study.base import AnyPath, Base, as_path

if TYPE_CHECKING:
    from ascientist.reports.exhibits import Exhibit


class Manuscripts(Base):
    def write_paper(
        self,
        *sources: AnyPath,
        format: str = "html",
        guidance: str = "",
        rewrite: bool = False,
        authors: Sequence[str] | None = None,
    ) -> Path:
        """Writes a paper from runs, experiments and executed notebooks, and returns its path.

        The text is kept, and used again until the results change or `rewrite` is set. With no model, the paper is
        assembled from the records. `authors` stand under the title, and are kept until others are given. Its command is
        `ascientist paper`.
        """
        from ascientist.workflow.findings.manuscripts import write_paper

        stored = [as_path(each) if os.fspath(each).lower().endswith(".ipynb") else each for each in sources]
        options: dict[str, Any] = {"format": format, "guidance": guidance, "rewrite": rewrite}
        if authors is not None:
            options["authors"] = several(authors)
        with self._operation("write_paper", *stored, **options) as workspace:
            return write_paper(workspace, [os.fspath(each) for each in sources], **options)

    def review(
        self, *papers: AnyPath, judges: int | None = None, models: Sequence[str] | None = None
    ) -> Scored | Compared:
        """Has models score one paper, or compare two in both orders. The judges take `models` in turn."""
        from ascientist.workflow.findings.paper_reviews import review

        with self._operation("review", *map(as_path, papers), judges=judges, models=several(models)) as workspace:
            return review(workspace, [*map(as_path, papers)], judges, several(models))

    def _by_setting(self, id: str) -> list["Exhibit"]:
        from ascientist.workflow.findings.run_reports import by_setting

        return by_setting(self._workspace().store, id)
