"""A table's shape and the types of its columns, from the same reading that experiments get."""

from collections import defaultdict
from dataclasses import replace
from pathlib import Path

from ascientist.experiments.tables.column_repeats import Repeats
from ascientist.experiments.tables.spellings import Spellings, spelling_notices
from ascientist.lab.tables.options import Options
from ascientist.lab.tables.reading import Reading
from ascientist.lab.tables.settling import settle
from ascientist.records.plans.resources import DataPart
from ascientist.store import files
from ascientist.text import one_line

MOST_COLUMNS = 60
_LAST_COLUMNS = 10  # of those, since a label is often at the end
_KINDS = {"integer": "integer", "floating": "number", "mixed-integer-float": "number", "boolean": "true or false"}


def table_parts(path: Path, options: Options) -> list[DataPart]:
    """One for the file, or for each sheet that holds a table."""
    digest = files.sha256(path)
    return [_part(path, digest, reading) for reading in settle(path, options)]


def _part(path: Path, digest: str, reading: Reading) -> DataPart:
    from pandas.api.types import infer_dtype

    kinds: dict[str, set[str]] = defaultdict(set)
    filled: dict[str, int] = defaultdict(int)
    repeats: dict[str, Repeats] = defaultdict(Repeats)
    spellings: dict[str, Spellings] = defaultdict(Spellings)
    names: dict[str, None] = {}
    for chunk in reading.chunks(path):
        names |= dict.fromkeys(chunk.columns)  # in JSON Lines, a key may first come late
        for name in chunk.columns.intersection(_listed(list(names))):
            values = chunk[name].dropna()
            filled[name] += len(values)
            repeats[name].add(values)
            if len(values):
                kind = infer_dtype(values)
                kinds[name].add("date" if kind.startswith("date") else _KINDS.get(kind, "text"))
                if kind == "string":
                    spellings[name].add(values.unique())
    in_doubt = [str(name) for name, each in spellings.items() if each.differ]
    reading = replace(reading, notices=[*reading.notices, *spelling_notices(in_doubt)])
    columns = {
        str(name)[:80]: _kind(kinds[name], has_gaps=filled[name] < reading.rows) for name in _listed(list(names))
    }
    return DataPart(
        name=reading.sheet or "",
        shape=[reading.rows, len(names)],
        columns=columns,
        repeats={str(name)[:80]: words for name in _listed(list(names)) if (words := repeats[name].in_words())},
        detail=one_line(" ".join([*reading.doubts, *reading.notices])),
        read=reading.code(),
        digest=digest,
        reading=reading,
    )


def _listed(names: list[str]) -> list[str]:
    if len(names) <= MOST_COLUMNS:
        return names
    return [*names[: MOST_COLUMNS - _LAST_COLUMNS], *names[-_LAST_COLUMNS:]]


def _kind(of_chunks: set[str], has_gaps: bool) -> str:
    if of_chunks <= {"integer", "number"} and (has_gaps or of_chunks != {"integer"}):
        kind = "number"  # pandas has no gaps among integers
    else:
        kind = next(iter(of_chunks)) if len(of_chunks) == 1 else "text"
    return f"{kind}, with gaps" if has_gaps else kind
