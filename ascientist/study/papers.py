"""A study's papers."""

from collections.abc import Sequence

from ascientist.records.display import Listing
from ascientist.records.ideas.paper import Found, Hit, Paper
from ascientist.study.arguments import several
from ascientist.study.base import AnyPath, Base
from ascientist.workflow.operations.lifecycle import as_stored_paths
from ascientist.workflow.papers.added import AddedPapers


class Papers(Base):
    def add_papers(self, *paths: AnyPath, encoding: str | None = None) -> AddedPapers:
        """Adds files, folders and library exports, and strings that are arXiv ids, DOIs, PMIDs or URLs.

        The list's `skipped` has each file of a folder that was passed over, and why. Where some cannot be read, the
        rest are added and InputError names those; it has `added`, `refused` and `skipped`. `encoding` is that of the
        text files, where their letters come out wrong.
        """
        from ascientist.workflow.papers.library import add_papers

        options = {} if encoding is None else {"encoding": encoding}
        with self._operation("add_papers", *as_stored_paths(paths), **options) as workspace:
            return add_papers(workspace, paths, encoding)

    def papers(self) -> list[Paper]:
        """Lists the study's papers."""
        return Listing(self._workspace().store.papers.all())

    def paper(self, id: str) -> Paper:
        """Returns the paper with this id, such as "paper-1". Its command is `ascientist papers show`."""
        return self._workspace().store.papers.get(id)

    def remove_papers(self, *ids: str) -> list[Paper]:
        """Removes papers and their files. Raises InputError, and removes none, if an idea came from one."""
        from ascientist.workflow.papers.library import remove_papers

        return Listing(remove_papers(self._workspace().store, ids))

    def search_papers(self, text: str, limit: int = 10) -> list[Hit]:
        """Finds the study's papers that best answer the text.

        Each has its best `passages`, with their `section` and `text`.
        """
        from ascientist.workflow.papers.search import search_papers

        return Listing(search_papers(self._workspace(), text, limit))

    def index_papers(self) -> int:
        """Embeds every passage now, which searches otherwise do a part at a time. Returns how many there are."""
        from ascientist.workflow.papers.search import index_papers

        with self._operation("index_papers") as workspace:
            return index_papers(workspace)

    def find_papers(self, text: str, limit: int = 10, services: Sequence[str] | None = None) -> list[Found]:
        """Looks for papers at the scholarly services, and adds none. Raises AscientistError if no service answers.

        `services` limits it to some of "arxiv", "semanticscholar", "openalex", "crossref" and "pubmed".
        """
        from ascientist.workflow.papers.search import find_papers

        return Listing(find_papers(self._workspace(), text, limit, several(services)))
