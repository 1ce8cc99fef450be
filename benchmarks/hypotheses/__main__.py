"""Counts the hypotheses of ARC-Bench's odd ML topics that a plan of version 2 states. It runs no experiment.

python -m benchmarks.hypotheses

Each topic's plan lies beside this file. A hypothesis has claims whose words start with its id, or else a line in
`limits` that says why not. A model wrote the plans, and judged which are faithful: the labels are model-labelled.
"""

from pathlib import Path

from ascientist.experiments.planning.plan_file import read_plan

HYPOTHESES = ("H1", "H2", "H3")


def judgements() -> dict[str, str | None]:
    """For each hypothesis, why it is not stated, or None where it is."""
    found: dict[str, str | None] = {}
    for path in sorted(Path(__file__).parent.glob("*.yaml")):
        plan = read_plan(path)
        claimed = {claim.hypothesis.partition(": ")[0] for claim in plan.claims}
        reasons = dict(limit.split(": ", 1) for limit in plan.limits)
        if sorted([*claimed, *reasons]) != list(HYPOTHESES):
            raise ValueError(f"{path.name} must give each hypothesis either claims or a line in limits.")
        found |= {f"{path.stem} {name}": reasons.get(name) for name in HYPOTHESES}
    return found


if __name__ == "__main__":
    judged = judgements()
    for name, reason in judged.items():
        if reason:
            print(f"{name} is not stated. {reason}")
    print(f"{list(judged.values()).count(None)} of {len(judged)} hypotheses are stated.")
