"""The commands. Each reads its arguments, calls `Study`, and prints."""

from itertools import count
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from ascientist.cli import output
from ascientist.study import Study
from ascientist.text import one_line

app = typer.Typer(
    help="Automated research in Jupyter notebooks, where every finding can be checked.",
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)
papers = typer.Typer(help="Add and list papers.")
ideas = typer.Typer(help="Generate, add, read, comment on and select ideas.")
experiment = typer.Typer(help="Add an experiment of your own.")
app.add_typer(papers, name="papers")
app.add_typer(ideas, name="ideas")
app.add_typer(experiment, name="experiment")

HERE = Path()
Folder = Annotated[Path, Option("--study", metavar="DIR", help="The study's folder.")]
Json = Annotated[bool, Option("--json", help="Print one JSON value; progress goes to standard error.")]
IdeaId = Annotated[str, Argument(metavar="IDEA", help="Such as idea-1.")]
WorkId = Annotated[str, Argument(metavar="ID", help="An experiment (exp-1) or one of its runs (run-1).")]
Guidance = Annotated[str, Option(help="A line for the ideator, such as a topic or a constraint.")]
Stage = Annotated[str, Option(metavar="pilot|full", help="Where to stop.")]


@app.command()
def demo(
    directory: Annotated[Path | None, Argument(metavar="DIR", help="A new folder; demo-study if left out.")] = None,
    live: Annotated[bool, Option("--live", help="Ask the model that is set, not the recording.")] = False,
    folder: Annotated[Path | None, Option("--study", metavar="DIR", help="The same as DIR.")] = None,
    as_json: Json = False,
) -> None:
    """Go from papers to reports once, with no key."""
    names = (Path("demo-study" if number == 1 else f"demo-study-{number}") for number in count(1))
    study = Study(directory or folder or next(name for name in names if not name.exists()))
    output.batch(as_json, study, study.demo(live=live))


@app.command()
def init(
    directory: Annotated[Path | None, Argument(metavar="DIR")] = None, folder: Folder = HERE, as_json: Json = False
) -> None:
    """Start a study. A folder that is one already is left as it is."""
    study = Study(directory or folder, quiet=True).init()
    lines = [
        f"The study is in {study.folder}, with its settings in study.toml.",
        f"Next: {output.command(study, 'papers add FILE...')}",
    ]
    output.emit(as_json, {"study": str(study.folder)}, lines)


@app.command()
def doctor(folder: Folder = HERE, as_json: Json = False) -> None:
    """Check the study, the models and the sandbox, at no cost."""
    checks = Study(folder).doctor()
    ok = all(check.status != "fail" for check in checks)
    lines = [f"{check.status:5} {check.name:8} {check.message}" for check in checks]
    output.emit(as_json, {"ok": ok, "checks": [check.model_dump() for check in checks]}, lines)
    raise typer.Exit(0 if ok else 1)


@papers.command("add")
def add_papers(
    files: Annotated[list[Path], Argument(metavar="FILE...")], folder: Folder = HERE, as_json: Json = False
) -> None:
    """Add PDF, LaTeX, Markdown or text files, or folders of them."""
    output.papers(as_json, Study(folder).add_papers(*files))


@papers.command("list")
def list_papers(folder: Folder = HERE, as_json: Json = False) -> None:
    """List the papers."""
    output.papers(as_json, Study(folder).papers())


@ideas.command("generate")
def generate_ideas(
    number: Annotated[int, Option("--count", "-n", help="How many.")] = 6,
    guidance: Guidance = "",
    folder: Folder = HERE,
    as_json: Json = False,
) -> None:
    """Draw new ideas from pairs of papers."""
    output.ideas(as_json, Study(folder).generate_ideas(number, guidance=guidance))


@ideas.command("add")
def add_idea(
    hypothesis: Annotated[str, Argument(help="One sentence that an experiment could show to be false.")],
    name: Annotated[str | None, Option(help="A few words.")] = None,
    description: Annotated[str, Option(help="All else that the planner should know.")] = "",
    folder: Folder = HERE,
    as_json: Json = False,
) -> None:
    """Add an idea of your own."""
    output.ideas(as_json, [Study(folder).add_idea(hypothesis, name=name, description=description)])


