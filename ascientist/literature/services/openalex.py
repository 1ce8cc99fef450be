"""OpenAlex's works."""

import json
import re
from dataclasses import replace
from typing import Any
from urllib.parse import quote

from ascientist.literature.formats.library_export import identified
from ascientist.literature.identifiers import Identifier
from ascientist.literature.services.host import Host, Key
from ascientist.literature.services.web import Web
from ascientist.records.ideas.paper import Paper

KEY = Key(("OPENALEX_API_KEY",), parameter="api_key", without="10 to 100 searches a day")
HOST = Host("OpenAlex", interval=0.1, key=KEY, email_parameter="mailto", throttle_status=403)
_RECORDS = replace(HOST, quota="records")  # a look-up costs less than a search, and can work when those are spent
_PAGE = 100
_FIELDS = "title,authorships,publication_year,abstract_inverted_index,doi,ids,primary_location,best_oa_location"
_API = "https://api.openalex.org/works"


def search(web: Web, text: str, offset: int, limit: int) -> list[Paper]:
    words = " ".join(re.findall(r"\w+", text.lower()))  # capitals and marks are operators there
    # A search costs the same for any size of page, so the largest is asked for, and serves any limit from the cache.
    query: dict[str, str | int] = {"search": words, "select": _FIELDS, "page": offset // _PAGE + 1, "per_page": _PAGE}
    return (web.get(HOST, _API, query, read) or [])[offset % _PAGE :][:limit]


def look_up(web: Web, wanted: Identifier) -> Paper | None:
    doi = f"10.48550/arxiv.{wanted.value}" if wanted.kind == "arxiv" else wanted.value
    key = f"pmid:{wanted.value}" if wanted.kind == "pmid" else f"https://doi.org/{quote(doi, safe=':')}"
    return web.get(_RECORDS, f"{_API}/{key}", {}, lambda body: _paper(json.loads(body)))


def read(body: bytes) -> list[Paper]:
    return [_paper(work) for work in json.loads(body)["results"]]


def _paper(work: dict[str, Any]) -> Paper:
    places = work.get("abstract_inverted_index") or {}
    location = work.get("primary_location") or {}
    open_copy = work.get("best_oa_location") or {}
    paper = Paper(
        title=work.get("title") or "",
        authors=[credit["author"].get("display_name") or "" for credit in work.get("authorships") or []],
        year=work.get("publication_year"),
        abstract=" ".join(word for _, word in sorted((at, word) for word in places for at in places[word])),
        venue=(location.get("source") or {}).get("display_name") or "",
        doi=work.get("doi") or "",
        pmid=re.sub(r"\D", "", (work.get("ids") or {}).get("pmid") or ""),
        url=location.get("landing_page_url") or work.get("doi") or "",
        pdf_url=open_copy.get("pdf_url") or "",
    )
    return identified(paper, open_copy.get("landing_page_url") or "")
