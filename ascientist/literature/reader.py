"""A paper's file becomes its record and its plain text."""

import hashlib
import unicodedata
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from ascientist.errors import InputError
from ascientist.literature import latex, pdf, plain
from ascientist.literature.latex_source import gather
from ascientist.records.paper import Paper
from ascientist.text import one_line, printable

READERS = {
    ".pdf": pdf.read,
    **dict.fromkeys(latex.SUFFIXES, latex.read),
    ".md": plain.read,
    ".markdown": plain.read,
    ".txt": plain.read,
}


def read_paper(path: Path) -> tuple[Paper, str]:
    """Raises InputError, naming the file, where no text can be had from it."""
    if not path.exists():
        raise InputError(f"{path}: there is no such file. Give the path of a paper on this machine.")
    if path.suffix.lower() not in READERS:
        raise InputError(f"{path} is not a kind of paper that can be read. Give one of: {', '.join(READERS)}.")
    paper, text = READERS[path.suffix.lower()](path)
    text = unicodedata.normalize("NFKC", printable(text.replace("\f", "\n"))).strip()
    if not text:
        raise InputError(f"{path} has no text. Check that it is the right file.")
    paper.title = one_line(unicodedata.normalize("NFKC", paper.title))[:300] or path.stem
    paper.authors = [name for author in paper.authors if (name := one_line(author))]
    paper.digest = hashlib.sha256(" ".join(text.split()).encode()).hexdigest()
    return paper, text


def missing_inputs(path: Path) -> list[str]:
    return gather(path).missing if path.suffix.lower() in latex.SUFFIXES else []


def paper_files(paths: Sequence[Path]) -> list[Path]:
    """The files, and the papers in the folders, without the parts of a LaTeX paper that is among them."""
    found = [file for path in paths for file in _files_in(path)]
    sources = {file.resolve() for file in found if file.suffix.lower() in latex.SUFFIXES}
    parts: set[Path] = set()
    fragments, projects = set(), set()
    for file in sources:
        with suppress(InputError):  # it is named when it is read
            source = gather(file)
            if r"\begin{document}" in source.text:
                parts |= source.files - {file}
                projects.add(file.parent)
            else:
                fragments.add(file)
    parts |= {file for file in fragments if projects.intersection(file.parents)}
    return [file for file in found if file.resolve() not in parts]


def _files_in(path: Path) -> list[Path]:
    if not path.is_dir():
        return [path]
    found = [
        file
        for file in sorted(path.rglob("*"))
        if file.suffix.lower() in READERS and not any(part.startswith(".") for part in file.relative_to(path).parts)
    ]
    if not found:
        raise InputError(f"{path} holds no papers. They must end in one of: {', '.join(READERS)}.")
    return found
