"""The part of a repository that fits into a prompt."""

import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from ascientist.lab.edits import matches, text_of
from ascientist.records.plans.carried import Carried, is_code, repository_in
from ascientist.records.plans.plan import Plan
from ascientist.text import shorten

CHARACTERS = 100_000
_OF_ONE_FILE = 20_000  # unless it may be edited
_MOST_NAMES = 200
_MOST_DATA_NAMES = 40


class ShownFile(NamedTuple):
    path: str
    text: str
    editable: bool


class Shown(NamedTuple):
    files: list[ShownFile]
    others: list[str]  # by name alone
    more: int  # not even named
    data: Sequence[str] = ()  # its files or folders of data, by name alone
    packages: Sequence[str] = ()


def texts_of(contents: Mapping[str, str]) -> dict[str, str]:
    return {path: text_of(path, content) for path, content in contents.items()}


def shown(texts: Mapping[str, str], editable: Sequence[str], mentions: str = "", room: int = CHARACTERS) -> Shown:
    """First the files that may be edited, then those that `mentions` or a shown file names, then the shallowest.

    Only code and a README are shown, since any other file may hold data.
    """
    left = [path for path in texts if is_code(path) or matches(path, editable) or _is_a_guide(path)]
    files: list[ShownFile] = []
    words = set(re.findall(r"\w+", mentions))

    def rank(path: str) -> tuple[bool, bool, int, int]:
        is_named = path.rpartition("/")[2].partition(".")[0] in words or _is_a_guide(path)
        return not may_edit[path], not is_named, path.count("/"), len(texts[path])

    may_edit = {path: matches(path, editable) for path in left}
    while left and room > 0:
        path = min(left, key=rank)
        left.remove(path)
        text = without_passwords(texts[path] if may_edit[path] else shorten(texts[path], _OF_ONE_FILE))
        if text.strip() and len(text) + len(path) <= room:
            files.append(ShownFile(path, text, may_edit[path]))
            room -= len(text) + len(path)
            words.update(re.findall(r"\w+", text))
    others = sorted(texts.keys() - {file.path for file in files})
    return Shown(files, others[:_MOST_NAMES], max(0, len(others) - _MOST_NAMES))


def shown_with(plan: Plan, files: Mapping[str, str], code: str = "") -> Shown | None:
    """The repository among the files beside an experiment's code, if its plan has one."""
    about = Carried.of(files).repository
    if about is None or not plan.has_a_repository:
        return None
    editable = plan.repository.edit if plan.repository else []
    mentions = " ".join([plan.method, *plan.conditions.values(), *plan.command.values(), code])
    found = shown(texts_of(repository_in(files)), editable, mentions)
    return found._replace(data=some([path for path in about.data if path != "."]), packages=about.packages)


def some(paths: Sequence[str]) -> list[str]:
    """The shallowest paths, where there are too many to name."""
    return sorted(paths, key=lambda path: (path.count("/"), path))[:_MOST_DATA_NAMES]


def without_passwords(text: str) -> str:
    """Of addresses, as in https://name:password@host."""
    return re.sub(r"""(://[^\s/:@'"]*:)[^\s/@'"{}$%]+@""", r"\1***@", text)


def _is_a_guide(path: str) -> bool:
    return path.casefold().startswith("readme") or path == "requirements.txt"
