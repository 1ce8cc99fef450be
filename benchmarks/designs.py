"""False support and power of the claims of version 2 on each design, by simulation.

    python -m benchmarks.designs [--draws 4000] [--only WORD]

Every draw is judged by the product's own code, from the measurements that the host would hand it. The run fails if a
cell misses the target in its table's heading.
"""

import argparse
import math
import os
import sys
from functools import partial
from pathlib import Path

import numpy as np
from scipy import signal, stats

from ascientist.evidence.claims import decide, effect, judge_claims
from ascientist.records.plans.plan import Plan
from ascientist.records.runs.finding import Closing, Results, Trials
from ascientist.records.runs.measurements import Measured, Place, Sampling

TRIALS = Sampling("trials", "trial")
CLOSING = Closing(stage="full", files={}, mechanism_calls={}, resampled={}, versions={})
PAIR = {"metric": "y", "treatment": "b", "baseline": "a"}
DIFFERENCE = {"test": "difference", "min_effect": 0} | PAIR
NO_WORSE = {"test": "no_worse"} | PAIR
LEVELS = {"metric": "y", "factor": "f", "levels": [0, 1], "min_effect": 0}
THRESHOLD = {"test": "threshold", "condition": "a", "metric": "y", "min_effect": 0}
CORRELATION = {"test": "correlation", "condition": "a", "x": "x", "y": "y", "direction": "positive", "min_effect": 0}


def plan_of(claim, settings=1, metric=None):
    return Plan(
        version=2,
        title="A simulation",
        hypothesis="It holds.",
        over={"f": list(range(settings))} if settings > 1 else {},
        conditions=dict.fromkeys("abcde", "a condition"),
        metrics={"x": {"better": "higher"}, "y": {"better": "higher"} | (metric or {})},
        claims=[claim],
        stages={stage: {"trials": 10} for stage in ("mini_pilot", "pilot", "full")},
    )


def results_of(values, sampling=TRIALS, look=1):
    """`values[condition][setting]` has a value for each observation, or a row of them for each seed."""
    measured = {}
    for name, settings in zip("abcde", values, strict=False):
        for number, column in enumerate(settings):
            own = sampling[number] if isinstance(sampling, list) else sampling
            measured[Place(name, "y", number)] = Measured(np.atleast_2d(column).astype(float), own)
            if name == "b":  # a second metric of a
                measured[Place("a", "x", number)] = measured[Place(name, "y", number)]
    return Results(CLOSING, Trials(), {}, measured, look=look)


def supported(plan, results):
    interval = effect(plan, plan.claims[0], results)
    return decide(interval, interval.p, plan.claims[0].min_effect) == "support"


# Each design makes two conditions of the same true mean, from a generator and a size.


def trials(rng, n, conditions=2, settings=1, shared=0.0):
    """`shared` is the share of a condition's noise that all settings of a trial have in common."""
    own, common = rng.normal(size=(conditions, settings, n)), rng.normal(size=(conditions, 1, n))
    return math.sqrt(1 - shared) * own + math.sqrt(shared) * common, TRIALS


def items(rng, n):
    return rng.random((2, 1, n)) < rng.beta(2, 1, n), Sampling("items", "item")


def clustered(rng, count, sizes=lambda rng, count: np.full(count, 10), binary=False, conditions=2, settings=1):
    """A quarter of each condition's variance is its luck with the cluster."""
    clusters = np.repeat(np.arange(count), sizes(rng, count))
    luck = rng.normal(size=(conditions, settings, count))[..., clusters]
    values = 0.5 * luck + math.sqrt(0.75) * rng.normal(size=luck.shape)
    return values > -0.5 if binary else values, Sampling("items", "item", clusters)


def unequal(rng, count):
    return np.ceil(rng.lognormal(2, 1, count)).astype(int)


def one_large(rng, count):
    return [5 * count] + [5] * (count - 1)


