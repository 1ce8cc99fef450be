"""A table's digest in words. They are computed from the results, and no model has a part in them."""

import math
from collections.abc import Sequence

from ascientist.records.exploring.exploration import Outcome, TableExploration, TableLine
from ascientist.records.ideas.idea import Idea
from ascientist.records.plans.design import Design
from ascientist.records.runs import design_words, establishment, summary
from ascientist.records.runs.checks import holding_back
from ascientist.records.runs.claim_answers import claim_evidence, claim_relation, scale_of, sentence
from ascientist.records.runs.finding import ClaimResult
from ascientist.records.runs.run import Run
from ascientist.text import count, joined

TO_ANSWER = "To answer it: "
_STATED_FIRST = "No rows were sealed, so nothing shows that nobody had looked at them."
_ERRORS_FOR_POWER = 2.8  # standard errors that give a test at 5% a chance of 80%


def untested(idea: Idea, why: str) -> TableLine:
    assert idea.pattern
    waiting = "It is selected, and waits for its test." if idea.selected else "It has not been selected."
    seen = [f"In the open rows: {idea.pattern.seen}"] if idea.pattern.seen else []
    return TableLine(
        idea=idea.id,
        hypothesis=idea.hypothesis,
        outcome="not tested",
        answer=why or waiting,
        warnings=idea.pattern.cautions,
        details=[*seen, *_formulas(idea.pattern.design)],
    )


def tested(idea: Idea, run: Run) -> TableLine:
    """A plan that was edited into something else is left to its own report."""
    if run.status != "completed" or len(run.claims) != 1 or not run.claims[0].outcome:
        why = f"{run.id} is {run.outcome()}. {run.reason or 'Its plan was edited, so see its own report.'}"
        return untested(idea, why).model_copy(update={"run": run.id})
    assert idea.pattern
    (claim,) = run.claims
    is_unedited = run.plan.claims[0] == idea.pattern.claim
    seen, negligible = (idea.pattern.estimate, idea.pattern.negligible) if is_unedited else (None, 0.0)
    outcome, reason = _outcome(run, claim, seen, negligible)
    warnings = [flip for curve in run.curves for flip in curve.flips(claim)] + run.plan.limits
    warnings += [flag.message for flag in run.flags if flag.severity == "block"]
    if is_unedited and not any(curve.flips(claim) for curve in run.curves):  # the sealed rows may be too few for it
        warnings += [f"In the open rows: {flip}" for flip in idea.pattern.flips]
    details = [reason, *_standing(run, warnings)] if outcome == "held" else [reason]
    ratios = [each for curve in run.curves for each in curve.specifications if each.remark and outcome == "held"]
    details += [sentence(f"{each.about}, the {each.remark.replace('ratio', 'ratio is')}") for each in ratios]
    details += _formulas(run.plan.design)
    if claim.look > 1:
        details.append(f"This was look {claim.look} at the rows, so its p-value is larger and its interval wider.")
    if claim.left_out:
        by_formula = ", or for which a formula gives no value" if _formulas(run.plan.design) else ""
        details.append(f"It leaves out {count(claim.left_out, 'row')} with a gap{by_formula}.")
    return TableLine(
        idea=idea.id,
        hypothesis=claim_relation(claim),
        outcome=outcome,
        run=run.id,
        answer=f"{claim_evidence(run.plan, claim)} {summary.certainty(run.plan, claim, run.blocked)}",
        warnings=warnings,
        details=list(filter(None, details)),
        q=claim.p,
        established=run.established,
    )


def notes(explorations: Sequence[TableExploration], latest: TableExploration) -> list[str]:
    said = [latest.division(), *(notice for each in explorations for notice in each.notices)]
    if latest.weights:
        said.append(f"The rows are weighted by {latest.weights}.")
    if latest.randomised:
        said.append(
            f"The researcher declares that {joined(latest.randomised)} was assigned at random. All else shows only "
            "what goes with what."
        )
    else:
        said.append("Each finding shows what goes with what. Something that was not measured may lie behind it.")
    return list(dict.fromkeys(said))


def _formulas(design: Design) -> list[str]:
    """The notes describe a cluster that is derived."""
    own = {name: formula for name, formula in design.derive.items() if name != design.cluster}
    return design_words.formulas(design.model_copy(update={"derive": own}))


def _outcome(run: Run, claim: ClaimResult, seen: float | None, negligible: float) -> tuple[Outcome, str]:
    """`seen` is the estimate in the open rows."""
    if run.confirmed:
        return "held", ""
    if run.blocked:
        return "did not hold", ""
    low, high = claim.ci
    if low is None or high is None:
        return "too small to tell", ""
    scale = scale_of(run.plan, claim)
    if claim.verdict == "reject":
        return "did not hold", "The rows show the opposite." if high < 0 else "It is smaller than the plan asked for."
    if low > 0:
        if claim.estimate >= claim.min_effect:
            return "too small to tell", "With so many tested at once, it could still be chance."
        asked = scale.planned(claim.min_effect)
        return (
            "too small to tell",
            f"Its interval excludes zero, but it may be less than the {asked} that was asked for.",
        )
    if high < negligible:
        return (
            "did not hold",
            "If there is such a relation, it is slight: under 0.05 in standard units, as for a correlation.",
        )
    if seen and high < seen:
        return "did not hold", f"That rules out the size in the open rows, {scale.gap(seen)}. A smaller one may exist."
    if seen and seen > 0 and claim.standard_error:
        needed = claim.trials * (_ERRORS_FOR_POWER * claim.standard_error / seen) ** 2
        if claim.trials < needed < 1e9:
            size = count(math.ceil(float(f"{needed:.2g}")), f"sealed {claim.unit}")
            return (
                "too small to tell",
                f"Its size in the open rows was {scale.gap(seen)}. To show that would take about {size}, and this "
                f"test had {claim.trials:,}.",
            )
    return "too small to tell", ""


def _standing(run: Run, said: Sequence[str]) -> list[str]:
    held = [
        _STATED_FIRST if check.name == "fresh" and not run.plan.design.sealed else check.message
        for check in holding_back(run.checks)
    ]
    answers = [
        f"Question {number}: {query.text} {query.answer.author} answered: {query.answer.text}"
        for number, query in enumerate(run.questions, 1)
        if query.answer
    ]
    if not held:
        return [f"Established. {run.checks[-1].message}", *answers]
    details = [" ".join(["Not established.", *(message for message in held if message not in said)]), *answers]
    if run.checks[-1].status != "failed":
        for query in establishment.open_questions(run):
            details += [f"Question {query.number}: {query.text}", TO_ANSWER + query.command]
            details.append("Any answer clears the question. If it is a fault, veto the finding instead.")
    return details
