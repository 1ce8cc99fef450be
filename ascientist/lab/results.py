"""A stage's rows as the notebook shows them and hands them to the host."""

import csv
import hashlib
import io
import os
import platform
import sys
import time
from collections import Counter
from importlib import metadata
from pathlib import Path
from typing import Any

from ascientist.lab.arms import Arm
from ascientist.lab.figures import Figure, paired_figure
from ascientist.lab.kinds import kind_of
from ascientist.lab.kinds.base import Sample
from ascientist.lab.protocol import CLOSING_KEY, OUTPUT_VARIABLE, PROGRESS_FILE, knockout_file, trials_file


def _hand_over(name: str, content: bytes) -> None:
    if folder := os.environ.get(OUTPUT_VARIABLE):
        (Path(folder) / name).write_bytes(content)


class TrialCounter:
    def __init__(self, total: int) -> None:
        self._total, self._done, self._told = total, 0, 0.0

    def advance(self) -> None:
        self._done += 1
        if time.monotonic() - self._told > 0.25:
            self._told = time.monotonic()
            _hand_over(PROGRESS_FILE, f"{self._done} {self._total}".encode())


class StageRows:
    def __init__(self, plan: dict[str, Any], stage: str) -> None:
        self._plan = plan
        self._stage = stage
        self.rows: list[dict[str, Any]] = []
        self.arms: dict[str, dict[int, Arm]] = {}
        self.knockouts: dict[str, list[dict[str, Any]]] = {}
        self.mechanism_calls: dict[str, Counter[str]] = {}
        self.model_calls: Counter[str] = Counter()
        self.embedding_calls: Counter[str] = Counter()
        self.resampled: dict[str, float] = {}
        self._splits: set[tuple[str, str]] = set()

    def add(self, arm: Arm) -> None:
        if arm.off:
            self.knockouts.setdefault(arm.off, []).append(arm.row())
            return
        self.rows.append(arm.row())
        self.arms.setdefault(arm.condition, {})[arm.seed] = arm
        self.mechanism_calls.setdefault(arm.condition, Counter()).update(arm.mechanism_calls)
        self.model_calls[arm.condition] += sum(exchange.kind == "ask" for exchange in arm.exchanges)
        self.embedding_calls[arm.condition] += sum(exchange.kind == "embed" for exchange in arm.exchanges)
        for data, share in arm.splits.items():
            if (arm.condition, data) in self._splits:
                self.resampled[arm.condition] = share
            self._splits.add((arm.condition, data))

    def close(self, cells: dict[str, int], probes: dict[str, Any] | None) -> None:
        """Writes the trial files, and shows the closing record that binds them to this notebook."""
        from IPython.display import display

        tables = {trials_file(self._stage): self.rows}
        tables |= {knockout_file(self._stage, name): rows for name, rows in self.knockouts.items()}
        digests = {}
        for name, rows in tables.items():
            content = _as_csv(rows)
            digests[name] = hashlib.sha256(content).hexdigest()
            _hand_over(name, content)
        record = {
            "stage": self._stage,
            "files": digests,
            "mechanism_calls": {name: dict(calls) for name, calls in self.mechanism_calls.items()},
            "model_calls": dict(self.model_calls),
            "embedding_calls": dict(self.embedding_calls),
            "resampled": self.resampled,
            "versions": _versions(),
            "cells": cells,
            "probes": probes,
        }
        text = f"Ran {len(self.rows) // len(self._plan['conditions'])} trials of each condition."
        display({"text/plain": text}, metadata={CLOSING_KEY: record}, raw=True)

    def describe(self) -> None:
        """Prints the values that a reviewer compares with the report."""
        sample = self._sample(self.rows)
        for metric in self._plan["metrics"]:
            print(metric)
            for name in self._plan["conditions"]:
                print(f"  mean of {name}: {sample.mean(name, metric):.4g}")
        knockouts = {name: self._sample(rows) for name, rows in self.knockouts.items()}
        for number, claim in enumerate(self._plan.get("claims", []), 1):
            print(f"claim {number}: {kind_of(claim).printed(sample, knockouts)}")

    def show(self, metric: str, *conditions: str) -> None:
        """Shows the metric in these conditions, with a line joining the results of each trial."""
        sample = self._sample(self.rows)
        figure = paired_figure(
            metric, sample.better[metric], {name: sample.column(name, metric) for name in conditions}
        )
        _display(figure, f"A figure of {metric} in each trial of {', '.join(conditions)}.")

    def show_claim(self, number: int) -> None:
        """Shows the trials behind the claim of this number, counted from 1."""
        figure = kind_of(self._plan["claims"][number - 1]).figure(self._sample(self.rows))
        _display(figure, f"A figure of the trials behind claim {number}.")

    def _sample(self, rows: list[dict[str, Any]]) -> Sample:
        def column(condition: str, metric: str) -> list[float]:
            return [row[metric] for row in rows if row["condition"] == condition]

        return Sample(column, {name: metric["better"] for name, metric in self._plan["metrics"].items()})


def _display(figure: Figure, text: str) -> None:
    from IPython.display import display

    display({"application/vnd.plotly.v1+json": figure, "text/plain": text}, raw=True)


def _as_csv(rows: list[dict[str, Any]]) -> bytes:
    text = io.StringIO()
    writer = csv.DictWriter(text, list(rows[0]), lineterminator="\n")
    writer.writeheader()
    writer.writerows(rows)
    return text.getvalue().encode()


def _versions() -> dict[str, str]:
    found = {"Python": platform.python_version()}
    for module, package in {"numpy": "", "pandas": "", "scipy": "", "sklearn": "scikit-learn"}.items():
        if module in sys.modules:
            found[package or module] = metadata.version(package or module)
    return found
