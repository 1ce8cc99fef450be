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
        #: The trial's seed. The global generators of `random`, NumPy and PyTorch are seeded with it too.
        self.seed = seed
        #: The trial's number in its stage, from 0.
        self.index = index
        #: A dict with the level of each factor under `over` in the plan.
        self.setting = dict(setting or {})
        #: The stage's name: "mini_pilot", "pilot" or "full".
        self.stage = stage
        #: A dict of the stage's `params` in the plan, with this condition's tuned values.
        self.params = copy.deepcopy(dict(params))
        #: A new NumPy generator from the seed. Draw the data first, and alike in every condition, so that trials pair.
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
        """In a prediction, the rows to learn from: the features and the target.

        In a forecast they are all the rows before the origin, oldest first.
        """
        return self._of_the_design("train", "prediction")

    @property
    def test(self) -> "pd.DataFrame":
        """In a prediction, the rows to predict: the features alone. Return one prediction for each, in their order."""
        return self._of_the_design("test", "prediction")

    @property
    def target(self) -> str:
        """In a prediction, the name of the column to predict."""
        return str(self._of_the_design("target", "prediction"))

    @property
    def classes(self) -> list[Any]:
        """In a prediction, the target's classes, sorted. There are none where it is a number.

        Probabilities need a column for each, in this order. Of two classes, the second is the positive one.
        """
        return list(self._of_the_design("classes", "prediction"))

    @property
    def item(self) -> dict[str, Any]:
        """In a design of items, this trial's row as a dict, without its answer."""
        item: dict[str, Any] = self._of_the_design("item", "items")
        return item

    def _of_the_design(self, name: str, kind: str) -> Any:
        if name not in self._given:
            raise AttributeError(f'trial.{name} needs a plan with "version: 2" and "design: {{kind: {kind}, ...}}"')
        return self._given[name]

    def split(self, *arrays: Any) -> list[Any]:
        """Splits arrays as scikit-learn's `train_test_split` does, with a quarter for testing.

        Every condition of a trial gets the same split. Split before you transform the data. Splits of one fixed data
        set are not fresh, so prefer a design of the kind `prediction` where it fits.
        """
        from sklearn.model_selection import train_test_split

        parts: list[Any] = train_test_split(*arrays, test_size=TEST_SHARE, random_state=self.seed)
        self._splits[_identity(arrays[0])] = length(parts[1]) / length(parts[0])
        self._split_rows = length(arrays[0])
        return parts

    def ask(self, prompt: Any, **options: Any) -> Any:
        """Returns a language model's reply. List the condition under `uses_model` in the plan.

        `prompt` is a text, or a list of messages such as `{"role": "user", "content": "Name a prime."}`. The options
        are `system`, `temperature`, `max_tokens`, `effort`, and `model`, which names one of `experiment` under
        `[models]` in study.toml.

        With `schema`, a JSON schema or a pydantic class, it returns the parsed value, and raises `lab.ModelError` if
        three replies do not fit. Empty, cut or refused replies fail the stage: any in the mini pilot, and over 5%
        later. `allow_cut=True` accepts cut ones.

        The host makes the call and records it, so a rerun pays nothing. For that, the prompt must follow from the seed
        and from earlier replies.
        """
        return self._call("ask", prompt, options)

    def embed(self, texts: Any, **options: Any) -> Any:
        """Returns a NumPy vector for one text, or an array with a row for each of several.

        The option `model` names one of `embedding` under `[models]` in study.toml.
        """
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
