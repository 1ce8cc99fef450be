"""Which files of the researcher's folder go with an experiment."""

import ast
import os
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from ascientist.errors import InputError
from ascientist.experiments.notebooks.authored import statements_of
from ascientist.records.plans.carried import can_lie_beside, hides_a_module, is_own_name
from ascientist.records.runs.versions import Cell
from ascientist.store.folder import is_study
from ascientist.text import API_KEY, MEGABYTE, count, read_text

MAX_FILES, MAX_MB = 20_000, 2000
MAX_SOURCE_FILES, MAX_SOURCE_MB = 500, 4  # these are stored in each run's record
_SOURCE_ENDINGS = (".py", ".yaml", ".yml", ".toml", ".ini", ".cfg", ".j2", ".jinja", ".sql", ".sh", ".md", ".rst")
_SHORT_TEXT_ENDINGS, _SHORT_BYTES = (".json", ".txt", ""), 10_000  # settings and prompts; longer ones are data
_NOT_WORK = ("__pycache__", "node_modules", "__MACOSX")
_OF_A_STUDY = re.compile(
    r"study\.(db.*|toml)|runs|experiments|datasets|papers|manuscripts|campaigns|methods|prompts|searches"
    r"|explorations|bundles|agents\.jsonl"
)
_KEYS = re.compile(r".*\.(pem|key|p12|pfx|env)|id_(rsa|ecdsa|ed25519)|(secrets?|credentials?|kaggle|token)\.(?!py)\w+")


@dataclass
class Contents:
    root: Path
    sources: dict[str, str] = field(default_factory=dict)  # path: text
    data: list[Path] = field(default_factory=list)
    notices: list[str] = field(default_factory=list)


class _TooMuch(InputError):
    pass


def whole_folder(root: Path, cells: Sequence[Cell], declared: Sequence[Path]) -> Contents:
    """Everything in it or, if that is too much, what the code names. `declared` are the data that the plan names."""
    try:
        return _sorted_out(root, [root], cells, declared)
    except _TooMuch as error:
        contents = named_files(root, cells, declared)
        contents.notices.insert(0, f"{error} Only what the code imports or names is carried.")
        return contents


def named_files(root: Path, cells: Sequence[Cell], declared: Sequence[Path]) -> Contents:
    """The modules that the code imports, and the files and folders whose paths it spells out."""
    try:
        return _sorted_out(root, [*_named(root, cells), *declared], cells, declared)
    except _TooMuch as error:
        raise InputError(
            f"{error} Add large data with `ascientist data add PATH` and read them with lab.data, "
            "and list a large library under packages in the plan."
        ) from error


def data_named(root: Path, name: str) -> Path | None:
    """The file or folder that a plan means by this name of a data set."""
    from ascientist.lab.datasets import name_of
    from ascientist.lab.tables.formats import FORMATS, ending_of

    entries = [path for path in sorted(root.glob("[!.]*")) if name_of(path) == name and not is_study(path)]
    found = [path for path in entries if ending_of(path) in FORMATS] or [path for path in entries if path.is_dir()]
    if not found:  # as data/visits.csv
        inner = [
            path for path in sorted(root.glob("data*/[!.]*")) if name_of(path) == name and ending_of(path) in FORMATS
        ]
        found = [path for path in inner if not is_study(root) and not is_study(path.parent)]
    if len(found) > 1:
        raise InputError(
            f'Both {found[0]} and {found[1]} could be the plan\'s data set "{name}". '
            "Add the right one with `ascientist data add PATH`."
        )
    return found[0] if found else None


def spelt_out(source: str) -> Iterator[tuple[int, str]]:
    """Each text in the code that could be a path, with its line."""
    for statement in statements_of(source):
        for node in ast.walk(statement):
            if isinstance(node, ast.Constant) and isinstance(node.value, str) and 0 < len(node.value) < 300:
                yield node.lineno, node.value


def _named(root: Path, cells: Sequence[Cell]) -> list[Path]:
    found: list[Path] = []
    unread = [cell.source for cell in cells if cell.kind == "code"]
    while unread:
        for path in _named_in(root, unread.pop()):
            if path not in found:
                found.append(path)
                modules = [file for file in _walk(path, root, []) if file.suffix == ".py"][:MAX_SOURCE_FILES]
                unread += [text_in(module) or "" for module in modules]
    return found


def _named_in(root: Path, source: str) -> Iterator[Path]:
    names = [name for module in _imported(source) for name in (f"{module}.py", module)]
    for _, text in spelt_out(source):
        head, *pattern = re.split(r"[*?{%]", text, maxsplit=1)  # of a pattern, the folder that it searches
        names += [text] if not pattern else [head.rpartition("/")[0]]
        names += [text.rpartition("/")[0]] if text.count("/") and "." not in text else []  # the start of an f-string
    names += re.findall(r"^[%!](?:run|python3?) +(\S+)", source, re.MULTILINE)
    for name in names:
        parts = Path(name).parts
        if parts and not Path(name).is_absolute() and not any(part.startswith(".") for part in parts):
            with suppress(OSError, ValueError):  # a text may be too long for a path
                if (root / name).exists():
                    yield root / name


