"""What the user is told of where ideas come from, in a study with no papers."""

import shlex
from collections.abc import Sequence

from ascientist.errors import InputError
from ascientist.ideas.tables import usable_tables, why_unusable, with_tables
from ascientist.records.plans.resources import Dataset
from ascientist.workflow.context.datasets import datasets
from ascientist.workflow.context.workspace import Workspace


def has_source(workspace: Workspace) -> bool:
    """Whether the study has a paper or a table to draw new ideas from."""
    return bool(workspace.store.papers.all() or with_tables(datasets(workspace.folder)))


def no_source(workspace: Workspace) -> InputError:
    reasons = _unusable(workspace)
    lacking = "no table that can be used" if reasons else "no data"
    ways = "Add papers with `ascientist papers add FILE...`, or a table with `ascientist data add FILE`."
    return InputError(" ".join([f"This study has no papers and {lacking} to draw ideas from.", *reasons, ways]))


def tell_of_unusable_data(workspace: Workspace) -> None:
    if reasons := _unusable(workspace):
        workspace.progress.notice(" ".join(["Some data gives no ideas.", *reasons]))


def tell_what_the_model_saw(workspace: Workspace, data: Sequence[Dataset]) -> None:
    names = ", ".join(dataset.name for dataset in data)
    table = shlex.quote(next(iter(usable_tables(data[0]))))
    workspace.progress.notice(
        f"These ideas come from {names} alone. The model saw only the columns' names and types and how their values "
        f"repeat, and no row. To have it look at the open rows, run `ascientist explore {table}`."
    )


def _unusable(workspace: Workspace) -> list[str]:
    return [why_unusable(item) for item in datasets(workspace.folder) if not (item.carried or usable_tables(item))]
