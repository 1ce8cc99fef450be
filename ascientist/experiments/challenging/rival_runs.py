"""A rival's executions, each as a run that is never stored: the finding's frozen code, and the rival's cell."""

import re

from ascientist.records.plans.claim import AnyOf, Claim
from ascientist.records.plans.plan import Plan, Stage, StageName
from ascientist.records.plans.space import TuningBudget
from ascientist.records.runs.challenge import Rival, beats_a_baseline
from ascientist.records.runs.draw import Draw
from ascientist.records.runs.finding import ClaimResult
from ascientist.records.runs.run import RESEARCHER, Run
from ascientist.records.runs.versions import Cell, CodeVersion, PlanVersion

_REHEARSAL_TRIALS = 4
_TUNING_TRIES = 10  # where the plan tunes nothing itself
_EARLIEST_RULES = 5  # a rival is judged as its finding was, so that `verify` gets the same; of older findings, by these


class RivalRun(Run):
    frozen: Draw

    def draw(self, stage: StageName) -> Draw:
        return self.frozen


def baselines_of(run: Run) -> list[str]:
    """Lists the baselines of the supported claims, which a rival may replace."""
    beating = [claim for claim in run.claims if claim.verdict == "support" and beats_a_baseline(claim)]
    return list(dict.fromkeys(name for claim in beating for name in claim.baselines()))


def claims_at_stake(run: Run, rival: Rival) -> dict[int, ClaimResult]:
    """The supported claims that the rival bears on, by their numbers."""
    found = {}
    for number, claim in enumerate(run.claims, 1):
        replaced = beats_a_baseline(claim) and bool(set(claim.baselines()) & set(rival.replaces))
        if claim.verdict == "support" and claim.compared() and (replaced or rival.kind == "split"):
            found[number] = claim
    return found


def fits(run: Run, rival: Rival) -> bool:
    """Tells whether the run has a finding that the rival bears on, and the baselines that it replaces."""
    has_its_baselines = set(rival.replaces) <= set(baselines_of(run))
    has_its_design = rival.split is None or run.plan.design.kind == "prediction"
    return run.stage == "full" and has_its_baselines and has_its_design and bool(claims_at_stake(run, rival))


def treatments_of(run: Run, rival: Rival) -> list[str]:
    return list(dict.fromkeys(name for claim in claims_at_stake(run, rival).values() for name in claim.treatments()))


def rehearsal(run: Run, rival: Rival) -> RivalRun:
    """The first trials of the finding's own pilot. Its claims credit the rival, so that the audit examines that."""
    plan = _plan(run, rival)
    if rival.kind != "split":
        plan.claims = crediting_the_rival(run, rival)
    if rival.kind in ("budget", "ablation"):  # what lets the treatment outwork its baseline excuses no rival
        plan.work = plan.model_budget = "equal"
    if plan.design.split.by != "time":  # whose origins depend on their number
        pilot = plan.stages.pilot
        plan.stages.pilot = Stage(trials=min(pilot.count, _REHEARSAL_TRIALS), params=pilot.params)
    return _run(run, rival, plan, Draw(run.seed, run.spread_seeds))


def search(run: Run, rival: Rival) -> RivalRun:
    """The tuning of the rival alone. Where the plan tunes, it gets the same tries on the same trials."""
    tuned = rehearsal(run, rival)
    tuned.plan.tune = {rival.name: rival.tune}
    if run.plan.tune:
        tuned.plan.stages.pilot = run.plan.stages.pilot
    else:
        tuned.plan.tuning = TuningBudget(budget=_TUNING_TRIES)
    return tuned


def meeting(run: Run, rival: Rival, seed: int, trials: int) -> RivalRun:
    """The full stage on other seeds. The probes follow only where the statistics need what they see."""
    plan = _plan(run, rival)
    plan.stages.full = Stage(trials=trials or "all", params=plan.stages.full.params)
    probed = any(claim.resampled for claim in run.claims)
    return _run(run, rival, plan, Draw(seed, run.spread_seeds, run.seen_items, run.look, probed=probed))


