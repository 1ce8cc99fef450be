"""Codeblocks: vetted modules that an experiment imports. They are read here, never run."""

import ast
import re
import sqlite3
from collections.abc import Iterable, Mapping, Sequence
from contextlib import closing
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from ascientist.errors import InputError, suggest
from ascientist.records.plans.resources import Codeblock, Resources
from ascientist.records.runs.versions import Cell
from ascientist.records.settings import PROGRAMS, Program
from ascientist.sandbox.environments.packages import requirement
from ascientist.shipped import shipped
from ascientist.text import STOP_WORDS, one_line, parse_python, read_text, shorten

FOLDER = "codeblocks"
IMPORTED = "CodeScientist's format"
_LABELS = "use when|not when|packages|programs|needs|also called|origin"
# A field runs on to the next one, or to the end of its paragraph.
_FIELD = re.compile(rf"^({_LABELS}):(.*?)(?=^(?:{_LABELS}):|\n\s*\n|^>>>|\Z)", re.I | re.M | re.S)
_IMPORT = re.compile(
    r"^[ \t>.]*(?:from codeblocks import (\([^)]*|.*)|(?:from|import) codeblocks\.(\w+))", re.MULTILINE
)


class Needs(NamedTuple):
    packages: list[str]
    programs: list[Program]


def _paths(study: Path) -> dict[str, Path]:
    """Each module's file by its name. A study's own file takes the place of a shipped one of its name."""
    found = {path.stem: path for folder in (shipped(FOLDER), study / FOLDER) for path in folder.glob("[!.]*.py")}
    return {name: path for name, path in sorted(found.items()) if name != "__init__"}


def load_codeblocks(study: Path) -> dict[str, Codeblock]:
    """Those that ship with the package, and those in the study's own codeblocks/ folder."""
    blocks = {}
    for name, path in _paths(study).items():
        if name.startswith("_"):
            continue
        if not name.isidentifier():
            raise InputError(f"{path}: a codeblock needs the name of a Python module. Rename the file.")
        blocks[name] = read_codeblock(name, read_text(path), str(path))
        blocks[name].own = path.parent.resolve() != shipped(FOLDER).resolve()
    return blocks


def read_codeblock(name: str, source: str, where: str) -> Codeblock:
    """Raises InputError, naming `where`, for a source that is no codeblock."""
    return _read_codeblock(name, source, where).model_copy()


@lru_cache(maxsize=1024)  # the whole library is read several times for each run
def _read_codeblock(name: str, source: str, where: str) -> Codeblock:
    try:
        module = parse_python(source)
    except SyntaxError as error:
        raise InputError(f"{where} line {error.lineno}: {error.msg}. Correct the codeblock.") from error
    manual = ast.get_docstring(module)
    if not manual:
        raise InputError(f"{where} has no docstring. Start it with one whose first paragraph says what it is for.")
    fields = _fields(manual)
    try:
        wanted = _needs(fields)
        needs = _listed_among(fields.get("needs", ""), ("model", "data"), "need")
    except InputError as error:
        raise InputError(f"{where}: {error}") from error
    # A block in CodeScientist's format is an example to read, more than a module to import.
    parts = [shorten(source, 12_000)] if IMPORTED in fields.get("origin", "") else [manual, *_signatures(module.body)]
    return Codeblock(
        name=name,
        summary=one_line(_FIELD.split(manual)[0].split("\n\n")[0]) or name,
        reference="\n\n".join(parts),
        source=source,
        use_when=fields.get("use when", ""),
        not_when=fields.get("not when", ""),
        aliases=[alias.strip() for alias in fields.get("also called", "").split(";") if alias.strip()],
        needs=needs,
        **wanted._asdict(),
    )


def _fields(manual: str) -> dict[str, str]:
    return {label.lower(): one_line(text) for label, text in _FIELD.findall(manual)}


def _listed(text: str) -> list[str]:
    """The items of a field. A comma before a version, as in numpy>=2,<3, starts no new item."""
    items = [item.strip() for item in re.split(r"[,;](?!\s*[<>=!~])(?![^\[]*\])", text.rstrip("."))]
    return [item for item in items if item and item.lower() != "none"]


def _listed_among(text: str, known: Sequence[str], what: str) -> list[str]:
    names = _listed(text.lower())
    for name in names:
        if name not in known:
            raise InputError(f'"{name[:60]}" is no known {what}; {suggest(name, known)}')
    return names


