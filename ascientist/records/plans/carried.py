"""What came with an experiment from its folder."""

import re
import sys
from collections.abc import Mapping
from pathlib import PurePosixPath

from pydantic import Field

from ascientist.lab.protocol import CARRIED_FILE
from ascientist.records.base import Record

# What a run's folder, a bundle or a sandbox has of its own, at the top.
_OWN_NAMES = re.compile(
    r"plan\.ya?ml|experiment\.py|readme\.md|requirements\.txt|notes\.md|(run|manifest|ledger|carried)\.json"
    r"|(report|meta)\.\w+|figure-.*|(mini_pilot|pilot|full)[-.].*|(notebook|scratch)\.ipynb|rival-\d.*"
    r"|ascientist|codeblocks|attempts|explorations\.ipynb"
)
# pytest runs or obeys these by itself, and a reviewer may give it a bundle's notebook.
_OF_PYTEST = re.compile(r"conftest\.py|pytest\.(ini|toml)|tox\.ini|setup\.cfg|pyproject\.toml")
# A module of one of these names would take its place for the harness as well.
_HARNESS_MODULES = frozenset(
    "ascientist ipykernel IPython nbclient nbformat numpy pandas papermill psutil sitecustomize usercustomize zmq".split()  # noqa: SIM905, E501
)


class Carried(Record):
    """The file carried.json, beside the experiment's code."""

    files: list[str] = Field(default_factory=list, description="modules and settings, which are frozen with the code")
    data: dict[str, str] = Field(default_factory=dict, description="each path, with the data set that has its files")

    @classmethod
    def of(cls, files: Mapping[str, str]) -> "Carried":
        return cls.model_validate_json(files.get(CARRIED_FILE, "{}"))


def carried_in(files: Mapping[str, str]) -> dict[str, str]:
    """Of the files beside a run's code, those that are no codeblocks."""
    return {path: text for path, text in files.items() if not path.startswith("codeblocks/")}


def is_own_name(path: str) -> bool:
    parts = PurePosixPath(path.casefold()).parts
    return bool(_OWN_NAMES.fullmatch(parts[0]) or _OF_PYTEST.fullmatch(parts[-1]))


def hides_a_module(path: str) -> bool:
    first, *rest = PurePosixPath(path).parts
    if rest:
        return rest == ["__init__.py"] and first in sys.stdlib_module_names | _HARNESS_MODULES
    return first.endswith(".py") and first.removesuffix(".py") in sys.stdlib_module_names | _HARNESS_MODULES


def can_lie_beside(path: str) -> bool:
    """Whether a file of this path can be put beside a notebook, and stays inside its folder."""
    is_plain = all(re.fullmatch(r"[^\x00-\x1f\\:.][^\x00-\x1f\\:]*", part) for part in path.split("/"))
    return is_plain and not is_own_name(path) and not hides_a_module(path)
