"""A LaTeX paper's source as one text: its inputs in place, its own macros expanded, its drafts left out."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from pylatexenc.latex2text import LatexNodes2Text

from ascientist.errors import InputError
from ascientist.text import MEGABYTE, read_text

MAX_MB = 2
MACRO_DEPTH = 5
_ARGUMENT_CHARACTERS = 5000
_URL = re.compile(r"\\(?:url|href)\{[^{}\n]*\}")
_HIDDEN = re.compile(r"\\iffalse\b.*?\\(?:else|fi)\b|\\begin\{comment\}.*?\\end\{comment\}", re.DOTALL)
_INPUT = re.compile(
    r"\\(?:sub)?import\*?\{(?P<folder>[^{}]{0,100})\}\{(?P<imported>[^{}]{1,100})\}"
    r"|\\(?:input|include|subfile)\s*\{(?P<braced>[^{}]{1,200})\}"
    r"|\\input[ \t]+(?P<bare>[\w./-]{1,200})"
)
_DEFINITION = re.compile(
    r"\\(?:(?:new|renew|provide)command|DeclareRobustCommand)\*?\s*\{?\\(?P<name>[A-Za-z]+)\}?\s*(?:\[(?P<count>\d)\])?"
    r"|\\def\s*\\(?P<plain>[A-Za-z]+)(?P<parameters>(?:#\d)*)"
)
_OPENING = re.compile(r"\s*\{")
_BRACE = re.compile(r"(?<!\\)[{}]")
# A paper may redefine these, but they are how its title, authors and sections are found.
_NEVER_EXPANDED = (
    "title",
    "author",
    "date",
    "maketitle",
    "and",
    "And",
    "AND",
    "thanks",
    "section",
    "subsection",
    "subsubsection",
)


@dataclass
class LatexSource:
    text: str = ""
    files: set[Path] = field(default_factory=set)
    missing: list[str] = field(default_factory=list)

    @property
    def is_whole(self) -> bool:
        return r"\begin{document}" in self.text


def gather(path: Path) -> LatexSource:
    """The source with its inputs in place. Each is read once, and only from the paper's own folder."""
    source = LatexSource()
    root = path.resolve().parent

    def read(file: Path) -> str:
        source.files.add(file)

        def include(match: re.Match[str]) -> str:
            name = Path(match["folder"] or "", (match["imported"] or match["braced"] or match["bare"]).strip())
            for part in ((base / f"{name}{end}").resolve() for base in (root, file.parent) for end in (".tex", "")):
                if part.is_relative_to(root) and part.is_file():
                    return "" if part in source.files else body(read(part))
            source.missing.append(name.as_posix())
            return ""

        text = _URL.sub(lambda url: re.sub(r"(?<!\\)%", r"\\%", url[0]), read_text(file, MAX_MB))
        text = _HIDDEN.sub("", re.sub(r"(?<!\\)%.*", "", text))
        return _within_limit(path, _INPUT.sub(include, text))

    source.text = read(path.resolve())
    return source


def body(text: str) -> str:
    return text.split(r"\begin{document}")[-1].split(r"\end{document}")[0]


def argument(text: str, at: int) -> tuple[str, int] | None:
    """What the braces at this place hold, and where they end."""
    if opening := _OPENING.match(text, at):
        depth = 1
        for brace in _BRACE.finditer(text, opening.end(), opening.end() + _ARGUMENT_CHARACTERS):
            depth += 1 if brace[0] == "{" else -1
            if depth == 0:
                return text[opening.end() : brace.start()], brace.end()
    return None


def commands(text: str, names: str) -> Iterator[tuple[int, int, str]]:
    """Where each such command starts and ends, and its argument."""
    end = 0
    for match in re.finditer(rf"\\(?:{names})\b\*?\s*(?:\[[^\]]{{0,300}}\]\s*){{0,2}}", text):
        if match.start() >= end and (found := argument(text, match.end())):
            value, end = found
            yield match.start(), end, value


def plain_text(text: str) -> str:
    try:
        return str(LatexNodes2Text(math_mode="verbatim").latex_to_text(text))
    except (RecursionError, IndexError, KeyError, TypeError, AttributeError):
        return text  # the converter trips on some macros, and a model reads LaTeX well enough


def expand_macros(path: Path, text: str) -> str:
    """Expands the paper's own macros, which hold its method's name and its results and would read as nothing."""
    macros: dict[str, tuple[int, str]] = {}
    kept = []
    at = 0
    for found in _DEFINITION.finditer(text):
        if found.start() >= at and (meaning := argument(text, found.end())):
            count = int(found["count"] or 0) or (found["parameters"] or "").count("#")
            macros[found["name"] or found["plain"]] = count, meaning[0]
            kept.append(text[at : found.start()])
            at = meaning[1]
    text = "".join([*kept, text[at:]])
    if not macros:
        return text
    for _ in range(MACRO_DEPTH):
        expanded = _expand_once(path, text, macros)
        if expanded == text:
            break
        text = expanded
    return text


def _expand_once(path: Path, text: str, macros: dict[str, tuple[int, str]]) -> str:
    parts = []
    at = 0
    size = 0
    for found in re.finditer(r"\\(\\|[A-Za-z]+)", text):
        if found.start() < at or found[1] not in macros or found[1] in _NEVER_EXPANDED:
            continue
        count, meaning = macros[found[1]]
        end = found.end()
        for number in range(1, count + 1):
            value, end = argument(text, end) or ("", end)
            meaning = _within_limit(path, meaning.replace(f"#{number}", value))
        parts += [text[at : found.start()], meaning.replace(r"\xspace", "")]
        at = end
        size += len(meaning)
        if size > MAX_MB * MEGABYTE:
            break
    return _within_limit(path, "".join([*parts, text[at:]]))


def _within_limit(path: Path, text: str) -> str:
    if len(text) > MAX_MB * MEGABYTE:
        raise InputError(f"{path} with its inputs and macros is over the limit of {MAX_MB} MB. Add its PDF instead.")
    return text
