# %%
import math

import numpy as np
from scipy.spatial.distance import cdist

from ascientist import lab

CITIES, PROPOSALS = 30, 8000


class Annealing:
    def __init__(self, temperature=100.0, cooling=0.9993):
        self.temperature, self.cooling = temperature, cooling

    def accept(self, new, current, best, u):
        self.temperature *= self.cooling
        return new < current or u < math.exp((current - new) / self.temperature)


class RecordToRecord:
    def __init__(self, deviation=0.02):
        self.deviation = deviation

    def accept(self, new, current, best, u):
        return new < best * (1 + self.deviation)


def search(rng, rule):
    xy = rng.random((CITIES, 2))
    d = cdist(xy, xy).tolist()
    tour = list(range(CITIES))
    best = current = sum(d[tour[i - 1]][tour[i]] for i in range(CITIES))
    cuts = np.sort(rng.integers(0, CITIES, (PROPOSALS, 2))).tolist()
    for (i, j), u in zip(cuts, rng.random(PROPOSALS).tolist()):
        if i == j:
            continue
        a, b, c, e = tour[i - 1], tour[i], tour[j - 1], tour[j]
        new = current + d[a][c] + d[b][e] - d[a][b] - d[c][e]
        if rule.accept(new, current, best, u):
            tour[i:j] = tour[i:j][::-1]
            current, best = new, min(best, new)
    return {"length": best}


@lab.condition
def annealing(trial):
    return search(trial.rng, Annealing())


@lab.condition
def record(trial):
    return search(trial.rng, RecordToRecord())
