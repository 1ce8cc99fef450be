"""A real scheduler, and workers in network namespaces that see neither the study nor a key."""

import json
import threading
from concurrent.futures import ThreadPoolExecutor

import distributed
import pytest

from ascientist import Study
from ascientist.cli import main
from ascientist.errors import InputError
from ascientist.lab.seeds import seeds
from ascientist.workflow.context.workspace import Workspace
from tests import scripted
from tests.answering import AnsweringServer
from tests.clusters import Network, can_isolate
from tests.conftest import lacking
from tests.designs.cases import ACCURACY, CLASSES, CLASSIFIERS, add_table, plan_text, visits
from tests.samples import CODE, PLAN, add_experiment, configure, with_boost
from tests.served import ASKING, ASKING_PLAN, KEY, PRICED
from tests.waiting import eventually

ONE_CORE = "[sandbox]\ncores = 1\n"


@pytest.fixture(scope="module")
def network(tmp_path_factory):
    if not can_isolate():
        lacking("workers get network namespaces, which needs root and iproute2")
    with Network(tmp_path_factory.getbasetemp()) as network:
        network.add_worker(), network.add_worker()
        network.wait_for_workers()
        yield network


def test_the_budget_holds_across_workers_and_none_has_the_key(network, study, server):
    configure(study, f"{PRICED}{ONE_CORE}[limits]\nstudy_usd = 0.13")
    batch = study.run(add_experiment(study, ASKING, ASKING_PLAN), repeats=2, scheduler=network.address)
    assert all("study reached its spending limit" in run.reason for run in batch.runs) and len(batch.runs) == 2
    assert 0 < len(server.requests) * 0.0015 == pytest.approx(study.usage().cost_usd) and study.usage().cost_usd <= 0.13
    with distributed.Client(network.address) as client:
        seen = client.run(lambda folder: (dict(__import__("os").environ), folder.exists()), study.folder)
    assert len(seen) == 2 and all(KEY not in str(variables) and not there for variables, there in seen.values())


def test_cancel_ends_the_sandboxes_on_the_workers(network, study):
    experiment = add_experiment(study, ["import time; time.sleep(600)", *CODE])
    with ThreadPoolExecutor() as pool:
        batch = pool.submit(study.run, experiment, repeats=2, scheduler=network.address)
        assert eventually(lambda: len(network.busy()) == 2)
        study.cancel()
        assert [run.status for run in batch.result().runs] == ["cancelled"] * 2
    assert eventually(lambda: not network.busy())


def test_workers_with_another_release_are_named(network, study, monkeypatch):
    monkeypatch.setattr("ascientist.cluster.remote.tasks.release", lambda: "0.0.1")
    with pytest.raises(InputError, match=r"No worker .* tcp://198\.18.* not 0\.0\.1"):
        study.run(add_experiment(study), scheduler=network.address)
    assert not study.status() and not study.resume().runs


@pytest.mark.slow
def test_a_shared_stage_that_loses_both_its_workers_gives_what_one_machine_does(network, tmp_path, capsys):
    log, gate, data = network.folder / "trials.log", network.folder / "gate", tmp_path / "gains"
    (data / "deep").mkdir(parents=True)
    (data / "deep/gain.bin").write_bytes(bytes(range(256)) * 9000)
    # Each kernel stops in its third trial of the full stage until the gate opens.
    body = f"""if type(trial) is lab.Trial:
        time.sleep(0.3 * (not os.path.exists({str(gate)!r})))
        os.environ["RAN"] = os.environ.get("RAN", "") + "."
        if trial.stage == "full":
            print(trial.seed, file=open({str(log)!r}, "a"), flush=True)
            while len(os.environ["RAN"]) > 2 and not os.path.exists({str(gate)!r}):
                time.sleep(0.1)
    return gain + trial.rng.normal()"""
    cells = ["import os, time", CODE[0], "gain = sum((lab.data('gains') / 'deep/gain.bin').read_bytes()) / 1e8"]
    cells += with_boost(body)[1:]
    many, one = studies = [Study(tmp_path / name / "study").init() for name in ("many", "one")]
    for study in studies:
        configure(study, f"{ONE_CORE}[cluster]\nshare_seconds = 1\nsilence_seconds = 10")
        study.add_data(data)
        add_experiment(study, cells, PLAN.replace("trials: 10", "trials: 4"))
    with ThreadPoolExecutor() as pool:
        batch = pool.submit(many.run, "exp-1", stage="full", scheduler=network.address)
        try:
            assert any(eventually(lambda: log.exists() and len(log.read_text().split()) == 6) for _ in range(3))
            network.lose(0), network.link(1, "down")
            assert eventually(lambda: "silent for 10 seconds" in capsys.readouterr().err)
        finally:
            network.link(1, "up"), gate.touch(), network.add_worker()
        (run,) = batch.result().runs
    ran = log.read_text().split()
    assert len(set(ran)) == 30 and [ran.count(str(seed)) for seed in seeds(1, "full", 6)] == [1, 1, 1, 1, 2, 2]
    (alone,) = one.run("exp-1", stage="full").runs
    assert run.confirmed and [(flag.check, flag.severity) for flag in run.flags] == [("fixed_data", "warn")]
    assert (run.claims, run.flags, run.data[0].digest) == (alone.claims, alone.flags, alone.data[0].digest)
    for name in ("full-trials.csv", "full-without-boost.csv"):
        assert len({(study.folder / "runs/run-1" / name).read_bytes() for study in studies}) == 1


