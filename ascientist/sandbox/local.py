"""The local back end: a child process with none of the user's variables, and no isolation at all."""

import os
import site
import sys
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path

import psutil

from ascientist.records.plans.resources import Machine
from ascientist.records.settings import Backend, SandboxSettings
from ascientist.sandbox import threads
from ascientist.sandbox.base import MountedData, Tell, environment
from ascientist.sandbox.child import ChildProcess
from ascientist.sandbox.environments import packages, programs, sites
from ascientist.text import MEGABYTE

_NEEDED_TO_START = ("PATH", "LD_LIBRARY_PATH", "SYSTEMROOT", "OPENBLAS_CORETYPE", "CUDA_VISIBLE_DEVICES")


class LocalProcess(ChildProcess):
    def __init__(
        self,
        program: str,
        cores: int,
        wanted_threads: Mapping[str, int],
        extra: Path | None,
        data: Sequence[MountedData],
    ) -> None:
        self._folder = tempfile.TemporaryDirectory(prefix="ascientist-", ignore_cleanup_errors=True)
        variables = {name: os.environ[name] for name in _NEEDED_TO_START if name in os.environ}
        variables |= environment(self._folder.name, cores, wanted_threads, {item.name: str(item.path) for item in data})
        variables |= {"USERPROFILE": self._folder.name, "PYTHONUSERBASE": site.getuserbase()}
        if extra:
            variables["PYTHONPATH"] = str(extra)
        super().__init__([sys.executable, "-c", program], variables, self._folder.name)

    def close(self) -> None:
        super().close()
        self._folder.cleanup()


class LocalSandbox:
    name: Backend = "local"

    def __init__(self, settings: SandboxSettings) -> None:
        self.settings = settings
        self.threads: Mapping[str, int] = threads.asked()
        self._cores = min(settings.cores, os.cpu_count() or 1)
        self._extra: Path | None = None
        self._versions: dict[str, str] = {}

    def describe(self) -> str:
        return "a local process with no isolation"

    def gaps(self) -> list[str]:
        return ["Code can read your files and use the network, and only its time and output are limited."]

    def machine(self) -> Machine:
        memory_mb = min(self.settings.memory_mb, psutil.virtual_memory().total // MEGABYTE)
        return packages.machine(self.settings, self._cores, memory_mb, self.versions())

    def versions(self) -> dict[str, str]:
        path = [str(self._extra), *sys.path] if self._extra else sys.path
        if not self._versions:
            self._versions = packages.versions_needed(packages.offered(self.settings.packages), path)
        return dict(self._versions)

    def prepare(self, tell: Tell, prefer: Mapping[str, str] | None = None) -> None:
        programs.require(self.settings.programs)
        self._versions = {}
        if wanted := self.settings.packages:
            self._extra = sites.extra(wanted, packages.versions(sys.path), prefer or {}, tell)

    def start(self, program: str, seconds: float, data: Sequence[MountedData] = ()) -> LocalProcess:
        return LocalProcess(program, self._cores, self.threads, self._extra, data)
