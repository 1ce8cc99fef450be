"""Runs one shell command to its end or to its time limit, and leaves nothing of it behind."""

import os
import shlex
import shutil
import signal
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import suppress
from functools import cache
from importlib import metadata
from pathlib import Path
from typing import IO, NamedTuple

from ascientist.lab.protocol import GATEWAY_VARIABLE, OUTPUT_VARIABLE

BUNDLED_FILE = "bundled.txt"  # in a command's home: the names of scikit-learn's data sets that it opened
_KEPT_BYTES = 32_000_000  # of the end of the output, which may hold predictions
_KEPT_ERROR_BYTES = 20_000
_SHARED_FOLDERS = (Path("/tmp"), Path("/dev/shm"))
_SITECUSTOMIZE = f"""\
import os
import sys


def note_bundled(event, arguments):
    if event == "open" and "sklearn/datasets/data/" in str(arguments[0]):
        with open(os.path.join(os.environ["HOME"], {BUNDLED_FILE!r}), "a") as file:
            print(os.path.basename(str(arguments[0])), file=file)


sys.addaudithook(note_bundled)
"""


class Ended(NamedTuple):
    status: int
    output: str
    errors: str
    seconds: float
    timed_out: bool


class _Tail(threading.Thread):
    """Reads a stream to its end, and keeps only its last bytes."""

    def __init__(self, stream: IO[bytes] | None, most: int) -> None:
        super().__init__(daemon=True)
        assert stream
        self._stream = stream
        self._most = most
        self._content = bytearray()
        self.start()

    def run(self) -> None:
        with self._stream:
            while piece := os.read(self._stream.fileno(), 1 << 16):
                self._content += piece
                del self._content[: -self._most]

    def text(self) -> str:
        self.join(1)  # a process that left the group may still hold the stream
        return bytes(self._content).decode(errors="replace")


def run(command: str, folder: Path, home: Path, timeout: float | None) -> Ended:
    variables, shared_before = _variables(folder, home), _shared_files()
    started = time.perf_counter()
    process = subprocess.Popen(
        command,
        shell=True,
        cwd=folder,
        env=variables,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        start_new_session=True,
    )
    output, errors = _Tail(process.stdout, _KEPT_BYTES), _Tail(process.stderr, _KEPT_ERROR_BYTES)
    # `wait` polls if it is given a time limit, which would blur a timing.
    limit = threading.Timer(timeout or threading.TIMEOUT_MAX, _end, [process])
    try:
        limit.start()
        status = process.wait()
        seconds = time.perf_counter() - started
    finally:
        limit.cancel()
        _end(process)
        process.wait()
        _remove(_shared_files() - shared_before)
    return Ended(status, output.text(), errors.text(), seconds, timed_out=bool(timeout and seconds >= timeout))


def _end(process: "subprocess.Popen[bytes]") -> None:
    with suppress(OSError):
        if os.name == "posix":
            os.killpg(process.pid, signal.SIGKILL)
        else:
            process.kill()


def _variables(folder: Path, home: Path) -> dict[str, str]:
    """The command finds the kernel's own Python under that name, and the repository's packages without an install."""
    variables = {name: value for name, value in os.environ.items() if name not in (GATEWAY_VARIABLE, OUTPUT_VARIABLE)}
    tools = Path(_tools().name)
    packages = [folder, folder / "src"] if (folder / "src").is_dir() else [folder]
    return variables | {
        "HOME": str(home),
        "TMPDIR": str(home),
        "MPLBACKEND": "Agg",
        "PATH": os.pathsep.join([str(tools / "bin"), os.environ.get("PATH", os.defpath)]),
        "PYTHONPATH": os.pathsep.join(map(str, packages)),
    }


@cache
def _tools() -> "tempfile.TemporaryDirectory[str]":
    """Scripts for Python and the packages' programs. Those that pip wrote name the Python of the host."""
    folder = tempfile.TemporaryDirectory(prefix=".tools-", ignore_cleanup_errors=True)
    python = shlex.quote(sys.executable)
    scripts = {}
    for program in metadata.entry_points(group="console_scripts"):
        code = (
            f"import pkgutil, sys; sys.argv[0] = {program.name!r}; "
            f"sys.exit(pkgutil.resolve_name({f'{program.module}:{program.attr}'!r})())"
        )
        scripts[program.name] = f"{python} -P -c {shlex.quote(code)}"
    for name in ("bin", "site"):
        Path(folder.name, name).mkdir()
    # Set in each script, since a command may set a PYTHONPATH of its own.
    own = shlex.quote(os.pathsep.join(filter(None, [f"{folder.name}/site", os.environ.get("PYTHONPATH")])))
    with_packages = f'export PYTHONPATH="${{PYTHONPATH:+$PYTHONPATH:}}"{own}'
    for name, start in (scripts | {"python": python, "python3": python}).items():
        script = Path(folder.name, "bin", name)
        script.write_text(f'#!/bin/sh\n{with_packages}\nexec {start} "$@"\n', "utf-8")
        script.chmod(0o755)
    Path(folder.name, "site", "sitecustomize.py").write_text(_SITECUSTOMIZE, "utf-8")
    return folder


def _shared_files() -> set[Path]:
    """What lies in the folders that an isolated sandbox's commands share. Anywhere else they are the user's own."""
    if OUTPUT_VARIABLE not in os.environ or os.environ.get("HOME") != "/work":
        return set()
    return {path for folder in _SHARED_FOLDERS for path in folder.glob("*")}


def _remove(paths: set[Path]) -> None:
    for path in paths:
        if path.is_dir() and not path.is_symlink():
            shutil.rmtree(path, ignore_errors=True)
        else:
            path.unlink(missing_ok=True)
