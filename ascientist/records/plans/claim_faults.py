"""Where a claim does not fit its plan."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from ascientist.errors import suggest
from ascientist.records.base import Location
from ascientist.records.plans.claim import Claim

if TYPE_CHECKING:
    from ascientist.records.plans.plan import Plan


def claim_faults(claim: Claim, plan: "Plan") -> Iterator[tuple[Location, str]]:
    conditions = {"treatment": claim.treatments(), "baseline": claim.baselines()} if claim.compared() else {}
    conditions |= {"condition": [claim.condition], "conditions": claim.conditions}
    for kind, known, named in (
        ("condition", list(plan.conditions), conditions),
        ("metric", list(plan.metrics), {"metric": [claim.metric], "x": [claim.x], "y": [claim.y]}),
        ("mechanism", list(plan.mechanisms), {"mechanism": [claim.mechanism or ""]}),
    ):
        for key, names in named.items():
            for name in names:
                if name and name not in known:
                    yield (key,), f'the claim names the {kind} "{name}"; {suggest(name, known)}'
    for reason in claim.impossibilities():
        yield (), reason
