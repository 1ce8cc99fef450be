"""What every part of `Study` starts from."""

from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias

from ascientist.workflow.context.people import signature
from ascientist.workflow.context.workspace import Workspace

if TYPE_CHECKING:
    from distributed import Client

AnyPath = str | PathLike[str]
Scheduler: TypeAlias = "AnyPath | Client | None"  # a Dask scheduler's address or file, or a client of it


class Base:
    def __init__(self, folder: AnyPath = ".", *, quiet: bool = False) -> None:
        self.folder = as_path(folder)
        self._quiet = quiet

    def _workspace(self) -> Workspace:
        return Workspace(self.folder, self._quiet)  # anew each time, so that edited settings count

    @staticmethod
    def _signature(author: str | None = None) -> str:
        return signature(author)


def as_path(path: AnyPath) -> Path:
    return Path(path).expanduser().absolute()
