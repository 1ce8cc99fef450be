"""Were both sides tuned alike, and inside their ranges?"""

from collections.abc import Iterator

from ascientist.evidence.audit.case import Case
from ascientist.lab.factors import level_text
from ascientist.records.runs.finding import Flag


def same_tuning(case: Case) -> Iterator[Flag]:
    yield from _tuned_on_one_side(case)
    yield from _tuned_in_name_only(case)
    yield from _chosen_at_an_edge(case)


def _tuned_on_one_side(case: Case) -> Iterator[Flag]:
    """A baseline whose `tune` has one value for each parameter has not been tuned."""
    plan, treatment, baseline = case.plan, case.treatment, case.baseline
    if not treatment or not plan.tries(treatment) or plan.tries(baseline):
        return
    fact = f"{treatment} was tuned in {plan.tries(treatment)} tries, and its baseline {baseline} was not tuned."
    advice = f"Give {baseline} a `tune` too, or put `work: unequal` in the plan if it has nothing to tune."
    yield _unequal_tuning(case, fact, advice)


def _tuned_in_name_only(case: Case) -> Iterator[Flag]:
    """Flags a baseline whose search could find nothing, where the treatment's could."""
    baseline, tries = case.baseline, case.results.tries
    scores, others = ([s for s in tries.get(name, ()) if s is not None] for name in (baseline, case.treatment))
    made = len(tries.get(baseline, ()))
    if made < 2 or len(set(others)) < 2:
        return
    if 2 * len(scores) <= made and len(scores) < len(others):
        fact = f"{made - len(scores)} of the {made} tries of {baseline} failed, so it was tuned less."
        advice = "Mend its code, or give it a space in which it runs."
    elif len(set(scores)) == 1:
        fact = f"Every try of {baseline} had the same score, so tuning did nothing for it."
        advice = "See that it reads its values from trial.params, and that its space holds values that matter."
    else:
        return
    yield _unequal_tuning(case, fact, advice)


def _unequal_tuning(case: Case, fact: str, advice: str) -> Flag:
    if case.plan.work == "unequal":
        return Flag(check="unequal_tuning", severity="note", message=f"{fact} The plan declares unequal work.")
    result = case.worded("The comparison may be unfair. ")
    return Flag(check="unequal_tuning", severity="warn", message=f"{result}{fact} {advice}")


def _chosen_at_an_edge(case: Case) -> Iterator[Flag]:
    for condition in case.conditions:
        chosen = case.results.tuned.get(condition, {})
        for name, space in case.plan.tune.get(condition, {}).items():
            if edge := space.edge(chosen.get(name)):
                best = level_text(chosen[name])
                message = case.worded(
                    f"Tuning may have missed a better {name} for {condition}: the best, {best}, is near the {edge} "
                    f"edge of the values tried ({space.in_words()}). Widen them on that side, if you can.",
                    f"The best {name} for {condition} is {best}, near the {edge} edge of its space "
                    f"({space.in_words()}), so a better value may lie beyond. Widen the space there, if it can be.",
                )
                yield Flag(check="tuning_edge", severity="warn", message=message)