def autoregressive(rng, n, rho=0.7):
    noise = signal.lfilter([math.sqrt(1 - rho**2)], [1, -rho], rng.normal(size=(2, 1, n + 100)))
    return noise[..., 100:], Sampling("series", "forecast", overlap=0)


def overlapping(rng, n, horizon=10):
    noise = signal.lfilter(np.ones(horizon) / math.sqrt(horizon), [1], rng.normal(size=(2, 1, n + horizon)))
    return noise[..., horizon:], Sampling("series", "forecast", overlap=horizon - 1)


def weekly_memory(rng, periods):
    noise = rng.normal(size=(2, 1, periods + 200))
    values = signal.lfilter([1], [1, -0.3, 0, 0, 0, 0, 0, -0.4], noise)
    return values[..., 200:], Sampling("series", "forecast", overlap=0)


def regimes(rng, periods):
    """The better side changes about once in 20 periods."""
    switches = np.cumsum(rng.random(periods) < 0.05) + rng.integers(2)
    values = rng.normal(size=(2, 1, periods))
    values[1, 0] += np.where(switches % 2, 0.7, -0.7)
    return values, Sampling("series", "forecast", overlap=0)


def sealed(rng, n, seeds=5, of_seeds=0.15, binary=False, name="rows"):
    """Each condition has its luck with every row, with every seed, and with every pair of the two."""
    luck = 0.8 * rng.normal(size=(2, 1, 1, n)) + of_seeds * rng.normal(size=(2, 1, seeds, 1))
    values = luck + 0.6 * rng.normal(size=luck.shape)
    return values > -0.8 if binary else values, Sampling(name, "row")


def sealed_groups(rng, count):
    values, sampling = clustered(rng, count, unequal)
    luck = 0.15 * rng.normal(size=(2, 1, 5, 1)) + 0.5 * rng.normal(size=(2, 1, 5, values.shape[-1]))
    return values[:, :, None] + luck, Sampling("rows", "row", sampling.clusters)


def data_sets(rng, n):
    drawn = [sealed(rng, rows, name=str(rows)) for rows in (n, 2 * n, 5 * n)]
    return [[values[side, 0] for values, _ in drawn] for side in (0, 1)], [sampling for _, sampling in drawn]


def splits(rng, n):
    right, tests = rng.random((2, 200)) < 0.8, rng.random((n, 200)).argsort(axis=1)[:, :50]
    return right[:, None, tests].mean(axis=-1), Sampling("data", "trial", test_share=1 / 3)


def across(rng, levels, shared=0.0, between=1.0):
    values, sampling = trials(rng, 10, settings=levels, shared=shared)
    return values + between * rng.normal(size=(2, levels, 1)), sampling


def shifted(design, gains):
    """Adds `gains`, which has a row for each condition and a column for each setting, to the design's values."""

    def draw(rng, n):
        values, sampling = design(rng, n)
        return values + np.array(gains, dtype=float)[..., None], sampling

    return draw


def skewed(rng, n, ratio=1.0):
    return rng.lognormal(0, 0.5, (2, 1, n)) * np.array([1, ratio])[:, None, None], TRIALS


def rare_losses(rng, n, seeds=1):
    """The treatment is wrong on 3% more of the rows, and never right where the baseline is wrong."""
    right = rng.random(n) < 0.8
    kept = right & (rng.random(n) > 0.03 / 0.8)
    return [[np.tile(right, (seeds, 1))], [kept & np.ones((seeds, 1), bool)]], Sampling("rows", "row")


def clustered_successes(rng, count):
    clusters = np.repeat(np.arange(count), 10)
    return [[rng.random(len(clusters)) < rng.beta(9, 1, count)[clusters]]], Sampling("items", "item", clusters)


