"""Whether a stage's rows can be brought back from the sandbox."""

from collections.abc import Iterator

from ascientist.records.plans.plan import STAGE_WORDS, STAGES, Plan, StageName
from ascientist.sandbox import conversation
from ascientist.text import MEGABYTE

_SEED_BYTES = 9  # with its comma; nearly all seeds have 9 or 10 digits
_SHORTEST_VALUE_BYTES = 4  # "0.0" and its comma


def most_bytes() -> int:
    """The rows travel in base64, which takes 4 bytes for 3, and share the limit with the notebook."""
    return conversation.MAX_OUTPUT_MB * MEGABYTE * 3 // 4 * 99 // 100


def most_trials(plan: Plan, trial_bytes: float = 0.0) -> int:
    return int(most_bytes() / _bytes_of_a_trial(plan, trial_bytes))


def oversized(plan: Plan, trial_bytes: float = 0.0) -> Iterator[tuple[StageName, str]]:
    """Each stage that is too large, and why. `trial_bytes` is the size of a trial's rows, once one has run."""
    most = most_trials(plan, trial_bytes)
    for stage in STAGES:
        trials = plan.stage(stage).count
        if trials > most:
            size = trials * _bytes_of_a_trial(plan, trial_bytes) / MEGABYTE
            values = trials * len(plan.settings()) * len(plan.conditions) * len(plan.metrics)
            message = (
                f"the {STAGE_WORDS[stage]} is too large to bring back from the sandbox: its {values:,} values take "
                f"{'about' if trial_bytes else 'at least'} {size:,.0f} MB, and the limit is "
                f"{most_bytes() / MEGABYTE:,.0f} MB. Give it at most {most:,} trials, or fewer conditions or metrics."
            )
            yield stage, message


def _bytes_of_a_trial(plan: Plan, measured: float) -> float:
    if measured:
        return measured
    row = _SEED_BYTES + _SHORTEST_VALUE_BYTES * len(plan.metrics)
    return len(plan.settings()) * sum(len(name) + 1 + row for name in plan.conditions) or row
