"""Changes to a plan.yaml that keep the researcher's comments and layout."""

import re

from ascientist.experiments.planning.plan_file import check_plan, plan_text
from ascientist.records.plans.plan import Plan


def with_full_trials(plan: Plan, text: str, trials: int) -> tuple[Plan, str]:
    """The plan with so many trials in its full stage, and its text with that one number changed."""
    revised = plan.model_copy(deep=True)
    revised.stages.full.trials = trials
    for number in reversed(list(re.finditer(rf"\b{plan.stages.full.trials}\b", text))):
        edited = f"{text[: number.start()]}{trials}{text[number.end() :]}"
        if check_plan(edited)[0] == revised:
            return revised, edited
    return revised, plan_text(revised)  # such as where two stages share an anchor
