"""Crossref's works."""

import json
from typing import Any
from urllib.parse import quote

from ascientist.literature.formats.csl import paper_of
from ascientist.literature.identifiers import Identifier
from ascientist.literature.services.host import Host
from ascientist.literature.services.web import Web
from ascientist.records.ideas.paper import Paper

HOST = Host("Crossref", interval=1, email_parameter="mailto")
_API = "https://api.crossref.org/works"
_FIELDS = "DOI,URL,title,subtitle,author,issued,abstract,container-title"


def search(web: Web, text: str, offset: int, limit: int) -> list[Paper]:
    return web.get(HOST, _API, {"query": text, "select": _FIELDS, "offset": offset, "rows": limit}, read) or []


def look_up(web: Web, wanted: Identifier) -> Paper | None:
    if wanted.kind != "doi":
        return None
    address = f"{_API}/{quote(wanted.value, safe=':')}"
    return web.get(HOST, address, {}, lambda body: _paper(json.loads(body)["message"]))


def read(body: bytes) -> list[Paper]:
    return [_paper(work) for work in json.loads(body)["message"]["items"]]


def _paper(work: dict[str, Any]) -> Paper:
    paper = paper_of(work)
    cited = (
        item.get("unstructured") or item.get("article-title") or item.get("DOI") for item in work.get("reference") or []
    )
    paper.references = [str(text) for text in cited if text]
    return paper
