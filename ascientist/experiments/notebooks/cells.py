"""experiment.py: cells in the percent format. Whatever Python would run stays code, and runs as Python would run it."""

import ast
import io
import re
import tokenize
from collections.abc import Mapping, Sequence
from contextlib import suppress

from ascientist.records.runs.versions import Cell
from ascientist.text import parse_python

_MARKER = re.compile(r"#\s*%%(\s.*)?$")
_NAMED_MARKER = re.compile(r"#%%\S")  # Spyder's. Within code it is only a comment
_CONTINUES_A_BLOCK = re.compile(r"\s|(else|elif|except|finally)\b")
_LOOKS_LIKE_CODE = re.compile(r"@\w|[%!]+[a-z]|(def|class) \w+[(:]|import \w|from [\w.]+ import |[\w.\[\]]+ *[-+*/]?= ")


def parse_cells(text: str) -> list[Cell]:
    """A file with no marker is one cell. Empty cells are dropped."""
    lines = text.split("\n")
    quoted = lines_inside_strings(text)
    groups: list[tuple[bool, list[int]]] = [(False, [])]
    for at, line in enumerate(lines):
        is_prose, own = groups[-1]
        is_marker = _MARKER.match(line) or (is_prose and _NAMED_MARKER.match(line))
        if is_marker and at not in quoted:
            groups.append((bool(re.search(r"\[(markdown|md)\]", line)), []))
        else:
            own.append(at)
    cells: list[Cell] = []
    for is_prose, own in groups:
        code = [lines[at] for at in own]
        if is_prose:
            prose, code = _prose_and_code(code, [at in quoted for at in own])
            if prose:
                cells.append(Cell(source=prose, kind="markdown"))
        _add_code(cells, _trimmed(code))
    return cells


def _trimmed(lines: Sequence[str]) -> str:
    return re.sub(r"\A\s*\n", "", "\n".join(lines)).rstrip()


def _add_code(cells: list[Cell], source: str) -> None:
    """A marker inside a function or a loop ends no cell: IPython would run the rest of the block outside it."""
    first = next((line for line in source.split("\n") if line.strip() and not line.lstrip().startswith("#")), "")
    earlier = [cell for cell in cells if cell.kind == "code"]
    if earlier and _CONTINUES_A_BLOCK.match(first) and _statements(f"{earlier[-1].source}\n{source}") is not None:
        earlier[-1].source += f"\n{source}"
    elif source:
        cells.append(Cell(source=source))


def _prose_and_code(lines: list[str], quoted: list[bool]) -> tuple[str, list[str]]:
    """Divides a Markdown cell at its first line of code. Prose may be comments, a string, or bare words."""
    end = len(lines)
    for at, line in enumerate(lines):
        if line.strip() and not quoted[at] and not re.match(r"\s*#|r?(\"{3}|'{3})", line) and _is_code(lines[at:]):
            end = at
            break
    prose = [line if quoted[at] else re.sub(r"^# ?", "", line) for at, line in enumerate(lines[:end])]
    return _unquoted(_trimmed(prose)), lines[end:]


def _is_code(lines: list[str]) -> bool:
    """Code with a mistake in it counts too, so that its error is shown."""
    statements = _statements("\n".join(lines).lstrip())
    if statements is None:
        return bool(_LOOKS_LIKE_CODE.match(lines[0].lstrip()))
    return any(_does_something(statement) for statement in statements)


def _does_something(statement: ast.stmt) -> bool:
    """A few words may be valid Python, as `Results` and `Note: fine` are."""
    if isinstance(statement, ast.AnnAssign):
        return statement.value is not None
    return not isinstance(statement, ast.Expr) or any(isinstance(node, ast.Call) for node in ast.walk(statement))


def _statements(source: str) -> list[ast.stmt] | None:
    try:
        return parse_python(source).body
    except (SyntaxError, ValueError, RecursionError):
        return None


def _unquoted(prose: str) -> str:
    """The prose without its quotes, since Markdown may be written as a string in place of comments."""
    quoted = re.fullmatch(r"r?(\"{3}|'{3})(.*)\1", prose, re.DOTALL)
    return quoted[2].strip() if quoted else prose


def lines_inside_strings(text: str) -> set[int]:
    """Counted from 0."""
    lines: set[int] = set()
    with suppress(tokenize.TokenError, SyntaxError):
        for token in tokenize.generate_tokens(io.StringIO(text).readline):
            lines.update(range(token.start[0], token.end[0]))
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
