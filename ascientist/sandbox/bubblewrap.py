"""The bubblewrap back end: Linux namespaces with no daemon, for a cluster or a laptop without Docker.

It has no cgroup, so code can use every core, and can hold memory where the keeper does not look, such as in the buffers
of pipes. With the network on, code shares the host's, and so reaches servers on its loopback too.
"""

import os
import platform
import random
import re
import shutil
import site
import sys
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from pathlib import Path

import psutil

from ascientist.records.plans.resources import Machine
from ascientist.records.settings import Backend, SandboxSettings
from ascientist.sandbox import base, seccomp, threads
from ascientist.sandbox.base import (
    EXTRA_SITE,
    NOBODY,
    SITE,
    SPARE_TASKS,
    WORK,
    WRITABLE,
    MountedData,
    Tell,
    Unavailable,
)
from ascientist.sandbox.child import ChildProcess
from ascientist.sandbox.docker import finishing
from ascientist.sandbox.environments import packages, programs, sites
from ascientist.text import MEGABYTE, count, one_line

_PROGRAMS = ("bin", "sbin", "lib", "lib32", "lib64", "libexec")
_SYSTEM = (
    *(f"{root}/{name}" for root in ("", "/usr") for name in _PROGRAMS),
    *("/usr/share", "/usr/include", "/etc/alternatives", "/etc/fonts", "/etc/ld.so.cache", "/nix/store"),
)
_NETWORK = (
    *("/etc/resolv.conf", "/etc/hosts", "/etc/nsswitch.conf"),
    *("/etc/ssl/certs", "/etc/pki/tls/certs", "/etc/pki/ca-trust", "/etc/ca-certificates"),
)
_PYTHON = "/opt/python"
_SPARE_LIBRARIES = "/opt/libraries/spare"
_PROBE = f"""\
import contextlib, ctypes
with contextlib.suppress(OSError):
    print(ctypes.CDLL("{finishing.OPENMP}") and "openmp", end=" ")
print("started")"""
# Root becomes one of these, which systemd keeps for dynamic users. The limit on processes is counted by user.
_DYNAMIC_USERS = range(61184, 65520)


