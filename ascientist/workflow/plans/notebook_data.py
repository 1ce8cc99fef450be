"""The data that an ordinary notebook can use. What the study lacks is read apart from it, so the study gains none."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from ascientist.errors import InputError
from ascientist.experiments.notebooks import folders
from ascientist.lab.datasets import name_of
from ascientist.lab.tables.formats import FORMATS, ending_of
from ascientist.records.plans.resources import BUNDLED, Dataset
from ascientist.records.runs.versions import Cell
from ascientist.sandbox.base import MountedData
from ascientist.store.datasets import digest_of
from ascientist.workflow.context.bundled_data import PREFIX
from ascientist.workflow.context.datasets import add_data, datasets, shown

MAX_TABLES = 20


class NotebookData:
    def __init__(self, study: Path, scratch: Path) -> None:
        self._study, self._scratch = study, scratch
        self._of_the_study = datasets(study)
        self._apart: list[Dataset] = []
        self.sources: dict[str, str] = {}  # of those apart, by name: what `add_data` takes in the notebook's folder
        self.files: dict[str, str] = {}  # each table's path from the notebook, with its data set's name
        self.modules: list[str] = []

    def described(self) -> list[Dataset]:
        return [*(item for item in self._of_the_study if not item.carried), *self._apart]

    def mounted(self) -> list[MountedData]:
        return [*shown(self._study, self._of_the_study), *shown(self._scratch, self._apart)]

    def read_beside(self, root: Path, code: Sequence[Cell]) -> None:
        """Finds the modules and the tables in the notebook's folder that its code names."""
        contents = folders.named_files(root, code, [])
        self.modules = [name for name in contents.sources if name.endswith(".py")]
        text = "\n".join([*(cell.source for cell in code), *(contents.sources[name] for name in self.modules)])
        beside = sorted([*contents.data, *(root / name for name in contents.sources)])
        tables = [path for path in beside if ending_of(path) in FORMATS and name_of(path) in text]
        if len(tables) > MAX_TABLES:
            raise InputError(
                f"The notebook names {len(tables):,} tables in {root}, and the limit is {MAX_TABLES}. "
                "Join them into one, or copy the cells of one comparison into a notebook of their own."
            )
        for path in tables:
            self._read(path, path.relative_to(root).as_posix())

    def add_bundled(self, names: Iterable[str]) -> None:
        for name in names:
            if name in BUNDLED and name not in self._names():
                self._add(PREFIX + name, name, PREFIX + name)

    def _read(self, path: Path, written: str) -> None:
        digest = digest_of(path) if path.stat().st_size else None
        if digest is None:
            return
        item = next((item for item in self.described() if item.digest == digest), None)
        if item is None:
            name = name_of(path)
            item = self._add(str(path), f"{name[:60]}-{digest[:6]}" if name in self._names() else name, written)
        if doubts := [doubt for part in item.parts if part.reading for doubt in part.reading.doubts]:
            raise InputError(
                f"{written} can be read in more than one way. {' '.join(doubts)} "
                "Give that to `ascientist data add`, and then propose again."
            )
        self.files[written] = item.name

    def _add(self, source: str, name: str, written: str) -> Dataset:
        item = add_data(self._scratch, lambda _: None, lambda: None, source, name)
        self._apart.append(item)
        self.sources[item.name] = written
        return item

    def _names(self) -> set[str]:
        return {item.name for item in (*self._of_the_study, *self._apart)}
