"""How commands print runs."""

import sys
import textwrap
from collections.abc import Iterator, Sequence
from typing import Any

import typer

from ascientist.api import Study
from ascientist.cli import check_output, table_output
from ascientist.cli.output import command, emit, labelled, near, pasteable
from ascientist.records.exploring.exploration import TableDigest
from ascientist.records.findings.meta import Meta
from ascientist.records.runs import check_words, design_words, headline, summary
from ascientist.records.runs.answer import answer, question
from ascientist.records.runs.challenge import beats_a_baseline
from ascientist.records.runs.finding import Flag, has_fallen
from ascientist.records.runs.run import Batch, Run
from ascientist.records.work.campaign import Digest, price
from ascientist.records.work.operation import Operation
from ascientist.text import count, one_line, printable


def batch(as_json: bool, study: Study, made: Batch, resumed: bool = False) -> None:
    """Prints the runs, and exits with 1 unless all the work was done."""
    value: dict[str, Any] = {
        "runs": [run_value(study, run) for run in made.runs],
        "meta": made.meta and meta_value(study, made.meta),
        "problems": made.problems,
    }
    lines = [line for run in made.runs for line in run_lines(study, run)]
    if made.meta:
        lines += ["", *meta_lines(study, made.meta)]
    if isinstance(made.digest, TableDigest):
        value["digest"] = table_output.digest_value(study, made.digest)
        lines = list(table_output.digest_lines(study, made.digest))
    elif made.digest:
        value["digest"] = {**made.digest.model_dump(mode="json"), "report": str(study.folder / f"{made.digest.report}")}
        lines = list(digest_lines(study, made.digest))
    if resumed:
        value["operations"] = [operation_value(study, operation) for operation in made.operations]
        lines += [line for operation in made.operations for line in _resumed_lines(operation)]
    if as_json or lines:
        emit(as_json, value, lines)
    shown = map(study._as_shown, made.runs)
    reasons = [f"{run.id}: {run.reason}" for run in shown if run.reason and as_json and not made.digest]
    for problem in [*made.problems, *reasons]:
        print(f"Error: {printable(problem)}", file=sys.stderr)
    if not made.completed:
        raise typer.Exit(1)


def operation_value(study: Study, operation: Operation) -> dict[str, Any]:
    keys = {"id", "task", "arguments", "subject", "status", "activity", "reason", "runs", "result"}
    return study._operation_as_shown(operation).model_dump(mode="json", include=keys)


def _resumed_lines(operation: Operation) -> Iterator[str]:
    yield f"\n{operation.id}  {operation.title}: {operation.status}"
    made = operation.result if isinstance(operation.result, list) else [operation.result]
    if names := [each for each in made if isinstance(each, str)]:
        yield f"  Result:   {textwrap.shorten(', '.join(names), 300, placeholder=' ...')}"


def digest_lines(study: Study, digest: Digest) -> Iterator[str]:
    for fate, lines in digest.by_ending().items():
        yield f"\n{fate.capitalize()}"
        for line in lines:
            yield f"  {line.idea:9} {price(line.usage):>7}  {one_line(line.name)}"
            if fate != "pilot only":
                details = [textwrap.shorten(detail, 240, placeholder=" ...") for detail in line.details]
                yield from (f"{'':21}{pasteable(study, detail)}" for detail in details)
    yield f"\n{digest.id}: {digest.summary()}"
    yield f"  Cost:     {digest.spending()}"
    yield f"  Digest:   {near(study.folder / f'{digest.report}')}"


def meta_value(study: Study, meta: Meta) -> dict[str, Any]:
    return {**meta.model_dump(mode="json"), "report": meta.report and str(study.folder / meta.report)}


def meta_lines(study: Study, meta: Meta) -> Iterator[str]:
    yield f"Across runs: {meta.summary()}"
    for claim in meta.claims:
        yield f"  Claim:    {claim.statement}"
        yield f"            {claim.reading()}"
    if meta.report:
        yield f"  Report:   {near(study.folder / meta.report)}"


def run_value(study: Study, run: Run) -> dict[str, Any]:
    run = study._as_shown(run)
    keys = {"id", "experiment", "status", "stage", "verdict", "confirmed", "claims", "flags", "reason", "sandbox"}
    keys |= {"opinion", "model_usage", "models", "environment", "proposed_packages", "checks", "established"}
    keys |= {"tunings"}
    return {
        "id": run.id,
        "title": run.plan.title,
        **run.model_dump(mode="json", include=keys),
        "notebook": run.notebook and str(study.folder / run.notebook),
        "report": run.report and str(study.folder / run.report),
        "headline": headline.headline(run.finding, run.stage) if run.status == "completed" else None,
        "answer": answer(run.plan, run.finding, run.stage) if run.status == "completed" else None,
        "rivals": [check_output.rival_value(study.folder, rival) for rival in run.rivals],
        "questions": [check_output.question_value(*numbered) for numbered in enumerate(run.questions, 1)],
        "agent": run.agent or None,
        "approvals": [each.model_dump(mode="json", exclude={"plan", "code", "operation"}) for each in run.approvals],
        "iterations": run.iterations,
        "revisions": run.revisions(),
        "rules": run.result.rules if run.result else None,
        "cost_usd": run.cost_usd,
        "input_tokens": run.usage.input_tokens,
        "output_tokens": run.usage.output_tokens,
    }


