"""The experiment's cells and modules as the kernel ran them, so that an observation can name its place."""

import ast
import inspect
import re
import sys
import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, takewhile
from types import CodeType, FrameType, ModuleType
from typing import Any, NamedTuple

from ascientist.lab import carried
from ascientist.lab.probes.modules import nodes_in_use, read_module
from ascientist.lab.probes.variables import Globals, Namespace, Variable

Function = ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda
Part = int | str  # of the experiment's code: a cell's number, or a module's path from the notebook
_READ_MAGICS = ("time", "capture")  # each runs its cell as Python, in the notebook's namespace


class CodePlace(NamedTuple):
    part: Part | None
    line: int

    @property
    def cell(self) -> int | None:
        return self.part if isinstance(self.part, int) else None

    @property
    def file(self) -> str:
        return self.part if isinstance(self.part, str) else ""

    def order(self) -> tuple[str, int, int]:
        """Sorts the cells first."""
        return self.file, self.cell or 0, self.line

    def __str__(self) -> str:
        if self.file:
            return f"{self.file}, line {self.line}"
        return f"cell {self.cell}, line {self.line}" if self.cell else f"line {self.line}"


def _shell() -> Any:
    from IPython.core.getipython import get_ipython

    return get_ipython()


def cells_run() -> int:
    """How many cells the kernel has been given, the running one included."""
    shell = _shell()
    return len(shell.history_manager.input_hist_parsed) if shell else 0


