"""A campaign of small runs against a scripted model server, on a cluster that loses one worker and has another cut off.

python -m benchmarks.campaign [--runs 250]

Each stored row is then held against what its seed must give. It needs root, for the workers' network namespaces.
"""

import argparse
import csv
import os
import random
import re
import signal
import string
import tempfile
import threading
import time
import zlib
from collections import Counter
from pathlib import Path

import numpy as np

from ascientist import Study
from ascientist.lab.seeds import seeds
from tests import scripted
from tests.answering import AnsweringServer
from tests.clusters import Network
from tests.samples import CODE, ROOT, configure

BUDGET_USD, SILENCE_SECONDS = 20, 30


def model():
    """Ideas of made-up words, so that none is folded into another. One build in ten needs a repair."""
    chance = random.Random(0)

    def words(count):
        return " ".join("".join(chance.choices(string.ascii_lowercase, k=7)) for _ in range(count))

    def ideas(_):
        made = [scripted.ideas(words(2), hypothesis=f"{words(8)}.", description=f"{words(20)}.") for _ in range(3)]
        return {"ideas": [each["ideas"][0] for each in made]}

    def plan(prompt):
        name = re.search(r"^Name: (.*)", prompt, re.MULTILINE)[1]
        params = [{"name": "size", "value": zlib.crc32(name.encode()) % 3 - 1}]
        stages = {"mini_pilot": 2, "pilot": 6, "full": 20}
        return scripted.plan(title=name, **{stage: {"trials": n, "params": params} for stage, n in stages.items()})

    def code(prompt):
        return scripted.code([CODE[0] + "\n1 / 0" * (zlib.crc32(prompt.encode()) % 10 == 0), *CODE[1:]])

    def reflect(prompt):
        return scripted.accept() if "score: mean" in prompt else scripted.patch(1, CODE[0])

    return AnsweringServer(Proposals=ideas, Drafts=ideas, Planning=plan, Code=code, Reflection=reflect)


def sabotage(study, network, runs):
    def busy_worker(after):
        while len(study.experiments()) < after:
            time.sleep(2)
        while not (busy := network.busy()):
            time.sleep(0.05)
        return busy[0]

    network.lose(lost := busy_worker(runs // 3))
    print(f"Worker {lost} is killed, with its sandbox.", flush=True)
    network.link(cut := busy_worker(2 * runs // 3), "down")
    print(f"Worker {cut} is cut off for {SILENCE_SECONDS + 10} seconds.", flush=True)
    time.sleep(SILENCE_SECONDS + 10)
    network.link(cut, "up")


def check_rows(study, run):
    """The number of rows, which must be those of the seeds, once each and to the last digit."""
    rows = 0
    for stage in ("pilot", "full")[: 1 + (run.passed == "full")]:
        planned, expected = run.plan.stage(stage), []
        for seed in seeds(run.seed, stage, planned.trials):
            draw, noise = np.random.default_rng(seed).normal(size=2)
            expected += [("plain", seed, draw), ("boosted", seed, draw + (planned.params["size"] + noise / 10))]
        with (study.folder / "runs" / run.id / f"{stage}-trials.csv").open() as file:
            found = [(row["condition"], int(row["seed"]), float(row["score"])) for row in csv.DictReader(file)]
        assert found == expected, run.id
        rows += len(found)
    return rows


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("--runs", type=int, default=250)
    wanted = parser.parse_args().runs
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that the namespaces go then too
    with tempfile.TemporaryDirectory(prefix="campaign-") as root, Network(root) as network, model() as server:
        for _ in range(3):
            network.add_worker()
        network.wait_for_workers()
        os.environ.update(server.variables, ASCIENTIST_OFFLINE="1", ASCIENTIST_EMBEDDER="none")
        study = Study(Path(root, "study")).init()
        configure(study, f"[sandbox]\ncores = 1\n[cluster]\nsilence_seconds = {SILENCE_SECONDS}\n")
        threading.Thread(target=sabotage, args=[study, network, wanted], daemon=True).start()
        started, terms = time.monotonic(), {"rounds": 2, "ideas": wanted // 2, "top": 3, "repeats": 1}
        batch = study.discover([ROOT / "demo/papers"], budget_usd=BUDGET_USD, scheduler=network.address, **terms)
        seconds, runs = time.monotonic() - started, study.status()
        print(f"{len(runs)} runs in {seconds:.0f} s: {dict(Counter((run.status, run.stage) for run in runs))}")
        print(f"{batch.digest.summary()}; {batch.digest.spending()}; problems: {batch.problems}")
        print(f"{sum(run.iterations > 1 for run in runs)} were repaired")
        print(f"{study.usage().calls} calls are recorded, and the server answered {server.served.total()}")
        print(f"{sum(check_rows(study, run) for run in runs):,} rows are as their seeds give them")
        assert batch.completed and len(runs) == wanted and study.usage().calls == server.served.total()


if __name__ == "__main__":
    main()
