"""The source of a new codeblock: from a file in CodeScientist's format, or from a helper in a run's code."""

import ast
import re
import textwrap
from collections.abc import Mapping, Sequence

from packaging.requirements import InvalidRequirement, Requirement

from ascientist.errors import InputError, suggest
from ascientist.experiments.codeblocks.library import IMPORTED
from ascientist.records.runs.run import Run
from ascientist.text import one_line, parse_python

_KEYS = "name|description|inclusion_criteria|exclusion_criteria|python_version|pip_requirements?"


def from_header(text: str, where: str) -> str:
    """The file with a manual made from its header comments. Raises InputError where it has no such header."""
    header: dict[str, list[str]] = {}
    for key, value in re.findall(rf"(?im)^#[ \t]*({_KEYS})[ \t]*:(.*)$", re.split(r"(?m)^(?=[^#\s])", text)[0]):
        header.setdefault(key.lower().removesuffix("s"), []).append(value.strip())
    name = " ".join(header.get("name", []))
    description = " ".join(header.get("description", []))
    if not name or not description:
        raise InputError(f'{where} does not start with the comments "# Name: ..." and "# Description: ...". Add them.')
    packages = [each for line in header.get("pip_requirement", []) for each in _requirements(line)]
    fields = {
        "Use when": " ".join(header.get("inclusion_criteria", [])),
        "Not when": " ".join(header.get("exclusion_criteria", [])),
        "Packages": ", ".join(packages),
        "Also called": name.replace(";", ","),
        "Origin": IMPORTED,
    }
    return f"{_docstring(description, fields)}\n\n{text.strip()}\n"


def _requirements(line: str) -> list[str]:
    """One requirement, or several between commas or spaces."""
    line = re.sub(r"\s*[#(].*", "", line)
    try:
        return [str(Requirement(line))]
    except InvalidRequirement:
        return [each for each in re.split(r"(?<![<>=~])[,\s]+(?![\s<>=!~])", line) if each]


def _docstring(summary: str, fields: Mapping[str, str], rest: str = "") -> str:
    lines = [f"{label}: {one_line(text)}" for label, text in fields.items() if text]
    manual = "\n\n".join(filter(None, [one_line(summary), "\n".join(lines), rest]))
    return '"""' + manual.replace("\\", "\\\\").replace('"""', r"\"\"\"") + '\n"""'


def from_run(run: Run, helper: str, name: str, summary: str) -> str:
    """The function or class, with the imports and definitions that it uses. A mechanism loses its mark."""
    statements = _statements([cell.source for cell in run.versions[-1].cells if cell.kind == "code"])
    helpers = {
        node.name: node
        for node, _ in statements
        if isinstance(node, ast.FunctionDef | ast.ClassDef) and node.name not in run.plan.conditions
    }
    if helper not in helpers:
        raise InputError(f'{run.id} has no helper "{helper}", and a condition is none; {suggest(helper, helpers)}')
    parts, wanted = _with_dependencies(helper, statements)
    if "lab" in wanted and not any("lab" in _defines(node) for node, _ in parts):
        parts.insert(0, (parse_python("import lab").body[0], "from ascientist import lab"))
    imports = [source for node, source in parts if isinstance(node, ast.Import | ast.ImportFrom)]
    body = "\n\n\n".join(filter(None, ["\n".join(imports), *(source for _, source in parts if source not in imports)]))
    user = next((source for node, source in statements if helper in _uses(node) - _defines(node)), "")
    example = f">>> from codeblocks.{name} import {helper}"
    if user:
        example += f"\n\nIt was used so:\n\n{textwrap.indent(user, '    ')}"
    fields = {
        "Use when": f'the question is like "{run.plan.title}"',
        "Not when": "the setting is far from that one, in which alone it was tested.",
        "Packages": ", ".join(run.packages),
        "Origin": f"{run.id}, whose finding was confirmed.",
    }
    about = (ast.get_docstring(helpers[helper]) or "").split("\n\n")[0] or run.plan.mechanisms.get(helper)
    return f"{_docstring(summary or about or f'The helper {helper}.', fields, example)}\n\n{body}\n"


def _with_dependencies(
    helper: str, statements: Sequence[tuple[ast.stmt, str]]
) -> tuple[list[tuple[ast.stmt, str]], set[str]]:
    """The statements that define the helper and all that it uses, in their order, and the names that they need."""
    wanted = {helper}
    chosen: set[int] = set()
    while True:
        new = {at for at, (node, _) in enumerate(statements) if _defines(node) & wanted} - chosen
        if not new:
            return [statements[at] for at in sorted(chosen)], wanted
        chosen |= new
        wanted |= {used for at in new for used in _uses(statements[at][0])}


def _statements(cells: Sequence[str]) -> list[tuple[ast.stmt, str]]:
    """Each top-level statement with its source, without the harness's marks. Cells with magics are left out."""
    found = []
    for cell in cells:
        try:
            nodes = parse_python(cell).body
        except SyntaxError:
            continue
        lines = cell.split("\n")
        for node in nodes:
            source = "\n".join(lines[node.lineno - 1 : node.end_lineno])
            if isinstance(node, ast.FunctionDef | ast.ClassDef):
                marks = [mark for inner in ast.walk(node) for mark in getattr(inner, "decorator_list", [])]
                first = min([node.lineno, *(mark.lineno for mark in marks)])
                ours = [mark for mark in marks if ast.unparse(mark).startswith(("lab.mechanism", "lab.condition"))]
                dropped = {number for mark in ours for number in range(mark.lineno, mark.end_lineno + 1)}
                source = "\n".join(lines[n - 1] for n in range(first, (node.end_lineno or 0) + 1) if n not in dropped)
                node = parse_python(source).body[0]
            else:
                source = ast.get_source_segment(cell, node) or source
            found.append((node, source))
    return found


def _defines(node: ast.stmt) -> set[str]:
    """The names that a statement binds or, like `table[key] = value` and `rows.append(row)`, may change."""
    if isinstance(node, ast.FunctionDef | ast.ClassDef):
        return {node.name}
    names = set()
    for inner in ast.walk(node):
        match inner:
            case ast.alias(name, other):
                names.add((other or name).partition(".")[0])
            case ast.Name(name, ast.Store()) | ast.Subscript(ast.Name(name), _, ast.Store()):
                names.add(name)
            case ast.Expr(ast.Call(ast.Attribute(ast.Name(name)))):
                names.add(name)
    return names


def _uses(node: ast.stmt) -> set[str]:
    """The names that it reads from outside itself."""
    names = [inner for inner in ast.walk(node) if isinstance(inner, ast.Name)]
    used = {name.id for name in names}
    if not isinstance(node, ast.FunctionDef | ast.ClassDef):
        return used
    own = {inner.arg for inner in ast.walk(node) if isinstance(inner, ast.arg)}
    own |= {name.id for name in names if isinstance(name.ctx, ast.Store)}
    defaults = {
        inner.id
        for each in ast.walk(node)
        if isinstance(each, ast.arguments)
        for inner in ast.walk(each)
        if isinstance(inner, ast.Name)
    }
    return used - (own - defaults)
