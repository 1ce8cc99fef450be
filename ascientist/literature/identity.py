"""Whether two records are one paper, and what the one then knows."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator

from ascientist.literature.reading import letters
from ascientist.records.ideas.paper import Paper

_DETAILS = ("title", "authors", "year", "abstract", "venue", "doi", "arxiv", "pmid", "url", "pdf_url")
_FIRST_PAGE = 4000  # characters


class Shelf:
    """Papers, looked up by their text, identifiers and title, so that a large library is not read for each new one."""

    def __init__(self, papers: Iterable[Paper], text_of: Callable[[Paper], str] = lambda _: "") -> None:
        self._text_of = text_of
        self._by_key: dict[tuple[str, str], list[Paper]] = defaultdict(list)
        for paper in papers:
            self.put(paper)

    def put(self, paper: Paper) -> None:
        for key in _keys(paper):
            if not any(other is paper for other in self._by_key[key]):
                self._by_key[key].append(paper)

    def known(self, paper: Paper, text: str = "") -> Paper | None:
        for kind, value in _keys(paper):
            for other in self._by_key.get((kind, value), []):
                if self._agree(kind, paper, text, other):
                    return other
        return None

    def has_record_of(self, paper: Paper) -> bool:
        """Whether this very text is here with a library's or a service's details."""
        return any(other.catalogued for other in self._by_key.get(("digest", paper.digest), []))

    def _agree(self, kind: str, paper: Paper, text: str, other: Paper) -> bool:
        if kind == "digest":  # two entries can have one PDF, such as a volume of abstracts
            return not (paper.catalogued and other.catalogued and _dois_differ(paper, other))
        if _dois_differ(paper, other):
            return False
        if kind in ("arxiv", "pmid"):
            return True
        if kind == "doi":  # chapters share their book's DOI, and drafts their template's
            first, second = set(_words(paper.title)), set(_words(other.title))
            if len(first & second) >= 0.7 * min(len(first), len(second)):
                return True
            return _on_first_page(text, other.title) or _on_first_page(self._text_of(other), paper.title)
        if (paper.arxiv and other.arxiv) or (paper.pmid and other.pmid):
            return False
        if paper.full_text and other.full_text:
            return _overlap(text, self._text_of(other)) >= 0.3
        apart = abs(paper.year - other.year) if paper.year and other.year else 0
        distinctive = len(_words(paper.title)) >= 4
        if not distinctive and (apart or (paper.doi and other.doi)):  # such as "Editorial"
            return False
        if paper.catalogued and other.catalogued and paper.authors and other.authors:
            return apart <= 2 and bool(_surnames(paper) & _surnames(other))
        if paper.full_text or other.full_text:
            record, pages = (other, text) if paper.full_text else (paper, self._text_of(other))
            return distinctive or any(_on_first_page(pages, name) for name in _surnames(record))
        return (distinctive and apart <= 2) or (paper.authors, paper.url) == (other.authors, other.url)


def merge(kept: Paper, new: Paper) -> None:
    """Fills the gaps of `kept`. A library's or a service's details replace those that were read off the page."""
    better = new.catalogued and not kept.catalogued
    published_as = _publishers_doi(kept) or _publishers_doi(new)
    for name in _DETAILS:
        if getattr(new, name) and (better or not getattr(kept, name)):
            setattr(kept, name, getattr(new, name))
    kept.doi = _publishers_doi(kept) or published_as or kept.doi
    kept.catalogued |= new.catalogued


def _publishers_doi(paper: Paper) -> str:
    """Its DOI, unless that is arXiv's, which only spells the arXiv id another way."""
    return "" if paper.doi.startswith("10.48550/") else paper.doi


def _dois_differ(paper: Paper, other: Paper) -> bool:
    short, long = sorted((paper, other), key=lambda each: len(_publishers_doi(each)))
    if not _publishers_doi(short):
        return False
    cut_at_line_end = long.catalogued and not short.catalogued and long.doi.startswith(short.doi)
    return short.doi != long.doi and not cut_at_line_end


def _keys(paper: Paper) -> Iterator[tuple[str, str]]:
    values = {"digest": paper.digest, "arxiv": paper.arxiv, "pmid": paper.pmid, "doi": paper.doi}
    yield from ((kind, value) for kind, value in values.items() if value)
    yield "title", letters(paper.title) or paper.title


def _words(text: str) -> list[str]:
    return re.findall(r"\w+", text.casefold())


def _surnames(paper: Paper) -> set[str]:
    return {letters(name.split()[-1]) for name in paper.authors}


def _on_first_page(text: str, words: str) -> bool:
    return bool(letters(words)) and letters(words) in letters(text[:_FIRST_PAGE])


def _overlap(first: str, second: str) -> float:
    """The share of the shorter text's runs of four words that the other has too."""
    one = _runs_of_four(first)
    other = _runs_of_four(second)
    return len(one & other) / max(1, min(len(one), len(other)))


def _runs_of_four(text: str) -> set[tuple[str, ...]]:
    """Every four words in a row, after the title's line."""
    words = _words(text.partition("\n")[2])
    return {tuple(words[at : at + 4]) for at in range(len(words) - 3)}
