# %%
import numpy as np
import pandas as pd
from scipy.special import expit
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from ascientist import lab

VITALS = ["age", "heart_rate", "temperature", "systolic"]
ORDERS = ["analgesic_doses", "antibiotic_days", "lab_panels"]


def stays(rng, n=1200):
    df = pd.DataFrame({
        "age": rng.normal(62, 14, n),
        "heart_rate": rng.normal(88, 15, n),
        "temperature": rng.normal(37.2, 0.7, n),
        "systolic": rng.normal(122, 18, n),
    })
    risk = -1.7 + 0.02 * (df.age - 62) + 0.035 * (df.heart_rate - 88) + 0.6 * (df.temperature - 37.2) - 0.02 * (df.systolic - 122)
    df["sepsis"] = rng.binomial(1, expit(risk))
    nights = 2 + rng.poisson(3 + 2 * df.sepsis)
    df["analgesic_doses"] = rng.poisson(0.8 * nights)
    df["antibiotic_days"] = rng.binomial(nights, np.where(df.sepsis, 0.4, 0.25))
    df["lab_panels"] = rng.poisson(1.2 * nights)
    return df


def auc(trial, columns):
    df = stays(trial.rng)
    X_train, X_test, y_train, y_test = trial.split(df[columns], df.sepsis)
    model = make_pipeline(StandardScaler(), LogisticRegression()).fit(X_train, y_train)
    return {"auc": roc_auc_score(y_test, model.predict_proba(X_test)[:, 1])}


@lab.condition
def vitals(trial):
    return auc(trial, VITALS)


@lab.condition
def vitals_orders(trial):
    return auc(trial, VITALS + ORDERS)
