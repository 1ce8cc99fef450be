"""Commands that take references to a new method, and Scientist-Bench."""

from collections.abc import Iterator
from pathlib import Path
from textwrap import indent
from typing import Annotated, Any

import typer
from typer import Argument, Option

from ascientist.api import Study
from ascientist.cli import output
from ascientist.cli.app import HERE, Author, Folder, Json, Remark, app
from ascientist.cli.command_list import CommandList
from ascientist.cli.manuscripts import Judges
from ascientist.records.methods.method import STEPS, Method
from ascientist.records.methods.method_steps import TITLES, shown_steps
from ascientist.text import one_line

methods = typer.Typer(cls=CommandList, help="Go from reference papers to a new method and its paper.")
app.add_typer(methods, name="method")

MethodId = Annotated[str, Argument(metavar="METHOD", help="A method's id, such as method-1.")]
Repositories = Annotated[
    list[str] | None, Option("--repo", metavar="URL|FOLDER", help="A repository of reference code. May be repeated.")
]
Guidance = Annotated[str, Option(help="A line for every step, such as a limit on scale.")]
FollowUps = Annotated[
    int, Option(help="How many of the proposed follow-up experiments to run, beside those with a mechanism off.")
]
_STEPS = f"The steps: {', '.join(STEPS)}."


@methods.command("new")
def new(
    papers: Annotated[
        list[str] | None, Argument(metavar="[PAPER]...", help="The reference papers; all the study's if left out.")
    ] = None,
    idea: Annotated[str, Option(help="The idea in words, or an idea's id. Without it, one is proposed.")] = "",
    repositories: Repositories = None,
    data: Annotated[list[str] | None, Option(metavar="PATH", help="A data set to add; repeat it.")] = None,
    guidance: Guidance = "",
    folder: Folder = HERE,
    as_json: Json = False,
) -> None:
    """Start a new method from reference papers.

    `method run` then takes its steps.
    """
    study = Study(folder)
    made = study.new_method(*papers or (), idea=idea, repositories=repositories, data=data, guidance=guidance)
    output.emit(as_json, _value(made), _summary(study, made))


@methods.command("run")
def run(
    id: MethodId,
    until: Annotated[str | None, Option(metavar="STEP", help=f"Where to stop; by default the pilot. {_STEPS}")] = None,
    redo: Annotated[
        str | None,
        Option(metavar="STEP", help="Forget this step and the later ones, and take it again with its comments."),
    ] = None,
    follow_ups: FollowUps = 1,
    repositories: Repositories = None,
    folder: Folder = HERE,
    as_json: Json = False,
) -> None:
    """Take a method's next steps.

    The exit status is 1 if the method cannot go on.
    """
    study = Study(folder)
    method = study.run_method(id, until=until, redo=redo, follow_ups=follow_ups, repositories=repositories)
    output.emit(as_json, _value(method), _summary(study, method))
    raise typer.Exit(1 if method.reason else 0)


@methods.command("show")
def show(id: MethodId, folder: Folder = HERE, as_json: Json = False) -> None:
    """Show what a method's steps found."""
    study = Study(folder)
    method = study.method(id)
    output.emit(as_json, _value(method), [*_steps(study, method), *_summary(study, method)])


@methods.command("list")
def list_methods(folder: Folder = HERE, as_json: Json = False) -> None:
    """List the methods."""
    found = Study(folder).methods()
    lines = [_line(method) for method in found] or ["No methods yet. Start one with `ascientist method new`."]
    output.emit(as_json, [_value(method) for method in found], lines)


@methods.command("comment")
def comment(
    id: MethodId,
    step: Annotated[str, Argument(help=f"The step to comment on. {_STEPS}")],
    text: Remark,
    author: Author = None,
    folder: Folder = HERE,
    as_json: Json = False,
) -> None:
    """Comment on a method's step.

    The model reads the comment when the step is next taken.
    """
    study = Study(folder)
    method = study.comment_on_method(id, step, text, author=author)
    step = method.comments[-1].step
    message = "The comment is saved."
    if step in method.done:
        redo = output.command(study, f"method run {method.id} --redo {step}")
        message += f" To take the step again: {redo}"
    output.emit(as_json, _value(method), [message])


