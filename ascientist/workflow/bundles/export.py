"""Exporting a run as a bundle."""

import hashlib
import zipfile
from importlib import metadata
from pathlib import Path

from ascientist.bundles import archive
from ascientist.errors import InputError
from ascientist.experiments.notebooks.cells import format_cells
from ascientist.experiments.planning.plan_file import plan_text
from ascientist.lab.protocol import BUNDLE_RECORD_FILE, DATA_FOLDER, calls_file
from ascientist.records.findings.bundle import FORMAT, Contents, Manifest
from ascientist.records.ideas.paper import Paper
from ascientist.records.plans.plan import STAGES
from ascientist.records.runs.run import Run
from ascientist.reports.content import Evidence, Report
from ascientist.reports.formats import as_html, as_markdown
from ascientist.sandbox.environments.packages import pins
from ascientist.shipped import PACKAGE
from ascientist.store.datasets import files_of
from ascientist.store.folder import CODE_FILE, PLAN_FILE, Store
from ascientist.store.results import files_of_the_result
from ascientist.text import MEGABYTE
from ascientist.workflow.bundles.readme import readme
from ascientist.workflow.context.datasets import datasets
from ascientist.workflow.context.run_status import runs_of
from ascientist.workflow.context.workspace import Workspace
from ascientist.workflow.findings.evidence import evidence_file, executed_notebook
from ascientist.workflow.findings.run_reports import report_of, tell_of_edited_copies

RECORD_FILE = BUNDLE_RECORD_FILE
README_FILE = "README.md"
MAX_DATA_MB = 200
_TYPESETTERS = ("markdown-it-py", "mdit-py-plugins", "latex2mathml")


def export(workspace: Workspace, id: str, target: Path, with_data: bool) -> Path:
    store = workspace.store
    if target.exists() and not zipfile.is_zipfile(target) and (target.is_dir() or target.suffix.lower() != ".zip"):
        raise InputError(f"{target} exists and is no ZIP file. Name a new file, such as {id}.zip.")
    if not (completed := [run for run in runs_of(store, id) if run.status == "completed"]):
        raise InputError(f"{id} has no completed run to export. `ascientist run {id}` makes one.")
    run = completed[-1]
    tell_of_edited_copies(workspace, run)
    report = report_of(store, run)
    assert report.evidence
    contents = _contents(report)
    texts = {**sources(run), **reports(contents, report.evidence), RECORD_FILE: contents.model_dump_json(indent=1)}
    members: dict[str, bytes | Path] = {name: text.encode(errors="replace") for name, text in texts.items()}
    members |= _executed_files(store, run)
    members |= _data(workspace, run) if with_data else {}
    digests = {name: hashlib.sha256(archive.content(member)).hexdigest() for name, member in sorted(members.items())}
    manifest = Manifest(format=FORMAT, writer=writer(), files=digests)
    archive.pack({**members, archive.MANIFEST_FILE: manifest.model_dump_json(indent=1).encode()}, target)
    return target


def executed(run: Run) -> list[str]:
    """The files that executions made. Earlier stages' calls let the notebook be run by hand at those stages."""
    return [f"{run.stage}.ipynb", *files_of_the_result(run), *map(calls_file, STAGES), *rival_calls(run)]


def rival_calls(run: Run) -> dict[str, str]:
    """The file of each rival's recorded model calls, with the digest under which the study keeps it."""
    meetings = {place: rival.meeting for place, rival in enumerate(run.rivals) if rival.meeting}
    return {rival_calls_file(place): meeting.calls for place, meeting in meetings.items() if meeting.calls}


def rival_calls_file(place: int) -> str:
    return f"rival-{place + 1}.jsonl"


def environment(run: Run) -> dict[str, str]:
    """A run of an early release has only the versions that its notebook noted."""
    noted = run.attempts[-1].closing.versions if run.attempts[-1].closing else {}
    return run.environment or {name: version for name, version in noted.items() if name != "Python"}


def sources(run: Run) -> dict[str, str]:
    """The files that follow from the run's record alone."""
    return {
        PLAN_FILE: plan_text(run.plan),
        CODE_FILE: format_cells(run.versions[-1].cells),
        "requirements.txt": "".join(f"{pin}\n" for pin in pins(environment(run))),
        README_FILE: readme(run),
        **run.files,
    }


def reports(contents: Contents, evidence: Evidence) -> dict[str, str]:
    report = Report(**dict(contents), evidence=evidence, bundled=True)
    return as_html(report) | as_markdown(report)


def writer() -> str:
    """Names all that words a bundle's files: this release's source, and the libraries that typeset a method."""
    parts = ("bundles", "evidence", "lab", "records", "reports", "experiments")
    suffixes = (".py", ".j2", ".css", ".html", ".md")
    paths = sorted(path for part in parts for path in (PACKAGE / part).rglob("*") if path.suffix in suffixes)
    paths.append(Path(__file__).with_name("readme.py"))
    texts = [*(path.read_text("utf-8") for path in paths), *map(metadata.version, _TYPESETTERS)]
    return hashlib.sha256("".join(texts).encode()).hexdigest()[:16]


def _executed_files(store: Store, run: Run) -> dict[str, bytes | Path]:
    folder = store.run_folder(run.id)
    found: dict[str, bytes | Path] = {
        name: folder / name for name in map(calls_file, STAGES) if (folder / name).is_file()
    }
    found[f"{run.stage}.ipynb"] = executed_notebook(store, run)
    for name in files_of_the_result(run):
        found[name] = evidence_file(store, run, name)
    if run.models:
        found[calls_file(run.stage)] = evidence_file(store, run, calls_file(run.stage))
    return found | {name: store.evidence.read(digest) for name, digest in rival_calls(run).items()}


def _contents(report: Report) -> Contents:
    """Of the run's results only the one whose rows go with it, and of the papers only what cites them."""
    run = report.run.model_copy(update={"results": report.run.results[-1:]})
    cited = {"title", "authors", "year", "doi", "arxiv"}
    papers = [Paper(**paper.model_dump(include=cited)) for paper in report.papers]
    return Contents(run=run, idea=report.idea, papers=papers, history=report.history)


def _data(workspace: Workspace, run: Run) -> dict[str, Path]:
    """The data sets that the code opened, for as long as they fit. Of the others the record has the hash."""
    current = {item.entry: item.digest for item in datasets(workspace.folder)}
    found: dict[str, Path] = {}
    room = MAX_DATA_MB * MEGABYTE
    for item in sorted(run.data, key=lambda item: item.bytes):
        entry = workspace.folder / DATA_FOLDER / item.entry
        if current.get(item.entry) != item.digest:
            raise InputError(
                f"{entry} was changed or removed after {run.id} used it. Restore it, run {run.experiment} again, "
                "or export its hash alone with --no-data."
            )
        paths = list(files_of(entry))
        if item.bytes > room or len(found) + len(paths) > archive.MAX_FILES - 1000:
            workspace.progress.notice(f"{item.entry} is too large for a bundle, which has its hash instead.")
            continue
        room -= item.bytes
        found |= {path.relative_to(workspace.folder).as_posix(): path for path in paths}
    return found
