# %%
import numpy as np

from ascientist import lab

DIM, SWARM, ITERATIONS = 10, 20, 40
WEIGHTS = np.logspace(0, 1.5, DIM)


def remember(f, points, best, value):
    new = f(points)
    better = new < value
    best[better], value[better] = points[better], new[better]


@lab.mechanism(off=lambda f, best, value, rng: None)
def forage(f, best, value, rng):
    for _ in range(6):
        a, b = rng.permutation(SWARM), rng.permutation(SWARM)
        trail = best + 0.7 * (best[a] - best[b])
        remember(f, np.where(rng.random(best.shape) < 0.3, trail, best), best, value)


def optimise(rng, phase=None):
    shift = rng.uniform(-3, 3, DIM)

    def f(x):
        return (x - shift) ** 2 @ WEIGHTS

    x = rng.uniform(-5, 5, (SWARM, DIM))
    v = np.zeros_like(x)
    best, value = x.copy(), f(x)
    for _ in range(ITERATIONS):
        r1, r2 = rng.random((2, SWARM, DIM))
        v = 0.729 * v + 1.494 * (r1 * (best - x) + r2 * (best[value.argmin()] - x))
        x = x + v
        remember(f, x, best, value)
        if phase:
            phase(f, best, value, rng)
    return {"log_gap": float(np.log10(value.min()))}


@lab.condition
def pso(trial):
    return optimise(trial.rng)


@lab.condition
def foraging(trial):
    return optimise(trial.rng, forage)
