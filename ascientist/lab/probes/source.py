"""The experiment's cells as the kernel ran them, so that an observation can name its cell and line."""

import ast
import inspect
import re
import warnings
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from itertools import chain, takewhile
from types import CodeType, FrameType
from typing import Any, NamedTuple

Function = ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda
_READ_MAGICS = ("time", "capture")  # each runs its cell as Python, in the notebook's namespace


class CodePlace(NamedTuple):
    cell: int | None
    line: int

    def __str__(self) -> str:
        return f"cell {self.cell}, line {self.line}" if self.cell else f"line {self.line}"


def _shell() -> Any:
    from IPython.core.getipython import get_ipython

    return get_ipython()


def cells_run() -> int:
    """How many cells the kernel has been given, the running one included."""
    shell = _shell()
    return len(shell.history_manager.input_hist_parsed) if shell else 0


class NotebookSource:
    """The cells' syntax trees. Outside IPython there are no cells, and the probes that read them see nothing."""

    def __init__(self, namespace: dict[str, Any], first: int, numbers: Sequence[int]) -> None:
        self.namespace = namespace
        self.trees: dict[int, ast.Module] = {}
        self._numbers: dict[int, int] = {}
        self._hidden_lines: dict[int, int] = {}  # cell: the lines above the code that its magics ran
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
        self.trees[number] = tree
        if not hidden:
            self._numbers[count] = number
            return
        # A magic compiles its cell under a name that leads to no cell, or to the next one.
        self._hidden_lines[number] = hidden
        with self._shell.compile.extra_flags(ast.PyCF_ALLOW_TOP_LEVEL_AWAIT), warnings.catch_warnings(action="ignore"):
            compiled = self._shell.compile(tree, "<cell>", "exec")
        self._under_magics |= {_traits(code): number for code in _inner_codes(compiled)}

    @property
    def in_a_notebook(self) -> bool:
        return bool(self.trees or self._unread)

    def cell(self, code: CodeType) -> int | None:
        if id(code) not in self._cells:
            cell = self._under_magics.get(_traits(code)) if self._under_magics else None
            named = self._shell and self._shell.compile.format_code_name(code.co_filename)  # such as "Cell", "In[3]"
            self._cells[id(code)] = code, cell or (self._numbers.get(int(named[1][3:-1])) if named else None)
        return self._cells[id(code)][1]

    def unread_cell(self, code: CodeType) -> int | None:
        """The cell that defines this function, if it is one that could not be read."""
        definition = re.compile(rf"\bdef\s+{re.escape(code.co_name)}\b")
        found = [number for number, text in self._unread.items() if definition.search(text)]
        return found[-1] if found and not self.cell(code) else None

    def line(self, cell: int | None, line: int) -> CodePlace:
        """The place of a line that a syntax tree or a frame names."""
        return CodePlace(cell, line + self._hidden_lines.get(cell or 0, 0))

    def place(self, function: Callable[..., Any]) -> CodePlace:
        code = code_of(function)
        return self.line(self.cell(code), code.co_firstlineno) if code else CodePlace(None, 0)

    def at(self, frame: FrameType) -> CodePlace:
        return self.line(self.cell(frame.f_code), frame.f_lineno)

    def node(self, code: CodeType) -> Function | None:
        """The definition that was compiled to this code, if just one fits."""
        found = [
            node
            for node in self.nodes_by_cell.get(self.cell(code) or 0, ())
            if isinstance(node, Function)
            and getattr(node, "name", "<lambda>") == code.co_name
            and min(part.lineno for part in (node, *getattr(node, "decorator_list", ()))) == code.co_firstlineno
        ]
        return found[0] if len(found) == 1 else None

    @cached_property
    def nodes_by_cell(self) -> dict[int, list[ast.AST]]:
        return {cell: list(ast.walk(tree)) for cell, tree in self.trees.items()}

    def nodes(self) -> Iterator[ast.AST]:
        return chain.from_iterable(self.nodes_by_cell.values())


def _cell_magic(tree: ast.Module) -> tuple[str, str] | None:
    """The name and the body, where the cell is IPython's translation of a cell magic."""
    match tree.body:
        case [ast.Expr(ast.Call(ast.Attribute(_, "run_cell_magic"), [ast.Constant(name), _, ast.Constant(body)]))]:
            return str(name), str(body)
    return None


def _inner_codes(code: CodeType) -> Iterator[CodeType]:
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield constant
            yield from _inner_codes(constant)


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
