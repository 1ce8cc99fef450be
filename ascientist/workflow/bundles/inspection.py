"""The checks on a bundle that run none of its code: whether its files agree with each other."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TypeVar

import nbformat
from nbformat import NotebookNode
from pydantic import ValidationError

from ascientist.bundles import archive, comparing
from ascientist.errors import InputError
from ascientist.experiments.notebooks.rendering import OWN_PREFIX, add_verdict, code_digest, render
from ascientist.experiments.planning.plan_file import read_plan
from ascientist.lab.protocol import DATA_FOLDER
from ascientist.records.base import Record, faults
from ascientist.records.bundle import FORMAT, Contents, Manifest
from ascientist.records.finding import Finding
from ascientist.records.run import Run
from ascientist.reports.content import Evidence
from ascientist.store import files
from ascientist.store.folder import PLAN_FILE
from ascientist.store.results import BrokenResults
from ascientist.workflow.bundles import export
from ascientist.workflow.bundles.export import RECORD_FILE
from ascientist.workflow.findings.run_reports import read_evidence

R = TypeVar("R", bound=Record)


@dataclass
class Bundle:
    folder: Path
    names: list[str]
    manifest: Manifest
    contents: Contents

    @property
    def run(self) -> Run:
        return self.contents.run

    @cached_property
    def worded_alike(self) -> bool:
        return self.manifest.writer == export.writer()

    @cached_property
    def notebook(self) -> NotebookNode | None:
        try:
            values = json.loads(self.read(f"{self.run.stage}.ipynb"))
            nbformat.validate(values, version=4)
            notebook: NotebookNode = nbformat.v4.to_notebook(values)
        except (LookupError, ValueError, TypeError, AttributeError, RecursionError, nbformat.ValidationError):
            return None
        return notebook

    def read(self, name: str) -> bytes:
        return (self.folder / name).read_bytes() if name in self.names else b""

    def text(self, name: str) -> str:
        return self.read(name).decode(errors="replace")


def open_bundle(path: Path, folder: Path) -> Bundle:
    """Raises InputError for a file that is no bundle, or not one that can be checked."""
    names = archive.unpack(path, folder)

    def record(name: str, kind: type[R]) -> R:
        try:
            return kind.model_validate_json((folder / name).read_bytes() if name in names else b"")
        except ValidationError as error:
            raise InputError(
                f"{path}: its {name} is missing or cannot be read ({faults(error)[0][1][:200]}) "
                "If a later ascientist wrote it, upgrade; otherwise ask its author to export it again."
            ) from error

    manifest = record(archive.MANIFEST_FILE, Manifest)
    if manifest.format > FORMAT:
        raise InputError(
            f"{path} has format {manifest.format}, and this ascientist reads {FORMAT}. Upgrade ascientist."
        )
    contents = record(RECORD_FILE, Contents)
    run = contents.run
    whole = run.status == "completed" and run.versions and run.attempts and run.seed >= 0
    if not whole or not all(map(str.isidentifier, run.codeblocks)) or any(run.plan.contradictions()):
        raise InputError(
            f"{path}: its {RECORD_FILE} is not that of a completed run. Ask its author to export it again."
        )
    return Bundle(folder, names, manifest, contents)


def inspect(bundle: Bundle) -> tuple[list[str], list[str]]:
    """The differences, and the notes."""
    differences, notes = [*_hashes(bundle), *_sources(bundle)], []
    if not bundle.worded_alike:
        notes.append("Another release of ascientist wrote the report, so its numbers were compared and not its words.")
    for sentence, fails in _cells(bundle):
        (differences if fails else notes).append(sentence)
    try:
        evidence = read_evidence(bundle.run, bundle.folder) if bundle.notebook else None
    except BrokenResults as broken:
        said = str(broken).replace(f"{bundle.folder}/", "")
        differences.append(f"The reported numbers cannot be traced to the bundle's trials: {said}.")
    else:
        differences += _reported(bundle, evidence) if evidence else []
    return differences, notes


def _hashes(bundle: Bundle) -> Iterator[str]:
    listed, run = bundle.manifest.files, bundle.run
    known = {*export.sources(run), *export.executed(run), RECORD_FILE, "report.html", "report.md"}
    known |= {f"{DATA_FOLDER}/{item.entry}" for item in run.data}
    for name in bundle.names:
        if name == archive.MANIFEST_FILE:
            continue
        if name not in listed:
            yield f"{name} is not in the manifest."
        elif files.sha256(bundle.folder / name) != listed[name]:
            yield f"{name} was changed after the export: its hash is not the manifest's."
        elif "/".join(name.split("/")[:2]) not in known and not re.fullmatch(r"[\w-]+\.svg", name):
            yield f"{name} is no part of a bundle."  # pytest would run a conftest.py, and the notebook a numpy.py
    yield from (f"{name} is missing." for name in listed.keys() - set(bundle.names))


def _sources(bundle: Bundle) -> Iterator[str]:
    sources = export.sources(bundle.run)
    del sources[PLAN_FILE]
    try:
        plan = read_plan(bundle.folder / PLAN_FILE)
        if keys := [key for key, value in plan if value != getattr(bundle.run.plan, key)]:
            yield f"{PLAN_FILE}: {' and '.join(keys)} differ from the plan that was run."
    except InputError:
        yield f"{PLAN_FILE} is missing or is no valid plan."
    for name, wanted in sources.items():
        exact = bundle.worded_alike or name != "README.md"
        if found := comparing.text(name, bundle.text(name), wanted, worded_alike=exact):
            yield found


def cell_name(run: Run, id: str) -> str:
    which = f"cell {id.removeprefix(OWN_PREFIX)} of the experiment" if id.startswith(OWN_PREFIX) else f'the cell "{id}"'
    return f"{run.stage}.ipynb, {which}"


def _cells(bundle: Bundle) -> Iterator[tuple[str, bool]]:
    """Each cell that is not what the record gives, and whether that is a failure."""
    run, notebook = bundle.run, bundle.notebook
    if notebook is None:
        yield f"{run.stage}.ipynb is missing or is no valid notebook.", True
        return
    wanted = {cell.id: cell.source for cell in render(run.plan, run.versions[-1].cells, run.stage, run.seed).cells}
    as_executed = code_digest(notebook) == run.attempts[-1].code_digest
    for cell in notebook.cells:
        id, source = cell.get("id", ""), cell.source
        if "injected-parameters" in cell.metadata.get("tags", []):
            if source.split() != ["#", "Parameters", "stage", "=", f'"{run.stage}"']:
                yield f"{run.stage}.ipynb: the injected parameters are not those of the run.", True
        elif id != "verdict" or cell.cell_type != "markdown":
            # A run may be older than the release that exported it, whose own cells then differ.
            own, fresh = id.startswith(OWN_PREFIX), wanted.pop(id, "")
            if found := comparing.text(cell_name(run, id), source, fresh, worded_alike=True):
                prose = cell.cell_type != "code" and comparing.text("", source, fresh, worded_alike=False)
                yield found, own or bool(prose) or (cell.cell_type == "code" and not as_executed)
    for id in wanted:
        yield f"{cell_name(run, id)} is missing.", id.startswith(OWN_PREFIX) or not as_executed


def _reported(bundle: Bundle, evidence: Evidence) -> Iterator[str]:
    """Whether each number in the record, the notebook and the reports follows from the bundle's own rows."""
    run, finding = bundle.run, evidence.finding
    for number, (reported, found) in enumerate(zip(run.claims, finding.claims, strict=False), 1):
        if how := comparing.claim(reported, found, numbers=True):
            yield f"{RECORD_FILE}, claim {number}: {how} by the bundle's own rows."
    if (run.verdict, run.confirmed, len(run.claims)) != (finding.verdict, finding.confirmed, len(finding.claims)):
        yield f'{RECORD_FILE}: it reports "{run.outcome()}", and the rows give "{finding.standing(run.stage)}".'
    yield from _verdict_cell(bundle, finding)
    try:
        texts = export.reports(bundle.contents, evidence)
    except Exception:  # a stranger's record can break a template in any way
        yield f"No report can be made from {RECORD_FILE}, so the bundle's was not."
        return
    for name, fresh in texts.items():
        if name in bundle.names or bundle.worded_alike:
            stored = bundle.text(name)
            if (bundle.worded_alike or name.startswith("report.")) and (
                differs := comparing.text(name, stored, fresh, worded_alike=bundle.worded_alike)
            ):
                yield differs


def _verdict_cell(bundle: Bundle, finding: Finding) -> Iterator[str]:
    """It was written before any veto or later opinion, so only its numbers and verdicts are compared."""
    fresh, run = nbformat.v4.new_notebook(), bundle.run
    unvetoed = [flag for flag in finding.flags if flag.check != "veto"]
    confirmed = finding.verdict == "support" and run.stage == "full" and all(f.severity != "block" for f in unvetoed)
    add_verdict(fresh, finding.model_copy(update={"flags": unvetoed, "confirmed": confirmed}), run.stage)
    for cell in bundle.notebook.cells if bundle.notebook else ():
        if cell.get("id") == "verdict" and (
            found := comparing.text(cell_name(run, "verdict"), cell.source, fresh.cells[0].source, worded_alike=False)
        ):
            yield found
