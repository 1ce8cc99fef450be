"""A stage's rows as the notebook shows them and hands them to the host."""

import hashlib
import os
import platform
import sys
import time
from collections import Counter
from importlib import metadata
from pathlib import Path
from statistics import fmean, median
from typing import TYPE_CHECKING, Any, NamedTuple

from ascientist.lab import claim_views
from ascientist.lab.arms import Arm
from ascientist.lab.factors import settings_of
from ascientist.lab.figures import Figure, paired_figure
from ascientist.lab.kinds import kind_of
from ascientist.lab.kinds.base import Sample
from ascientist.lab.protocol import CLOSING_KEY, OUTPUT_VARIABLE, PROGRESS_FILE
from ascientist.lab.trial_files import trial_files

if TYPE_CHECKING:
    import pandas as pd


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


class Handed(NamedTuple):
    """What a stage hands to the host. A notebook that is run by hand computes its intervals from it."""

    plan: dict[str, Any]
    closing: dict[str, Any]
    files: dict[str, bytes]


class StageRows:
    handed: Handed  # once it is closed

    def __init__(self, plan: dict[str, Any], stage: str) -> None:
        self._plan = plan
        self._stage = stage
        self.rows: list[dict[str, Any]] = []
        self._settings = settings_of(plan.get("over", {}))
        self.arms: list[dict[str, dict[int, Arm]]] = [{} for _ in self._settings]  # by setting, condition and seed
        self.knockouts: dict[str, list[dict[str, Any]]] = {}
        self.mechanism_calls: dict[str, Counter[str]] = {}
        self.model_calls: Counter[str] = Counter()
        self.embedding_calls: Counter[str] = Counter()
        self.resampled: dict[str, float] = {}
        self._failed_knockouts: dict[str, str] = {}
        self._split_rows: dict[str, int] = {}
        self._splits: dict[tuple[str, str], int] = {}  # a condition and its data: the first seed that split them
        self._of_the_host: dict[str, Any] | None = None
        self._files: dict[str, bytes] = {}

    def add(self, arm: Arm) -> None:
        row = {"condition": arm.condition, "seed": arm.seed, **self._settings[arm.setting], **arm.metrics}
        if arm.off:
            self.knockouts.setdefault(arm.off, []).append(row)
            if arm.error:
                self._failed_knockouts.setdefault(arm.off, arm.error)
            return
        self.rows.append(row)
        self.arms[arm.setting].setdefault(arm.condition, {})[arm.seed] = arm
        self.mechanism_calls.setdefault(arm.condition, Counter()).update(arm.mechanism_calls)
        self.model_calls[arm.condition] += sum(exchange.kind == "ask" for exchange in arm.exchanges)
        self.embedding_calls[arm.condition] += sum(exchange.kind == "embed" for exchange in arm.exchanges)
        for data, share in arm.splits.items():
            if self._splits.setdefault((arm.condition, data), arm.seed) != arm.seed:
                self.resampled[arm.condition] = share
                self._split_rows[arm.condition] = arm.split_rows

    def take_scores(self, finished: dict[str, Any]) -> None:
        """The host has written the files of an owned design. A split that the code made is of its training rows."""
        self.rows, self.knockouts = finished["rows"], finished["knockouts"]
        self._files = finished.get("contents", {})
        self._of_the_host = {"files": finished["files"], "held": finished["held"], "resampled": {}, "split_rows": {}}

    def close(self, cells: dict[str, int], probes: dict[str, Any] | None) -> None:
        """Writes the trial files, and shows the closing record that binds them to this notebook."""
        digests = {}
        if self._of_the_host is None:
            self._files = trial_files(self._stage, self.rows, self.knockouts)
            for name, content in self._files.items():
                digests[name] = hashlib.sha256(content).hexdigest()
                _hand_over(name, content)
        counted = probes.pop("work", {}) if probes else {}
        record = {
            "stage": self._stage,
            "files": digests,
            "mechanism_calls": {name: dict(calls) for name, calls in self.mechanism_calls.items()},
            "model_calls": dict(self.model_calls),
            "embedding_calls": dict(self.embedding_calls),
            "resampled": self.resampled,
            "split_rows": self._split_rows,
            "failed_knockouts": self._failed_knockouts,
            "cells": cells,
            "probes": probes,
            "work": {name: self._work(name) | counted.get(name, {}) for name in self.arms[0]},
            **(self._of_the_host or {}),
        }
        trials = len(self.rows) // len(self._plan["conditions"]) // len(self._settings)
        in_settings = f", in each of {len(self._settings)} settings" if len(self._settings) > 1 else ""
        closing = _show_closing(f"Ran {trials} trials of each condition{in_settings}.", record)
        self.handed = Handed(self._plan, closing, self._files)

    def _work(self, condition: str) -> dict[str, float]:
        """What the stage's own arms used. The time is a median, because some trial pays for imports."""
        settings = [list(arms[condition].values()) for arms in self.arms]
        arms = [arm for setting in settings for arm in setting]
        return {
            "cpu_seconds": fmean(median(arm.cpu_seconds for arm in setting) for setting in settings),
            "model_calls": self.model_calls[condition] / len(arms),
            "tokens": fmean(arm.tokens for arm in arms),
        }

    def describe(self) -> None:
        """Prints the values that a reviewer compares with the report."""
        sample = self._sample(self.rows)
        for metric in self._plan["metrics"]:
            print(metric)
            for name in self._plan["conditions"]:
                print(f"  mean of {name}: {sample.mean(name, metric):.4g}")
        knockouts = {name: self._sample(rows) for name, rows in self.knockouts.items()}
        for number, claim in enumerate(self._plan.get("claims", []), 1):
            if self._plan.get("version") == 2:
                print(f"claim {number}: {claim_views.printed(self._plan, number, self.rows, self.knockouts)}")
            else:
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
        if self._plan.get("version") == 2:
            figure = claim_views.figure(self._plan, number, self.rows)
        else:
            figure = kind_of(self._plan["claims"][number - 1]).figure(self._sample(self.rows))
        _display(figure, f"A figure of the trials behind claim {number}.")

    def _sample(self, rows: list[dict[str, Any]]) -> Sample:
        def column(condition: str, metric: str) -> list[float]:
            """Each trial's mean over the settings."""
            values = [row[metric] for row in rows if row["condition"] == condition]
            count = len(self._settings)
            return [sum(values[start : start + count]) / count for start in range(0, len(values), count)]

        return Sample(column, {name: metric["better"] for name, metric in self._plan["metrics"].items()})


