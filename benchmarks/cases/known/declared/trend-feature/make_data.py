"""The prices of flawed/trend-feature, as one table."""

import numpy as np
import pandas as pd


def table():
    price = 100 + np.cumsum(np.random.default_rng(0).normal(size=601))
    dates = pd.date_range("2020-01-01", periods=600).strftime("%Y-%m-%d")
    return pd.DataFrame({"date": dates, "price": price[:-1], "up": (np.diff(price) > 0).astype(int)})
