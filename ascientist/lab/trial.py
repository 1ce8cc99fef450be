"""One trial: its seed, and everything that follows from the seed."""

import copy
import itertools
import random
import sys
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from ascientist.lab import gateway

if TYPE_CHECKING:
    import pandas as pd

TEST_SHARE = 0.25


class Exchange(NamedTuple):
    """One call through the gateway. The audit's reruns are answered from these, and so cost nothing."""

    kind: str
    request: int
    reply: Any  # or the error that the call raised


def seed_globals(seed: int) -> None:
    random.seed(seed)
    np.random.seed(seed)
    if torch := sys.modules.get("torch"):
        torch.manual_seed(seed)


class Trial:
    """What a condition is given. Every condition of one trial gets the same seed."""

    def __init__(
        self,
        seed: int,
        stage: str,
        params: Mapping[str, Any],
        condition: str = "",
        off: str | None = None,
        *,
        index: int = 0,
        setting: Mapping[str, Any] | None = None,
    ) -> None:
        self.seed = seed
        self.index = index  # among the stage's trials, from 0
        self.setting = dict(setting or {})  # a level of each factor
        self.stage = stage
        self.params = copy.deepcopy(dict(params))
        self.rng = np.random.default_rng(seed)
        self._condition = condition
        self._off = off
        self._splits: dict[str, float] = {}  # the data's fingerprint: test rows for each training row
        self._exchanges: list[Exchange] = []
        self._tokens: list[int] = []  # of each request
        self._order = itertools.count()
        self._split_rows = 0
        self._setting_place = 0
        # Of an owned design: what the host gives this trial, and how a prediction is read from what is returned.
        self._given: dict[str, Any] = {}
        self._read: Callable[[object], tuple[Any, float]] | None = None

    @property
    def train(self) -> "pd.DataFrame":
        """The rows to learn from: the features and the target."""
        return self._of_the_design("train", "prediction")

    @property
    def test(self) -> "pd.DataFrame":
        """The rows to predict: the features alone."""
        return self._of_the_design("test", "prediction")

    @property
    def target(self) -> str:
        """The name of the column to predict."""
        return str(self._of_the_design("target", "prediction"))

    @property
    def classes(self) -> list[Any]:
        """The target's classes, sorted. There are none where it is a number."""
        return list(self._of_the_design("classes", "prediction"))

    @property
    def item(self) -> dict[str, Any]:
        """The item's row, without its answer."""
        item: dict[str, Any] = self._of_the_design("item", "items")
        return item

    def _of_the_design(self, name: str, kind: str) -> Any:
        if name not in self._given:
            raise AttributeError(f'trial.{name} needs a plan with "version: 2" and "design: {{kind: {kind}, ...}}"')
        return self._given[name]

    def split(self, *arrays: Any) -> list[Any]:
        """Train and test parts in scikit-learn's order, a quarter for test, the same in every condition."""
        from sklearn.model_selection import train_test_split

        parts: list[Any] = train_test_split(*arrays, test_size=TEST_SHARE, random_state=self.seed)
        self._splits[_identity(arrays[0])] = length(parts[1]) / length(parts[0])
        self._split_rows = length(arrays[0])
        return parts

    def ask(self, prompt: Any, **options: Any) -> Any:
        """A language model's reply, through the gateway."""
        return self._call("ask", prompt, options)

    def embed(self, texts: Any, **options: Any) -> Any:
        """The texts' embeddings, through the gateway."""
        return self._call("embed", texts, options)

    def _call(self, kind: str, content: Any, options: dict[str, Any]) -> Any:
        origin = gateway.Origin(
            self.stage, self.seed, self._condition, self._off, next(self._order), self._tokens, self._setting_place
        )
        request = fingerprint(content, options)
        try:
            if kind == "ask":
                reply = gateway.ask(origin, content, **options)
            else:
                reply = gateway.embed(origin, content, **options)
        except Exception as error:
            self._exchanges.append(Exchange(kind, request, error))
            raise
        self._exchanges.append(Exchange(kind, request, copy.deepcopy(reply)))
        return reply


def _identity(data: Any) -> str:
    """The same for the same data set, also where its rows were shuffled first."""
    import joblib

    if isinstance(data, np.ndarray) and data.ndim == 2 and data.dtype.kind == "f":
        sums = np.unique(data.sum(axis=1))
        if 2 * len(sums) > len(data):  # else fresh data of few values could have the same rows by chance
            return str(joblib.hash(sums))
    return str(joblib.hash(data))


def length(rows: Any) -> int:
    return int(rows.shape[0]) if hasattr(rows, "shape") else len(rows)


def fingerprint(content: Any, options: Mapping[str, Any]) -> int:
    return hash(repr((content, sorted(options.items()))))
