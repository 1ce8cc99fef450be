"""Reads the researcher's patch files, as `git diff`, `git format-patch` and `diff -u` write them."""

import codecs
import re
from collections.abc import Collection
from pathlib import Path
from typing import NamedTuple

from unidiff.errors import UnidiffParseError
from unidiff.patch import PatchedFile, PatchSet

from ascientist.errors import InputError
from ascientist.experiments.improving.versions import Texts, lines_of
from ascientist.lab.edits import BadEdit
from ascientist.text import one_line, unfenced

MOST_FILES = 1000
_ENDINGS = (".patch", ".diff")
_NO_FILE = "/dev/null"


class FilePatch(NamedTuple):
    source: str | None  # None for a new file
    target: str | None  # None where it is removed
    hunks: PatchedFile


class Patch(NamedTuple):
    subject: str
    files: list[FilePatch]

    def paths(self) -> list[str]:
        return [path for file in self.files for path in (file.source, file.target) if path]


def patch_files_in(folder: Path) -> list[Path]:
    """In the order of their names, with numbers read as numbers. If none ends in .patch or .diff, all files."""
    if folder.is_file():
        return [folder]
    if not folder.is_dir():
        raise InputError(f"There is no folder {folder}. Give --patches the one that holds your patch files.")
    files = [path for path in folder.glob("[!.]*") if path.is_file()]
    found = [path for path in files if path.suffix.lower() in _ENDINGS] or files
    if not 0 < len(found) <= MOST_FILES:
        raise InputError(
            f"{folder} has {len(found):,} patch files. Give from 1 to {MOST_FILES:,}, as git diff writes them."
        )
    return sorted(found, key=lambda path: re.sub(r"\d+", lambda digits: digits[0].zfill(20), path.name))


def read_patch(text: str, known: Collection[str], prefix: str) -> Patch:
    """`known` are the repository's files, and `prefix` is its folder's path in git. Raises BadEdit."""
    text = unfenced(text)
    try:
        files = PatchSet(lines_of(text if text.endswith("\n") else f"{text}\n"))
    except (UnidiffParseError, ValueError, AttributeError, UnboundLocalError) as error:
        raise BadEdit(f"it is no well-formed unified diff ({one_line(str(error))[:120]})") from None
    if not files:
        raise BadEdit("it holds no unified diff, as `git diff` or `diff -u` writes one")
    subject = re.search(r"^Subject: (?:\[.*?\] *)?(.*(?:\n .*)*)", text, re.MULTILINE)
    return Patch(one_line(subject[1]) if subject else "", [_located(file, known, prefix) for file in files])


def applied(patch: Patch, contents: Texts) -> dict[str, str]:
    """Each hunk's lines must stand in the file as they are, though they may have moved. Raises BadEdit."""
    contents = dict(contents)
    for source, target, hunks in patch.files:
        if hunks.is_binary_file or getattr(hunks, "is_symlink", False):
            raise BadEdit(f"it changes {target or source} as a binary file or a link")
        if source and source not in contents:
            raise BadEdit(f"there is no file {source} in the frozen copy")
        if not source and target in contents:
            raise BadEdit(f"it adds {target}, which is there already")
        lines = _with_hunks(lines_of(contents.pop(source)) if source else [], hunks, source or "")
        if target:
            contents[target] = "".join(lines)
    return contents


def _with_hunks(lines: list[str], hunks: PatchedFile, path: str) -> list[str]:
    made: list[str] = []
    done = 0
    for number, hunk in enumerate(hunks, 1):
        body = [line for line in hunk if line.line_type in (" ", "-", "+")]
        old = [line.value.removeprefix("\ufeff").rstrip() for line in body if not line.is_added]
        stripped = [line.rstrip() for line in lines]  # editors trim the ends of a patch's lines
        places = [at for at in range(done, len(lines) - len(old) + 1) if stripped[at : at + len(old)] == old]
        if not places:
            missing = next((line for line in old if line not in stripped), None)
            cause = "its lines stand in another order" if missing is None else f"the file has no line {missing!r:.100}"
            raise BadEdit(f"hunk {number} does not fit {path}, since {cause}")
        wanted = hunk.source_start - bool(old)
        place = min(places, key=lambda at: abs(at - wanted))
        made += lines[done:place]
        done = place
        for line in body:
            if not line.is_removed:
                made.append(line.value.removeprefix("\ufeff") if line.is_added else lines[done])
            done += not line.is_added
        if body and body[-1].is_added and any(line.line_type == "\\" for line in hunk[hunk.index(body[-1]) :][1:2]):
            made[-1] = made[-1].removesuffix("\n")
    made += lines[done:]
    return [line if line.endswith("\n") else f"{line}\n" for line in made[:-1]] + made[-1:]


def _located(file: PatchedFile, known: Collection[str], prefix: str) -> FilePatch:
    source, target = _unquoted(file.source_file), _unquoted(file.target_file)
    is_of_git = str(file.patch_info or "").count("diff --git ") > 0
    if source == _NO_FILE:
        return FilePatch(None, _new_path(target, source, prefix), file)
    if target == _NO_FILE:
        return FilePatch(_known_path(source, known, prefix) or _new_path(source, target, prefix), None, file)
    if is_of_git and "\nrename from " in str(file.patch_info):
        return FilePatch(_new_path(source, target, prefix), _new_path(target, source, prefix), file)
    path = _known_path(target, known, prefix) or _known_path(source, known, prefix)
    if path is None:
        path = _new_path(target, source, prefix)
        return FilePatch(None if file.is_added_file else path, path, file)
    return FilePatch(path, path, file)


def _known_path(written: str, known: Collection[str], prefix: str) -> str | None:
    """The path without the folder that the diff has put before it, such as b/ or new/."""
    inner = written.partition("/")[2]
    candidates = [inner.removeprefix(prefix), inner, written.removeprefix(prefix), written]
    if not re.match(r"[a-z]/", written):
        candidates.reverse()
    return next((path for path in candidates if path in known), None)


def _new_path(written: str, other: str, prefix: str) -> str:
    first, _, inner = written.partition("/")
    has_a_side = re.fullmatch(r"[abciow]", first) or (inner and other != written and other.partition("/")[2] == inner)
    return (inner if has_a_side else written).removeprefix(prefix)


def _unquoted(name: str) -> str:
    """git writes a name with letters beyond ASCII in quotes, as octal bytes."""
    name = name.strip()
    if name.startswith('"') and name.endswith('"'):
        name = codecs.decode(name[1:-1].encode(), "unicode_escape").encode("latin-1").decode(errors="replace")
    return name.removeprefix("./")
