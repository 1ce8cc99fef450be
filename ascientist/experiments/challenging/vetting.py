"""Whether a rival counts, from its rehearsal on the first trials of the finding's pilot.

A rival's kind is its author's word. Nothing here sees one that makes itself an easier task, or that reaches the
treatment's idea by other code.
"""

import csv
import io
import math
from dataclasses import dataclass

from ascientist.evidence.audit import audit
from ascientist.evidence.claims import judge_claims
from ascientist.experiments.challenging.rival_code import (
    calls_the_treatment,
    lacks_the_treatments_parts,
    switches_a_mechanism_off,
)
from ascientist.experiments.challenging.rival_runs import claims_at_stake, crediting_the_rival, treatments_of
from ascientist.records.plans.plan import Plan
from ascientist.records.runs.challenge import Rival
from ascientist.records.runs.finding import Closing, Flag, Results
from ascientist.records.runs.run import Run
from ascientist.text import joined

DISGUISE = "It is the treatment in disguise"
_TOLERANCE = 1e-6


@dataclass(frozen=True)
class PilotRows:
    """The rows of the finding's pilot and of a rehearsal, as their files have them."""

    plan: Plan
    stored: bytes
    rehearsed: bytes

    def pairs(self, stored: str, rehearsed: str, metric: str) -> list[tuple[float, float]]:
        """Gives the metric of two conditions, one from each file, in the trials that both have."""
        before, after = self._column(self.stored, stored, metric), self._column(self.rehearsed, rehearsed, metric)
        return [(before[trial], after[trial]) for trial in after if trial in before]

    def differ(self, stored: str, rehearsed: str) -> bool:
        repeatable = [name for name, metric in self.plan.metrics.items() if metric.repeatable]
        pairs = (pair for metric in repeatable for pair in self.pairs(stored, rehearsed, metric))
        return not all(math.isclose(*pair, rel_tol=_TOLERANCE, abs_tol=1e-12) for pair in pairs)

    def _column(self, content: bytes, condition: str, metric: str) -> dict[tuple[str, ...], float]:
        rows = csv.DictReader(io.StringIO(content.decode(), newline=""))
        keys = ("seed", *self.plan.factors)
        return {tuple(row[key] for key in keys): float(row[metric]) for row in rows if row["condition"] == condition}


def problem_in_its_code(run: Run, rival: Rival) -> str | None:
    if rival.kind != "split" and (treatment := calls_the_treatment(run, rival)):
        return f"{DISGUISE}: it calls {treatment}."
    return None


def problem_in_its_rehearsal(run: Run, rival: Rival, plan: Plan, results: Results, rows: PilotRows) -> str | None:
    """`plan` and `results` are the rehearsal's."""
    flags = audit(plan, judge_claims(plan, results), results)
    if rival.kind == "split":
        return _one_sided(run, plan, rows) or _blocked(run, rival, flags)
    for treatment in treatments_of(run, rival):
        if rows.differ(treatment, treatment):
            return f"With its code in the notebook, {treatment} no longer gives the values that it gave in the pilot."
    return _disguised(run, rival, results) or _blocked(run, rival, flags)


def is_indistinguishable(run: Run, rival: Rival, plan: Plan, results: Results) -> bool:
    """Tells whether it gave a treatment's very values in its meeting, and may be that treatment in other words.

    It is not, where nothing has shown that the idea matters and it has none of the treatment's own parts.
    """
    attributed = any(check.name == "attributed" and check.status == "passed" for check in run.checks)
    if rival.kind == "split" or (not attributed and lacks_the_treatments_parts(run, rival)):
        return False
    reversed_plan = plan.model_copy(update={"claims": crediting_the_rival(run, rival)})
    flags = audit(reversed_plan, judge_claims(reversed_plan, results), results)
    return any(flag.check == "same_conditions" and flag.severity == "block" for flag in flags)


def remark_on(run: Run, rival: Rival, rows: PilotRows) -> str:
    """Says so where the rival is a baseline as it stood."""
    metric = next(iter(claims_at_stake(run, rival).values())).metric
    for baseline in rival.replaces if rows.stored and run.plan.metrics[metric].repeatable else ():
        if not rows.differ(baseline, rival.name):
            return f"On the pilot's first trials it gave the same values as {baseline}."
    return ""


def _disguised(run: Run, rival: Rival, results: Results) -> str | None:
    probes, closing = results.closing.probes, run.attempts[-1].closing
    # Sides that differ in their tuned values alone share their code, and so may a rival.
    shared_before = closing and closing.probes and any(seen.kind == "twin" for seen in closing.probes.observations)
    for seen in probes.observations if probes and not shared_before else ():
        if seen.kind == "twin" and seen.condition == rival.name:
            return f"{DISGUISE}: {seen.evidence}. If the sides differ only in their budget, the gain is the budget's."
    for treatment in treatments_of(run, rival):
        as_the_baseline_did = closing and any(_runs_commands_of(closing, name, treatment) for name in rival.replaces)
        if _runs_commands_of(results.closing, rival.name, treatment) and not as_the_baseline_did:
            return f"{DISGUISE}: it runs the very command and edits of {treatment}."
    if closing is None or switches_a_mechanism_off(rival):
        return None
    calls, own_calls = closing.mechanism_calls, results.closing.mechanism_calls.get(rival.name, {})
    for claim in claims_at_stake(run, rival).values():
        for treatment in claim.treatments():
            of_baselines = {name for baseline in claim.baselines() for name in calls.get(baseline, {})}
            idea = ({claim.mechanism} if claim.mechanism else set(calls.get(treatment, {}))) - of_baselines
            if idea and idea <= own_calls.keys():
                return f"{DISGUISE}: it calls {joined(sorted(idea))}, the idea that is claimed."
    return None


def _runs_commands_of(closing: Closing, condition: str, other: str) -> bool:
    observations = closing.probes.observations if closing.probes else ()
    return any((seen.kind, seen.condition, seen.metric) == ("same_command", condition, other) for seen in observations)


def _one_sided(run: Run, plan: Plan, rows: PilotRows) -> str | None:
    if not any(metric.repeatable for metric in plan.metrics.values()):
        return None
    changed = [name for name in plan.conditions if rows.differ(name, name)]
    if not changed:
        return "It changes no value of any condition, so it is no other split."
    for name in plan.conditions:
        # One that scores the same on every split, as a constant predictor may, cannot show the change.
        varies = any(len(set(rows.pairs(name, name, metric))) > 1 for metric in plan.metrics)
        if name not in changed and varies:
            return f"It changes {joined(changed)} and leaves {name} as it was, but a split is for all sides alike."
    return None


def _blocked(run: Run, rival: Rival, flags: list[Flag]) -> str | None:
    """A search costs work that its baseline never had, so only some kinds of rival are held to the treatment's."""
    grave = {"scored_differently"} | ({"unequal_work"} if rival.kind in ("budget", "ablation") else set())
    known = {flag.check for flag in run.flags if flag.severity == "block" or flag.check == "scored_differently"}
    for flag in flags:
        if flag.check in known or flag.check in ("same_conditions", "fixed_data"):
            continue
        if flag.severity == "block" or (flag.severity == "warn" and flag.check in grave):
            return f"It does not pass the audit. {flag.message}"
    return None
