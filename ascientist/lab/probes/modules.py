"""Reads the modules that came with an experiment, and tells which of their code is in use."""

import ast
import warnings
from collections.abc import Iterable, Iterator
from pathlib import Path

Definition = ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef


def read_module(file: str, name: object) -> ast.Module | None:
    """The statements that ran when the file was loaded under this name. None if it cannot be read."""
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(Path(file).read_bytes())
    except (OSError, SyntaxError, ValueError, RecursionError):
        return None
    if name != "__main__":
        tree.body = [each for statement in tree.body for each in _when_imported(statement)]
    return tree


def _when_imported(statement: ast.stmt) -> list[ast.stmt]:
    match statement:
        case ast.If(ast.Compare(ast.Name("__name__"), [ast.Eq()], [ast.Constant("__main__")]), _, otherwise):
            return otherwise
    return [statement]


def nodes_in_use(cells: Iterable[ast.Module], modules: Iterable[ast.Module], roots: Iterable[str]) -> list[ast.AST]:
    """The cells' nodes, and the modules' without the definitions that no code in use names, nor the `roots`.

    A module may serve several experiments, and what it holds for the others says nothing of this one.
    """
    unused: dict[str, list[ast.AST]] = {}
    waiting: list[ast.AST] = [*cells]
    for statement in (statement for module in modules for statement in module.body):
        if isinstance(statement, Definition):
            unused.setdefault(statement.name, []).append(statement)
        else:
            waiting.append(statement)
    waiting += [definition for name in roots for definition in unused.pop(name, ())]
    found: list[ast.AST] = []
    while waiting:
        nodes = list(ast.walk(waiting.pop()))
        found += nodes
        waiting += [definition for name in _mentioned(nodes) for definition in unused.pop(name, ())]
    return found


def _mentioned(nodes: list[ast.AST]) -> Iterator[str]:
    for node in nodes:
        match node:
            case ast.Name(name) | ast.Attribute(_, name) | ast.alias(name, str()) | ast.Constant(str(name)):
                yield name
