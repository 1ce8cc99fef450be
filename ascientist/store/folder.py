"""The study's folder: where each thing lies."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from ascientist.errors import InputError
from ascientist.records.ideas.idea import Idea
from ascientist.records.ideas.paper import Paper
from ascientist.records.plans.plan import Experiment
from ascientist.records.runs.run import Run
from ascientist.store import files
from ascientist.store.calls import Calls
from ascientist.store.database import Database
from ascientist.store.evidence import EvidenceFiles
from ascientist.store.operations import OperationTable
from ascientist.store.runs import RunTable
from ascientist.store.settings import TEMPLATE
from ascientist.store.tables import RecordTable
from ascientist.text import read_text

SETTINGS_FILE = "study.toml"
PLAN_FILE = "plan.yaml"
CODE_FILE = "experiment.py"
JOBS = ".jobs"


class Busy(InputError):
    """Another command is at work on the run, method or operation."""

    code = "busy"


def is_study(folder: Path) -> bool:
    return (folder / SETTINGS_FILE).is_file()


def create_study(folder: Path) -> None:
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder} is a file. Name a folder for the study.")
    files.write(folder / SETTINGS_FILE, TEMPLATE)


class Store:
    def __init__(self, folder: Path) -> None:
        if not is_study(folder):
            raise InputError(
                f"{folder} is not a study: it has no {SETTINGS_FILE}. "
                "Name one with --study DIR, or start one with `ascientist init DIR`."
            )
        self.folder = folder
        self.database = Database(folder / "study.db")
        self.papers = RecordTable(self.database, Paper, "paper", "papers list")
        self.ideas = RecordTable(self.database, Idea, "idea", "ideas list --all")
        self.experiments = RecordTable(self.database, Experiment, "exp", "status")
        self.runs = RunTable(self.database)
        self.operations = OperationTable(self.database)
        self.evidence = EvidenceFiles(self.database)
        self.calls = Calls(self.database)
        self.uploads = folder / JOBS / "uploads"

    def idea_of(self, run: Run) -> Idea | None:
        idea = self.experiments.get(run.experiment).idea
        return self.ideas.get(idea) if idea else None

    def paper_text(self, paper: str) -> Path:
        return self.folder / "papers" / f"{paper}.extracted.txt"

    def experiment_folder(self, experiment: str) -> Path:
        return self.folder / "experiments" / experiment

    def run_folder(self, run: str) -> Path:
        return self.folder / "runs" / run

    def job_folder(self, job: str) -> Path:
        return self.folder / JOBS / job

    def edited_codeblocks(self, run: Run) -> list[Path]:
        """The files beside the run's notebook that are no longer what it imported."""
        paths = {self.run_folder(run.id) / name: source for name, source in run.files.items()}
        return [path for path, source in paths.items() if path.exists() and read_text(path) != source]

    def relative(self, path: Path) -> str:
        """The path as records keep it, so that a study can be moved."""
        return path.relative_to(self.folder).as_posix()

    @contextmanager
    def working_on(self, id: str) -> Iterator[None]:
        """Holds the lock of a run, method or operation. The system frees it if the process dies, which shows that."""
        lock = FileLock(self._lock_file(id))
        try:
            lock.acquire(timeout=1)
        except Timeout as error:
            raise Busy(f"{id} is being worked on by another process. Wait for it to end.") from error
        try:
            yield
        finally:
            self.cancel_request(id).unlink(missing_ok=True)
            lock.release()

    def cancel_request(self, id: str) -> Path:
        """The file that asks whoever holds that lock to stop."""
        return self._lock_file(id).with_suffix(".cancel")

    def is_worked_on(self, id: str) -> bool:
        try:
            with FileLock(self._lock_file(id)).acquire(blocking=False):
                return False
        except Timeout:
            return True

    def _lock_file(self, id: str) -> Path:
        path = self.run_folder(id) / ".lock" if self.runs.number(id) else self.folder / JOBS / "locks" / f"{id}.lock"
        path.parent.mkdir(parents=True, exist_ok=True)
        return path
