"""What a back end provides: a machine, and a Python process with three standard streams."""

import json
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple, Protocol

from ascientist.errors import InputError
from ascientist.lab.protocol import CORES_VARIABLE, DATA_FOLDER, DATA_VARIABLE
from ascientist.records.plans.resources import Machine
from ascientist.records.settings import Backend, SandboxSettings
from ascientist.sandbox import threads

STDOUT, STDERR, LOST = 1, 2, 3
NOBODY = 65534
WORK = "/work"
WRITABLE = (WORK, "/tmp", "/dev/shm")
SITE = "/opt/ascientist"
EXTRA_SITE = "/opt/ascientist-extra"
# The kernel refuses processes a little above the limit, so that the keeper sees it reached and can give the reason.
SPARE_TASKS = 8
WATCHED = "use is measured 20 times a second, so code passes the limit briefly before it is stopped"

Tell = Callable[[str], None]


class Unavailable(InputError):
    """This back end cannot start here."""

    code = "no_sandbox"


class MountedData(NamedTuple):
    """A data set that a sandbox shows."""

    name: str
    path: Path
    digest: str
    record: str = "{}"  # its Dataset as JSON, which says how its tables are read

    @property
    def inside(self) -> str:
        return f"/{DATA_FOLDER}/{self.path.name}"


class Process(Protocol):
    def write(self, data: bytes) -> None:
        """Sends to standard input, which stays open for as long as the host lives."""

    def chunks(self) -> Iterator[tuple[int, bytes]]:
        """Output as it comes, marked STDOUT or STDERR, until the process ends. LOST marks why it is out of reach."""

    def close(self) -> None:
        """Ends the process with all that it started, and removes what it wrote."""


class Sandbox(Protocol):
    name: Backend
    settings: SandboxSettings
    threads: Mapping[str, int]  # what the user asks of the numerical libraries, by variable

    def describe(self) -> str:
        """A phrase for the report and for `doctor`."""

    def gaps(self) -> list[str]:
        """A sentence for each guard or limit that does not hold here."""

    def machine(self) -> Machine: ...

    def versions(self) -> dict[str, str]:
        """Each package of the environment with its exact version; none until it is built."""

    def prepare(self, tell: Tell, prefer: Mapping[str, str] | None = None) -> None:
        """Builds the environment, which takes minutes the first time. `prefer` has versions for new packages."""

    def start(self, program: str, seconds: float, data: Sequence[MountedData] = ()) -> Process:
        """Runs `python -c program` in an empty, writable folder."""


def environment(home: str, cores: int, wanted_threads: Mapping[str, int], data: Mapping[str, str]) -> dict[str, str]:
    """A sandbox's variables, built from nothing: a kernel would otherwise inherit the user's keys."""
    counts = {CORES_VARIABLE: str(cores), **threads.variables(wanted_threads, cores)}
    python = {"LANG": "C.UTF-8", "PYTHONUTF8": "1", "PYTHONHASHSEED": "0"}
    return {"HOME": home, "TMPDIR": home, "USER": "nobody", DATA_VARIABLE: json.dumps(data), **python, **counts}


def isolated_environment(cores: int, wanted_threads: Mapping[str, int], data: Sequence[MountedData]) -> dict[str, str]:
    variables = environment(WORK, cores, wanted_threads, {item.name: item.inside for item in data})
    return {**variables, "PYTHONPATH": f"{EXTRA_SITE}:{SITE}"}


def kept(
    program: str, settings: SandboxSettings, memory_mb: int, seconds: float, **more: int | str | None
) -> list[str]:
    """Python's arguments to run the program under the keeper."""
    limits = {"folders": WRITABLE, "memory_mb": memory_mb, "seconds": seconds, **more}
    limits |= settings.model_dump(include={"disk_mb", "processes"})
    return ["-I", "-S", "-c", Path(__file__).with_name("keeper.py").read_text("utf-8"), program, json.dumps(limits)]


def in_words(kind: str, settings: SandboxSettings, *amounts: str) -> str:
    parts = ["the network" if settings.network else "no network"]
    if settings.gpu:
        parts.append("a GPU")
    parts += amounts
    return f"{kind} with {', '.join(parts[:-1])} and {parts[-1]}"


def opened(settings: SandboxSettings) -> list[str]:
    """The gaps that the settings ask for."""
    gaps = []
    if settings.network:
        gaps.append("The network is on, so code can send out the study's data and reach servers near you.")
    if settings.gpu:
        gaps.append("The GPU's driver is within the code's reach, and its memory is not limited.")
    return gaps
