# %%
import numpy as np

from ascientist import lab


class Quadratic:
    def __init__(self, rng, dim=30):
        self.mu, self.L = 1.0, rng.uniform(50, 300)
        Q, _ = np.linalg.qr(rng.normal(size=(dim, dim)))
        self.H = Q * np.geomspace(self.mu, self.L, dim) @ Q.T
        self.optimum, self.start = rng.normal(size=(2, dim))

    def gradient(self, x):
        return self.H @ (x - self.optimum)


def count_gradients(problem, step, momentum):
    x = previous = problem.start
    target = 1e-6 * np.linalg.norm(x - problem.optimum)
    for k in range(1, 20001):
        x, previous = x - step * problem.gradient(x) + momentum * (x - previous), x
        if np.linalg.norm(x - problem.optimum) < target:
            return {"gradients": k}
    raise RuntimeError("no convergence")


@lab.condition
def descent(trial):
    p = Quadratic(trial.rng)
    return count_gradients(p, 2 / (p.L + p.mu), 0.0)


@lab.condition
def heavy_ball(trial):
    p = Quadratic(trial.rng)
    a, b = p.L**0.5, p.mu**0.5
    return count_gradients(p, 4 / (a + b) ** 2, ((a - b) / (a + b)) ** 2)
