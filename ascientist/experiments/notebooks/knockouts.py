"""An ablation made from a finished run with no model: its frozen code, and each mechanism switched off in turn."""

from ascientist.experiments.building.advisor import callers
from ascientist.records.plans.claim import Claim
from ascientist.records.plans.plan import Plan
from ascientist.records.plans.space import Space
from ascientist.records.runs.run import Run
from ascientist.records.runs.versions import Cell

_CONDITION = '@lab.condition\ndef {name}(trial):\n    return lab.without("{mechanism}", {treatment}, trial)'


def knockouts(run: Run) -> tuple[Plan, list[Cell]] | None:
    """Makes the ablation's plan and code, or returns None where no condition called a mechanism.

    The claims are on the metric of the plan's first claim. A tuned parameter gets its chosen value as its only choice.
    """
    if not run.plan.mechanisms:
        return None
    plan = run.plan.model_copy(deep=True)
    first = next((claim for claim in plan.claims if claim.metric), None)
    metric = first.metric if first else next(iter(plan.metrics))
    least = (first.min_effect or first.margin) if first and not first.relative else 0
    plan.claims = []
    plan.tune = {
        name: {key: Space.model_validate([value]) for key, value in chosen.items()}
        for name, chosen in (run.tuning.chosen if run.tuning else {}).items()
    }
    code = ["from ascientist import lab"]
    for mechanism in plan.mechanisms:
        name = f"without_{mechanism}"
        if name in plan.conditions:
            continue
        treatment = next(iter(callers(run, mechanism)), None)
        if treatment:
            plan.conditions[name] = f"{treatment}, with {mechanism} switched off"
            if treatment in plan.allow:
                plan.allow[name] = plan.allow[treatment]
            if treatment in plan.tune:
                plan.tune[name] = plan.tune[treatment]
            if treatment in plan.uses_model:
                plan.uses_model.append(name)
            compared = {"treatment": treatment, "baseline": name}
            plan.claims.append(
                Claim.model_validate({"test": "difference", "metric": metric, "min_effect": least} | compared)
            )
            code.append(_CONDITION.format(name=name, mechanism=mechanism, treatment=treatment))
    if not plan.claims:
        return None
    plan.title = f"Knock-outs of {run.id}: which mechanisms matter?"
    plan.hypothesis = f"Switching off any one of the method's mechanisms makes its {metric} worse."
    plan.method = f"The frozen code of {run.id}, on new seeds, with a further condition for each mechanism."
    plan.limits = ["The knock-outs were not tuned, and each switches off one mechanism alone."]
    plan.packages = list(dict.fromkeys([*plan.packages, *run.added_packages]))
    return plan, [*run.versions[-1].cells, Cell(source="\n\n\n".join(code))]
