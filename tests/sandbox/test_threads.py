"""The user's numbers of threads reach every sandbox, and nothing else of those variables does."""

import os

import distributed
import pytest

from ascientist.cluster.connection import Cluster
from ascientist.cluster.remote import RemoteSandbox
from ascientist.records.settings import ClusterSettings, SandboxSettings
from ascientist.sandbox import threads
from ascientist.sandbox.choice import KINDS
from tests.sandbox.running import printed

SEEN = f"import json, os; print(json.dumps([os.environ[name] for name in {threads.VARIABLES}]))"
two_cores = pytest.mark.skipif(os.cpu_count() < 2, reason="needs two cores")


@pytest.fixture(autouse=True)
def _none_set(monkeypatch):
    for name in threads.VARIABLES:
        monkeypatch.delenv(name, raising=False)


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        ({}, ["4", "4", "4"]),
        ({"OMP_NUM_THREADS": "1"}, ["1", "1", "1"]),
        ({"OMP_NUM_THREADS": " 3,2", "MKL_NUM_THREADS": "2"}, ["3", "3", "2"]),
        ({"OPENBLAS_NUM_THREADS": "1", "MKL_NUM_THREADS": "64"}, ["4", "1", "4"]),
        *(({"OMP_NUM_THREADS": text}, ["4", "4", "4"]) for text in ("", "0", "-1", "1.5", "²", "1 sk-secret")),
    ],
)
def test_a_positive_number_is_kept_up_to_the_cores(monkeypatch, given, expected):
    for name, text in given.items():
        monkeypatch.setenv(name, text)
    assert list(threads.variables(threads.asked(), 4).values()) == expected


@two_cores
@pytest.mark.parametrize("name", KINDS)
def test_every_back_end_passes_the_numbers_on(name, request, monkeypatch):
    settings = SandboxSettings() if name == "local" else request.getfixturevalue(f"{name}_sandbox").settings
    monkeypatch.setenv("OMP_NUM_THREADS", "1")
    monkeypatch.setenv("MKL_NUM_THREADS", "2")
    sandbox = KINDS[name](settings)
    sandbox.prepare(print)
    assert printed(sandbox, SEEN) == ["1", "1", "2"]


@two_cores
def test_a_cluster_follows_the_coordinator_and_not_what_dask_sets_for_a_worker(monkeypatch):
    with distributed.Client(processes=False, n_workers=1, dashboard_address=None, set_as_default=False) as client:
        cluster = Cluster(client, ClusterSettings(), print)
        monkeypatch.setenv("OPENBLAS_NUM_THREADS", "1")
        sandbox = RemoteSandbox(cluster, SandboxSettings())
        monkeypatch.setenv("OMP_NUM_THREADS", "1")  # from here on, only the worker reads it
        try:
            sandbox.prepare(print)
            assert printed(sandbox, SEEN) == ["2", "1", "2"]
        finally:
            cluster.close()
