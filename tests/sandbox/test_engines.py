"""An engine that is reached over TLS or ssh, and the reason when one is not reached."""

import hashlib
import http.server
import os
import random
import shutil
import socket
import threading
from contextlib import closing

import pytest
from docker.errors import APIError

from ascientist.errors import InputError
from ascientist.sandbox.base import LOST, Unavailable
from ascientist.sandbox.docker import engine
from ascientist.sandbox.docker.backend import DockerSandbox
from ascientist.sandbox.docker.engine import Engine
from tests.samples import CODE
from tests.sandbox import engines
from tests.sandbox.running import execute
from tests.waiting import eventually

ECHO = """
import sys
while data := sys.stdin.buffer.read1():
    sys.stdout.buffer.write(data)
    sys.stdout.flush()"""


@pytest.fixture
def engine_socket(docker_sandbox):
    if not docker_sandbox.engine.is_local:
        pytest.skip("the engine has no socket on this machine")
    return docker_sandbox.engine.address.removeprefix("unix://") or "/var/run/docker.sock"


@pytest.fixture
def trusted(monkeypatch, tmp_path):
    for name in ("REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE"):  # they are for other servers, and must not count here
        monkeypatch.setenv(name, str(engines.certificates(tmp_path / name) / "ca.pem"))
    monkeypatch.setenv("DOCKER_TLS_VERIFY", "1")
    monkeypatch.setenv("DOCKER_CERT_PATH", str(engines.certificates(tmp_path / "trusted")))
    return tmp_path / "trusted"


@pytest.fixture
def tls(engine_socket, trusted, monkeypatch):
    with engines.tls_proxy(engine_socket, trusted) as address:
        monkeypatch.setenv("DOCKER_HOST", address)
        yield


@pytest.fixture
def ssh(engine_socket, monkeypatch, tmp_path):
    with engines.sshd(tmp_path):
        monkeypatch.setenv("PATH", f"{tmp_path}:{os.environ['PATH']}")
        monkeypatch.setenv("DOCKER_HOST", f"ssh://box{engine_socket}")
        yield


@pytest.fixture(params=["tls", "ssh"])
def remote(request, docker_sandbox):
    request.getfixturevalue(request.param)
    sandbox = DockerSandbox(docker_sandbox.settings)
    sandbox.prepare(print)
    with closing(sandbox.engine.client):
        yield sandbox


def test_a_remote_sandbox_answers_at_once_and_streams_both_ways(remote):
    with closing(remote.start(ECHO, 30)) as process:
        chunks = process.chunks()
        for sent in (b"a short question", random.randbytes(8 * 2**20)):
            threading.Thread(target=process.write, args=[sent], daemon=True).start()
            back = bytearray()
            while len(back) < len(sent):
                back += next(chunks)[1]
            assert hashlib.sha256(back).digest() == hashlib.sha256(sent).digest()
    assert not remote.engine.is_local
    assert execute(remote, CODE).results


def test_a_lost_connection_is_named_and_ends_the_container(docker_sandbox, engine_socket, trusted, monkeypatch):
    with engines.tls_proxy(engine_socket, trusted) as address:
        monkeypatch.setenv("DOCKER_HOST", address)
        sandbox = DockerSandbox(docker_sandbox.settings)
        process = sandbox.start("import time; time.sleep(120)", 120)
    with closing(process):
        assert list(process.chunks()) == [(LOST, b"the connection to the container's engine was lost")]
    assert eventually(lambda: not docker_sandbox.engine.client.containers.list(filters={"id": process._container.id}))
    with pytest.raises(Unavailable, match="nothing listens there"):
        sandbox.start("", 10)


def reason(monkeypatch, **variables):
    with monkeypatch.context() as patch, pytest.raises(Unavailable) as raised:
        for name, value in variables.items():
            patch.setenv(name, str(value))
        Engine()
    return str(raised.value)


@pytest.mark.usefixtures("tls")
def test_a_fault_of_tls_is_named(monkeypatch, trusted, tmp_path):
    other = engines.certificates(tmp_path / "other")
    assert "certificate is not trusted" in reason(monkeypatch, DOCKER_CERT_PATH=other)
    shutil.copy(trusted / "ca.pem", other)
    assert "cert.pem and key.pem" in reason(monkeypatch, DOCKER_CERT_PATH=other)
    assert "a file for TLS is missing" in reason(monkeypatch, DOCKER_CERT_PATH=tmp_path)
    assert "DOCKER_TLS_VERIFY=1" in reason(monkeypatch, DOCKER_CERT_PATH="", DOCKER_TLS_VERIFY="")


@pytest.mark.usefixtures("ssh")
def test_a_fault_of_ssh_is_named(monkeypatch, tmp_path):
    assert "Host key verification failed" in reason(monkeypatch, DOCKER_HOST="ssh://stranger")
    assert "Permission denied" in reason(monkeypatch, DOCKER_HOST="ssh://keyless")
    assert "Connection refused" in reason(monkeypatch, DOCKER_HOST=f"ssh://box:{engines.free_port()}")
    assert "no such file" in reason(monkeypatch, DOCKER_HOST=f"ssh://box{tmp_path}/none.sock")
    assert "ssh command is not installed" in reason(monkeypatch, PATH=tmp_path / "none")


def test_an_address_with_no_engine_is_named(monkeypatch, tmp_path):
    assert "nothing listens there" in reason(monkeypatch, DOCKER_HOST=f"unix://{tmp_path}/none.sock")
    assert "nothing listens there" in reason(monkeypatch, DOCKER_HOST=f"tcp://127.0.0.1:{engines.free_port()}")
    assert "Invalid bind address" in reason(monkeypatch, DOCKER_HOST="ftp://127.0.0.1:1")
    assert 'no context "absent"' in reason(monkeypatch, DOCKER_HOST="", DOCKER_CONTEXT="absent")
    with socket.create_server(("127.0.0.1", 0)) as silent, monkeypatch.context() as patch:
        patch.setattr(engine, "ANSWER_SECONDS", 0.1)
        assert "no reply came" in reason(monkeypatch, DOCKER_HOST=f"tcp://127.0.0.1:{silent.getsockname()[1]}")


def test_another_kind_of_server_is_named(monkeypatch, trusted):
    with http.server.HTTPServer(("127.0.0.1", 0), http.server.SimpleHTTPRequestHandler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        monkeypatch.setenv("DOCKER_HOST", f"tcp://127.0.0.1:{server.server_port}")
        try:
            assert "does not speak TLS" in reason(monkeypatch)
            assert "another kind of server" in reason(monkeypatch, DOCKER_CERT_PATH="", DOCKER_TLS_VERIFY="")
        finally:
            server.shutdown()


def test_a_refusal_blames_the_disk_only_if_it_is_full(docker_sandbox):
    with pytest.raises(InputError, match=r"refused: .*reference.*Check the name in ASCIENTIST_IMAGE") as raised:
        DockerSandbox(docker_sandbox.settings.model_copy(update={"image": "Not A Name"}))
    assert "disk" not in str(raised.value)
    with pytest.raises(InputError, match="disk is full"), docker_sandbox.engine.explained():
        raise APIError("500", explanation="write /var/lib/docker/tmp/layer: no space left on device")


def test_the_check_starts_a_sandbox_and_gives_the_engines_reason(docker_sandbox, monkeypatch):
    docker_sandbox.check()
    monkeypatch.setattr("ascientist.sandbox.docker.backend.WRITABLE", ("relative",))
    with pytest.raises(InputError, match=r"refused: .*relative"):
        docker_sandbox.check()
