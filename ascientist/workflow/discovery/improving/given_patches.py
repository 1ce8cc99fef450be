"""Makes changes of the researcher's patch files."""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress

from ascientist.errors import InputError
from ascientist.experiments.improving.patch_files import Patch, applied, read_patch
from ascientist.experiments.improving.versions import Texts, merged
from ascientist.experiments.repository.freezing import NOTEBOOK_MB
from ascientist.experiments.repository.showing import texts_of
from ascientist.lab.edits import BadEdit, Edit, edited
from ascientist.records.improving.search import Change, Search
from ascientist.text import read_text
from ascientist.workflow.discovery.improving.at_work import SearchAtWork
from ascientist.workflow.discovery.improving.starting import MOST_PATCH_MB


class GivenPatches:
    def __init__(self, work: SearchAtWork) -> None:
        self._work = work
        self._search = work.search
        self._best = work.versions.texts(work.search.best)
        self._known = {*self._best, *work.versions.original, *work.search.data}

    def text(self, name: str) -> str:
        return read_text(self._work.searches.patch_files(self._search.id) / name, MOST_PATCH_MB)

    def read(self, text: str) -> Patch:
        return read_patch(text, self._known, self._search.patch_prefix)

    def edited(self, edits: Sequence[Edit]) -> Texts:
        """The best so far with edits that were written against it, or else against the original. Raises BadEdit."""
        try:
            return edited(self._best, edits)
        except BadEdit:
            original = self._work.versions.original
            with suppress(BadEdit):
                return merged(original, edited(original, edits), self._best)
            raise

    def known_paths(self, patch: Patch) -> list[str]:
        return [path for path in patch.paths() if path in self._known]

    def on_the_best(self, patch: Patch, earlier: list[str]) -> Texts:
        """The best so far with the patch, from the first version that the patch fits. Raises BadEdit."""
        errors = []
        for contents in self._what_it_may_be_written_against(earlier):
            try:
                return merged(texts_of(contents), texts_of(applied(patch, contents)), self._best)
            except BadEdit as error:
                errors.append(error)
            except (ValueError, LookupError, TypeError):
                errors.append(BadEdit("it leaves a notebook that is no valid JSON"))
        raise errors[0]

    def _what_it_may_be_written_against(self, earlier: list[str]) -> Iterator[Texts]:
        """The original, the best so far, or the original after all earlier patches, as in a series of commits."""
        folder, editable = self._work.searches.originals(self._search.id), self._search.editable
        notebooks = {path: read_text(folder / path, NOTEBOOK_MB) for path in editable if path.endswith(".ipynb")}

        def as_files(texts: Texts) -> dict[str, str]:
            return {path: text for path, text in texts.items() if not path.endswith(".ipynb")} | notebooks

        series = as_files(self._work.versions.original)
        yield series
        yield as_files(self._best)
        for name in earlier:
            with suppress(BadEdit, InputError):
                series = applied(self.read(self.text(name)), series)
        yield series


def groundwork(search: Search, change: Change) -> list[int]:
    """The earlier patches that had no effect alone, and that add a name which this one uses."""
    earlier = search.changes[: change.number - 1] if search.patch_files else []
    used = _words(edit.new for edit in change.edits)
    return [each.number for each in earlier if each.outcome == "same" and _new_names(each) & used]


def _new_names(change: Change) -> set[str]:
    new_files = [edit.path for edit in change.edits if not edit.old]
    return _words([*new_files, *(edit.new for edit in change.edits)]) - _words(edit.old for edit in change.edits)


def _words(texts: Iterable[str | None]) -> set[str]:
    return set(re.findall(r"[^\W\d]\w*", " ".join(filter(None, texts))))
