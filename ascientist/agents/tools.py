"""The tools. A function's name, docstring and arguments are what an agent reads, and the registry says which exist."""

import json
from typing import Annotated, Any, Literal

from pydantic import Field

from ascientist.agents.caller import Caller
from ascientist.agents.errors import BadArguments, FaultyPlan
from ascientist.agents.outcomes import outcome
from ascientist.agents.views import View, columns_view, dataset_view, filled, run_line
from ascientist.errors import InputError, PersonsStep
from ascientist.records.plans.plan_file import PlanFile
from ascientist.store.folder import is_study
from ascientist.text import as_pasted, unfenced

RunId = Annotated[str, Field(description="A run, such as run-1.")]
SearchId = Annotated[str, Field(description="Such as search-1.")]
Topic = Literal["start", "plans", "code", "improve", "explore"]


def guide(caller: Caller, topic: Topic = "start") -> View:
    """Read how to use ascientist. Read "start" before your first experiment, unless you have the ascientist skill.

    "plans" has every key of plan.yaml and how to choose a design. "code" has the rules for experiment.py, what the
    sandbox has, and a whole example of each design. "improve" is about searching for changes to a repository, and
    "explore" about finding what holds in a table.
    """
    return {"text": caller.study._guide(topic)}


def status(caller: Caller) -> View:
    """List the study's data sets with their columns, its experiments, runs and searches, and the jobs at work."""
    study = caller.study
    if not is_study(study.folder):
        return {"study": str(study.folder), "next": "It is empty. Start with add_data or add_experiment."}
    view = {
        "study": str(study.folder),
        "data": [dataset_view(item) for item in study.data() if not item.carried],
        "experiments": [f"{each.id}: {each.title}" for each in reversed(study.experiments())],
        "runs": [run_line(study, run) for run in reversed(study.status())],
        "searches": [f"{each.id} of {each.goal.name}: {each.status}" for each in reversed(study.searches())],
        "explorations": [f"{each.id} of {each.table}" for each in reversed(study._explorations())],
        "at_work": [f"{each.id}: {each.title}, for {each.author}" for each in study.operations() if each.live],
    }
    return filled(view)


def add_data(
    caller: Caller,
    source: Annotated[str, Field(description="A file or folder, or one of scikit-learn's sets, such as sklearn:wine.")],
    name: Annotated[str | None, Field(description="What plans call it. By default, the file's name.")] = None,
    sheet: Annotated[str | None, Field(description="Of a workbook.")] = None,
    decimal: Annotated[Literal[".", ","] | None, Field(description="The decimal mark, if it is in doubt.")] = None,
) -> View:
    """Copy a table or a folder into the study, so that a plan can name it. Returns a job: wait gives the columns.

    Do not open a table yourself, since part of its rows will be sealed. open_rows shows the others. If it is not read
    as was meant, ask the researcher to add it with the option that the remark names.
    """
    # No option here may name a line: as the header, a sealed row would come back as the columns' names.
    return _job(caller, "add_data", caller.path_or_name(source), name=name, sheet=sheet, decimal=decimal)


def add_experiment(
    caller: Caller,
    plan: Annotated[str | None, Field(description="The text of plan.yaml.")] = None,
    code: Annotated[str | None, Field(description="The text of experiment.py. Observations need none.")] = None,
    folder: Annotated[
        str | None, Field(description="In place of plan and code: a folder with both files, and any modules.")
    ] = None,
    replace: Annotated[
        str | None, Field(description="The experiment of which this is the next version, such as exp-1.")
    ] = None,
) -> View:
    """Check a plan, and add it with its code as an experiment. Nothing is run. Faults come with their lines.

    To mend or change an experiment, give `replace` and the whole of each file that has changed. The other stays.
    """
    study = caller.study
    if folder is not None and (plan, code) != (None, None):
        raise BadArguments("Give a folder, or the texts of the plan and the code, but not both.")
    if folder is not None:
        made = study.add_experiment(caller.path(folder), replace=replace)
    elif plan is None and replace is None:
        raise BadArguments("Give the text of a plan, or a folder.")
    else:
        if plan is not None:
            plan = as_pasted(plan)
            _check(study.init().check_plan(plan), "Nothing was saved.")
        made = study._add_texts(plan, code and unfenced(code), replace)
    checked = study.read_plan(made.id)
    _check(checked, f'It was saved as {made.id}, so give replace="{made.id}" with the corrected one.')
    step = f'Call run(id="{made.id}") for its pilot.'
    if study._lacks_code(made.id):
        step = f'It has no code yet. Give that with add_experiment(replace="{made.id}", code=...).'
    return {"experiment": made.id, "title": made.title, "next": step}


