"""Registers an experiment's conditions and mechanisms, and runs its trials."""

import functools
import math
from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, ParamSpec, TypeVar

import numpy as np

from ascientist.lab.results import Progress, Results
from ascientist.lab.trial import Trial, seed_globals, seeds

P = ParamSpec("P")
T = TypeVar("T")
Condition = Callable[[Trial], Mapping[str, Any]]


class ExperimentError(Exception):
    """The code does not do what the plan says."""


@dataclass
class _Notebook:
    plan: dict[str, Any] = field(default_factory=dict)
    stage: str = "mini_pilot"
    seeds: list[int] = field(default_factory=list)
    conditions: dict[str, Condition] = field(default_factory=dict)
    mechanisms: set[str] = field(default_factory=set)
    switched_off: str | None = None
    calls: Counter[str] = field(default_factory=Counter)


_current = _Notebook()


def begin(plan: dict[str, Any], stage: str, seed: int, trials: int | None = None) -> None:
    """Starts the notebook afresh. `trials` replaces the plan's number of trials for this stage."""
    global _current
    if stage not in plan["stages"]:
        raise ExperimentError(f"There is no stage {stage!r}; choose from {', '.join(plan['stages'])}.")
    _current = _Notebook(plan, stage, seeds(seed, stage, trials or plan["stages"][stage]["trials"]))
    seed_globals(0)  # what the cells draw outside any trial is the same at every stage


def condition(function: Condition) -> Condition:
    """Marks `name(trial) -> dict of metrics` as the plan's condition of that name."""
    _current.conditions[function.__name__] = function
    return function


def mechanism(*, off: Callable[..., Any]) -> Callable[[Callable[P, T]], Callable[P, T]]:
    """Marks the function or method that is said to cause the effect.

    `off` takes the same arguments, and is what happens without the mechanism.
    """

    def mark(function: Callable[P, T]) -> Callable[P, T]:
        name = function.__name__
        _current.mechanisms.add(name)

        @functools.wraps(function)
        def switchable(*args: P.args, **kwargs: P.kwargs) -> T:
            _current.calls[name] += 1
            chosen: Callable[P, T] = off if _current.switched_off == name else function
            return chosen(*args, **kwargs)

        return switchable

    return mark


def run_trials() -> Results:
    """Runs every condition on every seed, then each claim's treatment again with its mechanism off."""
    plan = _current.plan
    if not plan:
        raise ExperimentError("The notebook's set-up cell has not run. Run the cells from the top.")
    _check_conditions()
    claimed = [(c["treatment"], c["mechanism"]) for c in plan.get("claims", []) if c.get("mechanism")]
    arms = [*((name, None) for name in plan["conditions"]), *dict.fromkeys(claimed)]
    results = Results(plan, _current.stage)
    splits: dict[str, set[str]] = {name: set() for name in plan["conditions"]}
    progress = Progress(len(_current.seeds))
    for seed in _current.seeds:
        for name, off in arms:
            trial = Trial(seed, _current.stage, plan["stages"][_current.stage].get("params", {}))
            row = {"condition": name, "seed": seed, **_measure(name, trial, off)}
            if off:
                results.knockouts.setdefault(off, []).append(row)
                continue
            results.rows.append(row)
            results.mechanism_calls.setdefault(name, Counter()).update(_current.calls)
            for repeated in splits[name] & trial._splits.keys():
                results.resampled[name] = trial._splits[repeated]
            splits[name].update(trial._splits)
        progress.advance()
    # Checked last, because a mechanism may be defined inside a condition.
    if missing := sorted({name for _, name in claimed} - _current.mechanisms):
        raise ExperimentError(
            f"The plan's mechanism {missing[0]!r} is not in the code. "
            "Put @lab.mechanism(off=...) on a function of that name."
        )
    results.close()
    return results


def _check_conditions() -> None:
    planned, written = set(_current.plan["conditions"]), set(_current.conditions)
    if missing := sorted(planned - written):
        raise ExperimentError(
            f"The plan's condition {missing[0]!r} is not in the code. Put @lab.condition on a function "
            f"of that name. The code defines: {', '.join(sorted(written)) or 'none'}."
        )
    if extra := sorted(written - planned):
        raise ExperimentError(f"The condition {extra[0]!r} is not in the plan. Add it there, or unmark it.")


def _measure(name: str, trial: Trial, off: str | None) -> dict[str, float]:
    seed_globals(trial.seed)
    _current.calls, _current.switched_off = Counter(), off
    try:
        return _metrics(name, _current.conditions[name](trial))
    except BaseException as error:
        error.add_note(f"In the condition {name}, seed {trial.seed}{f', with {off} switched off' if off else ''}.")
        raise
    finally:
        _current.switched_off = None


def _metrics(name: str, returned: object) -> dict[str, float]:
    planned = _current.plan["metrics"]
    if not isinstance(returned, Mapping):
        raise ExperimentError(
            f"{name} returned {type(returned).__name__}. Return a dict with the keys {', '.join(planned)}."
        )
    values = {}
    for metric, spec in planned.items():
        if metric not in returned:
            raise ExperimentError(f"{name} did not return the plan's metric {metric!r}. Add it to the dict.")
        value = returned[metric]
        number = np.asarray(value)
        if number.ndim or number.dtype.kind not in "biuf" or not math.isfinite(number):
            raise ExperimentError(f"{name} returned {metric} = {value!r:.80}. Return one finite number.")
        low, high = spec.get("range") or (None, None)
        slack = 1e-6 * abs(float(number)) + 1e-12  # rounding may put a perfect score just outside
        if (low is not None and number < low - slack) or (high is not None and number > high + slack):
            raise ExperimentError(
                f"{name} returned {metric} = {float(number):g}, outside the plan's range [{low}, {high}]. "
                "Correct the code or the range."
            )
        values[metric] = float(number)
    return values
