"""Automated research in Jupyter notebooks, where every finding can be checked."""

from typing import TYPE_CHECKING, Any

from ascientist.errors import AscientistError, InputError

if TYPE_CHECKING:
    from ascientist.api import Study
    from ascientist.workflow.findings.analysis import analyse

__all__ = ["AscientistError", "InputError", "Study", "analyse"]


def load_ipython_extension(shell: Any) -> None:
    from ascientist.magics import load

    load(shell)


def __getattr__(name: str) -> Any:
    # Lazy, so that `from ascientist import lab` loads nothing of the host's side.
    if name == "Study":
        from ascientist.api import Study

        return Study
    if name == "analyse":
        from ascientist.workflow.findings.analysis import analyse

        return analyse
    raise AttributeError(f"module 'ascientist' has no attribute {name!r}")
