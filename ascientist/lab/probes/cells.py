"""What a cell learns from all the labels before any trial. No rerun can change that, so the cells are read."""

import ast
from typing import Any

import numpy as np

from ascientist.lab.probes.reruns import Reruns
from ascientist.lab.probes.source import CodePlace, called, names

_LEARNERS = {"fit", "fit_transform", "cross_val_score", "argsort", "argpartition", "nlargest"}


def look_at_cells(reruns: Reruns, condition: str, true: Any, used: set[str]) -> None:
    """Observes a global that the condition uses, and that a cell learns from the labels of all rows.

    `true` are the labels that the condition splits, and `used` the globals that it reads.
    """
    source = reruns.source
    labels = {
        name
        for name, value in source.namespace.items()
        if not name.startswith("_") and type(value).__name__ in ("ndarray", "Series") and np.array_equal(value, true)
    }
    from_labels: set[str] = set()
    learned: dict[str, CodePlace] = {}
    for cell, tree in source.trees.items():
        for statement in tree.body:
            if isinstance(statement, ast.FunctionDef | ast.ClassDef):
                continue
            read = names(statement, ast.Load)
            written = names(statement, ast.Store)
            calls = [node for node in ast.walk(statement) if isinstance(node, ast.Call)]
            whole = {a.id for call in calls for a in call.args if isinstance(a, ast.Name)} | (read & from_labels)
            if isinstance(statement, ast.Expr) and calls and called(calls[0]) == "fit":
                written = names(calls[0].func, ast.Load)
            inherited = next((learned[name] for name in sorted(read & learned.keys())), None)
            sees_labels = bool(whole & (labels | from_labels))
            learns = sees_labels and any(called(call) in _LEARNERS for call in calls)
            if written & labels:  # all before this only made the data
                from_labels = set()
                learned = {}
                continue
            if sees_labels:
                from_labels |= written
            else:
                from_labels -= written
            learned = {name: place for name, place in learned.items() if name not in written}
            if inherited or learns:
                learned |= dict.fromkeys(written, inherited or CodePlace(cell, statement.lineno))
    if leaking := learned.keys() & used:
        name = min(leaking)
        evidence = f"{condition} uses {name}, which {learned[name]} learns from the labels of all rows"
        reruns.observe("label_leak", condition, evidence, at=learned[name])
