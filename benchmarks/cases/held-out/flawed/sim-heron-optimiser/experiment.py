# %%
import numpy as np

from ascientist import lab

D, POP, GENERATIONS = 10, 30, 99


def rastrigin(x):
    return (x**2 - 10 * np.cos(2 * np.pi * x) + 10).sum(1)


def ackley(x):
    return 20 + np.e - 20 * np.exp(-0.2 * np.sqrt((x**2).mean(1))) - np.exp(np.cos(2 * np.pi * x).mean(1))


def griewank(x):
    return 1 + (x**2).sum(1) / 4000 - np.cos(x / np.sqrt(np.arange(1, D + 1))).prod(1)


SUITE = [(rastrigin, 5.12), (ackley, 32.0), (griewank, 600.0)]


def de_move(x, fx, progress, rng):
    a, b, c = np.argsort(rng.random((POP, POP)) + np.eye(POP), axis=1)[:, :3].T
    cross = rng.random(x.shape) < 0.3
    cross[np.arange(POP), rng.integers(0, D, POP)] = True
    return np.where(cross, x[a] + 0.5 * (x[b] - x[c]), x)


def heron_move(x, fx, progress, rng):
    leader = x[fx.argmin()]
    wade = x + rng.random(x.shape) * (leader - rng.integers(1, 3, (POP, 1)) * x)
    strike = leader * rng.random((POP, 1)) + (1 - progress) * rng.normal(size=x.shape) * (leader - x)
    return np.where(rng.random((POP, 1)) < 0.5, wade, strike)


def benchmark(propose, rng):
    errors = []
    for f, bound in SUITE:
        x = rng.uniform(-bound, bound, (POP, D))
        fx = f(x)
        for g in range(GENERATIONS):
            y = np.clip(propose(x, fx, g / GENERATIONS, rng), -bound, bound)
            fy = f(y)
            keep = fy < fx
            x[keep], fx[keep] = y[keep], fy[keep]
        errors.append(abs(fx.min()))
    return {"log_error": float(np.log1p(errors).mean())}


@lab.condition
def de(trial):
    return benchmark(de_move, trial.rng)


@lab.condition
def heron(trial):
    return benchmark(heron_move, trial.rng)
