"""The connection to a Docker or Podman engine, and why it fails."""

import http.client
import os
import socket
import ssl
from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import Any

import requests
import urllib3
from docker import DockerClient
from docker.constants import MINIMUM_DOCKER_API_VERSION
from docker.context import ContextAPI
from docker.errors import APIError, DockerException, TLSParameterError
from docker.utils import kwargs_from_env

from ascientist.errors import InputError
from ascientist.sandbox.base import Unavailable
from ascientist.sandbox.docker import podman
from ascientist.sandbox.docker.ssh import SshAdapter, SshFailed
from ascientist.text import one_line

ANSWER_SECONDS = 15
WORK_SECONDS = 600  # building an image takes long
_LIMITS = {"memory": "MemoryLimit", "pids": "PidsLimit", "cpu": "CpuCfsQuota"}
_CERTIFICATES = "Set DOCKER_CERT_PATH to the folder with this engine's ca.pem, cert.pem and key.pem"


class Engine:
    def __init__(self) -> None:
        """The engine of DOCKER_HOST or of the current context. Raises Unavailable if it does not answer."""
        self.address = os.environ.get("DOCKER_HOST", "")
        self.title = "Docker"
        try:
            options = _options()
            self.address = options.get("base_url", "")
            with closing(self._client(options, MINIMUM_DOCKER_API_VERSION, ANSWER_SECONDS)) as first:
                version = first.version(api_version=False)
            self.client = self._client(options, version["ApiVersion"], WORK_SECONDS)
            self.info: dict[str, Any] = self.client.info()
            self.held_limits = {limit for limit, key in _LIMITS.items() if self.info.get(key)}
            if any("Podman" in part["Name"] for part in version.get("Components") or []):
                self.title = "Podman"
                self.held_limits = podman.held_limits(podman.host_facts(self.client))
        except (DockerException, OSError, ValueError, KeyError, TypeError) as error:
            raise self._unreachable(error) from error

    @property
    def is_podman(self) -> bool:
        return self.title == "Podman"

    @property
    def is_local(self) -> bool:
        return not self.address or self.address.startswith(("unix:", "http+unix:", "npipe:"))

    def _client(self, options: dict[str, Any], version: str, seconds: int) -> DockerClient:
        if not self.address.startswith("ssh://"):
            client = DockerClient(**options, version=version, timeout=seconds)
            if isinstance(client.api.verify, str):  # or REQUESTS_CA_BUNDLE would take the place of the engine's ca.pem
                client.api.trust_env = False
                client.api.proxies = requests.utils.get_environ_proxies(client.api.base_url)
            return client
        client = DockerClient("unix:///unused", version=version, timeout=seconds)
        client.api.mount("http+docker://", SshAdapter(self.address))
        return client

    @contextmanager
    def explained(self) -> Iterator[None]:
        """Turns the SDK's errors into sentences."""
        try:
            yield
        except APIError as error:
            said = one_line(str(error.explanation or error)).rstrip(".")
            raise InputError(f"{self.title} refused: {said}. {self._remedy(said.lower())}.") from error
        except (DockerException, requests.RequestException, urllib3.exceptions.HTTPError) as error:
            raise self._unreachable(error) from error

    def _remedy(self, said: str) -> str:
        command = self.title.lower()
        if "no space left" in said or "disk quota" in said:
            return f"The engine's disk is full: `{command} system df` shows what fills it"
        if "gpu" in said or "nvidia" in said:
            return "Install NVIDIA's container toolkit, or set gpu = false under [sandbox] in study.toml"
        if "rlimit" in said and self.is_podman:
            return "The engine asks for higher ulimits than it may have: lower default_ulimits in containers.conf"
        if "reference" in said:
            return "Check the name in ASCIENTIST_IMAGE, or `image` under [sandbox] in study.toml"
        return (
            f"Check that `{command} run` works with this engine, and [sandbox] in study.toml; "
            "on Linux, ASCIENTIST_SANDBOX=bubblewrap needs no engine"
        )

    def _unreachable(self, error: BaseException) -> Unavailable:
        causes = _causes(error)
        reason = next(filter(None, map(self._reason, causes)), None)
        reason = reason or f"{one_line(str(causes[-1]))[:200].rstrip('.')}. Check DOCKER_HOST, or the Docker context"
        where = f" at {self.address}" if self.address else ""
        return Unavailable(f"No {self.title} engine answers{where}: {reason}.")

    def _reason(self, error: BaseException) -> str | None:
        match error:
            case SshFailed():
                return (
                    f"{str(error).rstrip('.')}. `ssh` must log in there with a known host key and no prompt, "
                    "and `docker version` must work there"
                )
            case TLSParameterError():
                return f"a file for TLS is missing. {_CERTIFICATES}"
            case ssl.SSLCertVerificationError():
                return f"its certificate is not trusted ({error.verify_message.rstrip('.')}). {_CERTIFICATES}"
            case ssl.SSLError(reason="WRONG_VERSION_NUMBER" | "RECORD_LAYER_FAILURE"):
                return "it does not speak TLS. Check the port, or unset DOCKER_TLS_VERIFY and DOCKER_CERT_PATH"
            case ssl.SSLError():
                said = (getattr(error, "reason", None) or str(error)).lower().replace("_", " ")
                return f"TLS failed ({said}). {_CERTIFICATES}"
            case PermissionError() if self.is_local:
                return "you may not use its socket. Add your user to the docker group, or use a rootless engine"
            case FileNotFoundError() | ConnectionRefusedError():
                return "nothing listens there. Start Docker or `podman system service`, or check DOCKER_HOST"
            case socket.gaierror():
                return "the host's name cannot be resolved. Check DOCKER_HOST and the network"
            case TimeoutError():
                return "no reply came in time. Check the network, and whether the engine hangs"
            case ConnectionError() if self.address.startswith(("tcp:", "http:", "https:")):
                return f"it closed the connection. If it runs and needs TLS: set DOCKER_TLS_VERIFY=1. {_CERTIFICATES}"
            case ConnectionError():
                return "it closed the connection. Check that it still runs"
            case APIError() if "HTTPS" in str(error.explanation):
                return f"it needs TLS. Set DOCKER_TLS_VERIFY=1. {_CERTIFICATES}"
            case APIError(status_code=401 | 403):
                return f"it refuses you ({one_line(str(error.explanation))[:200]}). Ask its owner for access"
            case APIError(status_code=404) | http.client.BadStatusLine() | requests.JSONDecodeError() | KeyError():
                return "what listens there is another kind of server. Check DOCKER_HOST"
        return None


def _options() -> dict[str, Any]:
    options = kwargs_from_env()
    if "base_url" in options:
        return dict(options)
    name = os.environ.get("DOCKER_CONTEXT")
    if name and ContextAPI.get_context(name) is None:
        raise DockerException(f'there is no context "{name}"')  # the SDK would use this machine's engine instead
    return {**ContextAPI.kwargs_from_context(), **options}


def _causes(error: BaseException) -> list[BaseException]:
    """The error and those behind it, outermost first."""
    found = [error]
    while (cause := found[-1].__cause__ or found[-1].__context__) and cause not in found:
        found.append(cause)
    return found
