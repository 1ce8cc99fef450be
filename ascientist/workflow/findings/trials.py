"""A stage's trials as a tidy DataFrame."""

import io
import json
import re
from collections.abc import Sequence
from typing import Any

import pandas as pd
import pyarrow as pa
from pyarrow import csv

from ascientist.errors import AscientistError
from ascientist.lab.factors import level_text
from ascientist.lab.protocol import knockout_file, rows_file, trials_file
from ascientist.lab.trial_files import cell_text, unguarded
from ascientist.records.plans.plan import Plan
from ascientist.records.runs.run import Run
from ascientist.store.folder import Store
from ascientist.workflow.findings.trials_evidence import StageEvidence, stage_evidence

_KNOCKOUT_COLUMN = "without"
_WHOLE_NUMBER = r"0|-?[1-9][0-9]{0,17}"
_NUMBER = rf"(?:{_WHOLE_NUMBER})|-?(?:0|[1-9][0-9]*)\.(?:0|[0-9]*[1-9])(?:e[+-][0-9]+)?"


def trial_frame(store: Store, run: Run, stage: str | None = None, *, knockouts: bool = False) -> pd.DataFrame:
    """A row for each condition, setting and trial of the run's latest result, or of its latest at that stage.

    `knockouts` adds the treatments' trials with a mechanism off, and a column `without` that names it.
    A design of observations has no conditions, and gives the rows that its claims were tested on.
    """
    evidence = stage_evidence(store, run, stage)
    frame = frame_of(evidence, knockouts=knockouts)
    frame.attrs = {"run": run.id, "stage": evidence.result.stage}
    return frame


def frame_of(evidence: StageEvidence, *, knockouts: bool = False) -> pd.DataFrame:
    plan, stage = evidence.plan, evidence.result.stage
    if plan.design.kind == "observations":
        return pd.DataFrame(json.loads(evidence.file(rows_file(stage))))
    frame = _read(evidence, trials_file(stage))
    if not knockouts:
        return _typed(frame, plan)
    mechanisms = knocked_out(evidence)
    parts = [frame, *(_read(evidence, knockout_file(stage, name)) for name in mechanisms)]
    frame = _typed(pd.concat(parts, ignore_index=True), plan)
    without = pd.Series([None, *mechanisms], dtype="string").repeat([len(part) for part in parts])
    frame.insert(1, knockout_column(frame.columns), without.array)
    return frame


def knocked_out(evidence: StageEvidence) -> list[str]:
    """The mechanisms that the stage ran a treatment without."""
    written = evidence.closing.files if evidence.closing else evidence.result.evidence
    return [name for name in evidence.plan.mechanisms if knockout_file(evidence.result.stage, name) in written]


def knockout_column(taken: Sequence[str]) -> str:
    name = _KNOCKOUT_COLUMN
    while name in taken:
        name += "_"
    return name


def _read(evidence: StageEvidence, name: str) -> pd.DataFrame:
    """The seeds and metrics as numbers, and the other columns as the file's text."""
    content = evidence.file(name)
    numbers = {"seed": pa.int64()} | dict.fromkeys(evidence.plan.metrics, pa.float64())
    parsing = csv.ParseOptions(newlines_in_values=True)
    try:
        columns = csv.open_csv(io.BytesIO(content), parse_options=parsing).schema.names
        types = csv.ConvertOptions(column_types=dict.fromkeys(columns, pa.string()) | numbers)
        table = csv.read_csv(io.BytesIO(content), parse_options=parsing, convert_options=types)
    except pa.ArrowInvalid as error:
        raise AscientistError(
            f"{name} of {evidence.run.id} cannot be read as a table ({error}). "
            f"Start a new run with `ascientist run {evidence.run.experiment}`."
        ) from error
    return table.to_pandas().rename(columns=unguarded)


def _typed(frame: pd.DataFrame, plan: Plan) -> pd.DataFrame:
    """Gives each factor the levels that the plan has, and each label of an item or a forecast its value."""
    for name in frame.columns.drop(["condition", "seed", *plan.metrics]):
        codes, texts = pd.factorize(frame[name])
        if name in plan.factors:
            levels = {cell_text(level): level for level in plan.factors[name]}
            values = pd.Series([levels[text] for text in texts])
        else:
            values = _labels(texts.tolist())
        frame[name] = values.array.take(codes)
    return frame


def _labels(texts: list[str]) -> "pd.Series[Any]":
    """Numbers or booleans only where that loses nothing, so that an id such as 007 stays text."""
    gap = level_text(None)
    labels = pd.Series([None if text == gap else text for text in texts])
    given = [text for text in texts if text != gap]
    has_gaps = len(given) < len(texts)
    if all(map(re.compile(_WHOLE_NUMBER).fullmatch, given)):
        return labels.astype("string").astype("Int64" if has_gaps else "int64")
    if all(map(re.compile(_NUMBER).fullmatch, given)) and len(set(map(float, given))) == len(given):
        return labels.astype(float)
    if set(given) <= {"True", "False"}:
        return labels.map({"True": True, "False": False}).astype("boolean" if has_gaps else bool)
    return labels.map(unguarded, na_action="ignore")
