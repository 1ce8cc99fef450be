"""How often `improve` confirms what is not there and finds what is, and what its races cost.

python -m benchmarks.improve nulls [--searches 200]    # whole searches whose 20 changes do nothing
python -m benchmarks.improve power [--searches 100]    # one of the 20 is worth two standard deviations
python -m benchmarks.improve racing                    # runs, against a fixed number of seeds
python -m benchmarks.improve overhead                  # an attempt, against its bare commands
"""

import argparse
import math
import os
import random
import subprocess
import sys
import tempfile
import time
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from difflib import unified_diff
from functools import partial
from pathlib import Path

import numpy as np
from scipy import stats

from ascientist import Study
from ascientist.evidence import racing
from ascientist.experiments.improving.calls import Side
from ascientist.experiments.improving.races import Measurement, Race

CHANGES = 20
# Each is the score of a run, of mean 0.7 and standard deviation 0.01. `own` is drawn anew by every change.
NOISES = {
    "normal": "0.7 + own.gauss(0, 0.01)",
    "mostly of the seed": "0.7 + shared.gauss(0, 0.008) + own.gauss(0, 0.006)",
    "long-tailed": "0.71 - own.expovariate(100)",
    "a share of test cases": "sum(own.random() < 0.7 for _ in range(2100)) / 2100",
}
EVALUATOR = """\
import random, sys, time
import method
shared, own = random.Random(sys.argv[1]), random.Random(f"{{sys.argv[1]}} {{method.KNOBS}}")
while time.process_time() < {seconds}:
    pass
print('{{"score": %r}}' % ({noise} + method.GAIN))
"""


def method(knobs: list[int], gain: float) -> list[str]:
    return [f"GAIN = {gain}\n", "KNOBS = [\n", *(f"    {knob},\n" for knob in knobs), "]\n"]


def write_case(folder: Path, number: int, real: int | None, changes: int = CHANGES, seconds: float = 0) -> str:
    """Each change turns one knob, which only gives the run other random numbers. The real one adds 0.02 too."""
    noise = list(NOISES)[number % len(NOISES)]
    knobs = [1000 * number + place for place in range(changes)]
    for name in ("code", "patches"):
        (folder / name).mkdir()
    (folder / "code/method.py").write_text("".join(method(knobs, 0.0)))
    (folder / "code/evaluate.py").write_text(EVALUATOR.format(noise=NOISES[noise], seconds=seconds))
    for place in range(changes):
        turned = [knob + 500 * (index == place) for index, knob in enumerate(knobs)]
        lines = unified_diff(method(knobs, 0.0), method(turned, 0.02 * (place == real)), "a/method.py", "b/method.py")
        (folder / f"patches/{place}.patch").write_text("".join(lines))
    return noise


def improve(folder: Path):
    command = "python -S evaluate.py {seed}"
    study = Study(folder / "study", quiet=True)
    return study.improve(folder / "code", command, "score", design="simulation", patches=folder / "patches")


def one_search(number: int, with_a_real_one: bool) -> Counter[str]:
    real = random.Random(number).randrange(CHANGES) if with_a_real_one else None
    with tempfile.TemporaryDirectory() as scratch:
        write_case(Path(scratch), number, real)
        made = improve(Path(scratch))
    changes = made.search.changes
    assert len(changes) == CHANGES and all(change.gain for change in changes)
    low, high = made.runs[0].claims[0].ci if made.confirmed else (0, 0)
    counted = {
        "had a change that won a race": any(change.won for change in changes),
        "came to a final run": bool(made.runs),
        "ended confirmed": made.confirmed,
        "kept and confirmed the real change": f"{real}.patch" in made.kept,
        "kept and confirmed a change that does nothing": bool(set(made.kept) - {f"{real}.patch"}),
        "had the true gain in a confirmed interval": made.confirmed and low <= 0.02 * with_a_real_one <= high,
        "runs in races": sum(change.runs for change in changes),
    }
    return Counter({name: int(value) for name, value in counted.items()})


