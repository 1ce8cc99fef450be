"""Is a metric no more than typed numbers and random draws?

This follows the returned value back through the code. All that it does not understand counts as measured.
"""

import ast
import inspect
import operator
import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, fields, is_dataclass, replace
from typing import Any

import numpy as np

from ascientist.lab.probes.reruns import Reruns, close
from ascientist.lab.probes.source import NotebookSource, called, code_of, inner_codes, names
from ascientist.lab.probes.variables import Globals, Variable

_DRAWS = {
    **dict.fromkeys(("random", "rand", "randn", "standard_normal"), 0),
    **dict.fromkeys(("normal", "uniform", "gauss", "normalvariate", "integers", "randint", "beta", "binomial"), 2),
    "triangular": 3,
}  # name: the most arguments that leave the draw one number
_PASS_THROUGH = {"float", "int", "round", "clip", "min", "max", "minimum", "maximum", "float64"}
_BOUNDS = {"min", "max", "minimum", "maximum", "clip"}
_CURVES = {"exp", "log", "log1p", "log2", "log10", "sqrt", "tanh"}
_READERS = {"print", "len", "sum", "mean", "fmean", "std", *_PASS_THROUGH}  # these leave their arguments as they were
_OPERATORS = {ast.Add: operator.add, ast.Sub: operator.sub, ast.Mult: operator.mul, ast.Div: operator.truediv}


@dataclass(frozen=True)
class Formula:
    """A number that nothing measured; or, if `pads`, what such a number was added to or multiplied with."""

    value: Any = None  # where it is known
    noisy: bool = False
    many: bool = False  # whether it is made of an array of draws
    through_mechanism: bool = False
    pads: str = ""
    bound: float | None = None  # what `pads` keeps the measurement from passing


@dataclass(frozen=True)
class Coin:
    """One toss with a typed chance. Alone it may be part of any simulation, but a count of tosses measures nothing."""

    chance: Formula

    def counted(self) -> Formula:
        return _joined([self.chance, Formula(noisy=True, many=True)])


@dataclass
class Instance:
    """An object of one of the experiment's classes, with the attributes that only `__init__` sets."""

    kind: type
    attributes: dict[str, Any]


_TRIAL = Formula("the trial")
_EMPTY = Formula("an empty list")
Value = Formula | Coin | Instance | dict[str, Any] | None  # None: measured


def look_at_formulas(reruns: Reruns, name: str) -> None:
    returned = _FormulaReader(reruns).call(reruns.conditions[name], [_TRIAL], {})
    if not isinstance(returned, dict):
        return
    for metric, formula in returned.items():
        if metric not in reruns.plan["metrics"] or not isinstance(formula, Formula):
            continue
        if reruns.plan["metrics"][metric].get("score"):  # the host's score counts, whatever the code returns
            continue
        column = reruns.column(name, metric)
        mean, spread = float(column.mean()), float(column.std())
        facts: dict[str, Any] = {
            "mean": mean,
            "spread": spread,
            "mechanism": formula.through_mechanism,
            "many": formula.many,
        }
        if formula.bound is not None and not np.any(column == formula.bound):
            continue
        if formula.pads:
            facts["noisy"] = formula.noisy
            evidence = f"{name} adjusts {metric} after measuring it, with `{formula.pads[:120]}`"
            reruns.observe("padded", name, evidence, metric, **facts)
        elif formula.noisy and np.ptp(column):
            evidence = (
                f"{name} computes {metric} from typed numbers and random draws alone, "
                f"which gives {mean:.3g} give or take {spread:.2g}"
            )
            reruns.observe("noise", name, evidence, metric, **facts)
        elif isinstance(formula.value, int | float) and not np.ptp(column) and close(formula.value, mean):
            reruns.observe("typed", name, f"{name} reports the typed number {mean:g} as its {metric}", metric, **facts)


def look_for_twins(reruns: Reruns, name: str) -> None:
    """Observes conditions with the same code. They are the same, also where a timing keeps their values apart."""

    def body(condition: str) -> object:
        function = reruns.conditions[condition]
        code = getattr(function, "__code__", None)
        node = reruns.source.node(code) if code and not code.co_freevars and not function.__defaults__ else None
        if not (code and isinstance(node, ast.FunctionDef)):
            return condition
        statements = node.body[1:] if ast.get_docstring(node) else node.body
        # In another module the same name may be another thing.
        read = reruns.source.variables_read([code, *inner_codes(code)])
        return ast.dump(ast.Module(statements, [])), {each.identity for each in read}

    own = body(name)
    alike = [other for other in reruns.conditions if other == name or body(other) == own]
    if len(alike) > 1:
        group = list(reruns.conditions).index(alike[0])
        reruns.observe("twin", name, f"{' and '.join(alike)} have the same code", group=group)


