"""Moves an experiment's code out of its cells and into a module, mechanically, for the audit's benchmark."""

import ast
import re

from ascientist.experiments.notebooks.cells import parse_cells

MODULE = "helpers"
WAYS = {
    "helpers": "all but the conditions, which use `from helpers import name`",
    "qualified": "the same, with `import helpers` and `helpers.name`",
    "all": "the conditions too",
}


def moved(cells, way):
    """Returns the cells that are left, and the text of the module."""
    code = "\n".join(cell.source for cell in cells if cell.kind == "code")
    statements = ast.parse(re.sub(r"(?m)^(# )?%%.*", "", code)).body
    if way == "all":
        return parse_cells(f"import {MODULE}"), text_of(statements)
    imports = [each for each in statements if isinstance(each, ast.Import | ast.ImportFrom)]
    staying = needing_a_condition(statements)
    leaving = [each for each in statements if each not in staying]
    names = {name for each in leaving if each not in imports for name in defined(each)}
    if way == "qualified":
        staying = [Qualifier(names - local_names(each)).visit(each) for each in staying]
    link = f"from {MODULE} import {', '.join(sorted(names))}" if way == "helpers" and names else f"import {MODULE}"
    return parse_cells(f"{text_of(imports)}{link}\n# %%\n{text_of(staying)}"), text_of(leaving)


def text_of(statements):
    return "".join(f"{ast.unparse(statement)}\n" for statement in statements)


def needing_a_condition(statements):
    """The statements that mark a condition, and those that use what such a one defines."""
    staying = [each for each in statements if "lab.condition" in ast.unparse(each)]
    while True:
        names = {name for each in staying for name in defined(each)}
        found = [each for each in statements if each in staying or names & (mentioned(each) - local_names(each))]
        if found == staying:
            return staying
        staying = found


def defined(statement):
    if isinstance(statement, ast.FunctionDef | ast.ClassDef):
        return {statement.name}
    inner = [node for node in ast.walk(statement) if isinstance(node, ast.comprehension)]
    return mentioned(statement, ast.Store) - {name for node in inner for name in mentioned(node.target)}


def mentioned(tree, context=ast.expr_context):
    return {node.id for node in ast.walk(tree) if isinstance(node, ast.Name) and isinstance(node.ctx, context)}


def local_names(statement):
    if not isinstance(statement, ast.FunctionDef | ast.ClassDef):
        return set()
    nodes = list(ast.walk(statement))
    shared = {name for node in nodes if isinstance(node, ast.Global) for name in node.names}
    return (mentioned(statement, ast.Store) | {node.arg for node in nodes if isinstance(node, ast.arg)}) - shared


class Qualifier(ast.NodeTransformer):
    def __init__(self, names):
        self.names = names

    def visit_Name(self, node):
        return ast.Attribute(ast.Name(MODULE, ast.Load()), node.id, node.ctx) if node.id in self.names else node
