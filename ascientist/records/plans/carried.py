"""What came with an experiment from its folder."""

import re
import sys
from collections.abc import Mapping
from pathlib import PurePosixPath

from pydantic import Field

from ascientist.lab.edits import is_inside
from ascientist.lab.protocol import CARRIED_FILE, REPOSITORY_FOLDER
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
_PROGRAM_ENDINGS = frozenset(
    ".py .pyx .pyi .ipynb .r .jl .m .c .h .cc .cpp .hpp .cu .f .f90 .rs .go .java .scala .js .ts .lua .pl .rb .sh .sql "  # noqa: SIM905
    ".stan .mk".split()
)
_SETTINGS_ENDINGS = (".j2", ".jinja", ".yaml", ".yml", ".toml", ".ini", ".cfg", ".conf", ".gin")


class CarriedRepository(Record):
    """How the files under repository/ are laid out for a command."""

    name: str
    data: dict[str, str] = Field(default_factory=dict, description="each path, with the data set that has its files")
    folders: list[str] = Field(default_factory=list)
    executable: list[str] = Field(default_factory=list)
    packages: list[str] = Field(default_factory=list, description="its requirements")


class Carried(Record):
    """The file carried.json, beside the experiment's code."""

    files: list[str] = Field(default_factory=list, description="modules and settings, which are frozen with the code")
    data: dict[str, str] = Field(default_factory=dict, description="each path, with the data set that has its files")
    repository: CarriedRepository | None = None

    @classmethod
    def of(cls, files: Mapping[str, str]) -> "Carried":
        return cls.model_validate_json(files.get(CARRIED_FILE, "{}"))

    def may_list(self, path: str) -> bool:
        """A repository's files lie in a folder of their own, where no name is taken."""
        is_of_the_repository = self.repository is not None and path.startswith(f"{REPOSITORY_FOLDER}/")
        return is_inside(path) if is_of_the_repository else can_lie_beside(path)


def repository_in(files: Mapping[str, str]) -> dict[str, str]:
    """Of the files beside a run's code, the repository's, by their paths in it."""
    prefix = f"{REPOSITORY_FOLDER}/"
    inside = {path.removeprefix(prefix): text for path, text in files.items() if path.startswith(prefix)}
    return inside if Carried.of(files).repository else {}


def is_code(path: str) -> bool:
    """Tells whether it is a program or its settings. Any other file may hold data."""
    return is_program(path) or PurePosixPath(path.casefold()).suffix in _SETTINGS_ENDINGS


def is_program(path: str) -> bool:
    file = PurePosixPath(path.casefold())
    return file.suffix in _PROGRAM_ENDINGS or file.name == "makefile"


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
    return is_inside(path) and not is_own_name(path) and not hides_a_module(path)
