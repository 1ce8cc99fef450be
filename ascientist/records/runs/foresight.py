"""What a run's pilot showed, once the run has gone on to its full stage."""

from ascientist.records.plans.plan import StageName
from ascientist.records.runs import power_words
from ascientist.records.runs.design_words import seals
from ascientist.records.runs.finding import ClaimResult, Finding, Flag, has_fallen
from ascientist.records.runs.run import Run
from ascientist.records.runs.stage_result import StageResult


def has_sealed_result(run: Run) -> bool:
    """Whether its stage is one on sealed data, whose result must not choose what is tried on those data next."""
    return run.stage == "full" and seals(run.plan)


def open_finding(run: Run) -> tuple[Finding, StageName]:
    """What the run found without sealed data, and at which stage."""
    if not has_sealed_result(run):
        return run.finding, run.stage
    pilot = _last_pilot(run)
    if pilot is None:
        return Finding(), "pilot"
    flags = pilot.flags + [flag for flag in run.remarked_flags() if flag.check != "rival"]
    if has_fallen(run.flags):  # a rival's own flag has figures from the sealed rows
        flags.append(Flag(check="rival", severity="block", message="It fell to a rival."))
    return Finding.of(pilot.verdict, pilot.claims, flags, "pilot"), "pilot"


def foreseen_power(run: Run, claim: ClaimResult) -> str:
    """Says what chance the last pilot gave this claim of the full stage. It is empty where there is none to give."""
    pilot = _last_pilot(run)
    if run.stage != "full" or pilot is None:
        return ""
    power = next((each.power for each in pilot.claims if each.statement() == claim.statement()), None)
    return power_words.hindsight(power, claim) if power else ""


def power_of(run: Run, claim: ClaimResult) -> str:
    """Says whether the full stage is large enough for the claim, or was."""
    return power_words.advice(claim) or foreseen_power(run, claim)


def _last_pilot(run: Run) -> StageResult | None:
    return next((result for result in reversed(run.results) if result.stage == "pilot"), None)
