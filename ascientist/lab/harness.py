"""Registers an experiment's conditions and mechanisms, and runs its trials."""

import functools
import itertools
import os
import sys
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, ParamSpec, TypeVar

from ascientist.lab import carried, cores, datasets, gateway, logs, scripts
from ascientist.lab.arms import PREDICTION, Arm, Condition, ExperimentError, measure, reporting_failure, running
from ascientist.lab.commands import running as commands
from ascientist.lab.commands.racing import run_calls
from ascientist.lab.factors import settings_of
from ascientist.lab.ledger import LedgerClient
from ascientist.lab.params import params_of
from ascientist.lab.probes import probe
from ascientist.lab.probes.reruns import Reruns
from ascientist.lab.probes.source import NotebookSource, cells_run
from ascientist.lab.probes.state import SavedState
from ascientist.lab.protocol import OUTPUT_VARIABLE
from ascientist.lab.results import ObservedRows, StageRows, TrialCounter
from ascientist.lab.seeds import seeds
from ascientist.lab.trial import Trial, seed_globals
from ascientist.lab.trial_files import claimed_knockouts, variants_of
from ascientist.lab.tuning import run_tries

if TYPE_CHECKING:
    from ascientist.lab.designs.client import HolderClient

P = ParamSpec("P")
T = TypeVar("T")


@dataclass
class _Notebook:
    plan: dict[str, Any] = field(default_factory=dict)
    stage: str = "mini_pilot"
    seeds: dict[int, int] = field(default_factory=dict)  # each with its trial's index
    settings: list[dict[str, Any]] = field(default_factory=list)
    holder: "HolderClient | None" = None
    prepare: Callable[..., Any] | None = None
    conditions: dict[str, Condition] = field(default_factory=dict)
    mechanisms: dict[str, Callable[..., Any]] = field(default_factory=dict)
    first_cell: int = 0  # of the experiment, in the kernel's count
    namespace: dict[str, Any] = field(default_factory=dict)
    ledger: LedgerClient = field(default_factory=LedgerClient)
    latest: dict[tuple[str, int], Arm] = field(default_factory=dict)  # of each condition and setting, with all on
    readings: carried.Readings = field(default_factory=lambda: carried.Readings({}))
    log_keeper: logs.LogKeeper = field(default_factory=logs.LogKeeper)


_current = _Notebook()


def begin(plan: dict[str, Any], stage: str, seed: int, trials: int | None = None) -> None:
    """Starts the notebook afresh. `trials` replaces the plan's number of trials for this stage."""
    _start(plan, stage, seed, trials)
    _current.first_cell = cells_run()
    _current.namespace = sys._getframe(1).f_globals
    if shell := _current.namespace.get("get_ipython", lambda: None)():
        scripts.act_as_a_script(shell)
        carried.note_modules(Path.cwd())
        _current.readings = carried.Readings(carried.lay_out(Path.cwd(), datasets.entries()))
        shell.events.register("post_run_cell", _current.readings.note)
    seed_globals(0)  # what the cells draw outside any trial is the same at every stage


def _start(plan: dict[str, Any], stage: str, seed: int, trials: int | None, beside: Path | None = None) -> None:
    global _current
    if stage not in plan["stages"]:
        raise ExperimentError(f"There is no stage {stage!r}; choose from {', '.join(plan['stages'])}.")
    _current = _Notebook(plan, stage, settings=settings_of(plan.get("over", {})))
    datasets.withhold([])
    commands.begin(plan, beside)
    for name, planned in plan.get("commands", {}).items():
        _current.conditions[name] = commands.as_a_condition(**planned)
    if plan.get("design", {}).get("kind", "simulation") != "simulation":
        from ascientist.lab.designs.client import HolderClient

        _current.holder = HolderClient(plan, stage, seed, trials)
        trials = _current.holder.trials
    drawn = seeds(seed, stage, trials or plan["stages"][stage]["trials"], plan.get("spread_seeds", False))
    _current.seeds = {each: index for index, each in enumerate(drawn)}


def condition(function: Condition) -> Condition:
    """Marks `name(trial) -> dict of metrics` as the plan's condition of that name.

    The audit calls it a few more times, so one that writes files writes them again. The viewer of trials keeps 8,000
    characters and four figures of each call.
    """
    if function.__name__ in _current.plan.get("commands", {}):
        raise ExperimentError(
            f"The condition {function.__name__!r} has a command in the plan, and a function in the code. Keep one."
        )
    _current.conditions[function.__name__] = function
    return function


