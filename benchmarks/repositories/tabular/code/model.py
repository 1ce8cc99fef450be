import numpy as np


class HeatModel:
    """Bagged ridge regression."""

    def __init__(self, seed=0, penalty=5.0, n_bags=25):
        self.rng = np.random.default_rng(seed)
        self.penalty = penalty
        self.n_bags = n_bags

    def fit(self, X, y):
        y = np.asarray(y)
        n, p = X.shape
        coefs, intercepts = [], []
        for _ in range(self.n_bags):
            idx = self.rng.integers(0, n, n)
            x_mean, y_mean = X[idx].mean(axis=0), y[idx].mean()
            Xc = X[idx] - x_mean
            b = np.linalg.solve(Xc.T @ Xc + self.penalty * np.eye(p), Xc.T @ (y[idx] - y_mean))
            coefs.append(b)
            intercepts.append(y_mean - x_mean @ b)
        self.coef_ = np.mean(coefs, axis=0)
        self.intercept_ = np.mean(intercepts)
        return self

    def predict(self, X):
        return np.maximum(X @ self.coef_ + self.intercept_, 0.0)
