"""The harness: all that runs inside the sandbox. It imports nothing from the host's side.

An experiment uses `condition`, `mechanism`, `prepare`, `command`, `data` and `table`. The notebook's own cells call
`begin` and `run_trials`. These are imported on first use, so that the host can read `lab.kinds` without NumPy.
"""

from importlib import import_module
from types import ModuleType
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from ascientist.lab.commands.running import command
    from ascientist.lab.datasets import data, table
    from ascientist.lab.gateway import ModelError
    from ascientist.lab.harness import begin, condition, mechanism, prepare, run_trials
    from ascientist.lab.knockouts import without
    from ascientist.lab.training import curve, epochs
    from ascientist.lab.trial import Trial

__all__ = [
    "ModelError",
    "Trial",
    "begin",
    "command",
    "condition",
    "curve",
    "data",
    "epochs",
    "mechanism",
    "prepare",
    "run_trials",
    "table",
    "without",
]

_EXPORTS = {
    "commands.running": ("command",),
    "datasets": ("data", "table"),
    "gateway": ("ModelError",),
    "harness": ("begin", "condition", "mechanism", "prepare", "run_trials"),
    "knockouts": ("without",),
    "training": ("curve", "epochs"),
    "trial": ("Trial",),
}


def _import_harness() -> None:
    for module_name, names in _EXPORTS.items():
        module = import_module(f"{__name__}.{module_name}")
        globals().update({name: getattr(module, name) for name in names})


def __dir__() -> list[str]:
    _import_harness()
    return [name for name, value in globals().items() if name in __all__ or isinstance(value, ModuleType)]


def _first_use(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    _import_harness()
    return globals()[name]


if not TYPE_CHECKING:  # so that mypy still refuses a name that does not exist
    __getattr__ = _first_use
