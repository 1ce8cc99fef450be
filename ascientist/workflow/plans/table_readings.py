"""Where a researcher's notebook reads the file of its design's table, sealed rows and all."""

import ast
from collections.abc import Iterable, Iterator
from pathlib import Path

from ascientist.errors import InputError
from ascientist.experiments.notebooks.authored import statements_of
from ascientist.experiments.notebooks.folders import spelt_out
from ascientist.lab.datasets import name_of
from ascientist.lab.tables.formats import FORMATS, ending_of
from ascientist.records.plans.plan import Plan
from ascientist.records.runs.versions import Cell
from ascientist.text import one_line

_WRITERS = ("add_data", "to_csv", "to_parquet", "to_excel", "to_json", "to_stata", "savetxt")


def check_leaves_the_data(plan: Plan, code: Iterable[Cell], where: str) -> None:
    """The sandbox has no file of the design's table, so this would fail there, and only there."""
    for cell in code:
        for line, text in spelt_out(cell.source):
            if _table_at(plan, text):
                written = one_line(cell.source.split("\n")[line - 1])[:100]
                raise InputError(
                    f"In {where}, `{written}` reads the design's table, part of which is sealed. A condition gets its "
                    "rows from the trial, and study.open_rows() gives you some to look at. To read the whole file all "
                    "the same, start that cell with %%scratch."
                )


def tables_read(plan: Plan, sources: Iterable[str]) -> list[str]:
    """The design's tables whose file the code names, other than to write it or add it to the study."""
    tables = set()
    for source in sources:
        nodes = [node for statement in statements_of(source) for node in ast.walk(statement)]
        written = {part for node in nodes for path in _written_path(node) for part in ast.walk(path)}
        for node in nodes:
            if isinstance(node, ast.Constant) and isinstance(node.value, str) and node not in written:
                tables.add(_table_at(plan, node.value))
    return sorted(filter(None, tables))


def _written_path(node: ast.AST) -> Iterator[ast.expr]:
    match node:
        case ast.Call(ast.Attribute(path, "write_text" | "write_bytes")):
            yield path
        case ast.Call(ast.Attribute(_, name), [path, *_]) if name in _WRITERS:
            yield path
        case ast.Call(ast.Name("open"), [path, ast.Constant("w" | "wb"), *_]):
            yield path


def _table_at(plan: Plan, text: str) -> str | None:
    """The design's table that has the name of the file at this path."""
    if "\n" in text or ending_of(Path(text)) not in FORMATS:
        return None
    name = name_of(Path(text), folder=False)
    return next((table for table in plan.design.tables if name in (table, name_of(Path(table), folder=False))), None)
