"""Were both sides tuned alike, and inside their ranges?"""

from collections.abc import Iterator

from ascientist.evidence.audit.case import Case
from ascientist.lab.factors import level_text
from ascientist.records.runs.finding import Flag


def same_tuning(case: Case) -> Iterator[Flag]:
    yield from _tuned_on_one_side(case)
    yield from _chosen_at_an_edge(case)


def _tuned_on_one_side(case: Case) -> Iterator[Flag]:
    """A baseline whose `tune` has one value for each parameter has not been tuned."""
    plan, treatment, baseline = case.plan, case.treatment, case.baseline
    if not treatment or not plan.tries(treatment) or plan.tries(baseline):
        return
    fact = f"{treatment} was tuned in {plan.tries(treatment)} tries, and its baseline {baseline} was not tuned."
    if plan.work == "unequal":
        yield Flag(check="unequal_tuning", severity="note", message=f"{fact} The plan declares unequal work.")
    else:
        advice = f"Give {baseline} a `tune` too, or put `work: unequal` in the plan if it has nothing to tune."
        yield Flag(check="unequal_tuning", severity="warn", message=f"{fact} {advice}")


def _chosen_at_an_edge(case: Case) -> Iterator[Flag]:
    for condition in case.conditions:
        chosen = case.results.tuned.get(condition, {})
        for name, space in case.plan.tune.get(condition, {}).items():
            if edge := space.edge(chosen.get(name)):
                message = (
                    f"The best {name} for {condition} is {level_text(chosen[name])}, at the {edge} edge of its space "
                    f"({space.in_words()}), so a better value may lie beyond. Widen the space there, if it can be."
                )
                yield Flag(check="tuning_edge", severity="warn", message=message)
