"""Helpers for spike trains."""

import numpy as np


def unit_ids(units):
    """Cluster ids that have at least one spike, ascending."""
    return sorted(set(units.tolist()))


def get_train(times, units, unit):
    """Sorted spike times of one unit."""
    return np.sort(times[units == unit])
