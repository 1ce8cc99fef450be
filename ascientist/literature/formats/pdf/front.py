"""Title, authors, year and identifiers from a paper's first page."""

import math
import re

from ascientist.literature.formats.pdf.authors import authors_in
from ascientist.literature.formats.pdf.imprint import year_of
from ascientist.literature.formats.pdf.lines import Line, are_aligned, joined
from ascientist.literature.identifiers import Identifier
from ascientist.literature.reading import BANNER, letters
from ascientist.records.ideas.paper import Paper


def describe(page: list[Line], body: list[Line], metadata: dict[str, str], identifiers: list[Identifier]) -> Paper:
    """`body` is the page without its running head."""
    lines = [line for line in body if line.size and not line.in_figure and len(letters(line.text)) > 1]
    lines = sorted(lines, key=lambda line: round(line.y / 3))[:40]
    runs = _title(lines)
    title = ": ".join(_text_of(run).removesuffix(":") for run in runs)
    text = joined((line.text for line in page), "\n")
    # Metadata is often a template's or an editor's, so it counts only where the page agrees with it.
    printed = letters(text)
    named = metadata.get("Title", "")
    agrees = len(letters(named)) > 10 and letters(named) in printed and letters(title) in letters(named)
    if agrees and (title.isupper() or letters(title) != letters(named)):
        title = named
    listed = [name for name in re.split(r"[,;]| and ", metadata.get("Author", "")) if letters(name)]
    listed = [name for name in listed if letters(name) in printed and " " in name.strip()]
    below = authors_in([line for line in lines if runs and line.y > runs[-1][-1].y])
    arxiv = next((each.value for each in identifiers if each.kind == "arxiv"), "")
    dois = [each.value for each in identifiers if each.kind == "doi"]
    return Paper(
        title=title,
        authors=listed if len(listed) > 1 or not below else below,
        year=2000 + int(arxiv[:2]) if arxiv[:2].isdigit() else year_of(page),
        arxiv=arxiv,
        doi=dois.pop() if len(dois) == 1 else "",
    )


def _title(lines: list[Line]) -> list[list[Line]]:
    """The most prominent run of lines near the top, after the short title that it may be the subtitle of.

    A running head is small, and a logo has few words.
    """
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

    runs = [run if len(run) <= 5 else run[:1] for run in runs]
    if not runs:
        return []
    at = max(range(len(runs)), key=lambda at: prominence(runs[at]))
    return runs[at - 1 : at + 1] if at and _is_subtitle(runs[at - 1], runs[at][0]) else [runs[at]]


def _is_subtitle(title: list[Line], line: Line) -> bool:
    """Whether the line stands right under a larger one of the same typeface. A journal's name stands apart."""
    above = title[-1]
    typefaces = {re.sub(r"^[A-Z]{6}\+", "", each.font).partition("-")[0] for each in (above, line)}
    near = 0 < line.y - above.y < 2.2 * above.size and are_aligned(above, line)
    return above.size > line.size and near and len(typefaces) == 1 and not BANNER.match(title[0].text)


def _text_of(run: list[Line]) -> str:
    return joined([*(line.text for line in run[:-1]), _without_mark(run[-1])])


def _without_mark(line: Line) -> str:
    """The line without a mark at its end, which points to a note. One inside a title may be an exponent."""
    *words, last = line.words
    text = line.part([*words, last._replace(text=last.text[: len(last.text) - last.marks])]).text
    return re.sub(r"[*\u2217†‡⋆, ]+$", "", text)


def _continues(above: Line, line: Line) -> bool:
    small_capitals = above.text.isupper() and line.text.isupper() and 0.75 < line.size / above.size < 1.3
    alike = abs(line.size - above.size) < 0.6 and line.bold == above.bold
    return (alike or small_capitals) and line.y - above.y < 2 * above.size and not BANNER.match(above.text)