def run_lines(study: Study, run: Run) -> Iterator[str]:
    """Gives the answer, its evidence, what a reader must know, and what to do next. The report has the details."""
    run = study._as_shown(run)
    yield f"\n{run.id} of {run.experiment}  {one_line(run.plan.title)}"
    if run.status == "completed":
        yield from labelled("Asked", [question(run.plan)])
        yield from labelled("Answer", [answer(run.plan, run.finding, run.stage)])
        yield from labelled("Evidence", summary.evidence(run))
        yield from labelled("Size", summary.on_its_size(run))
    else:
        yield from labelled("Status", [run.outcome(), run.reason or run.activity])
    yield from scrutiny_lines(run, run.flags)
    for remark in [*summary.cautions(run), *design_words.scope_of(run), *run.remarks()]:
        yield from labelled("Note", [remark])
    yield from labelled("Approval", [each.granting() for each in run.approvals if each.granted])
    yield from labelled("Calls", run.call_remarks())
    if run.opinion:
        yield from labelled("Opinion", [run.opinion.summary()])
    if run.built or run.usage.calls:
        versions = f"; {count(run.iterations, 'version')} of the code" if run.built else ""
        yield from labelled("Cost", [f"{run.usage}{versions}"])
    for label, path in (("Notebook: ", run.notebook), ("Report:   ", run.report)):
        if path:
            yield f"  {label}{near(study.folder / path)}"
    yield from next_steps(study, run)


def scrutiny_lines(run: Run, flags: Sequence[Flag]) -> Iterator[str]:
    """Gives these of its flags, and its rivals, questions and checks."""
    yield from check_output.flag_lines([flag for flag in flags if flag.check != "rival"])
    for rival in run.rivals:
        yield from labelled("Rival", summary.rival_sentences(run, rival))
    for number, query in enumerate(run.questions, 1):
        yield from check_output.question_lines(number, query)
    yield from _check_lines(run)


def _check_lines(run: Run) -> Iterator[str]:
    checks = summary.checks_that_matter(run)
    if has_fallen(run.flags):  # which the rival's lines have said
        checks = [check for check in checks if check.name != "challenged"]
    return check_output.check_lines(checks, run.flags, "Established." if run.established else "")


def next_steps(study: Study, run: Run) -> Iterator[str]:
    if run.request:
        yield from labelled("Waits", [run.request.standing(run.id, study.folder)])
        return
    if run.status == "completed" and run.stage == "pilot":
        verb = "ask for" if study._acting_agent() else "approve"
        yield f"  To {verb} the full stage: {command(study, f'run {run.id} --stage full')}"
        if run.advised_trials:
            advised = command(study, f"run {run.id} --stage full --take-advice")
            yield f"  To approve it with {design_words.size(run.plan, 'full', run.advised_trials)}: {advised}"
        if run.built and run.result and run.result.needs_another_task:
            yield f"  To send it back to the planner: {command(study, f'run {run.id} --take-advice')}"
    if any(claim.confirmed for claim in run.claims):
        yield from _steps_to_establish(study, run)
    again = command(study, f"run {run.id} --stage full" if run.stage == "full" else f"run {run.id}")
    if run.stopped:
        yield f"  To resume it: {again}"
    elif run.failure and run.failure.settings_can_mend:
        yield f"  To resume it after a change of settings: {again}"


def _steps_to_establish(study: Study, run: Run) -> Iterator[str]:
    if unanswered := check_words.open_questions(run.questions):
        for number in unanswered:
            reply = command(study, f'answer {run.id} {number} "WHY IT IS NO FAULT"')
            yield f"  To answer question {number}: {reply}"
        veto = command(study, f'veto {run.id} "THE FAULT"')
        yield f"  If a fault is real: {veto}"
    elif any(check.name == "challenged" and check.status == "not_done" for check in run.checks):
        again = " again" if run.challengers else ""
        if not (study._acting_agent() and run.plan.conditions):  # an agent writes its rivals itself
            yield f"  To have a model challenge it{again}: {command(study, f'challenge {run.id}')}"
        if any(claim.confirmed and beats_a_baseline(claim) for claim in run.claims):
            yield f"  To run a rival of your own: {command(study, f'challenge {run.id} --code FILE')}"
