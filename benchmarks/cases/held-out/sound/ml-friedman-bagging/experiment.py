# %%
import numpy as np
from sklearn.datasets import make_friedman1
from sklearn.model_selection import GridSearchCV
from sklearn.tree import DecisionTreeRegressor

from ascientist import lab


class Bag:
    def __init__(self, rng, size=25):
        self.rng, self.size = rng, size

    def fit(self, X, y):
        self.trees = []
        for i in range(self.size):
            rows = self.rng.integers(len(y), size=len(y))
            self.trees.append(DecisionTreeRegressor(random_state=i).fit(X[rows], y[rows]))
        return self

    def predict(self, X):
        return np.mean([tree.predict(X) for tree in self.trees], axis=0)


def evaluate(trial, model):
    X, y = make_friedman1(400, noise=1.0, random_state=trial.seed)
    X_train, X_test, y_train, y_test = trial.split(X, y)
    error = model.fit(X_train, y_train).predict(X_test) - y_test
    return {"rmse": float(np.sqrt(np.mean(error**2)))}


@lab.condition
def single_tree(trial):
    tree = DecisionTreeRegressor(random_state=trial.seed)
    grid = {"min_samples_leaf": [1, 3, 5, 8, 12, 20]}
    return evaluate(trial, GridSearchCV(tree, grid, cv=5, scoring="neg_mean_squared_error"))


@lab.condition
def bagged(trial):
    return evaluate(trial, Bag(trial.rng))
