"""What a repository is worth as a reference, and what its own files say of it."""

import math
import re
from collections.abc import Mapping, Sequence
from datetime import datetime

from ascientist.literature.identifiers import DOI, arxiv_in, doi_in
from ascientist.literature.reading import letters
from ascientist.literature.repositories.pinning import CODE
from ascientist.records.ideas.paper import Paper
from ascientist.records.methods.method import Repository
from ascientist.text import STOP_WORDS

HALF_LIFE_DAYS = 1000
_LICENCES = {
    "AGPL-3.0": r"GNU AFFERO GENERAL",
    "LGPL": r"GNU (?:LESSER|LIBRARY) GENERAL",
    "GPL-3.0": r"GNU GENERAL PUBLIC LICENSE Version 3",
    "GPL-2.0": r"GNU GENERAL PUBLIC LICENSE Version 2",
    "Apache-2.0": r"Apache License,? Version 2",
    "MPL-2.0": r"Mozilla Public License,? (?:Version|v\.) 2",
    "MIT": r"MIT License|Permission is hereby granted, free of charge",
    "BSD": r"Redistribution and use in source and binary forms",
    "Creative Commons": r"Creative Commons",
}


def readme(files: Mapping[str, str]) -> str:
    names = sorted(name for name in files if name.upper().startswith(("README", "CITATION")))
    return "\n".join(files[name] for name in reversed(names))


def licence(files: Mapping[str, str]) -> str:
    name = next((name for name in files if name.upper().startswith(("LICEN", "COPYING"))), None)
    if name is None:
        return "none stated"
    opening = " ".join(files[name].split())[:1500]
    found = [(match.start(), known) for known, sign in _LICENCES.items() if (match := re.search(sign, opening, re.I))]
    return min(found)[1] if found else f"see {name}"


def named_papers(text: str) -> list[str]:
    """The arXiv ids and DOIs in it, as `papers add` takes them."""
    ids = [f"arXiv:{id}" for at in re.finditer(r"(?i)arxiv", text) if (id := arxiv_in(text[at.start() :][:60]))]
    dois = [doi_in(re.split(r"[\]}>]|\)[\s.,]|\)$", found[0])[0]) for found in DOI.finditer(text)]
    return list(dict.fromkeys([*ids, *(doi for doi in dois if doi and not doi.startswith(("10.48550", "10.5281")))]))


def names(text: str, marks: Sequence[str]) -> bool:
    """Whether the text has one of these titles or ids. A very short title would be found everywhere."""
    bare = letters(text)
    keys = map(letters, marks)
    return any(len(key) >= 9 and key in bare for key in keys)


def marks_of(paper: Paper) -> list[str]:
    return [paper.title, paper.arxiv, paper.doi]


def scores(
    repository: Repository, files: Mapping[str, str] | None, topic: str, cited: int | None, today: datetime
) -> dict[str, float]:
    """The parts of its worth, each from 0 to 1.

    `files` is None until it has been fetched. `cited` is how often its best-known reference has been cited.
    """
    text = f"{repository.name} {repository.about} {readme(files or {})[:20_000]} {' '.join(files or {})[:5000]}"
    wanted, own = _stems(topic), _stems(text)
    found = {"relevance": 2 * len(wanted & own) / math.sqrt(max(1, len(wanted) * len(own)))}
    if files is not None and not any(name.lower().endswith(CODE) for name in files):
        found["relevance"] = 0.0  # a list of papers names them all
    if repository.changed:
        found["recency"] = 0.5 ** (max(0, (today - repository.changed).days) / HALF_LIFE_DAYS)
    if repository.stars is not None:
        found["popularity"] = math.log10(1 + max(0, repository.stars)) / 4
    if files is not None:
        signs = [
            min(1.0, len(readme(files)) / 3000),
            bool(re.search(r"(?i)install|usage|example|quick ?start|```", readme(files))),
            any(re.match(r"(?i)(docs?|examples?|tutorials?|tests?)[/_]", name) for name in files),
            licence(files) != "none stated",
        ]
        found["documentation"] = sum(signs) / len(signs)
    found["citations"] = min(len(repository.references), 2) / 2 if cited is None else math.log10(1 + cited) / 4
    return {name: round(min(1.0, value), 2) for name, value in found.items()}


def _stems(text: str) -> set[str]:
    return {word[:6] for word in re.findall(r"[^\W\d_]{3,}", text.lower()) if word not in STOP_WORDS}
