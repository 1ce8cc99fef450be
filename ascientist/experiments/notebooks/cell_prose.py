"""A line of prose for each of an experiment's code cells, from what it defines and what the plan says of that."""

import ast
import re
from collections.abc import Sequence

from ascientist.records.plans.plan import Plan
from ascientist.text import joined, markdown, parse_python

_MOST_NAMED = 5
_Definition = ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef


def cell_lines(plan: Plan, sources: Sequence[str]) -> list[str]:
    cells = [_statements(source) for source in sources]
    conditions = [each for cell in cells for each in _definitions(cell) if each.name in plan.conditions]
    uses = {each.name: {node.id for node in ast.walk(each) if isinstance(node, ast.Name)} for each in conditions}
    return [" ".join(_sentences(plan, cell, uses)) or "Runs once, before the trials." for cell in cells]


def _statements(source: str) -> list[ast.stmt]:
    """Without IPython's magics and shell commands. There are none where the cell is no Python."""
    try:
        return parse_python(re.sub(r"(?m)^(\s*)(?:%%?[a-z]|![^=]).*$", r"\1pass", source)).body
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return []


def _definitions(cell: Sequence[ast.stmt]) -> list[_Definition]:
    return [statement for statement in cell if isinstance(statement, _Definition)]


def _sentences(plan: Plan, cell: Sequence[ast.stmt], uses: dict[str, set[str]]) -> list[str]:
    sentences, helpers = [], []
    for definition in _definitions(cell):
        name = definition.name
        if name in plan.conditions:
            sentences.append(f"Defines the condition `{name}`: {_as_a_clause(plan.conditions[name])}")
        elif name in plan.mechanisms:
            sentences.append(f"Defines the mechanism `{name}`: {_as_a_clause(plan.mechanisms[name])}")
        elif any(getattr(mark, "attr", getattr(mark, "id", "")) == "prepare" for mark in definition.decorator_list):
            sentences.append(f"Defines `{name}`, which prepares the rows before the claims are tested on them.")
        else:
            helpers.append(definition)
    deeds = []
    if packages := _imported(cell):
        deeds.append(f"imports {_listed(packages)}")
    if variables := _assigned(cell):
        deeds.append(f"sets {_listed(variables)}")
    if helpers:
        deeds.append(f"defines {_helpers(helpers, uses)}")
    opening = ", and ".join([", ".join(deeds[:-1]), deeds[-1]]) if len(deeds) > 1 else "".join(deeds)
    return [f"{opening[0].upper()}{opening[1:]}.", *sentences] if opening else sentences


def _helpers(helpers: Sequence[_Definition], uses: dict[str, set[str]]) -> str:
    names = [helper.name for helper in helpers]
    words = _listed(names)
    if users := [condition for condition, used in uses.items() if used.intersection(names)]:
        words += f" for the condition{'s' if len(users) > 1 else ''} {_listed(users)}"
    if len(helpers) == 1 and (docstring := ast.get_docstring(helpers[0])):
        words += f" (“{markdown(docstring.splitlines()[0]).rstrip('.')}”)"
    return words


def _imported(cell: Sequence[ast.stmt]) -> list[str]:
    modules = []
    for statement in cell:
        if isinstance(statement, ast.Import):
            modules += [alias.name for alias in statement.names]
        elif isinstance(statement, ast.ImportFrom) and statement.module:
            modules.append(statement.module)
    return [module.partition(".")[0] for module in modules]


def _assigned(cell: Sequence[ast.stmt]) -> list[str]:
    targets = [target for statement in cell if isinstance(statement, ast.Assign) for target in statement.targets]
    targets += [statement.target for statement in cell if isinstance(statement, ast.AnnAssign)]
    names = [node for target in targets for node in ast.walk(target) if isinstance(node, ast.Name)]
    return [name.id for name in names if isinstance(name.ctx, ast.Store) and not name.id.startswith("_")]


def _listed(names: Sequence[str]) -> str:
    shown = [f"`{name}`" for name in dict.fromkeys(names)]
    if len(shown) > _MOST_NAMED:
        shown[_MOST_NAMED - 1 :] = [f"{len(shown) - _MOST_NAMED + 1} more"]
    return joined(shown)


def _as_a_clause(description: str) -> str:
    return f"{markdown(description).rstrip('.')}."
