"""The test rows of a prediction's trial, each with its truth and what every condition predicted."""

from typing import TYPE_CHECKING, Any

import numpy as np

from ascientist.lab.designs import predictions
from ascientist.lab.designs.arm_holder import Variant, variants
from ascientist.lab.designs.frames import cells
from ascientist.lab.designs.holder import table_of
from ascientist.lab.designs.scoring import Predicted
from ascientist.lab.protocol import predictions_file
from ascientist.workflow.findings.trials_evidence import StageEvidence
from ascientist.workflow.findings.trials_view.cells import clipped
from ascientist.workflow.findings.trials_view.grid import Arm
from ascientist.workflow.findings.trials_view.source_table import missing_note, source_table

if TYPE_CHECKING:
    import pandas as pd

PAGE_ROWS = 25
_MOST_FEATURES = 20


class PredictedRows:
    def __init__(self, evidence: StageEvidence, trials: int) -> None:
        plan = evidence.plan
        self._evidence, self._design, self._trials = evidence, plan.design, trials
        ways = variants(
            {**plan.written(), "switched_off": plan.switched_off(evidence.result.rules)}, len(plan.settings())
        )
        content = evidence.file(predictions_file(evidence.result.stage))
        self._keys, predicted = predictions.read(content, len(plan.design.tables), len(ways))
        self._predicted = dict(zip(ways, predicted, strict=True))
        self._tables: dict[int, pd.DataFrame | None] = {}

    def page(self, trial: int, setting: int, arms: list[Arm], first: int, differing: bool) -> dict[str, Any]:
        """`differing` keeps the rows on which the conditions disagree and, of numbers, puts the widest apart first."""
        place = table_of({"data": self._design.data}, self._evidence.plan.settings()[setting])
        key, table = self._keys[place], self._table(place)
        of_key, of_predictions = self._parts(key, trial)
        truth, rows = key.truth[of_key], key.rows[of_key]
        given = [self._predicted[Variant(arm.condition, setting, arm.off)] for arm in arms]
        values = np.array([each.values[of_predictions] for each in given])
        spread = np.ptp(values[[arm.off is None for arm in arms]], axis=0)
        order = np.argsort(rows) if key.origins is None else np.arange(len(rows))
        if differing:
            order = order[spread[order] > 0] if key.classes else np.argsort(-spread)[: np.count_nonzero(spread)]
        first = max(0, min(first, len(order) - 1)) // PAGE_ROWS * PAGE_ROWS
        shown = order[first : first + PAGE_ROWS]
        names = self._class_names(table, key.classes)
        features = {} if table is None else self._features(table.iloc[rows[shown]])
        return {
            "target": self._design.target,
            "of_classes": bool(key.classes),
            "features": list(features),
            "total": len(rows),
            "disagreeing": int(np.count_nonzero(spread)),
            "differing": differing,
            "count": len(order),
            "first": first,
            "size": PAGE_ROWS,
            "note": missing_note(self._design.tables[place]) if table is None else "",
            "rows": [
                {
                    "row": int(rows[at]) + 1,
                    "truth": names[truth[at]] if names else clipped(float(truth[at])),
                    "predictions": [_prediction(each, of_predictions.start + at, truth[at], names) for each in given],
                    "features": [clipped(column[line], 60) for column in features.values()],
                }
                for line, at in enumerate(shown.tolist())
            ],
        }

    def _parts(self, key: predictions.AnswerKey, trial: int) -> tuple[slice, slice]:
        """Where the trial's rows are in the answer key, and in a condition's predictions."""
        if len(key.sizes) < self._trials:  # all trials have the same rows
            size = int(key.sizes[0])
            return slice(0, size), slice(trial * size, (trial + 1) * size)
        start = int(key.sizes[:trial].sum())
        part = slice(start, start + int(key.sizes[trial]))
        return part, part

    def _table(self, place: int) -> "pd.DataFrame | None":
        if place not in self._tables:
            self._tables[place] = source_table(self._evidence, self._design.tables[place])
        return self._tables[place]

    def _class_names(self, table: "pd.DataFrame | None", classes: int) -> list[str]:
        if table is None or not classes:
            return [f"class {code}" for code in range(classes)]
        return [clipped(name, 60) for name in sorted(table[self._design.target].dropna().unique().tolist())]

    def _features(self, rows: "pd.DataFrame") -> dict[str, list[Any]]:
        design = self._design
        features = rows.columns.drop(design.target) if design.features is None else design.features
        names = list(dict.fromkeys([*filter(None, [design.split.column]), *features]))
        return {name: cells(rows[name]) for name in names[:_MOST_FEATURES]}


def _prediction(predicted: Predicted, at: int, truth: Any, classes: list[str]) -> dict[str, Any]:
    value = predicted.values[at]
    if not classes:
        return {"text": clipped(float(value)), "right": None, "note": f"{value - truth:+.3g}"}
    note = ""
    if predicted.probabilities is not None:
        note = f"{predictions.for_each_class(predicted.probabilities[at : at + 1])[0, value]:.0%}"
    return {"text": classes[value], "right": bool(value == truth), "note": note}
