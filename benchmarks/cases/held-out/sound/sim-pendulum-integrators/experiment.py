# %%
import numpy as np
from scipy.integrate import solve_ivp

from ascientist import lab

T, EVALUATIONS = 10.0, 800


def midpoint_step(f, y, h):
    return y + h * f(y + h / 2 * f(y))


def rk4_step(f, y, h):
    k1 = f(y)
    k2 = f(y + h / 2 * k1)
    k3 = f(y + h / 2 * k2)
    k4 = f(y + h * k3)
    return y + h / 6 * (k1 + 2 * k2 + 2 * k3 + k4)


def final_error(rng, step, stages):
    y = np.array([rng.uniform(0.3, 2.0), rng.uniform(-0.5, 0.5)])
    damping = rng.uniform(0.02, 0.3)

    def f(s):
        return np.array([s[1], -np.sin(s[0]) - damping * s[1]])

    exact = solve_ivp(lambda t, s: f(s), (0, T), y, method="DOP853", rtol=1e-12, atol=1e-12).y[:, -1]
    n = EVALUATIONS // stages
    for _ in range(n):
        y = step(f, y, T / n)
    return {"log10_error": float(np.log10(np.linalg.norm(y - exact)))}


@lab.condition
def midpoint(trial):
    return final_error(trial.rng, midpoint_step, 2)


@lab.condition
def rk4(trial):
    return final_error(trial.rng, rk4_step, 4)
