"""Text and title from Markdown or plain text, with YAML front matter if there is any."""

import re
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.error import YAMLError

from ascientist.records.paper import Paper
from ascientist.text import read_text

MAX_MB = 10


def read(path: Path) -> tuple[Paper, str]:
    front, text = _front_matter(read_text(path, MAX_MB).strip())
    lines = [line.strip() for line in text.splitlines() if any(map(str.isalnum, line))]
    heading = next((line for line in lines[:10] if line.startswith("# ")), lines[0] if lines else "")
    title = _scalar(front.get("title")) or re.sub(r"^#+\s+|\s+#+$|^title:\s*", "", heading, flags=re.I).strip("*")
    authors = front.get("authors") or front.get("author") or []
    if not isinstance(authors, list):
        authors = re.split(r"[,;]| and ", _scalar(authors))
    names = [_scalar(author.get("name") if isinstance(author, dict) else author) for author in authors]
    year = re.search(r"\b(19|20)\d\d\b", _scalar(front.get("year") or front.get("date")))
    return Paper(title=title, authors=names, year=int(year[0]) if year else None), text


def _scalar(value: object) -> str:
    return value if isinstance(value, str) else ""


def _front_matter(text: str) -> tuple[dict[str, Any], str]:
    if match := re.match(r"---[ \t]*\n(.{0,10000}?)\n(?:---|\.\.\.)[ \t]*\n", text, re.DOTALL):
        try:
            front = YAML(typ="base").load(match[1])
        except (YAMLError, RecursionError):
            return {}, text
        if isinstance(front, dict):
            return front, f"{_scalar(front.get('abstract'))}\n\n{text[match.end() :]}".strip()
    return {}, text
