"""Semantic Scholar's Graph API."""

import json
from typing import Any
from urllib.parse import quote

from ascientist.literature.formats.library_export import identified
from ascientist.literature.identifiers import Identifier
from ascientist.literature.services.host import Host, Key
from ascientist.literature.services.web import Web
from ascientist.records.ideas.paper import Paper

_KEY = Key(("SEMANTIC_SCHOLAR_API_KEY",), header="x-api-key", without="only a share of one limit for all callers")
HOST = Host("Semantic Scholar", interval=1, key=_KEY)
_API = "https://api.semanticscholar.org/graph/v1/paper"
_FIELDS = "title,authors,year,abstract,venue,externalIds,url,openAccessPdf"


def search(web: Web, text: str, offset: int, limit: int) -> list[Paper]:
    words = text.replace("-", " ")  # a hyphenated word matches nothing there
    query: dict[str, str | int] = {"query": words, "fields": _FIELDS, "offset": offset, "limit": limit}
    return web.get(HOST, f"{_API}/search", query, read) or []


def look_up(web: Web, wanted: Identifier) -> Paper | None:
    address = f"{_API}/{wanted.kind.upper()}:{quote(wanted.value)}"
    return web.get(HOST, address, {"fields": _FIELDS}, lambda body: _paper(json.loads(body)))


def read(body: bytes) -> list[Paper]:
    reply = json.loads(body)
    return [] if reply.get("total") == 0 else [_paper(item) for item in reply["data"]]


def _paper(item: dict[str, Any]) -> Paper:
    ids = item.get("externalIds") or {}
    paper = Paper(
        title=item.get("title") or "",
        authors=[author.get("name") or "" for author in item.get("authors") or []],
        year=item.get("year"),
        abstract=item.get("abstract") or "",
        venue=item.get("venue") or "",
        doi=ids.get("DOI") or "",
        pmid=ids.get("PubMed") or "",
        url=item.get("url") or "",
        pdf_url=(item.get("openAccessPdf") or {}).get("url") or "",
    )
    return identified(paper, f"arXiv:{ids.get('ArXiv')}")