@pytest.mark.slow
def test_workers_share_a_stage_on_sealed_rows_and_are_sent_no_table(network, study, capsys):
    configure(study, f"{ONE_CORE}[cluster]\nshare_seconds = 0.5")
    add_table(study, "visits", visits())
    slow = (
        "import time\n\n@lab.condition\ndef plain(trial):\n    time.sleep(0.2)\n    return ['well'] * len(trial.test)"
    )
    experiment = add_experiment(study, [*CLASSIFIERS, slow], plan_text(CLASSES, ACCURACY, full=8))
    (run,) = study.run(experiment, stage="full", scheduler=network.address).runs
    said = capsys.readouterr().err
    assert run.confirmed and run.claims[0].trials == 90 and "in 2 shares" in said and "Sending the data" not in said


def test_a_client_over_tls_carries_a_sandboxs_streams_and_is_left_open(study):
    options = {"n_workers": 1, "threads_per_worker": 1, "dashboard_address": None, "host": "127.0.0.1"}
    with (
        distributed.LocalCluster(security=True, processes=False, protocol="tls", **options) as cluster,
        cluster.get_client() as client,
    ):
        with Workspace(study.folder).on(client) as workspace:
            process = workspace.sandbox.start("print(len(input()))", 60)
            threading.Thread(target=process.write, args=[b"x" * 3_000_000 + b"\n"]).start()
            assert b"".join(data for _, data in process.chunks()) == b"3000000\n"
            process.close()
        assert client.scheduler.address.startswith("tls://") and client.submit(abs, -1).result() == 1
        assert eventually(lambda: not cluster.scheduler.extensions["queues"].queues)


@pytest.mark.parametrize("address", ["tcp://127.0.0.1:{port}", "nonsense://", "missing.json"])
def test_a_scheduler_that_is_not_there_is_bad_input(study, server, address, capsys, monkeypatch):
    monkeypatch.setattr("ascientist.cluster.connection.CONNECT_SECONDS", 0.5)
    address = address.format(port=server.server_port)  # it answers, but not as a scheduler
    with pytest.raises(SystemExit) as ending:
        main(["run", add_experiment(study), "--scheduler", address, "--study", str(study.folder), "--json"])
    assert ending.value.code == 2 and "dask scheduler" in json.loads(capsys.readouterr().out)["error"]
    assert not study.status()


@pytest.mark.slow
def test_builds_side_by_side_all_take_the_first_pilots_advice(network, study, monkeypatch):
    faint = with_boost("return 0.15 + trial.rng.normal() / 2")
    replies = {"Planning": scripted.plan(), "Code": scripted.code(faint), "Reflection": scripted.accept()}
    with AnsweringServer(**{name: lambda _, reply=reply: reply for name, reply in replies.items()}) as server:
        for name, value in server.variables.items():
            monkeypatch.setenv(name, value)
        configure(study, ONE_CORE)
        idea = study.add_idea("A boost helps.").id
        first, second = study.batch([idea], repeats=2, stage="full", scheduler=network.address).runs
    assert first.claims[0].trials == second.claims[0].trials > 30
