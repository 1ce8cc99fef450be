"""What `wait` gives: how the work stands, what came of it, and the step that is due next."""

import shlex

from ascientist.agents.errors import error_value
from ascientist.agents.views import View, dataset_view, exploration_view, filled, run_view, search_view
from ascientist.api import Study
from ascientist.errors import AwaitsApproval, Declined
from ascientist.records.findings.bundle import Verification
from ascientist.records.improving.search import Search
from ascientist.records.plans.resources import Dataset
from ascientist.records.runs import check_words
from ascientist.records.runs.challenge import beats_a_baseline
from ascientist.records.runs.run import Run
from ascientist.records.work.operation import Operation
from ascientist.workflow.operations.awaiting import Standing


def outcome(study: Study, id: str, now: Standing) -> View:
    operation, run, search = now.operation, now.run, now.search
    if operation and now.at_work:
        activity = operation.activity if operation.by_agent else ""
        return {"state": "working", "activity": activity or operation.title, "next": f'Call wait(id="{id}") again.'}
    state, error = _ending(study, now)
    if now.exploration:
        explored = exploration_view(study, now.exploration)
        step = _after_exploring(explored) if state == "done" else None
        return filled({"state": state, "error": error, "exploration": explored, "next": step})
    view = {
        "state": state,
        "error": error,
        "search": search and search_view(study, search, run),
        "run": run and run_view(study, run),
        **(_result_of(study, operation) if operation else {}),
    }
    if state == "done":
        view.setdefault("next", _after_a_search(search, run) if search else run and _after_a_run(run))
    return filled(view)


def _ending(study: Study, now: Standing) -> tuple[str, View | None]:
    operation, run = now.operation, now.run and study._as_shown(now.run)
    went_well = operation is None or operation.status == "completed" or operation.stopped_for_approval
    if run and (request := run.request) and went_well:
        code = AwaitsApproval.code if request.granted is None else Declined.code
        command = shlex.join(["ascientist", "approve", run.id, "--study", str(study.folder)])
        return code, error_value(code, request.standing(run.id, study.folder)) | {"the_researchers_command": command}
    if run and run.status == "failed":
        is_of_a_limit = run.failure is not None and run.failure.kind in ("limit", "out_of_budget")
        return "failed", error_value("limit_reached" if is_of_a_limit else "code_failed", run.reason or "")
    if operation and operation.status == "failed" and not operation.stopped_for_approval:
        return "failed", error_value(operation.error or "failed", study._why_it_ended(operation))
    if operation and operation.status in ("cancelled", "interrupted"):
        return "stopped", error_value("stopped", operation.reason or "")
    if (run and run.stopped) or (now.search and now.search.status == "stopped"):
        return "stopped", error_value("stopped", "It was cut short.")
    return "done", None


def _result_of(study: Study, operation: Operation) -> View:
    """Only of the tasks that are tools. Another's result, such as the answer of `ask`, may hold sealed rows."""
    if operation.status != "completed" or not operation.result or not operation.by_agent:
        return {}
    if operation.task == "add_data":
        data = dataset_view(Dataset.model_validate(operation.result))
        if "tables" in data:
            return {"data": data, "next": "Write a plan whose design names this data set, and call add_experiment."}
        return {"data": data, "next": f'It has no table. In your code, lab.data("{data["name"]}") gives its path.'}
    if operation.task == "verify":
        return _verification(study, str(operation.arguments[0]), Verification.model_validate(operation.result))
    return {}


def _verification(study: Study, bundle: str, found: Verification) -> View:
    """What differs is told in the rerun's own words and values, so it is only counted where there are data."""
    view = {"bundle": bundle, **found.model_dump(include={"reproduced", "standing", "confirmed", "established"})}
    if found.reproduced:
        view |= {"not_checked": found.unchecked, "a_reviewers_command": shlex.join(["ascientist", "verify", bundle])}
        return view | {"next": "Tell the researcher the run's answer as it is worded, with its report and this bundle."}
    differences = f"{len(found.differences):,}, which may quote rows" if study.data() else found.differences
    return view | {"differences": differences, "next": "Tell the researcher, who can run `ascientist verify` on it."}


def _after_a_run(run: Run) -> str:
    again = f'add_experiment(replace="{run.experiment}", ...)'
    if run.stage == "pilot" and run.blocked:
        return f"The audit blocks this run. Mend what its flags name with {again}, and run the experiment again."
    if run.stage == "pilot":
        step = f'Whatever the pilot showed, only run(id="{run.id}", stage="full") can settle the question.'
        if run.advised_trials:
            step += f" The pilot advises {run.advised_trials:,} trials for it: first change the plan with {again}."
        return step
    verify = f'verify(id="{run.id}")'
    if check_words.open_questions(run.questions):
        return f"Pass the challenger's questions to the researcher, who alone can answer them. Then call {verify}."
    is_unchallenged = any(check.name == "challenged" and check.status == "not_done" for check in run.checks)
    if is_unchallenged and any(claim.confirmed and beats_a_baseline(claim) for claim in run.claims):
        return f'Write the strongest fair baseline that you can, and call challenge(id="{run.id}"). Then call {verify}.'
    return f"This is the result, whichever way it went. Call {verify} for its bundle."


def _after_a_search(search: Search, run: Run | None) -> str:
    if search.status == "waiting":
        return f'Call propose(search="{search.id}") with your next change, or finish(search="{search.id}").'
    if run and run.confirmed:
        return f'Give the researcher the patch, which `git am` applies. verify(id="{run.id}") makes its bundle.'
    return "No gain is confirmed. Tell the researcher so, and apply nothing."


def _after_exploring(explored: View) -> str:
    if any("run" in each for each in explored.get("hypotheses", ())):
        return "Tell the researcher every outcome, also those that did not hold. verify makes the bundle of a run."
    return (
        f'Explore the open rows as freely as you like. Then call explore(data="{explored["data"]}", hypotheses=...) '
        "once, with all that you want to test."
    )
