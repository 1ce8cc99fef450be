"""What several runs of one plan answer together, in words."""

from ascientist.records.findings.meta import Meta, Pooled
from ascientist.records.plans.claim import Claim
from ascientist.records.plans.plan import Plan
from ascientist.records.runs.answer import MOST_CLAIMS, Answer
from ascientist.records.runs.claim_answers import scale_of, sentence
from ascientist.records.runs.finding import Verdict
from ascientist.text import count, joined

_SAID: dict[Verdict, str] = {"support": "yes", "reject": "no", "inconclusive": "neither"}


def answer_across_runs(plan: Plan, meta: Meta) -> Answer:
    if not plan.claims or not meta.verdicts:
        return Answer("There is no yes or no.", [], "No run tested a claim.")
    evidence = []
    if len(plan.claims) <= MOST_CLAIMS:
        for number, (claim, synthesis) in enumerate(zip(plan.claims, meta.claims, strict=False), 1):
            if synthesis.pooled:
                which = f" for claim {number}" if len(plan.claims) > 1 else ""
                evidence.append(_pooled(plan, claim, synthesis.pooled, which))
    return Answer(_lead(meta), evidence, "")


def _lead(meta: Meta) -> str:
    times = {word: meta.verdicts[verdict] for verdict, word in _SAID.items() if meta.verdicts.get(verdict)}
    if times.keys() == {"neither"}:
        return "No run settles it."
    if len(times) == 1:
        ((word, runs),) = times.items()
        if runs == 1:
            return f"The one run with a result says {word}."
        return f"{'Both' if runs == 2 else f'All {runs}'} runs with a result say {word}."
    tally = joined([f"{runs} {'says' if runs == 1 else 'say'} {word}" for word, runs in times.items()])
    return f"The runs {'disagree' if {'yes', 'no'} <= times.keys() else 'do not all settle it'}: {tally}."


def _pooled(plan: Plan, claim: Claim, pooled: Pooled, which: str) -> str:
    scale, kind = scale_of(plan, claim), claim.kind
    over = f"pooled over {count(pooled.runs, 'run')}{which}"
    return f"{sentence(f'{over}, {kind.found(pooled.estimate, [], scale)}')} {sentence(kind.span(*pooled.ci, scale))}"
