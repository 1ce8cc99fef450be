"""Title, authors, year and identifiers from a paper's first page."""

import math
import re

from ascientist.literature.formats.pdf.lines import Line, joined
from ascientist.literature.identifiers import DOI, arxiv_in, doi_in
from ascientist.literature.reading import BANNER, letters, year_in
from ascientist.records.ideas.paper import Paper

_DATED = re.compile(r"©|\b(?:copyright|conference|proceedings|published|accepted|journal|vol\b|preprint)", re.I)
_NOT_A_NAME = re.compile(
    r"\b(?:univ\w+|institut\w*|department|dept|school|college|lab\w*|research|cent(?:er|re)|inc|corp\w*|team|group"
    r"|google|microsoft|academy|hospital|sciences?|engineering|technology|anonymous|authors?|usa|uk|ai"
    r"|january|february|march|july|september|october|november|december)\b|[@:/]",
    re.IGNORECASE,
)
_PARTICLES = {"van", "von", "de", "der", "den", "del", "da", "di", "la", "le", "bin", "al", "dos"}
_MARKS = r"[\d*\u2217†‡§¶⋆♠♣♦♢♡]"


def describe(page: list[Line], body: list[Line], metadata: dict[str, str]) -> Paper:
    """`body` is the page without its running head."""
    lines = [line for line in body if line.size and not line.in_figure and len(letters(line.text)) > 1]
    lines = sorted(lines, key=lambda line: round(line.y / 3))[:40]
    heading = _title(lines)
    title = joined([*(line.text for line in heading[:-1]), *(_without_mark(line) for line in heading[-1:])])
    text = joined((line.text for line in page), "\n")
    # Metadata is often a template's or an editor's, so it counts only where the page agrees with it.
    printed = letters(text)
    named = metadata.get("Title", "")
    agrees = len(letters(named)) > 10 and letters(named) in printed and letters(title) in letters(named)
    if agrees and (title.isupper() or letters(title) != letters(named)):
        title = named
    listed = [name for name in re.split(r"[,;]| and ", metadata.get("Author", "")) if letters(name)]
    listed = [name for name in listed if letters(name) in printed and " " in name.strip()]
    below = _authors([line for line in lines if heading and line.y > heading[-1].y])
    arxiv = arxiv_in(" ".join(line.text for line in page if not line.size or line.text.startswith("arXiv:")))
    dois = {doi_in(doi) for doi in DOI.findall(f"{text} {metadata.get('Subject', '')}")}
    return Paper(
        title=title,
        authors=listed if len(listed) > 1 or not below else below,
        year=2000 + int(arxiv[:2]) if arxiv[:2].isdigit() else _year(page),
        arxiv=arxiv,
        doi=dois.pop() if len(dois) == 1 else "",
    )


def _title(lines: list[Line]) -> list[Line]:
    """The most prominent run of lines near the top. A running head is small, and a logo has few words."""
    runs: list[list[Line]] = []
    for line in lines[:20]:
        if runs and _continues(runs[-1][-1], line):
            runs[-1].append(line)
        else:
            runs.append([line])

    def prominence(run: list[Line]) -> float:
        words = sum(len(line.words) for line in run)
        if BANNER.match(run[0].text) or re.match(r"\d\.? ", run[0].text):
            weight = 0.3
        elif run[0].bold:
            weight = 1.1
        else:
            weight = 1
        return weight * max(line.size for line in run) ** 2 * math.sqrt(min(words, 4))

    return max((run if len(run) <= 5 else run[:1] for run in runs), key=prominence, default=[])


def _without_mark(line: Line) -> str:
    """The line without a mark at its end, which points to a note. One inside a title may be an exponent."""
    *words, last = line.words
    text = line.part([*words, last._replace(text=last.text[: len(last.text) - last.marks])]).text
    return re.sub(r"[*\u2217†‡⋆, ]+$", "", text)


def _continues(above: Line, line: Line) -> bool:
    small_capitals = above.text.isupper() and line.text.isupper() and 0.75 < line.size / above.size < 1.3
    alike = abs(line.size - above.size) < 0.6 and line.bold == above.bold
    return (alike or small_capitals) and line.y - above.y < 2 * above.size and not BANNER.match(above.text)


def _authors(lines: list[Line]) -> list[str]:
    """Names under the title, typeset like the first of them."""
    names: list[str] = []
    style = None
    for at, line in enumerate(lines):
        if re.match(r"abstract|(?:\W?\w\W+)?introduction", line.text, re.IGNORECASE) or (at > 1 and not names):
            break
        if style not in (None, (line.font, round(line.size))):
            continue
        parts = [part.unmarked for part in line.parts(gap=0.8)]
        pieces = [piece.strip() for part in parts for piece in re.split(rf"[,;·&]|\band\b|{_MARKS}+", part)]
        pieces = [piece for piece in pieces if len(piece) > 1]
        found = [piece for piece in pieces if _is_name(piece)]
        if len(found) > len(pieces) * 0.6 and not _NOT_A_NAME.search(line.text):
            names += found
            style = line.font, round(line.size)
    return names


def _is_name(text: str) -> bool:
    words = text.split()
    cased = all(word[0].isupper() or word in _PARTICLES for word in words)
    return 2 <= len(words) <= 4 and cased and any(len(word) > 2 for word in words)


def _year(page: list[Line]) -> int | None:
    """From the imprint at the top or the foot of the page."""
    edges = (line.text for line in page if not 0.12 < line.y / line.height < 0.88)
    return next((year for text in edges if _DATED.search(text) and (year := year_in(text))), None)
