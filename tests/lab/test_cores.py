"""Trials that compute go to forks only where their results are those of running in series."""

import multiprocessing
import sys

import pytest

from ascientist.lab.seeds import seeds
from ascientist.records.settings import SandboxSettings
from ascientist.sandbox.local import LocalSandbox
from tests.samples import CODE, ROOT, boost, make_plan
from tests.sandbox.running import execute, printed

pytestmark = pytest.mark.skipif(sys.platform != "linux" or multiprocessing.cpu_count() < 2, reason="needs two cores")

PROGRAM = """
import dataclasses, functools, itertools, json, os, random, sys, time
sys.path.insert(0, {root!r})
import numpy as np
from ascientist.lab import cores
cores.WORTH_SECONDS, cores.WATCH_SECONDS, cores.BATCH_SECONDS = 0, 0.001, 0.001
found = {{}}
for name, (set_up, body) in {cases!r}.items():
    found[name] = []
    for os.environ["ASCIENTIST_LAB_CORES"] in "12":
        exec(set_up + "\\ndef step(seed):\\n    " + body)
        def trial(seed):
            until = time.thread_time() + 0.01
            while time.thread_time() < until:
                pass
            return step(seed), os.getpid()
        values, pids = zip(*cores.spread(trial, range(12), [step]))
        found[name] += [values, len(set(pids))]
print(json.dumps(found))
"""
INDEPENDENT = {
    "plain": ("rows = np.arange(9)", "return int(rows.sum()) + seed"),
    "class": (
        "@dataclasses.dataclass\nclass A:\n    n: int\n    @property\n    def twice(self): return 2 * self.n",
        "return A(seed).twice",
    ),
    "loaded once": ("@functools.cache\ndef load(): return [1, 2]", "return load()[0] + seed"),
}
DEPENDENT = {
    "list": ("seen = []", "seen.append(seed); return len(seen)"),
    "late": ("seen = np.zeros(1)", "seen[0] += seed > 8; return seen[0]"),
    "global": ("n = 0", "global n; n += 1; return n"),
    "generator": ("draws = (n for n in range(99))", "return next(draws)"),
    "counter": ("numbers = itertools.count()", "return next(numbers)"),
    "random": ("rng = np.random.default_rng(0)", "return rng.random()"),
    "attribute": ("class B: n = 0", "B.n += 1; return B.n"),
    "closure": ("bump = (lambda box: lambda: box.append(0) or len(box))([])", "return bump()"),
    "file": ("open('log', 'w').close()", "open('log', 'a').write('x' * (seed > 6)); return os.path.getsize('log')"),
}


def test_results_are_those_of_one_core_whatever_the_trials_share():
    program = PROGRAM.format(root=str(ROOT), cases=INDEPENDENT | DEPENDENT)
    found = printed(LocalSandbox(SandboxSettings()), program)
    assert [name for name, (alone, _, spread, _) in found.items() if alone != spread] == []
    assert {name: found[name][1::2] for name in INDEPENDENT} == {name: [1, 3] for name in INDEPENDENT}
    assert found["late"][3] > 1  # it began in forks, and went back


BUSY = """\
import os, time
from ascientist.lab import cores
cores.WORTH_SECONDS, kernel = 0, os.getpid()
def compute():
    until = time.thread_time() + 0.03
    while time.thread_time() < until:
        pass"""


def spread(sandbox, body, seconds=120):
    plan = make_plan(mechanism="boost")
    plan.stages.pilot.trials = 12
    return execute(sandbox, [CODE[0] + "\n" + BUSY, boost(f"compute()\n    {body}"), CODE[2]], seconds, plan=plan)


def test_forks_print_in_the_order_of_the_trials(isolated):
    execution = spread(isolated, "print(trial.seed, os.getpid() != kernel); return 1")
    told, forked = zip(*map(str.split, execution.printed.splitlines()), strict=True)
    assert list(map(int, told)) == seeds(1, "pilot", 12)
    assert forked[0] == "False" and forked[-1] == "True"


@pytest.mark.slow
def test_an_error_or_a_loop_in_a_fork_is_shown_at_its_place():
    sandbox, last = LocalSandbox(SandboxSettings()), "trial.index == 11"
    assert "ZeroDivisionError in cell 2, line 4" in spread(sandbox, f"return 1 / (1 - ({last}))").problem
    assert "stopped in cell 2, line 4" in spread(sandbox, "while os.getpid() != kernel: pass\n    return 1", 8).problem
