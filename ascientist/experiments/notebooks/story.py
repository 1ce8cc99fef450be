"""The cells of a notebook that the sandbox executes, each with its prose: method, parameters, code and trials.

The host adds the answer, the intervals, the figures and the checks once it has judged the rows.
"""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from nbformat import NotebookNode

from ascientist.experiments.notebooks.cell_prose import cell_lines
from ascientist.experiments.notebooks.layout import (
    OWN_PREFIX,
    TRIALS_SOURCE,
    UNCOMPARED_TAG,
    code_cell,
    numbered,
    prose_cell,
    set_up_source,
)
from ascientist.experiments.notebooks.safe_markdown import safe_markdown
from ascientist.lab.protocol import DATA_FOLDER, TRIALS_CELL
from ascientist.records.plans.plan import Plan, StageName
from ascientist.records.runs import design_words
from ascientist.records.runs.cell_numbers import positions, trials_number
from ascientist.records.runs.versions import Cell
from ascientist.text import fenced, joined, markdown

_WIDTH, _ROOM_FOR_A_KEY = 104, 12
_MEANS = "Prints each condition's mean, and what each claim is about."
# The words above the trials, and above what is printed of them.
_TRIALS_PROSE = {
    "simulation": ("Runs every condition on the same seeds.", _MEANS),
    "prediction": ("Gives every condition the same rows, and scores its predictions.", _MEANS),
    "items": ("Gives every condition the same items, which no other stage has.", _MEANS),
    "observations": (
        "Takes this stage's rows: the open ones in a pilot, and in the full stage any that were sealed.",
        "Prints what each claim is about.",
    ),
}


def story_cells(
    plan: Plan, cells: Sequence[Cell], stage: StageName, seed: int, values: Mapping[str, Any]
) -> list[NotebookNode]:
    number = trials_number(cells)
    trials, analysis = _TRIALS_PROSE[plan.design.kind]
    repeats = all(metric.repeatable for metric in plan.metrics.values())
    heading = "## Conditions" if plan.conditions else "## Preparing the rows"
    return [
        prose_cell("plan", f"# {markdown(plan.title)}"),
        prose_cell("method", "## Method", *_method(plan)),
        prose_cell("about-parameters", "## Set-up", *_about_parameters(plan, stage)),
        code_cell("parameters", _parameters(plan, stage, seed), ["parameters"]),
        prose_cell("about-set-up", numbered(2, "Hands the plan and the parameters to ascientist's harness.")),
        code_cell("set-up", _set_up(plan, seed, values)),
        *([prose_cell("conditions", heading)] if cells else []),
        *_own_cells(plan, cells),
        prose_cell("results", "## Trials" if plan.conditions else "## Rows", numbered(number, trials)),
        code_cell(TRIALS_CELL, TRIALS_SOURCE, [UNCOMPARED_TAG]),  # which shows all that the conditions print
        prose_cell("about-analysis", numbered(number + 1, analysis)),
        code_cell("analysis", "results.describe()", [] if repeats else [UNCOMPARED_TAG]),
    ]


def _method(plan: Plan) -> list[str]:
    design = [*design_words.design(plan), *design_words.factors(plan)]
    claims = [f"{number}. {markdown(claim.statement())}." for number, claim in enumerate(plan.claims, 1)]
    return [
        f"**Hypothesis.** {markdown(plan.hypothesis)}",
        safe_markdown(plan.method),
        " ".join([f"**One observation** is {markdown(plan.unit).rstrip('.')}.", *map(markdown, design)]),
        "**Conditions**" if plan.conditions else "",
        "\n".join(f"- `{name}`: {markdown(about)}" for name, about in plan.conditions.items()),
        *(
            f"`{name}` runs, in a copy of the repository:\n\n{fenced(text, 'sh')}"
            for name, text in plan.command.items()
        ),
        "**Claims**" if claims else "",
        "\n".join(claims),
    ]


def _parameters(plan: Plan, stage: StageName, seed: int) -> str:
    """Offers only what can change the result."""
    if plan.design.kind == "observations":
        return f'stage = "{stage}"  # pilot for the open rows, or full for the sealed ones'
    noun = design_words.trial_noun(plan)
    lines = [
        f'stage = "{stage}"  # mini_pilot, pilot or full',
        f"seed = {seed}  # another number gives the conditions other random draws",
        f"trials = None  # the number of {noun}s; None for as many as the plan gives the stage",
    ]
    if _has_params(plan):
        lines.append("params = {}  # replaces values of the stage's params, which the next cell shows")
    return "\n".join(lines)


