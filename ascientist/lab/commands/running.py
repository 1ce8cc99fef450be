"""`lab.command`: one trial of a command, from a new copy of the repository to its metrics."""

import hashlib
import json
import os
import re
import tempfile
from collections.abc import Iterable, Mapping
from functools import cached_property
from pathlib import Path
from typing import Any

from ascientist.lab.arms import Condition, ExperimentError, running
from ascientist.lab.commands import outputs, placeholders, process
from ascientist.lab.commands.copies import FrozenRepository
from ascientist.lab.edits import Edit, is_inside
from ascientist.lab.protocol import OUTPUT_VARIABLE, SECONDS_METRIC
from ascientist.lab.trial import Trial

_SHOWN_CHARACTERS = 2000
_REMEDIES = {
    r"FileNotFoundError|No such file|can't open file": (
        "The copy never has hidden files, keys or a design's table, and has what git ignores only if it is included."
    ),
    r": not found$": "The sandbox has Python and the programs of its packages. Others need an image of your own.",
    r"name resolution|Network is unreachable": "The sandbox has no network. Put the data into the folder.",
    r"Read-only file system": "Large data files are read-only. Write to a new file.",
    r"^Killed$|MemoryError": "It may have run out of memory. The limit is memory_mb, under [sandbox] in study.toml.",
}


class _Commands:
    """What the commands of one notebook share."""

    def __init__(self, plan: Mapping[str, Any], beside: Path | None = None) -> None:
        self.settings = plan.get("repository", {})
        self.metrics = [name for name, metric in plan.get("metrics", {}).items() if not metric.get("score")]
        self.kind = plan.get("design", {}).get("kind")
        self.checked: set[tuple[str, tuple[Edit, ...]]] = set()
        self._beside = beside

    @cached_property
    def repository(self) -> FrozenRepository:
        return FrozenRepository(self._beside or Path.cwd(), self.settings.get("edit", []))


_current = _Commands({})


def begin(plan: Mapping[str, Any], beside: Path | None = None) -> None:
    """`beside` is the folder that has the frozen repository, if it is not the notebook's."""
    global _current
    _current = _Commands(plan, beside or Path.cwd())


def as_a_condition(text: str, metrics_file: str | None) -> Condition:
    return lambda trial: command(text, trial, metrics_file=metrics_file)


def command(
    text: str, trial: Trial, *, edits: Iterable[tuple[str, str, str | None]] = (), metrics_file: str | None = None
) -> dict[str, Any]:
    """Runs a shell command in a new copy of the experiment's repository, and returns its metrics.

    Each edit is `(path, old, new)`: in that copy, `new` takes the place of `old`, which must stand once in the file.
    An empty `old` means the whole file, and `None` as `new` removes it. A notebook is edited as the text of its cells.
    The plan's `edit` limits these edits alone: the command itself can change its copy.

    The metrics are in `metrics_file` if that is given, or else in the last line of output that is a JSON object.
    A key inside another is named as in `test.accuracy`. `seconds` is the command's own time, unless it reports one.
    """
    written = tuple(Edit(*edit) for edit in edits)
    if metrics_file and not is_inside(metrics_file := metrics_file.removeprefix("./")):
        raise ExperimentError(f"The metrics file {metrics_file!r:.80} is no plain path inside the folder.")
    changes = _current.repository.changes(written)
    with tempfile.TemporaryDirectory(prefix=".command-", ignore_cleanup_errors=True) as scratch:
        copy, home = Path(scratch, "copy"), Path(scratch, "home")
        home.mkdir()
        readings = _current.repository.copy_to(copy, changes, without=metrics_file)
        values = _values(trial, text, home)
        try:
            filled = placeholders.filled(text, values)
            ended = _run("The command", filled, copy, home)
            _note_in_the_arm(home, _digest(filled.replace(scratch, ""), changes))
            returned = _returned(ended, copy, metrics_file)
            if "predictions" in placeholders.named_in(text) and _current.kind == "prediction":
                from ascientist.lab.commands.predictions_file import read_predictions  # which needs pandas

                path = Path(values["predictions"])
                returned["prediction"] = read_predictions(path, trial.test, trial.target, trial.classes)
        finally:
            readings.note()
        _check(values, written, copy, home)
    return returned