def set_aside(*names: str) -> None:
    """Unmarks conditions that a challenge does not run. Their functions can still be called."""
    for name in names:
        _current.conditions.pop(name, None)


def prepare(function: Callable[[T], T]) -> Callable[[T], T]:
    """Marks `name(rows) -> rows`, which may drop rows and add columns before the claims on observations are tested."""
    if _current.plan and _current.plan.get("design", {}).get("kind") != "observations":
        raise ExperimentError("@lab.prepare belongs to a design of observations. Prepare the data in the conditions.")
    if _current.plan and _current.prepare and _current.prepare.__name__ != function.__name__:
        raise ExperimentError("Two functions are marked with @lab.prepare. Mark one, and let it call the other.")
    _current.prepare = function
    return function


def mechanism(*, off: Callable[..., Any]) -> Callable[[Callable[P, T]], Callable[P, T]]:
    """Marks the function or method that is said to cause the effect.

    `off` takes the same arguments, and is what happens without the mechanism. Call it in the kernel's own process,
    since calls in a child process are not seen.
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


def run_trials() -> StageRows | ObservedRows:
    """Runs every condition on every seed and setting, then each treatment again with each mechanism off.

    The audit's probes follow, and change none of the rows.
    """
    plan, holder = _current.plan, _current.holder
    if not plan:
        raise ExperimentError("The notebook's set-up cell has not run. Run the cells from the top.")
    _check_conditions()
    if holder and plan["design"]["kind"] == "observations":
        return _observe(holder)
    if holder:
        holder.fetch()
    variants, places = variants_of(plan), range(len(_current.settings))
    results = StageRows(plan, _current.stage)
    progress = TrialCounter(len(_current.seeds))
    audited = _current.stage != "mini_pilot" and bool(plan.get("claims")) and plan.get("probed", True)
    ledger = _current.ledger
    snapshot = SavedState(_current.namespace, _current.conditions.values() if audited or ledger.has_trials else ())
    with reporting_failure():
        for arms in ledger.trials(list(_current.seeds), functools.partial(_trials, variants, places)):
            for arm in arms:
                results.add(arm)
            if holder:
                holder.hand_over(arms)
            progress.advance()
    _hand_over_logs(results)
    source = NotebookSource(_current.namespace, _current.first_cell, plan.get("cells", []))
    ledger.check(_reruns(source, results), snapshot)
    # Checked last, because a mechanism may be defined inside a condition.
    if missing := sorted({off for _, off in claimed_knockouts(plan)} - _current.mechanisms.keys()):
        raise ExperimentError(
            f"The plan's mechanism {missing[0]!r} is not in the code. "
            "Put @lab.mechanism(off=...) on a function of that name."
        )
    if holder:
        results.take_scores(holder.finish())
    defined = {
        name: source.place(function).cell for name, function in (_current.conditions | _current.mechanisms).items()
    }
    scored = [name for name, metric in plan["metrics"].items() if metric.get("score")]
    probes = probe(_reruns(source, results), snapshot, scored) if audited else None
    results.close({name: cell for name, cell in defined.items() if cell}, probes)
    return results


def _hand_over_logs(results: StageRows) -> None:
    arms = [arm for setting in results.arms for by_seed in setting.values() for arm in by_seed.values()]
    logs.hand_over(
        ({"condition": arm.condition, "seed": arm.seed, "setting": arm.setting}, arm.log)
        for arm in sorted(arms, key=lambda arm: arm.index)
        if arm.log
    )


def forget() -> None:
    """Unmarks all that a kernel's cells have marked."""
    global _current
    _current = _Notebook()


def try_out(plan: dict[str, Any], stage: str, seed: int, beside: Path | None = None) -> Any:
    """Runs the functions that a kernel has defined already, with no probes, and returns the rows."""
    global _current
    written = _current
    try:
        _start(plan, stage, seed, None, beside)
        for function in written.conditions.values():
            condition(function)
        _check_conditions()
        holder = _current.holder
        if holder and plan["design"]["kind"] == "observations":
            from ascientist.lab.preparing import prepared_rows

            return prepared_rows(plan, holder, written.prepare)
        if holder:
            holder.fetch()
        results = StageRows(plan, stage)
        for arms in _trials(variants_of(plan), range(len(_current.settings)), list(_current.seeds)):
            for arm in arms:
                results.add(arm)
            if holder:
                holder.hand_over(arms)
        return holder.finish()["rows"] if holder else results.rows
    finally:
        _current = written
        commands.begin(written.plan)


