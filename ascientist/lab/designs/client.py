"""The kernel's side of an owned design: it fetches what a trial may see, and hands over what the code gave."""

import base64
import json
import os
import re
import sys
from collections.abc import Callable, Sequence
from functools import cache
from typing import Any

import pandas as pd

from ascientist.lab import datasets, host_channel
from ascientist.lab.arms import Arm, ExperimentError
from ascientist.lab.designs import frames, returned
from ascientist.lab.designs.holder import Holder, Message, Misfit, table_names, table_of
from ascientist.lab.protocol import FILES_DATASET, GATEWAY_VARIABLE
from ascientist.lab.trial import Trial

_MESSAGE_BYTES = 4_000_000
_ROWS_PER_MESSAGE = 50_000
_BUNDLED_SET = re.compile(r"sklearn[/\\]datasets[/\\]data[/\\]\w+\.csv")


class HolderClient:
    """A notebook that is run by hand has no host, so it holds the data itself."""

    def __init__(self, plan: dict[str, Any], stage: str, seed: int, trials: int | None) -> None:
        self._design = plan["design"]
        self._scores = [metric["score"] for metric in plan.get("metrics", {}).values() if metric.get("score")]
        datasets.withhold(table_names(self._design))
        if self._design["kind"] == "prediction" and GATEWAY_VARIABLE in os.environ:
            sys.addaudithook(_refuse_bundled_sets)
        self._own = None if host_channel.has_host() else _own_holder(plan, stage, seed, trials)
        self._start = self._ask({"holder": "start"})
        self.trials: int = self._start["trials"]
        self.in_order = "known" in self._start  # whether a trial must be handed over before the next one can run
        self._kept: Callable[..., pd.DataFrame] = cache(self.rows)
        self._items: list[dict[str, Any]] = []
        self._history: dict[int, pd.DataFrame] = {}
        self._waiting: list[Message] = []
        self._waiting_bytes = 0

    def fetch(self) -> None:
        """Gets the rows that all trials share, so that forks find them here."""
        if self._design["kind"] == "items":
            items = self.rows()
            columns = {name: frames.cells(items[name]) for name in items}
            self._items = [{name: values[n] for name, values in columns.items()} for n in range(len(items))]
        elif not self.in_order:
            for place in range(len(self._start["classes"])):
                self._kept("open", place)
                if self._start["sealed"]:
                    self._kept("sealed", place)

    def rows(self, *which: Any) -> pd.DataFrame:
        content, size = bytearray(), 1
        while len(content) < size:
            answer = self._ask({"holder": "rows", "which": which, "from": len(content)})
            content += base64.b64decode(answer["piece"])
            size = answer["bytes"]
        rows = frames.unpack(bytes(content))
        if (files := self._design.get("files")) and files["column"] in rows:
            folder = datasets.folder_of_files(self._design) if self._own else datasets.data(FILES_DATASET)
            rows[files["column"]] = [str(folder / path) for path in rows[files["column"]]]
        return rows

    def open_rows(self) -> pd.DataFrame:
        """What this stage's trials learn from or work on. Of several tables, the first."""
        if self._design["kind"] != "prediction":
            return self.rows()
        return self._forecast(0, 0)[0] if self.in_order else self.rows("open", 0)

    def give(self, trial: Trial) -> None:
        """Gives the trial copies of its own, and the way to read what its condition returns."""
        if self._design["kind"] == "items":
            trial._given = {"item": json.loads(json.dumps(self._items[trial.index // self._design["repeats"]]))}
            trial._read = returned.item_prediction if self._scores else None
            return
        place = table_of(self._design, trial.setting)
        train, test = self._forecast(place, trial.index) if self.in_order else self._split(place, trial.index)
        classes = self._start["classes"][place]
        trial._given = {"train": train, "test": test, "target": self._design["target"], "classes": list(classes)}
        count = len(test)
        trial._read = lambda given: returned.row_predictions(given, count, classes, self._scores)

    def hand_over(self, arms: Sequence[Arm]) -> None:
        for arm in arms:
            prediction = arm.prediction
            if self._design["kind"] == "prediction":
                prediction = {name: base64.b64encode(content).decode() for name, content in prediction.items()}
            place = {"condition": arm.condition, "setting": arm.setting, "off": arm.off, "index": arm.index}
            self._waiting.append({**place, "metrics": arm.metrics, "prediction": prediction})
            self._waiting_bytes += 200 + len(str(prediction))
            if self._waiting_bytes > _MESSAGE_BYTES:
                self.flush()
        if self.in_order:
            self.flush()

    def hand_over_rows(self, rows: pd.DataFrame) -> None:
        for start in range(0, max(1, len(rows)), _ROWS_PER_MESSAGE):
            part = rows.iloc[start : start + _ROWS_PER_MESSAGE]
            columns = {name: frames.cells(part[name]) for name in part}
            self._ask({"holder": "take", "parts": [{"columns": columns, "places": part.index.tolist()}]})

    def flush(self) -> None:
        if self._waiting:
            self._ask({"holder": "take", "parts": self._waiting})
        self.discard()

    def discard(self) -> None:
        """Drops what has not been sent, such as the results of a try that failed."""
        self._waiting, self._waiting_bytes = [], 0

    def finish(self) -> Message:
        """The host's scores, which it gives only when it has every prediction."""
        self.flush()
        finished = self._ask({"holder": "finish"})
        return {**finished, "contents": self._own.files} if self._own else finished

    def _split(self, place: int, index: int) -> tuple[pd.DataFrame, pd.DataFrame]:
        rows = self._kept("open", place)
        if self._start["sealed"]:
            return rows.copy(), self._kept("sealed", place).copy()
        tested = self.rows("tested", place, index)["tested"]
        test = rows[tested].drop(columns=self._design["target"])
        return rows[~tested].reset_index(drop=True), test.reset_index(drop=True)

    def _forecast(self, place: int, index: int) -> tuple[pd.DataFrame, pd.DataFrame]:
        known = self._start["known"][place][index]
        if place not in self._history:
            self._history[place] = self.rows("known", place, index, 0)
        elif len(self._history[place]) < known:
            later = self.rows("known", place, index, len(self._history[place]))
            self._history[place] = pd.concat([self._history[place], later], ignore_index=True).infer_objects()
        return self._history[place].iloc[:known].copy(), self._kept("ahead", place, index).copy()

    def _ask(self, message: Message) -> Message:
        answer = self._own.answer(message) if self._own else host_channel.exchange(message)
        if "error" in answer:
            raise ExperimentError(answer["error"])
        return answer


def _refuse_bundled_sets(event: str, arguments: tuple[Any, ...]) -> None:
    """scikit-learn is in every sandbox, and its copy of a data set has the sealed rows' targets."""
    if event == "open" and _BUNDLED_SET.search(str(arguments[0])):
        raise ExperimentError(
            "The code loads one of scikit-learn's data sets, which could hold the test rows' targets. "
            "Use trial.train and trial.test."
        )


def _own_holder(plan: dict[str, Any], stage: str, seed: int, trials: int | None) -> Holder:
    from ascientist.lab.designs.holding import holder_for

    tables = {name: datasets.owned_table(name) for name in table_names(plan["design"])}
    try:
        return holder_for(plan, stage, seed, tables, trials)
    except Misfit as misfit:
        raise ExperimentError(f"The design does not fit its data: {misfit}") from misfit
