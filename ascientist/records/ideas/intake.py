"""What comes of adding many things when some are refused."""

from collections.abc import Sequence

from ascientist.errors import InputError
from ascientist.records.ideas.idea import Idea
from ascientist.records.ideas.paper import Paper

_SHOWN = 20


class PartlyAdded(InputError):
    """`refused` says what could not be read and why, and `added` holds the records of the rest."""

    def __init__(self, added: Sequence[Paper] | Sequence[Idea], refused: Sequence[str]) -> None:
        super().__init__(added, refused)
        self.added = added
        self.refused = refused

    def __str__(self) -> str:
        ids = [record.id for record in self.added]
        more = f" and {len(ids) - _SHOWN:,} more" if len(ids) > _SHOWN else ""
        lines = list(self.refused)
        if ids:
            lines.append(f"The rest went in: {', '.join(ids[:_SHOWN])}{more}.")
        return "\n".join(lines)
