"""Exploring a table."""

import os
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from ascientist.errors import InputError
from ascientist.records.exploring.exploration import Explored, TableDigest, TableExploration
from ascientist.records.ideas.idea import Idea
from ascientist.records.runs.run import Run
from ascientist.store.explorations import ExplorationFiles
from ascientist.study.arguments import several
from ascientist.study.base import AnyPath, Base, as_path

if TYPE_CHECKING:
    from ascientist.reports.exhibits import Drawing


class Exploring(Base):
    def explore(
        self,
        data: AnyPath,
        *,
        question: str = "",
        codebook: AnyPath | None = None,
        cluster: str | None = None,
        weights: str | None = None,
        randomised: Sequence[str] | None = None,
        hypotheses: AnyPath | None = None,
        stated_first: bool = False,
        by_hand: bool = False,
        ideas_only: bool = False,
        selected: bool = False,
        agreed: bool = False,
        budget_usd: float | None = None,
    ) -> Explored:
        """Seals a part of a table, has a model explore the rest, and tests its hypotheses once on the sealed rows.

        `data` is a file, or the name of one of the study's data sets. The model is shown values from the open rows, so
        that needs `agreed=True`. `question` says what you want to know, and the file `codebook` what the columns mean.

        `cluster` is the column that groups rows which are not independent, or "none". `weights` is the column of a
        survey's weights, and `randomised` lists the columns whose values you assigned at random.

        `ideas_only` stops before the test, and `selected` then tests the selected ideas. `by_hand` only writes the open
        rows and a notebook, and `hypotheses` tests a YAML file of your own claims. Neither needs a model. With
        `stated_first` nobody looks, and all rows test the hypotheses.
        """
        from ascientist.workflow.discovery.exploring.command import explore
        from ascientist.workflow.discovery.exploring.request import Request

        if not isinstance(data, str | os.PathLike):
            raise InputError(
                'Give a file or the name of a data set. Save a DataFrame first: to_parquet("rows.parquet").'
            )
        request = Request(
            question=question,
            codebook=None if codebook is None else as_path(codebook),
            cluster=cluster,
            weights=weights,
            randomised=several(randomised),
            hypotheses=None if hypotheses is None else as_path(hypotheses),
            stated_first=stated_first,
            by_hand=by_hand,
            ideas_only=ideas_only,
            selected=selected,
            agreed=agreed,
            budget_usd=budget_usd,
        )
        return explore(self._workspace(), os.fspath(data), request)

    def _explorations(self) -> list[TableExploration]:
        return ExplorationFiles(self._workspace().store).all()

    def _table_digest(self, id: str) -> TableDigest:
        from ascientist.workflow.discovery.exploring.digest import digest_of

        store = self._workspace().store
        return digest_of(store, ExplorationFiles(store).get(id))[0]

    def _plot_of(self, idea: Idea) -> Path | None:
        """The SVG file that shows an idea from a table in the open rows."""
        if not (idea.pattern and idea.pattern.picture):
            return None
        path = ExplorationFiles(self._workspace().store).folder(idea.pattern.exploration) / idea.pattern.picture
        return path if path.is_file() else None

    def _table_stamps(self) -> object:
        """Differs whenever a data set or an exploration's files have changed."""
        stamps = []
        for path in [*self.folder.glob("datasets/*"), *self.folder.glob("explorations/*/[!.]*")]:
            with suppress(FileNotFoundError):  # a temporary file
                stamps.append((path, path.stat().st_mtime_ns))
        return sorted(stamps)

    @staticmethod
    def _fewest_rows_to_seal() -> int:
        from ascientist.workflow.discovery.exploring.sealing import FEWEST_ROWS

        return FEWEST_ROWS

    @staticmethod
    def _can_have_curves(run: Run) -> bool:
        if run.plan.design.kind != "observations":  # which spares the imports
            return False
        from ascientist.workflow.runs.curves import can_have_curves

        return can_have_curves(run)

    @staticmethod
    def _drawn_curves(run: Run) -> list["Drawing"]:
        from ascientist.reports.curve import curve_drawing

        return [curve_drawing(curve, run.claims[curve.claim - 1]) for curve in run.curves]

    def _drawn_rows(self, run: Run) -> list["Drawing"]:
        """Draws the rows behind each of a completed run's claims."""
        from ascientist.reports.exhibits import claim_exhibits
        from ascientist.workflow.findings.evidence import evidence_of

        exhibits = claim_exhibits(run.plan, run.claims, evidence_of(self._workspace().store, run).results)
        return [exhibit.drawing for exhibit in exhibits if exhibit.drawing]
