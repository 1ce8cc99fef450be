"""Which errors does the code catch, and what does it put in their place?"""

import ast
from collections import Counter
from dataclasses import dataclass, field
from types import CodeType, FrameType
from typing import Any

import numpy as np

from ascientist.lab.probes.averages import NAN_SKIPPERS
from ascientist.lab.probes.reruns import Reruns, Watcher, close
from ascientist.lab.probes.source import CodePlace, NotebookSource, called, names
from ascientist.lab.probes.variables import Globals

_BUGS = (NameError, AttributeError, TypeError, ImportError, NotImplementedError, AssertionError)


@dataclass
class Handler:
    """An `except` clause or a `suppress` block that does not raise again."""

    place: CodePlace
    guarded: range  # the lines
    catches: list[ast.expr]
    constants: list[float]  # the numbers that it may put in a result's place
    retries: bool  # whether it tries again until there are metrics to return


@dataclass
class Caught:
    handler: Handler
    error: str
    facts: dict[str, bool]
    times: Counter[int] = field(default_factory=Counter)  # seed: how often


class FallbackWatcher(Watcher):
    """Watches all of one condition's reruns."""

    events = ("exception",)
    check = "hidden errors"

    def __init__(self, source: NotebookSource) -> None:
        self.seeds: list[int] = []
        self.caught: dict[CodePlace, Caught] = {}
        self._source = source
        self._handlers: dict[CodeType, list[Handler]] = {}

    def begin(self, trial: Any) -> None:
        self.seeds.append(trial.seed)

    def own(self, frame: FrameType, event: str, value: Any) -> None:
        if issubclass(value[0], StopIteration | GeneratorExit):
            return
        kind, error, traceback = value
        if frame.f_code not in self._handlers:
            self._handlers[frame.f_code] = _handlers(self._source, frame.f_code)
        for handler in self._handlers[frame.f_code]:
            if frame.f_lineno not in handler.guarded:
                continue
            named = [eval(ast.unparse(name), frame.f_globals, frame.f_locals) for name in handler.catches]
            named = [tuple(each) if isinstance(each, list) else each for each in named]
            if issubclass(kind, tuple(named) or BaseException):
                facts = {
                    "broad": issubclass(Exception, tuple(named) or BaseException),
                    "deep": traceback is not None and traceback.tb_next is not None,
                    "bug": issubclass(kind, _BUGS),
                    "signal": self._source.defines(kind),
                }
                words = f"{kind.__name__} ({str(error)[:80]})" if str(error) else kind.__name__
                self.caught.setdefault(handler.place, Caught(handler, words, facts)).times[self.seeds[-1]] += 1
                return

    def errors(self) -> Counter[int]:
        """How many were caught on each seed."""
        return sum((caught.times for caught in self.caught.values()), Counter())


def may_swallow(source: NotebookSource) -> bool:
    return any(
        isinstance(node, ast.ExceptHandler)
        or (isinstance(node, ast.Call) and called(node) in ("suppress", "isnan", "isfinite", *NAN_SKIPPERS))
        or (isinstance(node, ast.Return) and getattr(node.value, "value", 0) is None)
        for node in source.nodes()
    )


def suspects(reruns: Reruns, name: str) -> list[int]:
    """The seeds, those first whose values look most like a fallback: typed in a handler, extreme, or another's."""
    source = reruns.source
    in_handlers = {
        value
        for part, nodes in source.nodes_by_part.items()
        for handler in nodes
        if isinstance(handler, ast.ExceptHandler)
        for value in _constants(Globals(source.namespace_of(part)), handler.body)
    }
    typed = {node.value for node in source.nodes() if isinstance(node, ast.Constant)}
    first = []
    rankings = []
    for metric in reruns.repeatable:
        column = reruns.column(name, metric)
        copied = [reruns.column(other, metric) == column for other in reruns.conditions if other != name]
        first += np.flatnonzero(np.isin(column, list(in_handlers)))[:2].tolist()
        rankings += [
            np.argsort(-np.abs(column - np.median(column)), kind="stable"),
            np.flatnonzero([value in typed or -value in typed for value in column.tolist()])[:2],
            np.flatnonzero(np.any(copied, axis=0))[:1],
        ]
    seeds = reruns.seeds
    in_turn = (ranking[rank] for rank in range(min(len(seeds), 50)) for ranking in rankings if rank < len(ranking))
    return [seeds[index] for index in dict.fromkeys([*first, *in_turn])]


