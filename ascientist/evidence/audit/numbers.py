"""Were the numbers measured?

A built-in answer passes once the code does more than toss coins of a fixed chance, or has noise as large as the answer.
"""

from collections.abc import Iterator

import numpy as np

from ascientist.evidence.audit import earlier_checks, words
from ascientist.evidence.audit.case import Case
from ascientist.records.runs.finding import Flag, Observation


def measured(case: Case) -> Iterator[Flag]:
    if case.rules < 4:
        yield from earlier_checks.measured(case)
        return
    advice = case.worded("Return what the method scores on the data.", "Report what the method does on the data.")
    made = [seen for seen in case.seen("typed", "noise") if case.claimed(seen)]
    unmeasured = {(seen.condition, seen.metric) for seen in made}
    nothing_measured = len(unmeasured) == len(case.conditions) * len(case.claim.measured())
    # Draws with no range claim to measure nothing: they show how a plan works.
    toy = nothing_measured and not any(case.plan.metrics[name].range for name in case.claim.measured())
    for seen in made:
        mean, spread = seen.facts.get("mean", 0), seen.facts.get("spread", 0)
        if seen.kind == "typed":
            # Doing nothing, or guessing, has a result that is known without a trial.
            known = seen.condition == case.baseline and (mean == 0.5 or not mean % 1)
            yield case.flag("made_up", not known, f"{seen.evidence}. {advice}", seen)
        elif abs(mean) > 3.5 * spread and (nothing_measured or not _may_be_a_given(case, seen)):
            blocks, excuses = case.reads_words or not toy, [words.PLAIN_DRAWS] if toy else []
            yield from words.flags(case, "made_up", blocks, f"{seen.evidence}. {advice}", seen, excuses)
        elif nothing_measured and not any(each.facts.get("mechanism") for each in made):  # a die is all noise too
            message = f"{seen.evidence}, so the result is built into the code." + case.worded(f" {advice}")
            yield case.flag("made_up", False, message, seen)
    for seen in case.seen("padded"):
        if case.claimed(seen) and not case.shared(seen) and _is_a_bonus(case, seen):
            yield case.flag("made_up", True, f"{seen.evidence}. {advice}", seen)


def scored_by_the_host(case: Case) -> Iterator[Flag]:
    for name in case.claim.measured() if case.plan.design.kind == "prediction" else ():
        if not case.plan.metrics[name].score:
            message = case.worded(
                f"{name} is taken on trust: the conditions compute it themselves. To have it computed from their "
                "predictions, give it a `score` in the plan.",
                f"The conditions report {name} themselves, so the host did not score it.",
            )
            yield Flag(check="self_reported", severity="note", message=message)


def _may_be_a_given(case: Case, seen: Observation) -> bool:
    """Tells whether draws may be meant: a correlation's input, or a baseline that leaves all to chance."""
    return case.claim.kind.has_drawn_input or (seen.condition == case.baseline and bool(seen.facts.get("many")))


def _is_a_bonus(case: Case, seen: Observation) -> bool:
    """Tells whether the adjustment is to a share, or is all that tells two conditions apart."""
    metric = seen.metric or ""
    if len(case.conditions) < 2:
        return False
    first, last = (case.column(name, metric) for name in (case.conditions[0], case.conditions[-1]))
    offset = np.ptp(last - first) < 1e-9 * np.ptp(first)
    ratio = first.all() and np.ptp(first) > 0 and np.ptp(last / first) < 1e-9
    return case.plan.metrics[metric].range == (0, 1) or bool(offset or ratio)
