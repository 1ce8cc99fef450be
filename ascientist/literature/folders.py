"""Which of a folder's files are read, and why each of the others is skipped."""

import os
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path

from ascientist.errors import InputError
from ascientist.literature.formats import latex, latex_archive
from ascientist.literature.formats.latex_source import LatexSource, commands

Gather = Callable[[Path], LatexSource]
Skipped = dict[Path, str]  # each file, and why


def files_in(folder: Path, is_readable: Callable[[Path], bool], gathered: Gather) -> tuple[list[Path], Skipped]:
    """The papers and libraries in the folder, and the rest. A hidden folder stands for all that is in it."""
    files, skipped = _walk(folder)
    found = []
    for file in files:
        if file.suffix.lower() in latex_archive.SUFFIXES:
            skipped[file] = "an archive, which is read only when it is given by name"
        elif file.name.lower().endswith((".bak", ".orig", "~")):
            skipped[file] = "a backup"
        elif is_readable(file):
            found.append(file)
        else:
            skipped[file] = "neither a paper nor a library in a format that can be read"
    for document, source in documents(found, gathered).items():
        figures = {Path(name.strip()).name for _, _, name in commands(source.text, "includegraphics")}
        bibliographies = latex.bibliographies(document, source.text)
        for file in found:
            if file.resolve() in bibliographies:
                skipped[file] = f"the bibliography of {document.name}; give it by name to add its entries"
            elif (
                file.suffix == ".pdf" and {file.name, file.stem} & figures and document.parent in file.resolve().parents
            ):
                skipped[file] = f"a figure of {document.name}"
        were_read = {*source.files, document.with_suffix(".bbl")}
        skipped = {file: why for file, why in skipped.items() if file in found or file.resolve() not in were_read}
    return [file for file in found if file not in skipped], skipped


def documents(files: Iterable[Path], gathered: Gather) -> dict[Path, LatexSource]:
    """The LaTeX files that are whole papers."""
    return {file: source for file, source in _sources(files, gathered).items() if source.is_whole}


def latex_parts(files: list[Path], gathered: Gather) -> tuple[set[Path], set[Path]]:
    """The files that a LaTeX paper among them inputs, and the other fragments in its folder."""
    whole = documents(files, gathered)
    inputs = {part for file, source in whole.items() for part in source.files - {file}}
    projects = {file.parent for file in whole}
    fragments = _sources(files, gathered).keys() - whole.keys() - inputs
    return inputs, {file for file in fragments if projects.intersection(file.parents)}


def _walk(folder: Path) -> tuple[list[Path], Skipped]:
    files = []
    skipped: Skipped = {}

    def not_listed(error: OSError) -> None:
        skipped[Path(error.filename)] = f"a folder that cannot be opened: {error.strerror}"

    for parent, folders, names in os.walk(folder, onerror=not_listed):
        for path in (Path(parent, name) for name in [*folders, *names]):
            if path.name.startswith((".", "__MACOSX")):
                skipped[path] = "hidden"
            elif not path.is_dir():
                files.append(path)
            elif path.is_symlink():
                skipped[path] = "a link to a folder, which is read only when it is given by name"
        folders[:] = [name for name in folders if Path(parent, name) not in skipped]
    return sorted(files), skipped


def _sources(files: Iterable[Path], gathered: Gather) -> dict[Path, LatexSource]:
    sources = {}
    for file in files:
        if file.suffix.lower() in latex.SUFFIXES:
            resolved = file.resolve()
            with suppress(InputError):  # it is named when it is read
                sources[resolved] = gathered(resolved)
    return sources
