"""Searching repositories' code, a function at a time."""

import ast
import json
import re
import sqlite3
import warnings
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from ascientist.literature.repositories.pinning import CODE
from ascientist.text import STOP_WORDS, parse_python

LINES = 70


class Snippet(NamedTuple):
    repository: str
    path: str
    first: int
    lines: list[str]

    @property
    def last(self) -> int:
        return self.first + len(self.lines) - 1

    def numbered(self) -> str:
        return "\n".join(f"{number:4} {line[:200]}" for number, line in enumerate(self.lines, self.first))


class CodeIndex:
    def __init__(self, folders: Mapping[str, Path]) -> None:
        self._snippets = [
            snippet
            for name, folder in folders.items()
            for path in sorted(folder.rglob("*"))
            if path.suffix.lower() in CODE and path.is_file() and not path.is_symlink()
            for snippet in _split(name, path.relative_to(folder).as_posix(), path.read_text("utf-8", "replace"))
        ]
        self._db = sqlite3.connect(":memory:", check_same_thread=False)
        self._db.execute("CREATE VIRTUAL TABLE code USING fts5(head, body, tokenize = 'porter unicode61')")
        rows = ((_words(f"{each.path} {each.lines[0]}"), _words(" ".join(each.lines))) for each in self._snippets)
        self._db.executemany("INSERT INTO code VALUES (?, ?)", rows)

    def search(self, text: str, limit: int) -> list[Snippet]:
        terms = [f'"{word}"' for word in dict.fromkeys(_words(text).split()[:100]) if word not in STOP_WORDS]
        query = "SELECT rowid FROM code WHERE code MATCH ? ORDER BY bm25(code, 3, 1) LIMIT ?"
        rows = self._db.execute(query, (" OR ".join(terms), limit)) if terms else []
        return [self._snippets[row - 1] for (row,) in rows]

    def close(self) -> None:
        self._db.close()


def _words(code: str) -> str:
    return " ".join(re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", code).lower()))


def _split(repository: str, path: str, text: str) -> Iterator[Snippet]:
    """Cuts a file into snippets: Python where a definition begins, and anything else after so many lines."""
    lines = text.split("\n")
    if path.endswith(".ipynb"):  # the lines are those of the file, less what is not source
        lines = list(_notebook_lines(lines))
    starts = {1}
    if path.endswith(".py"):
        starts |= _definition_starts(text)
    edges = sorted(starts)
    for start, end in zip(edges, [*edges[1:], len(lines) + 1], strict=True):
        for first in range(start, end, LINES):
            piece = "\n".join(lines[first - 1 : min(first + LINES, end) - 1]).rstrip()
            if piece:
                yield Snippet(repository, path, first, piece.split("\n"))


def _definition_starts(text: str) -> set[int]:
    """The first line of each top-level function and class, and of each method of a long class."""
    starts = set()
    with suppress(SyntaxError, ValueError, RecursionError, MemoryError), warnings.catch_warnings(action="ignore"):
        for node in parse_python(text).body:
            parts = [node]
            if isinstance(node, ast.ClassDef) and (node.end_lineno or 0) - node.lineno > LINES:
                parts += node.body
            for part in parts:
                if isinstance(part, ast.FunctionDef | ast.ClassDef):
                    starts.add(min(each.lineno for each in [part, *part.decorator_list]))
    return starts


def _notebook_lines(lines: list[str]) -> Iterator[str]:
    inside = False
    for line in map(str.strip, lines):
        if line.startswith("]"):
            inside = False
        shown = ""
        if inside:
            with suppress(ValueError):
                shown = str(json.loads(line.removesuffix(","))).partition("\n")[0]
        yield shown
        if line == '"source": [':
            inside = True
