"""What would surely stop the edited cells, in the sandbox or in the researcher's own kernel. Nothing is run."""

import ast
import re
import warnings
from collections.abc import Iterator, Sequence
from contextlib import suppress

from pyflakes import checker, messages

from ascientist.experiments.building import static_check
from ascientist.experiments.notebooks.authored import statements_of
from ascientist.experiments.proposing.edits import is_scratch, without_scratch
from ascientist.records.plans.plan import Plan
from ascientist.records.plans.proposal import CellChange
from ascientist.records.runs.versions import Cell
from ascientist.text import parse_python

_OF_IPYTHON = ("display", "get_ipython")
_RUNS_ITS_BODY = re.compile(r"\A\s*%%(time|capture)\b.*")


def in_the_experiment(cell: CellChange) -> bool:
    return cell.kind == "code" and cell.action != "removed" and not is_scratch(cell.after)


def cell_faults(plan: Plan, cells: Sequence[CellChange]) -> list[str]:
    """A sentence for each fault, which names its cell as the model was shown it."""
    names = _names_of(cells)
    own = [Cell(source=_as_python(cell.after) if in_the_experiment(cell) else "") for cell in cells]
    found = [
        re.sub(r"cell (\d+)(?=, line)", lambda place: names[int(place[1]) - 1], fault, count=1)
        for fault in static_check.faults(plan, own, {})
    ]
    if found:
        return [*found, "The experiment has only the cells that are not scratch."]
    return [*_faults_of_running_all(cells, names), *_hidden_harness(cells, names)][: static_check.MOST_FAULTS]


def _names_of(cells: Sequence[CellChange]) -> list[str]:
    names, last = [], 0
    for cell in cells:
        last = cell.old_number or last
        names.append(f"cell {last}" if cell.old_number else f"the cell added after cell {last}")
    return names


def _as_python(source: str) -> str:
    return _RUNS_ITS_BODY.sub("", without_scratch(source))


def _faults_of_running_all(cells: Sequence[CellChange], names: Sequence[str]) -> Iterator[str]:
    """A scratch cell still runs in the researcher's kernel, and may need what an edit took away."""
    after = [_tree(cell.after if cell.kind == "code" else "") for cell in cells]
    for name, tree in zip(names, after, strict=True):
        if tree is None:
            yield f"There is a SyntaxError in {name}, which would stop the notebook. Mend it or remove it."
    before = [_tree(cell.before if cell.kind == "code" else "") for cell in cells]
    made_unseen = {"lab", *_undefined(before)}  # as by %run, which the edits are not to blame for
    for variable, place in _undefined(after).items():
        if variable not in made_unseen:
            yield (
                f"In {names[place]}, the name {variable!r} is not defined by then, which would stop the notebook. "
                "Define it in an earlier cell, or remove what uses it."
            )


def _tree(source: str) -> ast.Module | None:
    from IPython.core.inputtransformer2 import TransformerManager

    try:
        with warnings.catch_warnings(action="ignore"):
            return parse_python(TransformerManager().transform_cell(_as_python(source)))
    except (SyntaxError, ValueError, RuntimeError, MemoryError):
        return None


def _undefined(trees: Sequence[ast.Module | None]) -> dict[str, int]:
    """Each name that is read before any cell binds it, with the place of such a cell."""
    lines_for_a_cell = 1_000_000  # so that a line's number tells its cell
    body = []
    for place, tree in enumerate(trees):
        if tree:
            body += ast.increment_lineno(tree, place * lines_for_a_cell).body
    found: dict[str, int] = {}
    with suppress(RecursionError):
        for message in checker.Checker(ast.Module(body, []), builtins=_OF_IPYTHON).messages:
            if isinstance(message, messages.UndefinedName):
                found.setdefault(str(message.message_args[0]), message.lineno // lines_for_a_cell)
    return found


def _hidden_harness(cells: Sequence[CellChange], names: Sequence[str]) -> Iterator[str]:
    """`for lab in labels` is common, and `@lab.condition` then finds a label."""
    for cell, name in zip(cells, names, strict=True):
        statements = statements_of(_as_python(cell.after)) if cell.kind == "code" else []
        if any(_binds_lab(statement) for statement in statements):
            yield f"The variable `lab` in {name} hides the harness. Rename it."


def _binds_lab(node: ast.AST) -> bool:
    if isinstance(node, ast.FunctionDef | ast.ClassDef | ast.Lambda | ast.comprehension):
        return False
    if isinstance(node, ast.Name):
        return node.id == "lab" and isinstance(node.ctx, ast.Store)
    return any(_binds_lab(inner) for inner in ast.iter_child_nodes(node))
