"""Compare `correlograms` with the definition, written out pair by pair."""

import sys
from itertools import permutations

import numpy as np
from spiketools import correlograms
from synthetic import BIN_SIZE, HALF_BINS, make_recording


def by_definition(times, units, bin_size, half_bins):
    row = {unit: i for i, unit in enumerate(sorted(set(units.tolist())))}
    ccg = np.zeros((len(row), len(row), 2 * half_bins), dtype=np.int64)
    for (t0, u0), (t1, u1) in permutations(zip(times.tolist(), units.tolist(), strict=True), 2):
        k = (t1 - t0) // bin_size + half_bins
        if 0 <= k < 2 * half_bins:
            ccg[row[u0], row[u1], k] += 1
    return ccg


def ints(*values):
    return np.array(values, dtype=np.int64)


CASES = {
    "sparse": (*make_recording(1, 16, 900, 10.0), BIN_SIZE, HALF_BINS),
    "dense": (*make_recording(2, 4, 400, 0.1), BIN_SIZE, HALF_BINS),
    "odd bins": (*make_recording(3, 7, 500, 1.0), 7, 13),
    "one unit": (*make_recording(4, 1, 200, 1.0), 15, 20),
    "lags on bin edges": (ints(0, 10, 20, 30, 31, 60), ints(5, 2, 5, 2, 2, 5), 10, 3),
    "same sample": (ints(8, 8, 8, 9), ints(1, 1, 0, 0), 2, 2),
    "late in a long session": (ints(5, 2**32 + 1, 2**32 + 6), ints(3, 9, 3), 4, 4),
    "one spike": (ints(100), ints(0), 30, 5),
    "no spikes": (ints(), ints(), 30, 5),
}

if __name__ == "__main__":
    for name, (times, units, bin_size, half_bins) in CASES.items():
        t, u = times.copy(), units.copy()
        if not np.array_equal(
            correlograms(t, u, bin_size, half_bins), by_definition(times, units, bin_size, half_bins)
        ):
            sys.exit(f"FAILED {name}: counts differ from the definition")
        if not (np.array_equal(t, times) and np.array_equal(u, units)):
            sys.exit(f"FAILED {name}: the input was modified")
        print("ok", name)
