"""Do errors become results?

Catching a named error where it arises is control flow. Catching whatever comes, or what comes from deep inside a
method, and then reporting a number all the same, is not.
"""

from collections.abc import Iterator

import numpy as np

from ascientist.evidence.audit.case import Case
from ascientist.records.runs.finding import Flag, Observation

_PLANNED = r"\bfail|diverg|converge|singular|f[ae]ll(s|ing)? ?back|counts? as|time.?out|gives? up|retr(y|ies)"
_PLANNED_DROPS = r"\bdrop(s|ped|ping)?\b|\bskip|discard|reject|invalid|malformed|missing|exclud|\bamong\b"


def _advice(case: Case, check: str) -> str:
    if case.reads_words:
        return "Let it be raised, or say in the plan's method what a failure counts as."
    return f"Let it be raised, or give the condition `allow: {{{check}: why}}` in the plan."


def not_swallowed(case: Case) -> Iterator[Flag]:
    reported = set()
    advice = _advice(case, "swallowed_error")
    for seen in case.seen("fallback"):
        facts = seen.facts
        column = case.column(seen.condition, seen.metric or "")
        if case.claimed(seen) and (facts.get("broad") or facts.get("deep") or not np.ptp(column)):
            reported.add(_place(seen))
            binary = bool(np.isin(column, (0, 1)).all() and np.ptp(column))
            outcome = binary or facts.get("signal") or case.declares(seen.condition, _PLANNED)
            blocks = facts.get("bug") or facts.get("broad") or not outcome
            yield case.flag("swallowed_error", bool(blocks), f"{seen.evidence}. {advice}", seen)
    for seen in case.seen("caught"):
        facts = seen.facts
        if _place(seen) in reported:
            continue
        careless = facts.get("broad") and (facts.get("deep") or facts.get("bug"))
        if facts.get("retries") and facts.get("deep") and not case.shared(seen):
            message = f"{seen.evidence}. It tries again until it succeeds, so its failures never count."
            message += f" {_advice(case, 'dropped_failures')}"
            yield case.flag("dropped_failures", not case.declares(seen.condition, _PLANNED), message, seen)
        elif careless:
            blocks = facts.get("bug") or not case.declares(seen.condition, f"{_PLANNED}|{_PLANNED_DROPS}")
            yield case.flag("swallowed_error", bool(blocks), f"{seen.evidence}. {advice}", seen)
        elif facts.get("deep") and facts.get("substitutes") and not facts.get("signal"):
            message = f"{seen.evidence}. A fixed number takes the result's place."
            yield case.flag("swallowed_error", bool(facts.get("bug")), message, seen)


def failures_counted(case: Case) -> Iterator[Flag]:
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
        blocks = (whole or not others) and not alike and not case.declares(seen.condition, _PLANNED_DROPS)
        yield case.flag("dropped_failures", blocks, f"{seen.evidence}. Count every case, also one that fails.", seen)


def _place(seen: Observation) -> tuple[object, ...]:
    return seen.condition, seen.cell, seen.facts.get("line")