def _needs(fields: Mapping[str, str]) -> Needs:
    programs = _listed_among(fields.get("programs", ""), PROGRAMS, "program")
    packages = [str(requirement(text)) for text in _listed(fields.get("packages", ""))]
    return Needs(packages, [name for name in PROGRAMS if name in programs])


def needs(sources: Mapping[str, str]) -> Needs:
    """What a sandbox must have for these modules, by their docstrings."""
    packages: set[str] = set()
    programs: set[Program] = set()
    for source in sources.values():
        module = _parsed(source)
        manual = ast.get_docstring(module) if module else None
        found = _needs(_fields(manual or ""))
        packages.update(found.packages)
        programs.update(found.programs)
    return Needs(sorted(packages), [name for name in PROGRAMS if name in programs])


def imported(source: str) -> set[str]:
    """The names that code, or an example in it, imports from `codeblocks`."""
    lists = [re.sub(r"#.*", "", names or module) for names, module in _IMPORT.findall(source)]
    return {name for names in lists for name in re.findall(r"(?:^|[,(])\s*(\w+)", names)}


def freeze(study: Path, names: Iterable[str], cells: Sequence[Cell] | None = None) -> dict[str, str]:
    """The sources of the blocks that are named or that the cells import, and of all that those import."""
    paths = _paths(study)
    sources: dict[str, str] = {}
    left = [*names, *sorted(name for cell in cells or () for name in imported(cell.source))]
    while left:
        name = left.pop(0)
        if name in paths and name not in sources:
            sources[name] = read_text(paths[name])
            left += sorted(imported(sources[name]))
    return sources


def same_blocks(frozen: Mapping[str, str], current: Mapping[str, str]) -> bool:
    """Whether a run's blocks are still the study's, apart from their manuals and comments."""

    def code(source: str) -> str:
        module = _parsed(source)
        if module is None:
            return source
        statements = module.body[1:] if ast.get_docstring(module) else module.body
        return repr([ast.dump(node) for node in statements])

    return all(code(source) == code(current.get(name, "")) for name, source in frozen.items())


def _parsed(source: str) -> ast.Module | None:
    try:
        return parse_python(source)
    except (SyntaxError, ValueError, RecursionError):
        return None


def retrieve(resources: Resources, named: Iterable[str], text: str, more: int = 4) -> list[Codeblock]:
    """The blocks that are named, by any of their names, and then up to `more` whose manuals fit the text best (BM25).
    One that fits less than half as well as the best is left out."""
    chosen = {block.name: block for name in named for block in resources.blocks_called(name) or []}
    words = dict.fromkeys(word for word in re.findall(r"[^\W_]{3,}", text.casefold()) if word not in STOP_WORDS)
    with closing(sqlite3.connect(":memory:")) as db:
        db.execute("CREATE VIRTUAL TABLE blocks USING fts5(name, purpose, manual, tokenize = 'porter unicode61')")
        for block in resources.codeblocks.values():
            if block.name not in chosen and not resources.lacks(block):
                purpose = " ".join([block.summary, block.use_when, *block.aliases])
                db.execute(
                    "INSERT INTO blocks VALUES (?, ?, ?)", (block.name, purpose, _FIELD.sub("", block.reference))
                )
        query = " OR ".join(f'"{word}"' for word in list(words)[:400]) or '""'
        ranked = "SELECT name, -bm25(blocks, 8, 4, 0.3) AS fit FROM blocks WHERE blocks MATCH ? ORDER BY fit DESC, name"
        fits = db.execute(ranked, (query,)).fetchmany(more)
    return [*chosen.values(), *(resources.codeblocks[name] for name, fit in fits if 2 * fit >= fits[0][1])]


def _signatures(body: list[ast.stmt], indent: str = "") -> list[str]:
    found = []
    for node in body:
        if indent and isinstance(node, ast.AnnAssign):
            found.append(f"{indent}{ast.unparse(node.target)}: {ast.unparse(node.annotation)}")
        if not isinstance(node, ast.FunctionDef | ast.ClassDef) or (node.name[0] == "_" and node.name[-1] != "_"):
            continue
        manual = ast.get_docstring(node)
        about = f"  # {one_line(manual)}" if manual else ""
        if isinstance(node, ast.ClassDef):
            bases = f"({', '.join(map(ast.unparse, node.bases))})" if node.bases else ""
            members = _signatures(node.body, indent + "    ")
            found.append("\n".join([f"{indent}class {node.name}{bases}:{about}", *members]))
        else:
            returns = f" -> {ast.unparse(node.returns)}" if node.returns else ""
            found.append(f"{indent}def {node.name}({ast.unparse(node.args)}){returns}{about}")
    return found
