"""Is a language model asked where the plan says so, and as often on both sides?"""

from collections.abc import Iterator

from ascientist.evidence.audit.case import Case
from ascientist.records.runs.finding import Flag


def asked(case: Case) -> Iterator[Flag]:
    closing = case.results.closing
    for name in case.plan.uses_model:
        if not closing.model_calls.get(name) and not closing.embedding_calls.get(name):
            message = f"The plan says that {name} uses a model, but it asks none in any trial."
            message += case.worded(" Ask it with trial.ask, or take the condition out of `uses_model`.")
            yield case.flag("model_unused", name in case.conditions, message, name)
    for seen in case.seen("replies_ignored"):
        repeatable = all(case.plan.metrics[name].repeatable for name in case.claim.measured())
        others_read = any(closing.model_calls.get(name) for name in case.conditions if name != seen.condition)
        blocks = repeatable and others_read and not case.shared(seen)
        message = case.worded(
            f"The results do not come from the model: {seen.evidence}. Score the replies that it gets.",
            f"{seen.evidence}, so its results do not come from the model.",
        )
        yield case.flag("model_unused", bool(blocks), message, seen)


def equal_budgets(case: Case) -> Iterator[Flag]:
    calls = case.results.closing.model_calls
    treatment, baseline = calls.get(case.treatment, 0), calls.get(case.baseline, 0)
    if not (treatment and baseline) or max(treatment, baseline) <= 1.1 * min(treatment, baseline):
        return
    message = f"{case.treatment} makes {treatment:,} model calls and {case.baseline} makes {baseline:,}"
    if case.plan.model_budget == "unequal":
        yield Flag(check="unequal_budgets", severity="note", message=f"{message}, as the plan allows.")
    else:
        advice = "Give both the same number, or put `model_budget: unequal` in the plan."
        blocks = treatment >= 1.5 * baseline
        result = case.worded("The two sides have unequal budgets: ")
        yield case.flag("unequal_budgets", blocks, f"{result}{message}. {advice}", case.treatment)
