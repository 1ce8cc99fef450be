"""A file of trials as columns. It needs no pandas, whose import would keep the viewer waiting."""

import io
import re
from collections.abc import Sequence

import pyarrow as pa
from pyarrow import csv

from ascientist.errors import AscientistError
from ascientist.lab.factors import Level, level_text
from ascientist.lab.protocol import knockout_file, trials_file
from ascientist.lab.trial_files import unguarded
from ascientist.workflow.findings.trials_evidence import StageEvidence

_WHOLE_NUMBER = re.compile(r"0|-?[1-9][0-9]{0,17}")
_NUMBER = re.compile(rf"{_WHOLE_NUMBER.pattern}|-?(?:0|[1-9][0-9]*)\.(?:0|[0-9]*[1-9])(?:e[+-][0-9]+)?")
_BOOLEANS = {"True": True, "False": False}


def trial_tables(evidence: StageEvidence, knockouts: bool) -> dict[str | None, pa.Table]:
    """The trials under None and, if asked for, those of each knock-out under its mechanism.

    Seeds and metrics are numbers. Every other column has the file's text, as a dictionary and its codes.
    """
    stage = evidence.result.stage
    tables: dict[str | None, pa.Table] = {None: _read(evidence, trials_file(stage))}
    for mechanism in knocked_out(evidence) if knockouts else ():
        tables[mechanism] = _read(evidence, knockout_file(stage, mechanism))
    return tables


def knocked_out(evidence: StageEvidence) -> list[str]:
    """The mechanisms that the stage ran a treatment without."""
    written = evidence.closing.files if evidence.closing else evidence.result.evidence
    return [name for name in evidence.plan.mechanisms if knockout_file(evidence.result.stage, name) in written]


def label_values(texts: Sequence[str]) -> list[Level]:
    """The values of a column's distinct cells: numbers or booleans only where that loses nothing, so 007 stays text."""
    gap = level_text(None)
    given = [text for text in texts if text != gap]
    values: Sequence[Level]
    if all(map(_WHOLE_NUMBER.fullmatch, given)):
        values = list(map(int, given))
    elif all(map(_NUMBER.fullmatch, given)) and len(set(map(float, given))) == len(given):
        values = list(map(float, given))
    elif all(text in _BOOLEANS for text in given):
        values = [_BOOLEANS[text] for text in given]
    else:
        values = [unguarded(text) if text[:1] == "'" else text for text in given]
    if len(given) == len(texts):
        return list(values)
    in_order = iter(values)
    return [None if text == gap else next(in_order) for text in texts]


def _read(evidence: StageEvidence, name: str) -> pa.Table:
    content = evidence.file(name)
    parsing = csv.ParseOptions(newlines_in_values=True)
    try:
        header = content[: content.find(b"\n") + 1]
        names = csv.read_csv(io.BytesIO(header if header.count(b'"') % 2 == 0 else content), None, parsing).column_names
        types = dict.fromkeys(names, pa.dictionary(pa.int32(), pa.string()))
        types |= {"seed": pa.int64(), **dict.fromkeys(evidence.plan.metrics, pa.float64())}
        # In one block, a column has one dictionary.
        whole = csv.ReadOptions(block_size=len(content) + 1)
        table = csv.read_csv(io.BytesIO(content), whole, parsing, csv.ConvertOptions(column_types=types))
    except pa.ArrowInvalid as error:
        raise AscientistError(
            f"{name} of {evidence.run.id} cannot be read as a table ({error}). "
            f"Start a new run with `ascientist run {evidence.run.experiment}`."
        ) from error
    return table.rename_columns(list(map(unguarded, names))).combine_chunks()
