"""What the researchers have said and the runs have found, as the ideator is told it."""

from collections.abc import Sequence
from dataclasses import dataclass

from ascientist.records.ideas.idea import Idea
from ascientist.records.runs.foresight import has_sealed_result, open_finding
from ascientist.records.runs.run import Run
from ascientist.text import one_line

SHOWN = 10  # of each kind
_MOST_CLAIMS = 8


@dataclass
class Feedback:
    liked: list[Idea]
    disliked: list[Idea]
    remarked: list[Idea]  # with a comment, and no opinion either way
    findings: dict[str, str]  # by the idea's id, or the run's where it tested none; the latest last

    @classmethod
    def of(cls, ideas: Sequence[Idea], runs: Sequence[tuple[Run, str | None]]) -> "Feedback":
        """`runs` has each run with the id of its idea."""
        said = [idea for idea in reversed(ideas) if idea.opinion or idea.comments]
        said.sort(key=lambda idea: (-abs(idea.opinion), not idea.comments))
        ended = sorted((pair for pair in runs if pair[0].status in ("completed", "failed")), key=_precedence)
        return cls(
            liked=[idea for idea in said if idea.opinion > 0][:SHOWN],
            disliked=[idea for idea in said if idea.opinion < 0][:SHOWN],
            remarked=[idea for idea in said if not idea.opinion][:SHOWN],
            findings={idea or run.id: finding(run) for run, idea in ended},
        )

    @property
    def latest_findings(self) -> list[str]:
        return list(self.findings.values())[-SHOWN:]


def finding(run: Run) -> str:
    """In one line: what was asked, and what came of it.

    Of a full stage on sealed data it gives the pilot's result. An idea that was fitted to the luck of those rows would
    pass on them more often than any count of looks allows for.
    """
    if run.status != "completed":
        reason = "" if has_sealed_result(run) else (run.reason or "")[:300]
        return one_line(f"{run.plan.hypothesis} No result: the run {run.outcome()}. {reason}")
    found, stage = open_finding(run)
    claims = [f"{claim.statement()}: {claim.verdict} ({claim.figures()})." for claim in found.claims[:_MOST_CLAIMS]]
    flags = [f"Audit: {flag.message}" for flag in found.flags if flag.severity != "note"]
    withheld = ["Its result on the sealed data is withheld."] if has_sealed_result(run) else []
    return one_line(
        " ".join([run.plan.hypothesis, f"Verdict: {found.standing(stage)}.", *claims, *flags[:3], *withheld])
    )


def _precedence(pair: tuple[Run, str | None]) -> tuple[bool, bool]:
    """Sorts an idea's runs: a full result speaks for it before a pilot's, and that before a failure."""
    run, _ = pair
    return run.status == "completed", run.stage == "full"
