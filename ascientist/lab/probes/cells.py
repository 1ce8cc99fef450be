"""What only reading the cells can show: code that they hide, and what they learn from the labels before any trial."""

import ast
from collections.abc import Iterable
from types import CodeType
from typing import Any

from ascientist.lab.probes.reruns import Reruns
from ascientist.lab.probes.source import CodePlace, called, code_of, names
from ascientist.lab.probes.tables import same

_LEARNERS = {"fit", "fit_transform", "cross_val_score", "argsort", "argpartition", "nlargest"}


def look_for_unread_code(reruns: Reruns, name: str, ran: Iterable[CodeType]) -> None:
    """Observes a condition that is in no cell which could be read, or that `ran` a function of such a cell."""
    source = reruns.source
    if not source.in_a_notebook:
        return
    check = "made-up numbers and hidden errors"
    function = reruns.conditions[name]
    function = getattr(function, "func", function)  # of a partial
    own = code_of(function) or code_of(type(function).__call__)
    for code in sorted({*ran, own} if own else ran, key=lambda code: code.co_qualname):
        if cell := source.unread_cell(code):
            cause = f"{code.co_name} is defined under a magic that the audit cannot read"
            reruns.unprobed(name, check, cause, "unread", at=CodePlace(cell, 0))
            return
    if not (own and source.cell(own)) and not str(function.__module__).startswith("ascientist."):
        reruns.unprobed(name, check, "its code is in none of the cells, as when exec or an import makes it", "unread")


def look_at_cells(reruns: Reruns, condition: str, true: Any, used: set[str]) -> None:
    """Observes a global that the condition uses, and that a cell learns from the labels of all rows.

    `true` are the labels that the condition splits, and `used` the globals that it reads.
    """
    source = reruns.source
    labels = {
        name
        for name, value in source.namespace.items()
        if not name.startswith("_") and type(value).__name__ in ("ndarray", "Series") and same(value, true)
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
                learned |= dict.fromkeys(written, inherited or source.line(cell, statement.lineno))
    if leaking := learned.keys() & used:
        name = min(leaking)
        evidence = f"{condition} uses {name}, which {learned[name]} learns from the labels of all rows"
        reruns.observe("label_leak", condition, evidence, at=learned[name])