def open_rows(
    caller: Caller,
    experiment: Annotated[str, Field(description="One whose design names a table. It needs no code yet.")],
    rows: Annotated[int, Field(ge=1, le=50, description="How many to show.")] = 10,
) -> View:
    """See the rows that an experiment's pilot gets, with a summary of each column. No sealed row is among them."""
    frame = caller.study.open_rows(experiment)
    first = json.loads(frame.head(rows).to_json(orient="records", date_format="iso", default_handler=str))
    return {"open_rows": len(frame), "columns": columns_view(frame), "first": first}


def run(
    caller: Caller,
    id: Annotated[str, Field(description="An experiment (exp-1), or a run (run-1) to take further.")],
    stage: Literal["pilot", "full"] = "pilot",
) -> View:
    """Run an experiment in the sandbox, with the audit. Returns a job at once: call wait with it.

    The pilot has open data, and is for mending the code. The full stage runs the frozen code once on fresh seeds or
    sealed rows, and only it gives a finding. Opening sealed rows waits for a person's approval. Every run is counted
    in the report. After a change to the plan or the code, give the experiment's id.
    """
    return _job(caller, "run", id, stage=stage)


def wait(
    caller: Caller,
    id: Annotated[str, Field(description="A job, or an experiment, run, search or exploration.")],
    seconds: Annotated[float, Field(ge=0, le=600, description="How long to wait at most.")] = 45,
) -> View:
    """Wait for work to end, and get its result and the next step. With work that has ended, it returns at once.

    `state` is "working" (call it again), "done", "failed", "stopped", "needs_approval" or "declined". After
    "needs_approval", tell the researcher and call it again: the work goes on by itself when they approve.
    """
    return outcome(caller.study, id, caller.study._wait_for(id, seconds))


def cancel(caller: Caller, id: Annotated[str, Field(description="A job, or a run or search that is at work.")]) -> View:
    """Stop work that you started. Making the same call again goes on from where it stopped."""
    now = caller.study._wait_for(id, 0)
    if now.operation is None or not now.at_work:
        return {"state": "done", "next": f"Nothing was at work on {id}."}
    if not now.operation.by_agent:
        raise PersonsStep(f"{now.operation.author} started the work on {id}, so it is not yours to stop.")
    caller.study.cancel(now.operation.id)
    return {"state": "stopped"}


def challenge(
    caller: Caller,
    id: RunId,
    code: Annotated[
        str | None,
        Field(
            description="A cell that follows the experiment's own and may call its functions. Each @lab.condition "
            "in it is a rival, described by its docstring. Leave it out to have the study's model write rivals, if "
            "it has one."
        ),
    ] = None,
    unrelated: Annotated[
        bool, Field(description="True for another method, or an extra that the treatment lacks. Its win is a note.")
    ] = False,
) -> View:
    """Test a supported finding against a fairer baseline, such as one well tuned or with the treatment's budget.

    Returns a job: call wait with it. The finding falls for good if its gain goes. A rival of your own finding is
    labelled as by its author. It must not call the treatment or its mechanism.
    """
    if code is None:
        return _job(caller, "challenge", id, unrelated=unrelated)
    return _job(
        caller, "challenge", id, code=caller.study._kept_for_a_job("rival.py", unfenced(code)), unrelated=unrelated
    )


def verify(caller: Caller, id: RunId) -> View:
    """Export a run as a bundle, and rerun that in a new sandbox as a reviewer would. Returns a job: call wait with it.

    The bundle is bundles/ID.zip in the study. It holds the data, sealed rows included, so do not open it.
    """
    study = caller.study
    found = study._wait_for(id, 0).run
    if found is None or found.status != "completed":
        raise InputError(f"{id} has no completed run to export. Run it, and wait for its result.")
    return _job(caller, "verify", study.export(found.id, study.folder / "bundles" / f"{found.id}.zip"))


