"""What one command that adds papers asks of the scholarly services. Their client is imported only if it asks."""

from functools import cached_property
from typing import TYPE_CHECKING

from ascientist.literature.identifiers import Identifier
from ascientist.literature.network import is_offline
from ascientist.literature.reading import PaperReading
from ascientist.text import count
from ascientist.workflow.context.workspace import Workspace

if TYPE_CHECKING:
    from ascientist.literature.services.web import Web


class Services:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._unchecked = 0
        self._troubles: list[str] = []

    @cached_property
    def _web(self) -> "Web":
        from ascientist.literature.services.web import Web

        return Web(self._workspace.folder / ".cache" / "services")

    def fetch(self, identifier: Identifier) -> PaperReading:
        from ascientist.literature.services.fetching import fetch

        return fetch(self._web, identifier)

    def complete(self, reading: PaperReading) -> None:
        """Gives a PDF the details of its own record, where a service has one."""
        from ascientist.literature.services.own_record import use_own_record

        troubles: list[str] = []
        doi = reading.paper.doi
        if other := use_own_record(self._web, reading, troubles):
            reading.notices.append(
                f'"{reading.paper.title}" was added without the DOI on its page: {doi} is that of "{other.title}".'
            )
        elif troubles and not reading.paper.catalogued:
            self._unchecked += 1
            self._troubles += troubles

    def tell_failures(self) -> None:
        if self._unchecked and not is_offline():
            self._workspace.progress.notice(
                f"The details of {count(self._unchecked, 'PDF')} were read off the page, and may be incomplete: "
                f"{'; '.join(dict.fromkeys(self._troubles))}. Add the same files again later to look them up."
            )
