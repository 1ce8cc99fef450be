"""Do errors become results?

Catching a named error where it arises is control flow. Catching whatever comes, or what comes from deep inside a
method, and then reporting a number all the same, is not.
"""

from collections.abc import Iterator

import numpy as np

from ascientist.evidence.audit import earlier_checks, words
from ascientist.evidence.audit.case import Case
from ascientist.records.runs.finding import Flag, Observation


def _advice(case: Case, check: str) -> str:
    where = "a plan with `version: 2`" if case.reads_words else "the plan"
    first = case.worded("Remove the handler so that the error shows", "Let it be raised")
    return f"{first}, or give the condition `allow: {{{check}: why}}` in {where}."


def not_swallowed(case: Case) -> Iterator[Flag]:
    if case.rules < 4:
        yield from earlier_checks.not_swallowed(case)
        return
    reported = set()
    advice = _advice(case, "swallowed_error")
    for seen in case.seen("fallback"):
        facts = seen.facts
        column = case.column(seen.condition, seen.metric or "")
        if case.claimed(seen) and (facts.get("broad") or facts.get("deep") or not np.ptp(column)):
            reported.add(_place(seen))
            binary = bool(np.isin(column, (0, 1)).all() and np.ptp(column))
            careless = bool(facts.get("bug") or facts.get("broad"))
            blocks = careless or not (binary or facts.get("signal"))
            excuses = [] if careless else [words.FAILURES]
            yield from words.flags(case, "swallowed_error", blocks, f"{seen.evidence}. {advice}", seen, excuses)
    for seen in case.seen("caught"):
        facts = seen.facts
        if _place(seen) in reported:
            continue
        careless = bool(facts.get("broad") and (facts.get("deep") or facts.get("bug")))
        if facts.get("retries") and facts.get("deep") and not case.shared(seen):
            message = f"{seen.evidence}. It tries again until it succeeds, so its failures never count."
            message += f" {_advice(case, 'dropped_failures')}"
            yield from words.flags(case, "dropped_failures", True, message, seen, [words.FAILURES])
        elif careless:
            excuses = [] if facts.get("bug") else [words.FAILURES, words.DROPS]
            yield from words.flags(case, "swallowed_error", True, f"{seen.evidence}. {advice}", seen, excuses)
        elif facts.get("deep") and facts.get("substitutes") and not facts.get("signal"):
            message = f"{seen.evidence}. A fixed number takes the result's place."
            message += case.worded(f" {advice}")
            yield case.flag("swallowed_error", bool(facts.get("bug")), message, seen)


def failures_counted(case: Case) -> Iterator[Flag]:
    if case.rules < 4:
        yield from earlier_checks.failures_counted(case)
        return
    averages = [seen for seen in case.seen("averaged") if case.claimed(seen)]
    for seen in averages:
        cases, lost = seen.facts.get("cases", 0), seen.facts.get("lost", 0)
        # The same number of cases is tried in every trial, and the errors are just those that the average lacks.
        if not (lost and seen.facts.get("steady")):
            continue
        others = [other.facts for other in averages if other.condition != seen.condition]
        whole = any(other.get("cases", 0) + other.get("lost", 0) == cases + lost for other in others)
        alike = any(2 * other.get("lost", 0) > lost for other in others)
        if not (whole or seen.facts.get("varies")) or (alike and not seen.facts.get("varies")):
            continue  # an error that ends a loop
        blocks = (whole or not others) and not alike
        message = f"{seen.evidence}. Count every case, also one that fails."
        yield from words.flags(case, "dropped_failures", blocks, message, seen, [words.DROPS])


def _place(seen: Observation) -> tuple[object, ...]:
    return seen.condition, seen.cell, seen.in_module, seen.facts.get("line")
