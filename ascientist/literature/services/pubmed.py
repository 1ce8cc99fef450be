"""PubMed's E-utilities: a search gives ids, and a second request their records."""

import json
from typing import Any

from defusedxml import ElementTree

from ascientist.literature.identifiers import Identifier
from ascientist.literature.reading import year_in
from ascientist.literature.services.host import Host, Key
from ascientist.literature.services.web import Web
from ascientist.records.ideas.paper import Paper

_KEY = Key(("NCBI_API_KEY",), parameter="api_key", without="3 requests a second")
HOST = Host("PubMed", interval=0.34, key=_KEY, email_parameter="email")
_API = "https://eutils.ncbi.nlm.nih.gov/entrez/eutils"


def search(web: Web, text: str, offset: int, limit: int) -> list[Paper]:
    query: dict[str, str | int] = {"term": text, "sort": "relevance", "retstart": offset, "retmax": limit}
    ids = web.get(HOST, f"{_API}/esearch.fcgi", {"db": "pubmed", "retmode": "json", **query}, _ids)
    return _records(web, ids) if ids else []


def look_up(web: Web, wanted: Identifier) -> Paper | None:
    if wanted.kind != "pmid":
        return None
    papers = _records(web, [wanted.value])
    return papers[0] if papers else None


def read(body: bytes) -> list[Paper]:
    records = ElementTree.fromstring(body)
    if records.tag != "PubmedArticleSet":
        raise ValueError(_text(records))
    return [_paper(record) for record in records]


def _ids(body: bytes) -> list[str]:
    return [str(id) for id in json.loads(body)["esearchresult"]["idlist"]]


def _records(web: Web, ids: list[str]) -> list[Paper]:
    return web.get(HOST, f"{_API}/efetch.fcgi", {"db": "pubmed", "id": ",".join(ids), "retmode": "xml"}, read) or []


def _paper(record: Any) -> Paper:
    pmid = _text(record.find("*/PMID"))
    names = ("ForeName", "LastName", "CollectiveName")
    return Paper(
        title=(_text(record.find(".//ArticleTitle")) or _text(record.find(".//BookTitle"))).removesuffix("."),
        authors=[" ".join(_text(author.find(name)) for name in names) for author in record.iterfind(".//Author")],
        year=year_in(_text(record.find(".//PubDate"), " ")),
        abstract=" ".join(_text(part) for part in record.iterfind(".//Abstract/AbstractText")),
        venue=_text(record.find(".//Journal/Title")),
        doi=_text(record.find("*/ArticleIdList/ArticleId[@IdType='doi']")).lower(),  # deeper ones are of its references
        pmid=pmid,
        url=f"https://pubmed.ncbi.nlm.nih.gov/{pmid}/",
    )


def _text(element: Any, between: str = "") -> str:
    return "" if element is None else between.join(element.itertext()).strip()
