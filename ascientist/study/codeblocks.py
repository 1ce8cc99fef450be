"""The codeblocks that a study's experiments can import."""

from ascientist.records.display import Listing
from ascientist.records.plans.resources import Codeblock
from ascientist.records.runs.outcome import BlockCheck
from ascientist.study.base import AnyPath, Base, as_path


class Codeblocks(Base):
    def codeblocks(self) -> list[Codeblock]:
        """Lists the codeblocks that ship with the package, and those in the study's codeblocks/ folder.

        A block's `reference` is the manual that `ascientist codeblocks show` prints.
        """
        from ascientist.experiments.codeblocks.library import load_codeblocks

        return Listing(load_codeblocks(self.folder).values())

    def check_codeblocks(self, *names: str) -> list[BlockCheck]:
        """Runs the examples of these blocks, or of all, in the sandbox. A failure is returned, not raised."""
        from ascientist.workflow.plans.codeblocks import check_codeblocks

        with self._operation("check_codeblocks", *names) as workspace:
            return Listing(check_codeblocks(workspace, names))

    def import_codeblocks(self, *paths: AnyPath, encoding: str | None = None) -> list[Codeblock]:
        """Adds files with CodeScientist's header, or a folder of them. None of their code is run."""
        from ascientist.workflow.plans.codeblocks import import_codeblocks

        return Listing(import_codeblocks(self._workspace(), [as_path(path) for path in paths], encoding))

    def promote_codeblock(self, id: str, helper: str, *, name: str | None = None, summary: str = "") -> Codeblock:
        """Makes a codeblock of a function or class in a confirmed run, with all that it uses."""
        from ascientist.workflow.plans.codeblocks import promote

        return promote(self._workspace(), id, helper, name or helper.lower().lstrip("_"), summary)