FEW, CLUSTERS, PERIODS, ROWS = (5, 10, 30), (5, 15, 50), (30, 100, 365), (50, 200, 1000)
ANY = {"treatment": {"any_of": list("bcde")}}
# name: the claim, a design on which it is only just false, and that design's sizes
NULLS = {
    "items, right or wrong": (DIFFERENCE, items, ROWS),
    "clusters of ten": (DIFFERENCE, clustered, CLUSTERS),
    "clusters, right or wrong": (DIFFERENCE, partial(clustered, binary=True), CLUSTERS),
    "clusters of unequal size": (DIFFERENCE, partial(clustered, sizes=unequal), CLUSTERS),
    "clusters, one with half the items": (DIFFERENCE, partial(clustered, sizes=one_large), CLUSTERS),
    "time, autocorrelation 0.7": (DIFFERENCE, autoregressive, PERIODS),
    "time, autocorrelation 0.9": (DIFFERENCE, partial(autoregressive, rho=0.9), PERIODS),
    "time, horizon 10": (DIFFERENCE, overlapping, PERIODS),
    "sealed rows, 5 seeds": (DIFFERENCE, sealed, ROWS),
    "sealed rows, 2 seeds": (DIFFERENCE, partial(sealed, seeds=2), ROWS),
    "sealed rows, 3 seeds": (DIFFERENCE, partial(sealed, seeds=3), ROWS),
    "sealed rows, right or wrong": (DIFFERENCE, partial(sealed, binary=True), ROWS),
    "sealed groups": (DIFFERENCE, sealed_groups, CLUSTERS),
    "sealed rows of three data sets": (DIFFERENCE, data_sets, (20, 50, 200)),
    "splits of one data set": (DIFFERENCE, splits, FEW),
    "mean over 4 settings": (DIFFERENCE, partial(trials, settings=4, shared=0.5), FEW),
    "any_of 4 treatments": (DIFFERENCE | ANY, partial(trials, conditions=5), FEW),
    "any_of 3 baselines": (DIFFERENCE | {"baseline": {"any_of": list("acd")}}, partial(trials, conditions=4), FEW),
    "2 baselines, one beaten": (
        DIFFERENCE | {"baseline": ["a", "c"]},
        shifted(partial(trials, conditions=3), [[0], [0], [-9]]),
        FEW,
    ),
    "at_least 1 of 5": (DIFFERENCE | {"at_least": 1}, partial(trials, settings=5), FEW),
    "at_least 2 of 3, true in 1": (
        DIFFERENCE | {"at_least": 2},
        shifted(partial(trials, settings=3), [[0, 0, 0], [9, 0, 0]]),
        FEW,
    ),
    "at_least and any_of, clustered": (
        DIFFERENCE | ANY | {"at_least": 1},
        partial(clustered, sizes=unequal, conditions=5, settings=3),
        CLUSTERS,
    ),
    "across levels that differ": (DIFFERENCE | {"across": "f"}, across, (6, 12, 30)),
    "across levels that share their trials' luck": (
        DIFFERENCE | {"across": "f"},
        partial(across, shared=0.3, between=0),
        (6, 12, 30),
    ),
    "relative": (DIFFERENCE | {"relative": True}, skewed, FEW),
    "no_worse": (NO_WORSE | {"margin": 1}, shifted(trials, [[1], [0]]), FEW),
    "no_worse, relative": (NO_WORSE | {"margin": 0.2, "relative": True}, partial(skewed, ratio=0.8), FEW),
    "no_worse, rare losses": (NO_WORSE | {"margin": 0.03}, rare_losses, (100, 200, 1000)),
    "equivalence, clustered": (
        PAIR | {"test": "equivalence", "margin": 1},
        shifted(partial(clustered, sizes=unequal), [[1], [0]]),
        CLUSTERS,
    ),
    "interaction": (
        {"test": "interaction"} | PAIR | LEVELS,
        shifted(partial(trials, settings=2, shared=0.5), [[0, 3], [1, 4]]),
        FEW,
    ),
    "interaction, relative": (
        {"test": "interaction", "relative": True} | PAIR | LEVELS,
        shifted(partial(trials, settings=2), [[4, 8], [6, 12]]),
        FEW,
    ),
    "change": (
        {"test": "change", "condition": "a", "direction": "positive"} | LEVELS,
        partial(trials, settings=2),
        FEW,
    ),
    "trend, clustered": (
        {"test": "trend", "metric": "y", "conditions": list("abc"), "direction": "positive", "min_effect": 0},
        partial(clustered, sizes=unequal, conditions=3),
        CLUSTERS,
    ),
    "threshold of 0.9 on clustered successes": (THRESHOLD | {"value": 0.9}, clustered_successes, CLUSTERS),
    "correlation, mean over 3 settings": (CORRELATION, partial(trials, settings=3, shared=0.5), FEW),
    "correlation, clustered": (CORRELATION, partial(clustered, sizes=unequal), CLUSTERS),
    "correlation, over time": (CORRELATION, autoregressive, PERIODS),
}


