"""What a name in the experiment's code refers to: a variable of the notebook, or of one of its own modules."""

import ast
import dis
import sys
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import lru_cache
from importlib.util import resolve_name
from types import CodeType, ModuleType
from typing import Any

from ascientist.lab import carried

Namespace = dict[str, Any]


@dataclass(frozen=True, order=True)
class Variable:
    name: str
    file: str  # of its module. Empty for the notebook
    namespace: Namespace = field(compare=False, repr=False)

    @classmethod
    def of(cls, namespace: Namespace, name: str) -> "Variable":
        folder = namespace["__name__"] if "__path__" in namespace else ""  # of a package with no __init__.py
        return cls(name, carried.path_of(namespace.get("__file__")) or folder, namespace)

    @property
    def value(self) -> Any:
        return self.namespace.get(self.name)

    @property
    def identity(self) -> tuple[str, int]:
        """Is the same in each namespace that has imported it."""
        return self.name, id(self.value)


def of_own_module(thing: object) -> Namespace | None:
    """The variables of a module that came with the experiment. None for anything else."""
    return vars(thing) if isinstance(thing, ModuleType) and carried.is_carried(thing) else None


def imported(statement: ast.AST, namespace: Namespace) -> Iterator[tuple[str, Variable]]:
    """Yields each name that an import takes from the experiment's own modules, with the variable that it copies."""
    if isinstance(statement, ast.Import):
        for alias in statement.names:
            name = alias.name if alias.asname else alias.name.partition(".")[0]
            if of_own_module(sys.modules.get(name)):
                yield alias.asname or name, Variable(name, "", sys.modules)
    elif isinstance(statement, ast.ImportFrom):
        origin = None
        with suppress(ImportError):  # a relative import outside a package
            name = resolve_name("." * statement.level + (statement.module or ""), namespace.get("__package__"))
            origin = of_own_module(sys.modules.get(name))
        if origin is None:
            return
        for alias in statement.names:
            for name in list(origin) if alias.name == "*" else [alias.name]:
                yield alias.asname or name, Variable.of(origin, name)


class Globals:
    """The variables outside a function that it can name: its namespace's, and those that it imports for itself."""

    def __init__(self, namespace: Namespace, function: ast.AST | None = None) -> None:
        self.namespace = namespace
        statements = ast.walk(function) if function else ()
        self.imports: Mapping[str, Variable] = dict(pair for node in statements for pair in imported(node, namespace))

    def variable(self, node: ast.AST) -> Variable | None:
        """What `name` or `module.name` refers to. The caller knows which names are local."""
        if isinstance(node, ast.Name):
            return self.imports.get(node.id) or Variable.of(self.namespace, node.id)
        if isinstance(node, ast.Attribute) and (module := of_own_module(self.value(node.value))):
            return Variable.of(module, node.attr)
        return None

    def value(self, node: ast.AST) -> Any:
        variable = self.variable(node)
        return variable.value if variable else None

    def named(self, tree: ast.AST, context: type[ast.expr_context]) -> set[Variable]:
        """The variables that a statement outside any function reads, or writes."""
        nodes = (node for node in ast.walk(tree) if isinstance(getattr(node, "ctx", None), context))
        return {variable for node in nodes if (variable := self.variable(node))}

    def read_by(self, code: CodeType) -> set[Variable]:
        found = {Variable.of(self.namespace, name) for name in _globals_read(code)} | set(self.imports.values())
        return with_attributes(found, code.co_names)


def with_attributes(variables: Iterable[Variable], names: Iterable[str]) -> set[Variable]:
    """Adds, for each of the experiment's modules among the variables, those of its own that have these names."""
    found = set(variables)
    waiting = list(found)
    while waiting:
        if module := of_own_module(waiting.pop().value):
            more = {Variable.of(module, name) for name in names if name in module} - found
            found |= more
            waiting += more
    return found


def values_of(variables: Iterable[Variable]) -> list[Any]:
    """Their values, in the same order. One that was imported into several namespaces is given once."""
    return list({each.identity: each.value for each in variables}.values())


@lru_cache(maxsize=1000)
def _globals_read(code: CodeType) -> frozenset[str]:
    return frozenset(op.argval for op in dis.get_instructions(code) if op.opname == "LOAD_GLOBAL")
