"""The versions of a run's plan and code. Each is written once and never changed."""

from collections.abc import Mapping
from typing import Literal

from pydantic import Field

from ascientist.lab.factors import level_text
from ascientist.records.base import FrozenRecord, Record
from ascientist.records.plans.plan import STAGE_WORDS, STAGES, Plan, Stage

# The keys of a plan that say what the code is to do. A change to any other leaves the code as it is.
_KEYS_FOR_THE_BUILDER = ("unit", "method", "design", "conditions", "mechanisms", "uses_model", "codeblocks", "packages")
_KEY_WORDS = {
    "stages": "the trials or parameters",
    "over": "the factors",
    "command": "the commands",
    "metrics_file": "the file of metrics",
    "repository": "the repository's settings",
    "allow": "what is allowed",
    "tune": "what is tuned",
    "tuning": "the budget for tuning",
    "work": "whether the work is equal",
    "uses_model": "the use of a model",
    "model_budget": "the model budget",
}


class Cell(Record):
    source: str
    kind: Literal["code", "markdown"] = "code"


class CodeVersion(FrozenRecord):
    """The code after one iteration, and why it changed."""

    cells: list[Cell]
    files: dict[str, str] | None = Field(default=None, description="path: text; None if they are as before")
    reason: str = ""
    parent: int | None = Field(default=None, description="the iteration that it patches, if not the one before")


class PlanVersion(FrozenRecord):
    """A run's first plan, or a revision of it."""

    plan: Plan
    reason: str = Field(default="", description="why ascientist revised it; empty for the researcher's own edit")
    results_seen: bool = Field(default=False, description="whether the run had a pilot's result by then")
    iterations_before: int = 0
    build_seconds_before: float = 0.0


def changed_keys(before: Plan, after: Plan) -> list[str]:
    return [key for key, value in after if value != getattr(before, key)]


def changed_parts(before: Plan, after: Plan) -> list[str]:
    """The keys that differ, in words."""
    return [_KEY_WORDS.get(key, f"the {key}") for key in changed_keys(before, after)]


def needs_other_code(before: Plan, after: Plan) -> bool:
    if before.metrics.keys() != after.metrics.keys() or before.over != after.over:
        return True
    if any(before.stage(stage).params.keys() != after.stage(stage).params.keys() for stage in STAGES):
        return True
    if _tuned_names(before) != _tuned_names(after):
        return True
    # A patched condition has its own copy of the command that its baseline runs.
    if (before.command, before.metrics_file, _editable(before)) != (
        after.command,
        after.metrics_file,
        _editable(after),
    ):
        return True
    return any(key in _KEYS_FOR_THE_BUILDER for key in changed_keys(before, after))


def _editable(plan: Plan) -> set[str]:
    return set(plan.repository.edit if plan.repository else ())


def _tuned_names(plan: Plan) -> set[tuple[str, str, str]]:
    """Each tuned parameter, with each choice that is no number, since the code must know what it stands for."""
    names = set()
    for condition, spaces in plan.tune.items():
        for name, space in spaces.items():
            words = [""] if space.numbers else map(level_text, space.values)
            names |= {(condition, name, word) for word in words}
    return names


def keeps_the_pilot(before: Plan, after: Plan) -> bool:
    """Whether the pilot of one plan is also a pilot of the other: only prose and the full stage's trials differ."""
    if not set(changed_keys(before, after)) <= {"title", "hypothesis", "limits", "stages"}:
        return False
    same_pilots = before.stages.mini_pilot == after.stages.mini_pilot and before.stages.pilot == after.stages.pilot
    return same_pilots and before.stages.full.params == after.stages.full.params


def describe_revision(before: Plan, after: Plan) -> list[str]:
    """A phrase for each change. Claims and numbers of trials are given as they were and as they are."""
    phrases = []
    for key in changed_keys(before, after):
        if key == "claims":
            phrases.append(f"the claims changed from {_claims(before)} to {_claims(after)}")
        elif key == "conditions" and before.conditions.keys() != after.conditions.keys():
            phrases.append(
                f"the conditions changed from {', '.join(before.conditions)} to {', '.join(after.conditions)}"
            )
        elif key == "stages":
            phrases += _stage_changes(before, after)
        else:
            phrases.append(f"{_KEY_WORDS.get(key, f'the {key}')} changed")
    return phrases


def _claims(plan: Plan) -> str:
    return " and ".join(f'"{claim.statement()}"' for claim in plan.claims) or "none"


def _stage_changes(before: Plan, after: Plan) -> list[str]:
    phrases = []
    for name in STAGES:
        old, new = before.stage(name), after.stage(name)
        if old.trials != new.trials:
            phrases.append(f"the {STAGE_WORDS[name]} went from {_trials(old)} to {_trials(new)} trials")
    names = [
        name for stage in STAGES for name in _changed_params(before.stage(stage).params, after.stage(stage).params)
    ]
    if names:
        phrases.append(f"the value of {', '.join(dict.fromkeys(names))} changed")
    return phrases


def _trials(stage: Stage) -> str:
    return f"{stage.count:,}" if stage.count else "all"


def _changed_params(old: Mapping[str, object], new: Mapping[str, object]) -> list[str]:
    return [name for name in {**old, **new} if name not in old or name not in new or old[name] != new[name]]
