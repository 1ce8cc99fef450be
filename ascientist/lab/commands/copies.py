"""Makes a copy of the frozen repository for one command, with its edits and its data."""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from ascientist.lab import carried, datasets
from ascientist.lab.arms import ExperimentError
from ascientist.lab.edits import BadEdit, Edit, content_of, edited, is_inside, matches, text_of
from ascientist.lab.protocol import CARRIED_FILE, REPOSITORY_FOLDER


class FrozenRepository:
    """Its files are read once, so that no command can change what a later one gets."""

    def __init__(self, beside: Path, editable: Sequence[str]) -> None:
        path = beside / CARRIED_FILE
        manifest: dict[str, Any] = json.loads(path.read_bytes()) if path.is_file() else {}
        if "repository" not in manifest:
            raise ExperimentError(
                "A command needs the experiment's folder, and there is no copy of it here. Add the folder with "
                "`ascientist experiment add FOLDER`, and run the experiment."
            )
        self._about = manifest["repository"]
        self._editable = editable
        prefix = f"{REPOSITORY_FOLDER}/"
        names = [name for name in manifest["files"] if name.startswith(prefix)]
        self._contents = {name.removeprefix(prefix): (beside / name).read_text("utf-8") for name in names}

    def copy_to(self, folder: Path, changes: Mapping[str, str | None], without: str | None) -> carried.Readings:
        """Returns what notes the readings of its data. The file `without` is left out."""
        for name in ["", *filter(is_inside, self._about["folders"])]:
            (folder / name).mkdir(parents=True, exist_ok=True)
        for name, content in {**self._contents, **changes}.items():
            if content is not None:
                (folder / name).parent.mkdir(parents=True, exist_ok=True)
                (folder / name).write_text(content, "utf-8", newline="")
        placed = carried.lay_out(folder, datasets.entries(), self._about["data"])
        for name in filter(is_inside, self._about["executable"]):
            if (folder / name).is_file() and not (folder / name).is_symlink():
                (folder / name).chmod(0o755)
        if without:
            (folder / without).unlink(missing_ok=True)
            placed = {name: [path for path in paths if path != folder / without] for name, paths in placed.items()}
        return carried.Readings(placed)

    def changes(self, edits: Sequence[Edit]) -> dict[str, str | None]:
        """The files that differ after these edits, with None for one that is removed."""
        paths = {edit.path for edit in edits}
        for path in sorted(paths):
            if not matches(path, self._editable):
                allowed = ", ".join(self._editable) or "no file"
                raise ExperimentError(f'{path} may not be edited. The plan\'s "edit" allows {allowed}.')
        contents = self._contents
        try:
            texts = edited({path: text_of(path, contents[path]) for path in paths & contents.keys()}, edits)
        except BadEdit as error:
            raise ExperimentError(f"An edit does not apply: {error}.") from None
        after = {path: content_of(path, text, contents.get(path)) for path, text in texts.items()}
        return {path: after.get(path) for path in sorted(paths) if after.get(path) != contents.get(path)}
