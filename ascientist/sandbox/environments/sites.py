"""Folders of packages for this machine's Python, each built once and kept in the user's cache."""

import os
import platform
import shutil
import subprocess
import sys
import sysconfig
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack
from pathlib import Path

from filelock import FileLock

from ascientist.sandbox.base import Tell
from ascientist.sandbox.environments import packages


def cache() -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "ascientist" / "environments"


def lock(name: str) -> FileLock:
    cache().mkdir(parents=True, exist_ok=True)
    return FileLock(cache() / f"{name}.lock")


def standard_folder() -> Path:
    return _folder(packages.STANDARD)


def standard(tell: Tell) -> Path:
    return _built(standard_folder(), lambda site: packages.unpack_standard(site, None, tell))


def extra(wanted: Sequence[str], have: Mapping[str, str], prefer: Mapping[str, str], tell: Tell) -> Path | None:
    """What must go before `have` on the path to meet the requirements; None if nothing must."""
    lacking = packages.lacking(wanted, have)
    if not lacking:
        return None
    folder = _folder(sorted(wanted), have, prefer)
    return _built(folder, lambda site: packages.unpack_extra(wanted, lacking, have, prefer, site, None, tell))


def _folder(*recipe: object) -> Path:
    python = sysconfig.get_config_var("SOABI"), sys.version_info[:2], sysconfig.get_platform(), platform.libc_ver()
    return cache() / packages.digest(python, *recipe)


def _built(folder: Path, unpack: Callable[[Path], None]) -> Path:
    if folder.is_dir():
        return folder
    with lock(folder.name):
        if not folder.is_dir():
            partial = folder.with_suffix(".partial")
            shutil.rmtree(partial, ignore_errors=True)  # of a build that was killed
            try:
                partial.mkdir()
                partial.chmod(0o755)
                unpack(partial)
                _compile(partial)
                partial.rename(folder)
            finally:
                shutil.rmtree(partial, ignore_errors=True)
    return folder


def _compile(folder: Path) -> None:
    """Compiles the packages to bytecode, which runs none of their code. A sandbox could not keep what it compiled.

    The work is split here, since compileall's own workers would wait for ever after a cancel.
    """
    parts = sorted(map(str, folder.iterdir()))
    workers = min(4, os.cpu_count() or 1)
    command = [sys.executable, "-I", "-m", "compileall", "-qq", "-x", "/tests/"]
    with ExitStack() as stack:
        started = []
        for number in range(min(workers, len(parts))):
            share = parts[number::workers]
            quiet = subprocess.DEVNULL
            process = subprocess.Popen([*command, *share], stdout=quiet, stderr=quiet, umask=packages.UMASK)
            stack.enter_context(process)
            stack.callback(process.kill)
            started.append(process)
        for process in started:
            process.wait()
