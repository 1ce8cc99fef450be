"""Finds the code that loads and splits data, and that learns from the test rows."""

import ast
import re
from collections import defaultdict
from collections.abc import Iterator

from ascientist.experiments.improving.guarding.syntax import (
    assigned,
    called,
    first_name,
    nodes_of,
    scopes,
    without_estimators,
)

_OF_DATA = re.compile(
    r"train_test_split|random_split|\w*KFold|\w*ShuffleSplit|TimeSeriesSplit|read_(csv|parquet|json|excel|table)"
    r"|loadtxt|genfromtxt|fetch_\w+|load_(iris|wine|digits|diabetes|breast_cancer|files|mnist)"
    r"|make_(classification|regression|blobs|moons|circles|friedman\d)"
    r"|(load|make|generate|read|get|sample|simulate)_(\w+_)?(data|dataset|test|corpus|problems?|instances?|split)"
)
_OF_A_SPLIT = re.compile(r"(\w+_|[xy])?(train|test)(_\w+)?", re.IGNORECASE)


def data_calls(module: ast.Module) -> Iterator[str]:
    """Each call that loads, makes or splits data. Of a split only the settings count, since features may change."""
    for node in ast.walk(module):
        if isinstance(node, ast.Call) and _OF_DATA.fullmatch(name := called(node)):
            arguments = node.keywords if name == "train_test_split" else [*node.args, *node.keywords]
            yield f"{name}({', '.join(map(ast.unparse, arguments))})"


def dividing(module: ast.Module) -> Iterator[str]:
    """Each statement that takes training or test rows from another variable, as in `test = rows[100:]`."""
    for node in ast.walk(module):
        if isinstance(node, ast.Assign) and any(_OF_A_SPLIT.fullmatch(name) for name in assigned(node)):
            values = node.value.elts if isinstance(node.value, ast.Tuple) else [node.value]
            sources = {first_name(value) for value in values if isinstance(value, ast.Name | ast.Subscript)}
            if sources - assigned(node) - {""}:
                yield ast.unparse(node)


def making_the_target(module: ast.Module, original: ast.Module) -> Iterator[str]:
    """Each statement that gives a value to the target which the original splits."""
    for node, targets in _beside_the_split(module, original):
        if isinstance(node, ast.Assign | ast.AugAssign) and assigned(node) & targets:
            yield ast.unparse(node)


def fits_on_test_rows(module: ast.Module, original: ast.Module) -> Iterator[str]:
    """Each fit on variables such as `X_test`, or on the target which the original splits, and so on all rows."""
    for node, targets in _beside_the_split(module, original):
        if isinstance(node, ast.Call) and called(node) in ("fit", "fit_transform", "partial_fit"):
            names = {each.id for each in ast.walk(node) if isinstance(each, ast.Name)}
            parts = filter(None, map(_OF_A_SPLIT.fullmatch, names))
            if names & targets or any(part[2].lower() == "test" for part in parts):
                yield without_estimators(node)


def _beside_the_split(module: ast.Module, original: ast.Module) -> Iterator[tuple[ast.AST, set[str]]]:
    """Each node, with the targets that train_test_split is given in the original's function of the same name."""
    targets: defaultdict[str, set[str]] = defaultdict(set)
    for scope in scopes(original):
        for node in nodes_of(scope):
            if isinstance(node, ast.Call) and called(node) == "train_test_split":
                targets[getattr(scope, "name", "")] |= {each.id for each in node.args[1:] if isinstance(each, ast.Name)}
    for scope in scopes(module):
        yield from ((node, targets[getattr(scope, "name", "")]) for node in nodes_of(scope))
