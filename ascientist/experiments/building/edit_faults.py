"""Edits of files that the researcher has not named, found by reading the code that calls `lab.command`."""

import ast
from collections import Counter
from collections.abc import Iterator

from ascientist.lab.edits import matches
from ascientist.records.plans.plan import Plan


def edit_faults(module: ast.Module, plan: Plan) -> Iterator[tuple[ast.AST, str]]:
    """A path that is computed is left to the harness, which refuses it when the code runs."""
    calls = [
        node for node in ast.walk(module) if isinstance(node, ast.Call) and ast.unparse(node.func) == "lab.command"
    ]
    if calls and not plan.has_a_repository:
        yield calls[0], "lab.command needs a repository, and the plan has none. Compute the metrics in the condition."
        return
    editable = plan.repository.edit if plan.repository else []
    allowed = ", ".join(editable) or "no file"
    reader = _Reader(module)
    for given in (word.value for call in calls for word in call.keywords if word.arg == "edits"):
        for node, path in reader.paths_in(given):
            if not matches(path, editable):
                yield node, f'{path} may not be edited. The plan\'s "edit" allows {allowed}.'


class _Reader:
    """Follows the names that are given a value once, and what their functions return."""

    def __init__(self, module: ast.Module) -> None:
        self._values: dict[str, ast.AST] = {}
        bindings: Counter[str] = Counter()
        for node in ast.walk(module):
            match node:
                case ast.Assign([ast.Name(name)], value):
                    self._values[name] = value
                case ast.FunctionDef(name):
                    self._values[name] = node
                    bindings[name] += 1
                case ast.Name(name, ast.Store()) | ast.arg(name):
                    bindings[name] += 1
        self._values = {name: value for name, value in self._values.items() if bindings[name] == 1}
        self._read: set[ast.AST] = set()

    def paths_in(self, edits: ast.AST | None) -> Iterator[tuple[ast.AST, str]]:
        edits = self._value(edits)
        if edits is None or edits in self._read:
            return
        self._read.add(edits)
        match edits:
            case ast.List(items) | ast.Tuple(items):
                for item in items:
                    yield from self._paths_of_an_item(item)
            case ast.BinOp(one, ast.Add(), other) | ast.IfExp(_, one, other):
                yield from self.paths_in(one)
                yield from self.paths_in(other)
            case ast.Call(called) if isinstance(function := self._value(called), ast.FunctionDef):
                for statement in function.body:
                    if isinstance(statement, ast.Return):
                        yield from self.paths_in(statement.value)

    def _paths_of_an_item(self, item: ast.AST) -> Iterator[tuple[ast.AST, str]]:
        match self._value(item):
            case ast.Starred(edits):
                yield from self.paths_in(edits)
            case ast.Tuple([first, _, _]) | ast.List([first, _, _]):
                if isinstance(path := self._value(first), ast.Constant) and isinstance(path.value, str):
                    yield first, path.value

    def _value(self, node: ast.AST | None) -> ast.AST | None:
        return self._values.get(node.id) if isinstance(node, ast.Name) else node
