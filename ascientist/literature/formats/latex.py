"""A paper from LaTeX source."""

import re
from contextlib import suppress
from pathlib import Path

from ascientist.errors import InputError
from ascientist.literature.formats import bibtex
from ascientist.literature.formats.latex_source import MAX_MB, LatexSource, body, commands, expand_macros, plain_text
from ascientist.literature.reading import PaperReading, year_in
from ascientist.records.ideas.paper import Paper, Section
from ascientist.text import one_line, read_text

SUFFIXES = (".tex", ".latex")
_NOTES = "thanks|footnote|inst|textsuperscript|affiliation|email|href|IEEEauthorblockA|IEEEmembership|label"
_LIST = re.compile(r"\\begin\{thebibliography\}(.*?)(?:\\end\{thebibliography\}|\Z)", re.DOTALL)
_ABSTRACT = re.compile(r"\\begin\{abstract\}(.{0,20000}?)\\end\{abstract\}", re.DOTALL)


def read(path: Path, gathered: LatexSource) -> PaperReading:
    source = _without_notes(expand_macros(path, gathered.text))
    titles = _arguments(source, "title|icmltitle")
    authors = _arguments(source, "author|icmlauthor")
    dates = _arguments(source, "date")
    people = [person.split("\\\\")[0] for author in authors for person in re.split(r"\\(?:and|And|AND)\b", author)]
    people = [plain_text(re.sub(r"\$.*?\$", "", re.sub(r"\\q?quad\b", ",", person))) for person in people]
    abstract = _ABSTRACT.search(source)
    paper = Paper(
        title=plain_text(titles[0].replace("\\\\", " ")) if titles else "",
        authors=[name for person in people for name in re.split(r",| and ", person)],
        year=year_in(dates),
        abstract=plain_text(abstract[1]) if abstract else "",
        references=_references(path, source),
    )
    text = _text(_LIST.sub("", body(source)).replace(r"\maketitle", ""), paper)
    reading = PaperReading(paper, f"{paper.title}\n\n{text}" if text else "")
    if gathered.missing:
        reading.notices.append(f"{path} is read without {', '.join(gathered.missing[:10])}: not found in its folder.")
    return reading


def bibliographies(path: Path, source: str) -> list[Path]:
    """The .bib files that the source names, in its own folder."""
    root = path.resolve().parent
    names = [name for value in _arguments(source, "bibliography|addbibresource") for name in value.split(",")]
    files = [(root / f"{name.strip().removesuffix('.bib')}.bib").resolve() for name in names if len(name) < 200]
    return [file for file in files if file.is_relative_to(root) and file.is_file()]


def _arguments(source: str, names: str) -> list[str]:
    return [value for _, _, value in commands(source, names)]


def _without_notes(source: str) -> str:
    parts = []
    at = 0
    for start, end, _ in commands(source, _NOTES):
        parts.append(source[at:start])
        at = end
    return "".join([*parts, source[at:]])


def _text(source: str, paper: Paper) -> str:
    """The plain text, with each heading on a line of its own and among the paper's sections."""
    source = source.replace(r"\begin{abstract}", r"\section*{Abstract}").replace(r"\end{abstract}", "")
    parts = []
    at = 0
    for start, end, value in commands(source, "(?:sub){0,2}section"):
        title = one_line(plain_text(value))
        paper.sections.append(Section(title=title, level=1 + source[start : start + 8].count("sub")))
        parts += [source[at:start], f"\n\n{' '.join(value.split())}\n\n"]
        at = end
    text = re.sub(r"\n\s*\n\s*", "\n\n", plain_text("".join([*parts, source[at:]]))).strip()
    if text and paper.references:
        paper.sections.append(Section(title="References"))
        text += "\n\nReferences\n" + "\n".join(paper.references)
    return text


def _references(path: Path, source: str) -> list[str]:
    """From its own list, the compiled one that arXiv asks for, or else the cited entries of its .bib files."""
    compiled = path.with_suffix(".bbl")
    listed = _LIST.search(source)
    if not listed and compiled.is_file():
        listed = _LIST.search(read_text(compiled, MAX_MB))
    if listed:
        items = re.split(r"\\bibitem\s*(?:\[.{0,1000}?\]\s*)?\{[^{}]*\}", listed[1], flags=re.DOTALL)[1:]
        return [one_line(plain_text(re.sub(r"\\newblock|\\bib(?:info|field)\s*\{\w+\}", " ", item))) for item in items]
    cited = [key.strip() for keys in _arguments(source, r"[a-zA-Z]{0,6}cite[a-z]{0,8}") for key in keys.split(",")]
    known: dict[str, Paper] = {}
    for file in bibliographies(path, source):
        with suppress(InputError):  # the paper is worth having without its references
            known |= bibtex.cited(file, set(cited))
    return [_reference(known[key]) for key in dict.fromkeys(cited) if key in known]


def _reference(paper: Paper) -> str:
    parts = (", ".join(paper.authors), paper.title, paper.venue, str(paper.year or ""))
    return one_line(". ".join(filter(None, parts))) + "."
