# %%
import numpy as np
from scipy.sparse.linalg import cg

from ascientist import lab

N = 60


def system(rng):
    G = rng.normal(size=(3 * N, N)) * 30 ** rng.random(N)
    return G.T @ G, rng.normal(size=N)


@lab.mechanism(off=lambda A: None)
def inverse_diagonal(A):
    return np.diag(1 / np.diag(A))


def solve(A, b, M=None):
    iterates = []
    x, info = cg(A, b, M=M, rtol=1e-8, maxiter=5000, callback=lambda _: iterates.append(1))
    assert info == 0 and np.linalg.norm(A @ x - b) < 1.1e-8 * np.linalg.norm(b)
    return {"iterations": len(iterates)}


@lab.condition
def plain(trial):
    return solve(*system(trial.rng))


@lab.condition
def jacobi(trial):
    A, b = system(trial.rng)
    return solve(A, b, inverse_diagonal(A))
