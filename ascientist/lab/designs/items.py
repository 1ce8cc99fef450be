"""The design `items`: each stage gets items of its own, without their answers."""

import json
from difflib import get_close_matches
from typing import Any

import numpy as np
import pandas as pd

from ascientist.lab.designs import frames
from ascientist.lab.designs.arm_holder import ArmHolder, Variant
from ascientist.lab.designs.holder import Misfit, Refused, column_of, table_names
from ascientist.lab.designs.matching import answer_fault, score_item
from ascientist.lab.designs.splitting import MIXING, SEALING, Rows, numbered, shuffled
from ascientist.lab.factors import level_text
from ascientist.lab.kinds.base import Where
from ascientist.lab.kinds.scope import Scope, is_among
from ascientist.lab.protocol import ITEM_COLUMN, MAX_TRIALS, answers_file
from ascientist.lab.trial_files import cell_text, unguarded


def pilot_items(plan: dict[str, Any]) -> int:
    """How many items the mini pilot and the pilot take from the front of their order."""
    return int(plan["stages"]["mini_pilot"]["trials"] + plan["stages"]["pilot"]["trials"])


class ItemHolder(ArmHolder):
    def __init__(self, plan: dict[str, Any], stage: str, seed: int, table: pd.DataFrame, wanted: int | str) -> None:
        super().__init__(plan, stage, seed)
        design = self.design
        (self._data,) = table_names(design)
        for key in ("id", "answer", "cluster"):
            if design[key]:
                column_of(table, self._data, design[key], key)
        for name in design["by"]:
            column_of(table, self._data, name, "by")
        order = self._order(table)
        self._check(table, order)
        seen = max(pilot_items(plan), plan.get("seen_items", 0))
        places = self._of_the_stage(order, seen, wanted)
        self._items = table.iloc[places]
        self._piloted = table.iloc[order[:seen]]
        self._repeats = design["repeats"]
        self.trials = len(places) * self._repeats
        if self.trials > MAX_TRIALS:
            raise Misfit(
                ("stages", stage),
                f"the stage would make {self.trials:,} trials of its items and their repeats, and the limit is "
                f"{MAX_TRIALS:,}; give it a smaller number of items.",
            )
        self._answers = frames.cells(self._items[design["answer"]]) if design["answer"] else []
        self._labels = {ITEM_COLUMN: frames.cells(self._items[design["id"]]) if design["id"] else (places + 1).tolist()}
        for name in filter(None, (design["cluster"], *design["by"])):
            self._labels[name] = frames.cells(self._items[name])
        left_out = len(table) - len(order)
        self.split = f"items by {design['cluster']}, without {left_out}"
        sizes = {"rows": len(order), "sealed": max(0, len(order) - seen), "left_out": left_out, "given": len(places)}
        self.held = [{"data": self._data, **sizes}]

    def _order(self, table: pd.DataFrame) -> Rows:
        """The usable rows. Those of a cluster stand together, so that the pilots leave the other clusters unseen."""
        order: Rows = shuffled(len(table), SEALING)
        needed = [self.design[key] for key in ("answer", "cluster") if self.design[key]]
        order = order.compress(table[needed].notna().all(axis=1).to_numpy()[order])
        if self.design["cluster"]:
            clusters = numbered(table[self.design["cluster"]].astype(str))
            turns = shuffled(clusters.max(initial=0) + 1, SEALING)
            order = order[np.argsort(turns[clusters[order]], kind="stable")]
        return order

    def _check(self, table: pd.DataFrame, order: Rows) -> None:
        design, usable = self.design, table.iloc[np.sort(order)]
        names = usable[[design["id"]] if design["id"] else usable.columns].astype(str)
        if (repeated := names.duplicated()).any():
            same = f'the same "{design["id"]}"' if design["id"] else "the same cells"
            raise Misfit(
                ("design", "id"),
                f"row {repeated.idxmax() + 1:,} of {self._data} has {same} as an earlier one, and each item counts "
                'once. Remove it, or name as "id" a column that tells the items apart.',
            )
        for score in set(self.scores.values()):
            for row, answer in zip(usable.index, frames.cells(usable[design["answer"]]), strict=True):
                if fault := answer_fault(score, answer):
                    raise Misfit(
                        ("design", "answer"),
                        f"the answer in row {row + 1:,} of {self._data} cannot be scored by {score}: "
                        f"{fault.rstrip('.')}. Correct the table, or choose another score.",
                    )

    def _of_the_stage(self, order: Rows, seen: int, wanted: int | str) -> Rows:
        first = self.plan["stages"]["mini_pilot"]["trials"]
        start = {"mini_pilot": 0, "pilot": first, "full": seen}[self.stage]
        left = order[start:]
        if self.stage == "full":  # from all clusters, however few items are asked for
            left = left[shuffled(len(left), MIXING)]
        count = len(left) if wanted == "all" else int(wanted)
        if not 0 < count <= len(left):
            fix = 'Write "trials: all" for the full stage' if self.stage == "full" and len(left) else "Add items"
            raise Misfit(
                ("stages", self.stage),
                f"{self._data} has {len(order):,} items, and earlier pilots take {min(start, len(order)):,} of them, "
                f"which leaves {len(left):,} for this stage. {fix}, or give the pilots fewer.",
            )
        return left[:count]

    def check(self) -> None:
        cluster = self.design["cluster"]
        if cluster and self.stage == "full" and len(set(map(str, self._labels[cluster]))) < 2:
            raise Misfit(
                ("design", "cluster"),
                f'the full stage\'s items all have the same "{cluster}", so they are one observation. Name a column '
                'with more groups, or leave "cluster" out if the items are independent.',
            )
        if self.stage == "full":
            for number, claim in enumerate(self.plan.get("claims", [])):
                self._check_categories(number, Scope.of(claim).where)

    def _check_categories(self, claim: int, where: Where) -> None:
        for column in where.keys() & set(self.design["by"]):
            known = sorted({unguarded(cell_text(label)) for label in self._labels[column]})
            for level in where[column]:
                if not any(is_among(each, [level]) for each in known):
                    seen = {unguarded(cell_text(label)) for label in frames.cells(self._piloted[column])}
                    near = get_close_matches(level_text(level), sorted(seen.intersection(known)), n=1)
                    fix = f'did you mean "{near[0]}"?' if near else "write it as the table has it, or add items."
                    raise Misfit(
                        ("claims", claim, "where"),
                        f'no item of the full stage has "{level_text(level)}" in the column "{column}"; {fix}',
                    )

    def rows(self, *which: Any) -> pd.DataFrame:
        return self._items.drop(columns=self.design["answer"] or [])

    def to_look_at(self) -> pd.DataFrame:
        return self._items

    def paths(self) -> list[str]:
        return list(self._items[self.design["files"]["column"]])

    def checked(self, variant: Variant, index: int, prediction: Any) -> Any:
        json.dumps(prediction, allow_nan=False)
        return prediction

    def score(self) -> dict[str, bytes]:
        if not self.scores:
            return {}
        lines = []
        for index, seed in enumerate(self.seeds()):
            answer, item = self._answers[index // self._repeats], self._labels[ITEM_COLUMN][index // self._repeats]
            for variant in self.variants:
                prediction = self.predictions[variant][index]
                try:
                    scores = {name: score_item(score, prediction, answer) for name, score in self.scores.items()}
                except ValueError as error:
                    raise Refused(f"{variant.condition} cannot be scored on an item: {error}") from error
                self.metrics[variant][index] |= scores
                line = {**variant._asdict(), "seed": seed, "item": item, "prediction": prediction, "answer": answer}
                lines.append(json.dumps(line) + "\n")
        return {answers_file(self.stage): "".join(lines).encode()}

    def labels(self, index: int, variant: Variant) -> dict[str, Any]:
        return {name: values[index // self._repeats] for name, values in self._labels.items()}
