"""For long training: checkpoints from which a stopped stage resumes, and curves that show while it runs."""

import base64
import hashlib
import json
import math
import os
import pickle
import random
import sys
import time
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np

from ascientist.lab.arms import ExperimentError
from ascientist.lab.factors import in_words
from ascientist.lab.protocol import KEPT_SUFFIX, OUTPUT_VARIABLE
from ascientist.lab.rehearsal import rehearsing
from ascientist.lab.trial import Trial

CURVED_TRIALS = 5
POINTS = 200
_CHECKPOINTS = Path(".checkpoints").absolute()


@dataclass
class _Log:
    loops: int = 0
    points: dict[str, list[tuple[float, float]]] = field(default_factory=dict)


_logs: dict[tuple[str, str | None, int], _Log] = {}
_owners: WeakKeyDictionary[Trial, _Log | None] = WeakKeyDictionary()
_seeds_with_curves: list[int] = []
_curves_sent_at = 0.0


def epochs(trial: Trial, state: dict[str, Any], count: int, every: float = 20) -> Iterator[int]:
    """Counts like `range(count)`, and saves `state` and the random generators at most once in `every` seconds.

    When a stopped stage is resumed, `state` is filled from the checkpoint and the count goes on from there. So keep
    all that training changes in `state`, and read it from there. A trial that has called a model is not saved.
    """
    log = _log(trial)
    if log is None:
        yield from range(count)
        return
    log.loops += 1
    name = hashlib.sha256(repr((_key(trial), log.loops, count)).encode()).hexdigest()[:16] + KEPT_SUFFIX
    first = _restore(trial, state, log, _CHECKPOINTS / name) if (_CHECKPOINTS / name).is_file() else 0
    began = saved = time.monotonic()
    for epoch in range(first, count):
        # The last epoch of a long training is saved too, so that a finished trial is not trained again.
        since = began if epoch == count - 1 else saved
        if epoch > first and time.monotonic() - since >= every:
            if not trial._exchanges:
                _write_output(name, _checkpoint(trial, state, log, epoch))
            saved = time.monotonic()
        yield epoch
    _send_curves(log)


def curve(trial: Trial, step: float, **values: float) -> None:
    """Adds a point to each named curve, as in `lab.curve(trial, epoch, loss=loss)`. The first trials' are shown."""
    log = _log(trial)
    if log is None or trial._off:
        return
    if trial.seed not in _seeds_with_curves and len(_seeds_with_curves) < CURVED_TRIALS:
        _seeds_with_curves.append(trial.seed)
    for name, value in values.items():
        if trial.seed in _seeds_with_curves and math.isfinite(value):
            log.points.setdefault(name, []).append((float(step), float(value)))
    if time.monotonic() - _curves_sent_at > 1:
        _send_curves(log)


def in_use() -> bool:
    return bool(_logs)


def _key(trial: Trial) -> tuple[str, str | None, int]:
    setting = f" ({in_words(trial.setting)})" if trial.setting else ""
    return trial._condition + setting, trial._off, trial.seed


def _log(trial: Trial) -> _Log | None:
    """The log of a trial's first call. The audit's reruns, a subclass, have none, and so train from the start."""
    if OUTPUT_VARIABLE not in os.environ or rehearsing() or type(trial) is not Trial:
        return None
    if trial not in _owners:
        if _key(trial) in _logs:
            _owners[trial] = None
        else:
            _owners[trial] = _logs[_key(trial)] = _Log()
    return _owners[trial]


def _checkpoint(trial: Trial, state: dict[str, Any], log: _Log, epoch: int) -> bytes:
    torch = sys.modules.get("torch")
    generators = (
        trial.rng.bit_generator.state,
        random.getstate(),
        np.random.get_state(),
        torch.get_rng_state() if torch else None,
    )
    try:
        return base64.b64encode(pickle.dumps((epoch, state, log.points, generators)))
    except (pickle.PicklingError, TypeError, AttributeError) as error:
        raise ExperimentError(f"lab.epochs cannot keep this state ({error}). Put only what pickles in it.") from error


def _restore(trial: Trial, state: dict[str, Any], log: _Log, path: Path) -> int:
    epoch, saved, log.points, generators = pickle.loads(base64.b64decode(path.read_bytes()))
    trial_state, random_state, numpy_state, torch_state = generators
    state.update(saved)
    trial.rng.bit_generator.state = trial_state
    random.setstate(random_state)
    np.random.set_state(numpy_state)
    if torch_state is not None:
        sys.modules["torch"].set_rng_state(torch_state)
    if log.points and trial.seed not in _seeds_with_curves:
        _seeds_with_curves.append(trial.seed)
    return int(epoch)


def _send_curves(changed: _Log) -> None:
    global _curves_sent_at
    if not changed.points:
        return
    curves = []
    for (condition, _, seed), log in _logs.items():
        for name, points in log.points.items():
            stride = math.ceil(len(points) / POINTS)
            thinned = points[::-stride][::-1]  # counted from the end, so that the latest point is among them
            steps, values = zip(*thinned, strict=True)
            curves.append({"condition": condition, "seed": seed, "name": name, "steps": steps, "values": values})
    _write_output("curves" + KEPT_SUFFIX, json.dumps(curves).encode())
    _curves_sent_at = time.monotonic()


def _write_output(name: str, content: bytes) -> None:
    partial = Path(os.environ[OUTPUT_VARIABLE], f"{name}.partial")
    partial.write_bytes(content)
    partial.replace(partial.with_name(name))
