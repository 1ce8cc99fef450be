"""What goes into a sandbox, and what goes to a reviewer."""

import os
from collections.abc import Sequence
from pathlib import Path

from ascientist.records.display import Listing
from ascientist.records.findings.bundle import Verification
from ascientist.records.plans.resources import Dataset
from ascientist.study.base import AnyPath, Base, as_path, persons_step
from ascientist.workflow.operations.lifecycle import as_stored_paths


class Bundles(Base):
    def add_data(
        self,
        source: AnyPath,
        *,
        name: str | None = None,
        encoding: str | None = None,
        separator: str | None = None,
        sheet: str | None = None,
        header: int | None = None,
        skip: Sequence[int] | None = None,
        decimal: str | None = None,
        gaps: Sequence[str] | None = None,
        text: Sequence[str] | None = None,
    ) -> Dataset:
        """Copies in a file, a folder, or a Hugging Face model written hf:ORG/NAME, for `lab.data` and `lab.table`.

        scikit-learn's bundled data sets are written as sklearn:wine, or as wine where there is no such path.

        The options after `name` say how its tables are read, as those of `ascientist data add` do, and are stored with
        it. `skip`, `gaps` and `text` are lists. Lines count from 1.
        """
        from ascientist.experiments.tables.declaring import declared
        from ascientist.workflow.context.datasets import add_data, remarks_on_code

        options = declared(
            encoding=encoding,
            separator=separator,
            sheet=sheet,
            header=header,
            skip=skip,
            decimal=decimal,
            gaps=gaps,
            text=text,
        )
        with self._operation("add_data", *as_stored_paths([source]), name=name, **options.declared()) as workspace:
            notice = workspace.progress.notice
            added = add_data(self.folder, notice, workspace.start_study, os.fspath(source), name, options)
            for remark in (*added.remarks(), *remarks_on_code(self.folder, added, os.fspath(source))):
                notice(remark)
        return added

    def data(self) -> list[Dataset]:
        """Lists the study's data sets.

        Each table among a data set's `parts` has its `shape` and `columns`, the reader's doubts and notices as
        `detail`, and as `read` a line of pandas that reads it from `path`.
        """
        from ascientist.workflow.context.datasets import datasets

        return Listing(datasets(self._workspace().store.folder))

    def packages(self) -> dict[str, list[str]]:
        """Lists the packages that are `approved`, `proposed` by runs that wait, and `allowed` with no approval."""
        from ascientist.workflow.runs.packages import standing

        return standing(self._workspace())

    @persons_step
    def approve_packages(self, *requirements: str) -> dict[str, list[str]]:
        """Installs packages, such as "networkx>=3", for every later sandbox of the study. Returns `packages()`."""
        from ascientist.workflow.runs.packages import approve_packages

        with self._operation("approve_packages", *requirements) as workspace:
            approve_packages(workspace, requirements)
        return self.packages()

    def export(self, id: str, path: AnyPath, *, data: bool = True) -> Path:
        """Writes a run, or an experiment's latest completed one, as a ZIP file for a reviewer.

        It holds the data sets that the code opened or, without `data`, their hashes.
        """
        from ascientist.workflow.bundles.export import export

        return export(self._workspace(), id, as_path(path), data)

    def verify(self, path: AnyPath, *, fresh_seeds: bool = False, data: Sequence[AnyPath] = ()) -> Verification:
        """Runs a bundle again in a sandbox, and returns whether it `reproduced`, with the `differences`.

        `data` gives the data sets that it has only the hash of. With `fresh_seeds` it runs new trials, and compares the
        verdicts and blocking flags. The folder need not be a study. If it is, its settings hold; nothing in it is
        changed.
        """
        from ascientist.workflow.bundles.verification import verify

        given = [os.fspath(each) for each in ([data] if isinstance(data, str | os.PathLike) else data)]
        return verify(as_path(path), self._workspace().settings, fresh_seeds, given, self._quiet)
