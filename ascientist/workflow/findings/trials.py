"""A stage's trials as a tidy DataFrame."""

import json
from typing import Any

import pandas as pd

from ascientist.lab.factors import Level
from ascientist.lab.protocol import rows_file
from ascientist.lab.trial_files import cell_text
from ascientist.records.plans.plan import Plan
from ascientist.records.runs.run import Run
from ascientist.store.folder import Store
from ascientist.workflow.findings.trials_evidence import StageEvidence, stage_evidence
from ascientist.workflow.findings.trials_table import label_values, trial_tables


def trial_frame(store: Store, run: Run, stage: str | None = None, *, knockouts: bool = False) -> pd.DataFrame:
    """A row for each condition, setting and trial of the run's latest result, or of its latest at that stage.

    `knockouts` adds the treatments' trials with a mechanism off, and a column `without` that names it.
    A design of observations has no conditions, and gives the rows that its claims were tested on.
    """
    evidence = stage_evidence(store, run, stage)
    if evidence.plan.design.kind == "observations":
        frame = pd.DataFrame(json.loads(evidence.file(rows_file(evidence.result.stage))))
    else:
        frame = _trials(evidence, knockouts)
    frame.attrs = {"run": run.id, "stage": evidence.result.stage}
    return frame


def _trials(evidence: StageEvidence, knockouts: bool) -> pd.DataFrame:
    tables = trial_tables(evidence, knockouts)
    frame = pd.concat([table.to_pandas() for table in tables.values()], ignore_index=True)
    for name in frame.columns.drop(["seed", *evidence.plan.metrics]):
        codes, texts = pd.factorize(frame[name])
        frame[name] = _column(_values(evidence.plan, name, texts.tolist())).array.take(codes)
    if knockouts:
        name = "without"
        while name in frame:  # a metric or a factor has the name
            name += "_"
        without = pd.Series(list(tables), dtype="string").repeat([len(table) for table in tables.values()])
        frame.insert(1, name, without.array)
    return frame


def _values(plan: Plan, column: str, texts: list[str]) -> list[Level]:
    if column == "condition":
        return list(texts)
    if column not in plan.factors:
        return label_values(texts)
    levels = {cell_text(level): level for level in plan.factors[column]}
    return [levels[text] for text in texts]


def _column(values: list[Level]) -> "pd.Series[Any]":
    """A gap does not turn whole numbers or booleans into another type."""
    kinds = frozenset(map(type, values))
    with_gaps = {frozenset({int, type(None)}): "Int64", frozenset({bool, type(None)}): "boolean"}
    return pd.Series(values, dtype=with_gaps.get(kinds))
