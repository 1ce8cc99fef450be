"""Corrections for asking several questions: Holm's within a plan, Benjamini and Hochberg's across a study."""

from collections.abc import Sequence

import numpy as np

from ascientist.records.findings.history import discovery_p
from ascientist.records.findings.meta import StudyFinding
from ascientist.records.runs.run import Run


def holm(p_values: Sequence[float]) -> list[float]:
    """Holm's adjusted p-values, in the order given."""
    adjusted, highest = [1.0] * len(p_values), 0.0
    for rank, index in enumerate(sorted(range(len(p_values)), key=p_values.__getitem__)):
        highest = max(highest, min(1.0, (len(p_values) - rank) * p_values[index]))
        adjusted[index] = highest
    return adjusted


def benjamini_hochberg(p_values: Sequence[float]) -> list[float]:
    """The q-values, in the order given."""
    values = np.array(p_values, dtype=float)
    order = values.argsort(kind="stable")
    scaled = values[order] * len(values) / np.arange(1, len(values) + 1)
    adjusted = np.empty(len(values))
    adjusted[order] = np.minimum.accumulate(scaled[::-1])[::-1].clip(max=1.0)
    return list(adjusted.tolist())


def study_findings(runs: Sequence[Run]) -> list[StudyFinding]:
    """Every full stage that tested a claim, with the least false-discovery rate at which it is a discovery."""
    tried = [(run, p) for run in runs if (p := discovery_p(run)) is not None]
    q_values = benjamini_hochberg([p for _, p in tried])
    return [
        StudyFinding(
            run=run.id,
            experiment=run.experiment,
            title=run.plan.title,
            outcome=run.standing("full"),
            confirmed=run.confirmed,
            established=run.established,
            checks=run.checks,
            p=p,
            q=q,
        )
        for (run, p), q in zip(tried, q_values, strict=True)
    ]
