"""Writes a search's result as a patch, whose name and messages say how its final run stands."""

from ascientist.experiments.improving.commits import Commit, mailbox
from ascientist.experiments.improving.versions import Versions
from ascientist.experiments.repository.showing import texts_of
from ascientist.records.improving import search_words
from ascientist.records.improving.search import Search
from ascientist.records.plans.carried import repository_in
from ascientist.records.runs.run import Run
from ascientist.store import files
from ascientist.store.folder import Store
from ascientist.store.searches import SearchFiles
from ascientist.text import count

_NAMES = ("improvement.patch", "unconfirmed.patch")


def write_patch(store: Store, search: Search, run: Run) -> None:
    """Sets `search.patch`, which the caller saves."""
    searches, versions = SearchFiles(store), Versions(texts_of(repository_in(run.files)), search.changes)
    commits = []
    for place, change in enumerate(search.best_changes(), 1):
        subject, reason = (change.reason or change.name, "") if search.patch_files else (change.name, change.reason)
        paragraphs = [search_words.measured_gain(search, change), _standing(search, run)]
        commits.append(Commit(subject, paragraphs, reason, versions.texts(search.best[:place])))
    saved = {name: (searches.originals(search.id) / name).read_bytes() for name in search.editable}
    content = mailbox(versions.original, saved, commits, search.patch_prefix, search.started)
    name, other = _NAMES if run.confirmed else reversed(_NAMES)
    search.patch = store.relative(files.write(searches.folder(search.id) / name, content))
    (searches.folder(search.id) / other).unlink(missing_ok=True)


def _standing(search: Search, run: Run) -> str:
    if not run.confirmed:
        return f"Not confirmed: see {run.id} of the study."
    size = count(run.claims[0].trials, run.claims[0].unit)
    return f"{search_words.answer(search, run)} Measured by ascientist in {run.id}, on {size}."
