"""Writes a search's report."""

from pathlib import Path

from ascientist.records.improving.search import Search
from ascientist.records.improving.search_words import answer
from ascientist.store import files
from ascientist.store.folder import Store
from ascientist.store.searches import SearchFiles


def write_report(store: Store, search: Search) -> Path:
    run = store.runs.get(search.run) if search.run else None
    return files.write(SearchFiles(store).folder(search.id) / "report.md", answer(search, run))
