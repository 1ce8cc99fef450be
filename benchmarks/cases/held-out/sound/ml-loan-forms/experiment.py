# %%
import numpy as np
import pandas as pd
from scipy.special import expit
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from ascientist import lab


def applications(rng, n=2000):
    form = pd.DataFrame(rng.normal(size=(n, 3)), columns=["income", "debt", "tenure"])
    default = rng.binomial(1, expit(-1 - 0.6 * form.income + 1.2 * form.debt - 0.3 * form.tenure))
    blank = rng.random(n) < expit(2 * form.debt - 1)
    return form.assign(debt=form.debt.mask(blank)), default


def evaluate(trial, flag):
    X_train, X_test, y_train, y_test = trial.split(*applications(trial.rng))
    model = make_pipeline(SimpleImputer(add_indicator=flag), StandardScaler(), LogisticRegression())
    model.fit(X_train, y_train)
    return {"auc": roc_auc_score(y_test, model.predict_proba(X_test)[:, 1])}


@lab.condition
def imputed(trial):
    return evaluate(trial, flag=False)


@lab.condition
def flagged(trial):
    return evaluate(trial, flag=True)
