"""Labels that are probably one, but are written in two ways. They are never merged, since Aa and aa may differ."""

from collections.abc import Collection, Iterable
from unicodedata import normalize

from ascientist.lab.tables import wording

_MOST_LABELS = 20_000


class Spellings:
    """Takes one column's values in chunks."""

    def __init__(self, values: Iterable[object] = ()) -> None:
        self._first: dict[str, str] = {}
        self.differ = False
        self.add(values)

    def add(self, values: Iterable[object]) -> None:
        for value in values:
            if self.differ or len(self._first) > _MOST_LABELS:
                return
            if isinstance(value, str) and len(value) <= 80:
                plain = " ".join(normalize("NFKC", value).casefold().split()).removesuffix(".")
                self.differ = self._first.setdefault(plain, value) != value


def spelling_notices(columns: Collection[str]) -> list[str]:
    """Quotes no value, since a model may be shown it."""
    if not columns:
        return []
    return [
        f"In {wording.names(columns)}, some labels differ only in capitals, spaces or a last full stop. They count as "
        "different groups; if they are the same, write them alike."
    ]
