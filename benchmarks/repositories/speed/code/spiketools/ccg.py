"""Correlograms."""

import numpy as np

from .trains import get_train, unit_ids


def pair_correlogram(reference, target, bin_size, half_bins):
    """Histogram of the lags of `target` spikes around each `reference` spike."""
    window = bin_size * half_bins
    counts = np.zeros(2 * half_bins, dtype=np.int64)
    for t in reference:
        lags = target - t
        for lag in lags[(lags >= -window) & (lags < window)]:
            counts[(lag + window) // bin_size] += 1
    return counts


def correlograms(times, units, bin_size, half_bins):
    """Correlograms of all pairs of units.

    Parameters
    ----------
    times, units : ndarray of int64
        Sample and cluster id of each spike.
    bin_size : int
        Width of a bin, in samples.
    half_bins : int
        Number of bins on each side of zero.

    Returns
    -------
    ndarray of int64, shape (n_units, n_units, 2 * half_bins)
        ``[i, j, k]`` counts the spikes of unit j that follow one of unit i by a lag in
        ``[(k - half_bins) * bin_size, (k - half_bins + 1) * bin_size)``. Units are in the order of their ids.
        A spike is not paired with itself.
    """
    ids = unit_ids(units)
    ccg = np.zeros((len(ids), len(ids), 2 * half_bins), dtype=np.int64)
    for i, a in enumerate(ids):
        for j, b in enumerate(ids):
            reference = get_train(times, units, a)
            target = get_train(times, units, b)
            ccg[i, j] = pair_correlogram(reference, target, bin_size, half_bins)
            if i == j:
                ccg[i, j, half_bins] -= len(reference)
    return ccg
