"""Trial files are untrusted, and their floats are read exactly."""

import hashlib

import numpy as np
import pytest

from ascientist.lab.seeds import seeds
from ascientist.records.runs.draw import Draw
from ascientist.records.runs.finding import Closing
from ascientist.store.results import BrokenResults, read_results
from tests.samples import make_plan

SEEDS = seeds(1, "full", 3)
ROWS = [f"{name},{seed},{index}.5" for index, seed in enumerate(SEEDS) for name in ("plain", "boosted")]
HEADER = "condition,seed,score"


def read(lines, trials=3, end="\n"):
    plan, content = make_plan(), end.join(lines).encode(errors="surrogateescape")
    plan.stages.full.trials = trials
    plan.mechanisms = {}
    digests = {"full-trials.csv": hashlib.sha256(content).hexdigest()}
    closing = Closing(stage="full", files=digests, mechanism_calls={}, resampled={}, versions={})
    return read_results(closing, {"full-trials.csv": content}, plan, "full", Draw(1)).trials


def with_first_value(text):
    return [HEADER, f"plain,{SEEDS[0]},{text}", *ROWS[1:]]


def test_columns_are_in_the_order_of_the_seeds_however_the_file_is_laid_out():
    trials = read([HEADER, *ROWS])
    assert list(trials.column("plain", "score")) == [SEEDS.index(seed) + 0.5 for seed in sorted(SEEDS)]
    assert read([HEADER, *ROWS[::-1], "", ""], end="\r\n") == trials
    turned = ['"a,\nb",' + ",".join(f'"{cell}"' for cell in line.split(",")[::-1]) for line in (HEADER, *ROWS)]
    assert read(turned) == trials


def test_every_float_is_read_to_the_last_bit():
    drawn = np.frombuffer(np.random.default_rng(0).bytes(8 * 2000), dtype=float)
    numbers = [-0.0, 5e-324, 1.7976931348623157e308, *drawn[np.isfinite(drawn)].tolist()]
    by_seed = dict(zip(sorted(seeds(1, "full", len(numbers))), numbers, strict=True))
    rows = [f"{name},{seed},{number!r}" for seed, number in by_seed.items() for name in ("plain", "boosted")]
    column = read([HEADER, *rows], len(numbers)).column("plain", "score")
    assert [value.hex() for value in column] == [number.hex() for number in numbers]


@pytest.mark.parametrize("text", [" 7 ", "+7.", "0_7", "\uff17", "70e-1"])
def test_a_number_is_what_python_takes_for_one(text):
    assert 7 in read(with_first_value(text)).column("plain", "score")


@pytest.mark.parametrize(
    "lines",
    [
        *map(with_first_value, ["nan", "inf", "-Infinity", "1e999", "", "true", "1_.5", "0x1", '"1,5"', "\udcff"]),
        with_first_value("1" * 200_000),
        with_first_value("1\r2"),
        [HEADER, f"plain,{SEEDS[0]}", *ROWS[1:]],
        [HEADER, f"plain,{SEEDS[0]}.0,1", *ROWS[1:]],
        ["condition,seed,other", *ROWS],
        [],
    ],
)
def test_a_value_that_is_missing_or_not_finite_is_refused(lines):
    with pytest.raises(BrokenResults, match="missing value or one that is not a finite number"):
        read(lines)


@pytest.mark.parametrize(
    "rows", [[], ROWS[1:], [*ROWS, ROWS[0]], [ROWS[1], *ROWS[1:]], [*ROWS, "plain,1,0"], [*ROWS, f"other,{SEEDS[0]},0"]]
)
def test_a_missing_repeated_or_foreign_row_is_refused(rows):
    with pytest.raises(BrokenResults, match="one row for each condition and seed"):
        read([HEADER, *rows])