@ideas.command("list")
def list_ideas(
    everything: Annotated[bool, Option("--all", help="Include duplicates.")] = False,
    whole: Annotated[bool, Option("--long", help="Show every field.")] = False,
    folder: Folder = HERE,
    as_json: Json = False,
) -> None:
    """List the ideas with their comments."""
    output.ideas(as_json, Study(folder).ideas(all=everything), whole=whole)


@ideas.command()
def comment(
    idea: IdeaId,
    text: str,
    author: Annotated[str | None, Option(help="Your login name if left out.")] = None,
    folder: Folder = HERE,
    as_json: Json = False,
) -> None:
    """Comment on an idea. The planner reads the comments."""
    output.ideas(as_json, [Study(folder).comment(idea, text, author=author)])


@ideas.command()
def select(
    ids: Annotated[list[str], Argument(metavar="IDEA...")], folder: Folder = HERE, as_json: Json = False
) -> None:
    """Mark ideas for `discover` to run first."""
    output.ideas(as_json, Study(folder).select(*ids))


@app.command()
def plan(idea: IdeaId, folder: Folder = HERE, as_json: Json = False) -> None:
    """Turn an idea and its comments into a plan."""
    study = Study(folder)
    output.experiment(as_json, study, study.plan(idea))


@experiment.command("add")
def add_experiment(
    source: Annotated[Path, Argument(metavar="FOLDER")], folder: Folder = HERE, as_json: Json = False
) -> None:
    """Copy in a plan.yaml, and an experiment.py if there is one. Your code runs as it is, with no model."""
    study = Study(folder)
    output.experiment(as_json, study, study.add_experiment(source))


@app.command()
def run(
    id: WorkId,
    stage: Stage = "pilot",
    repeats: Annotated[int, Option(help="Independent runs, each with its own code and seeds.")] = 1,
    folder: Folder = HERE,
    as_json: Json = False,
) -> None:
    """Build and run an experiment up to its pilot. --stage full approves the rest."""
    study = Study(folder)
    output.batch(as_json, study, study.run(id, stage=stage, repeats=repeats))


@app.command()
def status(folder: Folder = HERE, as_json: Json = False) -> None:
    """Show the experiments, their runs and the spending."""
    study = Study(folder)
    runs, experiments, usage = study.status(), study.experiments(), study.usage()
    started = {run.experiment for run in runs}
    lines = [f"Spent so far: {usage}"]
    lines += [line for run in runs for line in output.run_lines(study, run)]
    lines += [f"\n{item.id}  {one_line(item.title)}\n  Not run yet." for item in experiments if item.id not in started]
    value = {
        "runs": [output.run_value(study, run) for run in runs],
        "experiments": [item.model_dump() for item in experiments],
        "cost_usd": usage.cost_usd,
        **usage.model_dump(include={"calls", "input_tokens", "output_tokens"}),
    }
    output.emit(as_json, value, lines if experiments else [*lines, "No experiments yet. `plan IDEA` makes one."])


@app.command()
def report(
    id: WorkId, format: Annotated[str, Option(metavar="html|md")] = "html", folder: Folder = HERE, as_json: Json = False
) -> None:
    """Write a run's report from its executed notebook."""
    path = Study(folder).report(id, format=format)
    output.emit(as_json, {"path": str(path)}, [output.near(path)])


@app.command()
def discover(
    files: Annotated[list[Path] | None, Argument(metavar="PAPER...", help="Papers to add first.")] = None,
    number: Annotated[int, Option("--ideas", help="How many ideas to generate.")] = 6,
    top: Annotated[int, Option(help="How many ideas to run.")] = 2,
    stage: Stage = "full",
    guidance: Guidance = "",
    folder: Folder = HERE,
    as_json: Json = False,
) -> None:
    """Go unattended from papers to reports.

    Ideas that you selected run first, then the ideator's first choice from each pair of papers.
    A pilot with no blocking flag goes on to the full stage.
    """
    study = Study(folder)
    output.batch(as_json, study, study.discover(files or [], ideas=number, top=top, stage=stage, guidance=guidance))
