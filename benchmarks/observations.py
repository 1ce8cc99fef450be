"""False support and power of claims about rows, by simulation, beside those of ordinary least squares.

    python -m benchmarks.observations [--draws 2000]

Each cell is the percentage of so many seeded tables whose 95% interval lies above zero. Power is at an effect of 2.5
times the estimate's standard deviation. Where least squares' assumptions fail, its power is bought with false support,
and is no target. The run fails if false support passes 5%, or if power is over 5 points under a sound textbook test's.
The last three cases are known to miss those targets, and do not fail it.
"""

import argparse
import sys

import numpy as np
import pandas as pd
from scipy import stats

from ascientist.evidence.intervals import student
from ascientist.evidence.regression import regress
from ascientist.lab.kinds.association import Association
from ascientist.lab.kinds.groups import Groups

GROUPS = Groups("y", "x", "1", "0", 0)
SLOPE = Association("y", "x", "positive", 0)
ADJUSTED = Association("y", "x", "positive", 0, ["z"])


def normal(rng, size):
    return rng.normal(size=size)


def long_tail_against(rng, size):
    return np.exp(0.5) - rng.lognormal(size=size)


def long_tail_for(rng, size):
    return -long_tail_against(rng, size)


def binary(share):
    return lambda rng, size: (rng.random(size) < share).astype(float)


def two_groups(first, second, noise=normal, spread=1):
    x = np.repeat([1, 0], [first, second])
    return lambda rng: {"x": x, "y": noise(rng, len(x)) * np.where(x, spread, 1)}


def line(rows, predictor=normal, noise=normal, growth=0):
    def table(rng):
        z = rng.normal(size=rows)
        x = predictor(rng, rows) + z / 2
        return {"x": x, "z": z, "y": noise(rng, rows) * np.abs(x) ** growth}

    return table


def clusters(sizes, treated, noise=normal, spread=1):
    """The first so many clusters are treated. A cluster's mean varies as much as a row does."""
    cluster = np.repeat(np.arange(len(sizes)), sizes)
    x = (cluster < treated).astype(int)

    def table(rng):
        y = (noise(rng, len(sizes))[cluster] + rng.normal(size=len(x))) * np.where(x, spread, 1)
        return {"x": x, "y": y, "cluster": cluster}

    return table


def slopes_of_their_own(sizes):
    cluster = np.repeat(np.arange(len(sizes)), sizes)

    def table(rng):
        x = rng.normal(size=len(cluster))
        return {"x": x, "y": rng.normal(size=len(sizes))[cluster] * x + rng.normal(size=len(x)), "cluster": cluster}

    return table


# The claim, its tables with no effect, and the test whose assumptions they meet.
CASES = {
    "groups of 10 and 10": (GROUPS, two_groups(10, 10), "least squares"),
    "groups of 20 and 100": (GROUPS, two_groups(20, 100), "least squares"),
    "a slope on 30 rows, adjusted": (ADJUSTED, line(30), "least squares"),
    "a slope on 200 rows, adjusted": (ADJUSTED, line(200), "least squares"),
    "10 and 100, the 10 with 4 times the spread": (GROUPS, two_groups(10, 100, spread=4), None),
    "5 and 100, the 5 with 1.7 times the spread": (GROUPS, two_groups(5, 100, spread=1.7), None),
    "30 rows, with a spread that grows slowly": (SLOPE, line(30, growth=0.5), None),
    "a spread that grows with a skewed predictor": (SLOPE, line(50, long_tail_for, growth=1), None),
    "10 and 100, a long tail against the claim": (GROUPS, two_groups(10, 100, long_tail_against), None),
    "10 and 100, a long tail for the claim": (GROUPS, two_groups(10, 100, long_tail_for), None),
    "10 and 200, true in 3% of rows": (GROUPS, two_groups(10, 200, binary(0.03)), None),
    "10 and 200, true in 90% of rows": (GROUPS, two_groups(10, 200, binary(0.9)), None),
    "3 and 3 clusters of 20": (GROUPS, clusters([20] * 6, 3), "cluster means"),
    "15 and 15 clusters of 10": (GROUPS, clusters([10] * 30, 15), "cluster means"),
    "5 and 5 clusters of 2 to 100": (GROUPS, clusters([2, 5, 10, 30, 100] * 2, 5), None),
    "3 and 20 clusters, the 3 with 3 times the spread": (GROUPS, clusters([10] * 23, 3, spread=3), None),
    "6 and 30 clusters, a long tail against the claim": (GROUPS, clusters([10] * 36, 6, long_tail_against), None),
    "10 clusters of 2 to 100, each with its own slope": (SLOPE, slopes_of_their_own([2, 5, 10, 30, 100] * 2), None),
}
# A few rows cannot show that their spread is like the others', nor how long their tail is.
HARD_CASES = {
    "groups of 5 and 100": (GROUPS, two_groups(5, 100), "least squares"),
    "30 and 100, that tail against, twice the spread": (GROUPS, two_groups(30, 100, long_tail_against, 2), None),
    "10 and 100, that tail against, 4 times the spread": (GROUPS, two_groups(10, 100, long_tail_against, 4), None),
}


def supported(kind, table, textbook):
    """Returns the estimate, and whether our test and the textbook's support the claim."""
    found = regress(kind, table, "cluster" if "cluster" in table else None)
    ours = found.interval().low > 0
    other = student(found.estimate, *found.textbook).low > 0 if found.textbook else ours
    if textbook == "cluster means":
        means = table.groupby("cluster").mean()
        other = stats.ttest_ind(means.y[means.x == 1], means.y[means.x == 0], alternative="greater").pvalue < 0.025
    return found.estimate, ours, other


def measure(kind, draw, textbook, draws):
    rng = np.random.default_rng(0)
    tables = [pd.DataFrame(draw(rng)) for _ in range(draws)]
    null = np.array([supported(kind, table, "least squares") for table in tables])
    cells = [*(100 * null[:, 1:].mean(axis=0))]
    if textbook:
        effect = 2.5 * null[:, 0].std()
        shifted = np.array([supported(kind, table.assign(y=table.y + effect * table.x), textbook) for table in tables])
        cells += [*(100 * shifted[:, 1:].mean(axis=0))]
    return cells


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--draws", type=int, default=2000)
    draws, missed = parser.parse_args().draws, 0
    print(f"{'':52}{'false':>8}{'by OLS':>8}{'power':>8}{'textbook':>9}")
    for name, case in (CASES | HARD_CASES).items():
        cells = measure(*case, draws)
        miss = cells[0] > 5 or (len(cells) > 2 and cells[2] < cells[3] - 5)
        missed += miss and name in CASES
        print(f"{name:52}" + "".join(f"{cell:8.1f}" for cell in cells) + (" !" if miss else ""), flush=True)
    sys.exit(bool(missed))


if __name__ == "__main__":
    main()
