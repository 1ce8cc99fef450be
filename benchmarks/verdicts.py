"""False support, power and coverage of the verdicts on independent trials, by simulation.

    python -m benchmarks.verdicts [--draws 4000]

With no effect and min_effect 0, a claim is supported when its interval lies above zero and p is under 0.05. Each cell
is a percentage of so many seeded draws. The run fails if a cell misses the target in its table's heading.
"""

import argparse
import math
import sys

import numpy as np
from scipy import stats

from ascientist.evidence.claims import effect
from ascientist.records.runs.measurements import Sampling
from benchmarks import designs

TRIALS = (3, 5, 10, 30, 100)
DATA = {
    "normal": lambda rng, shape: rng.normal(size=shape),
    "skewed": lambda rng, shape: rng.lognormal(size=shape),
    "binary": lambda rng, shape: (rng.random(shape) < 0.3).astype(float),
    "tied": lambda rng, shape: rng.integers(1, 6, shape).astype(float),
}
MEANS = {"normal": 0, "skewed": math.exp(0.5), "binary": 0.3, "tied": 3}
DIFFERENCE = designs.plan_of(designs.DIFFERENCE)
EQUIVALENCE = designs.plan_of(designs.PAIR | {"test": "equivalence", "margin": 0.5})
TREND = {"test": "trend", "metric": "y", "conditions": list("abc"), "direction": "positive", "min_effect": 0}


def null_plans(name):
    """One for each kind of claim, which is only just false where all conditions have this distribution."""
    metric = {"binary": name == "binary"}
    claims = (designs.DIFFERENCE, designs.THRESHOLD | {"value": MEANS[name]}, designs.CORRELATION, TREND)
    return {claim["test"]: designs.plan_of(claim, metric=metric) for claim in claims}


def supported(plan, *columns, sampling=designs.TRIALS):
    return designs.supported(plan, designs.results_of([[column] for column in columns], sampling))


def share(draws, name, trials, judge, columns=3):
    samples = DATA[name](np.random.default_rng([trials, *name.encode()]), (draws, columns, trials))
    return 100 * np.mean([judge(sample) for sample in samples])


def at_the_margin(x):
    return supported(EQUIVALENCE, x[1], x[0] + 0.5)


def covers(x):
    interval = effect(DIFFERENCE, DIFFERENCE.claims[0], designs.results_of([[x[1]], [x[0] + 1]]))
    return interval.low <= 1 <= interval.high


def power_lost(draws, trials):
    """At an effect that the paired t-test finds about half the time."""
    gain = stats.t.ppf(0.975, trials - 1) * math.sqrt(2 / trials)
    x = np.random.default_rng(trials).normal(size=(draws, 2, trials))
    reference = stats.ttest_rel(x[:, 0] + gain, x[:, 1], axis=1, alternative="greater").pvalue < 0.025
    return 100 * (reference.mean() - np.mean([supported(DIFFERENCE, b, a + gain) for a, b in x]))


def resampling(draws, trials, corrected):
    """Two equally good classifiers, scored on random quarters of the same 200 rows."""
    rng = np.random.default_rng(trials)

    def once():
        right = rng.random((2, 200)) < 0.8
        tests = rng.random((trials, 200)).argsort(axis=1)[:, :50]
        sampling = Sampling("data", "trial", test_share=corrected / 3)
        return supported(DIFFERENCE, *right[:, tests].mean(axis=2), sampling=sampling)

    return 100 * np.mean([once() for _ in range(draws)])


def tables(draws):
    """Each with its heading, its rows, and what a cell must satisfy."""
    null = {
        f"{test}, {name}": lambda n, plan=plan, name=name: share(draws, name, n, lambda x: supported(plan, *x))
        for name in DATA
        for test, plan in null_plans(name).items()
    }
    null["equivalence at the margin, normal"] = lambda n: share(draws, "normal", n, at_the_margin)
    null["equivalence at the margin, skewed"] = lambda n: share(draws, "skewed", n, at_the_margin)
    null["resampled data, corrected"] = lambda n: resampling(draws, n, True)
    yield "False support: at most 5", null, lambda cell: cell <= 5
    yield (
        "Points of power lost to the paired t-test: at most 5",
        {"normal": lambda n: power_lost(draws, n)},
        lambda c: c <= 5,
    )
    yield "Coverage: at least 93", {"normal": lambda n: share(draws, "normal", n, covers)}, lambda cell: cell >= 93

    def long_tail(x):
        return MEANS["skewed"] - x[0]

    hard = {
        "a long tail against the claim": lambda n: share(
            draws, "skewed", n, lambda x: supported(DIFFERENCE, np.zeros(n), long_tail(x))
        ),
        "the same, by the plain t-test": lambda n: share(
            draws, "skewed", n, lambda x: long_tail(x).mean() > stats.t.ppf(0.975, n - 1) * x[0].std(ddof=1) / n**0.5
        ),
        "resampled data, uncorrected": lambda n: resampling(draws, n, False),
    }
    yield "False support in hard cases: no target", hard, lambda _: True


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--draws", type=int, default=4000)
    missed = 0
    for heading, rows, holds in tables(parser.parse_args().draws):
        print(f"\n{heading:54}" + "".join(f"{trials:>7}" for trials in TRIALS))
        for name, row in rows.items():
            cells = [row(trials) for trials in TRIALS]
            missed += sum(not holds(cell) for cell in cells)
            print(f"  {name:52}" + "".join(f"{cell:6.1f}{' ' if holds(cell) else '!'}" for cell in cells), flush=True)
    sys.exit(bool(missed))


if __name__ == "__main__":
    main()
