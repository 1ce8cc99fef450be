"""Finding repositories: in a paper's links, and by GitHub's search."""

import json
import re
from dataclasses import replace
from typing import Any, Literal

from ascientist.literature.services.host import Host, Key
from ascientist.literature.services.web import Web
from ascientist.records.ideas.paper import Paper
from ascientist.records.methods.method import Repository
from ascientist.text import one_line

_TOKEN = Key(("GITHUB_TOKEN", "GH_TOKEN"), header="Authorization", prefix="Bearer ", without="60 calls an hour")
API = Host("GitHub", interval=1, key=_TOKEN)
SEARCH = Host("GitHub's search", interval=6.5, key=replace(_TOKEN, without="10 searches a minute"))
_NAME = r"[A-Za-z0-9][\w-]{0,38}/\w(?:[\w.-]{0,98}\w)?"
_LINK = re.compile(rf"\b(github\.com|gitlab\.com|bitbucket\.org|codeberg\.org)/({_NAME})", re.IGNORECASE | re.ASCII)
_NO_OWNERS = ("orgs", "topics", "features", "settings", "sponsors", "users", "about")


def links(text: str) -> list[Repository]:
    joined = re.sub(r"(?<=[/_-])\n|(?<=github\.)\s+(?=com/)", "", text)  # a PDF breaks addresses over lines
    repositories = []
    for found in _LINK.finditer(joined):
        name = found[2].removesuffix(".git")
        owner = name.partition("/")[0]
        if owner.lower() not in _NO_OWNERS:
            repositories.append(Repository(name=name, source=f"https://{found[1].lower()}/{name}", found_by="link"))
    return repositories


def search(web: Web, paper: Paper, limit: int = 3) -> list[Repository]:
    """Those that name the paper. Raises Unreachable."""
    title = " ".join(re.findall(r"[^\W_]+", paper.title))[:200]

    def read(body: bytes) -> list[Repository]:
        return [_repository(item, "search") for item in json.loads(body)["items"] if not item.get("fork")]

    query: dict[str, str | int] = {"q": f'"{title}" in:name,description,readme', "per_page": limit}
    return web.get(SEARCH, "https://api.github.com/search/repositories", query, read) or []


def describe(web: Web, repository: Repository) -> None:
    """Adds what GitHub knows of one that it hosts. Raises Unreachable."""
    found = _LINK.search(repository.source.replace("git@github.com:", "github.com/"))
    if repository.stars is None and found and found[1].lower() == "github.com":
        address = f"https://api.github.com/repos/{found[2].removesuffix('.git')}"
        if known := web.get(API, address, {}, lambda body: _repository(json.loads(body), "link")):
            for name in ("about", "stars", "changed", "licence"):
                setattr(repository, name, getattr(known, name))


def _repository(item: dict[str, Any], found_by: Literal["link", "search"]) -> Repository:
    name = item["full_name"]
    if not re.fullmatch(r"[\w-]+/[\w.-]+", name):
        raise ValueError("a repository has no plain name")
    licence = (item.get("license") or {}).get("spdx_id") or ""
    return Repository(
        name=name,
        source=f"https://github.com/{name}",
        found_by=found_by,
        about=one_line(" ".join([item.get("description") or "", *item.get("topics", [])]))[:500],
        stars=item["stargazers_count"],
        changed=item.get("pushed_at"),
        licence="" if licence == "NOASSERTION" else licence,
    )
