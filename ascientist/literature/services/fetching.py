"""From an identifier to a paper: its record from the first services that have it, and its text where that is open."""

import html
import re
from collections.abc import Iterator
from functools import cache
from urllib.parse import urlsplit

from ascientist.errors import InputError
from ascientist.literature.identifiers import Identifier, doi_in
from ascientist.literature.identity import merge
from ascientist.literature.reader import read_download
from ascientist.literature.reading import PaperReading, catalogued
from ascientist.literature.services import SERVICES, arxiv
from ascientist.literature.services.host import Host
from ascientist.literature.services.web import Unreachable, Web
from ascientist.records.ideas.paper import Paper

_ASKED = {
    "arxiv": ("arxiv", "semanticscholar", "openalex"),
    "doi": ("crossref", "openalex", "semanticscholar"),
    "pmid": ("pubmed", "openalex", "semanticscholar"),
}


def fetch(web: Web, wanted: Identifier) -> PaperReading:
    """The paper that an identifier names. Raises InputError where neither a record nor a text can be had."""
    troubles: list[str] = []
    if wanted.kind == "url":
        return _from_address(web, wanted.value)
    record = _record(web, wanted, troubles)
    for host, url in _copies(wanted, record):
        try:
            if body := web.download(host, url):
                reading = read_download(body, str(wanted))
                merge(reading.paper, record or Paper.model_validate({"title": "", wanted.kind: wanted.value}))
                reading.identifiers.clear()  # the services have been asked
                return reading
        except (Unreachable, InputError) as error:
            troubles.append(str(error).partition(". ")[0])
    why = "; ".join(dict.fromkeys(troubles))
    if record is None:
        advice = f"{why}. Try again later, or add its PDF" if why else "no service knows it. Check the identifier"
        raise InputError(f"{wanted} cannot be fetched: {advice}.")
    reading = catalogued(record)
    reading.notices.append(
        f"{wanted} has only its title and abstract: {why or 'no open copy was found'}. Add its PDF for the full text."
    )
    return reading


def records_of(web: Web, wanted: Identifier, troubles: list[str]) -> Iterator[Paper]:
    """The record of each service that has one. A service is asked only when its turn comes."""
    for name in _ASKED[wanted.kind]:
        try:
            found = SERVICES[name].look_up(web, wanted)
        except Unreachable as error:
            troubles.append(str(error))
            continue
        if found and catalogued(found).paper.title:
            yield found


def _record(web: Web, wanted: Identifier, troubles: list[str]) -> Paper | None:
    """The paper's record, from as many services as it takes to know its abstract and an open copy."""
    record = None
    for found in records_of(web, wanted, troubles):
        if record is None:
            record = found
        merge(record, found)
        setattr(record, wanted.kind, wanted.value)
        if record.abstract and (record.arxiv or record.pdf_url):
            break
    return record


def _copies(wanted: Identifier, record: Paper | None) -> Iterator[tuple[Host, str]]:
    preprint = Identifier("arxiv", record.arxiv) if record and wanted.kind != "arxiv" else wanted
    if preprint.kind == "arxiv" and preprint.value:
        yield from ((arxiv.FILES, url) for url in arxiv.downloads(preprint))
    elif record and record.pdf_url.startswith(("https://", "http://")):
        yield _site(record.pdf_url), record.pdf_url


def _from_address(web: Web, url: str) -> PaperReading:
    """A PDF, or a publisher's page that gives its DOI in the tags that Google Scholar reads."""
    try:
        body = web.download(_site(url), url)
    except Unreachable as error:
        raise InputError(f"{url} cannot be fetched: {error}. Download the paper and add its file.") from error
    if body is None:
        raise InputError(f"{url} was not found. Check the address.")
    tag = re.search(rb"<meta\b[^<>\x80-\xff]{0,300}citation_doi[^<>\x80-\xff]{0,300}>", body[:500_000], re.IGNORECASE)
    if tag and (doi := doi_in(html.unescape(tag[0].decode("ascii")).replace("'", '"'))):
        return fetch(web, Identifier("doi", doi))
    reading = read_download(body, url)
    reading.paper.url = url
    return reading


@cache
def _site(url: str) -> Host:
    try:
        return Host(urlsplit(url).hostname or url, interval=1)
    except ValueError:
        return Host(url, interval=1)