def searches(count: int, with_a_real_one: bool, workers: int) -> None:
    numbers = range(1000 * with_a_real_one, 1000 * with_a_real_one + count)
    total: Counter[str] = Counter()
    with ProcessPoolExecutor(workers) as pool:
        for done, counted in enumerate(pool.map(partial(one_search, with_a_real_one=with_a_real_one), numbers), 1):
            total.update(counted)
            print(done, *counted.values(), file=sys.stderr, flush=True)
    runs = total.pop("runs in races")
    print(f"Of {count} searches, with {runs / count / CHANGES:.1f} runs for each change:")
    for name, times in total.items():
        print(f"  {times:4} {name}")


def simulated_search(rng: np.random.Generator, effect: float, is_a_timing: bool) -> tuple[int, int, bool]:
    """The product's races on normal noise of 1. Gives the runs, the null changes that won, and whether the real did."""

    def run(schedule, means) -> int:
        runs = 0
        while call := next(schedule.wanted(), None):
            side, index = call
            first = getattr(schedule, "new", best)
            is_a_repeat = side not in means and not is_a_timing
            side.scores[index] = first.scores[index] if is_a_repeat else means.get(side, 0.0) + rng.normal()
            side.seconds.append(1.0)
            runs += 1
        return runs

    best, level, real = Side([]), 0.0, rng.integers(CHANGES)
    measurement = Measurement(best, racing.MOST_PAIRS)
    runs, false_wins, found = run(measurement, {best: level}), 0, False
    original = measurement.result()
    for place in range(CHANGES):
        race = Race(Side([]), best, original, 1, racing.TO_KEEP, racing.MOST_PAIRS)
        gain = effect * (place == real)
        runs += run(race, {best: level, race.new: level + gain})
        if wins := race.decision() == "wins":
            level += gain
            false_wins += place != real
            found = found or place == real
        if wins or is_a_timing:
            best = Side([])
    return runs, false_wins, found


def against_fixed_seeds(count: int = 3000) -> None:
    """The fixed design is the smallest one-sided t-test that is as good on both errors, and shares the best's runs."""
    print("Sides      Real gain  False wins  Real wins  Runs in a search  Fixed seeds  Their runs  Ratio")
    for is_a_timing in (False, True):
        for effect in (1.0, 2.0):
            rng = np.random.default_rng(1)
            runs, false_wins, found = np.mean(
                [simulated_search(rng, effect, is_a_timing) for _ in range(count)], axis=0
            )
            false_rate = false_wins / (CHANGES - 1)
            seeds = next(
                n
                for n in range(3, 500)
                if stats.nct.sf(stats.t.isf(false_rate, n - 1), n - 1, effect * math.sqrt(n / 2)) >= found
            )
            fixed = seeds * (2 * CHANGES if is_a_timing else CHANGES + 1 + found + false_wins)
            sides = "timed" if is_a_timing else "repeatable"
            print(
                f"{sides:10} {effect:6.0f} sd {false_rate:11.2%} {found:10.1%} {runs:17.0f} {seeds:12} {fixed:11.0f} "
                f"{runs / fixed:6.2f}"
            )


def overhead(seconds: float = 2.0, changes: int = 6) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        write_case(folder, 0, None, changes, seconds)
        (folder / "patches/0.patch").write_text(
            "".join(unified_diff(["GAIN = 0.0\n"], ["GAIN = -1.0\n"], "a/method.py", "b/method.py"))
        )
        started = time.monotonic()
        for seed in range(5):
            command = [sys.executable, "-S", "-B", "evaluate.py", str(seed)]
            subprocess.run(command, cwd=folder / "code", check=True, capture_output=True)
        bare = (time.monotonic() - started) / 5
        search = improve(folder).search
    print(f"A bare command takes {bare:.2f} s.")
    for change in search.changes:
        print(f"  {change.runs:3} runs in {change.seconds:6.2f} s: {change.seconds / change.runs / bare:.2f} times")
    print(f"All: {sum(each.seconds for each in search.changes) / sum(each.runs for each in search.changes) / bare:.2f}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("part", choices=["nulls", "power", "racing", "overhead"])
    parser.add_argument("--searches", type=int)
    parser.add_argument("--workers", type=int, default=2)
    parser.add_argument("--sandbox", default="bubblewrap")
    options = parser.parse_args()
    os.environ["ASCIENTIST_SANDBOX"] = options.sandbox
    if options.part == "racing":
        against_fixed_seeds()
    elif options.part == "overhead":
        overhead()
    else:
        with_one = options.part == "power"
        searches(options.searches or (100 if with_one else 200), with_one, options.workers)
