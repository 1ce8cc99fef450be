"""Are the trials independent observations of conditions that differ?

Two conditions that do the same with other random draws pass. They give a null result.
"""

from collections.abc import Iterator
from fractions import Fraction
from itertools import compress

import numpy as np

from ascientist.evidence.audit import earlier_checks
from ascientist.evidence.audit.case import Case
from ascientist.evidence.intervals import Values
from ascientist.lab.factors import level_text
from ascientist.records.runs.finding import Flag
from ascientist.records.runs.measurements import Measured

_ENOUGH_ALIKE = 20
_COPIES = "The trials are copies of one, and count as one."


def too_alike_for_chance(column: Values) -> bool:
    """Tells whether a shuffled copy of the column would match it under once in 10,000 times.

    Values at a floor or a ceiling match easily, and say little.
    """
    shares = np.unique(column, return_counts=True)[1] / len(column)
    return len(column) >= 5 and float(len(column) * np.log(shares @ shares)) < np.log(1e-4)


def tells_apart(case: Case, condition: str) -> bool:
    """Tells whether other code could hardly give the very values that this condition has in the claim's metric."""
    if measured := case.measured(condition, case.claim.metric):
        return any(map(_is_telling, measured))
    return too_alike_for_chance(case.column(condition, case.claim.metric))


def _is_telling(measured: Measured) -> bool:
    first = measured.values[0]
    if measured.sampling.noun == "trial":
        return too_alike_for_chance(first)
    # Methods that differ often fail on the same few hard rows, but hardly on the very same twenty.
    counts = np.unique(first, return_counts=True)[1]
    if len(counts) >= max(5, min(_ENOUGH_ALIKE, len(first))):
        return True
    return not measured.linearised and len(first) - counts.max() >= _ENOUGH_ALIKE


def really_differ(case: Case) -> bool:
    """Tells whether the conditions were seen to fit different estimators, or on different rows."""
    return len({seen.facts.get("checksum") for seen in case.seen("fitted")}) > 1


def _columns(case: Case, condition: str) -> list[Values]:
    """Lists the values in each setting of each metric that can tell two trials apart."""
    telling = [name for name, metric in case.plan.metrics.items() if metric.repeatable or name in case.claim.measured()]
    return [column for metric in telling for column in case.columns(condition, metric)]


def _agree(one: list[Values], other: list[Values]) -> bool:
    pairs = zip(one, other, strict=True)
    return all(a.shape == b.shape and np.allclose(a, b, rtol=1e-12, atol=0) for a, b in pairs)


def conditions_differ(case: Case) -> Iterator[Flag]:
    claim = case.claim
    if len(case.conditions) < 2 or case.observations() < 2:
        return
    first, *others = case.conditions
    twins = case.seen("twin")
    advice = "Check that each condition runs its own method."
    tuned_alike = all(case.plan.tune.get(name) == case.plan.tune.get(first) for name in others)
    if tuned_alike and len(twins) == len(case.conditions) and len({seen.facts.get("group") for seen in twins}) == 1:
        message = case.worded(
            f"The trials do not test the claim: {twins[0].evidence}. {advice}",
            f"{twins[0].evidence}, so the trials do not test the claim.",
        )
        yield case.flag("same_conditions", case.decides, message, twins[0])
    elif all(_agree(_columns(case, first), _columns(case, other)) for other in others):
        names, noun = " and ".join(case.conditions[::-1]), case.noun
        if claim.kind.asserts_sameness:
            message = f"{names} gave the very same values in every {noun}."
            message = case.worded(f"The conditions may not differ at all: {message} {advice}", message)
            yield case.flag("same_conditions", False, message, others[-1])
        elif tells_apart(case, first) and not really_differ(case):
            same = f"{names} gave the same values in {case.all_observations()}, though these vary from {noun} to {noun}"
            message = case.worded(
                f"The conditions are the same in effect, so the claim is not tested: {same}. {advice}",
                f"{same}. The conditions are the same in effect, so the trials do not test the claim.",
            )
            yield case.flag("same_conditions", case.decides, message, others[-1])
        else:
            same = f"{names} gave the same values in every {noun}"
            message = case.worded(
                f"Nothing tells the conditions apart: {same}. Check that each runs its own method, and that the task "
                "is neither too easy nor too hard.",
                f"{same}. They may be the same in effect, or the task too easy or too hard to tell them apart.",
            )
            yield case.flag("same_conditions", False, message, others[-1])


