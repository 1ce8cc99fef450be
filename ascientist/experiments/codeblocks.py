"""Codeblocks: vetted modules that an experiment imports. They are read here, never run."""

import ast
from pathlib import Path

from ascientist.errors import InputError
from ascientist.records.resources import Codeblock
from ascientist.shipped import shipped
from ascientist.text import one_line, read_text


def load_codeblocks(study: Path) -> dict[str, Codeblock]:
    """Those that ship with the package, and those in the study's own codeblocks/ folder."""
    blocks: dict[str, Codeblock] = {}
    for folder in dict.fromkeys([shipped("codeblocks").resolve(), (study / "codeblocks").resolve()]):
        for path in sorted(folder.glob("[!_.]*.py")):
            if path.stem in blocks or not path.stem.isidentifier():
                raise InputError(f"{path}: a codeblock needs a module name of its own. Rename the file.")
            blocks[path.stem] = _read(path)
    return blocks


def _read(path: Path) -> Codeblock:
    source = read_text(path)
    try:
        module = ast.parse(source)
    except SyntaxError as error:
        raise InputError(f"{path} line {error.lineno}: {error.msg}. Correct the codeblock.") from error
    if not (manual := ast.get_docstring(module)):
        raise InputError(f"{path} has no docstring. Start it with one whose first paragraph says what it is for.")
    reference = "\n\n".join([manual, *_signatures(module.body)])
    return Codeblock(name=path.stem, summary=one_line(manual.split("\n\n")[0]), reference=reference, source=source)


def _signatures(body: list[ast.stmt], indent: str = "") -> list[str]:
    found = []
    for node in body:
        if not isinstance(node, ast.FunctionDef | ast.ClassDef) or (node.name[0] == "_" and node.name[-1] != "_"):
            continue
        about = f"  # {one_line(manual)}" if (manual := ast.get_docstring(node)) else ""
        if isinstance(node, ast.ClassDef):
            found.append("\n".join([f"{indent}class {node.name}:{about}", *_signatures(node.body, indent + "    ")]))
        else:
            returns = f" -> {ast.unparse(node.returns)}" if node.returns else ""
            found.append(f"{indent}def {node.name}({ast.unparse(node.args)}){returns}{about}")
    return found
