"""Did every probe run? One that could not has not passed."""

from collections.abc import Iterator

from ascientist.evidence.audit.case import Case
from ascientist.records.runs.finding import Flag, Observation

# By the fact that the observation has.
_FIXES = {
    "unread": "Define it in a plain cell, or in one under %%time or %%capture.",
    "unread_module": "Leave the file as it is while the trials run.",
    "unfinished": "Make the trial able to run a second time in the same kernel.",
    "rigid": "Let the code take any test rows and labels, or declare a design of the kind prediction.",
}
_OWN_FAULT = "The fault is the audit's: please report it. Plain arrays or DataFrames may get round it."


def all_probes_ran(case: Case) -> Iterator[Flag]:
    for seen in filter(case.claimed, case.seen("unprobed")):
        message = f"{seen.evidence}."
        if seen.facts.get("out_of_reach"):  # the code is not at fault, and no change to it would let the probe run
            advice = "A design of the kind prediction or items needs no such check."
            if seen.facts.get("script"):
                advice = "To have it checked, import the file and call its functions."
            yield case.flag("unprobed", False, f"{message} {advice}", seen)
            continue
        if not case.plan.allowed(seen.condition, "unprobed"):
            message += f" Until the check runs, the finding is not confirmed. {_advice(case, seen)}"
        yield case.flag("unprobed", True, message, seen)


def _advice(case: Case, seen: Observation) -> str:
    fix = next((words for fact, words in _FIXES.items() if seen.facts.get(fact)), _OWN_FAULT)
    version = "add `version: 2` to the plan, and " if case.plan.version == 1 else ""
    return f"{fix} To go without the check, {version}give {seen.condition} `allow: {{unprobed: why}}`."