def crediting_the_rival(run: Run, rival: Rival) -> list[Claim]:
    """For each claim and treatment at stake, the claim that the rival beats the treatment in the same settings."""
    claims = []
    for claim in claims_at_stake(run, rival).values():
        where = claim.where | ({claim.factor: claim.levels} if claim.factor else {})
        where = {factor: levels for factor, levels in where.items() if factor in run.plan.factors}
        keys = {"test": "difference", "metric": claim.metric, "treatment": rival.name, "where": where}
        claims += [Claim.model_validate({**keys, "baseline": name, "min_effect": 0}) for name in claim.treatments()]
    return claims


def _plan(run: Run, rival: Rival) -> Plan:
    plan = run.plan.model_copy(deep=True)
    plan.title = f"{run.id} against {rival.name}"
    plan.mechanisms = {}
    plan.claims = [_with_the_rival(plan.claims[number - 1], rival) for number in claims_at_stake(run, rival)]
    if rival.split:
        plan.design.split = rival.split
    if rival.kind != "split":
        # Described as its baseline is, since a challenger's words must excuse nothing.
        plan.conditions[rival.name] = plan.conditions[rival.replaces[0]]
        plan.allow[rival.name] = plan.allow.get(rival.replaces[0], {})
        if set(rival.replaces) & set(plan.uses_model):
            plan.uses_model.append(rival.name)
    names = [name for name in plan.conditions if any(name in claim.compared() for claim in plan.claims)]
    plan.conditions = {name: plan.conditions[name] for name in names}
    plan.tune = {name: spaces for name, spaces in plan.tune.items() if name in names}
    anew = re.findall(r"^def (\w+)", rival.code, re.MULTILINE)  # by a stricter split
    plan.command = {name: command for name, command in plan.command.items() if name in names and name not in anew}
    plan.metrics_file = {name: path for name, path in plan.metrics_file.items() if name in plan.command}
    plan.uses_model = [name for name in plan.uses_model if name in names]
    plan.allow = {name: allowed for name, allowed in plan.allow.items() if name in names and allowed}
    return plan


def _with_the_rival(claim: Claim, rival: Rival) -> Claim:
    """Of several baselines, those that it does not replace stay, so that the gains before and after are alike."""
    names = list(dict.fromkeys(rival.name if name in rival.replaces else name for name in claim.baselines()))
    baseline: str | list[str] | AnyOf = names if len(names) > 1 else "".join(names)
    if isinstance(claim.baseline, AnyOf) and len(names) > 1:
        baseline = claim.baseline.model_copy(update={"any_of": names})
    return claim.model_copy(update={"mechanism": None, "baseline": baseline})


def _run(run: Run, rival: Rival, plan: Plan, draw: Draw) -> RivalRun:
    cells = list(run.versions[-1].cells)
    if rival.code:
        cells.append(Cell(source=rival.code))
    if unused := [name for name in run.plan.conditions if name not in plan.conditions]:
        cells.append(Cell(source=f"from ascientist.lab.harness import set_aside\n\nset_aside(*{unused!r})"))
    tuned = dict(run.draw("full").tuned)
    if rival.kind != "split":  # it may call either side's code. The side that it is made from has the last word
        sides = [*treatments_of(run, rival), *reversed(rival.replaces)]
        if rival.kind == "ablation" or "lab.without(" in rival.code:
            sides.reverse()
        inherited = {name: value for side in sides for name, value in tuned.get(side, {}).items()}
        tuned[rival.name] = inherited | rival.tuned
    rules = max(run.draw("full").rules, _EARLIEST_RULES)
    return RivalRun(
        id=run.id,
        experiment=run.experiment,
        author=RESEARCHER,
        plans=[PlanVersion(plan=plan)],
        versions=[CodeVersion(cells=cells, files=run.files)],
        seed=run.seed,
        limits=run.limits,
        frozen=draw._replace(rules=rules, tuned={name: tuned[name] for name in plan.conditions if tuned.get(name)}),
    )