class BubblewrapSandbox:
    name: Backend = "bubblewrap"

    def __init__(self, settings: SandboxSettings) -> None:
        """Raises Unavailable unless a sandbox really starts: some systems have the program and forbid its use."""
        self.settings = settings
        self.threads: Mapping[str, int] = threads.asked()
        if sys.platform != "linux" or not (program := shutil.which("bwrap")):
            raise Unavailable("bubblewrap is not installed. On Linux, run `sudo apt install bubblewrap`.")
        self._program = program
        self._root = os.geteuid() == 0
        self._cores = min(settings.cores, len(os.sched_getaffinity(0)))
        self._memory_mb = min(settings.memory_mb, psutil.virtual_memory().total // MEGABYTE)
        self._filter = seccomp.program(platform.machine())
        self._sites = {SITE: sites.standard_folder()} if sites.standard_folder().is_dir() else {}
        # Before Linux 5.14, the limit would count all of the user's processes.
        self._counts_tasks = self._root or [int(n) for n in re.findall(r"\d+", platform.release())[:2]] >= [5, 14]
        for sized in (True, False):  # an old or setuid bwrap cannot size a folder
            self._sized = sized
            said = self._probe()
            if said is None:
                return
        raise Unavailable(
            f"bubblewrap cannot start ({said}). It needs unprivileged user namespaces, which a container may forbid "
            "and Ubuntu 24.04 grants only through an AppArmor profile."
        )

    def _probe(self) -> str | None:
        """Starts a sandbox, and returns why it did not start, if it did not."""
        with self._command(_PROBE, 30, (), {}) as (command, inherited):
            try:
                with closing(ChildProcess(command, {}, "/", inherited)) as process:
                    said = one_line(b"".join(data for _, data in process.chunks()).decode(errors="replace"))
            except OSError as error:
                said = str(error)
        self._has_openmp = said.endswith("openmp started")
        if said.endswith("started"):
            return None
        return said[:200].rstrip(".") or "it gave no reason"

    def describe(self) -> str:
        return base.in_words("a bubblewrap sandbox", self.settings, f"{self._memory_mb:,} MB")

    def gaps(self) -> list[str]:
        watched = ["memory"]
        if not self._sized:
            watched.append("disk")
        if not self._counts_tasks:
            watched.append("processes")
        gaps = [
            f"bubblewrap cannot hold a hard limit on {' or '.join(watched)}: {base.WATCHED}.",
            f"Libraries are told to use {count(self._cores, 'core')}, and nothing holds them to that.",
        ]
        if self._filter is None:
            gaps.append(f"System calls are not filtered on {platform.machine()}.")
        return gaps + base.opened(self.settings)

    def machine(self) -> Machine:
        return packages.machine(self.settings, self._cores, self._memory_mb, self.versions())

    def versions(self) -> dict[str, str]:
        return packages.versions([str(self._sites[inside]) for inside in (EXTRA_SITE, SITE) if inside in self._sites])

    def prepare(self, tell: Tell, prefer: Mapping[str, str] | None = None) -> None:
        programs.require(self.settings.programs, programs.SYSTEM_PATH)
        self._sites = {SITE: sites.standard(tell)}
        if extra := sites.extra(self.settings.packages, self.versions(), prefer or {}, tell):
            self._sites[EXTRA_SITE] = extra

    def start(self, program: str, seconds: float, data: Sequence[MountedData] = ()) -> ChildProcess:
        with self._command(program, seconds, data, self._sites) as (command, inherited):
            return ChildProcess(command, {}, "/", inherited)

    @contextmanager
    def _command(
        self, program: str, seconds: float, data: Sequence[MountedData], folders: Mapping[str, Path]
    ) -> Iterator[tuple[list[str], list[int]]]:
        """bwrap's command line, and the open files that it must inherit."""
        settings = self.settings
        python, libraries, mounts = _interpreter()
        if SITE in folders and not self._has_openmp and (copy := finishing.bundled_openmp(folders[SITE])):
            link = f"{_SPARE_LIBRARIES}/{finishing.OPENMP}"
            mounts += [*_parent_folders(link), "--symlink", f"{SITE}/{copy.relative_to(folders[SITE])}", link]
            libraries = ":".join(filter(None, [libraries, _SPARE_LIBRARIES]))
        variables = base.isolated_environment(self._cores, self.threads, data)
        variables |= {"PATH": f"{Path(python).parent}:{programs.SYSTEM_PATH}", "LD_LIBRARY_PATH": libraries}
        command = [self._program, *self._isolation(), *self._system_mounts()]
        command += mounts
        for inside, outside in {**folders, **{item.inside: item.path for item in data}}.items():
            command += _bind_read_only(str(outside), inside)
        if settings.gpu:
            command += _gpu_mounts()
            if "CUDA_VISIBLE_DEVICES" in os.environ:
                variables["CUDA_VISIBLE_DEVICES"] = os.environ["CUDA_VISIBLE_DEVICES"]
        command += ["--remount-ro", "/dev", "--remount-ro", "/", "--chdir", WORK]
        for name, value in variables.items():
            if value:
                command += ["--setenv", name, value]
        user = random.SystemRandom().choice(_DYNAMIC_USERS) if self._root else None
        most = settings.processes + SPARE_TASKS if self._counts_tasks else None
        arguments = base.kept(program, settings, self._memory_mb, seconds, user=user, most_tasks=most)
        with tempfile.TemporaryFile(buffering=0) as rules:
            inherited = []
            if self._filter:
                rules.write(self._filter)
                rules.seek(0)
                command += ["--seccomp", str(rules.fileno())]
                inherited.append(rules.fileno())
            yield [*command, "--", python, *arguments], inherited

    def _isolation(self) -> list[str]:
        """The options for namespaces and for the user."""
        options = ["--die-with-parent", "--new-session", "--as-pid-1", "--hostname", "sandbox"]
        options += ["--unshare-pid", "--unshare-ipc", "--unshare-uts", "--unshare-cgroup-try"]
        if not self.settings.network:
            options.append("--unshare-net")
        if self._root:  # in a user namespace root would still own root's files, so the keeper becomes another user
            options += ["--cap-drop", "ALL", "--cap-add", "CAP_SETUID", "--cap-add", "CAP_SETGID"]
        else:
            options += ["--unshare-user", "--uid", str(NOBODY), "--gid", str(NOBODY)]
        return options

    def _system_mounts(self) -> list[str]:
        """The options for the writable folders, and for the parts of the host's system that the code may read."""
        options = ["--proc", "/proc", "--dev", "/dev"]
        for folder in WRITABLE:
            if self._sized:
                options += ["--size", str(self.settings.disk_mb * MEGABYTE)]
            options += ["--tmpfs", folder]
        paths = [*_SYSTEM, *programs.settings_folders(self.settings.programs)]
        if self.settings.network:
            paths += _NETWORK
        if self.settings.gpu:
            paths.append("/sys")
        for path in paths:
            if Path(path).is_symlink() and Path(path).is_dir() and str(Path(path).resolve()) in _SYSTEM:
                options += ["--symlink", str(Path(path).resolve()), path]
            else:
                options += _bind_read_only(path, path)
        return options


def _bind_read_only(outside: str, inside: str) -> list[str]:
    """The options that mount a path read-only, if it exists."""
    return [*_parent_folders(inside), "--ro-bind", outside, inside] if Path(outside).exists() else []


def _parent_folders(inside: str) -> list[str]:
    """Makes the folders above a path, since bwrap would make them for their owner alone."""
    return [word for parent in reversed(Path(inside).parents[:-1]) for word in ("--dir", str(parent))]


def _interpreter() -> tuple[str, str, list[str]]:
    """This Python without its packages, nor the rest of its folder: its path inside, its libraries, and the mounts."""
    program = Path(sys.executable).resolve()
    prefix = Path(sys.base_prefix).resolve()
    if not program.is_relative_to(prefix):  # a virtual environment with a copy of it
        program = prefix / "bin" / f"python3.{sys.version_info.minor}"
    if prefix == Path("/usr") or prefix.is_relative_to("/nix/store"):
        home = prefix
        python = str(program)
        libraries = []
        mounts = []
    else:
        home = Path(_PYTHON)
        python = f"{_PYTHON}/bin/python3"
        libraries = [f"{_PYTHON}/lib", f"{_PYTHON}/lib64"]
        mounts = [*_bind_read_only(str(program), python), "--symlink", "python3", f"{_PYTHON}/bin/python"]
        for name in ("lib", "lib64"):
            mounts += _bind_read_only(str(prefix / name), f"{_PYTHON}/{name}")
    for folder in map(Path, site.getsitepackages([str(prefix)])):
        if folder.is_dir() and not folder.is_relative_to(prefix / "local"):  # /usr/local is not shown at all
            inside = str(home / folder.relative_to(prefix))
            mounts += ["--tmpfs", inside, "--remount-ro", inside]
    # On a cluster, modules bring the libraries that Python was built against.
    for number, text in enumerate(os.environ.get("LD_LIBRARY_PATH", "").split(":")):
        if Path(text).is_absolute() and Path(text).name in ("lib", "lib64"):
            libraries.append(f"/opt/libraries/{number}")
            mounts += _bind_read_only(text, libraries[-1])
    return python, ":".join(libraries), mounts


def _gpu_mounts() -> list[str]:
    devices = [str(path) for pattern in ("nvidia*", "kfd", "dri") for path in Path("/dev").glob(pattern)]
    if not devices:
        raise Unavailable("This machine has no GPU device. Set gpu = false under [sandbox] in study.toml.")
    return [word for device in devices for word in ("--dev-bind", device, device)]
