"""An experiment that was written in a notebook: which cell is its plan, and which cells are its code."""

import ast
import re
import textwrap
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from ascientist.errors import InputError
from ascientist.experiments.notebooks.cells import lines_inside_strings
from ascientist.experiments.notebooks.study_names import StudyNames
from ascientist.records.runs.versions import Cell
from ascientist.text import as_pasted, one_line, parse_python, read_text

NOTEBOOK_ENDINGS = (".ipynb", ".md", ".rmd", ".myst", ".py")
MAX_NOTEBOOK_MB = 100  # with its outputs
_PLAN = re.compile(r"\s*%%plan\b.*\n?")
_SCRATCH = re.compile(r"\s*%%scratch\b")
_MAGIC = re.compile(r"^(\s*)(?:[%!]|\?\w|[\w.]+\?+\s*$).*", re.MULTILINE)
_FOR_THIS_KERNEL = re.compile(r"^%((re)?load_ext +(ascientist|autoreload)|autoreload|matplotlib|pinfo)\b.*|^[\w.]+\?+$")
_INSTALLS = re.compile(r"^[%!](.* -m )?(uv )?(pip3?|conda|mamba) +install\b.*")
_TIMED = re.compile(r"^([ \t]*)%time +", re.MULTILINE)


@dataclass
class Authored:
    plan: str | None = None
    cells: list[Cell] = field(default_factory=list)
    all_code: list[str] = field(default_factory=list)  # with all that is left out
    notices: list[str] = field(default_factory=list)


def jupytext_format(path: Path) -> str:
    return ".Rmd" if path.suffix.lower() == ".rmd" else path.suffix.lower()


def read_notebook(path: Path) -> list[Cell]:
    """The cells of a notebook, or of a text that jupytext reads as one. Its outputs are not read."""
    import jupytext

    text = read_text(path, MAX_NOTEBOOK_MB)
    try:
        notebook = jupytext.reads(text, fmt=jupytext_format(path))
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
    found.all_code = [cell.source for cell in cells if cell.kind == "code"]
    names = StudyNames(where)
    prose: list[Cell] = []  # goes with the cell below it
    for place, cell in enumerate(cells):
        if cell.kind == "markdown":
            prose += [cell] if cell.source.strip() else []
            continue
        if _PLAN.match(cell.source):
            found.cells += prose
        elif not _SCRATCH.match(cell.source) and (source := _own_code(cell.source, names, found.notices)):
            found.cells += [*prose, Cell(source=source)]
        prose = []
        if not to_the_end and _hands_over(cell) and not any(map(_marks_a_function, cells[place + 1 :])):
            break
    names.check_functions()
    found.cells = [cell for cell in found.cells if not _writes_for_others(cell, found.cells)]
    return found


def _hands_over(cell: Cell) -> bool:
    for statement in statements_of(cell.source):
        for node in ast.walk(statement):
            match node:
                case ast.Call(ast.Attribute(_, "add_experiment"), [], []) | ast.Call(ast.Attribute(_, "save_notebook")):
                    return True
    return False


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


def _own_code(source: str, names: StudyNames, notices: list[str]) -> str:
    """The cell without what only the researcher's kernel can do."""
    source = source.replace("\r\n", "\n")
    if source.lstrip("\n").startswith(" "):  # as IPython takes it
        source = textwrap.dedent(source)
    quoted = lines_inside_strings(source)
    lines = []
    for at, line in enumerate(source.split("\n")):
        if at in quoted:
            lines.append(line)
        elif _INSTALLS.match(line):
            notices.append(f"`{line[:80]}` is left out, since a sandbox is offline. List packages in the plan.")
        elif not _FOR_THIS_KERNEL.match(line):
            lines.append(line)
    kept: list[str | None] = list(lines)
    parts = [(statement, names.part_to_keep(statement)) for statement in statements_of("\n".join(lines))]
    for statement, rest in parts:
        if rest is not statement:
            sharing = [part for other, part in parts if other is not statement and _share_a_line(other, statement)]
            if any(sharing) or (sharing and rest):
                raise InputError(
                    f"`{lines[statement.lineno - 1][:80]}` works on a study and has other code on the same line. "
                    "Give each statement a line of its own."
                )
            kept[statement.lineno - 1 : statement.end_lineno] = [None] * len(_lines_of(statement))
            kept[statement.lineno - 1] = ast.unparse(rest) if rest else None
    left = [line for line in kept if line is not None]
    was_cut = left != source.split("\n")
    if was_cut and not any(line.strip() and not line.lstrip().startswith(("#", "%%")) for line in left):
        return ""
    return "\n".join(left).strip("\n").rstrip()


def _lines_of(statement: ast.stmt) -> range:
    return range(statement.lineno, (statement.end_lineno or statement.lineno) + 1)


def _share_a_line(one: ast.stmt, other: ast.stmt) -> bool:
    return not set(_lines_of(one)).isdisjoint(_lines_of(other))


def statements_of(source: str) -> list[ast.stmt]:
    """Those of a cell, with what `%time` runs and no other magic. A cell that is no Python has none."""
    untimed = _TIMED.sub(r"\1", source)
    for text in (source, _MAGIC.sub(r"\1pass", untimed), _MAGIC.sub(r"\1pass", source)):
        try:
            return parse_python(text).body
        except (SyntaxError, ValueError, RecursionError):
            continue
    return []
