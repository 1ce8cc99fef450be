"""The Docker back end: no network, no keys, no root, and of the host only its data sets."""

import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, suppress

from docker.errors import APIError, DockerException
from docker.models.containers import Container
from docker.models.images import Image
from docker.types import DeviceRequest, LogConfig, Mount

from ascientist.errors import InputError
from ascientist.records.plans.resources import Machine
from ascientist.records.settings import Backend, SandboxSettings
from ascientist.sandbox import base, threads
from ascientist.sandbox.base import LOST, NOBODY, SPARE_TASKS, WORK, WRITABLE, MountedData, Tell
from ascientist.sandbox.docker import image, podman
from ascientist.sandbox.docker.attachment import Attachment
from ascientist.sandbox.docker.engine import Engine
from ascientist.sandbox.environments import packages, programs
from ascientist.text import MEGABYTE, count, one_line

LABEL = "org.ascientist.sandbox"
_TRIAL = "open('trial', 'w').close(); print('started')"


class DockerProcess:
    def __init__(self, container: Container) -> None:
        self._container = container
        self._closed = False
        try:
            streams = {"stdin": 1, "stdout": 1, "stderr": 1, "stream": 1}
            self._attachment = Attachment(container.attach_socket(params=streams))
        except BaseException:
            self._remove()
            raise
        try:
            container.start()
        except BaseException:
            self.close()
            raise

    def write(self, data: bytes) -> None:
        if not self._closed:  # a model's reply may come after that
            self._attachment.write(data)

    def chunks(self) -> Iterator[tuple[int, bytes]]:
        with suppress(OSError):
            yield from self._attachment.chunks()
        if not self._closed:
            try:
                self._container.reload()
            except DockerException:  # the engine answers, and the container has removed itself
                pass
            except OSError:
                yield LOST, b"the connection to the container's engine was lost"

    def close(self) -> None:
        self._closed = True
        self._remove()
        self._attachment.close()

    def _remove(self) -> None:
        with suppress(DockerException, OSError):
            self._container.remove(force=True, v=True)


