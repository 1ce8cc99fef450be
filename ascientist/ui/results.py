"""A run's result and spending, as the views of runs and of findings both show them."""

from ascientist.records.runs.run import Run
from ascientist.records.work.call import Usage
from ascientist.text import number
from ascientist.ui.view import Page


def badge(run: Run) -> Page:
    """A run's state in a word or two, and the tone that colours it."""
    if run.status != "completed":
        return {"text": run.status, "tone": {"running": "busy", "failed": "bad"}.get(run.status, "warn")}
    if run.blocked:
        return {"text": "vetoed" if any(flag.check == "veto" for flag in run.flags) else "blocked", "tone": "bad"}
    if run.stage != "full":
        return {"text": "awaits approval", "tone": "warn"}
    if run.confirmed:
        return {"text": "confirmed", "tone": "good"}
    return {"text": {None: "exploratory", "reject": "rejected"}.get(run.verdict, run.verdict), "tone": "plain"}


def claims(run: Run) -> list[Page]:
    return [
        {
            **claim.model_dump(mode="json", include={"estimate", "ci", "verdict", "method"}),
            "least": claim.min_effect,
            "scale": f"{claim.quantity()} {claim.metric}",
            "statement": claim.statement(),
            "figures": claim.figures(),
            "power": claim.power.sentence() if claim.power else None,
            "shown": number(claim.estimate),
            "interval": claim.interval(),
        }
        for claim in run.claims
    ]


def result(run: Run) -> Page:
    opinion = [f"{run.opinion.summary()}: {run.opinion.reason}"] if run.opinion else []
    return {
        "outcome": run.outcome(),
        "claims": claims(run),
        "flags": [flag.model_dump(include={"severity", "message"}) for flag in run.flags],
        "notes": [*run.remarks(), *run.call_remarks(), *opinion],
        "caveats": run.caveats,
        "deviations": run.deviations,
    }


def dollars(amount: float) -> str:
    decimals = 3 if 0 < amount < 0.1 else 2
    return f"${amount:,.{decimals}f}"


def spending(usage: Usage, limit_usd: float, limit_tokens: int) -> Page:
    """What was spent, against the limit that holds: tokens where the model has no known price."""
    if usage.unpriced_tokens:
        priced = f"{dollars(usage.priced_usd)} and " if usage.priced_usd else ""
        text = f"{priced}{usage.unpriced_tokens:,} of {limit_tokens:,} tokens"
        return {"text": text, "value": usage.unpriced_tokens, "max": limit_tokens}
    return {"text": f"{dollars(usage.priced_usd)} of ${limit_usd:g}", "value": usage.priced_usd, "max": limit_usd}
