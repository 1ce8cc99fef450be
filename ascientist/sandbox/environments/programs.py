"""What codeblocks need beyond wheels. Docker installs Debian's packages; the other back ends use this machine's."""

import shutil
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from ascientist.errors import InputError
from ascientist.records.settings import Program
from ascientist.sandbox.base import Tell
from ascientist.sandbox.environments import packages, sites
from ascientist.text import one_line

if TYPE_CHECKING:
    from docker import DockerClient
    from docker.models.images import Image

SYSTEM_PATH = "/usr/bin:/bin"
INSTALL_SECONDS = 900


class _Program(NamedTuple):
    title: str
    sign: str  # a command, or the path of a file
    debian: tuple[str, ...]
    settings: tuple[str, ...]  # what it reads under /etc


_KNOWN: dict[Program, _Program] = {
    "java": _Program("Java", "java", ("default-jre-headless",), ("java", "java-*")),
    "graphviz": _Program("Graphviz", "dot", ("graphviz", "fonts-dejavu-core"), ("fonts",)),
    "wordnet": _Program("WordNet's database", "/usr/share/wordnet/data.noun", ("wordnet-base",), ()),
}


def absent(names: Sequence[Program], path: str | None = None) -> list[Program]:
    """Those that this machine lacks, with commands looked for on `path`."""
    signs = {name: _KNOWN[name].sign for name in names}
    return [
        name
        for name, sign in signs.items()
        if not (Path(sign).is_file() if "/" in sign else shutil.which(sign, path=path))
    ]


def require(names: Sequence[Program], path: str | None = None) -> None:
    if missing := [_KNOWN[name] for name in absent(names, path)]:
        raise InputError(
            f"A codeblock needs {' and '.join(each.title for each in missing)}, which this machine lacks. On Debian or "
            f"Ubuntu, run `sudo apt install {' '.join(name for each in missing for name in each.debian)}`; "
            "or use Docker, where it is installed for you."
        )


def debian_packages(names: Sequence[Program]) -> list[str]:
    return [package for name in names for package in _KNOWN[name].debian]


def settings_folders(names: Sequence[Program]) -> list[str]:
    return [str(path) for name in names for pattern in _KNOWN[name].settings for path in Path("/etc").glob(pattern)]


def layer(client: "DockerClient", parent: "Image", names: Sequence[Program], tell: Tell) -> "Image":
    """The image with the programs, in one cached layer for each. Only apt-get runs with the network on."""
    from ascientist.sandbox.docker.image import REPOSITORY

    for name, program in _KNOWN.items():
        if name not in names:
            continue
        tag = packages.digest(parent.id, program.debian)
        with sites.lock(tag):
            found = client.images.list(f"{REPOSITORY}:{tag}")
            parent = found[0] if found else _install(client, parent, program, REPOSITORY, tag, tell)
    return parent


def _install(
    client: "DockerClient", parent: "Image", program: _Program, repository: str, tag: str, tell: Tell
) -> "Image":
    tell(f"Installing {program.title} for the sandbox. This happens once")
    install = (
        "export DEBIAN_FRONTEND=noninteractive; mkdir -p /usr/share/man/man1 && apt-get update -qq && "
        f"timeout {INSTALL_SECONDS} apt-get install -y -qq --no-install-recommends {' '.join(program.debian)} && "
        "apt-get clean && rm -rf /var/lib/apt/lists/*"
    )
    script = f"test -f {program.sign} || command -v {program.sign} || {{ {install}; }}"
    container = client.containers.create(parent, entrypoint=["sh", "-c", script], user="0")
    try:
        container.start()
        if container.wait()["StatusCode"]:
            said = container.logs(stdout=False, tail=1).decode(errors="replace")
            raise packages.Unfetched(
                f"{program.title} could not be installed in the sandbox's image ({one_line(said)[:200]}). "
                "Check that containers reach Debian's archive, or set ASCIENTIST_IMAGE to an image that has it."
            )
        return container.commit(repository, tag)
    finally:
        container.remove(force=True)
