"""The packages of an experiment's environment, fetched as wheels so that none of their code runs here."""

import hashlib
import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterable, Mapping, Sequence
from importlib import metadata
from pathlib import Path
from typing import NamedTuple

from packaging.requirements import InvalidRequirement, Requirement
from packaging.utils import canonicalize_name
from packaging.version import Version

from ascientist.errors import AscientistError, InputError
from ascientist.records.plans.resources import Machine
from ascientist.records.settings import SandboxSettings
from ascientist.sandbox.base import Tell
from ascientist.text import one_line

SCIENTIFIC = ("numpy", "pandas", "scipy", "scikit-learn", "plotly")
RUNNER = ("papermill>=2.6,<3", "ipykernel", "psutil")
STANDARD = (*SCIENTIFIC, *RUNNER)
UMASK = 0o022 if os.name == "posix" else -1  # the sandbox's user must be able to read them


class Unfetched(AscientistError):
    """pip could not get the packages."""


class NoSuchPackage(Unfetched):
    """The index has no version of one at all, so no other choice of versions can help."""


class Linux(NamedTuple):
    """What decides the wheels for another machine."""

    markers: Mapping[str, str]  # the environment markers of its Python
    glibc: int


def requirement(text: str) -> Requirement:
    """A name on the package index, with versions if any. No address, file or option of pip gets through."""
    try:
        parsed = Requirement(text)
    except InvalidRequirement:
        parsed = None
    if parsed is None or parsed.url or parsed.marker or any(each.operator == "===" for each in parsed.specifier):
        raise InputError(f'"{one_line(text)[:80]}" does not name a package. Write it like "networkx>=3".')
    parsed.name = canonicalize_name(parsed.name)
    return parsed


def package_name(text: str) -> str:
    return requirement(text).name


def offered(extra: Iterable[str]) -> list[str]:
    """The packages that an experiment may rely on."""
    return list(dict.fromkeys([*SCIENTIFIC, *map(package_name, extra)]))


def machine(settings: SandboxSettings, cores: int, memory_mb: int, have: Mapping[str, str]) -> Machine:
    named = {name: have.get(name, "") for name in offered(settings.packages)}
    return Machine(cores=cores, memory_mb=memory_mb, packages=named, gpu=settings.gpu, network=settings.network)


def versions(path: list[str]) -> dict[str, str]:
    found = reversed(list(metadata.distributions(path=path)))  # the first on the path wins
    return dict(sorted({canonicalize_name(name): each.version for each in found if (name := each.name)}.items()))


def versions_needed(names: Iterable[str], path: list[str]) -> dict[str, str]:
    """Those of these packages and of all that they require."""
    found: dict[str, str] = {}
    left = list(names)
    while left:
        name = canonicalize_name(left.pop())
        if name in found:
            continue
        package = next(iter(metadata.distributions(name=name, path=path)), None)
        if package:
            found[name] = package.version
            needs = map(Requirement, package.requires or [])
            left += [need.name for need in needs if not need.marker or need.marker.evaluate({"extra": ""})]
    return dict(sorted(found.items()))


def lacking(wanted: Iterable[str], have: Mapping[str, str]) -> list[str]:
    return [
        str(need)
        for need in map(requirement, wanted)
        if need.extras or need.name not in have or not need.specifier.contains(have[need.name], prereleases=True)
    ]


def digest(*recipe: object) -> str:
    return hashlib.sha256(json.dumps(recipe, sort_keys=True).encode()).hexdigest()[:16]


def unpack_standard(site: Path, linux: Linux | None, tell: Tell) -> None:
    tell("Building the sandbox's environment. This happens once, and takes a minute or two")
    _pip(STANDARD, site, linux)


def unpack_extra(
    wanted: Sequence[str],
    missing: Sequence[str],
    have: Mapping[str, str],
    prefer: Mapping[str, str],
    site: Path,
    linux: Linux | None,
    tell: Tell,
) -> None:
    """Unpacks what `have` lacks for the requirements, and replaces one of its packages only where it must."""
    tell(f"Installing {', '.join(missing)} for the sandbox. This happens once")
    needs = [str(requirement(text)) for text in wanted]
    replaced = any(package_name(text) in have for text in missing)
    tries: list[tuple[list[str], Mapping[str, str]]] = []
    if not replaced:
        tries.append((list(missing), {**prefer, **have}))
    if prefer:
        tries.append(([*needs, *STANDARD], prefer))
    tries.append(([*needs, *STANDARD], {}))
    for number, (requirements, held) in enumerate(tries, 1):
        try:
            chosen = _resolve(requirements, held, site, linux)
            break
        except Unfetched as error:
            if number == len(tries) or isinstance(error, NoSuchPackage):
                raise
    if new := [f"{name}=={version}" for name, version in chosen.items() if have.get(name) != version]:
        _pip(new, site, linux, "--no-deps")


def _resolve(requirements: Sequence[str], held: Mapping[str, str], site: Path, linux: Linux | None) -> dict[str, str]:
    with tempfile.TemporaryDirectory(prefix="ascientist-") as scratch:
        constraints, report = Path(scratch, "constraints.txt"), Path(scratch, "report.json")
        constraints.write_text("".join(f"{pin}\n" for pin in pins(held)), "utf-8")
        _pip(requirements, site, linux, "--dry-run", f"--report={report}", f"--constraint={constraints}")
        chosen = [item["metadata"] for item in json.loads(report.read_bytes())["install"]]
    return {canonicalize_name(item["name"]): item["version"] for item in chosen}


def pins(found: Mapping[str, str]) -> list[str]:
    """Exact requirements. What is no name and version is left out, since it may come from a stranger."""
    valid = []
    for name, version in found.items():
        try:
            valid.append(str(requirement(f"{name}=={version}")))
        except InputError:
            continue
    return valid


def _pip(requirements: Iterable[str], site: Path, linux: Linux | None, *options: str) -> None:
    """Unpacks wheels into `site`, with the user's own pip settings."""
    pip = [str(Path(__file__).with_name("foreign_pip.py")), json.dumps(linux.markers)] if linux else ["-m", "pip"]
    command = [sys.executable, "-P", *pip, "install", "--quiet", "--no-input", "--no-compile", "--no-user"]
    command += ["--only-binary=:all:", f"--target={site}", *options]
    if linux:
        platforms = [*(f"manylinux_2_{minor}" for minor in range(linux.glibc, 4, -1)), "manylinux2014"]
        command += [f"--platform={name}_{linux.markers['platform_machine']}" for name in platforms]
        command.append(f"--python-version={Version(linux.markers['python_full_version']).base_version}")
    done = subprocess.run(
        [*command, "--", *requirements], capture_output=True, text=True, errors="replace", check=False, umask=UMASK
    )
    if done.returncode:
        lines = done.stderr.strip().splitlines() or ["pip failed"]
        cause = next((line for line in lines if line.startswith("ERROR: ") and "Ignored" not in line), lines[-1])
        kind = NoSuchPackage if "(from versions: none)" in cause else Unfetched
        raise kind(
            f"The sandbox's packages could not be fetched: {one_line(cause).removeprefix('ERROR: ')[:200]}. "
            "Check each name, that it has a wheel for the sandbox's Python, and the network and pip's settings."
        )
