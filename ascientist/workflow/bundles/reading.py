"""Opening a bundle of any released format."""

import json
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import nbformat
from nbformat import NotebookNode
from pydantic import ValidationError

from ascientist.bundles import archive
from ascientist.errors import InputError
from ascientist.evidence import rules, tries
from ascientist.experiments.challenging import rival_runs
from ascientist.lab.protocol import CARRIED_FILE
from ascientist.records.base import faults
from ascientist.records.findings.bundle import FORMAT, Contents, Manifest
from ascientist.records.findings.history import History, TrySummary
from ascientist.records.plans.carried import Carried
from ascientist.records.runs.run import Run, codeblock_files
from ascientist.records.runs.stage_result import CURRENT_RULES, StageResult
from ascientist.store.migrations.format_4 import split_run
from ascientist.workflow.bundles import export
from ascientist.workflow.bundles.export import RECORD_FILE
from ascientist.workflow.runs.lifecycle import in_order

_UNREADABLE = (ValueError, LookupError, TypeError, AttributeError, RecursionError, OSError)


@dataclass
class Bundle:
    folder: Path
    names: list[str]
    manifest: Manifest
    contents: Contents
    restated: dict[str, Any]  # what its record says of the run again, beside the result that it follows from

    @property
    def run(self) -> Run:
        return self.contents.run

    @property
    def result(self) -> StageResult:
        return self.run.results[-1]

    @cached_property
    def worded_alike(self) -> bool:
        """Whether it says that this release wrote it. That can only make the checks stricter."""
        return self.manifest.writer == export.writer()

    @cached_property
    def notebook(self) -> NotebookNode | None:
        try:
            values = json.loads(self.read(f"{self.run.stage}.ipynb"))
            nbformat.validate(values, version=4)
            notebook: NotebookNode = nbformat.v4.to_notebook(values)
        except (*_UNREADABLE, nbformat.ValidationError):
            return None
        return notebook

    def read(self, name: str) -> bytes:
        return (self.folder / name).read_bytes() if name in self.names else b""

    def text(self, name: str) -> str:
        return self.read(name).decode(errors="replace")


def open_bundle(path: Path, folder: Path) -> Bundle:
    """Raises InputError for a file that is no bundle, or not one that can be checked."""
    names = archive.unpack(path, folder)
    try:
        manifest = Manifest.model_validate_json((folder / archive.MANIFEST_FILE).read_bytes())
    except _UNREADABLE as error:
        raise _unreadable(path, archive.MANIFEST_FILE, error) from error
    if manifest.format > FORMAT:
        raise InputError(
            f"{path} has format {manifest.format}, and this ascientist reads {FORMAT}. Upgrade ascientist."
        )
    try:
        values = json.loads((folder / RECORD_FILE).read_bytes())
        if manifest.format < 3:
            restated = {"confirmed": values["run"]["confirmed"]}
            contents = _earlier_contents(values)
        else:
            restated = {key: values["run"].pop(key) for key in _restated_keys(manifest.format)}
            contents = Contents.model_validate(values)
    except _UNREADABLE as error:
        raise _unreadable(path, RECORD_FILE, error) from error
    if any(result.rules > CURRENT_RULES for result in contents.run.results):
        raise InputError(f"{path} was judged by later rules than this ascientist has. Upgrade ascientist.")
    if not _is_whole(contents.run):
        raise InputError(
            f"{path}: its {RECORD_FILE} is not that of a completed run. Ask its author to export it again."
        )
    return Bundle(folder, names, manifest, contents, restated)


def _restated_keys(format: int) -> list[str]:
    return [key for key in Run.model_computed_fields if format >= 6 or key not in ("checks", "established")]


def _unreadable(path: Path, name: str, error: Exception) -> InputError:
    cause = faults(error)[0][1][:200] if isinstance(error, ValidationError) else "it is not the record of a bundle."
    return InputError(
        f"{path}: its {name} is missing or cannot be read ({cause}) "
        "If a later ascientist wrote it, upgrade; otherwise ask its author to export it again."
    )


def _is_whole(run: Run) -> bool:
    if not (run.status == "completed" and run.versions and run.attempts and run.seed >= 0 and not run.failure):
        return False
    result = run.result
    if not result or len(run.results) > 1 or (result.plan, result.attempt) != (len(run.plans), len(run.attempts)):
        return False
    has_only_opinions = all(flag.check == "model_opinion" for flag in run.opinion_flags)
    if not _has_only_own_files(run) or not has_only_opinions or any(run.plan.contradictions()):
        return False
    if not all(rival_runs.fits(run, rival) for rival in run.rivals):
        return False
    closing = run.attempts[-1].closing
    if result.rules == 1 and closing and (closing.cells or closing.probes):  # which that release never noted
        return False
    return rules.can_judge(result.rules, run.plan)


def _has_only_own_files(run: Run) -> bool:
    """Codeblocks, and the researcher's files as their list names them. Each is written to a sandbox by its path."""
    try:
        manifest = Carried.of(run.files)
    except ValidationError:
        return False
    known = {*codeblock_files(run.codeblocks), *manifest.files}
    plain = all(map(str.isidentifier, run.codeblocks)) and all(map(manifest.may_list, manifest.files))
    return plain and run.files.keys() - {CARRIED_FILE} == known and not run.files.get("codeblocks/__init__.py")


def _earlier_contents(values: dict[str, Any]) -> Contents:
    """Formats 1 and 2 have flat runs, and the other tries whole in place of a history."""
    run = Run.model_validate(split_run(values.pop("run")))
    others = [Run.model_validate(split_run(other)) for other in values.pop("other_runs", [])]
    runs = {each.id: each for each in in_order([*others, run])}
    history: History = tries.history(run.id, [TrySummary.of(each) for each in runs.values()], runs.__getitem__)
    among, findings = values.pop("among", None), values.pop("findings", 0)
    if among and run.confirmed:
        history = History.model_validate({**dict(history), "q": among["q"], "findings": findings})
    return Contents.model_validate({**values, "run": run, "history": history})
