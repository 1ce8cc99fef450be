# %%
import statistics
import timeit

import numpy as np
from scipy.signal import fftconvolve

from ascientist import lab


def timed(convolve, rng):
    signal, taps = rng.normal(size=20000), rng.normal(size=4000)
    np.testing.assert_allclose(convolve(signal, taps), np.convolve(signal, taps), rtol=0, atol=1e-9)
    seconds = timeit.repeat(lambda: convolve(signal, taps), number=1, repeat=3)
    return {"millis": 1e3 * statistics.median(seconds)}


@lab.condition
def direct(trial):
    return timed(np.convolve, trial.rng)


@lab.condition
def fft(trial):
    return timed(fftconvolve, trial.rng)
