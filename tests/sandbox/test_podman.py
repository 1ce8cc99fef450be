"""A real Podman service. Its environment has no packages, so only bare programs run.

With DOCKER_HOST at Podman's socket, test_conformance.py runs whole notebooks there.
"""

import time

import pytest
from docker.models.containers import Container

from ascientist.sandbox.base import Unavailable
from ascientist.sandbox.docker import image, podman
from ascientist.sandbox.docker.backend import DockerSandbox
from ascientist.sandbox.docker.engine import Engine
from ascientist.sandbox.environments import packages
from tests.sandbox import engines
from tests.sandbox.running import printed

LOOK = """
import ctypes, glob, json, os
def writable(folder):
    try:
        os.mkdir(folder + "/new")
        return True
    except OSError:
        return False
def limit(*names):
    found = [open(path).read().split()[0] for name in names for path in glob.glob("/sys/fs/cgroup/" + name)]
    return found[0] if found else None
print(json.dumps({
    "writable": sorted(filter(writable, {line.split()[1] for line in open("/proc/mounts")} - {"/dev/mqueue"})),
    "namespace": ctypes.CDLL(None).unshare(0x10000000) == 0,
    "proxy": "secret" in str(os.environ),
    "held": {
        "memory": limit("memory.max", "memory/memory.limit_in_bytes") == str(600 * 2**20),
        "processes": limit("pids.max", "pids/pids.max") == "88",
        "cores": limit("cpu.max", "cpu/cpu.cfs_quota_us") == "100000",
    },
}))"""


def upload_slowly(monkeypatch):
    """Sends each archive as a busy machine would, so that Podman has read one block before the next comes."""
    put_archive = Container.put_archive

    def blocks(archive):
        while block := archive.read(2048):
            yield block
            time.sleep(0.2)

    monkeypatch.setattr(Container, "put_archive", lambda self, path, data: put_archive(self, path, blocks(data)))


def test_podman_runs_a_sandbox_with_the_same_guards_and_says_which_limits_it_lacks(docker_sandbox, monkeypatch):
    upload_slowly(monkeypatch)
    monkeypatch.setattr(packages, "unpack_standard", lambda *_: None)
    with engines.podman_service() as address:
        monkeypatch.setenv("DOCKER_HOST", address)
        client = Engine().client
        (base,) = client.images.load(docker_sandbox.base.save())
        image._commit(client, base, "work", {}, ["-c", "import os; os.makedirs('/work/new')"], {}).tag("base")
        sandbox = DockerSandbox(docker_sandbox.settings.model_copy(update={"image": "base", "cores": 1}))
        sandbox.check()
        sandbox.prepare(print)
        assert sandbox.describe().startswith("a Podman container")
        assert image.PACKAGES_LABEL in DockerSandbox(sandbox.settings).environment.labels
        seen, gaps = printed(sandbox, LOOK), " ".join(sandbox.gaps())
        assert seen.pop("held") == {limit: limit not in gaps for limit in ("memory", "processes", "cores")}
        assert seen == {"writable": ["/dev/shm", "/tmp", "/work"], "namespace": False, "proxy": False}
        with pytest.raises(Unavailable, match=r"could not be pulled.*connection refused"):
            image.pull_base(client, f"127.0.0.1:{engines.free_port()}/absent", print)


@pytest.mark.parametrize(
    ("host", "held"),
    [
        ({"cgroupVersion": "v1", "cgroupManager": "cgroupfs", "cgroupControllers": []}, set()),
        ({"cgroupVersion": "v2", "cgroupManager": "cgroupfs", "cgroupControllers": ["memory"]}, set()),
        ({"cgroupVersion": "v2", "cgroupManager": "systemd", "cgroupControllers": ["memory"]}, {"memory"}),
    ],
)
def test_rootless_podman_holds_only_the_limits_that_systemd_delegates(host, held):
    assert podman.held_limits({**host, "security": {"rootless": True}}) == held