def rate(draws, seed, happens):
    rng = np.random.default_rng([*str(seed).encode()])
    return 100 * np.mean([happens(rng) for _ in range(draws)], axis=0)


def plan_for(claim, design, size):
    return plan_of(claim, len(design(np.random.default_rng(0), size)[0][0]))


def false_support(draws, name):
    claim, design, sizes = NULLS[name]
    for size in sizes:
        plan = plan_for(claim, design, size)
        yield size, rate(draws, (name, size), lambda rng, p=plan, n=size: supported(p, results_of(*design(rng, n))))


def false_support_over_time(draws, design):
    plan = plan_of(DIFFERENCE)
    for size in PERIODS:
        yield size, rate(draws, size, lambda rng, n=size: supported(plan, results_of(*design(rng, n))))


def repeated_looks(draws):
    """Each look has a new treatment and the same baseline. Any support counts."""
    plan = plan_of(DIFFERENCE)

    def any_support(rng, looks):
        baseline, *treatments = rng.normal(size=(looks + 1, 1, 200))
        return any(supported(plan, results_of([baseline, new], look=k)) for k, new in enumerate(treatments, 1))

    for looks in (2, 5, 12):
        yield looks, rate(draws, looks, partial(any_support, looks=looks))


# The textbook's one-sided p-value, from the same values and sampling.


def paired_t(values, sampling):
    return stats.ttest_1samp((values[1] - values[0]).reshape(-1, values.shape[-1]).mean(0), 0, alternative="greater")[1]


def mcnemar(values, sampling):
    difference = values[1, 0].astype(int) - values[0, 0]
    return stats.binom.sf((difference > 0).sum() - 1, np.count_nonzero(difference), 0.5)


def by_statsmodels(values, sampling):
    from statsmodels.regression.linear_model import OLS

    difference = values[1, 0] - values[0, 0]
    model = OLS(difference, np.ones(len(difference)))
    if sampling.clusters is not None:
        fit = model.fit(cov_type="cluster", cov_kwds={"groups": sampling.clusters}, use_t=True)
    else:
        lags = max(sampling.overlap, int(4 * (len(difference) / 100) ** (2 / 9)))
        fit = model.fit(cov_type="HAC", cov_kwds={"maxlags": lags})
    return fit.pvalues[0] / 2 if fit.params[0] > 0 else 1.0


def wilcoxon(values, sampling):
    return stats.wilcoxon((values[1] - values[0]).mean(axis=1), alternative="greater").pvalue


def bonferroni(values, sampling):
    return 4 * min(paired_t(values[[0, number]], sampling) for number in range(1, 5))


def two_of_three(values, sampling):
    return 2 * sorted(paired_t(values[:, [number]], sampling) for number in range(3))[1]


def more_right(rng, n):
    chance = rng.beta(2, 1, n) * 0.8
    return rng.random((2, 1, n)) < chance + np.array([0, 1.3 / math.sqrt(n)])[:, None, None], Sampling("items", "item")


