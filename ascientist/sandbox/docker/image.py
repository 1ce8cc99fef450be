"""The Docker image of an experiment's environment: a base with Python, and cached layers of packages."""

import json
import sys
import tarfile
import tempfile
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

from docker import DockerClient
from docker.errors import APIError, ImageNotFound
from docker.models.images import Image
from docker.types import LogConfig
from packaging.utils import canonicalize_name

from ascientist.errors import InputError
from ascientist.sandbox.base import EXTRA_SITE, SITE, MountedData, Tell, Unavailable
from ascientist.sandbox.environments import packages, sites
from ascientist.text import one_line

PULLED_BASE = f"python:3.{sys.version_info.minor}-slim"
LOCAL_BASE = "ascientist-base"
REPOSITORY = "ascientist-environment"
PACKAGES_LABEL = "org.ascientist.packages"
_LOGGED = LogConfig(type="json-file")

_PROBE = """\
import importlib.metadata, json, os, platform, sys
markers = {
    "implementation_name": sys.implementation.name,
    "implementation_version": "%d.%d.%d" % sys.implementation.version[:3],
    "os_name": os.name,
    "platform_machine": platform.machine(),
    "platform_python_implementation": platform.python_implementation(),
    "platform_release": platform.release(),
    "platform_system": platform.system(),
    "platform_version": platform.version(),
    "python_full_version": platform.python_version().rstrip("+"),
    "python_version": "%d.%d" % sys.version_info[:2],
    "sys_platform": sys.platform,
}
own = {each.metadata["Name"]: each.version for each in importlib.metadata.distributions() if each.metadata["Name"]}
print(json.dumps([sys.version_info[:2], markers, platform.libc_ver(), own]))
"""


def _present(client: DockerClient, name: str) -> Image | None:
    try:
        return client.images.get(name)
    except ImageNotFound:
        return None


def find_base(client: DockerClient, setting: str | None) -> Image | None:
    names = [setting] if setting else [PULLED_BASE, LOCAL_BASE]
    for name in names:
        if image := _present(client, name):
            return image
    return None


def pull_base(client: DockerClient, setting: str | None, tell: Tell) -> Image:
    name = setting or PULLED_BASE
    tell(f"Pulling the base image {name}")
    try:  # a pull that has begun tells of its failure among its progress
        errors = [step["error"] for step in client.api.pull(name, stream=True, decode=True) if "error" in step]
        if not errors:
            return client.images.get(name)
    except APIError as error:
        errors = [error.explanation]
    raise Unavailable(
        f"The base image {name} is not here and could not be pulled ({one_line(str(errors[-1]))}). "
        "Set ASCIENTIST_IMAGE to a local image with Python 3.11 or later, or make one with `make base-image`."
    )


def versions(image: Image) -> dict[str, str]:
    found: dict[str, str] = json.loads(image.labels[PACKAGES_LABEL])
    return found


def _standard_tag(base: Image) -> str:
    return packages.digest(base.id, packages.SCIENTIFIC, packages.RUNNER, [])


def find_standard(client: DockerClient, base: Image) -> Image | None:
    return _present(client, f"{REPOSITORY}:{_standard_tag(base)}")


def standard(client: DockerClient, base: Image, tell: Tell) -> Image:
    def unpack(site: Path, linux: packages.Linux) -> None:
        packages.unpack_standard(site, linux, tell)

    return _with_packages(client, base, _standard_tag(base), SITE, unpack)


def extended(
    client: DockerClient, parent: Image, wanted: Sequence[str], prefer: Mapping[str, str], tell: Tell
) -> Image:
    have = versions(parent)
    lacking = packages.lacking(wanted, have)
    if not lacking:
        return parent

    def unpack(site: Path, linux: packages.Linux) -> None:
        packages.unpack_extra(wanted, lacking, have, prefer, site, linux, tell)

    return _with_packages(client, parent, packages.digest(parent.id, sorted(wanted), prefer), EXTRA_SITE, unpack)