def _set_up(plan: Plan, seed: int, values: Mapping[str, Any]) -> str:
    written = "".join(["{\n", *(f"    {key!r}: {_literal(value, 4)},\n" for key, value in values.items()), "}"])
    if plan.design.kind == "observations":
        return set_up_source(written, f"stage, seed={seed}")
    with_params = '\nplan["stages"][stage].setdefault("params", {}).update(params)' if _has_params(plan) else ""
    return set_up_source(written) + with_params


def _literal(value: object, indent: int) -> str:
    """Python's source for it, with as many of its parts on a line as fit. pprint would give each a line."""
    if not isinstance(value, dict | list) or indent + len(repr(value)) <= _WIDTH - _ROOM_FOR_A_KEY:
        return repr(value)
    inner = indent + 4
    if isinstance(value, dict):
        brackets, parts = "{}", [f"{key!r}: {_literal(each, inner)}," for key, each in value.items()]
    else:
        brackets, parts = "[]", [f"{_literal(each, inner)}," for each in value]
    lines: list[str] = []
    for part in parts:
        if lines and "\n" not in lines[-1] + part and len(f"{lines[-1]} {part}") <= _WIDTH:
            lines[-1] += f" {part}"
        else:
            lines.append(" " * inner + part)
    return "\n".join([brackets[0], *lines, " " * indent + brackets[1]])


def _has_params(plan: Plan) -> bool:
    return any(stage.params for _, stage in plan.stages)


def _about_parameters(plan: Plan, stage: StageName) -> list[str]:
    design, notes = plan.design, []
    if design.owned:
        notes.append(
            f"Outside the sandbox, the notebook reads {markdown(joined(design.tables))} from the folder "
            f"`{DATA_FOLDER}` of its study or bundle. If a bundle came without its data, put the file there."
        )
    if design.kind == "observations":
        notes.append("Nothing is drawn at random, so there is no seed and no number of trials.")
        notes.append("" if design.sealed else "No row is sealed, so every stage gives the same result.")
    if design.split.by == "time":
        notes.append("The full stage makes enough forecasts to cover the sealed rows, however few are asked for.")
    if stage != "full" and design_words.seals(plan):
        notes.append("The stage `full` opens data that no pilot has seen, and the study cannot count such a look.")
    if plan.uses_model:
        notes.append("Recorded model calls are played back. Any other call needs `ASCIENTIST_MODEL` and its key.")
    how = "The parameters. Edit them and run all cells, or set them with `papermill -p`."
    return [numbered(1, how), " ".join(filter(None, notes))]


def _own_cells(plan: Plan, cells: Sequence[Cell]) -> Iterator[NotebookNode]:
    """The author's prose above a code cell takes the place of the computed line."""
    numbers = {position: number for number, position in positions(cells).items()}
    lines = dict(zip(numbers, cell_lines(plan, [cells[position - 1].source for position in numbers]), strict=True))
    for position, cell in enumerate(cells, 1):
        if cell.kind == "code":
            if position in lines:
                yield prose_cell(f"about-{position}", numbered(numbers[position], lines[position]))
            # Times, progress bars, addresses and warnings differ between runs. The results are compared further down.
            yield code_cell(f"{OWN_PREFIX}{position}", cell.source, [UNCOMPARED_TAG])
            continue
        *earlier, last = safe_markdown(cell.source).split("\n\n")
        if position + 1 in numbers and (labelled := _with_number(last, numbers[position + 1])):
            last = labelled
            del lines[position + 1]
        yield prose_cell(f"{OWN_PREFIX}{position}", *earlier, last)


def _with_number(paragraph: str, number: int) -> str | None:
    """None where it is no plain paragraph, such as a heading or a list."""
    headings = [line for line in paragraph.split("\n")[:1] if line.startswith("#")]
    lines = paragraph.split("\n")[len(headings) :]
    if not lines or not lines[0][:1].isalpha() or any(line.lstrip()[:3] in ("```", "~~~", "===") for line in lines):
        return None
    return "\n\n".join([*headings, numbered(number, "\n".join(lines))])