class DockerSandbox:
    name: Backend = "docker"

    def __init__(self, settings: SandboxSettings) -> None:
        """Raises Unavailable if no engine answers."""
        self.settings = settings
        self.threads: Mapping[str, int] = threads.asked()
        self.engine = Engine()
        self._client = self.engine.client
        self._info = self.engine.info
        self._sees_host = self.engine.is_local
        with self.engine.explained():
            self.base = image.find_base(self._client, settings.image)
            self.environment = image.find_standard(self._client, self.base) if self.base else None
        self._cores = min(settings.cores, self._info["NCPU"])
        self._memory_mb = min(settings.memory_mb, self._info["MemTotal"] // MEGABYTE)

    def describe(self) -> str:
        return base.in_words(
            f"a {self.engine.title} container", self.settings, count(self._cores, "core"), f"{self._memory_mb:,} MB"
        )

    def gaps(self) -> list[str]:
        gaps = {
            "memory": f"This engine cannot hold a hard limit on memory: {base.WATCHED}.",
            "pids": f"This engine cannot hold a hard limit on processes: {base.WATCHED}.",
            "cpu": "This engine cannot limit the cores.",
        }
        found = [gap for limit, gap in gaps.items() if limit not in self.engine.held_limits]
        if self.engine.is_podman and self.base and not self._filter(self.base):
            found.append("With this image's processor, Podman lets code make user namespaces.")
        if self.engine.is_podman and self.settings.gpu:
            found.append("Podman may ignore the request for a GPU, and the code then finds none.")
        return found + base.opened(self.settings)

    def _filter(self, system: Image) -> bytes | None:
        if not self.engine.is_podman:
            return None
        return podman.system_call_filter(self._info["Architecture"], system.attrs["Architecture"])

    def check(self) -> None:
        """Starts an empty sandbox on the base image, if that is here, and raises the reason if it cannot."""
        if self.base is None:
            return
        with self.engine.explained():
            image.probe(self._client, self.base)
            with closing(self._start(self.base, _TRIAL, 30, (), [])) as process:
                said = one_line(b"".join(data for _, data in process.chunks()).decode(errors="replace"))
        if not said.endswith("started"):
            raise InputError(
                f"{self.engine.title} starts a sandbox, but it ends at once ({said[-200:] or 'it gave no reason'}). "
                "Check [sandbox] in study.toml, and the engine's log."
            )

    def machine(self) -> Machine:
        return packages.machine(self.settings, self._cores, self._memory_mb, self.versions())

    def versions(self) -> dict[str, str]:
        return image.versions(self.environment) if self.environment else {}

    def prepare(self, tell: Tell, prefer: Mapping[str, str] | None = None) -> None:
        with self.engine.explained():
            self._remove_leftovers()
            self.base = self.base or image.pull_base(self._client, self.settings.image, tell)
            standard = image.standard(self._client, self.base, tell)
            standard = programs.layer(self._client, standard, self.settings.programs, tell)
            self.environment = image.extended(self._client, standard, self.settings.packages, prefer or {}, tell)

    def _remove_leftovers(self) -> None:
        """Removes old idle containers. One removes itself when it ends, but not if its host died before starting it."""
        idle = {"label": LABEL, "status": ["created", "exited"]}
        for container in self._client.api.containers(all=True, filters=idle):
            if time.time() > float(container["Labels"][LABEL]) + 3600:
                with suppress(DockerException):
                    self._client.api.remove_container(container["Id"])

    def start(self, program: str, seconds: float, data: Sequence[MountedData] = ()) -> DockerProcess:
        assert self.environment is not None, "prepare() comes first"
        with self.engine.explained():
            if self._sees_host or not data:
                mounts = [Mount(item.inside, str(item.path), "bind", read_only=True) for item in data]
                try:
                    return self._start(self.environment, program, seconds, data, mounts)
                except APIError as error:  # such as a folder that Docker Desktop does not share
                    if not data or "mount" not in str(error.explanation).lower():
                        raise
            return self._start(image.with_data(self._client, self.environment, data), program, seconds, data, [])

    def _start(
        self, system: Image, program: str, seconds: float, data: Sequence[MountedData], mounts: list[Mount]
    ) -> DockerProcess:
        settings = self.settings
        held = self.engine.held_limits
        rules = self._filter(system)
        memory = f"{self._memory_mb}m" if "memory" in held else None
        variables = base.isolated_environment(self._cores, self.threads, data)
        access = podman.OPEN_FOLDER if self.engine.is_podman else f"uid={NOBODY},gid={NOBODY}"
        folders = dict.fromkeys(WRITABLE, f"size={settings.disk_mb}m,{access},exec")
        if self.engine.is_podman:
            variables |= podman.NO_PROXIES
            folders |= podman.CLOSED_FOLDERS
        container = self._client.containers.create(
            system,
            entrypoint=[
                "python3",
                *base.kept(program, settings, self._memory_mb, seconds, filter=rules.hex() if rules else None),
            ],
            environment=variables,
            use_config_proxy=False,  # proxy addresses can hold passwords
            working_dir=WORK,
            user=f"{NOBODY}:{NOBODY}",
            network_mode="bridge" if settings.network else "none",
            read_only=True,
            mounts=mounts,
            tmpfs=folders,
            device_requests=[DeviceRequest(count=-1, capabilities=[["gpu"]])] if settings.gpu else [],
            cap_drop=["ALL"],
            security_opt=["no-new-privileges"],
            mem_limit=memory,
            memswap_limit=memory,
            nano_cpus=self._cores * 10**9 if "cpu" in held else 0,
            pids_limit=settings.processes + SPARE_TASKS if "pids" in held else None,
            init=False,  # the keeper is the first process
            stdin_open=True,
            auto_remove=True,
            log_config=LogConfig(type="none"),
            labels={LABEL: str(time.time())},
        )
        return DockerProcess(container)
