"""Files and folders become readings, one for each paper in them."""

import re
import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path, PureWindowsPath
from unicodedata import normalize

from ascientist.errors import InputError
from ascientist.literature.formats import bibtex, csl, latex, latex_archive, pdf, plain, ris
from ascientist.literature.formats.latex_source import LatexSource, commands, gather
from ascientist.literature.formats.library_export import LibraryEntry
from ascientist.literature.identity import merge
from ascientist.literature.reading import PaperReading, catalogued, finished
from ascientist.text import count, read_bytes

PAPERS = {".pdf": pdf.read, ".md": plain.read, ".markdown": plain.read, ".txt": plain.read}
LIBRARIES = {".bib": bibtex.entries, ".bibtex": bibtex.entries, ".ris": ris.entries, ".json": csl.entries}
IN_FOLDERS = (*PAPERS, *latex.SUFFIXES, *LIBRARIES)
Gather = Callable[[Path], LatexSource]


def read_all(paths: Sequence[Path], notice: Callable[[str], None]) -> Iterator[PaperReading | InputError]:
    """Each paper in the files and folders, or why it cannot be read. Libraries come first, with their PDFs."""
    gathered = cache(gather)
    attached: set[Path] = set()
    files: list[Path] = []
    for path in paths:
        try:
            files += _files_in(path, gathered) if path.is_dir() else [path]
        except InputError as error:
            yield error
    parts = _latex_parts(files, gathered)
    for file in sorted(files, key=lambda file: file.suffix.lower() not in LIBRARIES):
        try:
            if file.suffix.lower() in LIBRARIES:
                yield from _library(file, attached, notice)
            elif file.resolve() not in attached and file.resolve() not in parts:
                yield read_paper(file, gathered)
        except InputError as error:
            yield error


def read_paper(path: Path, gathered: Gather = gather) -> PaperReading:
    """Raises InputError, naming the file, where no text can be had from it."""
    suffix = path.suffix.lower()
    if not path.exists():
        raise InputError(f"{path}: there is no such file. Give a path on this machine, an arXiv id, a DOI or a URL.")
    if suffix in latex_archive.SUFFIXES:
        return read_download(read_bytes(path, pdf.MAX_MB), str(path))
    if suffix not in PAPERS and suffix not in latex.SUFFIXES:
        kinds = ", ".join([*IN_FOLDERS, ".tar.gz"])
        raise InputError(f"{path} is not a kind of paper that can be read. Give one of: {kinds}.")
    reading = PAPERS[suffix](path) if suffix in PAPERS else latex.read(path, gathered(path.resolve()))
    reading.original = suffix, path
    return finished(reading, path)


def read_download(data: bytes, name: str) -> PaperReading:
    """A PDF or packed LaTeX source, whichever it turns out to be."""
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary).resolve()
        gathered = cache(gather)
        if b"%PDF" in data[:1024]:
            suffix = ".pdf"
            path = folder / "paper.pdf"
            path.write_bytes(data)
        else:
            latex_archive.unpack(data, folder, name)
            whole = _documents(sorted(folder.rglob("*.tex")), gathered)
            if all(r"\includepdf" in source.text for source in whole.values()):  # none, or only a PDF's wrapper
                raise InputError(f"{name} is neither a PDF nor LaTeX source. Download the paper and add its file.")
            suffix = ".tar.gz" if data.startswith(b"\x1f\x8b") else ".tar"
            path = max(whole, key=lambda file: len(whole[file].text))
        try:
            reading = read_paper(path, gathered)
        except InputError as error:
            raise InputError(str(error).replace(str(path), name)) from error
    reading.original = suffix, data
    reading.notices = [notice.replace(str(path), name) for notice in reading.notices]
    return reading