def with_gain(design, gain):
    """Gives every treatment a gain that shrinks with the root of the size, so that power stays near a half."""

    def draw(rng, n):
        values, sampling = design(rng, n)
        values[1:] += gain / math.sqrt(n)
        return values, sampling

    return draw


def mildly_unequal(rng, count):
    return rng.integers(5, 16, count)


POWERS = {
    "items; McNemar's exact test": (DIFFERENCE, more_right, mcnemar, ROWS),
    "clusters of ten; statsmodels": (DIFFERENCE, with_gain(clustered, 1.8), by_statsmodels, CLUSTERS),
    "clusters of 5 to 15; statsmodels": (
        DIFFERENCE,
        with_gain(partial(clustered, sizes=mildly_unequal), 1.8),
        by_statsmodels,
        CLUSTERS,
    ),
    "time, independent; Newey-West": (
        DIFFERENCE,
        with_gain(partial(autoregressive, rho=0), 3),
        by_statsmodels,
        (100, 365, 1000),
    ),
    "sealed rows, seeds that matter little; t-test": (
        DIFFERENCE,
        with_gain(partial(sealed, of_seeds=0), 2.4),
        paired_t,
        ROWS,
    ),
    "mean over settings; t-test": (DIFFERENCE, with_gain(partial(trials, settings=4, shared=0.5), 2.4), paired_t, FEW),
    "relative; t-test": (DIFFERENCE | {"relative": True}, with_gain(skewed, 1.8), paired_t, FEW),
    "any_of; Bonferroni": (DIFFERENCE | ANY, with_gain(partial(trials, conditions=5), 2.7), bonferroni, FEW),
    "at_least; Benjamini-Heller": (
        DIFFERENCE | {"at_least": 2},
        with_gain(partial(trials, settings=3), 3.5),
        two_of_three,
        FEW,
    ),
    "across; Wilcoxon": (DIFFERENCE | {"across": "f"}, with_gain(across, 3.3), wilcoxon, (6, 12, 30)),
}
# Here the textbook's test supports too often when there is no effect, and that is where its power comes from.
UNFAIR = {
    "clusters of unequal size": (partial(clustered, sizes=unequal), 2.4, by_statsmodels, CLUSTERS),
    "time, autocorrelation 0.7": (autoregressive, 7, by_statsmodels, PERIODS),
    "time, horizon 10": (overlapping, 9, by_statsmodels, PERIODS),
    "sealed rows, 5 seeds": (sealed, 4, paired_t, ROWS),
}


def power_lost(draws, name):
    claim, design, textbook, sizes = POWERS[name]
    for size in sizes:
        yield size, _lost(draws, name, plan_for(claim, design, size), partial(design, n=size), textbook, 0.025)


def _lost(draws, seed, plan, design, textbook, cut):
    def lost(rng):
        drawn = design(rng)
        return int(textbook(*drawn) < cut) - supported(plan, results_of(*drawn))

    return rate(draws, seed, lost)


def textbook_false_support(draws, name):
    design, _, textbook, sizes = UNFAIR[name]
    for size in sizes:
        yield size, rate(draws, name, lambda rng, n=size: textbook(*design(rng, n)) < 0.025)


def power_lost_where_unfair(draws, name, matched):
    """With `matched`, the textbook's test gets the cut-off at which its false support is 2.5%."""
    design, gain, textbook, sizes = UNFAIR[name]
    for size in sizes:
        rng = np.random.default_rng(size)
        cut = np.quantile([textbook(*design(rng, size)) for _ in range(draws)], 0.025) if matched else 0.025
        yield size, _lost(draws, name, plan_of(DIFFERENCE), partial(with_gain(design, gain), n=size), textbook, cut)


