"""What long training leaves while a stage runs: its curves, and the checkpoints from which it can resume."""

import hashlib
import re
import shutil
import threading
from pathlib import Path

from pydantic import Field, FiniteFloat, TypeAdapter, ValidationError

from ascientist.records.base import Record
from ascientist.records.runs.run import Run
from ascientist.store import files

_NAME = re.compile(r"curves\.kept|[0-9a-f]{16}\.kept")
MAX_CHECKPOINTS = 2000
MAX_CURVES = 500
CURVED_TRIALS = 5


class Curve(Record):
    condition: str = Field(max_length=200)
    seed: int
    name: str = Field(max_length=200)
    steps: list[FiniteFloat] = Field(max_length=1000)
    values: list[FiniteFloat] = Field(max_length=1000)


_CURVES = TypeAdapter(list[Curve])


def read_curves(folder: Path, stage: str) -> list[Curve]:
    try:
        return _parsed((folder / f"{stage}-curves.json").read_bytes())
    except OSError:
        return []


def _parsed(content: bytes) -> list[Curve]:
    """The curves, or none where the sandbox sent something else."""
    try:
        return [curve for curve in _CURVES.validate_json(content) if len(curve.steps) == len(curve.values)]
    except ValidationError:
        return []


class Training:
    """One stage of one version of a run's code. Checkpoints are never opened on the host."""

    def __init__(self, folder: Path, run: Run, stage: str) -> None:
        self._curves = folder / f"{stage}-curves.json"
        code = run.versions[-1].model_dump_json(exclude={"files"})
        revision = f" under plan {len(run.plans)}" if len(run.plans) > 1 else ""
        version = hashlib.sha256(f"{code}{revision}".encode()).hexdigest()[:12]
        self._adding = threading.Lock()
        self._all = folder / ".checkpoints"
        self._own = self._all / f"{stage}-{version}"

    def inputs(self) -> dict[str, str]:
        """The files that the sandbox starts with."""
        if not self._own.exists():  # else the stage resumes, and its finished trials will not log again
            self._curves.unlink(missing_ok=True)
            self._own.mkdir(parents=True, exist_ok=True)
        return {f".checkpoints/{path.name}": path.read_text("ascii", "replace") for path in self._own.glob("*.kept")}

    def take(self, name: str, content: bytes) -> None:
        if name == "curves.kept":
            self._add_curves(content)
        elif _NAME.fullmatch(name) and ((self._own / name).exists() or self._count() < MAX_CHECKPOINTS):
            files.write(self._own / name, content)

    def finish(self) -> None:
        """Deletes the checkpoints, once the stage has its results."""
        shutil.rmtree(self._all, ignore_errors=True)

    def _add_curves(self, content: bytes) -> None:
        """Merges them with those known, since each kernel sends only those of its own trials."""
        with self._adding:
            known = _parsed(self._curves.read_bytes()) if self._curves.exists() else []
            merged = {(each.condition, each.seed, each.name): each for each in (*known, *_parsed(content))}.values()
            seeds = list(dict.fromkeys(each.seed for each in merged))[:CURVED_TRIALS]
            files.write(self._curves, _CURVES.dump_json([each for each in merged if each.seed in seeds][:MAX_CURVES]))

    def _count(self) -> int:
        return sum(1 for _ in self._own.glob("*.kept"))
