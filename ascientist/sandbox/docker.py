"""The Docker back end: no network, no keys, no root, and of the host only its data sets."""

import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from typing import Any

import docker
from docker.errors import DockerException
from docker.models.containers import Container
from docker.models.images import Image
from docker.types import DeviceRequest, LogConfig, Mount
from docker.utils.socket import SocketError, frames_iter

from ascientist.errors import InputError
from ascientist.records.resources import Machine
from ascientist.records.settings import Backend, SandboxSettings
from ascientist.sandbox import base, image, packages, programs, threads
from ascientist.sandbox.base import NOBODY, SPARE_TASKS, WORK, WRITABLE, Shown, Tell, Unavailable
from ascientist.text import MEGABYTE, count, one_line

LABEL = "org.ascientist.sandbox"


@contextmanager
def _engine() -> Iterator[None]:
    try:
        yield
    except docker.errors.APIError as error:
        raise InputError(
            f"Docker refused: {one_line(str(error.explanation))}. "
            "Check [sandbox] in study.toml and the engine's free disk space."
        ) from error
    except (DockerException, OSError) as error:
        if not isinstance(error, DockerException) and not type(error).__module__.startswith("requests"):
            raise
        fix = (
            "Add your user to the docker group" if "Permission" in str(error) else "Start Docker, or check DOCKER_HOST"
        )
        raise Unavailable(f"No Docker engine answers. {fix}.") from error


class DockerProcess:
    def __init__(self, container: Container) -> None:
        self._container = container
        self._socket: Any = None
        try:
            self._socket = container.attach_socket(params={"stdin": 1, "stdout": 1, "stderr": 1, "stream": 1})
            container.start()
        except BaseException:
            self.close()
            raise

    @property
    def _raw(self) -> Any:
        return getattr(self._socket, "_sock", self._socket)  # on a Unix socket the SDK gives a read-only wrapper

    def write(self, data: bytes) -> None:
        if raw := self._raw:  # closing takes it away, and a model's reply may come after that
            raw.sendall(data)

    def chunks(self) -> Iterator[tuple[int, bytes]]:
        with suppress(SocketError):
            yield from frames_iter(self._socket, tty=False)

    def close(self) -> None:
        with suppress(DockerException, OSError):
            self._container.remove(force=True, v=True)
        if self._socket is not None:
            raw = self._raw
            if response := getattr(self._socket, "_response", None):
                response.close()
            self._socket.close()
            raw.close()


class DockerSandbox:
    name: Backend = "docker"

    def __init__(self, settings: SandboxSettings) -> None:
        """Raises Unavailable if no engine answers."""
        self.settings = settings
        self.threads: Mapping[str, int] = threads.asked()
        with _engine():
            docker.from_env(timeout=10).close()  # a quick answer first: building an image needs a long timeout
            self._client = docker.from_env(timeout=600)
            self._info = self._client.info()
            self.base = image.find_base(self._client, settings.image)
            self.environment = self.base and image.find_standard(self._client, self.base)
        self._cores = min(settings.cores, self._info["NCPU"])
        self._memory_mb = min(settings.memory_mb, self._info["MemTotal"] // MEGABYTE)
        self._sees_host = self._client.api.base_url in ("http+docker://localhost", "http+docker://localnpipe")

    def describe(self) -> str:
        return base.in_words("a Docker container", self.settings, count(self._cores, "core"), f"{self._memory_mb:,} MB")

    def gaps(self) -> list[str]:
        gaps = {
            "MemoryLimit": f"This engine cannot hold a hard limit on memory: {base.WATCHED}.",
            "PidsLimit": f"This engine cannot hold a hard limit on processes: {base.WATCHED}.",
            "CpuCfsQuota": "This engine cannot limit the cores.",
        }
        return [gap for key, gap in gaps.items() if not self._info.get(key)] + base.opened(self.settings)

    def machine(self) -> Machine:
        return packages.machine(self.settings, self._cores, self._memory_mb, self.versions())

    def versions(self) -> dict[str, str]:
        return image.versions(self.environment) if self.environment else {}

    def prepare(self, tell: Tell, prefer: Mapping[str, str] | None = None) -> None:
        with _engine():
            self._remove_leftovers()
            self.base = self.base or image.pull_base(self._client, self.settings.image, tell)
            standard = image.standard(self._client, self.base, tell)
            standard = programs.layer(self._client, standard, self.settings.programs, tell)
            self.environment = image.extended(self._client, standard, self.settings.packages, prefer or {}, tell)

    def _remove_leftovers(self) -> None:
        """A container removes itself when it ends, but not if its host was killed before starting it."""
        idle = {"label": LABEL, "status": ["created", "exited"]}
        for container in self._client.api.containers(all=True, filters=idle):
            if time.time() > float(container["Labels"][LABEL]) + 3600:
                with suppress(DockerException):
                    self._client.api.remove_container(container["Id"])

    def start(self, program: str, seconds: float, data: Sequence[Shown] = ()) -> DockerProcess:
        assert self.environment is not None, "prepare() comes first"
        with _engine():
            if self._sees_host or not data:
                mounts = [Mount(item.inside, str(item.path), "bind", read_only=True) for item in data]
                try:
                    return self._start(self.environment, program, seconds, data, mounts)
                except docker.errors.APIError as error:  # such as a folder that Docker Desktop does not share
                    if not data or "mount" not in str(error.explanation).lower():
                        raise
            return self._start(image.with_data(self._client, self.environment, data), program, seconds, data, [])

    def _start(
        self, system: Image, program: str, seconds: float, data: Sequence[Shown], mounts: list[Mount]
    ) -> DockerProcess:
        settings, memory = self.settings, f"{self._memory_mb}m"
        container = self._client.containers.create(
            system,
            entrypoint=["python3", *base.kept(program, settings, self._memory_mb, seconds)],
            environment=base.isolated_environment(self._cores, self.threads, data),
            use_config_proxy=False,  # proxy addresses can hold passwords
            working_dir=WORK,
            user=f"{NOBODY}:{NOBODY}",
            network_mode="bridge" if settings.network else "none",
            read_only=True,
            mounts=mounts,
            tmpfs=dict.fromkeys(WRITABLE, f"size={settings.disk_mb}m,uid={NOBODY},gid={NOBODY},exec"),
            device_requests=[DeviceRequest(count=-1, capabilities=[["gpu"]])] if settings.gpu else [],
            cap_drop=["ALL"],
            security_opt=["no-new-privileges"],
            mem_limit=memory,
            memswap_limit=memory,
            nano_cpus=self._cores * 10**9 if self._info.get("CpuCfsQuota") else 0,
            pids_limit=settings.processes + SPARE_TASKS,
            init=False,  # the keeper is the first process
            stdin_open=True,
            auto_remove=True,
            log_config=LogConfig(type="none"),
            labels={LABEL: str(time.time())},
        )
        return DockerProcess(container)
