"""What commands print: JSON for a program, or lines for a person."""

import json
import os
import shlex
import sys
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

import typer

from ascientist.records.idea import Idea
from ascientist.records.paper import Paper
from ascientist.records.plan import Experiment
from ascientist.records.run import Batch, Run
from ascientist.study import Study
from ascientist.text import one_line, printable


def emit(as_json: bool, value: Any, lines: Iterable[str]) -> None:
    text = json.dumps(value, indent=2, allow_nan=False) if as_json else printable("\n".join(lines))
    encoding = sys.stdout.encoding or "utf-8"
    print(text.encode(encoding, errors="replace").decode(encoding))


def near(path: Path) -> str:
    """The path from the current folder, if it lies below that."""
    return os.path.relpath(path) if path.is_relative_to(Path.cwd()) else str(path)


def command(study: Study, words: str) -> str:
    """A command that the user can paste."""
    where = "" if study.folder == Path.cwd() else f" --study {shlex.quote(near(study.folder))}"
    return f"ascientist {words}{where}"


def papers(as_json: bool, found: Sequence[Paper]) -> None:
    lines = [f"{paper.id}  {paper.title}" for paper in found] or ["No papers yet. Add some with `papers add`."]
    emit(as_json, [paper.model_dump(mode="json", exclude={"digest"}) for paper in found], lines)


def ideas(as_json: bool, found: Sequence[Idea], *, whole: bool = False) -> None:
    lines = [line for idea in found for line in _idea(idea, whole)]
    empty = ["No ideas yet. Make some with `ideas generate` or `ideas add`."]
    emit(as_json, [idea.model_dump(mode="json") for idea in found], lines or empty)


def _idea(idea: Idea, whole: bool) -> Iterator[str]:
    marks = "  [selected]" * idea.selected + (f"  [duplicate of {idea.duplicate_of}]" if idea.duplicate_of else "")
    yield f"{idea.id}  {one_line(idea.name)}{marks}"
    yield f"  {one_line(idea.hypothesis)}"
    if whole:
        keys = ("description", "metric", "baselines", "pilot", "resources", "codeblocks", "papers")
        for key, value in [*((key, getattr(idea, key)) for key in keys), *(idea.variables or ())]:
            if value:
                yield f"  {key}: {one_line(value if isinstance(value, str) else '; '.join(value))}"
    for comment in idea.comments:
        yield f"  > {one_line(comment.author)}: {one_line(comment.text)}"


def experiment(as_json: bool, study: Study, made: Experiment) -> None:
    plan = study.folder / "experiments" / made.id / "plan.yaml"
    lines = [
        f"{made.id}  {one_line(made.title)}",
        f"  Plan: {near(plan)}",
        f"  Next: {command(study, f'run {made.id}')}",
    ]
    emit(as_json, {**made.model_dump(mode="json"), "plan": str(plan)}, lines)


def batch(as_json: bool, study: Study, made: Batch) -> None:
    """Prints the runs, and exits with 1 unless all the work was done."""
    value = {
        "runs": [run_value(study, run) for run in made.runs],
        "meta": made.meta and made.meta.model_dump(mode="json"),
        "problems": made.problems,
    }
    lines = [line for run in made.runs for line in run_lines(study, run)]
    if meta := made.meta:
        verdicts = "".join(f", {number} {verdict}" for verdict, number in meta.verdicts.items())
        lines += ["", f"Across runs: {meta.classification} ({meta.completed} of {meta.runs} completed{verdicts})"]
    if as_json or lines:
        emit(as_json, value, lines)
    for problem in [*made.problems, *(f"{run.id}: {run.reason}" for run in made.runs if run.reason and as_json)]:
        print(f"Error: {printable(problem)}", file=sys.stderr)
    if not made.completed:
        raise typer.Exit(1)


def run_value(study: Study, run: Run) -> dict[str, Any]:
    keys = {"id", "experiment", "status", "stage", "verdict", "confirmed", "claims", "flags", "reason", "sandbox"}
    return {
        "id": run.id,
        "title": run.plan.title,
        **run.model_dump(mode="json", include=keys),
        "notebook": run.notebook and str(study.folder / run.notebook),
        "report": run.report and str(study.folder / run.report),
        "iterations": run.iterations,
        "cost_usd": run.cost_usd,
        "input_tokens": run.usage.input_tokens,
        "output_tokens": run.usage.output_tokens,
    }


def run_lines(study: Study, run: Run) -> Iterator[str]:
    yield f"\n{run.id} of {run.experiment}  {one_line(run.plan.title)}"
    for claim in run.claims:
        yield f"  Claim:    {claim.statement()}: {claim.verdict}"
        yield f"            {claim.figures()}"
    for flag in run.flags:
        yield f"  Audit:    ({flag.severity}) {one_line(flag.message)}"
    if run.built:
        yield f"  Cost:     {run.usage}; iterations: {run.iterations}"
    if run.status == "completed":
        yield f"  Verdict:  {run.outcome()}"
    else:
        yield f"  Status:   {run.outcome()}"
        yield f"            {one_line(run.reason or run.activity)}"
    for label, path in (("Notebook: ", run.notebook), ("Report:   ", run.report)):
        if path:
            yield f"  {label}{near(study.folder / path)}"
    if run.status == "completed" and run.stage == "pilot":
        yield f"  To approve the full stage: {command(study, f'run {run.id} --stage full')}"
    if run.status == "interrupted" or "study.toml" in (run.reason or ""):
        stage = " --stage full" * (run.stage == "full")
        when = "To take it up again" if run.status == "interrupted" else "To go on after a change of settings"
        yield f"  {when}: {command(study, f'run {run.id}{stage}')}"
