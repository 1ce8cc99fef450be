"""Files and folders become readings, one for each paper in them."""

import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path, PureWindowsPath
from unicodedata import normalize

from ascientist.errors import InputError
from ascientist.literature.folders import Gather, Skipped, documents, files_in, latex_parts
from ascientist.literature.formats import latex, latex_archive, pdf, plain
from ascientist.literature.formats.export_formats import BY_ENDING, Reader, reader_of
from ascientist.literature.formats.latex_source import gather
from ascientist.literature.formats.library_export import LibraryEntry, library_text
from ascientist.literature.identity import merge
from ascientist.literature.reading import PaperReading, catalogued, finished
from ascientist.text import count, decoding, read_bytes

PAPERS = {".pdf": pdf.read, ".md": plain.read, ".markdown": plain.read, ".txt": plain.read}
IN_FOLDERS = (*PAPERS, *latex.SUFFIXES, *BY_ENDING)
# How PDF, gzip, ZIP, PNG, JPEG and GIF files start. Looking for records in each would slow a large folder.
_NOT_TEXT = (b"%PDF", b"\x1f\x8b", b"PK\x03\x04", b"\x89PNG", b"\xff\xd8\xff", b"GIF8")


def read_all(
    paths: Sequence[Path], notice: Callable[[str], None], skipped: Skipped, encoding: str | None = None
) -> Iterator[PaperReading | InputError]:
    """Each paper in the files and folders, or why it cannot be read. Libraries come first, with their PDFs.

    The files that are passed over go into `skipped`. `encoding` is that of the caller's `decoding`.
    """
    gathered = cache(gather)
    reader_for = cache(lambda file: library_reader(file, encoding))

    def is_readable(file: Path) -> bool:
        by_ending = file.suffix.lower() in IN_FOLDERS and file.suffix.lower() != ".json"
        return by_ending or callable(reader_for(file))

    files: list[Path] = []
    for path in paths:
        found, rest = files_in(path, is_readable, gathered) if path.is_dir() else ([path], {})
        files += found
        skipped.update({file: why for file, why in rest.items() if file not in paths})
        if not found:
            yield InputError(f"{path} holds no papers. They must end in one of: {', '.join(IN_FOLDERS)}.")
    inputs, fragments = latex_parts(files, gathered)
    attached: set[Path] = set()
    readers = {file: reader_for(file) or BY_ENDING.get(file.suffix.lower()) for file in files}
    for file in sorted(files, key=lambda file: readers[file] is None):
        reader = readers[file]
        try:
            if file.resolve() in inputs or file.resolve() in attached:
                continue
            if isinstance(reader, InputError):
                yield reader
            elif reader:
                yield from _library(file, list(reader(file)), attached, notice)
            elif file.resolve() in fragments:
                skipped[file] = "LaTeX that no paper in its folder inputs"
            else:
                yield _read(file, gathered, encoding)
        except InputError as error:
            yield error


def read_paper(path: Path) -> PaperReading:
    """Raises InputError, naming the file, where it is not one paper or no text can be had from it."""
    reader = library_reader(path, None)
    if isinstance(reader, InputError):
        raise reader
    if reader:
        raise InputError(f"{path} is a library's export, not a paper. Give the paper's own file.")
    return _read(path, gather, None)


def read_download(data: bytes, name: str, encoding: str | None = None) -> PaperReading:
    """A PDF or packed LaTeX source, whichever it turns out to be."""
    notices: list[str] = []
    with tempfile.TemporaryDirectory() as temporary, decoding(encoding, notices.append):
        folder = Path(temporary).resolve()
        gathered = cache(gather)
        if b"%PDF" in data[:1024]:
            suffix = ".pdf"
            path = folder / "paper.pdf"
            path.write_bytes(data)
        else:
            latex_archive.unpack(data, folder, name)
            whole = documents(sorted(folder.rglob("*.tex")), gathered)
            if all(r"\includepdf" in source.text for source in whole.values()):  # none, or only a PDF's wrapper
                raise InputError(f"{name} is neither a PDF nor LaTeX source. Download the paper and add its file.")
            suffix = ".tar.gz" if data.startswith(b"\x1f\x8b") else ".tar"
            path = max(whole, key=lambda file: len(whole[file].text))
        try:
            reading = _read(path, gathered, encoding)
        except InputError as error:
            raise InputError(str(error).replace(str(path), name)) from error
    reading.original = suffix, data
    reading.notices = [
        notice.replace(str(path), name).replace(str(folder), name) for notice in [*notices, *reading.notices]
    ]
    return reading


def _read(path: Path, gathered: Gather, encoding: str | None) -> PaperReading:
    suffix = path.suffix.lower()
    if not path.exists():
        raise InputError(f"{path}: there is no such file. Give a path on this machine, an arXiv id, a DOI or a URL.")
    if suffix in latex_archive.SUFFIXES:
        return read_download(read_bytes(path, pdf.MAX_MB), str(path), encoding)
    if suffix not in PAPERS and suffix not in latex.SUFFIXES:
        kinds = ", ".join([*IN_FOLDERS, ".tar.gz"])
        raise InputError(f"{path} is not a kind of paper that can be read. Give one of: {kinds}.")
    reading = PAPERS[suffix](path) if suffix in PAPERS else latex.read(path, gathered(path.resolve()))
    reading.original = suffix, path
    return finished(reading, path)


def library_reader(path: Path, encoding: str | None) -> Reader | InputError | None:
    """The reader that the file's text calls for, the refusal of an export that has none, or None for other files."""
    if not path.is_file():
        return None
    try:
        with path.open("rb") as file:
            if file.read(4).startswith(_NOT_TEXT):
                return None
        with decoding(encoding, lambda _: None):  # the encoding is named only for a file that is then read
            text = library_text(path)
    except (OSError, InputError):  # it is named when it is read or skipped
        return None
    try:
        return reader_of(path, text)
    except InputError as error:
        return error


def _library(
    path: Path, entries: list[LibraryEntry], attached: set[Path], notice: Callable[[str], None]
) -> Iterator[PaperReading | InputError]:
    lost = []
    if not entries:
        raise InputError(f"{path} has no entries. Export the library again, as BibTeX, RIS or CSL JSON.")
    for entry in entries:
        if entry.paper is None:
            yield InputError(f"{path} {entry.where}: {entry.fault}")
            continue
        reading = catalogued(entry.paper)
        named, file = _attachment(entry, path.parent)
        if file:
            attached.add(file.resolve())
            try:
                record = reading.paper
                reading = _read(file, gather, None)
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
