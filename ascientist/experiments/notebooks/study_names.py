"""Follows which of a notebook's names come from a study. A sandbox has no study, and so none of their values."""

import ast
import re
import symtable
from collections.abc import Iterator

from ascientist.errors import InputError

_OF_THE_HOST = ("Study", "analyse", "ui")
_Definition = ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef


class StudyNames:
    def __init__(self, where: str) -> None:
        self._where = where
        self._names: set[str] = set()
        self._imported: set[str] = set()
        self._read_by: dict[str, set[str]] = {}  # each function that is kept, with the notebook's names that it reads

    def part_to_keep(self, statement: ast.stmt) -> ast.stmt | None:
        """To be called on each statement in turn."""
        if isinstance(statement, ast.ImportFrom) and re.fullmatch(r"ascientist(\.ui.*)?", statement.module or ""):
            is_top = statement.module == "ascientist"
            own = [each for each in statement.names if is_top and each.name not in _OF_THE_HOST]
            self._names |= {each.asname or each.name for each in statement.names if each not in own}
            if own == statement.names:
                return statement
            return ast.ImportFrom(statement.module, own, 0) if own else None
        read, bound = _read_and_bound(statement)
        attributes = {ast.unparse(node) for node in ast.walk(statement) if isinstance(node, ast.Attribute)}
        used = (read & self._names) | (attributes & {f"ascientist.{name}" for name in _OF_THE_HOST})
        if not used:
            self._names -= bound
            if isinstance(statement, ast.Import | ast.ImportFrom):
                self._imported |= bound
            elif isinstance(statement, _Definition):
                self._read_by[statement.name] = read
            return statement
        if isinstance(statement, _Definition) and statement.decorator_list:
            raise self._unknown_there(statement.name, used)
        changed = set() if isinstance(statement, _Definition) else _changed(statement) & read
        self._names |= bound | (changed - self._imported)
        return None

    def check_functions(self) -> None:
        """At the end: a function reads a name when it is called, and so sees what came after it too."""
        for function, read in self._read_by.items():
            if function not in self._names and (used := read & self._names):
                raise self._unknown_there(function, used)

    def _unknown_there(self, function: str, used: set[str]) -> InputError:
        return InputError(
            f"In {self._where}, `{function}` uses `{min(used)}`, whose value comes from a study, and a sandbox has "
            "none. Compute it from what the trial is given, or write the value out. If another cell only looks at "
            "it, start that cell with %%scratch."
        )


def _changed(statement: ast.stmt) -> set[str]:
    """The names whose items or attributes it sets, or whose method it calls for the effect."""
    targets: list[ast.expr] = []
    for node in ast.walk(statement):
        if isinstance(node, ast.Subscript | ast.Attribute) and not isinstance(node.ctx, ast.Load):
            targets.append(node)
        elif isinstance(node, ast.Call) and isinstance(node.func, ast.Attribute):
            targets.append(node.func)
    names = set()
    for target in targets:
        while isinstance(target, ast.Subscript | ast.Attribute):
            target = target.value
        if isinstance(target, ast.Name):
            names.add(target.id)
    return names


def _read_and_bound(statement: ast.stmt) -> tuple[set[str], set[str]]:
    """The notebook's names that it reads, and those that it binds. A function's own variables are neither."""
    try:
        table = symtable.symtable(ast.unparse(statement), "<cell>", "exec")
    except SyntaxError:
        return set(), set()
    symbols = table.get_symbols()
    read = {each.get_name() for each in symbols if each.is_referenced()} | set(_globals_in(table))
    if isinstance(statement, ast.AugAssign) and isinstance(statement.target, ast.Name):
        read.add(statement.target.id)
    return read, {each.get_name() for each in symbols if each.is_assigned() or each.is_imported()}


def _globals_in(table: symtable.SymbolTable) -> Iterator[str]:
    for inner in table.get_children():
        yield from (each.get_name() for each in inner.get_symbols() if each.is_global() and each.is_referenced())
        yield from _globals_in(inner)
