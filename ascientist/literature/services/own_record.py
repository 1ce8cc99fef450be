"""The service's record of a PDF, found by an identifier on its first page."""

import re
from difflib import SequenceMatcher

from ascientist.literature.identity import merge
from ascientist.literature.reading import PaperReading, letters
from ascientist.literature.services.fetching import records_of
from ascientist.literature.services.web import Web
from ascientist.records.ideas.paper import Paper

_TOP = 1500  # characters
_TOP_ENDS = re.compile(r"^\W*(?:\w\W+)?(?:abstract|introduction|references)\b", re.IGNORECASE | re.MULTILINE)


def use_own_record(web: Web, reading: PaperReading, troubles: list[str]) -> Paper | None:
    """Puts the record's details in place of those read off the page, unless it describes another work.

    Returns the record of another work, where the DOI that the page seemed to give as its own turns out to be that.
    """
    paper = reading.paper
    other_work = None
    for identifier in reading.identifiers:
        record = next(records_of(web, identifier, troubles), None)
        if record is None:
            continue
        # An arXiv id is stamped on the page, so it is the paper's own even where a later version has a new title.
        if _has_title(reading, record) or (identifier.kind == "arxiv" and _has_author(reading, record)):
            setattr(record, identifier.kind, identifier.value)
            merge(paper, record)
            return None
        if identifier.value == paper.doi:
            paper.doi = ""
            other_work = record
    return other_work


def _has_title(reading: PaperReading, record: Paper) -> bool:
    printed, wanted = letters(reading.paper.title), letters(record.title)
    if printed == wanted:
        return True
    if wanted in printed and not printed.startswith(wanted):  # such as "Comment on" or "Correction to" that work
        return False
    if record.authors and not _has_author(reading, record):
        return False
    if printed.startswith(wanted) or wanted.startswith(printed):  # one has the subtitle
        return True
    if SequenceMatcher(None, printed, wanted, autojunk=False).ratio() >= 0.9:  # formulas are spelt in many ways
        return True
    # Something else may have been taken for the title.
    lines = _top(reading).split("\n")
    return any(letters(" ".join(lines[at:])).startswith(wanted) for at in range(len(lines)))


def _has_author(reading: PaperReading, record: Paper) -> bool:
    words = {letters(word) for word in re.findall(r"[^\W\d_]+", _top(reading) + " ".join(reading.paper.authors))}
    surnames = (re.findall(r"[^\W\d_]+", name)[-1:] for name in record.authors[:3])
    return any(letters(surname) in words for found in surnames for surname in found)


def _top(reading: PaperReading) -> str:
    """The first page down to its abstract, above which no other work is cited."""
    return _TOP_ENDS.split(reading.text[:_TOP], maxsplit=1)[0]
