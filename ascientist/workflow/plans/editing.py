"""Working on a plan by hand."""

import json
from pathlib import Path

from ascientist.errors import InputError
from ascientist.experiments.notebooks.cells import format_cells
from ascientist.experiments.planning import plan_file
from ascientist.records.plans.plan import Experiment, Plan
from ascientist.records.plans.plan_file import Fault, PlanFile
from ascientist.store import files
from ascientist.store.folder import CODE_FILE, PLAN_FILE, Store
from ascientist.text import MEGABYTE, one_line, read_pasted, read_text
from ascientist.workflow.context.run_status import runs_of
from ascientist.workflow.context.workspace import Workspace
from ascientist.workflow.plans.creation import keep
from ascientist.workflow.plans.fitting import misfits

_OUTLINE = """\
version: 2
title: {title}
hypothesis: {hypothesis}
design: {{kind: simulation}}               # each trial makes its own data. For a data set of the study, write one of:
# design: {{kind: prediction, data: NAME, target: COLUMN}}    with a metric such as accuracy: {{score: accuracy}}
# design: {{kind: items, data: NAME, answer: COLUMN}}         with the same
# design: {{kind: observations, data: NAME}}                  with claims about columns, and no conditions or metrics
unit: one trial with a seed of its own   # say what one observation is
conditions:                              # each is one Python function
  baseline: the usual way
  treatment: the new way
metrics:
  score: {{better: higher}}
claims:
  - {{test: difference, metric: score, treatment: treatment, baseline: baseline, min_effect: 0.01}}
stages:
  mini_pilot: {{trials: 3}}
  pilot: {{trials: 15}}
  full: {{trials: 60}}
"""


def read(workspace: Workspace, id: str) -> PlanFile:
    return check(workspace, read_pasted(_path(workspace.store, id)), id)


def check(workspace: Workspace, text: str, id: str | None = None) -> PlanFile:
    """With no experiment, claims about columns are let pass, since its code might make those columns."""
    if len(text.encode(errors="replace")) > MEGABYTE:
        raise InputError("The plan is over the limit of 1 MB. Move its data into the code.")
    has_code = id is None or _path(workspace.store, id).with_name(CODE_FILE).exists()
    plan, found = plan_file.check_plan(text, workspace.resources(), lambda plan: misfits(workspace, plan, has_code))
    return as_checked(text, plan, found)


def as_checked(text: str, plan: Plan | None, found: list[tuple[int, str]]) -> PlanFile:
    faults = [Fault(line=line, message=what if line else f"The plan {what}") for line, what in found]
    return PlanFile(text=text, plan=plan, faults=faults)


def save(workspace: Workspace, id: str, text: str, base: str | None) -> PlanFile:
    """Saves the plan's text. One with faults is saved too, so that no work is lost, but it cannot be run."""
    store = workspace.store
    checked = check(workspace, text, id)
    with store.experiments.editing(id) as experiment:  # no other writer between the comparison and the write
        path = _path(store, id)
        if base is not None and path.exists() and read_pasted(path) not in (base, text):
            raise InputError(
                f"The plan of {experiment.id} was changed by someone else while you edited it, so yours is not saved. "
                "Compare the two, and save again."
            )
        files.write(path, text)
        if checked.plan:
            experiment.title = checked.plan.title
    return checked


def outline(workspace: Workspace, id: str | None) -> Experiment:
    store = workspace.start_study()
    idea = store.ideas.get(id) if id else None
    title = idea.name if idea else "A new experiment"
    hypothesis = idea.hypothesis if idea else "The treatment does better."
    text = _OUTLINE.format(title=_quoted(title), hypothesis=_quoted(hypothesis))
    return keep(store, Experiment(title=one_line(title), idea=idea.id if idea else None), {PLAN_FILE: text})


def outline_code(store: Store, id: str) -> Path:
    path = _path(store, id).with_name(CODE_FILE)
    return path if path.exists() else files.write(path, code_to_start_from(store, id))


def code_to_start_from(store: Store, id: str) -> str:
    """The experiment's own code, or the latest run's, or else a function to fill in for each part."""
    path = _path(store, id).with_name(CODE_FILE)
    if path.exists():
        return read_text(path)
    if written := [run for run in runs_of(store, id) if run.versions]:
        return format_cells(written[-1].versions[-1].cells)
    plan = plan_file.read_plan(_path(store, id))
    cells = ["from ascientist import lab"]
    if plan.design.kind == "observations":
        cells.append(
            "@lab.prepare\ndef prepare(rows):\n"
            "    # Filter the DataFrame, or add a column that a claim names.\n    return rows"
        )
    off, given = "lambda value: value", "value"
    if plan.repository and plan.repository.edit:  # a mechanism is then the edits that it returns
        off, given = "lambda: []", ""
    for name, about in plan.mechanisms.items():
        cells.append(
            f"# {one_line(about)}\n@lab.mechanism(off={off})  # what happens without it\n"
            f'def {name}({given}):\n    raise NotImplementedError("Write the mechanism {name}.")'
        )
    for name, about in plan.conditions.items():
        if name in plan.command:
            continue
        cells.append(
            f"# {one_line(about)}\n@lab.condition\ndef {name}(trial):\n"
            f"    # {_what_a_condition_does(plan)}\n"
            f'    raise NotImplementedError("Write the condition {name}.")'
        )
    return "\n\n".join(f"# %%\n{cell}\n" for cell in cells)


def _what_a_condition_does(plan: Plan) -> str:
    if plan.has_a_repository:
        command = next(iter(plan.command.values()), "python train.py --seed {seed}")
        edits = ", edits=[(path, old, new)]" if plan.repository and plan.repository.edit else ""
        return f"To run the repository, return lab.command({_quoted(command)}, trial{edits})."
    keys = [name for name, metric in plan.metrics.items() if not metric.score]
    if len(keys) < len(plan.metrics):
        keys.insert(0, "prediction")
    returned = ", ".join(f"{key!r}: ..." for key in keys)
    work = {"prediction": "Learn from trial.train, predict each row of trial.test", "items": "Work on trial.item"}
    levels = "".join(f", read trial.setting[{factor!r}]" for factor in plan.over)
    return f"{work.get(plan.design.kind, 'Draw what is random from trial.rng')}{levels}, and return {{{returned}}}."


def _quoted(text: str) -> str:
    return json.dumps(one_line(text), ensure_ascii=False)


def _path(store: Store, id: str) -> Path:
    return store.experiment_folder(store.experiments.get(id).id) / PLAN_FILE
