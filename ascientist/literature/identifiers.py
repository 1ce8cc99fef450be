"""arXiv ids, DOIs, PubMed ids and addresses, as people paste them."""

import re
from typing import Literal, NamedTuple
from urllib.parse import unquote

_ARXIV = r"(?P<id>\d{2}[01]\d\.\d{4,5}|[a-z-]{2,10}(?:\.[a-z]{2})?/\d{7})(?P<version>v\d+)?"
_ARXIV_MARK = r"arxiv(?:\.org/(?:abs|pdf|html|e-print|src|format)/|\s*[:.]\s*|\s+)"
DOI = re.compile(r"\b10\.\d{4,9}/[^\s\"]+")


class Identifier(NamedTuple):
    kind: Literal["arxiv", "doi", "pmid", "url"]
    value: str
    version: str = ""

    def __str__(self) -> str:
        return {"arxiv": "arXiv:", "pmid": "PMID:"}.get(self.kind, "") + self.value + self.version


def parse(text: str) -> Identifier | None:
    text = text.strip().strip("<>")
    address = re.fullmatch(r"(?:https?://)?(?:www\.|dx\.|export\.)?(.*?)/?(?:[?#].*)?", text, re.IGNORECASE)
    bare = unquote(address[1]) if address else text
    marked = rf"(?:doi\.org/|doi:)?(?:10\.48550/)?{_ARXIV_MARK}{_ARXIV}(?:\.pdf)?"
    if found := re.fullmatch(_ARXIV, bare, re.IGNORECASE) or re.fullmatch(marked, bare, re.IGNORECASE):
        return Identifier("arxiv", _arxiv_id(found), found["version"] or "")
    if found := re.fullmatch(r"(?:doi\.org/|doi:?\s*)?(10\.\d{4,9}/\S+)", bare, re.IGNORECASE):
        return Identifier("doi", doi_in(found[1]))
    if found := re.fullmatch(r"(?:pmid:?\s*|pubmed\.ncbi\.nlm\.nih\.gov/)(\d{1,9})", bare, re.IGNORECASE):
        return Identifier("pmid", found[1])
    if re.match(r"https?://\S", text, re.IGNORECASE):
        page = r"[^/]+/(?:doi|article)/(?:abs/|full/)?(10\.\d{4,9}/\S+?)(?:/(?:abstract|full|meta|html))?"
        if found := re.fullmatch(page, bare):
            return Identifier("doi", doi_in(found[1]))
        return Identifier("url", text)
    return None


def arxiv_in(text: str) -> str:
    """The first arXiv id that the text marks as one, without its version."""
    found = re.search(_ARXIV_MARK + _ARXIV, text, re.IGNORECASE)
    return _arxiv_id(found) if found else ""


def doi_in(text: str) -> str:
    found = DOI.search(unquote(text))
    doi = found[0].lower().rstrip(".,;]}") if found else ""
    return doi.removesuffix(")") if doi.count(")") > doi.count("(") else doi


def _arxiv_id(found: re.Match[str]) -> str:
    return re.sub(r"\.[a-z]{2}/", "/", found["id"].lower())  # math.GT/0309136 is math/0309136
