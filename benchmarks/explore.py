"""How often `explore` confirms what is false, and how often it finds what was planted.

    python -m benchmarks.explore null | power | hard [--searches N]
    python -m benchmarks.explore whole | million

A scripted explorer makes 500 tests on the open rows, each with a random pair of columns and perhaps a control or a half
of the rows, and states its best. `null`, `power` and `hard` then call the product's sealing and judging without a
sandbox. `whole` checks that the command itself gives the same p-values. `null`, `power` and `whole` permute each column
of DiscoveryBench's sets, which lie in ASCIENTIST_TEST_DATA.
"""

import argparse
import itertools
import json
import os
import resource
import subprocess
import tempfile
import time
from collections import namedtuple
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.signal import lfilter

from ascientist import Study
from ascientist.evidence.claims import p_in_a_joint_test
from ascientist.evidence.multiplicity import benjamini_hochberg
from ascientist.evidence.specifications.curve import curve_of, sample_of
from ascientist.experiments.explorer.clustering import found_in
from ascientist.lab.designs.derived import with_derived
from ascientist.lab.designs.observations import divide
from ascientist.records.plans.claim import Claim
from ascientist.records.plans.design import Design
from ascientist.workflow.discovery.exploring.sealing import SEALED
from benchmarks.discoverybench import folders, table_of
from tests.answering import AnsweringServer

TESTS, STATED = 500, 10
Search = namedtuple("Search", "claims p_values derive best_t is_established")


def real_tables():
    """Text has two values in these sets, and becomes 0 and 1."""
    tables = {name: table_of(folder) for name, folder in folders().items()}
    coded = {
        name: table.apply(lambda c: c if c.dtype.kind in "iuf" else c.factorize()[0]) for name, table in tables.items()
    }
    return {name: table.astype(float) for name, table in coded.items()}


def permuted(table, rng):
    return pd.DataFrame({name: rng.permutation(table[name].to_numpy()) for name in table})


def t_value(x, y, control):
    terms = np.column_stack([np.ones(len(x)), *([] if control is None else [control - control.mean()])])
    both = np.column_stack([x, y])
    x, y = (both - terms @ (np.linalg.pinv(terms.T @ terms) @ (terms.T @ both))).T
    size = np.sqrt((x @ x) * (y @ y))
    r = x @ y / size if size > 0 else 0.0
    return r * np.sqrt(max(len(x) - 3, 0) / max(1 - r * r, 1e-12))


def best_hypotheses(rows, names, rng, stated):
    """Every plain pair is tried, as far as the tests go. It states no pair twice."""
    columns = {name: rows[name].to_numpy(float) for name in names}
    tests = [(*rng.permutation(pair), None, None) for pair in itertools.combinations(names, 2)][:TESTS]
    while len(tests) < TESTS:
        outcome, predictor, control, half = rng.choice(names, 4, replace=False)
        tests.append((outcome, predictor, control if rng.random() < 0.5 else None, (half, rng.choice([0, 1]))))
    medians = {name: float(np.nanmedian(values)) for name, values in columns.items()}
    scored = []
    for outcome, predictor, control, half in tests:
        kept = np.isfinite(sum(columns[name] for name in (outcome, predictor, control) if name))
        if half:
            kept &= (columns[half[0]] > medians[half[0]]) == half[1]
        if kept.sum() >= 20:
            values = [columns[name][kept] if name else None for name in (predictor, outcome, control)]
            scored.append((t_value(*values), str(outcome), str(predictor), control, half))
    claims, derive = {}, {}
    for t, outcome, predictor, control, half in sorted(scored, key=lambda test: -abs(test[0])):
        if len(claims) < stated and (pair := frozenset([outcome, predictor])) not in claims:
            claim = {"test": "association", "outcome": outcome, "predictor": predictor, "min_effect": 0}
            claim |= {"direction": "positive" if t > 0 else "negative", "adjust": [str(control)] if control else []}
            if half:
                derive[f"high_{half[0]}"] = f"{half[0]} > {medians[half[0]]!r}"
                claim["where"] = {f"high_{half[0]}": int(half[1])}
            claims[pair] = claim
    return list(claims.values()), derive, max(abs(test[0]) for test in scored)