@app.command()
def bench(
    task: Annotated[Path, Argument(metavar="TASK.json", help="A Scientist-Bench task.")],
    level: Annotated[
        int, Option(metavar="1|2", help="What the models are told: 1 gives the method, and 2 only the problem.")
    ] = 1,
    target: Annotated[Path | None, Option(metavar="FILE", help="The target paper, for the reviewer alone.")] = None,
    make: Annotated[str | None, Option(metavar="PAPER", help="Write TASK.json from this paper, and stop.")] = None,
    repositories: Repositories = None,
    guidance: Guidance = "",
    until: Annotated[str, Option(metavar="STEP", help=f"Where to stop. {_STEPS}")] = "paper",
    follow_ups: FollowUps = 1,
    judges: Judges = None,
    folder: Folder = HERE,
    as_json: Json = False,
) -> None:
    """Run or make a Scientist-Bench task.

    The same task and level again goes on with the same method. The result is kept in methods/ID/bench.json.
    """
    study = Study(folder)
    if make is not None:
        path = study.make_task(make, task)
        output.emit(as_json, {"path": str(path)}, [output.near(path)])
        return
    options: dict[str, Any] = {"guidance": guidance, "until": until, "follow_ups": follow_ups, "judges": judges}
    result = study.bench(task, level=level, target=target, repositories=repositories, **options)
    lines = [
        *_summary(study, study.method(result.method)),
        f"  Completeness: {'the code ran to a result' if result.completeness else 'no result'}",
        f"  Correctness:  {f'{result.correctness:g} of 5' if result.correctness else 'not judged'}",
        f"  Pairwise:     {result.pairwise.summary() if result.pairwise else 'not rated'}",
        *(f"  {one_line(note)}" for note in result.notes),
    ]
    output.emit(as_json, result.model_dump(mode="json"), lines)
    raise typer.Exit(1 if result.status == "failed" else 0)


def _value(method: Method) -> dict[str, Any]:
    return {**method.model_dump(mode="json"), "correctness": method.correctness, "next": method.next}


def _line(method: Method) -> str:
    where = f" at the step {TITLES[method.next].lower()}" if method.next else ""
    return f"{method.id}  {one_line(method.title)}: {method.status}{where}"


def _summary(study: Study, method: Method) -> Iterator[str]:
    yield _line(method)
    if method.reason:
        yield f"  {one_line(method.reason)}"
    if method.paper:
        yield f"  Paper: {output.near(study.folder / method.paper)}"
    if method.next and method.status == "waiting":
        rest = " --until paper" if "pilot" in method.done else ""
        yield f"  Next: {output.command(study, f'method run {method.id}{rest}')}"


def _steps(study: Study, method: Method) -> Iterator[str]:
    ideas = {idea.id: idea for idea in study.ideas(all=True)}
    runs = {run.id: run for run in study.status()}
    for step in shown_steps(method, ideas, runs):
        yield f"{step.title} ({step.name}): {'done' if step.done else 'to do'}"
        yield from (f"  {one_line(note)}" for note in step.notes)
        widths = [max(map(len, column)) for column in zip(*step.table, strict=True)]
        yield from ("  " + "  ".join(map(str.ljust, row, widths)).rstrip() for row in step.table)
        for entry in step.entries:
            record = f" ({entry.record})" if entry.record else ""
            yield f"  {one_line(entry.title)}{record}"
            yield from (f"    {label}: {one_line(text)}" for label, text in entry.facts)
            yield from indent(entry.code, " " * 6).splitlines()
        yield from (f"  {each.author} commented: {one_line(each.text)}" for each in step.comments)
        yield ""
