"""What only reading the code can show: parts that are hidden, and what it learns from the labels before any trial."""

import ast
import re
from collections.abc import Iterable
from types import CodeType
from typing import Any

from ascientist.lab import carried
from ascientist.lab.probes.modules import Definition
from ascientist.lab.probes.reruns import Reruns
from ascientist.lab.probes.source import CodePlace, called, code_of
from ascientist.lab.probes.tables import same
from ascientist.lab.probes.variables import Globals, Variable, imported, of_own_module

_LEARNERS = {"fit", "fit_transform", "cross_val_score", "argsort", "argpartition", "nlargest"}
_RUNNERS = {"subprocess", "Popen", "check_output", "check_call", "system", "popen", "getoutput", "exec"}


def look_for_unread_code(reruns: Reruns, name: str, ran: Iterable[CodeType]) -> None:
    """Observes a condition that is in no cell or module which could be read, or that `ran` a function of such a one."""
    source = reruns.source
    if not source.in_a_notebook:
        return
    _look_for_scripts(reruns, name)
    check = "made-up numbers and hidden errors"
    function = reruns.conditions[name]
    function = getattr(function, "func", function)  # of a partial
    own = code_of(function) or code_of(type(function).__call__)
    for code in sorted({*ran, own} if own else ran, key=lambda code: code.co_qualname):
        if cell := source.unread_cell(code):
            cause = f"{code.co_name} is defined under a magic that the audit cannot read"
            reruns.unprobed(name, check, cause, "unread", at=CodePlace(cell, 0))
            return
        if (part := source.part(code)) in source.unread_modules:
            cause = f"the file that defines {code.co_name} can no longer be read"
            reruns.unprobed(name, check, cause, "unread_module", at=CodePlace(part, code.co_firstlineno))
            return
    if not (own and source.part(own)) and not str(function.__module__).startswith("ascientist."):
        reruns.unprobed(name, check, "its code is in none of the cells, as when exec or an import makes it", "unread")


def _look_for_scripts(reruns: Reruns, name: str) -> None:
    """Observes code that names one of the experiment's files, and can run it where no probe follows."""
    source = reruns.source
    nodes = source.nodes_in_use(reruns.conditions) if carried.modules() else []
    if not any((getattr(node, "id", None) or getattr(node, "attr", None)) in _RUNNERS for node in nodes):
        return
    docstrings = {node.value for node in nodes if isinstance(node, ast.Expr)}
    texts = [str(node.value) for node in nodes if isinstance(node, ast.Constant) and node not in docstrings]
    words = {word for text in texts for word in re.findall(r"[\w.-]+", text)}
    for path in sorted(carried.modules().values()):
        as_a_module = path.removesuffix(".py").removesuffix("/__main__").replace("/", ".")
        if path.rpartition("/")[2] in words or {"-m", as_a_module} <= words:
            cause = f"the code runs {path} as a script, which the audit cannot watch"
            reruns.unprobed(name, "leaks, made-up numbers and hidden errors", cause, "out_of_reach", "script")
            return


def defined_in_modules(reruns: Reruns) -> dict[str, str]:
    """The place of each condition and mechanism that a module defines."""
    source = reruns.source
    places = {
        node.name: source.line(part, node.lineno)
        for part, nodes in source.nodes_by_part.items()
        for node in nodes
        if isinstance(node, Definition)
        if any(isinstance(mark, ast.Call) and called(mark) == "mechanism" for mark in node.decorator_list)
    }
    places |= {name: source.place(function) for name, function in reruns.conditions.items()}
    return {name: str(place) for name, place in places.items() if place.file}


def look_at_cells(reruns: Reruns, condition: str, true: Any, used: set[Variable]) -> None:
    """Observes a global that the condition uses, and that a cell or a module learns from the labels of all rows.

    `true` are the labels that the condition splits, and `used` the globals that it reads.
    """
    source = reruns.source
    labels = {
        Variable.of(namespace, name)
        for namespace in source.namespaces
        for name, value in namespace.items()
        if not name.startswith("_") and type(value).__name__ in ("ndarray", "Series") and same(value, true)
    }
    from_labels: set[Variable] = set()
    learned: dict[Variable, CodePlace] = {}
    for part, tree in source.trees.items():
        outer = Globals(source.namespace_of(part))
        for statement in tree.body:
            if isinstance(statement, ast.FunctionDef | ast.ClassDef):
                continue
            for alias, origin in imported(statement, outer.namespace):
                if origin in from_labels:
                    from_labels.add(Variable.of(outer.namespace, alias))
                if origin in learned:
                    learned[Variable.of(outer.namespace, alias)] = learned[origin]
            read = outer.named(statement, ast.Load)
            written = outer.named(statement, ast.Store)
            calls = [node for node in ast.walk(statement) if isinstance(node, ast.Call)]
            whole = {outer.variable(argument) for call in calls for argument in call.args} | (read & from_labels)
            if isinstance(statement, ast.Expr) and calls and called(calls[0]) == "fit":
                written = {each for each in outer.named(calls[0].func, ast.Load) if not of_own_module(each.value)}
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
                learned |= dict.fromkeys(written, inherited or source.line(part, statement.lineno))
    identities = {each.identity for each in used}
    if leaking := [each for each in learned if each.identity in identities]:
        name = min(leaking)
        evidence = f"{condition} uses {name.name}, which {learned[name]} learns from the labels of all rows"
        reruns.observe("label_leak", condition, evidence, at=learned[name])
