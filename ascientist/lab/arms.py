"""An arm is one call of one condition on one seed, with a mechanism switched off or not."""

import json
import math
import os
import time
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from ascientist.lab.factors import in_words
from ascientist.lab.logs import ArmLog
from ascientist.lab.protocol import FAILED_TRIAL_FILE, OUTPUT_VARIABLE
from ascientist.lab.trial import Exchange, Trial, seed_globals

Condition = Callable[[Trial], Any]
PREDICTION = "prediction"  # among an arm's metrics, the fingerprint by which the probes compare predictions
_FAILED_ARM = "_ascientist_arm"


class ExperimentError(Exception):
    """The code does not do what the plan says."""


class UnusablePrediction(Exception):
    """Its words follow the condition's name."""


@dataclass
class Arm:
    condition: str
    seed: int
    off: str | None = None
    metrics: dict[str, float] = field(default_factory=dict)
    mechanism_calls: Counter[str] = field(default_factory=Counter)
    splits: dict[str, float] = field(default_factory=dict)
    exchanges: list[Exchange] = field(default_factory=list)
    seconds: float = 0.0
    cpu_seconds: float = 0.0
    tokens: int = 0
    index: int = 0
    setting: int = 0  # its place among the plan's settings
    split_rows: int = 0
    prediction: Any = None
    error: str = ""  # of a knock-out that no claim needs. The arm then has the values with the mechanism on
    log: ArmLog | None = None
    commands: tuple[str, ...] = ()  # a digest of each that it ran, with the code that it ran on
    bundled: tuple[str, ...] = ()  # scikit-learn's data sets that its commands loaded


_running: Arm | None = None


def running() -> Arm | None:
    return _running


def measure(function: Condition, trial: Trial, planned: Mapping[str, Any]) -> Arm:
    """Calls the condition, and checks what it returns against the plan's metrics."""
    global _running
    _running = arm = Arm(trial._condition, trial.seed, trial._off, splits=trial._splits, exchanges=trial._exchanges)
    arm.index, arm.setting = trial.index, trial._setting_place
    seed_globals(arm.seed)
    started, computed = time.monotonic(), _cpu_seconds()
    try:
        _take(arm, trial, function(trial), planned)
    except BaseException as error:
        without = f", with {arm.off} switched off" if arm.off else ""
        setting = f", {in_words(trial.setting)}" if trial.setting else ""
        error.add_note(f"In the condition {arm.condition}, seed {arm.seed}{setting}{without}.")
        vars(error).setdefault(_FAILED_ARM, {"condition": arm.condition, "seed": arm.seed, "off": arm.off})
        raise
    finally:
        _running, arm.seconds = None, time.monotonic() - started
    arm.cpu_seconds, arm.tokens = max(0.0, _cpu_seconds() - computed), sum(trial._tokens)
    return arm


def _cpu_seconds() -> float:
    """The time of this process, and of those that it has waited for."""
    times = os.times()
    return time.process_time() + times.children_user + times.children_system


@contextmanager
def reporting_failure() -> Iterator[None]:
    """Tells the host which arm raised the error that ends the trials. An interrupt is no arm's failure."""
    try:
        yield
    except BaseException as error:
        arm, folder = vars(error).get(_FAILED_ARM), os.environ.get(OUTPUT_VARIABLE)
        if arm and folder and not isinstance(error, KeyboardInterrupt):
            failed = {**arm, "bad_value": isinstance(error, ExperimentError)}
            Path(folder, FAILED_TRIAL_FILE).write_text(json.dumps(failed), encoding="utf-8")
        raise


def _take(arm: Arm, trial: Trial, returned: object, planned: Mapping[str, Any]) -> None:
    """What a condition says of a metric that the host scores is not read."""
    reported = {metric: spec for metric, spec in planned.items() if not spec.get("score")}
    if reported:
        arm.metrics = _metrics(arm.condition, returned, reported)
    arm.split_rows = trial._split_rows
    if trial._read:
        try:
            arm.prediction, arm.metrics[PREDICTION] = trial._read(returned)
        except UnusablePrediction as error:
            raise ExperimentError(f"{arm.condition} {error}") from None


def _metrics(name: str, returned: object, planned: Mapping[str, Any]) -> dict[str, float]:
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
