"""The experiment's cells as the kernel ran them, so that an observation can name its cell and line."""

import ast
import inspect
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from types import CodeType, FrameType
from typing import Any, NamedTuple

Function = ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda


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
        self._shell = _shell()
        history = self._shell.history_manager.input_hist_parsed[first:-1] if self._shell else []
        for index, text in enumerate(history):
            number = numbers[index] if len(numbers) == len(history) else index + 1
            with suppress(SyntaxError):
                self.trees[number] = ast.parse(text)
                self._numbers[first + index] = number

    def cell(self, code: CodeType) -> int | None:
        named = self._shell and self._shell.compile.format_code_name(code.co_filename)  # such as "Cell", "In[3]"
        return self._numbers.get(int(named[1][3:-1])) if named else None

    def place(self, function: Callable[..., Any]) -> CodePlace:
        code = code_of(function)
        return CodePlace(self.cell(code), code.co_firstlineno) if code else CodePlace(None, 0)

    def at(self, frame: FrameType) -> CodePlace:
        return CodePlace(self.cell(frame.f_code), frame.f_lineno)

    def node(self, code: CodeType) -> Function | None:
        """The definition that was compiled to this code, if just one fits."""
        tree = self.trees.get(self.cell(code) or 0)
        found = [
            node
            for node in (ast.walk(tree) if tree else ())
            if isinstance(node, Function)
            and getattr(node, "name", "<lambda>") == code.co_name
            and min(part.lineno for part in (node, *getattr(node, "decorator_list", ()))) == code.co_firstlineno
        ]
        return found[0] if len(found) == 1 else None

    def nodes(self) -> Iterator[ast.AST]:
        for tree in self.trees.values():
            yield from ast.walk(tree)


def code_of(function: Callable[..., Any]) -> CodeType | None:
    return getattr(inspect.unwrap(function), "__code__", None)


def called(call: ast.Call) -> str:
    """The last part of the name that is called."""
    return call.func.attr if isinstance(call.func, ast.Attribute) else getattr(call.func, "id", "")


def names(node: ast.AST, context: type[ast.expr_context]) -> set[str]:
    return {part.id for part in ast.walk(node) if isinstance(part, ast.Name) and isinstance(part.ctx, context)}
