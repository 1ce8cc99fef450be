"""The versions of a repository that changes make, alone and together."""

import re
from collections.abc import Iterator, Mapping, Sequence
from difflib import SequenceMatcher, unified_diff
from typing import NamedTuple

from ascientist.lab.edits import Edit, edited, stands_once
from ascientist.records.improving.search import Change

Texts = Mapping[str, str]  # each file of code by its path, as edits see it


class Versions:
    def __init__(self, original: Texts, changes: Sequence[Change]) -> None:
        self.original = original
        self._changes = changes  # which goes on growing
        self._made: dict[tuple[int, ...], Texts] = {(): original}

    def texts(self, numbers: Sequence[int]) -> Texts:
        """The original with these changes, in this order. Where two rewrite the same lines, the later one stands."""
        key = tuple(numbers)
        if key not in self._made:
            change = self._changes[key[-1] - 1]
            before = self.texts(change.base)
            self._made[key] = merged(before, edited(before, change.edits), self.texts(key[:-1]))
        return self._made[key]

    def edits(self, numbers: Sequence[int]) -> list[Edit]:
        return edits_between(self.original, self.texts(numbers))


class _Hunk(NamedTuple):
    start: int
    end: int
    lines: list[str]

    @property
    def returns(self) -> bool:
        """Whether a line that is put below it would never run."""
        code = [line for line in self.lines if line.strip()]
        indent = code[0][: -len(code[0].lstrip())] if code else ""
        return any(line.startswith((f"{indent}return", f"{indent}raise ")) for line in code)

    def overlaps(self, other: "_Hunk") -> bool:
        return self == other or (self.start < other.end and other.start < self.end)


def merged(before: Texts, after: Texts, onto: Texts) -> dict[str, str]:
    """Makes in `onto` the change from `before` to `after`. Unlike git's, this merge takes neighbouring lines."""
    texts = dict(onto)
    for path in changed_paths(before, after):
        if path not in after:
            texts.pop(path, None)
        elif path not in before or path not in onto or onto[path] == before[path]:
            texts[path] = after[path]
        else:
            lines = lines_of(before[path])
            theirs = list(_hunks(lines, lines_of(after[path])))
            ours = [hunk for hunk in _hunks(lines, lines_of(onto[path])) if not any(map(hunk.overlaps, theirs))]
            in_order = sorted([*ours, *theirs], key=lambda hunk: (hunk.start, hunk.end, hunk in ours and hunk.returns))
            for hunk in reversed(in_order):
                lines[hunk.start : hunk.end] = hunk.lines
            texts[path] = "".join(lines)
    return texts


def edits_between(before: Texts, after: Texts) -> list[Edit]:
    """Edits of whole lines, each with as many lines around it as it takes to stand once."""
    edits: list[Edit] = []
    for path in changed_paths(before, after):
        if before.get(path) and path in after:
            edits += _edits_of_a_file(path, lines_of(before[path]), lines_of(after[path]))
        else:
            edits.append(Edit(path, "", after.get(path)))
    return edits


def diff(before: Texts, after: Texts) -> str:
    lines: list[str] = []
    for path in changed_paths(before, after):
        old, new = (texts.get(path, "").splitlines() for texts in (before, after))
        source = f"a/{path}" if path in before else "/dev/null"
        target = f"b/{path}" if path in after else "/dev/null"
        lines += unified_diff(old, new, source, target, lineterm="")
    return "".join(f"{line}\n" for line in lines)


def changed_paths(before: Texts, after: Texts) -> list[str]:
    return sorted(path for path in before.keys() | after.keys() if before.get(path) != after.get(path))


def lines_of(text: str) -> list[str]:
    """Splits at line feeds alone, as git does, and keeps them."""
    return re.findall(r"[^\n]*\n|[^\n]+", text)


def _hunks(old: list[str], new: list[str]) -> Iterator[_Hunk]:
    for kind, start, end, new_start, new_end in SequenceMatcher(None, old, new, autojunk=False).get_opcodes():
        if kind != "equal":
            yield from _line_by_line(start, old[start:end], new[new_start:new_end])


def _line_by_line(offset: int, old: list[str], new: list[str]) -> Iterator[_Hunk]:
    """Divides a hunk where its lines start alike, as settings do that stand one under another."""
    old_starts, new_starts = ([re.split(r"[=:(]", line)[0] for line in lines] for lines in (old, new))
    for _, start, end, new_start, new_end in SequenceMatcher(
        None, old_starts, new_starts, autojunk=False
    ).get_opcodes():
        if end - start == new_end - new_start:
            for place, line in enumerate(new[new_start:new_end], offset + start):
                yield _Hunk(place, place + 1, [line])
        else:
            yield _Hunk(offset + start, offset + end, new[new_start:new_end])


def _edits_of_a_file(path: str, old: list[str], new: list[str]) -> Iterator[Edit]:
    for kind, start, end, new_start, new_end in SequenceMatcher(None, old, new, autojunk=False).get_opcodes():
        if kind == "equal":
            continue
        above, replaced, below = new[:new_start], "".join(old[start:end]), old[end:]
        text = "".join([*above, replaced, *below])  # with the earlier edits made
        if not text:
            yield Edit(path, "", "".join(new[new_start:new_end]))
            continue
        reach, lead, tail = 0, "", ""
        while not stands_once(lead + replaced + tail, text):
            reach += 1
            lead, tail = "".join(above[-reach:]), "".join(below[:reach])
        yield Edit(path, lead + replaced + tail, lead + "".join(new[new_start:new_end]) + tail)
