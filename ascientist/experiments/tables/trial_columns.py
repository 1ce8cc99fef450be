"""Finds the columns that a plan's names stand for, also as experiment trackers call them."""

import re
from collections.abc import Collection, Sequence
from contextlib import suppress
from functools import lru_cache
from unicodedata import normalize

from ascientist.errors import InputError, suggest
from ascientist.experiments.tables.given_tables import GivenTable
from ascientist.lab.tables import wording

_TRACKERS_PREFIX = re.compile(
    r"(metrics|params|tags|config|summary|values|user_attrs)[.:]|(params|values?|user_attrs)_"
)
_SEED_COLUMN = re.compile(r"(?:(?:seed|run|trial|fold|split|rep|replicate)[_=#.]*)?([0-9]+)")


@lru_cache(maxsize=10_000)
def plain(name: str) -> str:
    return re.sub(r"[\s_-]+", "_", normalize("NFKC", name).strip().lstrip("#\ufeff").strip()).casefold()


def _unprefixed(title: str) -> str:
    found = _TRACKERS_PREFIX.match(plain(title))
    return plain(title)[found.end() :] if found else plain(title)


def titles_for(name: str, titles: Sequence[str]) -> list[int]:
    """The places of the titles that are the name: as it stands, or else in any case, or else behind a prefix."""
    return (
        [at for at, title in enumerate(titles) if title.strip() == name]
        or [at for at, title in enumerate(titles) if plain(title) == plain(name)]
        or [at for at, title in enumerate(titles) if _unprefixed(title) == plain(name)]
    )


def titles_for_metric(name: str, titles: Sequence[str]) -> list[int]:
    """Also those that add a section or a filter to it, as eval/accuracy and acc,none do."""
    qualified = re.compile(rf"(.*/)?{re.escape(plain(name))}(,.*)?")
    return titles_for(name, titles) or [at for at, each in enumerate(titles) if qualified.fullmatch(_unprefixed(each))]


def seed_of_title(title: str) -> str | None:
    """The number in a title such as "seed 3", in a table with a column for each seed."""
    found = _SEED_COLUMN.fullmatch(plain(title))
    return found[1] if found else None


def header_likeness(cells: Sequence[str], columns: Collection[str], conditions: Collection[str]) -> int:
    """How many of a header's names the row has. One condition's name, or a bare number, is in rows of data too."""
    named = sum(bool(titles_for_metric(name, cells)) for name in columns)
    wide = sum(bool(titles_for(name, cells)) for name in conditions)
    seeds = sum(seed_of_title(cell) not in (None, cell.strip()) for cell in cells)
    return named + (wide if wide > 1 else 0) + (seeds if seeds > 1 and not wide else 0)


def column(table: GivenTable, name: str, found: Sequence[int], fix: str) -> int | None:
    """The one column among those found. Raises InputError where there are several."""
    titles = dict.fromkeys(table.cells.written[at] for at in found)
    if len(titles) > 1:
        raise InputError(f'{table.name} has several columns that may be "{name}": {wording.names(titles)}. {fix}')
    if len(found) > 1:
        raise InputError(f'{table.name} has the column "{name}" twice. Remove or rename one.')
    return found[0] if found else None


def named_column(table: GivenTable, role: str, declared: str | None) -> int | None:
    """The column that --condition or --seed names, or else the one that is called as the option is."""
    name = declared or role
    found = column(table, name, titles_for(name, table.cells.written), f"Choose one with --{role}.")
    if found is None and declared:
        raise no_column(table, declared)
    return found


def no_column(table: GivenTable, name: str) -> InputError:
    titles = [title[:60] for title in table.cells.written if title]
    advice = suggest(name, titles)
    if len(advice) > 600:
        advice = f"it has {wording.names(titles)}."
    return InputError(f'{table.name} has no column "{name}"; {advice}')


def conditions_among(labels: Collection[str], conditions: Collection[str]) -> dict[str, str]:
    """The plan's condition for each label that is one. A number may be written otherwise, as 1e-3 is for 0.001."""
    found = {}
    for label in labels:
        close = [name for name in conditions if name == label] or [n for n in conditions if plain(n) == plain(label)]
        if len(close) == 1:
            found[label] = close[0]
    for name in set(conditions) - set(found.values()):
        equal = [label for label in labels if label not in found and _same_number(label, name)]
        if len(equal) == 1:
            found[equal[0]] = name
    return found


def _same_number(label: str, name: str) -> bool:
    with suppress(ValueError):
        return float(label.replace(",", ".")) == float(name)
    return False
