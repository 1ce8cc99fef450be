"""The files of one of a run's results. Only a stage that has a result can be read, so sealed rows stay sealed."""

import hashlib
from dataclasses import dataclass

from ascientist.errors import AscientistError, InputError, suggest
from ascientist.records.plans.plan import STAGE_WORDS, Plan
from ascientist.records.runs.finding import Closing
from ascientist.records.runs.run import Run
from ascientist.records.runs.stage_result import StageResult
from ascientist.store.folder import Store

_JUDGED_STAGES = ("pilot", "full")


@dataclass(frozen=True)
class StageEvidence:
    store: Store
    run: Run
    result: StageResult

    @property
    def plan(self) -> Plan:
        """The version under which the stage ran, which the run may have revised since."""
        return self.run.plans[self.result.plan - 1].plan

    @property
    def closing(self) -> Closing | None:
        return self.run.attempts[self.result.attempt - 1].closing

    def file(self, name: str) -> bytes:
        """Of a result from before studies kept their evidence, the folder's copy is read if it is unchanged."""
        if digest := self.result.evidence.get(name):
            return self.store.evidence.read(digest)
        copy = self.store.run_folder(self.run.id) / name
        content = copy.read_bytes() if copy.is_file() else None
        if content is None or not self.closing or hashlib.sha256(content).hexdigest() != self.closing.files.get(name):
            raise AscientistError(
                f"The trials of {self.run.id} cannot be read: {copy} is missing or was edited. "
                f"Restore it, or start a new run with `ascientist run {self.run.experiment}`."
            )
        return content

    def optional_file(self, name: str) -> bytes:
        """Empty where the stage left no such file."""
        return self.file(name) if name in self.result.evidence else b""


def stage_evidence(store: Store, run: Run, stage: str | None = None) -> StageEvidence:
    """The latest result of that stage, or of any. Raises InputError if there is none."""
    if stage is not None and stage not in _JUDGED_STAGES:
        raise InputError(f'There is no stage "{stage}" whose trials are kept; {suggest(str(stage), _JUDGED_STAGES)}')
    if results := [result for result in run.results if stage in (None, result.stage)]:
        return StageEvidence(store, run, results[-1])
    if not run.results:
        fix = "Wait for its pilot to end." if run.status == "running" else "`ascientist status` says why."
        raise InputError(f"{run.id} has no trials yet: none of its stages has a result. {fix}")
    other = run.results[-1].stage
    fix = f"Ask for the stage {other}"
    if stage == "full":
        fix += f", or approve the rest with `ascientist run {run.id} --stage full`"
    raise InputError(f"{run.id} has the trials of its {STAGE_WORDS[other]} alone. {fix}.")
