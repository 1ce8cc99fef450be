"""An experiment that was written in a notebook: which cell is its plan, and which cells are its code."""

import ast
import re
import symtable
import textwrap
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from ascientist.errors import InputError
from ascientist.records.runs.versions import Cell
from ascientist.text import as_pasted, one_line, parse_python, read_text

NOTEBOOK_ENDINGS = (".ipynb", ".md", ".rmd", ".myst", ".py")
MAX_NOTEBOOK_MB = 100  # with its outputs
_PLAN = re.compile(r"\s*%%plan\b.*\n?")
_SCRATCH = re.compile(r"\s*%%scratch\b")
_MAGIC = re.compile(r"^(\s*)(?:[%!]|\?\w|[\w.]+\?+\s*$).*", re.MULTILINE)
_FOR_THIS_KERNEL = re.compile(r"^%((re)?load_ext +(ascientist|autoreload)|autoreload|matplotlib|pinfo)\b.*|^[\w.]+\?+$")
_INSTALLS = re.compile(r"^[%!](.* -m )?(uv )?(pip3?|conda|mamba) +install\b.*")
_HANDS_OVER = re.compile(r"^[^#\n]*\.(add_experiment\(\)|save_notebook\()", re.MULTILINE)
_DRIVERS = ("Study", "analyse")  # with `ascientist.ui`, all that works on a study and so cannot run in its sandbox


@dataclass
class Authored:
    plan: str | None = None
    cells: list[Cell] = field(default_factory=list)
    scratch: list[str] = field(default_factory=list)  # the code of the cells that are left out
    notices: list[str] = field(default_factory=list)


def read_notebook(path: Path) -> list[Cell]:
    """The cells of a notebook, or of a text that jupytext reads as one. Its outputs are not read."""
    import jupytext

    text = read_text(path, MAX_NOTEBOOK_MB)
    try:
        notebook = jupytext.reads(text, fmt=".Rmd" if path.suffix.lower() == ".rmd" else path.suffix.lower())
        language = notebook.metadata.get("kernelspec", {}).get("language") or "python"
        cells = []
        for cell in notebook.cells:
            if cell.cell_type == "markdown":
                cells.append(Cell(source=cell.source, kind="markdown"))
            elif cell.cell_type == "code":
                is_scratch = "scratch" in cell.metadata.get("tags", [])
                cells.append(Cell(source=f"%%scratch\n{cell.source}" if is_scratch else _uncommented(cell.source)))
    except Exception as error:  # jupytext, nbformat and the JSON reader each have their own
        raise InputError(
            f"{path} cannot be read as a notebook ({one_line(str(error))[:160]}). Open it in Jupyter and save it again."
        ) from error
    if not language.lower().startswith("python"):
        raise InputError(f"{path} is a notebook in {one_line(language)[:40]}. An experiment is written in Python.")
    return cells


def _uncommented(source: str) -> str:
    """In a script, a plan may stand as comments, so that the file is still Python."""
    lines = source.split("\n")
    if _PLAN.match(lines[0].lstrip("# ")) and all(line.startswith("#") or not line.strip() for line in lines[1:]):
        return "\n".join(re.sub(r"^# ?", "", line) for line in lines)
    return source


def plans_in(cells: Sequence[Cell]) -> list[str]:
    heads = [_PLAN.match(cell.source) for cell in cells if cell.kind == "code"]
    return [as_pasted(head.string[head.end() :]).rstrip() + "\n" for head in heads if head]


def experiment_in(cells: Sequence[Cell], where: str, to_the_end: bool = False) -> Authored:
    """All but the plan, `%%scratch` cells and the lines that work on a study, down to the cell that hands it over.

    `to_the_end` is for cells whose order in the notebook is not known.
    """
    plans = plans_in(cells)
    if len(plans) > 1:
        raise InputError(f"{where} has {len(plans)} %%plan cells. Keep one, or give each a notebook of its own.")
    found = Authored(plans[0] if plans else None)
    drivers: set[str] = set()
    prose: list[Cell] = []  # goes with the cell below it
    for place, cell in enumerate(cells):
        if cell.kind == "markdown":
            prose += [cell] if cell.source.strip() else []
            continue
        if _PLAN.match(cell.source):
            found.cells += prose
        elif _SCRATCH.match(cell.source):
            found.scratch.append(cell.source)
        elif source := _own_code(cell.source, drivers, found.notices, where):
            found.cells += [*prose, Cell(source=source)]
        prose = []
        later = cells[place + 1 :]
        if _HANDS_OVER.search(cell.source) and not to_the_end and not any(map(_marks_a_function, later)):
            break
    found.cells = [cell for cell in found.cells if not _writes_for_others(cell, found.cells)]
    return found