def _values(trial: Trial, text: str, home: Path) -> dict[str, Any]:
    """What stands in for the names in braces. Writes the files of the design that the command names."""
    values = {**trial.params, **trial.setting, "seed": trial.seed, "index": trial.index}
    if _current.kind == "prediction":
        values |= {name: str(home / f"{name}.csv") for name in ("train", "test", "predictions")}
        values["target"] = trial.target
        named = placeholders.named_in(f"{text} {_current.settings.get('check')}")
        for name, rows in (("train", trial.train), ("test", trial.test)):
            if name in named:
                rows.to_csv(values[name], index=False)
    elif _current.kind == "items":
        values["item"] = str(home / "item.json")
        Path(values["item"]).write_text(json.dumps(trial.item), "utf-8")
    return values


def _check(values: Mapping[str, Any], edits: tuple[Edit, ...], copy: Path, home: Path) -> None:
    """Runs the plan's check of correctness, once for each version of the code and of the check's own words."""
    if written := _current.settings.get("check"):
        check = placeholders.filled(written, values)
        if (check, edits) not in _current.checked:
            _run("The check", check, copy, home)
            _current.checked.add((check, edits))


def _run(subject: str, text: str, copy: Path, home: Path) -> process.Ended:
    timeout = _current.settings.get("timeout")
    ended = process.run(text, copy, home, timeout)
    said = f"{ended.output[-_SHOWN_CHARACTERS:]}\n{ended.errors[-_SHOWN_CHARACTERS:]}".strip()
    said = said.replace(f"{copy}{os.sep}", "").replace(f"{home}{os.sep}", "")
    if ended.status == 0 and not ended.timed_out:
        if OUTPUT_VARIABLE in os.environ and said:
            print(said)  # for the trial's log
        return ended
    last = (said.splitlines() or ["it printed nothing"])[-1].strip()[:200]
    error: Exception
    if ended.timed_out:
        error = ExperimentError(f"{subject} was still running after {timeout:g} seconds, and was stopped.")
    elif missing := re.search(r"No module named '?([\w.]+)", last):
        error = ModuleNotFoundError(f"No module named '{missing[1]}'")
    else:
        remedies = [fix for sign, fix in _REMEDIES.items() if re.search(sign, last)]
        how = f"was killed by signal {-ended.status}" if ended.status < 0 else f"failed with status {ended.status}"
        error = ExperimentError(
            " ".join([f"{subject} {how}: {last}{'' if last[-1:] in '.?!' else '.'}", *remedies[:1]])
        )
    error.add_note(said)
    raise error


def _digest(text: str, changes: Mapping[str, str | None]) -> str:
    """The same for calls that run the same words on the same code, however the edits are written."""
    call = [text.split(), changes]
    return hashlib.sha256(json.dumps(call, sort_keys=True).encode()).hexdigest()[:16]


def _note_in_the_arm(home: Path, digest: str) -> None:
    noted = home / process.BUNDLED_FILE
    names = {name.partition(".")[0] for name in noted.read_text("utf-8").split()} if noted.is_file() else set()
    if names and _current.kind == "prediction":
        raise ExperimentError(
            "The command loads one of scikit-learn's data sets, which could hold the test rows' targets. "
            "Read the files at {train} and {test}."
        )
    if arm := running():
        arm.commands += (digest,)
        arm.bundled = tuple(sorted(names.union(arm.bundled)))


def _returned(ended: process.Ended, copy: Path, metrics_file: str | None) -> dict[str, Any]:
    if metrics_file and not (copy / metrics_file).is_file():
        raise ExperimentError(f"The command wrote no {metrics_file}. Write its metrics there, as a JSON object.")
    keys = [*_current.metrics, "prediction"] if _current.kind == "items" else _current.metrics
    if metrics_file:
        reported = outputs.object_in_file(copy / metrics_file, keys)
    else:
        reported = outputs.last_object(ended.output, keys)
        reported = reported or outputs.last_object(outputs.printed_in_notebooks(copy), keys, "The notebook's output")
    returned = {SECONDS_METRIC: ended.seconds, **dict(outputs.flattened(reported or {}))}
    for metric in _current.metrics:
        if metric not in returned:
            raise _no_metric(metric, reported, ended.output, metrics_file)
    return returned


def _no_metric(metric: str, reported: dict[str, Any] | None, output: str, metrics_file: str | None) -> ExperimentError:
    where = metrics_file or "its output"
    if reported is not None:
        names = ", ".join(name for name, value in outputs.flattened(reported) if not isinstance(value, dict))
        return ExperimentError(f'The command gave no metric "{metric}". The last JSON object in {where} has: {names}.')
    last = (output.strip().splitlines() or [""])[-1]
    ending = f" Its last line is {last!r:.100}." if last and not metrics_file else ""
    return ExperimentError(
        f"The command gave no metric, since no line of {where} is a JSON object.{ending} "
        f"End it with print(json.dumps({{{json.dumps(metric)}: value}}))."
    )
