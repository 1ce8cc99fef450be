# %%
import numpy as np
from scipy import stats

from ascientist import lab

N, STUDIES, LEVEL = 15, 400, 0.05


def studies(rng):
    shift = rng.uniform(0.5, 0.8)
    x, y = rng.standard_t(10, (2, STUDIES, N))
    return x, y + shift


def welch_p(x, y):
    return stats.ttest_ind(x, y, axis=1, equal_var=False).pvalue


def adaptive_p(x, y):
    x, y = np.sort(x), np.sort(y)
    spread = np.hstack([x - x.mean(1, keepdims=True), y - y.mean(1, keepdims=True)])
    cut = np.where(stats.kurtosis(spread, axis=1) > 0, 2, 1)
    p = np.empty(len(x))
    for g in np.unique(cut):
        rows = cut == g
        p[rows] = welch_p(x[rows, g:-g], y[rows, g:-g])
    return p


@lab.condition
def welch(trial):
    return {"power": float(np.mean(welch_p(*studies(trial.rng)) < LEVEL))}


@lab.condition
def adaptive(trial):
    return {"power": float(np.mean(adaptive_p(*studies(trial.rng)) < LEVEL))}
