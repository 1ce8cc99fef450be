"""Real ways to an engine, each on the loopback or a socket of its own: TLS, ssh, and Podman's service."""

import asyncio
import os
import shutil
import socket
import ssl
import subprocess
import tempfile
import threading
from contextlib import contextmanager, suppress
from pathlib import Path

from tests.conftest import lacking
from tests.waiting import eventually


def tool(name):
    return shutil.which(name, path=f"{os.environ['PATH']}:/usr/sbin") or lacking(f"{name} is not installed")


def run(*command, **options):
    subprocess.run(command, check=True, capture_output=True, **options)


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


def listens(family, address):
    with socket.socket(family) as probe:
        return probe.connect_ex(address) == 0


def certificates(folder):
    """A folder for DOCKER_CERT_PATH. Its one certificate is the authority's, the server's and the client's."""
    folder.mkdir()
    request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout key.pem -out cert.pem"
    names = ["-subj", f"/CN={folder.name}", "-addext", "subjectAltName=IP:127.0.0.1"]
    run(tool("openssl"), *request.split(), *names, cwd=folder)
    shutil.copy(folder / "cert.pem", folder / "ca.pem")
    return folder


@contextmanager
def tls_proxy(path, folder):
    """Serves a Unix socket as `dockerd --tlsverify` would, and gives the address."""
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH, cafile=folder / "ca.pem")
    context.load_cert_chain(folder / "cert.pem", folder / "key.pem")
    context.verify_mode = ssl.CERT_REQUIRED
    port, stop, ready = free_port(), threading.Event(), threading.Event()

    async def copy(reader, writer):
        try:
            with suppress(OSError):
                while data := await reader.read(65536):
                    writer.write(data)
                    await writer.drain()
        finally:
            writer.close()

    async def join(reader, writer):
        far_reader, far_writer = await asyncio.open_unix_connection(path)
        with suppress(asyncio.CancelledError):
            await asyncio.gather(copy(reader, far_writer), copy(far_reader, writer))

    async def serve():
        server = await asyncio.start_server(join, "127.0.0.1", port, ssl=context)
        ready.set()
        await asyncio.to_thread(stop.wait)
        server.close()

    thread = threading.Thread(target=asyncio.run, args=[serve()], daemon=True)
    thread.start()
    try:
        assert ready.wait(30)
        yield f"tcp://127.0.0.1:{port}"
    finally:
        stop.set()
        thread.join()


@contextmanager
def serving(*command):
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        try:
            yield
        finally:
            process.terminate()


@contextmanager
def sshd(folder):
    """Gives its port. `folder`/ssh is the real client, with a configuration that knows the server as "box"."""
    port = free_port()
    for key in ("host", "user"):
        run(tool("ssh-keygen"), "-q", "-t", "ed25519", "-N", "", "-f", folder / key)
    (folder / "known").write_text(f"box {(folder / 'host.pub').read_text()}")
    (folder / "config").write_text(f"""\
Host stranger
    HostKeyAlias stranger
Host keyless
    PubkeyAuthentication no
Host *
    HostName 127.0.0.1
    Port {port}
    HostKeyAlias box
    IdentityFile {folder}/user
    IdentitiesOnly yes
    UserKnownHostsFile {folder}/known
""")
    (folder / "ssh").write_text(f'#!/bin/sh\nexec {tool("ssh")} -F {folder}/config "$@"\n')
    (folder / "ssh").chmod(0o755)
    if os.geteuid() == 0:
        Path("/run/sshd").mkdir(exist_ok=True)
    options = [f"ListenAddress=127.0.0.1:{port}", f"AuthorizedKeysFile={folder}/user.pub", "StrictModes=no"]
    options += ["PidFile=none", "PasswordAuthentication=no", f"SetEnv=HOME={folder}"]
    with serving(tool("sshd"), "-D", "-f", os.devnull, "-h", folder / "host", *(f"-o{each}" for each in options)):
        assert eventually(lambda: listens(socket.AF_INET, ("127.0.0.1", port)))
        yield port


@contextmanager
def podman_service():
    """Podman with a store of its own. Gives the address."""
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:  # its paths must be short
        podman = [tool("podman"), f"--root={folder}/root", f"--runroot={folder}/run", f"--tmpdir={folder}/tmp"]
        # Its own defaults are above what some machines grant, even to root.
        Path(folder, "conf").write_text('[containers]\ndefault_ulimits = ["nofile=4096:4096", "nproc=4096:4096"]')
        variables = [f"CONTAINERS_CONF={folder}/conf", "https_proxy=http://user:secret@127.0.0.1:9"]
        try:
            with serving("env", *variables, *podman, "system", "service", "--time=0", f"unix://{folder}/socket"):
                assert eventually(lambda: listens(socket.AF_UNIX, f"{folder}/socket"))
                yield f"unix://{folder}/socket"
        finally:
            run(*podman, "rmi", "--all", "--force")
