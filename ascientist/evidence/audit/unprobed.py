"""Did every probe run? One that could not has not passed."""

from collections.abc import Iterator

from ascientist.evidence.audit.case import Case
from ascientist.evidence.audit.wording import PLAIN_RULES
from ascientist.records.runs.finding import Flag, Observation

# By the fact that the observation has.
_FIXES = {
    "unread": "Define it in a plain cell, or in one under %%time or %%capture.",
    "unread_module": "Leave the file as it is while the trials run.",
    "unfinished": "Make the trial able to run a second time in the same kernel.",
    "rigid": "Let the code take any test rows and labels, or declare a design of the kind prediction.",
}
_OWN_FAULT = "The fault is the audit's: please report it. Plain arrays or DataFrames may get round it."
_BY_HAND = "Compare the scores by hand, or declare a design of the kind prediction."


def all_probes_ran(case: Case) -> Iterator[Flag]:
    kinds = ("unprobed", "unprobed_score") if case.rules >= PLAIN_RULES else ("unprobed",)
    for seen in filter(case.claimed, case.seen(*kinds)):
        if seen.facts.get("only_warns"):  # so it would not have blocked, had it run
            yield Flag(check="unprobed", severity="note", message=f"{seen.evidence}. {_BY_HAND}", cell=seen.cell)
        elif seen.facts.get("out_of_reach"):  # the code is not at fault
            advice = "A design of the kind prediction or items needs no such check."
            if seen.facts.get("script"):
                advice = "To have it checked, import the file and call its functions."
            message = case.worded(_so("this finding cannot be established", seen), f"{seen.evidence}.")
            yield case.flag("unprobed", False, f"{message} {advice}", seen)
        elif case.plan.allowed(seen.condition, "unprobed"):
            yield case.flag("unprobed", True, f"{seen.evidence}.", seen)
        else:
            message = case.worded(
                _so("this finding is not confirmed", seen),
                f"{seen.evidence}. Until the check runs, the finding is not confirmed.",
            )
            yield case.flag("unprobed", True, f"{message} {_advice(case, seen)}", seen)


def _so(consequence: str, seen: Observation) -> str:
    """Says which check could not run, what follows from that, and then why."""
    what, _, cause = seen.evidence.partition(", because ")
    return f"{what}, so {consequence}. That is because {cause}." if cause else f"{what}, so {consequence}."


def _advice(case: Case, seen: Observation) -> str:
    fix = next((words for fact, words in _FIXES.items() if seen.facts.get(fact)), _OWN_FAULT)
    version = "add `version: 2` to the plan, and " if case.plan.version == 1 else ""
    return f"{fix} To go without the check, {version}give {seen.condition} `allow: {{unprobed: why}}`."
