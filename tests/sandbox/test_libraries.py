"""What a slim system lacks: OpenMP's library, and a compiled standard library."""

from pathlib import Path

import pytest

from ascientist.sandbox import bubblewrap
from ascientist.sandbox.base import SITE
from ascientist.sandbox.docker import finishing, image
from ascientist.sandbox.docker.backend import DockerSandbox
from ascientist.sandbox.environments import packages
from tests.conftest import prepared
from tests.sandbox.running import printed

FIT = """
import json, lightgbm, numpy as np
rows = np.random.default_rng(0).normal(size=(400, 3))
model = lightgbm.LGBMClassifier(n_estimators=10, verbose=-1).fit(rows, rows[:, 0] > 0)
copies = {word for word in open("/proc/self/maps").read().split() if "libgomp" in word}
print(json.dumps([model.score(rows, rows[:, 0] > 0), sorted(copies)]))"""


def test_an_image_has_openmp_though_its_base_has_none(docker_sandbox):
    assert printed(docker_sandbox, "import ctypes; print(ctypes.CDLL('libgomp.so.1').omp_get_num_threads())") == 1


@pytest.mark.slow
def test_lightgbm_fits_on_a_machine_without_openmp(bubblewrap_sandbox, monkeypatch):
    shown = bubblewrap._interpreter

    def without_openmp():
        python, libraries, mounts = shown()
        for path in {path.resolve() for path in Path("/usr").glob(f"lib*/**/{finishing.OPENMP}")}:
            mounts += ["--ro-bind", "/dev/null", str(path)]
        return python, libraries, mounts

    monkeypatch.setattr(bubblewrap, "_interpreter", without_openmp)
    sandbox = prepared(
        bubblewrap.BubblewrapSandbox(bubblewrap_sandbox.settings.model_copy(update={"packages": ["lightgbm"]}))
    )
    score, (copy,) = printed(sandbox, FIT)
    assert score > 0.95 and copy.startswith(SITE)


@pytest.mark.slow
def test_a_slim_base_gets_its_standard_library_compiled(docker_sandbox, monkeypatch, tmp_path):
    monkeypatch.setattr(packages, "unpack_standard", lambda *_: None)
    client = docker_sandbox.engine.client
    strip = "import json, shutil; shutil.rmtree(json.__path__[0] + '/__pycache__', ignore_errors=True)"
    slim = image._commit(client, docker_sandbox.base, tmp_path.name[:40], {}, ["-c", strip], {})
    sandbox = DockerSandbox(docker_sandbox.settings.model_copy(update={"image": slim.id}))
    try:
        sandbox.prepare(print)
        assert printed(sandbox, "import json, os; print(json.dumps(os.path.exists(json.__cached__)))")
    finally:
        for made in filter(None, (sandbox.environment, slim)):
            client.images.remove(made.id, force=True)
