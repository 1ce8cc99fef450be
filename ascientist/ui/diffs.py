"""Differences, as lists of [mark, text], where the mark is "=", "-" or "+"."""

import re

from ascientist.records.diffs import cells as cells
from ascientist.records.diffs import marked

_WORD = re.compile(r"\S+\s*|\s+")


def words(old: str, new: str) -> list[list[str]]:
    before = _WORD.findall(old)
    after = _WORD.findall(new)
    return [
        [mark, "".join(part)]
        for mark, part in marked(before, after, [w.strip() for w in before], [w.strip() for w in after])
    ]
