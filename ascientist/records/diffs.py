"""Differences between texts, as lists of [mark, text]. The mark is "=", "-", "+", or "~" for lines left out."""

from collections.abc import Sequence
from difflib import SequenceMatcher
from itertools import pairwise, zip_longest
from typing import Any

from ascientist.records.runs.versions import Cell

_CONTEXT_LINES = 2


def cells(
    old: Sequence[Cell], new: Sequence[Cell], names: tuple[Sequence[str], Sequence[str]] | None = None
) -> list[dict[str, Any]]:
    """Each cell that changed, with its changed lines and a few around them. With no `names`, cells count from 1."""
    by_position = [f"Cell {position}" for position in range(1, max(len(old), len(new)) + 1)]
    old_names, new_names = names or (by_position, by_position)
    before = [cell.source for cell in old]
    after = [cell.source for cell in new]
    changed = []
    matcher = SequenceMatcher(None, before, after, autojunk=False)
    for kind, old_start, old_end, new_start, new_end in matcher.get_opcodes():
        if kind == "equal":
            continue
        pairs = zip_longest(before[old_start:old_end], after[new_start:new_end], fillvalue="")
        for step, (was, now) in enumerate(pairs):
            if was == now:  # an empty cell, beside none
                continue
            if not now:
                title = f"{old_names[old_start + step]}, removed"
            elif not was:
                title = f"{new_names[new_start + step]}, new"
            else:
                title = new_names[new_start + step]
            changed.append({"title": title, "lines": lines(was.splitlines(), now.splitlines())})
    return changed


def lines(old: list[str], new: list[str]) -> list[list[str]]:
    """The changed lines, and a few around them."""
    every = [[mark, line] for mark, part in marked(old, new, old, new) for line in part]
    reach = range(-_CONTEXT_LINES, _CONTEXT_LINES + 1)
    near = {index + step for index, (mark, _) in enumerate(every) if mark != "=" for step in reach}
    kept = [line if index in near else ["~", ""] for index, line in enumerate(every)]
    return [line for index, line in enumerate(kept) if line[0] != "~" or not index or kept[index - 1][0] != "~"]


def of_unified(diff: str) -> list[list[str]]:
    """The lines of a unified diff. One that names a file or a place in it is whole, and has the mark "@"."""
    every = diff.rstrip("\n").split("\n") if diff else []
    names = set()
    for index, (line, following) in enumerate(pairwise(every)):
        if line.startswith("--- ") and following.startswith("+++ "):
            names |= {index, index + 1}
    marks = {"+": "+", "-": "-", " ": "=", "": "="}
    return [
        [marks[line[:1]], line[1:]] if line[:1] in marks and index not in names else ["@", line]
        for index, line in enumerate(every)
    ]


def marked(old: list[str], new: list[str], old_keys: list[str], new_keys: list[str]) -> list[tuple[str, list[str]]]:
    parts = []
    matcher = SequenceMatcher(None, old_keys, new_keys, autojunk=len(new) > 2000)
    for kind, old_start, old_end, new_start, new_end in matcher.get_opcodes():
        if kind == "equal":
            parts.append(("=", new[new_start:new_end]))
        else:
            parts += [("-", old[old_start:old_end]), ("+", new[new_start:new_end])]
    return [(mark, part) for mark, part in parts if part]
