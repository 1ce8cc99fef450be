"""The packages that a repository asks for, in requirements.txt or else in pyproject.toml."""

import re
import tomllib
from collections.abc import Iterator
from pathlib import Path

from packaging.requirements import InvalidRequirement, Requirement

from ascientist.errors import InputError
from ascientist.text import joined, one_line, read_text

_LINUX = {"sys_platform": "linux", "platform_system": "Linux", "os_name": "posix", "extra": ""}
_OTHER_LISTS = ("environment.yml", "environment.yaml", "Pipfile", "setup.py")


def requirements_of(root: Path) -> tuple[list[str], list[str]]:
    """Returns the requirements, and a notice for what was passed over."""
    if (root / "requirements.txt").is_file():
        lines = list(_lines(root / "requirements.txt", root, []))
    else:
        lines = _of_the_project(root / "pyproject.toml")
    wanted, passed_over = [], []
    for line in lines:
        try:
            parsed = Requirement(line)
        except InvalidRequirement:
            parsed = None
        if parsed is None or parsed.url:
            passed_over.append(f'"{one_line(re.sub(r"//[^/ ]*@", "//", line))[:80]}"')  # an address may hold a password
        elif parsed.marker is None or parsed.marker.evaluate(_LINUX):
            parsed.marker = None
            wanted.append(str(parsed))
    notices = []
    if passed_over:
        notices.append(f"Only names on the package index are installed, so this is not: {joined(passed_over[:5])}")
    if not lines and (others := [name for name in _OTHER_LISTS if (root / name).is_file()]):
        notices.append(f"{others[0]} is not read. List the packages that the code needs in a requirements.txt.")
    return list(dict.fromkeys(wanted)), notices


def _lines(path: Path, root: Path, reading: list[Path]) -> Iterator[str]:
    for written in read_text(path).replace("\\\n", " ").splitlines():
        line = re.sub(r"(^|\s)(#|--hash).*", "", written).strip()
        if included := re.fullmatch(r"(?:-r|--requirement)[ =]*(.+)", line):
            other = (path.parent / included[1]).resolve()
            if not other.is_relative_to(root.resolve()) or not other.is_file():
                raise InputError(f"{path} includes {included[1]}, which is no file in {root}. Correct that line.")
            if other not in reading:
                yield from _lines(other, root, [*reading, other])
        elif re.fullmatch(r"(-e +)?\./?(\[.*\])?", line):  # the repository itself, which commands can import
            yield from _of_the_project(root / "pyproject.toml")
        elif line:
            yield line


def _of_the_project(path: Path) -> list[str]:
    if not path.is_file():
        return []
    try:
        return [str(each) for each in tomllib.loads(read_text(path)).get("project", {}).get("dependencies", [])]
    except (tomllib.TOMLDecodeError, AttributeError, TypeError) as error:
        raise InputError(f"{path} cannot be read: {error}. Correct it.") from error
