"""Reads Python files and notebooks for the guard."""

import ast
import copy
import re
from collections.abc import Iterator

from ascientist.text import parse_python

_SCOPES = (ast.Module, ast.FunctionDef, ast.AsyncFunctionDef)


def is_python(path: str) -> bool:
    return path.endswith((".py", ".ipynb"))


def parse(path: str, text: str) -> ast.Module:
    """Raises SyntaxError. Of a notebook only the code counts, without its magics."""
    if path.endswith(".ipynb"):
        text = re.sub(r"^# %% \[(markdown|raw)\]\n(.*\n)*?(?=# %% \[|\Z)", "", text, flags=re.MULTILINE)
        text = re.sub(r"^( *)%time +", r"\1", text, flags=re.MULTILINE)
        text = re.sub(r"^( *)[%!]+[a-z].*", r"\1pass", text, flags=re.MULTILINE)
    return parse_python(text)


def parsed(path: str, text: str) -> ast.Module | None:
    try:
        return parse(path, text) if is_python(path) else None
    except (SyntaxError, ValueError, RecursionError):
        return None


def top_level_names(statement: ast.stmt) -> set[str]:
    if isinstance(statement, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
        return {statement.name}
    return assigned(statement) if isinstance(statement, ast.Assign | ast.AnnAssign) else set()


def constants(module: ast.Module) -> dict[str, str]:
    """The names that the top level assigns, each with its statement."""
    assignments = [statement for statement in module.body if isinstance(statement, ast.Assign | ast.AnnAssign)]
    return {name: ast.unparse(statement) for statement in assignments for name in assigned(statement)}


def imported_names(module: ast.Module) -> Iterator[str]:
    for node in ast.walk(module):
        if isinstance(node, ast.Import | ast.ImportFrom):
            yield from (alias.asname or alias.name.partition(".")[0] for alias in node.names)


def imported_modules(module: ast.Module) -> Iterator[str]:
    """As paths without an ending. A name that is imported from a module may be a module too."""
    for node in ast.walk(module):
        if isinstance(node, ast.Import):
            yield from (alias.name.replace(".", "/") for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            start = (node.module or "").replace(".", "/")
            yield start
            yield from (f"{start}/{alias.name}".lstrip("/") for alias in node.names)


def texts_in(module: ast.Module) -> Iterator[str]:
    return (node.value for node in ast.walk(module) if isinstance(node, ast.Constant) and isinstance(node.value, str))


def scopes(module: ast.Module) -> Iterator[ast.AST]:
    return (node for node in ast.walk(module) if isinstance(node, _SCOPES))


def nodes_of(scope: ast.AST) -> Iterator[ast.AST]:
    for child in ast.iter_child_nodes(scope):
        if not isinstance(child, _SCOPES):
            yield child
            yield from nodes_of(child)


def assigned(statement: ast.AST) -> set[str]:
    targets = statement.targets if isinstance(statement, ast.Assign) else [getattr(statement, "target", statement)]
    names = (node for target in targets for node in ast.walk(target) if isinstance(node, ast.Name))
    return {name.id for name in names if isinstance(name.ctx, ast.Store)}


def called(call: ast.Call) -> str:
    return last_name(call.func)


def last_name(node: ast.AST) -> str:
    return node.attr if isinstance(node, ast.Attribute) else getattr(node, "id", "")


def first_name(node: ast.AST) -> str:
    while isinstance(node, ast.Attribute | ast.Subscript):
        node = node.value
    return getattr(node, "id", "")


class _Masking(ast.NodeTransformer):
    def visit_Call(self, node: ast.Call) -> ast.AST:
        name = called(node)
        is_an_estimator = name == "make_pipeline" or (name[:1].isupper() and not name.endswith(("Fold", "Split")))
        return ast.Name("...") if is_an_estimator else self.generic_visit(node)


def without_estimators(node: ast.AST) -> str:
    """A model that is built in the very line that scores it may change."""
    return ast.unparse(_Masking().visit(copy.deepcopy(node)))
