"""A repository's text files as of one commit. Nothing is checked out, so no hook or filter of its own can run."""

import hashlib
import os
import re
import subprocess
import tarfile
import tempfile
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path, PurePosixPath

from ascientist.errors import InputError
from ascientist.literature.network import OFFLINE, is_offline
from ascientist.text import MEGABYTE, decoding, one_line, read_text

MAX_MB = 30
MAX_FILE_MB = 1
MAX_FILES = 5000
SECONDS = 180
CODE = (".py", ".pyx", ".ipynb", ".jl", ".r", ".m", ".lua", ".c", ".cc", ".cpp", ".cu", ".h", ".rs", ".java", ".js")
_PROSE = (".md", ".rst", ".txt", ".bib", ".cff", ".toml", ".yaml", ".yml", "")
_ADDRESS = re.compile(r"(?:https?|ssh|git|file)://\S+|\w+@[\w.-]+:\S+")
_PAGE = re.compile(r"(?:https?://)?(?:www\.)?(github\.com/[^/?]+/[^/?]+)(?:/(?:tree|blob|commit)/([^/?]+).*)?/?(\?.*)?")
_SKIPPED = ("node_modules", "site-packages", "__pycache__", "venv")


@dataclass
class Pinned:
    commit: str
    changed: datetime | None
    files: dict[str, str]


def source_of(given: str) -> str:
    """An address, or the whole path of a folder. `#NAME` after either picks a branch, a tag or a commit."""
    given = given.strip()
    if Path(given).expanduser().is_dir() and given:
        return str(Path(given).expanduser().resolve())
    place, mark, revision = given.partition("#")
    if place and Path(place).expanduser().is_dir():
        return f"{Path(place).expanduser().resolve()}{mark}{revision}"
    if page := _PAGE.fullmatch(place):
        if page[2]:
            revision = page[2]
        elif page[3] or revision == "readme":  # a place on the web page, and no revision
            revision = ""
        return f"https://{page[1]}#{revision}" if revision else f"https://{page[1]}"
    if re.match(r"https?://[^/]*@", place):
        raise InputError("That address holds a password or a token, which would be stored. Let git supply it.")
    if not _ADDRESS.fullmatch(place):
        raise InputError(f"{given} is neither a folder nor a git address. Check it.")
    return given


def pin(source: str) -> Pinned:
    """Fetches the text files of a folder or a git address. Raises InputError where they cannot be had."""
    if Path(source).is_dir():
        place, revision = source, ""
    else:
        place, _, revision = source.partition("#")
    if Path(place).is_dir() and not Path(place, ".git").exists():
        files = _texts(_in_folder(Path(place)))
        return Pinned(f"sha256:{hashlib.sha256(repr(files).encode()).hexdigest()}", None, files)
    if is_offline() and not Path(place).is_dir() and not place.startswith("file:"):
        raise InputError(f"it was not fetched, since {OFFLINE} is set")
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        _git(scratch, "init", "--bare", "--template=")
        _git(scratch, "fetch", "--depth=1", "--no-tags", "--no-recurse-submodules", "--", place, revision or "HEAD")
        commit, seconds = _git(scratch, "log", "-1", "--format=%H %ct", "FETCH_HEAD").split()
        Path(scratch, "info").mkdir(exist_ok=True)
        Path(scratch, "info", "attributes").write_bytes(b"* -filter -export-ignore -export-subst -text -ident\n")
        _git(scratch, "archive", "--output=files.tar", commit)
        return Pinned(
            commit, datetime.fromtimestamp(int(seconds), UTC), _texts(_in_archive(Path(scratch, "files.tar")))
        )


def _git(folder: str, *arguments: str) -> str:
    quiet = {"GIT_TERMINAL_PROMPT": "0", "GIT_ALLOW_PROTOCOL": "https:http:ssh:git:file", "GIT_DIR": folder}
    try:
        done = subprocess.run(
            ["git", *arguments],
            cwd=folder,
            env=os.environ | quiet,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=SECONDS,
            check=False,
        )
    except FileNotFoundError as error:
        raise InputError("git is not installed; install it, or give a folder with the files") from error
    except subprocess.TimeoutExpired as error:
        raise InputError(f"git took over {SECONDS} s; clone it yourself, and give the folder") from error
    if done.returncode:
        raise InputError(f"git could not fetch it ({one_line(done.stderr.decode(errors='replace'))[:200]})")
    return done.stdout.decode()


def _wanted(name: str, size: int) -> bool:
    path = PurePosixPath(name)
    hidden = any(
        part.startswith(".") or part in _SKIPPED or re.search(r'[\\:*?"<>|\x00-\x1f]', part) for part in path.parts
    )
    kind = path.suffix.lower() in (*CODE, *_PROSE) or path.name.upper().startswith(("LICEN", "COPYING"))
    return kind and not hidden and not path.is_absolute() and size <= MAX_FILE_MB * MEGABYTE


def _in_archive(path: Path) -> Iterator[tuple[str, Path]]:
    """Each file's name, and a copy of it that lasts until the next."""
    copy = path.with_name("member")
    with tarfile.open(path) as archive:
        for member in sorted(archive, key=lambda member: (member.name.count("/"), member.name)):
            if member.isfile() and _wanted(member.name, member.size) and (file := archive.extractfile(member)):
                copy.write_bytes(file.read())
                yield member.name, copy


def _in_folder(root: Path) -> Iterator[tuple[str, Path]]:
    for folder, folders, names in os.walk(root):
        folders[:] = sorted(name for name in folders if name[0] != "." and name not in _SKIPPED)
        for path in (Path(folder, name) for name in sorted(names)):
            name = path.relative_to(root).as_posix()
            if path.is_file() and not path.is_symlink() and _wanted(name, path.stat().st_size):
                yield name, path


def _texts(found: Iterator[tuple[str, Path]]) -> dict[str, str]:
    files: dict[str, str] = {}
    size = 0
    for name, path in found:
        size += path.stat().st_size
        if size > MAX_MB * MEGABYTE or len(files) == MAX_FILES:
            break
        # A file that is no text is left out. The user cannot mend another's encoding, so it is not named.
        with suppress(InputError), decoding(notice=lambda _: None):
            files[name] = read_text(path, MAX_FILE_MB)
    return files