class _FormulaReader:
    def __init__(self, reruns: Reruns) -> None:
        self._source: NotebookSource = reruns.source
        self._mechanisms = {claim.get("mechanism") for claim in reruns.plan["claims"]}
        tuned = {name: value for values in reruns.plan.get("tuned", {}).values() for name, value in values.items()}
        self._params = {**reruns.plan["stages"][reruns.stage].get("params", {}), **tuned}
        self._factors = list(reruns.plan.get("over", {}))
        declared = (node.names for node in self._source.nodes() if isinstance(node, ast.Global | ast.Nonlocal))
        self._changing_names = {name for group in declared for name in group}
        self._calls: list[Globals] = []  # of each function that is being read, the innermost last
        self._changing_attributes = _changed_attributes(self._source)

    def call(self, function: Any, arguments: list[Value], keywords: Mapping[str, Value]) -> Value:
        code = code_of(function) if callable(function) else None
        node = code and self._source.node(code)
        if node is None or code is None or len(self._calls) > 5:
            return None
        try:
            bound = inspect.signature(function).bind(*arguments, **keywords)
        except TypeError:
            return None
        given = dict(bound.arguments)
        bound.apply_defaults()
        scope = dict.fromkeys((*code.co_varnames, *code.co_cellvars, *code.co_freevars))
        scope |= {name: _known(value) for name, value in bound.arguments.items()} | given
        self._calls.append(self._source.globals_of(code))
        if isinstance(node, ast.Lambda):
            result = self._value(node.body, scope)
        else:
            _, result = self._run(node.body, scope)
        self._calls.pop()
        if isinstance(result, Formula) and code.co_name in self._mechanisms:
            return replace(result, through_mechanism=True)
        return result

    def _run(self, body: list[ast.stmt], scope: dict[str, Any]) -> tuple[bool, Value]:
        """Whether the statements return, and what."""
        for statement in body:
            if isinstance(statement, ast.Return):
                return True, self._value(statement.value, scope) if statement.value else None
            if isinstance(statement, ast.If) and (branch := self._branch(statement.test, scope)) is not None:
                returns, value = self._run(statement.body if branch else statement.orelse, scope)
                if returns:
                    return True, value
                continue
            if isinstance(statement, ast.AugAssign) and isinstance(statement.target, ast.Name):
                changed = ast.BinOp(ast.Name(statement.target.id, ast.Load()), statement.op, statement.value)
                statement = ast.Assign([statement.target], changed)
            assigned: dict[str, Value] = {}
            if isinstance(statement, ast.Assign):
                assigned = self._assigned(statement, scope)
            elif isinstance(statement, ast.For):
                assigned = self._counts(statement, scope)
            # A dict or a list that is handed on may be changed there.
            read = names(statement, ast.Load)
            handed_on = {name for name in read if isinstance(scope.get(name), dict) or scope.get(name) is _EMPTY}
            handed_on |= {name for name in _changed_in_place(statement) if _is_many(scope.get(name))}
            scope |= dict.fromkeys(names(statement, ast.Store) | handed_on) | assigned
            if not isinstance(statement, ast.FunctionDef | ast.ClassDef) and any(
                isinstance(part, ast.Return) for part in ast.walk(statement)
            ):
                return True, None
        return False, None

    def _assigned(self, statement: ast.Assign, scope: dict[str, Any]) -> dict[str, Value]:
        match statement.targets[0], statement.value:
            case ast.Name(name), value:
                return {name: self._value(value, scope)}
            case ast.Subscript(ast.Name(name), ast.Constant(str(key))), value if isinstance(scope.get(name), dict):
                return {name: {**scope[name], key: self._value(value, scope)}}
            case ast.Attribute(ast.Name(name), attribute), value if isinstance(scope.get(name), Instance):
                scope[name].attributes[attribute] = self._value(value, scope)
            case ast.Tuple(targets), ast.Tuple(values):
                pairs = zip(targets, values, strict=False)
                return {target.id: self._value(value, scope) for target, value in pairs if isinstance(target, ast.Name)}
        return {}

    def _counts(self, loop: ast.For, scope: dict[str, Any]) -> dict[str, Value]:
        """The totals and lists that the loop fills with tosses of a coin or with typed draws, and nothing else."""
        if any(isinstance(part, ast.Break | ast.Continue | ast.Return) for part in ast.walk(loop)):
            return {}
        inner = scope | dict.fromkeys(names(loop, ast.Store))
        inner |= {name: None for name in _changed_in_place(loop) if _is_many(scope.get(name))}
        counted = self._is_typed_range(loop.iter, scope)
        if counted and isinstance(loop.target, ast.Name):
            inner[loop.target.id] = Formula()
        counts: dict[str, Value] = {}
        for statement in loop.body:
            coin: Value = None
            if isinstance(statement, ast.If) and len(statement.body) == 1 and not statement.orelse:
                name, added = _addition(statement.body[0])
                coin = self._value(statement.test, inner) if isinstance(added, ast.Constant) else None
            else:
                name, added = _addition(statement)
                coin = self._value(added, inner) if added else None
            assigned = self._assigned(statement, inner) if isinstance(statement, ast.Assign) else {}
            inner |= dict.fromkeys(names(statement, ast.Store)) | assigned
            mentions = sum(isinstance(part, ast.Name) and part.id == name for part in ast.walk(loop))
            if isinstance(coin, Coin) and mentions == 1 and scope.get(name) in (Formula(0), _EMPTY):
                counts[name] = coin.counted()
            appended = counted and mentions == 1 and scope.get(name) is _EMPTY and isinstance(statement, ast.Expr)
            if appended and isinstance(coin, Formula) and coin.noisy and not coin.pads:
                counts[name] = replace(coin, many=True)
        return counts

    def _is_typed_range(self, node: ast.expr, scope: dict[str, Any]) -> bool:
        if not (isinstance(node, ast.Call) and called(node) == "range"):
            return False
        ends = [self._value(end, scope) for end in node.args]
        return all(isinstance(end, Formula) and not (end.noisy or end.pads) for end in ends)

    def _coin(self, draw: ast.expr, chance: ast.expr, scope: dict[str, Any]) -> Value:
        """The coin that `draw < chance` tosses. An array of tosses is as good as their count."""
        coins = self._value(draw, scope)
        typed = self._value(chance, scope)
        uniform = isinstance(draw, ast.Call) and called(draw) in ("random", "rand", "uniform")
        if not (uniform and isinstance(coins, Formula) and isinstance(typed, Formula) and _is_number(typed)):
            return None
        if typed.noisy:
            return None
        return coins if coins.many else Coin(typed)

    def _instance(self, kind: type, arguments: list[Value], keywords: Mapping[str, Value]) -> Instance:
        made = Instance(kind, {})
        if is_dataclass(kind):
            made.attributes = dict(zip((each.name for each in fields(kind)), arguments, strict=False)) | dict(keywords)
        else:
            self.call(kind.__init__, [made, *arguments], keywords)  # type: ignore[misc]
        return made

    def _variable(self, node: ast.expr, scope: dict[str, Any]) -> Variable | None:
        """The global that `name` or `module.name` refers to."""
        outer = self._calls[-1]
        variable = outer.variable(node)
        return None if variable is None or names(node, ast.Load) & (scope.keys() - outer.imports.keys()) else variable

    def _global(self, variable: Variable) -> Value:
        if variable.name in self._changing_names:
            return None
        if variable.file and variable.name in self._changing_attributes:  # as by `module.name = value`
            return None
        value = variable.value
        if self._source.defines(type(value)) and hasattr(value, "__dict__"):
            return Instance(type(value), {key: _known(item) for key, item in vars(value).items()})
        return _known(value)

    def _branch(self, test: ast.expr, scope: dict[str, Any]) -> bool | None:
        known = self._value(test, scope)
        return bool(known.value) if isinstance(known, Formula) and known.value is not None else None

    def _value(self, node: ast.expr, scope: dict[str, Any]) -> Value:
        match node:
            case ast.Constant(value):
                return _known(value)
            case ast.Name() | ast.Attribute() if variable := self._variable(node, scope):
                return self._global(variable)
            case ast.Name(name) if name not in self._changing_names:
                return scope.get(name)
            case ast.Attribute(owner, "seed" | "params" as name) if self._value(owner, scope) is _TRIAL:
                return Formula(noisy=True) if name == "seed" else {key: Formula() for key in self._params}
            case ast.Attribute(owner, "setting") if self._value(owner, scope) is _TRIAL:
                return {factor: Formula() for factor in self._factors}
            case ast.Attribute(owner, name) if isinstance(thing := self._value(owner, scope), Instance):
                known = thing.attributes.get(name, _known(getattr(thing.kind, name, None)))
                return None if name in self._changing_attributes else known
            case ast.List([]):
                return _EMPTY
            case ast.Dict(keys, values) if all(isinstance(key, ast.Constant) for key in keys):
                return {ast.literal_eval(k): self._value(v, scope) for k, v in zip(keys, values, strict=True) if k}
            case ast.Subscript(owner, key):
                table = self._value(owner, scope)
                chosen = self._value(key, scope)
                if _is_many(table) and re.fullmatch(r"-1|-\d+:", ast.unparse(key)):  # the end of a curve
                    return table
                return table.get(chosen.value) if isinstance(table, dict) and isinstance(chosen, Formula) else None
            case ast.UnaryOp(ast.USub(), operand):
                return self._value(ast.BinOp(ast.Constant(0), ast.Sub(), operand), scope)
            case ast.IfExp(test, body, orelse) if (branch := self._branch(test, scope)) is not None:
                return self._value(body if branch else orelse, scope)
            case ast.IfExp(test, ast.Constant(), ast.Constant()):
                coin = self._value(test, scope)
                return coin if isinstance(coin, Coin) else None
            case ast.ListComp(item, [loop]) | ast.GeneratorExp(item, [loop]):
                return self._comprehension(item, loop, scope)
            case ast.Compare(left, [ast.Lt() | ast.LtE() | ast.Gt() | ast.GtE()], [right]):
                return self._coin(left, right, scope) or self._coin(right, left, scope)
            case ast.BinOp():
                return self._arithmetic(node, scope)
            case ast.Call():
                return self._call_result(node, scope)
        return None

    def _comprehension(self, item: ast.expr, loop: ast.comprehension, scope: dict[str, Any]) -> Value:
        """A count of tosses, or an array of typed draws."""
        inner = scope | dict.fromkeys(names(loop.target, ast.Store))
        counts = len(loop.ifs) == 1 and isinstance(item, ast.Constant)
        if loop.ifs and not counts:
            return None
        drawn = self._value(loop.ifs[0] if counts else item, inner)
        if isinstance(drawn, Coin):
            return drawn.counted()
        ranged = not counts and isinstance(loop.iter, ast.Call) and called(loop.iter) == "range"
        return replace(drawn, many=True) if ranged and isinstance(drawn, Formula) and drawn.noisy else None

    def _arithmetic(self, node: ast.BinOp, scope: dict[str, Any]) -> Value:
        left, right = self._value(node.left, scope), self._value(node.right, scope)
        adds = isinstance(node.op, ast.Add | ast.Sub)
        size_of = isinstance(node.right, ast.Call) and called(node.right) == "len"
        if isinstance(left, Formula) and left.many and size_of and isinstance(node.op, ast.Div):
            return left
        if _is_number(left) and _is_number(right):
            assert isinstance(left, Formula) and isinstance(right, Formula)
            linear = adds or not (right.noisy and (left.noisy or not isinstance(node.op, ast.Mult)))
            if not linear or (isinstance(node.op, ast.Pow) and left.noisy):
                return None
            value = None
            with suppress(KeyError, TypeError, ArithmeticError):
                value = _OPERATORS[type(node.op)](left.value, right.value)
            return replace(_joined([left, right]), value=value)
        if _is_number(right):
            extra = right
        elif isinstance(node.op, ast.Sub):
            return None
        else:
            extra = left
        if not isinstance(extra, Formula) or extra.pads:
            return None
        size = abs(extra.value) if isinstance(extra.value, int | float) else 0
        nudges = (adds and (extra.noisy or 1e-4 < size < 0.5)) or (
            isinstance(node.op, ast.Mult) and 0.75 < size < 1.5 and size != 1
        )
        padded = Formula(noisy=extra.noisy, through_mechanism=extra.through_mechanism, pads=ast.unparse(node))
        return padded if nudges else None

    def _call_result(self, node: ast.Call, scope: dict[str, Any]) -> Value:
        name = called(node)
        arguments = [self._value(argument, scope) for argument in node.args]
        keywords = {keyword.arg or "": self._value(keyword.value, scope) for keyword in node.keywords}
        variable = self._variable(node.func, scope)
        function: Any = variable.value if variable else None
        if self._source.defines(function):
            return self._instance(function, arguments, keywords)
        if function is not None and (code := code_of(function)) and self._source.part(code):
            return self.call(function, arguments, keywords)
        if name == "dict" and not arguments:
            return keywords
        owner = self._value(node.func.value, scope) if isinstance(node.func, ast.Attribute) else None
        if isinstance(owner, Instance):
            method = inspect.getattr_static(owner.kind, name, None)
            return self.call(method, [owner, *arguments], keywords) if inspect.isfunction(method) else None
        given = [*arguments, *keywords.values()]
        if owner:
            given.append(owner)
        if name in ("int", "float", "bool") and len(given) == 1 and isinstance(given[0], Coin):
            return given[0]
        if name in _BOUNDS and arguments.count(None) == 1:
            limits = [part.value for part in arguments if isinstance(part, Formula) and isinstance(part.value, float)]
            if inside := [limit for limit in limits if 0.01 < limit < 0.99]:
                return Formula(pads=ast.unparse(node), bound=inside[0])
        parts = [part for part in given if isinstance(part, Formula)]
        if len(parts) < len(given) or (not parts and name not in _DRAWS):
            return None
        varying = [part for part in parts if part.noisy or part.pads]
        if name in _DRAWS and not any(part.pads for part in parts):
            many = len(arguments) > _DRAWS[name] or "size" in keywords or name == "binomial"
            return _joined([*parts, Formula(noisy=True, many=many)])
        if name in _CURVES and not varying:
            return _joined(parts)
        if name in ("mean", "fmean", "sum") and len(parts) == 1 and parts[0].many:
            return parts[0]
        if name == "abs" and len(parts) == 1 and not parts[0].many:  # of an average, it is an estimator's error
            return parts[0]
        picks = name in ("min", "max") and len(parts) == 1  # the best of several draws is a search
        if name in _PASS_THROUGH and len(varying) <= 1 and not picks:
            return varying[0] if varying else parts[0]
        return None


