"""The data sets that come with scikit-learn, which can be added by name with no network."""

import os
from difflib import get_close_matches
from pathlib import Path

from ascientist.errors import InputError, suggest
from ascientist.records.plans.resources import BUNDLED
from ascientist.text import one_line

PREFIX = "sklearn:"


def bundled_name(source: str) -> str | None:
    """Gives the set that the source names: `sklearn:wine` always, and `wine` where there is no such path."""
    written = source.strip()
    if not written.startswith(PREFIX):
        return written if written in BUNDLED and not os.path.lexists(source) else None
    name = written.removeprefix(PREFIX)
    if name not in BUNDLED:
        shown = one_line(name)[:80]
        raise InputError(
            f'"{shown}" is none of the data sets that scikit-learn bundles; {suggest(shown.lower(), BUNDLED)}'
        )
    return name


def near_name(source: str) -> str | None:
    """Gives the set that a source which is no path may be a mistyping of."""
    close = get_close_matches(source.strip().lower(), BUNDLED, n=1, cutoff=0.7)
    return close[0] if close else None


def write_bundled(name: str, folder: Path) -> Path:
    """Writes the set as a CSV file. Its last column is `target`, and classes are scikit-learn's numbers."""
    from sklearn import datasets

    path = folder / f"{name}.csv"
    getattr(datasets, f"load_{name}")(as_frame=True).frame.to_csv(path, index=False, lineterminator="\n")
    return path
