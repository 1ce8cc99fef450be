"""Proposes the values to try for one condition. The same seed and the same scores give the same proposals."""

from collections.abc import Generator, Iterator, Mapping
from contextlib import contextmanager
from itertools import product
from threading import Lock
from typing import TYPE_CHECKING, Any

from ascientist.lab.factors import Level
from ascientist.records.plans.space import Space, combinations, middle_values

if TYPE_CHECKING:
    from optuna.distributions import BaseDistribution

Values = dict[str, Level]
# Each proposal is sent its score, signed so that higher is better, or None where the try failed.
Proposals = Generator[Values, float | None, None]
_MOST_REPEATS = 1000  # of values that were tried already, in a row
_verbosity_lock = Lock()


def proposals(spaces: Mapping[str, Space], budget: int, seed: int) -> Proposals:
    """Starts with the middle values, and never proposes the same twice. A space that fits the budget is tried whole."""
    if combinations(spaces) <= budget:
        return _every_combination(spaces)
    return _sampled(spaces, budget, seed)


def _every_combination(spaces: Mapping[str, Space]) -> Proposals:
    middle = middle_values(spaces)
    yield middle
    for combination in product(*(space.every_value() for space in spaces.values())):
        values = dict(zip(spaces, combination, strict=True))
        if repr(values) != repr(middle):  # 1 and True are equal, and are two choices
            yield values


def _sampled(spaces: Mapping[str, Space], budget: int, seed: int) -> Proposals:
    """Optuna's tree-structured Parzen estimator, after a third of the budget at random."""
    import optuna

    guided = optuna.samplers.TPESampler(seed=seed, n_startup_trials=min(10, max(2, budget // 3)))
    at_random = optuna.samplers.RandomSampler(seed=seed + 1)
    distributions = {name: _distribution(space) for name, space in spaces.items()}
    with _silence():
        study = optuna.create_study(direction="maximize", sampler=guided)
        study.enqueue_trial({name: _as_sampled(space, space.middle) for name, space in spaces.items()})
    tried: set[str] = set()
    repeats = 0
    worst: float | None = None
    while len(tried) < budget and repeats < _MOST_REPEATS:
        study.sampler = at_random if repeats else guided
        with _silence():
            trial = study.ask(distributions)
        values = {name: _as_planned(space, trial.params[name]) for name, space in spaces.items()}
        if repr(values) in tried:
            repeats += 1
            score = None
            # A neighbour comes next: these values, with one of them drawn again.
            redrawn = list(spaces)[(len(tried) + repeats) % len(spaces)]
            with _silence():
                study.enqueue_trial({name: value for name, value in trial.params.items() if name != redrawn})
        else:
            tried.add(repr(values))
            repeats = 0
            score = yield values
            if score is None:  # the sampler passes over a failed trial, and would go on proposing its like
                score = None if worst is None else worst - abs(worst) - 1
            else:
                worst = score if worst is None else min(worst, score)
        with _silence():
            study.tell(trial, score, state=optuna.trial.TrialState.FAIL if score is None else None)


def _distribution(space: Space) -> "BaseDistribution":
    """Choices are sampled by their places, and those that are numbers as ordered."""
    from optuna.distributions import CategoricalDistribution, FloatDistribution, IntDistribution

    if space.kind == "choices":
        count = len(space.values)
        return IntDistribution(0, count - 1) if space.numbers else CategoricalDistribution(range(count))
    low, high = space.numbers
    if space.is_whole:
        return IntDistribution(int(low), int(high), log=space.is_log)
    return FloatDistribution(low, high, log=space.is_log)


def _as_sampled(space: Space, value: Level) -> Level:
    if space.kind == "choices":
        return [repr(choice) for choice in space.numbers or space.values].index(repr(value))
    return value


def _as_planned(space: Space, sampled: Any) -> Level:
    if space.kind == "choices":
        return (space.numbers or space.values)[int(sampled)]
    return int(sampled) if space.is_whole else space.rounded(float(sampled))


@contextmanager
def _silence() -> Iterator[None]:
    """Optuna's verbosity belongs to the whole process, which may have studies of the user's own."""
    from optuna import logging

    with _verbosity_lock:
        before = logging.get_verbosity()
        logging.set_verbosity(logging.ERROR)
        try:
            yield
        finally:
            logging.set_verbosity(before)