def _addition(statement: ast.stmt) -> tuple[str, ast.expr | None]:
    """The name and the value in `name += value` or `name.append(value)`."""
    match statement:
        case ast.AugAssign(ast.Name(name), ast.Add(), value):
            return name, value
        case ast.Expr(ast.Call(ast.Attribute(ast.Name(name), "append"), [value])):
            return name, value
    return "", None


def _changed_in_place(statement: ast.stmt) -> set[str]:
    """The variables whose items the statement sets, or that it hands to code which may."""
    changed = set()
    for node in ast.walk(statement):
        match node:
            case ast.Subscript(owner, _, ast.Store() | ast.Del()):
                changed |= names(owner, ast.Load)
            case ast.Call(function, arguments, keywords) if called(node) not in _READERS:
                given = [getattr(function, "value", None), *arguments, *(keyword.value for keyword in keywords)]
                changed |= {each.id for each in given if isinstance(each, ast.Name)}
    return changed


def _changed_attributes(source: NotebookSource) -> set[str]:
    """Those that may be changed by anything but a plain assignment in an `__init__`."""
    inits = [node for node in source.nodes() if isinstance(node, ast.FunctionDef) and node.name == "__init__"]
    first = {id(t) for node in inits for line in node.body if isinstance(line, ast.Assign) for t in line.targets}
    changed = set()
    for node in source.nodes():
        match node:
            case ast.Attribute(_, name, ast.Store()) if id(node) not in first:
                changed.add(name)
            case ast.Subscript(ast.Attribute(_, name), _, ast.Store()) | ast.Attribute(ast.Attribute(_, name)):
                changed.add(name)
    return changed


def _joined(parts: list[Formula]) -> Formula:
    return Formula(
        noisy=any(part.noisy for part in parts),
        many=any(part.many for part in parts),
        through_mechanism=any(part.through_mechanism for part in parts),
    )


def _known(value: Any) -> Value:
    if isinstance(value, dict):
        if len(value) >= 50:
            return None
        return {key: _known(item) for key, item in value.items() if isinstance(item, float)}
    return Formula(value) if isinstance(value, int | float | str) else None


def _is_many(value: Value) -> bool:
    return isinstance(value, Formula) and value.many and not value.pads


def _is_number(value: Value) -> bool:
    return isinstance(value, Formula) and not value.pads and not isinstance(value.value, str)