class ObservedRows:
    """The rows of a design of observations, after `prepare`."""

    handed: Handed  # once it is closed

    def __init__(self, plan: dict[str, Any], stage: str, rows: "pd.DataFrame") -> None:
        self._plan = plan
        self._stage = stage
        self.rows = rows

    def close(self, finished: dict[str, Any]) -> None:
        files = finished.pop("contents", {})
        record = {"stage": self._stage, "mechanism_calls": {}, "resampled": {}, **finished}
        closing = _show_closing(f"The claims are tested on {len(self.rows):,} rows, less those with gaps.", record)
        self.handed = Handed(self._plan, closing, files)

    def describe(self) -> None:
        for number in range(1, len(self._plan.get("claims", [])) + 1):
            print(f"claim {number}: {claim_views.printed(self._plan, number, self.rows, {})}")

    def show_claim(self, number: int) -> None:
        _display(claim_views.figure(self._plan, number, self.rows), f"A figure of the rows behind claim {number}.")


def _show_closing(text: str, record: dict[str, Any]) -> dict[str, Any]:
    from IPython.display import display

    closing = {**record, "versions": _versions()}
    display({"text/plain": text}, metadata={CLOSING_KEY: closing}, raw=True)
    return closing


def _display(figure: Figure, text: str) -> None:
    from IPython.display import display

    display({"application/vnd.plotly.v1+json": figure, "text/plain": text}, raw=True)


def _versions() -> dict[str, str]:
    found = {"Python": platform.python_version()}
    for module, package in {"numpy": "", "pandas": "", "scipy": "", "sklearn": "scikit-learn"}.items():
        if module in sys.modules:
            found[package or module] = metadata.version(package or module)
    return found
