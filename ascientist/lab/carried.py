"""The files that came with an experiment: it finds its data where they lay, and each reading of them is noted."""

import json
import os
import shutil
import sys
from collections.abc import Mapping
from functools import lru_cache
from pathlib import Path
from types import ModuleType
from typing import Any

from ascientist.lab.protocol import CARRIED_FILE, OUTPUT_VARIABLE, USED_SUFFIX

_COPIED_BYTES = 16_000_000  # in all; a copy can be written over, as a script's own figure is. The rest are links
_NEVER_READ = 1  # as a time of access. The system moves it at the first reading, by whichever process or library
_modules: dict[str, str] = {}


def lay_out(
    folder: Path, data_sets: Mapping[str, Path], paths: Mapping[str, str] | None = None
) -> dict[str, list[Path]]:
    """Puts the data at their paths in the folder, and returns the new files of each data set.

    `paths` has each path with the name of its data set, unless the folder's own list is meant.
    A data set that is not among those given is withheld, and a file that is there already is left as it is.
    """
    placed: dict[str, list[Path]] = {}
    room = _COPIED_BYTES
    for path, name in (_manifest(folder)["data"] if paths is None else paths).items():
        entry = data_sets.get(name)
        if entry is None or not (folder / path).resolve().is_relative_to(folder.resolve()):
            continue
        for source in sorted(entry.rglob("*")) if entry.is_dir() else [entry]:
            target = folder / path / source.relative_to(entry)
            if not source.is_file() or os.path.lexists(target):
                continue
            target.parent.mkdir(parents=True, exist_ok=True)
            size = max(source.stat().st_size, 4096)
            if size <= room:
                shutil.copyfile(source, target)
                room -= size
            else:
                target.symlink_to(source)
            placed.setdefault(name, []).append(target)
    return placed


class Readings:
    """Tells the host which of the data sets that were laid out have been read."""

    def __init__(self, placed: Mapping[str, list[Path]]) -> None:
        self._unread = dict(placed) if OUTPUT_VARIABLE in os.environ else {}
        self._are_seen = bool(self._unread) and _system_notes_readings()
        for paths in self._unread.values():
            for path in paths:
                os.utime(path, (_NEVER_READ, _NEVER_READ + 1), follow_symlinks=False)

    def note(self, *_: object) -> None:
        """Where readings cannot be seen, all of them count as read."""
        for name, paths in list(self._unread.items()):
            if not self._are_seen or any(map(_was_read, paths)):
                Path(os.environ[OUTPUT_VARIABLE], name + USED_SUFFIX).touch()
                del self._unread[name]


def _was_read(path: Path) -> bool:
    return not os.path.lexists(path) or path.lstat().st_atime != _NEVER_READ


def _system_notes_readings() -> bool:
    file, link = Path(".reading"), Path(".reading-link")
    file.write_bytes(b"-")
    link.symlink_to(file)
    for path in (file, link):
        os.utime(path, (_NEVER_READ, _NEVER_READ + 1), follow_symlinks=False)
    link.read_bytes()
    noted = _was_read(file) and _was_read(link)
    file.unlink()
    link.unlink()
    return noted


def is_own_module(name: object) -> bool:
    """Whether the module of this name is the experiment's: its cells, a codeblock, or a file beside the notebook."""
    return str(name).partition(".")[0] in ("__main__", "codeblocks") or is_carried_module(name)


def is_carried_module(name: object) -> bool:
    module = sys.modules.get(str(name))
    return isinstance(module, ModuleType) and is_carried(module)


def is_carried(module: ModuleType) -> bool:
    """Whether it is one of the researcher's modules, or a folder of them that was imported as a package."""
    if not _modules:
        return False
    known = object.__getattribute__(module, "__dict__")  # a lazy module would load itself if it were asked
    if known.get("__file__"):
        return bool(path_of(known["__file__"]))
    spec = known.get("__spec__")
    return any(_holds_modules(folder) for folder in getattr(spec, "submodule_search_locations", None) or ())


def path_of(file: object) -> str:
    """The path from the notebook, if the file is one of the researcher's modules. Else it is empty."""
    return _path_of(file) if _modules and isinstance(file, str) else ""


@lru_cache(maxsize=10_000)
def _path_of(file: str) -> str:
    return _modules.get(file) or _real_paths().get(os.path.realpath(file), "")


@lru_cache(maxsize=1)
def _real_paths() -> dict[str, str]:
    return {os.path.realpath(file): path for file, path in _modules.items()}


def _holds_modules(folder: str) -> bool:
    inside = os.path.realpath(folder) + os.sep
    return any(file.startswith(inside) for file in _real_paths())


def modules() -> Mapping[str, str]:
    """The researcher's modules: each one's file, with its path from the notebook."""
    return _modules


def note_modules(folder: Path) -> None:
    _modules.clear()
    _path_of.cache_clear()
    _real_paths.cache_clear()
    _modules.update({str(folder / path): path for path in _manifest(folder)["files"] if path.endswith(".py")})


def _manifest(folder: Path) -> dict[str, Any]:
    path = folder / CARRIED_FILE
    return {"files": [], "data": {}, **(json.loads(path.read_bytes()) if path.is_file() else {})}