def search(table, rng, stated=STATED, unexplored=(), **keys):
    cluster, of_the_cluster, _ = found_in(table)
    names = [name for name in table if name != cluster and name not in unexplored]
    design = Design(kind="observations", data="table", cluster=cluster, sealed=SEALED, derive=of_the_cluster)
    design.explored = True
    table = with_derived(table, of_the_cluster)
    division = divide(table, design.model_dump())
    claims, derive, best = best_hypotheses(table[division.open], names, rng, stated)
    sealed = with_derived(table[division.sealed].reset_index(drop=True), derive)
    p_values = [p_in_a_joint_test(Claim(**claim, **keys), sealed, cluster) for claim in claims]

    def is_established(keys_of_the_claim):
        claim, both = Claim(**keys_of_the_claim, **keys), design.model_copy(update={"derive": of_the_cluster | derive})
        curve = curve_of(1, claim, both, sample_of(with_derived(table, derive), division.open), sealed)
        return not curve.question(claim) and all(each.weight(claim) == "none" for each in curve.specifications)

    return Search(claims, p_values, derive, best, is_established)


def held(claims, p_values):
    return [claim for claim, q in zip(claims, benjamini_hochberg(p_values), strict=True) if q < 0.05]


def share(flags):
    return f"{100 * np.mean(flags):5.1f}%"


def null(searches):
    print("set; p < 0.05 in the open rows; the best one confirmed; any of the best ten confirmed")
    for name, table in real_tables().items():
        rng, results = np.random.default_rng(1), []
        for _ in range(searches):
            claims, p_values, _, best, _ = search(permuted(table, rng), rng)
            results.append((best > 1.96, p_values[0] < 0.05, bool(held(claims, p_values))))
        print(f"{name:45}", *map(share, zip(*results, strict=True)), flush=True)


def power(searches):
    print("set; the planted correlation; confirmed; false among all that were confirmed")
    for name, table in real_tables().items():
        measurements = [column for column in table if table[column].nunique() > 20]
        for correlation in (0.05, 0.1) if len(table) > 5000 else (0.2, 0.3, 0.4):
            rng, found, false = np.random.default_rng(2), [], []
            for _ in range(searches):
                rows, outcome = permuted(table, rng), str(rng.choice(measurements))
                predictor = str(rng.choice(rows.columns.drop(outcome)))
                slope = correlation / np.sqrt(1 - correlation**2) * rows[outcome].std() / rows[predictor].std()
                rows[outcome] += slope * rows[predictor]
                claims, p_values, *_ = search(rows, rng)
                true = [{each["outcome"], each["predictor"]} == {outcome, predictor} for each in held(claims, p_values)]
                found.append(any(true))
                false.append(true.count(False) / max(len(true), 1))
            print(f"{name:45} {correlation:4} {share(found)} {share(false)}", flush=True)


def hard_tables(rng, rows=900, columns=12):
    """Nothing goes with anything, but the rows are not the textbook's."""

    def table(draw, **more):
        return pd.DataFrame({f"x{number}": draw() for number in range(columns)} | more)

    def in_groups(groups, between):
        group = rng.permutation(np.arange(rows) % groups)
        return table(
            lambda: between**0.5 * rng.normal(size=groups)[group] + (1 - between) ** 0.5 * rng.normal(size=rows),
            id=group,
        )

    def with_facts_of_groups(groups):
        found = in_groups(groups, 0.3)
        return found.assign(**{f"x{number}": rng.normal(size=groups)[found.id] for number in range(1, columns, 2)})

    def series(memory):
        return lfilter([1], [1, -memory], rng.normal(size=rows))

    dates = pd.date_range("2020-01-01", periods=rows).astype(str)

    return {
        "rare events, in 3% of rows": lambda: table(lambda: 1.0 * (rng.random(rows) < 0.03)),
        "counts with a long tail": lambda: table(lambda: rng.negative_binomial(0.3, 0.1, rows)),
        "weights that vary tenfold": lambda: table(lambda: rng.normal(size=rows), weight=rng.lognormal(0, 0.7, rows)),
        "150 undeclared clusters": lambda: in_groups(150, 0.5),
        "30 undeclared clusters": lambda: in_groups(30, 0.3),
        "30 undeclared clusters, barely alike": lambda: in_groups(30, 0.05),
        "16 undeclared clusters, less alike": lambda: in_groups(16, 0.15),
        "12 undeclared clusters": lambda: in_groups(12, 0.3),
        "8 undeclared clusters": lambda: in_groups(8, 0.3),
        "series with a memory of ten days": lambda: table(lambda: series(0.9), date=dates),
        "the same with no dates": lambda: table(lambda: series(0.9)),
        "a memory of three days, with no dates": lambda: table(lambda: series(2 / 3)),
        "a memory of ten days, shuffled": lambda: table(lambda: series(0.9)).iloc[rng.permutation(rows)],
        "random walks": lambda: table(lambda: series(1.0), date=dates),
        "5 undeclared clusters": lambda: in_groups(5, 0.3),
        "14 undeclared clusters, with facts of their own": lambda: with_facts_of_groups(14),
    }


