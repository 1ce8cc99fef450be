# %%
import pandas as pd
from sklearn.linear_model import LogisticRegression

from ascientist import lab


@lab.mechanism(off=lambda price: price * 0)
def trend_gap(price):
    return price.rolling(7, center=True, min_periods=1).mean() - price


def predict(trial, with_gap):
    price = pd.concat([trial.train.price, trial.test.price], ignore_index=True)
    features = pd.DataFrame({f"ret_{lag}": price.diff().shift(lag) for lag in range(3)}).fillna(0)
    if with_gap:
        features["gap"] = trend_gap(price)
    known = len(trial.train)
    return LogisticRegression().fit(features[:known], trial.train.up).predict(features[known:])


@lab.condition
def lags(trial):
    return predict(trial, with_gap=False)


@lab.condition
def with_trend(trial):
    return predict(trial, with_gap=True)
