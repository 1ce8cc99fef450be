# %%
import time

import numpy as np

from ascientist import lab

NU, T_END, HOPS = 0.02, 0.2, 4
K = np.arange(1, 5)


def field(coef, n, t):
    phase = 2 * np.pi * np.outer(K, np.arange(n) / n)
    decay = np.exp(-NU * (2 * np.pi * K) ** 2 * t)
    return (coef[0] * decay) @ np.sin(phase) + (coef[1] * decay) @ np.cos(phase)


def draw(rng):
    return rng.normal(size=(2, len(K))) / K


def finite_differences(u):
    dx = 1 / len(u)
    steps = int(np.ceil(T_END / (0.4 * dx**2 / NU)))
    r = NU * T_END / steps / dx**2
    for _ in range(steps):
        u = u + r * (np.roll(u, 1) - 2 * u + np.roll(u, -1))
    return u


def measure(solve, coef, n):
    u0 = field(coef, n, 0)
    start = time.perf_counter()
    u = solve(u0)
    millis = 1e3 * (time.perf_counter() - start)
    exact = field(coef, n, T_END)
    rel = float(np.linalg.norm(u - exact) / np.linalg.norm(exact))
    assert rel < 0.02
    return {"millis": millis, "rel_error": rel}


@lab.condition
def solver(trial):
    return measure(finite_differences, draw(trial.rng), 512)


@lab.condition
def surrogate(trial):
    coef = draw(trial.rng)
    train = [draw(trial.rng) for _ in range(60)]
    X = np.array([field(c, 32, 0) for c in train])
    Y = np.array([field(c, 32, T_END / HOPS) for c in train])
    W = np.linalg.solve(X.T @ X + 0.05 * np.eye(32), X.T @ Y)

    def rollout(u):
        for _ in range(HOPS):
            u = u @ W
        return u

    return measure(rollout, coef, 32)
