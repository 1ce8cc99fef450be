"""Edits to a repository's files. A notebook is edited as the text of its cells."""

import json
import re
from collections.abc import Iterable, Mapping
from difflib import SequenceMatcher
from fnmatch import fnmatchcase
from itertools import zip_longest
from typing import Any, NamedTuple

_EMPTY_NOTEBOOK = '{"cells": [], "metadata": {}, "nbformat": 4, "nbformat_minor": 4}'
_MARK = re.compile(r"^# %% \[(code|markdown|raw)\]\n", re.MULTILINE)


class Edit(NamedTuple):
    path: str
    old: str  # text that stands once in the file; empty for the whole file, which may be new
    new: str | None  # None removes the file


class BadEdit(Exception):
    """The edit does not apply."""


def matches(path: str, patterns: Iterable[str]) -> bool:
    """Tells whether a pattern names the file, or a folder that it is in. `*` crosses folders."""
    for pattern in patterns:
        plain = pattern.removeprefix("./").rstrip("/")
        spellings = {plain, plain.replace("**/", ""), f"{plain}/*"}
        if path == plain or any(fnmatchcase(path, spelling) for spelling in spellings):
            return True
    return False


def is_inside(path: str) -> bool:
    """Tells whether the path stays inside a folder, and has no hidden part."""
    return all(re.fullmatch(r"[^\x00-\x1f\\:.][^\x00-\x1f\\:]*", part) for part in path.split("/"))


def edited(texts: Mapping[str, str], edits: Iterable[Edit]) -> dict[str, str]:
    """Applies the edits in order to the files' texts."""
    texts = dict(texts)
    for path, old, new in edits:
        if not is_inside(path):
            raise BadEdit(f"{path!r:.120} is no plain path inside the folder")
        if path not in texts and (old or new is None):
            raise BadEdit(f"there is no text file {path}")
        if new is None:
            del texts[path]
        elif not old:
            texts[path] = new
        elif stands_once(old, texts[path]):
            texts[path] = texts[path].replace(old, new)
        else:
            how_often = "more than once" if old in texts[path] else "nowhere"
            raise BadEdit(f"the text {old!r:.120} stands {how_often} in {path}")
    return texts


def stands_once(part: str, text: str) -> bool:
    return 0 <= text.find(part) == text.rfind(part)


def text_of(path: str, content: str) -> str:
    """Gives a file as edits see it."""
    if not path.endswith(".ipynb"):
        return content
    return "".join(f"# %% [{kind}]\n{source}\n" for kind, source in map(_cell_text, json.loads(content)["cells"]))


def content_of(path: str, text: str, before: str | None) -> str:
    """Gives the file that has this text. A notebook keeps its layout, and all that its unchanged cells had."""
    if not path.endswith(".ipynb"):
        return text
    notebook = json.loads(before or _EMPTY_NOTEBOOK)
    opening, *parts = _MARK.split(text)
    wanted = [(kind, source.removesuffix("\n")) for kind, source in zip(parts[::2], parts[1::2], strict=True)]
    if opening.strip():
        wanted.insert(0, ("code", opening.removesuffix("\n")))
    earlier, cells = notebook["cells"], []
    matcher = SequenceMatcher(None, [_cell_text(cell) for cell in earlier], wanted, autojunk=False)
    for change, old_start, old_end, new_start, new_end in matcher.get_opcodes():
        if change == "equal":
            cells += earlier[old_start:old_end]
            continue
        pairs = zip_longest(earlier[old_start:old_end], wanted[new_start:new_end])
        cells += [_cell_with(cell, *new) for cell, new in pairs if new]
    taken = {cell.get("id") for cell in cells}
    free = (name for number in range(1, 2 * len(cells) + 1) if (name := f"cell-{number}") not in taken)
    for cell in cells:
        if notebook.get("nbformat_minor", 0) >= 5 and "id" not in cell:
            cell["id"] = next(free)
    notebook["cells"] = cells
    indented = re.match(r"\{\n( +)", before or "{\n ")
    ending = "\n" if before is None or before.endswith("\n") else ""
    return json.dumps(notebook, indent=len(indented[1]) if indented else None, ensure_ascii=False) + ending


def _cell_text(cell: Mapping[str, Any]) -> tuple[str, str]:
    return cell["cell_type"], "".join(cell["source"])


def _cell_with(earlier: Mapping[str, Any] | None, kind: str, source: str) -> dict[str, Any]:
    cell = dict(earlier) if earlier and earlier["cell_type"] == kind else {"cell_type": kind, "metadata": {}}
    if kind == "code":
        cell |= {"execution_count": None, "outputs": []}
    return cell | {"source": source.splitlines(keepends=True)}
