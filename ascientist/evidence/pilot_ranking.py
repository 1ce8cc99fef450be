"""Which pilots deserve a full stage, and what has come of an idea's runs."""

from collections.abc import Sequence

from ascientist.records.runs.headline import by_hypothesis, is_mixed
from ascientist.records.runs.run import Run
from ascientist.records.work.campaign import Fate


def most_promising(pilots: Sequence[Run]) -> list[Run]:
    """The best first, without those that failed, are blocked, were rejected or claim nothing.

    A plan stands while one of its hypotheses has no rejected claim, and is as strong as its weakest claim. A model's
    opinion only orders pilots of the same verdict.
    """

    def rank(run: Run) -> tuple[bool, bool, bool, float]:
        doubted = bool(run.opinion and run.opinion.faithfulness == "errors")
        dull = not (run.opinion and run.opinion.interesting)
        weakest = max(claim.p / 2 if claim.estimate > 0 else 1 - claim.p / 2 for claim in run.claims)
        return run.verdict != "support", doubted, dull, weakest

    sound = [run for run in pilots if run.status == "completed" and not run.blocked]
    return sorted((run for run in sound if _stands(run)), key=rank)


def fate(runs: Sequence[Run]) -> Fate:
    """The first run decides. The others are independent builds, which dispute it unless 4 in 5 are confirmed."""
    first = runs[0]
    if first.status != "completed":
        return "failed" if first.status == "failed" else "unfinished"
    if first.blocked:
        return "blocked"
    if first.confirmed:
        ended = [run for run in runs if run.status == "completed" and (run.stage == "full" or run.blocked)]
        return "confirmed" if 5 * sum(run.confirmed for run in ended) >= 4 * len(ended) else "disputed"
    if first.stage == "full" and is_mixed(first.claims):
        return "mixed"
    if first.verdict == "reject" and not _stands(first) and not is_mixed(first.claims):
        return "refuted"
    return "inconclusive" if first.stage == "full" else "pilot only"


def _stands(run: Run) -> bool:
    hypotheses = by_hypothesis(run.claims).values()
    return any(all(claim.verdict != "reject" for _, claim in numbered) for numbered in hypotheses)