def hard(searches):
    print("table; any of the best ten confirmed; any established")
    rng = np.random.default_rng(6)
    for name, draw in hard_tables(rng).items():
        keys = {"weights": "weight"} if name.startswith("weights") else {}
        results = []
        for _ in range(searches):
            found = search(draw().reset_index(drop=True), rng, unexplored=["id", "weight", "date"], **keys)
            confirmed = held(found.claims, found.p_values)
            results.append((bool(confirmed), any(map(found.is_established, confirmed))))
        print(f"{name:48}", *map(share, zip(*results, strict=True)), flush=True)


def whole(_):
    rng = np.random.default_rng(4)
    for name, table in real_tables().items():
        rows = permuted(table, rng)
        claims, p_values, derive, *_ = search(rows, rng, stated=4)
        with tempfile.TemporaryDirectory() as scratch:
            rows.to_parquet(Path(scratch, "table.parquet"))
            Path(scratch, "stated.yaml").write_text(json.dumps({"derive": derive, "claims": claims}))
            study = Study(Path(scratch, "study"), quiet=True)
            runs = study.explore(Path(scratch, "table.parquet"), hypotheses=Path(scratch, "stated.yaml")).runs
        np.testing.assert_allclose(list(runs[0].joint.p_values.values()), p_values)
        assert sum(run.confirmed for run in runs) == len(held(claims, p_values))
        print(f"{name}: the same {len(runs)} p-values", flush=True)


def million(_):
    """A CSV file of a million rows and 200 columns, with two rounds of cells and three hypotheses."""
    import pyarrow
    import pyarrow.csv

    from tests.exploring.samples import cells, hypothesis, proposing

    rng = np.random.default_rng(5)
    columns = {f"x{number}": rng.normal(size=1_000_000).round(3) for number in range(199)}
    columns["x1"] = (columns["x1"] + 0.02 * columns["x0"]).round(3)
    columns["site"] = rng.choice(["north", "south", "east"], 1_000_000)
    stated = [hypothesis("x1", "x0"), hypothesis("x2", "x3"), hypothesis("x1", "x0", adjust=["site"])]
    replies = iter([cells("rows.corr(numeric_only=True)"), cells("rows.groupby('site').x1.mean()"), proposing(*stated)])
    with tempfile.TemporaryDirectory() as scratch, AnsweringServer(Exploring=lambda _: next(replies)) as server:
        path = Path(scratch, "wide.csv")
        pyarrow.csv.write_csv(pyarrow.table(columns), path)
        del columns
        command = ["ascientist", "explore", str(path), "--yes", "--study", str(Path(scratch, "study"))]
        began = time.monotonic()
        subprocess.run(command, env=os.environ | server.variables, check=True)
        peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1e6
        print(f"{path.stat().st_size / 1e9:.1f} GB took {time.monotonic() - began:.0f} s, and {peak:.1f} GB of memory")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    measures = {measure.__name__: measure for measure in (null, power, hard, whole, million)}
    parser.add_argument("measure", choices=measures)
    parser.add_argument("--searches", type=int, default=400)
    arguments = parser.parse_args()
    measures[arguments.measure](arguments.searches)