def levels_differ(case: Case) -> Iterator[Flag]:
    """Flags a claim on two levels of a factor, where no condition's values depend on the level."""
    claim = case.claim
    if not claim.factor:
        return
    settings = case.plan.settings()
    first = [level_text(settings[place][claim.factor]) == level_text(claim.levels[0]) for place in case.settings]
    for name in case.conditions:
        columns = case.columns(name, claim.metric)
        if not _agree(list(compress(columns, first)), list(compress(columns, np.logical_not(first)))):
            return
    names, setting = " and ".join(case.conditions[::-1]), f'trial.setting["{claim.factor}"]'
    same = f"{claim.metric} is the same at both levels of {claim.factor}, in every {case.noun} of {names}"
    message = case.worded(
        f"The factor changes nothing: {same}. Check that the code reads {setting}.",
        f"{same}. The code may not read {setting}.",
    )
    yield case.flag("same_conditions", tells_apart(case, case.conditions[-1]), message, case.conditions[-1])


def seeds_matter(case: Case) -> Iterator[Flag]:
    # Where the host owns the data its rows vary, and a method need draw nothing.
    if case.plan.design.owned or (trials := case.observations()) < 2:
        return
    tables = {name: np.array(_columns(case, name)) for name in case.conditions}
    constant = [name for name, table in tables.items() if not np.ptp(table, axis=1).any()]
    fixed = [seen for seen in case.seen("fixed_seed") if seen.condition in constant]
    advice = "Draw what varies from trial.rng or trial.seed."
    for seen in filter(case.claimed, case.seen("noisy_copies")):
        message = case.worded(f"{_COPIES} {seen.evidence}.", f"{seen.evidence}, so its trials are copies of one.")
        yield case.flag("trials_are_copies", True, f"{message} {advice}", seen)
    if len(constant) == len(tables):
        # A count, or a score at its ceiling, can be the same for every input.
        whole = all(not np.any(table % 1) for table in tables.values())
        varied_input = whole and len(case.seen("seed_used")) == len(tables)
        if (
            not varied_input
            and case.results.closing.probes is None
            and len({t.tobytes() for t in tables.values()}) == 1
        ):
            return
        message = f"Every trial of {' and of '.join(constant[::-1])} gave the same values"
        if varied_input:
            message += ", though each draws from its seed."
            message = case.worded(
                f"The task may be too easy or too hard. {message} Try one on which they vary.", message
            )
            yield case.flag("trials_are_copies", False, message, constant[-1])
        else:
            cause = f": {fixed[0].evidence}" if fixed else ""
            message = case.worded(
                f"{_COPIES} {message}{cause}. {advice}",
                f"{message}, so the trials are copies of one observation{cause}. {advice}",
            )
            yield case.flag("trials_are_copies", True, message, fixed[0] if fixed else constant[-1])
    elif fixed:
        message = case.worded(
            f"All {trials} trials of {fixed[0].condition} are copies of one. {fixed[0].evidence}. {advice}",
            f"{fixed[0].evidence}, so all its {trials} trials are copies of one. {advice}",
        )
        yield case.flag("trials_are_copies", True, message, fixed[0])
    else:
        distinct = np.unique(np.vstack(list(tables.values())), axis=1)
        kinds = distinct.shape[1]
        # Independent results of few values pair up in more ways than either has values.
        in_step = all(np.unique(table, axis=1).shape[1] == kinds for table in tables.values())
        if 3 * kinds <= trials and in_step and _arbitrary(distinct) > kinds:
            message = f"The {trials} trials are copies of only {kinds} different ones. {advice}"
            yield case.flag("trials_are_copies", len(tables) > 1, message, case.conditions[-1])


def _arbitrary(table: Values) -> int:
    """Counts the values that are no simple fraction. Counts and shares recur by chance; others do not."""
    return sum(abs(Fraction(value).limit_denominator(10_000) - value) > 1e-11 for value in np.unique(table).tolist())


def repeatable(case: Case) -> Iterator[Flag]:
    if case.rules < 4:
        yield from earlier_checks.repeatable(case)
        return
    for seen in case.seen("state", "unrepeatable", "order"):
        grave = case.claimed(seen) and seen.facts.get("size", 1) > 0.01
        if seen.kind != "unrepeatable":
            advice = case.worded(
                "Create whatever a trial changes inside the condition, so that each trial starts afresh.",
                "Build what a trial changes inside the condition.",
            )
            message = f"{seen.evidence}. {advice}"
            yield case.flag("state_carried", grave and seen.kind == "state", message, seen)
        elif seen.facts.get("clock"):
            message = f"{seen.evidence}. Draw all randomness from trial.rng, or mark a timing `repeatable: false`."
            yield case.flag("not_repeatable", grave, message, seen)
        else:
            message = f"{seen.evidence}. Draw all randomness from trial.rng, and keep nothing between trials."
            yield case.flag("not_repeatable", grave, message, seen)