def improve(
    caller: Caller,
    folder: Annotated[str, Field(description="The repository, or a notebook. A frozen copy is used.")],
    command: Annotated[
        str, Field(description='Such as "python train.py --seed {seed}". Its last line of JSON has the metric.')
    ],
    metric: str,
    lower: Annotated[bool, Field(description="Whether lower is better.")] = False,
    edit: Annotated[
        list[str] | None, Field(description='What may change, such as "model.py" or "train.py::build".')
    ] = None,
    check: Annotated[
        str | None, Field(description='A command that each version must pass, such as "pytest -q".')
    ] = None,
    design: Annotated[
        Literal["simulation"] | dict[str, Any] | None,
        Field(
            description='"simulation" if the command makes new test data from each seed, or the keys of a prediction '
            "design. With neither, the finding says that it is not fresh."
        ),
    ] = None,
) -> View:
    """Start a search for changes that improve a metric of the researcher's code. Returns a job: call wait with it.

    It measures the original. You then give each change with propose, and end with finish. Do not edit the folder.
    """
    options = {"lower": lower, "edit": edit, "check": check, "design": design, "one_at_a_time": True}
    return _job(caller, "improve", caller.path(folder), command, metric, **options)


def propose(
    caller: Caller,
    search: SearchId,
    name: Annotated[str, Field(description="As a commit's subject.")],
    reason: Annotated[str, Field(description="Why it should help, in a sentence or two.")] = "",
    edits: Annotated[
        list[dict[str, str]] | None,
        Field(
            description='Each is {"path", "old", "new"}. "old" stands once in the file, or is empty for a whole file.'
        ),
    ] = None,
    patch: Annotated[str | None, Field(description="In place of edits: a unified diff.")] = None,
) -> View:
    """Race one change against the best version so far, on the same seeds. Returns a job: call wait with it.

    Write it against the original with the changes that have won. A change to the evaluator, the data or a seed is
    refused. Wait for each outcome before you propose the next.
    """
    return _job(caller, "propose", search, name, reason=reason, edits=edits or [], patch=patch)


def finish(caller: Caller, search: SearchId) -> View:
    """End a search. Its winners meet the original on seeds or sealed rows that no race had. Returns a job.

    Only this can confirm a gain, and wait then gives the patch.
    """
    return _job(caller, "finish", search)


def explore(
    caller: Caller,
    data: Annotated[str, Field(description="A table's file, or the name of a data set of the study.")],
    hypotheses: Annotated[
        str | None, Field(description='YAML with "claims", and perhaps "derive". guide(topic="explore") has the form.')
    ] = None,
    open_only: Annotated[
        bool, Field(description="Only measure the hypotheses on the open rows. That costs no look.")
    ] = False,
    cluster: Annotated[
        str | None, Field(description='The column that marks rows of one person, site or the like, or "none".')
    ] = None,
    weights: Annotated[str | None, Field(description="The column of a survey's weights.")] = None,
) -> View:
    """Find what holds in a table, in two steps. Each returns a job: call wait with it.

    With no hypotheses it seals a part of the rows, and writes the others to a CSV file that you may analyse freely.
    With hypotheses it tests them all at once on the sealed rows, after a person's approval, and holds their
    false-discovery rate at 5%. Test once: a second test is a second look, and triples every p-value.
    """
    options: dict[str, Any] = {"cluster": cluster, "weights": weights, "by_hand": True}
    if hypotheses is not None:
        path = caller.study._kept_for_a_job("hypotheses.yaml", hypotheses)
        options |= {"by_hand": False, "hypotheses": path, "ideas_only": open_only}
    return _job(caller, "explore", caller.path_or_name(data), **options)


def _job(caller: Caller, task: str, /, *arguments: Any, **options: Any) -> View:
    job = caller.study.submit(task, *arguments, **options)
    return {"job": job.id, "next": f'Call wait(id="{job.id}").'}


def _check(checked: PlanFile, ending: str) -> None:
    if checked.faults:
        lines = [f"Line {fault.line}: {fault.message}" if fault.line else fault.message for fault in checked.faults]
        raise FaultyPlan("\n".join([*lines, ending]))
