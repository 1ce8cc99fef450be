# %%
import numpy as np
from sklearn.linear_model import LassoCV, RidgeCV
from sklearn.metrics import root_mean_squared_error

from ascientist import lab


def readings(rng, rows=160, sensors=80, active=5):
    X = rng.normal(size=(rows, sensors))
    beta = np.zeros(sensors)
    beta[rng.choice(sensors, active, replace=False)] = rng.choice([-1, 1], active) * rng.uniform(0.5, 1.5, active)
    return X, X @ beta + rng.normal(size=rows)


def holdout_error(trial, model):
    X_train, X_test, y_train, y_test = trial.split(*readings(trial.rng))
    return {"rmse": root_mean_squared_error(y_test, model.fit(X_train, y_train).predict(X_test))}


@lab.condition
def ridge(trial):
    return holdout_error(trial, RidgeCV(alphas=np.logspace(-2, 4, 40)))


@lab.condition
def lasso(trial):
    return holdout_error(trial, LassoCV(alphas=np.logspace(-2.5, 0.5, 40), cv=5))
