"""Text, title and authors from LaTeX source."""

import re
from pathlib import Path

from pylatexenc.latex2text import LatexNodes2Text

from ascientist.errors import InputError
from ascientist.records.paper import Paper
from ascientist.text import read_text

MAX_MB = 2
_COMMENT = re.compile(r"(?<!\\)%.*")
_NOTES = "thanks|footnote|inst|textsuperscript|affiliation|email"


def read(path: Path) -> tuple[Paper, str]:
    source = _with_inputs(path, path.resolve().parent, set())
    for start, end in reversed(_commands(source, _NOTES)):
        source = source[:start] + source[end:]
    titles, authors, dates = (_arguments(source, name) for name in ("title|icmltitle", "author", "date"))
    people = [person.split("\\\\")[0] for author in authors for person in re.split(r"\\(?:and|And|AND)\b", author)]
    names = [name for person in people for name in re.split(r",| and ", _plain(re.sub(r"\$.*?\$", "", person)))]
    year = re.search(r"\b(19|20)\d\d\b", " ".join(dates))
    title = _plain(titles[0].replace("\\\\", " ")) if titles else ""
    body = source.split(r"\begin{document}")[-1].split(r"\end{document}")[0].replace(r"\maketitle", "")
    try:
        text = re.sub(r"\n\s*\n\s*", "\n\n", _plain(body)).strip()
    except (RecursionError, IndexError, KeyError, TypeError, AttributeError):
        text = body  # the converter trips on some macros, and a model reads LaTeX well enough
    return Paper(title=title, authors=names, year=int(year[0]) if year else None), text and f"{title}\n\n{text}"


def _plain(source: str) -> str:
    return str(LatexNodes2Text(math_mode="verbatim").latex_to_text(re.sub(r"\\href\{[^{}]*\}", "", source)))


def _with_inputs(path: Path, root: Path, seen: set[Path]) -> str:
    """The source with its \\input files in place. Each is read once, and only from the paper's own folder."""
    seen.add(path.resolve())

    def include(match: re.Match[str]) -> str:
        name = match[1].strip()
        part = (root / (name if name.endswith(".tex") else f"{name}.tex")).resolve()
        wanted = part.is_relative_to(root) and part.is_file() and part not in seen
        return _with_inputs(part, root, seen) if wanted else ""

    source = re.sub(r"\\(?:input|include)\s*\{([^{}]{1,200})\}", include, _COMMENT.sub("", read_text(path, MAX_MB)))
    if len(source) > MAX_MB * 2**20:
        raise InputError(f"{path} with its inputs is over the limit of {MAX_MB} MB. Give the part that matters.")
    return source


def _commands(source: str, names: str) -> list[tuple[int, int]]:
    """Where each such command starts, and where its braced argument ends."""
    spans: list[tuple[int, int]] = []
    for match in re.finditer(rf"\\(?:{names})\s*(?:\[[^\]]*\])?\s*(?=\{{)", source):
        if spans and match.start() < spans[-1][1]:
            continue
        depth = 0
        for brace in re.compile(r"(?<!\\)[{}]").finditer(source, match.end(), match.end() + 5000):
            depth += 1 if brace[0] == "{" else -1
            if depth == 0:
                spans.append((match.start(), brace.end()))
                break
    return spans


def _arguments(source: str, names: str) -> list[str]:
    return [source[source.index("{", start) + 1 : end - 1] for start, end in _commands(source, names)]