class NotebookSource:
    """The syntax trees of the cells, and of the experiment's own modules that have been loaded.

    Outside IPython there are no cells, and the probes that read them see nothing.
    """

    def __init__(self, namespace: dict[str, Any], first: int, numbers: Sequence[int]) -> None:
        self.namespace = namespace
        self.unread_modules: set[str] = set()
        self._cell_trees: dict[int, ast.Module] = {}
        self._module_trees: dict[str, ast.Module] = {}
        self._modules: dict[int, tuple[str, Namespace]] = {}  # by the namespace's id
        self._loaded = 0  # the size of sys.modules when it was last looked through
        self._nodes: dict[Part, list[ast.AST]] = {}
        self._globals: dict[int, tuple[CodeType, Globals]] = {}
        self._numbers: dict[int, int] = {}
        self._hidden_lines: dict[Part, int] = {}  # cell: the lines above the code that its magics ran
        self._under_magics: dict[tuple[Any, ...], int] = {}  # a function's traits: its cell
        self._unread: dict[int, str] = {}  # cell: its text
        self._cells: dict[int, tuple[CodeType, int | None]] = {}  # by the code's id, since hashing code is slow
        self._shell = _shell()
        history = self._shell.history_manager.input_hist_parsed[first:-1] if self._shell else []
        for index, text in enumerate(history):
            number = numbers[index] if len(numbers) == len(history) else index + 1
            try:
                self._read(number, first + index, text)
            except (SyntaxError, ValueError, RecursionError):
                self._unread[number] = text
        self.read_new_modules()

    def _read(self, number: int, count: int, text: str) -> None:
        tree = ast.parse(text)
        hidden = 0
        while magic := _cell_magic(tree):
            name, body = magic
            if name not in _READ_MAGICS:
                self._unread[number] = body
                return
            hidden += 1 + len(list(takewhile(lambda line: not line.strip(), body.splitlines())))
            tree = ast.parse(self._shell.transform_cell(body))
        self._cell_trees[number] = tree
        if not hidden:
            self._numbers[count] = number
            return
        # A magic compiles its cell under a name that leads to no cell, or to the next one.
        self._hidden_lines[number] = hidden
        with self._shell.compile.extra_flags(ast.PyCF_ALLOW_TOP_LEVEL_AWAIT), warnings.catch_warnings(action="ignore"):
            compiled = self._shell.compile(tree, "<cell>", "exec")
        self._under_magics |= {_traits(code): number for code in inner_codes(compiled)}

    def read_new_modules(self) -> None:
        """A condition may import a module only when it runs."""
        if carried.modules() and self._loaded != len(sys.modules):
            self._loaded = len(sys.modules)
            for module in list(sys.modules.values()):
                if isinstance(module, ModuleType) and carried.is_carried(module):
                    self.adopt(vars(module))

    def adopt(self, namespace: Namespace) -> bool:
        """Whether these globals are the experiment's own. A module's source is read when it is first met."""
        if self.owns(namespace):
            return True
        path = carried.path_of(namespace.get("__file__"))
        if not path:
            return False
        self._modules[id(namespace)] = path, namespace
        self._globals.clear()  # which may import it
        if path not in self._module_trees:
            if tree := read_module(namespace["__file__"], namespace.get("__name__")):
                self._module_trees[path] = tree
            else:
                self.unread_modules.add(path)
        return True

    def owns(self, namespace: Namespace) -> bool:
        return namespace is self.namespace or id(namespace) in self._modules

    def defines(self, kind: object) -> bool:
        """Whether it is one of the experiment's classes."""
        return isinstance(kind, type) and any(kind.__module__ == space.get("__name__") for space in self.namespaces)

    @property
    def namespaces(self) -> list[Namespace]:
        return [self.namespace, *(namespace for _, namespace in self._modules.values())]

    def namespace_of(self, part: Part | None) -> Namespace:
        return next((space for path, space in reversed(self._modules.values()) if path == part), self.namespace)

    def globals_of(self, code: CodeType) -> Globals:
        if id(code) not in self._globals:
            self._globals[id(code)] = code, Globals(self.namespace_of(self.part(code)), self.node(code))
        return self._globals[id(code)][1]

    def variables_read(self, codes: Iterable[CodeType]) -> set[Variable]:
        return {variable for code in codes for variable in self.globals_of(code).read_by(code)}

    @property
    def trees(self) -> dict[Part, ast.Module]:
        """The modules come first, each after those that it imports, as their statements run before the cells'."""
        return dict(chain(self._module_trees.items(), self._cell_trees.items()))

    @property
    def in_a_notebook(self) -> bool:
        return bool(self._cell_trees or self._unread)

    def part(self, code: CodeType) -> Part | None:
        """Where the code was written, if that is in the experiment."""
        return carried.path_of(code.co_filename) or self._cell(code)

    def _cell(self, code: CodeType) -> int | None:
        if id(code) not in self._cells:
            cell = self._under_magics.get(_traits(code)) if self._under_magics else None
            named = self._shell and self._shell.compile.format_code_name(code.co_filename)  # such as "Cell", "In[3]"
            self._cells[id(code)] = code, cell or (self._numbers.get(int(named[1][3:-1])) if named else None)
        return self._cells[id(code)][1]

    def unread_cell(self, code: CodeType) -> int | None:
        """The cell that defines this function, if it is one that could not be read."""
        definition = re.compile(rf"\bdef\s+{re.escape(code.co_name)}\b")
        found = [number for number, text in self._unread.items() if definition.search(text)]
        return found[-1] if found and not self.part(code) else None

    def line(self, part: Part | None, line: int) -> CodePlace:
        """The place of a line that a syntax tree or a frame names."""
        return CodePlace(part, line + self._hidden_lines.get(part or 0, 0))

    def place(self, function: Callable[..., Any]) -> CodePlace:
        code = code_of(function)
        return self.line(self.part(code), code.co_firstlineno) if code else CodePlace(None, 0)

    def at(self, frame: FrameType) -> CodePlace:
        return self.line(self.part(frame.f_code), frame.f_lineno)

    def node(self, code: CodeType) -> Function | None:
        """The definition that was compiled to this code, if just one fits."""
        found = [
            node
            for node in self.nodes_by_part.get(self.part(code) or 0, ())
            if isinstance(node, Function)
            and getattr(node, "name", "<lambda>") == code.co_name
            and min(part.lineno for part in (node, *getattr(node, "decorator_list", ()))) == code.co_firstlineno
        ]
        return found[0] if len(found) == 1 else None

    @property
    def nodes_by_part(self) -> dict[Part, list[ast.AST]]:
        if len(self._nodes) < len(self._cell_trees) + len(self._module_trees):
            self._nodes = {part: self._nodes.get(part) or list(ast.walk(tree)) for part, tree in self.trees.items()}
        return self._nodes

    def nodes(self) -> Iterator[ast.AST]:
        return chain.from_iterable(self.nodes_by_part.values())

    def nodes_in_use(self, conditions: Iterable[str]) -> list[ast.AST]:
        """Leaves out those of the modules' functions and classes to which neither a cell nor a condition leads."""
        return nodes_in_use(self._cell_trees.values(), self._module_trees.values(), conditions)


def _cell_magic(tree: ast.Module) -> tuple[str, str] | None:
    """The name and the body, where the cell is IPython's translation of a cell magic."""
    match tree.body:
        case [ast.Expr(ast.Call(ast.Attribute(_, "run_cell_magic"), [ast.Constant(name), _, ast.Constant(body)]))]:
            return str(name), str(body)
    return None


def inner_codes(code: CodeType) -> Iterator[CodeType]:
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield constant
            yield from inner_codes(constant)


def _traits(code: CodeType) -> tuple[Any, ...]:
    """What a function's code has in common with another compilation of the same source."""
    constants = frozenset(constant for constant in code.co_consts if isinstance(constant, int | float | str))
    return code.co_qualname, code.co_firstlineno, code.co_names, code.co_varnames, constants


def code_of(function: Callable[..., Any]) -> CodeType | None:
    return getattr(inspect.unwrap(function), "__code__", None)


def called(call: ast.Call) -> str:
    """The last part of the name that is called."""
    return call.func.attr if isinstance(call.func, ast.Attribute) else getattr(call.func, "id", "")


def names(node: ast.AST, context: type[ast.expr_context]) -> set[str]:
    return {part.id for part in ast.walk(node) if isinstance(part, ast.Name) and isinstance(part.ctx, context)}
