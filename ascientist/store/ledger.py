"""What a stage has got done so far. It lies in the run's folder until the stage's result is published."""

import json
import shutil
import threading
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from ascientist.records.base import Record
from ascientist.store import files

FOLDER = ".progress"


class Finished(Record):
    """Some trials, as the kernel packed them, and their model calls. Only a sandbox ever opens `content`."""

    seeds: list[int]
    seconds: float
    content: str
    questions: list[dict[str, Any]]


class Ledger:
    def __init__(self, run_folder: Path, stage: str, digest: str) -> None:
        """`digest` is of all that the trials depend on, so that nothing stale is ever reused."""
        self._folder = run_folder / FOLDER / f"{stage}-{digest}"
        self._trials = self._folder / "trials.jsonl"
        self._dependent_marker = self._folder / "dependent"
        self._lock = threading.Lock()
        self.seeds: set[int] = set()
        self._seconds = 0.0
        for batch in self.batches():
            self._count(batch)

    @property
    def trial_seconds(self) -> float:
        return self._seconds / len(self.seeds) if self.seeds else 0.0

    @property
    def dependent(self) -> bool:
        """Whether the trials have shown that they must all run in one kernel."""
        return self._dependent_marker.exists()

    def note_dependent(self) -> None:
        files.write(self._dependent_marker, "")
        self.seeds.clear()

    def batches(self) -> Iterator[Finished]:
        if self._trials.exists() and not self.dependent:
            for line in self._trials.read_bytes().split(b"\n"):
                with suppress(ValidationError):  # cut short by a kill or a full disk
                    yield Finished.model_validate_json(line)

    def add(self, batch: Finished, most_bytes: int) -> None:
        """Appends the trials, unless they are there already, from a worker that was given up on."""
        line = b"\n" + json.dumps(batch.model_dump()).encode()
        with self._lock:
            self._folder.mkdir(parents=True, exist_ok=True)
            with self._trials.open("ab") as file:
                if self.seeds.issuperset(batch.seeds) or file.tell() + len(line) > most_bytes or self.dependent:
                    return
                file.write(line)
            self._count(batch)

    def _count(self, batch: Finished) -> None:
        self.seeds.update(batch.seeds)
        self._seconds += batch.seconds

    def keep_attempt(self, number: int, tables: Mapping[str, bytes]) -> None:
        """Notes that this attempt of the run is an execution that came to its end."""
        texts: dict[str, str | None] = {}  # None for a file that lies beside
        for name, content in tables.items():
            texts[name] = content.decode() if name.endswith(".csv") else None
            if texts[name] is None:
                files.write(self._folder / f"{number}-{name}", content)
        files.write(self._folder / f"{number}.attempt", json.dumps(texts))

    def attempt(self, number: int) -> dict[str, bytes] | None:
        try:
            texts = json.loads((self._folder / f"{number}.attempt").read_bytes())
            return {
                name: (self._folder / f"{number}-{name}").read_bytes() if text is None else text.encode()
                for name, text in texts.items()
            }
        except (OSError, ValueError):
            return None


def forget_attempts(run_folder: Path) -> None:
    """Removes the attempts, so that a failed stage is executed again, perhaps with other settings. Its trials stay."""
    for path in (run_folder / FOLDER).glob("*/*.attempt"):
        path.unlink(missing_ok=True)


def clear(run_folder: Path) -> None:
    shutil.rmtree(run_folder / FOLDER, ignore_errors=True)
