"""Sorts a repository's files into code, data, and what stays out."""

import json
import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from ascientist.errors import InputError
from ascientist.experiments.notebooks import folders
from ascientist.experiments.repository import git
from ascientist.experiments.repository.showing import without_passwords
from ascientist.lab.edits import is_inside, matches, text_of
from ascientist.records.plans.carried import is_code
from ascientist.records.plans.repository import Repository
from ascientist.text import API_KEY, MEGABYTE, count, read_text

MAX_SOURCE_FILES, MAX_SOURCE_MB = 2000, 10  # these are stored in each run's record
NOTEBOOK_MB = 200  # with its outputs, which are dropped
_IS_OF_PACKAGES = re.compile(r"(^|/)(requirements\S*\.txt|pyproject\.toml|pip\.(conf|ini)|Pipfile|environment\.ya?ml)$")
_OF_A_TOOL = re.compile(r"\.(git|DS_Store|docker)")
_OTHER_KEYS = re.compile(rb"-----BEGIN [A-Z ]*PRIVATE KEY-----|\bAKIA[A-Z0-9]{16}\b|\bgh[pousr]_[A-Za-z0-9]{36}\b")


@dataclass
class Frozen(folders.Contents):
    folders: list[str] = field(default_factory=list)  # a script may expect one, though it is empty
    executable: list[str] = field(default_factory=list)
    ignored: list[str] = field(default_factory=list)  # by git
    unsafe: list[str] = field(default_factory=list)
    hidden: list[str] = field(default_factory=list)
    only: Sequence[str] | None = None

    def hidden_but_named(self) -> list[str]:
        """python-dotenv finds .env without being told its name."""
        code = "\n".join(text for path, text in self.sources.items() if is_code(path))
        words = set(re.findall(r"(?<![\w)\]])\.[\w.-]+", code)) | ({".env"} if "dotenv" in code else set())
        return [name for name in self.hidden if name.rpartition("/")[2] in words]

    def wants(self, name: str) -> bool:
        return self.only is None or matches(name, self.only) or any(each.startswith(f"{name}/") for each in self.only)


def freeze(root: Path, wanted: Repository, declared: Sequence[Path], only: Sequence[str] | None = None) -> Frozen:
    """`declared` are the data that the plan names. `only` has patterns for the files to take, if not all."""
    if hidden := [pattern for pattern in wanted.include if re.search(r"(^|/)\.[^./]", pattern)]:
        raise InputError(
            f"{hidden[0]} cannot be included, since a hidden file may hold a key. Put the settings that the command "
            "needs into a file that is not hidden, or into the command."
        )
    frozen = Frozen(root, only=only)
    size = 0
    walked = _walk(root, frozen, wanted.include, git.ignored(root), is_ignored=False)
    for path in _without_links_to_others(walked, frozen):
        name = path.relative_to(root).as_posix()
        size += path.stat().st_size
        _check_limits(frozen, size)
        if any(path.is_relative_to(entry) for entry in declared):
            frozen.data.append(path)
            continue
        text = _source_text(path, is_named=name in wanted.edit)
        if _holds_a_key(path, text):
            frozen.unsafe.append(name)
        elif text is None:
            frozen.data.append(path)
        else:
            frozen.sources[name] = without_passwords(text) if _IS_OF_PACKAGES.search(name) else text
        if os.access(path, os.X_OK) and name not in frozen.unsafe:
            frozen.executable.append(name)
    if len(frozen.sources) > MAX_SOURCE_FILES or sum(map(len, frozen.sources.values())) > MAX_SOURCE_MB * MEGABYTE:
        raise InputError(
            f"{root} has over {MAX_SOURCE_FILES:,} files or {MAX_SOURCE_MB} MB of code. Name the folder in it that the "
            "command needs, or have git ignore the rest."
        )
    if frozen.ignored:
        frozen.notices.append(f"Left out, as git ignores it: {_some(frozen.ignored)}")
    if named := frozen.hidden_but_named():
        frozen.notices.append(
            f"The code names {_some(named)}, which is hidden and so left out. It runs without any settings from there."
        )
    if frozen.unsafe:
        frozen.notices.append(
            f"Left out {count(len(frozen.unsafe), 'file')}, which may hold a key, lead out of the folder, cannot be "
            f"read, or have an odd name: {_some(frozen.unsafe)}"
        )
    return frozen


