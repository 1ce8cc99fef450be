"""The study's papers as passages, searched by their words and by their meaning."""

import re
import sqlite3
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from ascientist.literature.derived import derived
from ascientist.literature.reading import REFERENCES
from ascientist.literature.search.embedder import Embedder
from ascientist.records.ideas.paper import Paper
from ascientist.text import STOP_WORDS

WORDS = 140  # to a passage, which then fits the embedder
EMBEDDED_PER_SEARCH = 600  # new passages, so that the first search of a large library is not a long wait
_CANDIDATES = 300
_LEAST_MEANING = 0.25  # a cosine below this is what unrelated texts get
_RANK_OFFSET = 60  # of reciprocal rank fusion
_SCHEMA = (
    "CREATE TABLE IF NOT EXISTS papers (id TEXT PRIMARY KEY, state TEXT, first INTEGER, last INTEGER)",
    "CREATE VIRTUAL TABLE IF NOT EXISTS passages USING fts5"
    "(paper UNINDEXED, section UNINDEXED, text, about, tokenize = 'porter unicode61 remove_diacritics 2')",
)


class Match(NamedTuple):
    paper: str
    section: str
    text: str


class Index:
    def __init__(self, cache: Path, papers: Sequence[Paper], text_of: Callable[[Paper], str]) -> None:
        """Brings the index up to date with these papers."""
        self._path = cache / "passages.db"
        self.unembedded = 0  # how many passages the last search knew by their words alone
        states = {paper.id: f"{paper.digest} {paper.title} {paper.authors} {len(paper.abstract)}" for paper in papers}
        with self._open() as db:
            db.execute("BEGIN IMMEDIATE")
            kept = set()
            for id, state, first, last in db.execute("SELECT * FROM papers").fetchall():
                if states.get(id) == state:
                    kept.add(id)
                else:
                    db.execute("DELETE FROM passages WHERE rowid BETWEEN ? AND ?", (first, last))
                    db.execute("DELETE FROM papers WHERE id = ?", (id,))
            for paper in papers:
                if paper.id not in kept:
                    _insert(db, paper, text_of(paper), states[paper.id])

    def search(self, text: str, embedder: Embedder | None, tick: Callable[[str], None]) -> list[Match]:
        """The best passages first, by both rankings where there is an embedder."""
        rankings = [self._by_words(text)]
        if embedder:
            rankings.append(self._by_meaning(text, rankings[0], embedder, tick))
        weights: Counter[Match] = Counter()
        for ranking in rankings:
            for rank, match in enumerate(ranking):
                weights[match] += 1_000_000 // (_RANK_OFFSET + rank)
        return [match for match, _ in weights.most_common()]

    def all(self) -> list[Match]:
        """Each paper's opening first."""
        with self._open() as db:
            return list(map(Match._make, db.execute("SELECT paper, section, text FROM passages ORDER BY about = ''")))

    def _open(self) -> AbstractContextManager[sqlite3.Connection]:
        return derived(self._path, *_SCHEMA)

    def _by_words(self, text: str) -> list[Match]:
        words = re.findall(r"[^\W_]+", text.casefold())[:200]
        keywords = [word for word in words if word not in STOP_WORDS] or words
        # Quoted, so that nothing in the text is an operator. The phrase counts on top of its words.
        query = " OR ".join(f'"{term}"' for term in dict.fromkeys([*keywords, " ".join(words)]))
        select = "SELECT paper, section, text FROM passages WHERE passages MATCH ? ORDER BY bm25(passages, 0, 0, 1, 2)"
        with self._open() as db:  # deep enough that one long paper cannot crowd out the rest
            return list(map(Match._make, db.execute(f"{select} LIMIT {_CANDIDATES * 10}", (query,))))

    def _by_meaning(
        self, text: str, first: list[Match], embedder: Embedder, tick: Callable[[str], None]
    ) -> list[Match]:
        matches = list(dict.fromkeys([*first[:100], *self.all()]))
        missing = [at for at, known in enumerate(embedder.known([match.text for match in matches])) if known is None]
        left = set(missing[EMBEDDED_PER_SEARCH:])
        self.unembedded = len(left)
        matches = [match for at, match in enumerate(matches) if at not in left]
        vectors = embedder.embed([text, *(match.text for match in matches)], tick)
        closeness = vectors[1:] @ vectors[0]
        return [matches[at] for at in (-closeness).argsort()[:_CANDIDATES] if closeness[at] >= _LEAST_MEANING]


def _insert(db: sqlite3.Connection, paper: Paper, text: str, state: str) -> None:
    """Indexes a paper's passages. Only the first carries its title and authors."""
    about = " ".join([paper.title, *paper.authors[:30]])
    rows = []
    for at, (section, words) in enumerate(passages(paper, text)):
        values = (paper.id, section, words, about if at == 0 else "")
        rows.append(db.execute("INSERT INTO passages VALUES (?, ?, ?, ?)", values).lastrowid)
    db.execute("INSERT INTO papers VALUES (?, ?, ?, ?)", (paper.id, state, rows[0], rows[-1]))


def passages(paper: Paper, text: str) -> Iterator[tuple[str, str]]:
    """The section and words of each passage. References are left out: they match every search in their field."""
    if paper.abstract:
        yield "Abstract", f"{paper.title}. {paper.abstract}"
    else:
        yield "", paper.title
    if not paper.full_text:
        return
    starts = [("", 0), *((section.title, section.start) for section in paper.sections), ("", len(text))]
    for (title, start), (_, end) in pairwise(starts):
        if REFERENCES.fullmatch(title):
            continue
        passage: list[str] = []
        for word in text[start:end].split():
            passage.append(word[:200])
            if len(passage) >= WORDS * 1.3 or (len(passage) >= WORDS * 0.8 and word[-1] in ".?!"):
                yield title, " ".join(passage)
                passage = []
        if len(passage) > len(title.split()) + 1 or (passage and not title):
            yield title, " ".join(passage)
