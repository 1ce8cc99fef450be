"""Runs that a tracker's export marks as unfinished. Their last logged value is not their result."""

from collections.abc import Sequence
from operator import attrgetter

from ascientist.errors import InputError
from ascientist.experiments.tables.given_tables import GivenTable
from ascientist.experiments.tables.trial_columns import plain
from ascientist.experiments.tables.trial_layouts import Measurement

_UNFINISHED = {
    "crashed",
    "fail",
    "failed",
    "killed",
    "pending",
    "preempted",
    "pruned",
    "running",
    "scheduled",
    "waiting",
}
# Columns that show an export of Weights & Biases, Optuna or MLflow.
_TRACKERS = ({"name", "runtime"}, {"name", "created"}, {"number"}, {"run_id"}, {"start_time", "duration"})


def without_unfinished(table: GivenTable, found: Sequence[Measurement], notices: list[str]) -> list[Measurement]:
    """Leaves out an unfinished run that was run again. Raises InputError for one that was not."""
    titles = list(map(plain, table.cells.written))
    states = {
        line: state
        for at, title in enumerate(titles)
        if title in ("state", "status")
        for line, state in zip(table.cells.lines, table.texts(at), strict=True)
        if state.lower() in _UNFINISHED
    }
    if not states:
        return list(found)
    run = attrgetter("label", "seed", "setting", "repeat")
    finished = {run(each) for each in found if each.line not in states}
    repeated = {each.line for each in found if each.line in states and run(each) in finished}
    standing = [each.line for each in found if each.line in states and each.line not in repeated]
    if standing and any(names <= set(titles) for names in _TRACKERS):
        raise InputError(
            f'{table.place(standing[0])} is a run in the state "{states[standing[0]]}". Finish it; or clear its state '
            "and give the value that a failure counts as; or remove its seed from every condition, and say so."
        )
    if standing:
        notices.append(f"The runs on {table.lines(standing)} did not finish. They count with the values given.")
    if repeated:
        notices.append(f"Left out {table.lines(repeated)}: runs that did not finish, and were run again.")
    return [each for each in found if each.line not in repeated]