def without_outputs(notebook: str) -> str:
    """A notebook's outputs are no code, and may show data."""
    values = json.loads(notebook)
    values.get("metadata", {}).pop("widgets", None)
    for cell in values["cells"]:
        if cell["cell_type"] == "code":
            cell |= {"outputs": [], "execution_count": None}
    return json.dumps(values, indent=1, ensure_ascii=False) + "\n"


def _walk(folder: Path, frozen: Frozen, include: Sequence[str], ignored: set[Path], is_ignored: bool) -> Iterator[Path]:
    """Of an ignored folder only the name is kept, and what `include` names."""
    for path in sorted(folder.iterdir()):
        name = path.relative_to(frozen.root).as_posix()
        if path.name.startswith(".") and path.is_file() and not (is_ignored or _OF_A_TOOL.match(path.name)):
            frozen.hidden.append(name)
        if not frozen.wants(name) or folders.is_no_work(path, frozen.root):
            continue
        stays_out = (is_ignored or path in ignored) and not matches(name, include)
        if stays_out and not is_ignored:
            frozen.ignored.append(f"{name}/" if path.is_dir() else name)
        if folders.is_unsafe(path, frozen.root) or not is_inside(name):
            if not stays_out:
                frozen.unsafe.append(name)
        elif path.is_dir():
            if not (stays_out and is_ignored):
                frozen.folders.append(name)
            if not stays_out or include:
                own = git.ignored(path) if (path / ".git").exists() else set()  # of a submodule
                yield from _walk(path, frozen, include, ignored | own if own else ignored, stays_out)
        elif path.is_file() and not stays_out:
            yield path


def _without_links_to_others(paths: Iterator[Path], frozen: Frozen) -> Iterator[Path]:
    """A link must not bring in a file that stays out, such as .env."""
    kept, links = set(), []
    for path in paths:
        if path.is_symlink():
            links.append(path)
        else:
            kept.add(path.resolve())
            yield path
    for link in links:
        if link.resolve() in kept:
            yield link
        else:
            frozen.unsafe.append(link.relative_to(frozen.root).as_posix())


def _check_limits(frozen: Frozen, size: int) -> None:
    if len(frozen.sources) + len(frozen.data) > folders.MAX_FILES or size > folders.MAX_MB * MEGABYTE:
        raise InputError(
            f"{frozen.root} has over {folders.MAX_FILES:,} files or {folders.MAX_MB:,} MB. Name the folder in it that "
            "the command needs, or have git ignore the rest."
        )


def _source_text(path: Path, is_named: bool) -> str | None:
    """None for data, which travel byte for byte."""
    size = path.stat().st_size
    try:
        if path.suffix == ".ipynb":
            notebook = without_outputs(read_text(path, NOTEBOOK_MB))
            text_of(path.name, notebook)
            return notebook if len(notebook.encode()) <= MEGABYTE else None
        is_source = not size or folders.is_source(path) or (size <= MEGABYTE and (is_named or is_code(path.name)))
        return folders.text_in(path) if is_source else None
    except (InputError, ValueError, LookupError, TypeError, AttributeError):
        return None


def _holds_a_key(path: Path, text: str | None) -> bool:
    """Knows only the keys of model providers, AWS, GitHub and PEM, and does not read large data files."""
    if text is None and path.stat().st_size > MEGABYTE:
        return False
    content = path.read_bytes() if text is None or path.suffix == ".ipynb" else text.encode(errors="replace")
    return bool(API_KEY.search(content) or _OTHER_KEYS.search(content))


def _some(names: Sequence[str]) -> str:
    return ", ".join(names[:6]) + (f" and {len(names) - 6:,} more" if len(names) > 6 else "")
