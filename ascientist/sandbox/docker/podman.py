"""Where Podman differs from Docker, whose API it serves."""

from collections.abc import Mapping
from typing import Any

from docker import DockerClient

from ascientist.sandbox import seccomp

# It knows no uid= for a tmpfs. U gives the folder to the user, for where the image's own mode prevails.
OPEN_FOLDER = "mode=1777,U,notmpcopyup"
# It gives a read-only container these folders, writable and with no limit. /run may hold its host's secrets.
CLOSED_FOLDERS = dict.fromkeys(("/run", "/var/tmp"), "ro,size=4k,mode=700,notmpcopyup")
# It may hand its own proxies to a container, and their addresses can hold passwords.
NO_PROXIES = {name: "" for kind in ("http", "https", "ftp") for name in (f"{kind}_proxy", f"{kind.upper()}_PROXY")}
_MACHINES = {"amd64": "x86_64", "arm64": "aarch64"}


def host_facts(client: DockerClient) -> dict[str, Any]:
    """The host as Podman's own API describes it. Asked in Docker's way, it claims to hold limits that it ignores."""
    reply = client.api.get(f"{client.api.base_url}/v4.0.0/libpod/info", timeout=client.api.timeout)
    reply.raise_for_status()
    host: dict[str, Any] = reply.json()["host"]
    return host


def held_limits(host: Mapping[str, Any]) -> set[str]:
    """The cgroup controllers that it can use."""
    if host["security"]["rootless"] and (host["cgroupVersion"], host["cgroupManager"]) != ("v2", "systemd"):
        return set()
    return set(host.get("cgroupControllers") or [])


def system_call_filter(engine_architecture: str, image_architecture: str) -> bytes | None:
    """The filter for the keeper to add, since Podman's own lets code make user namespaces. An emulator refuses it."""
    if engine_architecture != image_architecture:
        return None
    return seccomp.program(_MACHINES.get(engine_architecture, ""))
