"""Fake spike-sorter output."""

import numpy as np

FS = 30_000
BIN_SIZE = 30
HALF_BINS = 50


def make_recording(seed, n_units=16, n_spikes=8_000, duration=90.0):
    """Spikes of units with log-normal rates, a third of them locked to population bursts.

    Returns
    -------
    times, units : ndarray of int64
        Sample and cluster id of each spike, in no particular order.
    """
    rng = np.random.default_rng(seed)
    ids = rng.choice(400, n_units, replace=False)
    rates = rng.lognormal(0, 0.5, n_units)
    units = rng.choice(ids, n_spikes, p=rates / rates.sum())

    bursts = rng.uniform(0, duration, int(2 * duration) + 1)
    locked = rng.choice(bursts, n_spikes) + rng.exponential(0.015, n_spikes)
    seconds = np.where(rng.random(n_spikes) < 1 / 3, locked, rng.uniform(0, duration, n_spikes))
    return (seconds * FS).astype(np.int64), units.astype(np.int64)
