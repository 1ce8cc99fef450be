"""A design's table as a stage had it, from which the viewer takes that stage's items and test rows."""

from typing import TYPE_CHECKING

from ascientist.lab.tables.options import TableError
from ascientist.store import files
from ascientist.store.datasets import Datasets
from ascientist.workflow.findings.trials_evidence import StageEvidence

if TYPE_CHECKING:
    import pandas as pd


def source_table(evidence: StageEvidence, name: str) -> "pd.DataFrame | None":
    """None unless it is certainly unchanged: in another table, the stage's row numbers could lead to sealed rows."""
    run = evidence.run
    dataset = next((item for item in run.data if item.name == name.partition("/")[0]), None)
    if dataset is None:
        return None
    # The run's record of its data is that of its last execution.
    digests = {use.digest for use in run.data_uses if use.data == dataset.name}
    if len(digests) > 1 and evidence.result.attempt < len(run.attempts):
        return None
    file = name.partition("/")[2]
    part = next((part for part in dataset.parts if part.reading and file in ("", part.file)), None)
    if part is None or part.reading is None:
        return None
    path = Datasets(evidence.store.folder).folder / dataset.entry / part.file
    try:
        table = part.reading.frame(path) if files.sha256(path) == part.digest else None
    except (OSError, TableError):
        return None
    held = {each.data: each.rows + each.left_out for each in evidence.closing.held} if evidence.closing else {}
    if table is None or len(table) != held.get(name):
        return None
    return table.rename(columns=str).reset_index(drop=True)


def missing_note(name: str) -> str:
    return f'The data set "{name}" was changed or removed after this stage ran, so its columns are not shown.'
