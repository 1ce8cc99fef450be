"""What a trial can leave behind for the next one, in a form that can be compared."""

import os
import pickle
import sys
import tempfile
import types
import zlib
from collections.abc import Iterable
from typing import Any

import psutil
import threadpoolctl  # noqa: F401 (it sets a variable, which in a fork would look like a trial's doing)

from ascientist.lab import training
from ascientist.lab.carried import is_own_module
from ascientist.lab.probes.state import names_used

_IGNORED_FOLDERS = (".output", ".ipython", "__pycache__")


def outside() -> object:
    """The files and the like. Unequal to everything while the code holds what two processes cannot share."""
    process = psutil.Process()
    found = []
    # PyTorch uses the cores already. Only the kernel can send checkpoints and curves.
    if process.children() or process.open_files() or "torch" in sys.modules or training.in_use():
        return object()
    for root in {os.curdir, tempfile.gettempdir(), os.environ.get("HOME", os.curdir)}:
        for folder, inner, names in os.walk(root):
            inner[:] = [name for name in inner if name not in _IGNORED_FOLDERS]
            for path in (folder, *(f"{folder}/{name}" for name in names)):
                about = os.lstat(path)
                found.append((path, about.st_size, about.st_mtime_ns))
    pyplot = sys.modules.get("matplotlib.pyplot")
    return sorted(found), pyplot and pyplot.get_fignums(), dict(os.environ)


def inside(conditions: Iterable[Any]) -> int:
    """A checksum of all that the conditions reach. Raises an error for what cannot be read, such as a generator."""
    checksum = _Checksum()
    pickler = _DeepPickler(checksum, protocol=5, buffer_callback=lambda buffer: checksum.write(buffer.raw()))
    pickler.dump(list(conditions))
    return checksum.value


class _Checksum:
    value = 0

    def write(self, data: Any) -> None:
        self.value = zlib.crc32(data, self.value)


class _DeepPickler(pickle.Pickler):
    """Looks into the experiment's functions, classes and modules, which pickle would only name."""

    def reducer_override(self, thing: Any) -> Any:
        parts: list[Any]
        if isinstance(thing, types.FunctionType):
            used = sorted(names_used(thing.__code__)) if is_own_module(thing.__globals__.get("__name__")) else []
            parts = [thing.__qualname__, vars(thing), thing.__defaults__, thing.__kwdefaults__]
            parts += [thing.__globals__.get(name) for name in used]
            parts += [cell.cell_contents for cell in thing.__closure__ or ()]
        elif isinstance(thing, types.ModuleType):
            parts = _members(thing) if is_own_module(thing.__name__) else [thing.__name__]
        elif isinstance(thing, type) and is_own_module(thing.__module__):
            parts = [*thing.__bases__, *_members(thing)]
        elif isinstance(thing, types.MethodType):
            parts = [thing.__self__, thing.__func__]
        elif isinstance(thing, property):
            parts = [thing.fget, thing.fset]
        elif isinstance(thing, staticmethod | classmethod):
            parts = [thing.__func__]
        elif hasattr(type(thing), "cache_info") and is_own_module(getattr(thing, "__module__", None)):
            parts = [thing.__wrapped__, thing.cache_info().misses]
        else:
            return NotImplemented
        return list, (), None, iter(parts)


def _members(owner: object) -> list[Any]:
    named = vars(owner).items()
    return [value for name, value in named if not name.startswith(("__", "_abc_")) or type(value) is types.FunctionType]
