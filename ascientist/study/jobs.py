"""Work in the background."""

import inspect
from pathlib import Path
from typing import Any

from pydantic_core import PydanticSerializationError, to_jsonable_python

from ascientist.errors import InputError, suggest
from ascientist.records.display import Listing
from ascientist.records.job import Job
from ascientist.records.snapshot import Snapshot
from ascientist.study.base import Base
from ascientist.workflow.operations import jobs, snapshot


class Jobs(Base):
    def submit(self, task: str, /, *arguments: Any, **options: Any) -> Job:
        """Has a detached process call this method of the study, as in `submit("run", "exp-1")`, and returns at once.

        The process gets this one's environment variables, and outlives it.
        """
        tasks = [name for name in dir(type(self)) if name[0] != "_" and name not in {*vars(Jobs), "lab", "workbench"}]
        if task not in tasks:
            raise InputError(f'A study has no task "{task}"; {suggest(task, tasks)}')
        try:
            inspect.signature(getattr(self, task)).bind(*arguments, **options)
            plain = to_jsonable_python([arguments, options])
        except (TypeError, PydanticSerializationError) as error:
            raise InputError(f"{task} cannot be called with these arguments: {error}.") from error
        return jobs.submit(self._workspace().start_study(), task, *plain)

    def jobs(self) -> list[Job]:
        """Every job as it stands now."""
        return Listing(jobs.all_jobs(self._workspace().store))

    def wait(self, job: Job | str) -> Job:
        """The job, once it has ended in whatever way."""
        return jobs.wait(self._workspace().store, job if isinstance(job, str) else job.id)

    def _uploads(self) -> Path:
        """Where files wait, a folder for each job, that the job removes when it has taken them in."""
        return self._workspace().start_study().uploads

    def _clear(self, job: str) -> Job:
        return jobs.clear(self._workspace().store, job)

    def _refresh(self, seen: Snapshot) -> set[str]:
        return snapshot.refresh(self._workspace(), seen)
