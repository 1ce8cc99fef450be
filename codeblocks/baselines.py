"""The researcher's own table, with scikit-learn baselines that handle text columns and gaps without leaking.

Use when: a column of a data set in the study is predicted from the others, by classification or regression.
Not when: rows are ordered in time or grouped by person, since a random split then leaks. For built-in sets: `tables`.
Needs: data

>>> import numpy as np, pandas as pd
>>> from ascientist.lab import Trial
>>> from codeblocks import baselines
>>> size = np.arange(80.0)
>>> table = pd.DataFrame({"size": size, "shop": ["a", "b", None, "c"] * 20, "sold": np.where(size > 40, "yes", "no")})
>>> X, y = baselines.load(table, target="sold")  # or lab.data("its name") in place of the table
>>> train, test, y_train, y_test = Trial(0, "pilot", {}).split(X, y)  # trial.split(X, y)
>>> model = baselines.make("linear", "classification", seed=0).fit(train, y_train)
>>> baselines.scores(model, test, y_test)["accuracy"] > 0.9
True
"""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import pandas as pd
from sklearn import base, compose, dummy, ensemble, impute, linear_model, metrics, neighbors, pipeline, preprocessing

from ascientist.lab.tables.stored import say_once
from codeblocks._files import read_table

_MODELS = {
    "dummy": (dummy.DummyClassifier, dummy.DummyRegressor),
    "linear": (lambda: linear_model.LogisticRegression(max_iter=1000), linear_model.RidgeCV),
    "neighbours": (neighbors.KNeighborsClassifier, neighbors.KNeighborsRegressor),
    "forest": (ensemble.RandomForestClassifier, ensemble.RandomForestRegressor),
    "boosting": (ensemble.HistGradientBoostingClassifier, ensemble.HistGradientBoostingRegressor),
}


def load(table: Any, target: str, drop: Sequence[str] = ()) -> tuple[Any, Any]:
    """Features and target from a DataFrame, or the path of a table. Rows with no target are left out, and counted.
    `drop` the identifiers, and whatever would not be known at the time of predicting."""
    frame = table if isinstance(table, pd.DataFrame) else read_table(Path(table))
    if unknown := [name for name in (target, *drop) if name not in frame.columns]:
        raise ValueError(f"The table has no column {unknown[0]!r}. It has: {', '.join(map(str, frame.columns))}.")
    if lacking := frame[target].isna().sum():
        say_once(f"Left out {lacking:,} of {len(frame):,} rows, which have no value for {target!r}.")
    frame = frame.dropna(subset=[target]).dropna(axis="columns", how="all").reset_index(drop=True)
    if frame.empty:
        raise ValueError(f"No row has a value for {target!r}.")
    return frame.drop(columns=[target, *drop], errors="ignore"), frame[target]


def _as_text(columns: Any) -> Any:
    return columns.astype(object).where(columns.notna(), "").astype(str)


def prepared(estimator: Any) -> Any:
    """Any estimator in a pipeline that fills gaps, standardises numbers, and one-hot encodes the other columns."""
    numbers = pipeline.make_pipeline(impute.SimpleImputer(strategy="median"), preprocessing.StandardScaler())
    encoder = preprocessing.OneHotEncoder(handle_unknown="infrequent_if_exist", max_categories=50, sparse_output=False)
    others = pipeline.make_pipeline(preprocessing.FunctionTransformer(_as_text), encoder)
    columns = compose.make_column_transformer(
        (numbers, compose.make_column_selector(dtype_include="number")),
        (others, compose.make_column_selector(dtype_exclude="number")),
    )
    return pipeline.make_pipeline(columns, estimator)


def make(name: str, task: str, seed: int) -> Any:
    """A prepared "dummy", "linear", "neighbours", "forest" or "boosting", for "classification" or "regression"."""
    if name not in _MODELS or task not in ("classification", "regression"):
        raise ValueError(f"Choose one of {', '.join(_MODELS)}, and classification or regression.")
    estimator = _MODELS[name][task == "regression"]()
    return prepared(estimator.set_params(random_state=seed) if hasattr(estimator, "random_state") else estimator)


def scores(model: Any, X: Any, y: Any) -> dict[str, float]:
    """accuracy, balanced_accuracy and f1 (macro) of a fitted classifier; r2, rmse and mae of a regressor."""
    guess = model.predict(X)
    if base.is_classifier(model):
        found = {"accuracy": metrics.accuracy_score(y, guess), "f1": metrics.f1_score(y, guess, average="macro")}
        found["balanced_accuracy"] = metrics.balanced_accuracy_score(y, guess)
    else:
        found = {"r2": metrics.r2_score(y, guess), "mae": metrics.mean_absolute_error(y, guess)}
        found["rmse"] = metrics.root_mean_squared_error(y, guess)
    return {name: float(value) for name, value in found.items()}