def look_at_fallbacks(reruns: Reruns, name: str, watcher: FallbackWatcher) -> None:
    for place, caught in sorted(watcher.caught.items(), key=lambda pair: pair[0].order()):
        seen = (
            f"{name} catches {caught.error} in {place} and goes on, "
            f"in {len(caught.times)} of the {len(watcher.seeds)} trials that were watched"
        )
        facts: dict[str, Any] = {
            **caught.facts,
            "retries": caught.handler.retries,
            "substitutes": bool(caught.handler.constants),
        }
        reruns.observe("caught", name, seen, at=place, **facts)
        for metric in reruns.plan["metrics"]:
            results = [reruns.arms[name][seed].metrics[metric] for seed in caught.times]
            for constant in caught.handler.constants:
                if all(close(result, constant) for result in results):
                    evidence = f"{seen}. It then reports {metric} = {constant:g}"
                    reruns.observe("fallback", name, evidence, metric, place, **facts)


def _handlers(source: NotebookSource, code: CodeType) -> list[Handler]:
    """The function's handlers that do not raise again, the innermost first."""
    function = source.node(code)
    found = []
    parts = list(ast.walk(function)) if function else []
    for node in parts:
        if isinstance(node, ast.Try):
            clauses = [(clause.lineno, [clause.type] if clause.type else [], clause.body) for clause in node.handlers]
        elif isinstance(node, ast.With) and isinstance(call := node.items[0].context_expr, ast.Call):
            catches = [each.value if isinstance(each, ast.Starred) else each for each in call.args]
            clauses = [(node.lineno, catches, [])] if called(call) == "suppress" else []
        else:
            continue
        guarded = range(node.body[0].lineno, (node.body[-1].end_lineno or 0) + 1)
        looped = any(isinstance(part, ast.For | ast.While) and node in part.body for part in parts)
        concludes = any(isinstance(part, ast.Return) and isinstance(part.value, ast.Dict) for part in node.body)
        for line, catches, body in clauses:
            if any(isinstance(part, ast.Raise) for statement in body for part in ast.walk(statement)):
                continue
            acts = [statement for statement in body if not _is_idle(statement)]
            # With nothing done about the error, the result is what was assigned before the attempt.
            assigned = {name for statement in node.body for name in names(statement, ast.Store)}
            defaults = [p for p in parts if isinstance(p, ast.Assign) and names(p, ast.Store) & assigned]
            constants = _constants(source.globals_of(code), acts or [p for p in defaults if p.lineno < node.lineno])
            retries = looped and concludes and not acts
            found.append(Handler(source.line(source.part(code), line), guarded, catches, constants, retries))
    return sorted(found, key=lambda handler: len(handler.guarded))


def _is_idle(statement: ast.stmt) -> bool:
    """Whether it does nothing about the result: it goes on, says something, or counts the failure."""
    if isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Call):
        return called(statement.value) in ("print", "warn", "warning")
    return isinstance(statement, ast.Pass | ast.Continue | ast.AugAssign)


def _constants(outer: Globals, statements: list[Any]) -> list[float]:
    """The numbers that the statements return, assign or append as they stand."""

    def given(node: Any) -> list[Any]:
        if isinstance(node, ast.Return | ast.Assign | ast.AnnAssign | ast.Expr):
            return given(node.value)
        if isinstance(node, ast.Dict | ast.Tuple):
            parts = node.values if isinstance(node, ast.Dict) else node.elts
            return [value for part in parts for value in given(part)]
        if isinstance(node, ast.Call) and called(node) in ("append", "dict", "float"):
            return [value for part in (*node.args, *(k.value for k in node.keywords)) for value in given(part)]
        if isinstance(node, ast.Name | ast.Attribute):
            return [outer.value(node)]
        try:
            return [ast.literal_eval(node)]
        except (ValueError, TypeError):
            return []

    return [float(value) for statement in statements for value in given(statement) if isinstance(value, int | float)]