def _writes_for_others(cell: Cell, cells: Sequence[Cell]) -> bool:
    """Whether it is a `%%writefile` of something that the experiment neither imports nor opens."""
    written = re.match(r"%%(?:write)?file +(?:-\S+ +)*(\S+)", cell.source)
    if cell.kind != "code" or not written:
        return False
    module = re.escape(written[1].removesuffix(".py").partition("/")[0])
    used = re.compile(rf"\b(import|from) +{module}\b|{re.escape(written[1])}")
    return not any(used.search(other.source) for other in cells if other is not cell and other.kind == "code")


def _marks_a_function(cell: Cell) -> bool:
    return cell.kind == "code" and bool(re.search(r"^\s*@(lab\.)?(condition|mechanism|prepare)\b", cell.source, re.M))


def _own_code(source: str, drivers: set[str], notices: list[str], where: str) -> str:
    """The cell without what only the researcher's kernel can do. `drivers` are the names that come from a study."""
    lines = []
    for line in textwrap.dedent(source.replace("\r\n", "\n")).split("\n"):
        if _INSTALLS.match(line):
            notices.append(f"`{line[:80]}` is left out, since a sandbox is offline. List packages in the plan.")
        elif not _FOR_THIS_KERNEL.match(line):
            lines.append(line)
    kept: list[str | None] = list(lines)
    for statement in statements_of("\n".join(lines)):
        rest = _without_drivers(statement, drivers, where)
        if rest is not statement:
            kept[statement.lineno - 1 : statement.end_lineno] = [None] * len(_lines_of(statement))
            kept[statement.lineno - 1] = _beside(statement, rest, lines)
    left = [line for line in kept if line is not None]
    was_cut = left != source.split("\n")
    if was_cut and not any(line.strip() and not line.lstrip().startswith(("#", "%%")) for line in left):
        return ""
    return "\n".join(left).strip("\n").rstrip()


def _lines_of(statement: ast.stmt) -> range:
    return range(statement.lineno, (statement.end_lineno or statement.lineno) + 1)


def _beside(statement: ast.stmt, rest: ast.stmt | None, lines: list[str]) -> str | None:
    """What takes the statement's place. One that shares its line would take the other statement with it."""
    after = lines[_lines_of(statement)[-1] - 1].encode()[statement.end_col_offset :].decode().strip("; ")
    if statement.col_offset or (after and not after.startswith("#")):
        raise InputError(
            f"`{lines[statement.lineno - 1][:80]}` works on a study and has more code on the same line. "
            "Give each statement a line of its own."
        )
    return ast.unparse(rest) if rest else None


def statements_of(source: str) -> list[ast.stmt]:
    """Those of a cell, with its magics passed over. A cell that is no Python has none."""
    for text in (source, _MAGIC.sub(r"\1pass", source)):
        try:
            return parse_python(text).body
        except (SyntaxError, ValueError, RecursionError):
            continue
    return []


def _without_drivers(statement: ast.stmt, drivers: set[str], where: str) -> ast.stmt | None:
    if isinstance(statement, ast.ImportFrom) and re.fullmatch(r"ascientist(\.ui.*)?", statement.module or ""):
        own = [each for each in statement.names if statement.module == "ascientist" and each.name not in _DRIVERS]
        drivers |= {each.asname or each.name for each in statement.names if each not in own}
        if own == statement.names:
            return statement
        return ast.ImportFrom(statement.module, own, 0) if own else None
    read, bound = _names(statement)
    attributes = {ast.unparse(node) for node in ast.walk(statement) if isinstance(node, ast.Attribute)}
    used = sorted((read & drivers) | (attributes & {f"ascientist.{name}" for name in (*_DRIVERS, "ui")}))
    if not used:
        drivers -= bound
        return statement
    if isinstance(statement, ast.FunctionDef | ast.ClassDef) and statement.decorator_list:
        raise InputError(
            f"In {where}, `{statement.name}` uses `{used[0]}`, which comes from a study, and a sandbox has none. "
            "Use what the trial is given, or lab.table(NAME) for a data set."
        )
    drivers |= bound
    return None


def _names(statement: ast.stmt) -> tuple[set[str], set[str]]:
    """The notebook's names that it reads, and those that it binds. A function's own variables are neither."""
    try:
        table = symtable.symtable(ast.unparse(statement), "<cell>", "exec")
    except SyntaxError:
        return set(), set()
    symbols = table.get_symbols()
    read = {each.get_name() for each in symbols if each.is_referenced()} | set(_globals_in(table))
    return read, {each.get_name() for each in symbols if each.is_assigned() or each.is_imported()}


def _globals_in(table: symtable.SymbolTable) -> Iterator[str]:
    for inner in table.get_children():
        yield from (each.get_name() for each in inner.get_symbols() if each.is_global() and each.is_referenced())
        yield from _globals_in(inner)
