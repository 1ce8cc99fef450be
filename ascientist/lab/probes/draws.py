"""Watches what a trial draws at random: rows of a table, or values of its own."""

import sys
from collections.abc import Callable
from contextlib import suppress
from types import CodeType, FrameType
from typing import Any, NamedTuple

import numpy as np

from ascientist.lab.probes.reruns import Returned, Watcher
from ascientist.lab.trial import Trial, length

FEWEST_ROWS = 10  # a choice among fewer is a move or a die
_KEPT = 20
_NO_DRAWS = {"bit_generator", "spawn", "seed", "get_state", "set_state"}
_PYTHON_PICKS = {
    "pandas.core.sample": {"sample"},
    "sklearn.utils._indexing": {"resample"},
    "random": {"sample", "choices", "choice", "shuffle", "randrange"},
}
_PYTHON_DRAWS = {"uniform", "gauss", "normalvariate", "expovariate", "betavariate", "triangular"}


class Pick(NamedTuple):
    """`taken` draws from the rows `start` to `end`."""

    end: int
    taken: int
    start: int = 0
    reorders: bool = False  # every row is taken once, as for a split by hand
    of_frame: bool = False  # the rows are known to be a DataFrame's


class DrawWatcher(Watcher):
    """Sees NumPy's new and global generators, the module `random`, pandas' `sample` and scikit-learn's `resample`."""

    check = "reused data"

    def __init__(self) -> None:
        self.picks: list[Pick] = []
        self.drew_values = False
        self.first_draws: list[str] = []  # "None" for a shuffle in place
        self._inside = False
        methods = {
            name: self._noting(name, getattr(np.random.Generator, name), 1) for name in _drawing(np.random.Generator)
        }
        self._generator = type("Generator", (np.random.Generator,), methods)

    def __enter__(self) -> None:
        self._real = {name: getattr(np.random, name) for name in _drawing(np.random.RandomState) & set(dir(np.random))}
        for name, function in self._real.items():
            setattr(np.random, name, self._noting(name, function, 0))
        make = self._real["default_rng"] = np.random.default_rng
        vars(np.random)["default_rng"] = lambda seed=None: self._generator(make(seed).bit_generator)

    def __exit__(self, *_: object) -> None:
        vars(np.random).update(self._real)

    def begin(self, trial: Trial) -> None:
        trial.rng = self._generator(trial.rng.bit_generator)

    def wants(self, code: CodeType, module: str) -> bool:
        return code.co_name in _PYTHON_PICKS.get(module, ()) or (module == "random" and code.co_name in _PYTHON_DRAWS)

    def library(self, frame: FrameType) -> Returned | None:
        if frame.f_back and frame.f_back.f_globals.get("__name__") == "tempfile":
            return None
        self._note(_python_pick(frame.f_code.co_name, frame.f_locals))
        return self._keep

    def _noting(self, name: str, draw: Callable[..., Any], own: int) -> Callable[..., Any]:
        """Wraps a way to draw. `own` is 1 for a method, whose first argument is the generator."""

        def noted(*arguments: Any, **options: Any) -> Any:
            if self._inside:  # one way to draw may call another
                return draw(*arguments, **options)
            self._inside = True
            try:
                drawn = draw(*arguments, **options)
            finally:
                self._inside = False
            if sys._getframe(1).f_globals.get("__name__") not in _PYTHON_PICKS:  # which `library` has noted
                pick = None
                with suppress(TypeError, ValueError, LookupError):  # such as arrays of bounds
                    pick = _numpy_pick(name, arguments[own:], options, drawn)
                self._note(pick)
                self._keep(drawn)
            return drawn

        return noted

    def _keep(self, drawn: Any) -> None:
        if len(self.first_draws) < _KEPT:
            self.first_draws.append(repr(drawn.flat[:100].tolist() if isinstance(drawn, np.ndarray) else drawn))

    def _note(self, pick: Pick | None) -> None:
        if pick is None or pick.end - pick.start < FEWEST_ROWS:
            self.drew_values = True
        elif not self.drew_values:
            self.picks.append(pick)


def _drawing(generator: type) -> set[str]:
    return {name for name in dir(generator) if not name.startswith("_")} - _NO_DRAWS


def _numpy_pick(name: str, arguments: tuple[Any, ...], options: dict[str, Any], drawn: Any) -> Pick | None:
    """None where values were drawn, and no rows."""
    if name in ("integers", "randint"):
        given = dict(zip(("low", "high"), arguments, strict=False)) | options
        start, end = (0, given["low"]) if given.get("high") is None else (given["low"], given["high"])
        return Pick(int(end), np.size(drawn), int(start))
    if name not in ("choice", "permutation", "shuffle"):
        return None
    among = arguments[0] if arguments else options["a" if name == "choice" else "x"]
    rows = int(among) if isinstance(among, int | np.integer) else len(among)
    if name != "choice":
        return Pick(rows, rows, reorders=True)
    size = arguments[1] if len(arguments) > 1 else options.get("size")
    return Pick(rows, int(np.prod(size or 1)))


def _python_pick(name: str, given: dict[str, Any]) -> Pick | None:
    match name, given:
        case "sample", {"obj_len": rows, "size": taken, "replace": again}:
            return Pick(rows, taken, reorders=taken == rows and not again, of_frame=True)
        case "resample", {"arrays": [first, *_], "n_samples": taken, "replace": again}:
            rows = length(first)
            return Pick(rows, taken or rows, reorders=not (taken or again))
        case "sample" | "choices", {"population": among, "k": taken}:
            return Pick(len(among), taken)
        case "choice", {"seq": among}:
            return Pick(len(among), 1)
        case "shuffle", {"x": among}:
            return Pick(len(among), len(among), reorders=True)
        case "randrange", {"start": start, "stop": stop}:
            return Pick(start, 1) if stop is None else Pick(stop, 1, start)
    return None
