"""Small real classification data sets (digits, breast cancer, wine, iris) as arrays, with standardising and
label noise.

Use when: a learning method is tested on real data whose features are all numbers.
Not when: the table has text or gaps; see `baselines`.

The sets have 150 to 1,797 rows and are easy, so make room for a difference with fewer training rows or noisy labels.
In the design `prediction`, name them in `data`, and take `arrays(trial)`.

>>> from types import SimpleNamespace
>>> import numpy as np, pandas as pd
>>> from codeblocks import tables
>>> rows = pd.DataFrame({"size": np.arange(10.0), "target": ["small"] * 5 + ["large"] * 5})
>>> trial = SimpleNamespace(train=rows, test=rows[["size"]][:2], target="target", classes=["large", "small"])
>>> train, y, test = tables.arrays(trial)  # the harness's trial
>>> train, test = tables.standardise(train, test)
>>> int((tables.flip_labels(y, 0.2, np.random.default_rng(0)) != y).sum())
2
>>> tables.classes_of(trial, [1, 0]).tolist()  # what the condition returns
['small', 'large']
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn import datasets

Array = NDArray[Any]
NAMES = ("digits", "breast_cancer", "wine", "iris")


def arrays(trial: Any) -> tuple[Array, Array, Array]:
    """The training rows' features and target, and the test rows' features. A class is its place in `trial.classes`."""
    features, target = trial.train[trial.test.columns], trial.train[trial.target]
    if len(trial.classes):
        target = target.map({label: place for place, label in enumerate(trial.classes)}).astype(int)
    return features.to_numpy(float), target.to_numpy(), trial.test.to_numpy(float)


def classes_of(trial: Any, places: Any) -> Array:
    """The classes at these places of `trial.classes`, as a prediction names them. Probabilities need no such step."""
    classes: Array = np.asarray(trial.classes)[np.asarray(places)]
    return classes


def load(name: str) -> tuple[Array, Array]:
    """Features, and labels from 0, of "digits", "breast_cancer", "wine" or "iris". Only for a simulation."""
    if name not in NAMES:
        raise ValueError(f"There is no table {name!r}; choose from {', '.join(NAMES)}.")
    features, labels = getattr(datasets, f"load_{name}")(return_X_y=True)
    return features, labels


def standardise(train: Array, test: Array) -> tuple[Array, Array]:
    """Both parts, centred and scaled with the training rows' mean and spread."""
    mean, spread = train.mean(axis=0), train.std(axis=0)
    spread = np.where(spread > 0, spread, 1)
    return (train - mean) / spread, (test - mean) / spread


def flip_labels(labels: Array, share: float, rng: np.random.Generator) -> Array:
    """A copy in which exactly this share of the labels is changed, each to another class at random."""
    classes, index = np.unique(labels, return_inverse=True)
    chosen = rng.choice(len(labels), round(share * len(labels)), replace=False)
    index[chosen] = (index[chosen] + rng.integers(1, len(classes), len(chosen))) % len(classes)
    return classes[index]
