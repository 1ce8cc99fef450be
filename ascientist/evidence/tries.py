"""Every attempt at one question, so that a second try is never hidden."""

from collections.abc import Sequence
from dataclasses import dataclass

from ascientist.records.run import Run

_PARTS = {"stages": "the trials or parameters", "uses_model": "the use of a model", "model_budget": "the model budget"}


@dataclass
class Try:
    run: Run
    version: int
    changed: list[str]  # against the run before it, where the version is a new one
    results_seen: bool  # whether an earlier run had given results


def tries(runs: Sequence[Run]) -> list[Try]:
    """In the order given. Runs of the same plan and the same given code are one version."""
    found: list[Try] = []
    for run in runs:
        same = next((earlier for earlier in found if not changes(earlier.run, run)), None)
        version = same.version if same else max((earlier.version for earlier in found), default=0) + 1
        changed = changes(found[-1].run, run) if found and not same else []
        found.append(Try(run, version, changed, any(earlier.run.passed for earlier in found)))
    return found


def changes(before: Run, after: Run) -> list[str]:
    changed = [_PARTS.get(key, f"the {key}") for key, value in after.plan if value != getattr(before.plan, key)]
    given = [None if run.built else run.versions[0].cells for run in (before, after)]
    return changed + ["the code"] * (given[0] != given[1] or before.codeblocks != after.codeblocks)