def with_data(client: DockerClient, parent: Image, data: Sequence[MountedData]) -> Image:
    """The image with the data sets in it, for an engine that cannot see this machine's folders."""
    tag = packages.digest(parent.id, [(item.inside, item.digest) for item in data])
    contents = {item.inside: item.path for item in data}
    return _present(client, f"{REPOSITORY}:{tag}") or _commit(client, parent, tag, contents, ["-c", ""], {})


def _with_packages(
    client: DockerClient, parent: Image, tag: str, inside: str, unpack: Callable[[Path, packages.Linux], None]
) -> Image:
    if found := _present(client, f"{REPOSITORY}:{tag}"):
        return found
    with sites.lock(tag), tempfile.TemporaryDirectory(prefix="ascientist-") as scratch:
        if found := _present(client, f"{REPOSITORY}:{tag}"):  # another process was building it
            return found
        linux, own = probe(client, parent)
        site = Path(scratch)
        unpack(site, linux)
        have = (own if inside == SITE else versions(parent)) | packages.versions([scratch])
        labels = {PACKAGES_LABEL: json.dumps(have, sort_keys=True)}
        finishing = Path(__file__).with_name("finishing.py").read_text("utf-8")
        return _commit(client, parent, tag, {inside: site}, ["-I", "-S", "-c", finishing, inside], labels)


def _commit(
    client: DockerClient, parent: Image, tag: str, contents: Mapping[str, Path], then: list[str], labels: dict[str, str]
) -> Image:
    container = client.containers.create(
        parent, entrypoint=["python3", *then], user="0", network_mode="none", log_config=_LOGGED, labels=labels
    )
    try:
        with tempfile.TemporaryFile() as archive:
            with tarfile.open(fileobj=archive, mode="w") as tar:
                for inside, path in contents.items():
                    tar.add(path, inside.lstrip("/"), filter=_readable_by_all)
                end_mark = archive.tell() + 2 * tarfile.BLOCKSIZE
            archive.truncate(end_mark)  # Podman stops reading there, and fails if tarfile's padding is still to come
            archive.seek(0)
            container.put_archive("/", archive)
        container.start()
        if status := container.wait()["StatusCode"]:
            said = one_line(container.logs(tail=1).decode(errors="replace"))[:200] or f"exit status {status}"
            raise InputError(
                f"The sandbox's image could not be finished ({said}). Check the engine's free memory and disk, "
                "and that python3 works in the base image."
            )
        return container.commit(REPOSITORY, tag)  # with the container's labels: Podman would drop any given here
    finally:
        container.remove(force=True)


def _readable_by_all(member: tarfile.TarInfo) -> tarfile.TarInfo:
    member.uid = member.gid = 0
    member.mode = 0o755
    member.mtime = int(member.mtime)
    return member


def probe(client: DockerClient, base: Image) -> tuple[packages.Linux, dict[str, str]]:
    """What decides the wheels, and the packages that the image has of its own."""
    unfit = InputError(
        f"The base image {(base.tags or [base.short_id])[0]} has no python3 of version 3.11 or later on glibc. "
        f"Set ASCIENTIST_IMAGE to one that has, such as {PULLED_BASE}."
    )
    container = client.containers.create(
        base, entrypoint=["python3", "-c", _PROBE], network_mode="none", log_config=_LOGGED
    )
    try:
        container.start()
        container.wait()
        (major, minor), markers, (libc, libc_version), own = json.loads(container.logs(stderr=False))
    except ValueError as error:
        raise unfit from error
    except APIError as error:
        if "python3" not in str(error.explanation):  # the engine's own fault
            raise
        raise unfit from error
    finally:
        container.remove(force=True)
    if (major, minor) < (3, 11) or libc != "glibc":
        raise unfit
    linux = packages.Linux(markers, int(libc_version.split(".")[1]))
    return linux, {canonicalize_name(name): version for name, version in own.items()}
