"""What git says of a folder. No command here writes to it."""

import os
import shutil
import subprocess
import tempfile
from collections.abc import Collection
from pathlib import Path

from ascientist.errors import InputError
from ascientist.text import one_line

_IGNORED = ("ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory")


def ignored(folder: Path) -> set[Path]:
    """The files and folders that git ignores. A .gitignore counts also where there is no repository."""
    if is_in_a_repository(folder):
        return {folder / name for name in _ask(folder, *_IGNORED)}
    if not any(folder.rglob(".gitignore")):
        return set()
    with tempfile.TemporaryDirectory() as empty:
        _ask(Path(empty), "init", "--bare", "--quiet")
        return {folder / name for name in _ask(folder, f"--git-dir={empty}", "--work-tree=.", *_IGNORED)}


def is_in_a_repository(folder: Path) -> bool:
    """A folder that the repository around it ignores is no part of that."""
    if (folder / ".git").exists():
        return True
    has_one_around_it = any((parent / ".git").exists() for parent in folder.parents)
    return has_one_around_it and not _ask(folder, "check-ignore", ".", may_find_nothing=True)


def prefix(folder: Path) -> str:
    """The folder's path from the top of its repository, with a slash after it unless it is empty."""
    return "".join(_ask(folder, "rev-parse", "--show-prefix")).rstrip("\n") if is_in_a_repository(folder) else ""


def uncommitted(folder: Path) -> list[str]:
    """The files that differ from the last commit, or are in none."""
    if not is_in_a_repository(folder):
        return []
    entries = _ask(folder, "status", "-z", "--porcelain", "--no-renames", "--untracked-files=all", "--", ".")
    start = prefix(folder)
    return [entry[3:].removeprefix(start) for entry in entries]


def as_git_has_them(folder: Path, names: Collection[str]) -> dict[str, bytes]:
    """The files as a patch must find them. git may convert their line ends, or strip a notebook's outputs."""
    contents = {name: (folder / name).read_bytes() for name in names}
    if not is_in_a_repository(folder):
        return contents
    edited = uncommitted(folder)
    for entry in _ask(folder, "ls-files", "-z", "--eol"):
        ends, _, name = entry.partition("\t")
        if name in contents and name.endswith(".ipynb") and name not in edited:
            contents[name] = _output(folder, "cat-file", "blob", f":./{name}")
        elif name in contents and ends.split()[:2] == ["i/lf", "w/crlf"]:
            contents[name] = contents[name].replace(b"\r\n", b"\n")
    return contents


def _ask(folder: Path, *arguments: str, may_find_nothing: bool = False) -> list[str]:
    output = _output(folder, *arguments, may_find_nothing=may_find_nothing)
    return [os.fsdecode(entry) for entry in output.split(b"\0") if entry]


def _output(folder: Path, *arguments: str, may_find_nothing: bool = False) -> bytes:
    if shutil.which("git") is None:
        raise InputError(f"Only git can tell which files of {folder} it ignores, and it is not installed. Install it.")
    variables = {name: value for name, value in os.environ.items() if name not in ("GIT_DIR", "GIT_WORK_TREE")}
    command = ["git", "--no-optional-locks", "-c", "core.fsmonitor=false", *arguments]
    done = subprocess.run(command, cwd=folder, env=variables, capture_output=True, check=False)
    if done.returncode > int(may_find_nothing) or done.returncode < 0:
        raise InputError(f"git cannot read {folder}: {one_line(done.stderr.decode(errors='replace'))[:400]}")
    return done.stdout
