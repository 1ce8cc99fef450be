"""The agent that calls a tool, and the study that it works in."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from ascientist.api import Study
from ascientist.errors import Sealed
from ascientist.text import one_line

UNNAMED = "an agent"
# Where a study keeps rows, and what came of them.
_WITH_ROWS = ("datasets", "runs", "searches", "explorations", "bundles", "study.db", ".jobs")


@dataclass(frozen=True)
class Caller:
    agent: str
    folder: Path  # of the study
    here: Path  # where its relative paths start

    @cached_property
    def study(self) -> Study:
        return Study(self.folder, quiet=True)

    def path(self, given: str) -> Path:
        """A file or folder to copy into the study. The study's own records of rows cannot come back as open data."""
        path = self.here / Path(given).expanduser()
        if any(path.resolve().is_relative_to((self.folder / name).resolve()) for name in _WITH_ROWS):
            raise Sealed(f"{given} is among the study's own records, which may hold sealed rows. Name your own file.")
        return path

    def path_or_name(self, given: str) -> str:
        """What is no file is left as it is, since it may name a data set."""
        path = self.path(given)
        return str(path) if path.exists() else given


def name_of_the_client(session: Any) -> str:
    """What an MCP client calls itself. It is never empty, since work with no agent's name is a person's."""
    client = getattr(getattr(session, "client_params", None), "client_info", None)
    return one_line(client.name if client else "") or UNNAMED