def tune() -> None:
    """Runs the tries that the host asks for, in place of the trials."""
    _check_conditions()
    if _current.holder:
        _current.holder.fetch()

    def trials_of(name: str, places: Sequence[int]) -> Iterator[list[Arm]]:
        return _trials([(name, None)], places, list(_current.seeds))

    snapshot = SavedState(_current.namespace, _current.conditions.values())
    with reporting_failure():
        run_tries(_current.plan, trials_of, _current.holder, snapshot)


def race() -> None:
    """Runs the versions of the plan's one command that the host asks for, in place of the trials."""
    (name,) = _current.plan["commands"]
    if _current.holder:
        _current.holder.fetch()

    def arm_of(condition: Condition, index: int) -> Arm:
        _current.conditions[name] = condition
        return _measure(name, list(_current.seeds)[index], None, 0)

    run_calls(_current.plan, arm_of, _current.holder)


def _observe(holder: "HolderClient") -> ObservedRows:
    from ascientist.lab.preparing import prepared_rows

    results = ObservedRows(_current.plan, _current.stage, prepared_rows(_current.plan, holder, _current.prepare))
    results.close(holder.finish())
    return results


def _reruns(source: NotebookSource, results: StageRows) -> list[Reruns]:
    """One for each setting. The kernel has no scores, so a prediction's fingerprint stands for them."""
    plan, holder = _current.plan, _current.holder
    reported = {name: metric for name, metric in plan["metrics"].items() if not metric.get("score")}
    if len(reported) < len(plan["metrics"]):
        plan = {**plan, "metrics": {**reported, PREDICTION: {"better": "higher", "score": PREDICTION}}}
    conditions = {name: _current.conditions[name] for name in plan["conditions"]}
    return [
        Reruns(plan, _current.stage, conditions, source, arms, setting, holder.give if holder else None)
        for setting, arms in zip(_current.settings, results.arms, strict=True)
    ]


def _trials(variants: list[tuple[str, str | None]], places: Sequence[int], seeds: list[int]) -> Iterator[list[Arm]]:
    """The arms of each of these trials in the settings at these places, in order."""
    plan = _current.plan
    asking = plan.get("uses_model", [])
    ways = [(name, off, place) for place in places for name, off in variants]

    def arms_of(seeds: Sequence[int]) -> Iterator[Arm]:
        calls = [functools.partial(_arm, name, seed, off, place) for seed in seeds for name, off, place in ways]
        waits = [name in asking for name, _, _ in ways] * len(seeds)
        knockouts = [bool(off) for _, off, _ in ways] * len(seeds)
        return gateway.run_arms(calls, waits, knockouts)

    if _current.holder and _current.holder.in_order:
        return (list(arms_of([seed])) for seed in seeds)
    # Trials that call a model wait together instead, and a timing needs the machine to itself.
    if any(name in asking for name, _ in variants) or not all(
        metric.get("repeatable", True) for metric in plan["metrics"].values()
    ):
        arms = arms_of(seeds)
        return (list(itertools.islice(arms, len(ways))) for _ in seeds)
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


def _arm(name: str, seed: int, off: str | None, place: int) -> Arm:
    """A mechanism that no claim credits is switched off only where it was called, and its `off` may fail."""
    if off is None:
        _current.latest[name, place] = arm = _measure(name, seed, None, place)
        return arm
    whole = _current.latest.get((name, place))
    if whole is None or whole.seed != seed or (name, off) in claimed_knockouts(_current.plan):
        return _measure(name, seed, off, place)
    if not whole.mechanism_calls[off]:
        return replace(whole, off=off, seconds=0.0)
    try:
        return _measure(name, seed, off, place)
    except Exception as error:
        return replace(whole, off=off, seconds=0.0, error=type(error).__name__)


def _measure(name: str, seed: int, off: str | None, place: int) -> Arm:
    plan, stage = _current.plan, _current.stage
    params = params_of(plan, stage, name)
    trial = Trial(seed, stage, params, name, off, index=_current.seeds[seed], setting=_current.settings[place])
    trial._setting_place = place
    if _current.holder:
        _current.holder.give(trial)
    if off or OUTPUT_VARIABLE not in os.environ:
        return measure(_current.conditions[name], trial, plan["metrics"])
    with _current.log_keeper.capturing() as log:
        arm = measure(_current.conditions[name], trial, plan["metrics"])
    if log.text or log.figures or log.left_out:
        arm.log = log
    return arm
