"""experiment.py: cells in the percent format."""

import io
import re
import tokenize
from collections.abc import Mapping, Sequence
from contextlib import suppress

from ascientist.records.runs.versions import Cell

_MARKER = re.compile(r"#\s*%%(\s.*)?$")


def parse_cells(text: str) -> list[Cell]:
    """A file with no marker is one cell. Empty cells are dropped."""
    quoted = _lines_inside_strings(text)
    groups: list[tuple[bool, list[str]]] = [(False, [])]
    for number, line in enumerate(text.split("\n"), 1):
        if _MARKER.match(line) and number not in quoted:
            groups.append((bool(re.search(r"\[(markdown|md)\]", line)), []))
        else:
            is_prose, lines = groups[-1]
            lines.append(re.sub(r"^# ?", "", line) if is_prose and number not in quoted else line)
    cells = []
    for is_prose, lines in groups:
        source = re.sub(r"\A\s*\n", "", "\n".join(lines)).rstrip()
        if source:
            cells.append(Cell(source=_unquoted(source), kind="markdown") if is_prose else Cell(source=source))
    return cells


def _unquoted(prose: str) -> str:
    """The prose without its quotes, since Markdown may be written as a string in place of comments."""
    quoted = re.fullmatch(r"r?(\"{3}|'{3})(.*)\1", prose, re.DOTALL)
    return quoted[2].strip() if quoted else prose


def _lines_inside_strings(text: str) -> set[int]:
    lines: set[int] = set()
    with suppress(tokenize.TokenError, SyntaxError):
        for token in tokenize.generate_tokens(io.StringIO(text).readline):
            lines.update(range(token.start[0] + 1, token.end[0] + 1))
    return lines


def format_cells(cells: Sequence[Cell]) -> str:
    def formatted(cell: Cell) -> str:
        if cell.kind == "code":
            return f"# %%\n{cell.source}\n"
        return "# %% [markdown]\n" + "".join(f"# {line}".rstrip() + "\n" for line in cell.source.split("\n"))

    return "\n\n".join(map(formatted, cells))


def patch_cells(cells: Sequence[Cell], patches: Mapping[int, str]) -> list[Cell]:
    """Replaces the cells named by number, from 1. Empty source removes a cell; a later number adds one."""
    numbered = {number: [cell] for number, cell in enumerate(cells, 1)}
    numbered |= {number: parse_cells(re.sub(r"\r\n?", "\n", source)) for number, source in patches.items()}
    return [cell for number in sorted(numbered) for cell in numbered[number]]
