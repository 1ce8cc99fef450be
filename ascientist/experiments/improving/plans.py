"""The plans of a search: that of its races, and the experiment in which the result meets the original."""

import math
from collections.abc import Sequence
from typing import Any

from pydantic import ValidationError

from ascientist.errors import InputError, suggest
from ascientist.evidence.racing import MOST_PAIRS
from ascientist.experiments.improving.guarding.editable import file_patterns
from ascientist.experiments.improving.versions import Versions, changed_paths, edits_between, lines_of
from ascientist.experiments.planning.plan_file import plan_faults
from ascientist.lab.designs.scores import PREDICTION_SCORES, score_name
from ascientist.lab.edits import Edit
from ascientist.records.improving.search import Change, Goal, Search
from ascientist.records.plans.plan import Plan
from ascientist.records.runs.versions import Cell
from ascientist.text import count, markdown, one_line

ORIGINAL, IMPROVED = "original", "improved"
FEWEST_TRIALS, _MOST_TRIALS = 12, 80
_SEEDS_ON_SEALED_ROWS = 10
PILOT_TRIALS = {"mini_pilot": 1, "pilot": 3}
_STRENGTH = 1.96 + 1.645  # for a power of 95%
_MOST_NAMED_FILES = 30


def without(change: Change) -> str:
    return f"without_change_{change.number}"


def up_to(search: Search, changes: int) -> str:
    """The condition that has so many of the result's changes, from the first."""
    if changes in (0, len(search.best)):
        return IMPROVED if changes else ORIGINAL
    return f"up_to_change_{search.best[changes - 1]}"


def taken_out(search: Search) -> list[Change]:
    """The changes whose gain the final run measures against the result without them."""
    return [change for change in search.best_changes() if not change.needed] if len(search.best) > 1 else []


def race_plan(goal: Goal, timeout: float) -> Plan:
    """The guard has said what may be edited, so this plan allows all. Raises InputError for a goal that makes none."""
    values = _shared(goal, repeatable=True)
    values["repository"] |= {"edit": ["*"], "timeout": timeout}
    stages = {"mini_pilot": {"trials": 1}, "pilot": {"trials": MOST_PAIRS}, "full": {"trials": _SEEDS_ON_SEALED_ROWS}}
    try:
        plan = Plan.model_validate({**values, "title": "A race", "hypothesis": "It helps.", "stages": stages})
        faults = list(plan.contradictions())
    except ValidationError as error:
        faults = plan_faults(error)
    if faults:
        raise InputError(f"The search cannot be made as it is given: {faults[0][1]}")
    return plan


def final_plan(search: Search, versions: Versions, steps: Sequence[int], trials: int, timeout: float) -> Plan:
    """It has one claim, so that the gains of single changes cost it no power. `steps` are numbers for `up_to`."""
    goal, changes = search.goal, search.best_changes()
    assert search.original
    values = _shared(goal, search.original.repeatable)
    editable = search.editable if len(search.editable) <= _MOST_NAMED_FILES else file_patterns(goal) or ["*"]
    changed = changed_paths(versions.original, versions.texts(search.best))
    values["repository"] |= {"edit": list(dict.fromkeys([*editable, *changed])), "timeout": timeout}
    values["conditions"][IMPROVED] = f"the code with {count(len(changes), 'change')}: {_names(changes)}"
    values["conditions"] |= {without(change): f"the same without {change.name}" for change in taken_out(search)}
    values["conditions"] |= {up_to(search, step): f"the changes up to {changes[step - 1].name}" for step in steps}
    claim = {"test": "difference", "metric": goal.metric, "treatment": IMPROVED, "baseline": ORIGINAL, "min_effect": 0}
    return Plan.model_validate(
        values
        | {
            "title": f"Do the changes of {search.id} improve {goal.name}?",
            "hypothesis": (
                f"With these changes, whatever they are, the code has a {'lower' if goal.lower else 'higher'} "
                f"{goal.metric} than it had as it stood."
            ),
            "method": _method(search),
            "claims": [claim],
            "stages": {name: {"trials": number} for name, number in (PILOT_TRIALS | {"full": trials}).items()},
            "limits": list(filter(None, [search.doubt, *search.notices])),
        }
    )