def collapse(draws, assumption_free):
    """A gain of 0.03 that turns into a loss of 0.72 in one trial of 25, so that the true gain is zero."""
    plan = plan_of(DIFFERENCE, metric={"range": [0, 1]})

    def support(rng, n):
        baseline = rng.normal(0.8, 0.01, n)
        treatment = baseline + rng.normal(0, 0.01, n) + np.where(rng.random(n) < 1 / 25, -0.72, 0.03)
        (claim,) = judge_claims(plan, results_of([[baseline], [treatment]]))
        return (claim.assumption_free if assumption_free else claim).verdict == "support"

    for n in (10, 30, 100):
        yield n, rate(draws, n, partial(support, n=n))


def tables(draws):
    """Each with its heading, its rows, and what a cell must satisfy."""
    nulls = {name: false_support(draws, name) for name in NULLS}
    nulls["any of so many looks at the same rows"] = repeated_looks(draws)
    nulls["a rare collapse, by the assumption-free test"] = collapse(draws, True)
    yield "False support: at most 5", nulls, lambda cell: cell <= 5
    yield "Points of power lost: at most 5", {name: power_lost(draws, name) for name in POWERS}, lambda cell: cell <= 5
    hard = {"a rare collapse: false support": collapse(draws, False)}
    for design in (weekly_memory, regimes):
        hard[f"time, {design.__name__.replace('_', ' ')}: false support"] = false_support_over_time(draws, design)
    for name in UNFAIR:
        hard[f"{name}: the textbook's false support"] = textbook_false_support(draws, name)
        hard[f"{name}: power lost to it"] = power_lost_where_unfair(draws, name, False)
        hard[f"{name}: the same, with it held to 2.5%"] = power_lost_where_unfair(draws, name, True)
    yield "Hard cases: no target", hard, lambda _: True


def livebench(path):
    """Compares each model with the next on the questions that both answered, clustered by task."""
    import pandas as pd
    from statsmodels.regression.linear_model import OLS

    rows = pd.read_parquet(path)
    scores = rows.pivot_table(index=["task", "question_id"], columns="model", values="score")
    errors, widths = [], []
    for first, second in zip(scores.columns, scores.columns[1:], strict=False):
        both = scores[[first, second]].dropna()
        tasks = pd.factorize(both.index.get_level_values("task"))[0]
        if len(set(tasks)) < 10:
            continue
        results = results_of(both.to_numpy().T[:, None], Sampling("items", "item", tasks))
        (claim,) = judge_claims(plan_of(DIFFERENCE), results)
        model = OLS((both[second] - both[first]).to_numpy(), np.ones(len(both)))
        fit = model.fit(cov_type="cluster", cov_kwds={"groups": tasks}, use_t=True)
        errors.append(abs(claim.standard_error / fit.bse[0] - 1))
        widths.append(np.ptp(claim.ci) / np.ptp(fit.conf_int()))
    print(
        f"\nLiveBench, {len(errors)} pairs of models: the errors differ from statsmodels' by at most {max(errors):.0e}"
    )
    print(f"  of their size, and the intervals are {min(widths):.3f} to {max(widths):.3f} times as wide")


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--draws", type=int, default=4000)
    parser.add_argument("--only", default="", help="the rows whose names have these words")
    arguments, missed = parser.parse_args(), 0
    for heading, rows, holds in tables(arguments.draws):
        print(f"\n{heading}. Each cell is a size and a percentage")
        for name, row in rows.items():
            if arguments.only in name:
                cells = list(row)
                missed += sum(not holds(cell) for _, cell in cells)
                text = "".join(f"{size:6}:{cell:5.1f}{' ' if holds(cell) else '!'}" for size, cell in cells)
                print(f"  {name:66}{text}", flush=True)
    path = Path(os.environ.get("ASCIENTIST_TEST_DATA", ""), "data/statistics/livebench.parquet")
    if path.exists() and arguments.only in "LiveBench":
        livebench(path)
    sys.exit(bool(missed))


if __name__ == "__main__":
    main()
