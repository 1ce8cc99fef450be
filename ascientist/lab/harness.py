"""Registers an experiment's conditions and mechanisms, and runs its trials."""

import functools
import itertools
import sys
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, ParamSpec, TypeVar

from ascientist.lab import cores, gateway
from ascientist.lab.arms import Arm, Condition, ExperimentError, measure, reporting_failure, running
from ascientist.lab.ledger import LedgerClient
from ascientist.lab.probes import probe
from ascientist.lab.probes.reruns import Reruns
from ascientist.lab.probes.source import NotebookSource, cells_run
from ascientist.lab.probes.state import SavedState
from ascientist.lab.results import StageRows, TrialCounter
from ascientist.lab.trial import Trial, seed_globals, seeds

P = ParamSpec("P")
T = TypeVar("T")


@dataclass
class _Notebook:
    plan: dict[str, Any] = field(default_factory=dict)
    stage: str = "mini_pilot"
    seeds: list[int] = field(default_factory=list)
    conditions: dict[str, Condition] = field(default_factory=dict)
    mechanisms: dict[str, Callable[..., Any]] = field(default_factory=dict)
    first_cell: int = 0  # of the experiment, in the kernel's count
    namespace: dict[str, Any] = field(default_factory=dict)
    ledger: LedgerClient = field(default_factory=LedgerClient)


_current = _Notebook()


def begin(plan: dict[str, Any], stage: str, seed: int, trials: int | None = None) -> None:
    """Starts the notebook afresh. `trials` replaces the plan's number of trials for this stage."""
    global _current
    if stage not in plan["stages"]:
        raise ExperimentError(f"There is no stage {stage!r}; choose from {', '.join(plan['stages'])}.")
    _current = _Notebook(plan, stage, seeds(seed, stage, trials or plan["stages"][stage]["trials"]))
    _current.first_cell = cells_run()
    _current.namespace = sys._getframe(1).f_globals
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
        _current.mechanisms[name] = function

        @functools.wraps(function)
        def switchable(*args: P.args, **kwargs: P.kwargs) -> T:
            if arm := running():
                arm.mechanism_calls[name] += 1
            chosen: Callable[P, T] = off if arm and arm.off == name else function
            return chosen(*args, **kwargs)

        return switchable

    return mark


def run_trials() -> StageRows:
    """Runs every condition on every seed, then each claim's treatment again with its mechanism off.

    The audit's probes follow, and change none of the rows.
    """
    plan = _current.plan
    if not plan:
        raise ExperimentError("The notebook's set-up cell has not run. Run the cells from the top.")
    _check_conditions()
    claimed = [(c["treatment"], c["mechanism"]) for c in plan.get("claims", []) if c.get("mechanism")]
    variants = [*((name, None) for name in plan["conditions"]), *dict.fromkeys(claimed)]
    results = StageRows(plan, _current.stage)
    progress = TrialCounter(len(_current.seeds))
    audited = _current.stage != "mini_pilot" and bool(plan.get("claims"))
    ledger = _current.ledger
    snapshot = SavedState(_current.namespace, _current.conditions.values() if audited or ledger.has_trials else ())
    with reporting_failure():
        for arms in ledger.trials(_current.seeds, functools.partial(_trials, variants)):
            for arm in arms:
                results.add(arm)
            progress.advance()
    source = NotebookSource(_current.namespace, _current.first_cell, plan.get("cells", []))
    conditions = {name: _current.conditions[name] for name in plan["conditions"]}
    ledger.check(Reruns(plan, _current.stage, conditions, source, results.arms), snapshot)
    # Checked last, because a mechanism may be defined inside a condition.
    if missing := sorted({name for _, name in claimed} - _current.mechanisms.keys()):
        raise ExperimentError(
            f"The plan's mechanism {missing[0]!r} is not in the code. "
            "Put @lab.mechanism(off=...) on a function of that name."
        )
    defined = {
        name: source.place(function).cell for name, function in (_current.conditions | _current.mechanisms).items()
    }
    probes = probe(Reruns(plan, _current.stage, conditions, source, results.arms), snapshot) if audited else None
    results.close({name: cell for name, cell in defined.items() if cell}, probes)
    return results


def _trials(variants: list[tuple[str, str | None]], seeds: list[int]) -> Iterator[list[Arm]]:
    """The arms of each of these trials, in order."""
    plan = _current.plan
    asking = plan.get("uses_model", [])

    def arms_of(seeds: Sequence[int]) -> Iterator[Arm]:
        calls = [functools.partial(_measure, name, seed, off) for seed in seeds for name, off in variants]
        waits = [name in asking for name, _ in variants] * len(seeds)
        knockouts = [bool(off) for _, off in variants] * len(seeds)
        return gateway.run_arms(calls, waits, knockouts)

    if asking or not all(metric.get("repeatable", True) for metric in plan["metrics"].values()):
        arms = arms_of(seeds)
        return (list(itertools.islice(arms, len(variants))) for _ in seeds)
    return cores.spread(lambda seed: list(arms_of([seed])), seeds, list(_current.conditions.values()))


def _check_conditions() -> None:
    planned = set(_current.plan["conditions"])
    written = set(_current.conditions)
    if missing := sorted(planned - written):
        raise ExperimentError(
            f"The plan's condition {missing[0]!r} is not in the code. Put @lab.condition on a function "
            f"of that name. The code defines: {', '.join(sorted(written)) or 'none'}."
        )
    if extra := sorted(written - planned):
        raise ExperimentError(f"The condition {extra[0]!r} is not in the plan. Add it there, or unmark it.")


def _measure(name: str, seed: int, off: str | None) -> Arm:
    plan, stage = _current.plan, _current.stage
    trial = Trial(seed, stage, plan["stages"][stage].get("params", {}), name, off)
    return measure(_current.conditions[name], trial, plan["metrics"])
