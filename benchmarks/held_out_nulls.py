"""False support on kinds of data that no correction was chosen on.

    python -m benchmarks.held_out_nulls [--draws 2000]

The corrections for clusters, time, seeds and regressions were chosen on the cases of designs.py and observations.py,
which therefore guard against regressions and are no score. These cases were written afterwards. Change no correction
to suit them: a case that is used so must move to one of those files. Every true effect is zero.
"""

import argparse

import numpy as np
import pandas as pd
from scipy import signal

from ascientist.records.runs.measurements import Sampling
from benchmarks import designs, observations

FORECASTS = Sampling("series", "forecast", overlap=0)


def clusters_with_heavy_tails(rng, count):
    clusters = np.repeat(np.arange(count), rng.geometric(0.1, count))
    luck = rng.standard_t(3, (2, 1, count))[..., clusters]
    return luck + rng.normal(size=luck.shape), Sampling("items", "item", clusters)


def clusters_all_right_or_all_wrong(rng, count):
    clusters = np.repeat(np.arange(count), rng.integers(2, 30, count))
    chance = rng.beta(0.6, 0.2, (2, 1, count))[..., clusters]
    return rng.random(chance.shape) < chance, Sampling("items", "item", clusters)


def squared_errors_in_bursts(rng, periods):
    noise = rng.normal(size=(3, 1, periods + 200))
    spread, *errors = signal.lfilter([0.6], [1, -0.8], noise)[..., 200:]
    return -((np.array(errors) * np.exp(spread / 2)) ** 2), FORECASTS


def slow_drift_under_noise(rng, periods):
    noise = rng.normal(size=(2, 2, 1, periods + 300))
    return (signal.lfilter([0.15], [1, -0.95], noise[0]) + noise[1])[..., 300:], FORECASTS


def echo_after_three_periods(rng, periods):
    noise = rng.normal(size=(2, 1, periods + 3))
    return noise[..., 3:] + 0.8 * noise[..., :-3], FORECASTS


def luck_of_each_month(rng, periods):
    months = (np.arange(periods) + rng.integers(30)) // 30
    luck = 0.3 * rng.normal(size=(2, 1, months[-1] + 1))[..., months]
    return luck + rng.normal(size=luck.shape), FORECASTS


def seeds_with_heavy_tails(rng, rows):
    luck = rng.normal(size=(2, 1, 1, rows)) + 0.2 * rng.standard_t(3, (2, 1, 4, 1))
    return luck + 0.5 * rng.normal(size=luck.shape), Sampling("rows", "row")


def only_the_treatment_is_random(rng, rows):
    ease = rng.normal(size=rows)
    baseline = np.tile(ease + rng.normal(size=rows), (3, 1))
    treatment = ease + 0.3 * rng.normal(size=(3, 1)) + np.sqrt(0.91) * rng.normal(size=(3, rows))
    return [[baseline > -1], [treatment > -1]], Sampling("rows", "row")


def counts_with_many_zeros(rng, rows):
    counts = rng.negative_binomial(1, 0.2, rows) * (rng.random(rows) < 0.4)
    return {"x": np.arange(rows) % 4 == 0, "y": counts}


def predictor_with_outliers(rng, rows):
    x = rng.standard_t(2, rows)
    return {"x": x, "y": rng.normal(size=rows) * np.sqrt(1 + np.abs(x))}


def slope_between_clusters(rng, count):
    cluster = np.repeat(np.arange(count), rng.geometric(0.1, count))
    x = rng.exponential(size=count)[cluster]
    return {"x": x, "y": rng.laplace(size=count)[cluster] + rng.normal(size=len(x)), "cluster": cluster}


COMPARISONS = {
    clusters_with_heavy_tails: designs.CLUSTERS,
    clusters_all_right_or_all_wrong: designs.CLUSTERS,
    squared_errors_in_bursts: designs.PERIODS,
    slow_drift_under_noise: designs.PERIODS,
    echo_after_three_periods: designs.PERIODS,
    luck_of_each_month: designs.PERIODS,
    seeds_with_heavy_tails: designs.ROWS,
    only_the_treatment_is_random: designs.ROWS,
}
TABLES = {
    counts_with_many_zeros: (observations.SLOPE, (30, 100, 1000)),
    predictor_with_outliers: (observations.SLOPE, (30, 100, 1000)),
    slope_between_clusters: (observations.SLOPE, designs.CLUSTERS),
}


def comparison_rate(draw, size, draws):
    plan = designs.plan_of(designs.DIFFERENCE)
    return designs.rate(
        draws, (draw.__name__, size), lambda rng: designs.supported(plan, designs.results_of(*draw(rng, size)))
    )


def table_rate(kind, draw, size, draws):
    def supported(rng):
        table = pd.DataFrame(draw(rng, size)).astype(float)
        return observations.supported(kind, table, None)[1]

    return designs.rate(draws, (draw.__name__, size), supported)


def show(draw, rates):
    cells = "".join(f"{size:6}:{rate:5.1f}" for size, rate in rates.items())
    print(f"{draw.__name__.replace('_', ' '):36}{cells}", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--draws", type=int, default=2000)
    draws = parser.parse_args().draws
    print("Each cell is a size and a percentage")
    for draw, sizes in COMPARISONS.items():
        show(draw, {size: comparison_rate(draw, size, draws) for size in sizes})
    for draw, (kind, sizes) in TABLES.items():
        show(draw, {size: table_rate(kind, draw, size, draws) for size in sizes})


if __name__ == "__main__":
    main()
