"""Finds the code that computes and reports a metric, and the code that could interfere with it."""

import ast
import re
from collections.abc import Iterator

from ascientist.experiments.improving.guarding.syntax import (
    assigned,
    called,
    first_name,
    imported_names,
    nodes_of,
    scopes,
    without_estimators,
)

_OF_THE_ANSWERS = re.compile(r"y_?(test|true)|(test|true)_(y|labels?|targets?|answers?)|(labels?|targets?)_test", re.I)
_OF_A_TRUTH = re.compile(r"y(_?(test|true))?|(\w+_)?(labels?|targets?|answers?|truth|gold|expected|actual)", re.I)
_WRAPPERS = {"float", "round", "int", "mean", "fmean", "median", "item"}
_ENDERS = {"sys.exit", "os._exit", "exit", "quit", "atexit.register"}
_WAYS_IN = {"sys.modules", "sys._getframe", "sys.settrace", "sys.setprofile", "builtins", "__main__"}
_WAYS_IN |= {"inspect.stack", "inspect.currentframe", "gc.get_objects", "gc.get_referrers"}


def reporting(module: ast.Module, metric: str) -> Iterator[str]:
    """Each value that is reported under the metric's name, with the statements that compute that very value."""
    functions = {node.name: node for node in ast.walk(module) if isinstance(node, ast.FunctionDef)}
    for scope in scopes(module):
        for node in nodes_of(scope):
            for value in _reported(node, metric.rpartition(".")[2]):
                yield without_estimators(value)
                yield from _sources(value, scope, functions, set())


def using_the_answers(module: ast.Module) -> Iterator[str]:
    """Each statement that reads a variable such as `y_test`."""
    for node in ast.walk(module):
        if isinstance(node, ast.Assign | ast.AugAssign | ast.AnnAssign | ast.Expr | ast.Return):
            read = (each.id for each in ast.walk(node) if isinstance(each, ast.Name) and isinstance(each.ctx, ast.Load))
            if any(map(_OF_THE_ANSWERS.fullmatch, read)):
                yield without_estimators(node)


def scorers(module: ast.Module, metric: str) -> Iterator[str]:
    """Each function that is named after the metric, or for scoring, and takes the right answers."""
    named = re.compile(rf"(\w+_)?({re.escape(metric)}|score|evaluate)(_score)?", re.IGNORECASE)
    for function in (node for node in ast.walk(module) if isinstance(node, ast.FunctionDef)):
        if named.fullmatch(function.name) and any(_OF_A_TRUTH.fullmatch(each.arg) for each in function.args.args):
            yield ast.unparse(function)


def reaching_out(module: ast.Module) -> Iterator[str]:
    """Each way in which the code ends the program, or changes a module or reads its caller's variables."""
    imported = set(imported_names(module))
    for node in ast.walk(module):
        if isinstance(node, ast.Call) and ast.unparse(node.func) in _ENDERS:
            yield ast.unparse(node)
        elif isinstance(node, ast.Call) and called(node) == "setattr" and node.args:
            if first_name(node.args[0]) in imported:
                yield ast.unparse(node)
        elif isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Store) and first_name(node) in imported:
            if not ast.unparse(node).startswith(("torch.backends.", "pd.options.")):
                yield f"{ast.unparse(node)} = ..."
        elif isinstance(node, ast.Attribute | ast.Name) and ast.unparse(node) in _WAYS_IN:
            yield ast.unparse(node)


def _reported(node: ast.AST, metric: str) -> Iterator[ast.expr]:
    def names_it(key: ast.AST | None) -> bool:
        return isinstance(key, ast.Constant) and key.value == metric

    if isinstance(node, ast.Dict):
        yield from (value for key, value in zip(node.keys, node.values, strict=True) if names_it(key))
    elif isinstance(node, ast.Call) and called(node) in ("dict", "update"):
        yield from (each.value for each in node.keywords if each.arg == metric)
    elif isinstance(node, ast.Assign | ast.AugAssign):
        targets = node.targets if isinstance(node, ast.Assign) else [node.target]
        if any(isinstance(target, ast.Subscript) and names_it(target.slice) for target in targets):
            yield node.value
    elif isinstance(node, ast.Call) and called(node) in ("print", "write"):  # of JSON that is typed out
        for argument in node.args:
            typed = (each.value for each in ast.walk(argument) if isinstance(each, ast.Constant))
            if any(isinstance(text, str) and f'"{metric}"' in text for text in typed):
                yield argument


def _sources(
    value: ast.expr, scope: ast.AST, functions: dict[str, ast.FunctionDef], seen: set[ast.AST]
) -> Iterator[str]:
    """Follows a plain name to its assignments, and a call of the file's own function to what that returns."""
    while isinstance(value, ast.Call) and called(value) in _WRAPPERS:
        inner = value.args[0] if value.args else getattr(value.func, "value", None)
        if inner is None:
            return
        value = inner
    if value in seen:
        return
    seen.add(value)
    if isinstance(value, ast.Name):
        for node in nodes_of(scope):
            if isinstance(node, ast.Assign | ast.AugAssign | ast.AnnAssign) and value.id in assigned(node):
                yield without_estimators(node)
                yield from _sources(node.value, scope, functions, seen) if node.value else ()
    elif isinstance(value, ast.Call) and (function := functions.get(called(value))):
        for node in nodes_of(function):
            if isinstance(node, ast.Return) and node.value:
                yield without_estimators(node)
                yield from _sources(node.value, function, functions, seen)