def final_cells(search: Search, versions: Versions, steps: Sequence[int]) -> list[Cell]:
    goal, best = search.goal, search.best
    call = "lab.command(COMMAND, trial, edits={})"
    cells = [Cell(source=f"from ascientist import lab\n\nCOMMAND = {goal.command!r}")]
    if goal.metrics_file:
        call = "lab.command(COMMAND, trial, edits={}, metrics_file=METRICS_FILE)"
        cells[0].source += f"\nMETRICS_FILE = {goal.metrics_file!r}"
    for place, change in enumerate(search.best_changes()):
        edits = edits_between(versions.texts(best[:place]), versions.texts(best[: place + 1]))
        prose = f"Change {change.number}: {markdown(change.name).rstrip('.')}. {markdown(change.reason)}"
        for number in change.replaces:
            prose += f" It holds what is left of change {number}: {markdown(search.change(number).name).rstrip('.')}."
        cells += [Cell(source=prose.strip(), kind="markdown"), Cell(source=_listed(f"CHANGE_{change.number}", edits))]
    all_changes = " + ".join(f"CHANGE_{number}" for number in best)
    cells.append(Cell(source=f"@lab.condition\ndef {IMPROVED}(trial):\n    return {call.format(all_changes)}"))
    for step in steps:
        first = " + ".join(f"CHANGE_{number}" for number in best[:step])
        cells.append(Cell(source=f"@lab.condition\ndef {up_to(search, step)}(trial):\n    return {call.format(first)}"))
    for change in taken_out(search):
        others = [number for number in best if number != change.number]
        undo = _listed(f"UNDO_{change.number}", edits_between(versions.texts(best), versions.texts(others)))
        edits_named = f"{all_changes} + UNDO_{change.number}"
        condition = f"@lab.condition\ndef {without(change)}(trial):\n    return {call.format(edits_named)}"
        cells.append(Cell(source=f"{undo}\n\n\n{condition}"))
    return cells


def final_trials(search: Search) -> int:
    """Enough for a gain a little smaller than the changes showed when they were taken out."""
    design = search.goal.design
    if design and design.owned and design.sealed:
        return _SEEDS_ON_SEALED_ROWS  # the rows set the power, and the seeds add little
    gains = [gain for change in search.best_changes() if (gain := change.gain_again or change.gain)]
    spread = math.hypot(*(gain.spread for gain in gains))
    error = math.hypot(*(gain.spread / math.sqrt(gain.pairs) for gain in gains))
    likely = sum(gain.estimate for gain in gains) - error
    if likely <= 0:
        return _MOST_TRIALS
    return min(_MOST_TRIALS, max(FEWEST_TRIALS, math.ceil((_STRENGTH * spread / likely) ** 2) + 2))


def _shared(goal: Goal, repeatable: bool) -> dict[str, Any]:
    original = {"about": "the code as it stood", "command": goal.command, "metrics_file": goal.metrics_file}
    repository = {"include": goal.include, "check": goal.check, "test_data": "by_design" if goal.design else "unknown"}
    values = {
        "version": 2,
        "conditions": {ORIGINAL: original},
        "metrics": {goal.metric: _metric(goal, repeatable)},
        "repository": repository,
    }
    if goal.design is None:
        return values | {"unit": "one run of the command, on a seed of its own"}
    return values | {"design": goal.design.model_dump(exclude_defaults=True)}


def _metric(goal: Goal, repeatable: bool) -> dict[str, Any]:
    if not (goal.design and goal.design.owned):
        return {"better": goal.better, "repeatable": repeatable}
    if score_name(goal.metric) not in PREDICTION_SCORES:
        fix = suggest(goal.metric, PREDICTION_SCORES)
        raise InputError(f'With this design ascientist scores the predictions, and has no score "{goal.metric}"; {fix}')
    return {"score": goal.metric}


def _method(search: Search) -> str:
    tried = count(len(search.changes), "change")
    sentences = [
        f"{search.id} tried {tried} on seeds of its own, and {len(search.best):,} of them were left.",
        "Each trial runs the same command in a new copy of the repository, with and without those changes.",
        "Nothing was chosen on the trials of this run.",
    ]
    return " ".join(sentences)


def _names(changes: Sequence[Change]) -> str:
    return "; ".join(one_line(change.name) for change in changes)


def _listed(name: str, edits: Sequence[Edit]) -> str:
    """Python's source for the edits, with a line of source for each line of their texts."""

    def text(value: str | None) -> str:
        return "\n        ".join(map(repr, lines_of(value))) if value else repr(value)

    entries = [
        f"    (\n        {path!r},\n        {text(old)},\n        {text(new)},\n    ),\n" for path, old, new in edits
    ]
    return f"{name} = [  # each is a file, the text that stood there, and what takes its place\n{''.join(entries)}]"
