"""A run's result and spending, as the views of runs and of findings both show them."""

from dataclasses import asdict

from ascientist.lab.factors import in_words
from ascientist.records.findings.plots import estimate_title
from ascientist.records.runs import check_words, design_words, headline
from ascientist.records.runs.answer import answer_in_parts, question
from ascientist.records.runs.claim_remarks import interval_text
from ascientist.records.runs.finding import ClaimResult, has_fallen
from ascientist.records.runs.foresight import power_of
from ascientist.records.runs.run import Run
from ascientist.records.work.call import Usage
from ascientist.study import StudyCore
from ascientist.text import number
from ascientist.ui.pictures import picture
from ascientist.ui.view import Page

_MOST_PARTS = 40


def badge(run: Run) -> Page:
    """A run's state in a word or two, and the tone that colours it."""
    if run.status != "completed":
        return {"text": run.status, "tone": {"running": "busy", "failed": "bad"}.get(run.status, "warn")}
    if any(flag.check == "veto" for flag in run.flags):
        return {"text": "vetoed", "tone": "bad"}
    if run.blocked:
        return {"text": "fell to a rival" if has_fallen(run.flags) else "blocked", "tone": "bad"}
    if run.stage != "full":
        return {"text": "awaits approval", "tone": "warn"}
    if run.confirmed:
        return {"text": "established" if run.established else "confirmed", "tone": "good"}
    if headline.is_mixed(run.claims):
        return {"text": "mixed", "tone": "plain"}
    return {"text": {None: "exploratory", "reject": "rejected"}.get(run.verdict, run.verdict), "tone": "plain"}


def claims(run: Run) -> list[Page]:
    return [
        {
            **claim.model_dump(mode="json", include={"estimate", "ci", "verdict", "method"}),
            "least": claim.min_effect,
            "scale": estimate_title(claim),
            "statement": claim.statement(),
            "figures": claim.figures(),
            "remarks": claim.remarks(),
            "shown": number(claim.estimate),
            "interval": claim.interval(),
        }
        for claim in run.claims
    ]


def _details(run: Run, claim: ClaimResult) -> Page:
    """What is shown of a claim only while its run is in view."""
    parts = [
        {
            **part.model_dump(mode="json", include={"estimate", "ci", "verdict"}),
            "setting": in_words(part.setting),
            "figures": f"{number(part.estimate)} ({interval_text(part.ci)}) {part.pair}".rstrip(),
            "shown": number(part.estimate),
            "interval": f"{interval_text(part.ci)} {part.pair}".rstrip(),
        }
        for part in claim.parts[:_MOST_PARTS]
    ]
    return {
        "hypothesis": claim.hypothesis,
        "labels": {"zero": _zero(claim), "least": f"least effect, {claim.min_effect:g}"},
        "power": power_of(run, claim),
        "remarks": headline.own_remarks(claim, run.claims),
        "parts": parts,
        "tally": headline.parts_tally(claim),
        "more_parts": len(claim.parts) - len(parts),
    }


def _zero(claim: ClaimResult) -> str:
    """What an estimate of zero means."""
    if claim.kind.asserts_sameness:
        return "at the margin"
    return "at the threshold" if claim.test == "threshold" else "no effect"


def result(run: Run) -> Page:
    lead, evidence, caution = answer_in_parts(run.plan, run.finding, run.stage)
    opinion = [f"{run.opinion.summary()}: {run.opinion.reason}"] if run.opinion else []
    is_a_finding = run.stage == "full" and bool(run.checks)
    return {
        "outcome": run.outcome(),
        "answer": {"question": question(run.plan), "lead": lead, "rest": " ".join([*evidence, caution]).strip()},
        "headline": headline.headline(run.finding, run.stage),
        "establishment": check_words.establishment(run.confirmed, run.checks) if is_a_finding else None,
        "claims": [row | _details(run, claim) for row, claim in zip(claims(run), run.claims, strict=True)],
        "remarks": headline.shared_remarks(run.claims),
        "flags": [flag.model_dump(include={"severity", "message"}) for flag in run.flags],
        "notes": [*design_words.scope_of(run), *run.remarks(), *run.call_remarks(), *opinion],
        "by_setting": {"id": run.id, "key": f"{run.id} {len(run.results)}"} if run.plan.version > 1 else None,
        "caveats": run.caveats,
        "deviations": run.deviations,
    }


def by_setting(study: StudyCore, id: str) -> list[Page]:
    """Each metric's tables and figure. They are read from the run's trials, so only when someone asks."""
    pages = []
    for exhibit in study._by_setting(id):
        page: Page = {
            "heading": exhibit.heading,
            "sentences": exhibit.sentences,
            "tables": list(map(asdict, exhibit.tables)),
        }
        if drawing := exhibit.drawing:
            page["picture"] = picture(drawing.svg, drawing.about)
        pages.append(page)
    return pages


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