def _imported(source: str) -> Iterator[str]:
    for statement in statements_of(source):
        for node in ast.walk(statement):
            if isinstance(node, ast.Import):
                yield from (each.name.partition(".")[0] for each in node.names)
            elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
                yield node.module.partition(".")[0]


def _walk(path: Path, root: Path, left_out: list[Path]) -> Iterator[Path]:
    """Its files, without those that could give a sandbox a secret, and without studies and environments."""
    if path != root:
        if is_no_work(path, root) or path.suffix == ".ipynb":
            return
        if is_unsafe(path, root):
            left_out.append(path)
            return
    if path.is_file():
        yield path
    elif path.is_dir():
        for inner in sorted(path.iterdir()):
            yield from _walk(inner, root, left_out)


def is_no_work(path: Path, root: Path) -> bool:
    """Tells whether it is hidden, a cache, an environment, or a study or a part of one."""
    if path.name.startswith(".") or path.name in _NOT_WORK or path.suffix == ".pyc":
        return True
    if path.is_dir() and (is_study(path) or (path / "pyvenv.cfg").exists() or (path / "conda-meta").exists()):
        return True
    return is_study(root) and bool(_OF_A_STUDY.fullmatch(path.relative_to(root).parts[0]))


def is_unsafe(path: Path, root: Path) -> bool:
    """Tells whether it is named like a key, leads out of the folder, or cannot be read."""
    leads_out = not path.resolve().is_relative_to(root.resolve()) or (path.is_dir() and path.is_symlink())
    return leads_out or bool(_KEYS.fullmatch(path.name.casefold())) or not os.access(path, os.R_OK)


def _sorted_out(root: Path, starts: Sequence[Path], cells: Sequence[Cell], declared: Sequence[Path]) -> Contents:
    contents = Contents(root)
    left_out: list[Path] = []
    imported = {name for cell in cells if cell.kind == "code" for name in _imported(cell.source)}
    for path in _within_limits(root, starts, left_out):
        name = path.relative_to(root).as_posix()
        is_declared = any(path.is_relative_to(entry) for entry in declared)
        if hides_a_module(name) and Path(name).parts[0].removesuffix(".py") in imported:
            raise InputError(f"{path} has the name of a module that Python or the harness needs. Rename it.")
        if is_own_name(name) and not is_declared:
            if name == "requirements.txt":
                contents.notices.append("requirements.txt is not read. List what it needs under packages in the plan.")
        elif not can_lie_beside(name) and not is_declared:
            left_out.append(path)
        elif not is_declared and is_source(path) and (text := text_in(path)) is not None:
            if API_KEY.search(text.encode(errors="replace")):
                left_out.append(path)
            else:
                contents.sources[name] = text
        else:
            contents.data.append(path)
    if len(contents.sources) > MAX_SOURCE_FILES or sum(map(len, contents.sources.values())) > MAX_SOURCE_MB * MEGABYTE:
        raise _TooMuch(f"{root} has over {MAX_SOURCE_FILES} files or {MAX_SOURCE_MB} MB of code.")
    if left_out:
        names = ", ".join(path.relative_to(root).as_posix() for path in left_out[:5])
        contents.notices.append(
            f"Left out {count(len(left_out), 'file')}, which may hold a key, lead out of the folder, cannot be read, "
            f"or have a name that the harness needs: {names}"
        )
    return contents


def _within_limits(root: Path, starts: Sequence[Path], left_out: list[Path]) -> list[Path]:
    sizes: dict[Path, int] = {}
    for start in starts:
        for path in _walk(start, root, left_out):
            sizes[path] = path.stat().st_size
            if len(sizes) > MAX_FILES:
                raise _TooMuch(f"{start} has over {MAX_FILES:,} files.")
    if sum(sizes.values()) > MAX_MB * MEGABYTE:
        raise _TooMuch(f"{root} has over {MAX_MB:,} MB to carry.")
    return sorted(sizes)


def is_source(path: Path) -> bool:
    ending, size = path.suffix.lower(), path.stat().st_size
    return (ending in _SOURCE_ENDINGS and size <= MEGABYTE) or (ending in _SHORT_TEXT_ENDINGS and size <= _SHORT_BYTES)


def text_in(path: Path) -> str | None:
    """None for a file that must travel byte for byte, since code may open it in an encoding of its own."""
    if path.suffix == ".py":
        return re.sub(r"\A(.*\n)?#.*coding[:=](?!\s*(?i:utf-?8)).*", r"\1#", read_text(path))  # it is now UTF-8
    with suppress(UnicodeError):
        if "\0" not in path.read_bytes().decode():
            return read_text(path)
    return None