def _library(path: Path, attached: set[Path], notice: Callable[[str], None]) -> Iterator[PaperReading | InputError]:
    entries = list(LIBRARIES[path.suffix.lower()](path))
    lost = []
    if not entries:
        raise InputError(f"{path} has no entries. Export the library again, as BibTeX, RIS or CSL JSON.")
    for entry in entries:
        if entry.paper is None:
            yield InputError(f"{path} {entry.where}: the entry cannot be read. Check its braces, quotes and commas.")
            continue
        reading = catalogued(entry.paper)
        named, file = _attachment(entry, path.parent)
        if file:
            attached.add(file.resolve())
            try:
                record = reading.paper
                reading = read_paper(file)
                merge(reading.paper, record)
            except InputError as error:
                yield error
        elif named:
            lost.append(named)
        if reading.paper.title:
            yield reading
        else:
            yield InputError(f"{path} {entry.where}: the entry has no title. Give it one, or leave it out.")
    if lost:
        notice(
            f"{path} names {count(len(lost), 'PDF')} that cannot be found, such as {lost[0]}. Those papers have "
            'only their title and abstract. Export with "Export Files" ticked, or add the folder that holds them.'
        )


def _attachment(entry: LibraryEntry, folder: Path) -> tuple[str, Path | None]:
    """The first PDF that the entry names, and the first that is there."""
    named = [name for name in entry.attachments if name.lower().endswith(".pdf") and "://" not in name]
    for name in (normalize(form, name) for name in named for form in ("NFC", "NFD")):  # macOS stores accents apart
        # Mendeley leaves out the first slash, and an export from Windows has its own.
        for file in (folder / name, Path("/", name), folder / PureWindowsPath(name).as_posix()):
            with suppress(OSError):
                if file.is_file():
                    return name, file
    return named[0] if named else "", None


def _files_in(folder: Path, gathered: Gather) -> list[Path]:
    """Without hidden files, JSON that is no library, and the figures and bibliographies of LaTeX papers."""
    found = [
        file
        for file in sorted(folder.rglob("*"))
        if file.suffix.lower() in IN_FOLDERS
        and not file.is_dir()
        and not any(part.startswith((".", "__MACOSX")) for part in file.relative_to(folder).parts)
        and (file.suffix.lower() != ".json" or _is_csl(file))
    ]
    for file, source in _documents(found, gathered).items():
        figures = {Path(name.strip()).name for _, _, name in commands(source.text, "includegraphics")}
        used = set(latex.bibliographies(file, source.text))
        used |= {f.resolve() for f in found if f.suffix == ".pdf" and {f.name, f.stem} & figures}
        found = [other for other in found if not (other.resolve() in used and file.parent in other.resolve().parents)]
    if not found:
        raise InputError(f"{folder} holds no papers. They must end in one of: {', '.join(IN_FOLDERS)}.")
    return found


def _is_csl(path: Path) -> bool:
    """Whether it looks like CSL-JSON. It is not parsed, so that a damaged library is named and not passed over."""
    with suppress(OSError), path.open("rb") as file:
        start = file.read(20_000).replace(b"\0", b"")
        return b'"title"' in start and bool(re.search(rb'"(?:issued|container-title|family|DOI)"', start))
    return False


def _sources(files: Sequence[Path], gathered: Gather) -> dict[Path, LatexSource]:
    sources = {}
    for file in files:
        if file.suffix.lower() in latex.SUFFIXES:
            resolved = file.resolve()
            with suppress(InputError):  # it is named when it is read
                sources[resolved] = gathered(resolved)
    return sources


def _documents(files: Sequence[Path], gathered: Gather) -> dict[Path, LatexSource]:
    """The LaTeX files that are whole papers."""
    return {file: source for file, source in _sources(files, gathered).items() if source.is_whole}


def _latex_parts(files: Sequence[Path], gathered: Gather) -> set[Path]:
    """The files that a LaTeX paper among them inputs, and the other fragments in its folder."""
    whole = _documents(files, gathered)
    projects = {file.parent for file in whole}
    parts = {file for file in _sources(files, gathered).keys() - whole.keys() if projects.intersection(file.parents)}
    return parts.union(*(source.files - {file} for file, source in whole.items()))
