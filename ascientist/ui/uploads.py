"""Files that are dropped on a view. They come in pieces, since a Jupyter server limits the size of a message."""

from collections.abc import Callable, Sequence
from pathlib import Path, PurePosixPath

from ascientist.errors import InputError
from ascientist.text import MEGABYTE, one_line
from ascientist.ui.table_files import is_a_table
from ascientist.ui.view import View, action

MAX_MB = 100


class DropTarget(View):
    _on_tables: Callable[[Sequence[Path]], None] | None = None  # the workbench's way to its view of tables

    def _pass_on_tables(self, dropped: Sequence[Path]) -> list[Path]:
        """Gives the rest. A view that stands alone has nowhere to pass them, and so gets all."""
        tables = list(filter(is_a_table, dropped))
        if not (tables and self._on_tables):
            return list(dropped)
        self._on_tables(tables)
        return [path for path in dropped if path not in tables]

    def _dropped(self, batch: str, name: str = "") -> Path:
        """The place of a batch of files, or of one in it. A dropped folder keeps its shape."""
        parts = PurePosixPath(one_line(name).replace("\\", "/")).parts
        if not batch.isalnum() or any(part in ("..", "/") or part.endswith(":") for part in parts):
            raise InputError(f'The file name "{name}" cannot be used. Rename the file.')
        return self.study._uploads().joinpath(batch, *parts)

    @action
    def _upload(self, piece: memoryview, batch: str, name: str, size: int, offset: int) -> None:
        if max(size, offset + len(piece)) > MAX_MB * MEGABYTE:
            raise InputError(f"{name} is over the limit of {MAX_MB} MB for a dropped file, so it was left out.")
        path = self._dropped(batch, name)
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("ab" if offset else "wb") as file:
            file.write(piece)
