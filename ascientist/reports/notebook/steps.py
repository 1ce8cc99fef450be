"""The steps that follow a notebook's trials, each with its prose, its code and what that shows.

The host executes them, on the rows that it has checked. A sandbox never has the sealed rows' scores, and the
experiment's code could change what it prints. In an ordinary kernel they run as any other cell.
"""

import io
from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from nbformat import NotebookNode, v4

from ascientist.reports.notebook.checked_rows import CheckedRows
from ascientist.reports.notebook.interval_code import interval_code
from ascientist.text import markdown

STEP_KINDS = ("rows", "interval", "figure")  # with which a step's id begins
MOST_METRICS_DRAWN = 8
_ABOUT_ROWS = (
    "Reads the results as the verdict does. The outputs from here on were computed outside the sandbox, on the rows "
    "that ascientist had checked."
)


class Step(NamedTuple):
    id: str
    heading: str  # this and `about` are Markdown
    about: str
    source: str
    metrics: Sequence[str] = ()  # those that its output depends on


def executed_steps(rows: CheckedRows) -> list[tuple[Step, list[NotebookNode]]]:
    namespace: dict[str, Any] = {"results": rows}
    return [(step, _outputs(step.source, namespace)) for step in _steps(rows)]


def _steps(rows: CheckedRows) -> Iterator[Step]:
    plan = rows.plan
    yield Step("rows", "## Analysis", _ABOUT_ROWS, _rows_source(rows))
    for number, claim in enumerate(plan.claims, 1):
        about, source = interval_code(rows, number)
        heading = f"### Claim {number}: {markdown(claim.statement())}"
        yield Step(f"interval-{number}", heading, markdown(about), source, claim.measured())
        about = f"Draws the results behind claim {number}."
        yield Step(f"figure-{number}", "", about, f"display(rows.figure({number}))", claim.measured())
    for number, metric in enumerate([] if plan.claims else list(plan.metrics)[:MOST_METRICS_DRAWN], 1):
        about = f"Draws {markdown(metric)} in each condition."
        yield Step(f"figure-{number}", "", about, f"display(rows.figure_of({metric!r}))", [metric])


def _rows_source(rows: CheckedRows) -> str:
    if not rows.plan.claims:
        imports = ""
    elif rows.plan.conditions:
        imports = "import numpy as np\nfrom scipy.special import stdtrit as t_quantile\n\n"
    else:
        imports = "import numpy as np\nimport pandas as pd\nfrom statsmodels.regression.linear_model import OLS\n\n"
    look = f", look={rows.results.look}" if rows.results.look > 1 else ""
    others = f", other_p={list(rows.results.other_p)!r}" if rows.results.other_p else ""
    read = f"rows = CheckedRows.of(results{look}{others})"
    return f"{imports}from ascientist.reports.notebook import CheckedRows\n\n{read}"


def _outputs(source: str, namespace: dict[str, Any]) -> list[NotebookNode]:
    """Executes a cell of ascientist's own, and gives what a kernel would show of it."""
    printed, outputs = io.StringIO(), []

    def display(picture: Any) -> None:
        data, metadata = picture._repr_mimebundle_()
        outputs.append(v4.new_output("display_data", data, metadata=metadata))

    namespace |= {"print": partial(print, file=printed), "display": display}
    with np.errstate(all="ignore"):
        exec(source, namespace)
    return [v4.new_output("stream", text=printed.getvalue())] if printed.getvalue() else outputs
