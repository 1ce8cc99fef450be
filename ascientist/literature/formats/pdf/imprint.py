"""The year and the identifiers that a first page gives as its own, and not as those of a work that it cites."""

import re
from collections import Counter
from datetime import UTC, datetime

from ascientist.literature.formats.pdf.lines import Line, joined
from ascientist.literature.identifiers import DOI, Identifier, arxiv_in, doi_in
from ascientist.literature.reading import REFERENCES

_MOST_DOIS = 3
_MONTH = r"(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)[a-z]*\.?"
_DATE = rf"(?:(?:\d{{1,2}}(?:st|nd|rd|th)?|{_MONTH})[ ,./-]+){{0,2}}"  # what stands before its year
# Not a part of a longer number, such as an ISSN or a range of pages.
_YEAR = r"(?<![\d/a-z])(?<!\d[.\u2013-])((?:18|19|20)\d\d)(?:[/-]\d\d[/-]\d\d\b|(?![\w/]|[.\u2013-]\d))"
_VENUE = re.compile(
    r"\b(?:conference|proceedings|journal|vol\b|preprint|(?:published|accepted) (?:as|at|in|to)\b)", re.I
)
_IN_BRACKETS = re.compile(rf"\({_YEAR}\)")
_PUBLISHED = re.compile(rf"\b(?:published(?: online)?|date of publication)(?: on)?:? {_DATE}{_YEAR}", re.IGNORECASE)
_COPYRIGHT = re.compile(rf"(?:©|\bcopyright\b|\(c\))(?:[^\d;]{{0,50}}){_YEAR}", re.IGNORECASE)
_OTHER_NUMBERS = re.compile(
    r"\b(?:received|revised|accepted(?! (?:as|at|in|to)\b)|submitted(?! to)|downloaded|accessed|retrieved"
    r"|founded|established|since)"
    r"\b[^;©]*?\b\d{4}\b"
    r"|\b(?:vol(?:ume)?|no|pp?|pages?|article(?: id| no)?|paper|issn|isbn|box)\b[.:]? ?\d+(?: ?[\u2013-] ?\d+)?",
    re.IGNORECASE,
)
_ABOUT_ANOTHER_WORK = re.compile(
    r"\b(?:(?:earlier|preliminary|previous|short(?:er)?|extended|conference|expanded) version|extends|in part"
    r"|comment(?:ary)? on|reply to|response to|correction to|erratum|corrigendum|original article can"
    r"|related article"
    r"|(?:data|code|dataset|software)s?\b.{0,40}\b(?:available|archived|deposited)"
    r"|(?:reproduced|reprinted|adapted) (?:from|with))\b",
    re.IGNORECASE,
)
_NOTE = re.compile(r"(?:\[\d{1,2}\]|\d{1,2}[.)]?) ?(?:[A-Z][a-z.]|See\b|https?:)")
_PLACEHOLDER = re.compile(r"n{4}|x{4}|10\.1145/1122445\.1122456")  # as publishers' templates have


def own_identifiers(page: list[Line], subject: str) -> list[Identifier]:
    """arXiv's stamp, and the DOIs outside the page's prose and citations. `subject` is from the file's metadata."""
    blocks = _imprint(page)
    stamps = [line.text for line in page if not line.size]
    stamps += [block[0].text for block in blocks if block[0].text.startswith("arXiv:")]
    arxiv = arxiv_in(" ".join(stamps))
    text = "\n".join([subject, *(joined((line.text for line in block), "\n") for block in blocks), *stamps])
    dois = [doi for doi in dict.fromkeys(map(doi_in, DOI.findall(text))) if doi and not _PLACEHOLDER.search(doi)]
    identifiers = [Identifier("arxiv", arxiv)] if arxiv else []
    return identifiers + [Identifier("doi", doi) for doi in dois[:_MOST_DOIS]]


def year_of(page: list[Line]) -> int | None:
    """That of the venue's line, or else of publication, or else of the copyright. None where they conflict."""
    lines = [line for block in _imprint(page) for line in block]
    texts = [_OTHER_NUMBERS.sub(";", line.text) for line in lines]
    venues = [text for line, text in zip(lines, texts, strict=True) if _at_edge(line) and _VENUE.search(line.text)]
    stated = [
        _years(_IN_BRACKETS, venues) or _years(re.compile(_YEAR), [_COPYRIGHT.sub("", text) for text in venues]),
        _years(_PUBLISHED, texts),
        _years(_COPYRIGHT, texts),
    ]
    best, *others = [years for years in stated if years] or [set()]
    if len(best) > 1:
        best = best.intersection(*others)
    if len(best) != 1:
        return None
    (year,) = best
    # An issue can appear a year or two after its articles did.
    return year if all(abs(year - other) <= 2 for years in others for other in years) else None


def _years(pattern: re.Pattern[str], texts: list[str]) -> set[int]:
    latest = datetime.now(UTC).year + 1
    return {int(year) for text in texts for year in pattern.findall(text) if int(year) <= latest}


def _at_edge(line: Line) -> bool:
    return not 0.12 < line.y / line.height < 0.88


def _imprint(page: list[Line]) -> list[list[Line]]:
    """The page's blocks of lines, without its prose, its numbered notes, its references and words on other works."""
    body_size = Counter(line.size for line in page for _ in line.words).most_common(1)[0][0]
    kept = []
    in_body = in_references = False
    for block in _blocks([line for line in page if line.size]):
        first = block[0]
        text = joined(line.text for line in block)
        heading = re.sub(r"^[\dIVX]+\.? ", "", first.text).rstrip(":.")
        in_body = in_body or bool(re.match(r"abstract|introduction", heading, re.IGNORECASE))
        in_references = in_references or bool(REFERENCES.fullmatch(heading))
        in_margin = not 0.08 < first.y / first.height < 0.92
        is_sentence = len(re.findall(r"\b[a-z]{2,}\b", re.sub(r"\S*[/@]\S*", "", text))) >= 5
        is_prose = in_body and is_sentence and first.size >= body_size - 0.3 and not text.startswith(("©", "Copyright"))
        is_note = first.y > first.height / 2 and _NOTE.match(text) and len(block) <= 3
        if in_margin or not (in_references or is_prose or is_note or _ABOUT_ANOTHER_WORK.search(text)):
            kept.append(block)
    return kept


def _blocks(lines: list[Line]) -> list[list[Line]]:
    """Lines that follow each other as those of a paragraph do. A copyright or a note starts anew."""
    blocks: list[list[Line]] = []
    for line in lines:
        above = blocks[-1][-1] if blocks else None
        follows = above and abs(above.size - line.size) < 0.6 and 0 < line.y - above.y < 1.5 * line.size
        if not follows or re.match(r"©|Copyright\b|Digital Object Identifier|\d{4}-\d{3}[\dX]", line.text):
            blocks.append([])
        blocks[-1].append(line)
    return blocks
