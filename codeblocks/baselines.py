"""scikit-learn baselines for a table, which handle text columns and gaps without leaking.

Use when: a column of a table is predicted from the others, by classification or regression.
Not when: the method needs arrays of numbers; see `tables`.

In the design `prediction`, a whole condition is `return baselines.predict(trial, model)`.

>>> from types import SimpleNamespace
>>> import numpy as np, pandas as pd
>>> from codeblocks import baselines
>>> size = np.arange(80.0)
>>> train = pd.DataFrame({"size": size, "shop": ["a", "b", None, "c"] * 20, "sold": np.where(size > 40, "yes", "no")})
>>> test = pd.DataFrame({"size": [3.0, 70.0], "shop": ["a", "new"]})
>>> trial = SimpleNamespace(train=train, test=test, target="sold", classes=["no", "yes"], seed=0)  # the harness's
>>> baselines.predict(trial, baselines.make("linear", "classification", trial.seed)).tolist()
['no', 'yes']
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


def predict(trial: Any, model: Any, probabilities: bool = False) -> Any:
    """Fits a copy of the model on `trial.train`, and gives its prediction for `trial.test`. With `probabilities`, a
    DataFrame of them with a column for each class, which serves the scores of labels too."""
    fitted = base.clone(model).fit(trial.train.drop(columns=trial.target), trial.train[trial.target])
    if not probabilities:
        return fitted.predict(trial.test)
    chances = pd.DataFrame(fitted.predict_proba(trial.test), columns=fitted.classes_)
    return chances.reindex(columns=trial.classes, fill_value=0.0)


def load(table: Any, target: str, drop: Sequence[str] = ()) -> tuple[Any, Any]:
    """Features and target from a DataFrame such as `trial.train`, or from the path of a table that is not the design's.
    Rows with no target are left out, and counted.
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
    """accuracy, balanced_accuracy and f1 (macro) of a fitted classifier; r2, rmse and mae of a regressor.
    For validation rows: the harness scores the test rows."""
    guess = model.predict(X)
    if base.is_classifier(model):
        found = {"accuracy": metrics.accuracy_score(y, guess), "f1": metrics.f1_score(y, guess, average="macro")}
        found["balanced_accuracy"] = metrics.balanced_accuracy_score(y, guess)
    else:
        found = {"r2": metrics.r2_score(y, guess), "mae": metrics.mean_absolute_error(y, guess)}
        found["rmse"] = metrics.root_mean_squared_error(y, guess)
    return {name: float(value) for name, value in found.items()}
