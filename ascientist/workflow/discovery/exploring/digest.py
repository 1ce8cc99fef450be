"""What came of the hypotheses about a table's open rows."""

from collections.abc import Mapping
from pathlib import Path

from ascientist.errors import InputError, suggest
from ascientist.lab.tables.options import Options
from ascientist.records.exploring import lines
from ascientist.records.exploring.exploration import NOTEBOOK_FILE, TableDigest, TableExploration
from ascientist.records.runs.run import Run
from ascientist.records.work.call import total
from ascientist.reports import typeset
from ascientist.reports.exhibits import Drawing, claim_exhibits
from ascientist.reports.formats import both_formats
from ascientist.reports.table_digest import table_digest_document
from ascientist.reports.typeset.nodes import Document
from ascientist.store import files
from ascientist.store.explorations import ExplorationFiles
from ascientist.store.folder import Store
from ascientist.workflow.context.datasets import datasets
from ascientist.workflow.context.run_status import runs_of
from ascientist.workflow.context.workspace import Workspace
from ascientist.workflow.discovery.exploring.ideas import alike, ideas_of
from ascientist.workflow.discovery.exploring.testing import run_of
from ascientist.workflow.findings.evidence import evidence_of


def digest_of(store: Store, exploration: TableExploration) -> tuple[TableDigest, dict[str, Run]]:
    """It covers every exploration that has the same open rows, since they share the sealed ones."""
    explorations = alike(store, exploration)
    untested = {idea: why for each in explorations for idea, why in each.untested.items()}
    found, runs = [], {}
    options = {item.name: item.options for item in datasets(store.folder)}
    for idea in ideas_of(store, exploration):
        run = run_of(store, idea)
        if run and run.stage == "full":
            runs[run.id] = run
            found.append(lines.tested(idea, run))
            found[-1].warnings += _on_its_reading(store, run, options)
        elif idea.is_open:
            found.append(lines.untested(idea, untested.get(idea.id, "")))
    folders = [ExplorationFiles(store).folder(each.id) for each in explorations]
    notebooks = [folder / NOTEBOOK_FILE for folder in folders if (folder / NOTEBOOK_FILE).exists()]
    digest = TableDigest(
        id=exploration.id,
        data=exploration.table,
        question=" ".join(dict.fromkeys(each.question for each in explorations if each.question)),
        notes=lines.notes(explorations, exploration),
        lines=found,
        set_aside=list({each.hypothesis: each for own in explorations for each in own.set_aside}.values()),
        usage=total([each.usage for each in explorations]),
        notebook=store.relative(notebooks[-1]) if notebooks else None,
        report=store.relative(ExplorationFiles(store).folder(exploration.id) / "digest.html"),
    )
    return digest, runs


def _on_its_reading(store: Store, run: Run, options: Mapping[str, Options]) -> list[str]:
    """Warns where the table's options have changed since the test, which the digest still shows."""
    if _read_with(run, options):
        return []
    changed = "This test read the table with other options than it has now."
    later = [each for each in runs_of(store, run.experiment) if each.passed == "full" and _read_with(each, options)]
    if later:
        return [f"{changed} See {later[-1].id}, which tested it again."]
    return [f"{changed} `ascientist run {run.experiment} --stage full` tests it again, as a further look."]


def _read_with(run: Run, options: Mapping[str, Options]) -> bool:
    return all(options.get(item.name, item.options) == item.options for item in run.data)


def write_digest(store: Store, exploration: TableExploration) -> TableDigest:
    """Writes it into the folder of each of those explorations, so that none keeps an old one."""
    digest, runs = digest_of(store, exploration)
    pages = both_formats(_document(store, digest, runs), "digest")
    for each in alike(store, exploration):
        for name, text in pages.items():
            files.write(ExplorationFiles(store).folder(each.id) / name, text)
    return digest


def report(workspace: Workspace, id: str, format: str) -> Path:
    if format not in typeset.FORMATS:
        raise InputError(f'A digest cannot be written as "{format}"; {suggest(format, typeset.FORMATS)}')
    store = workspace.store
    exploration = ExplorationFiles(store).get(id)
    stem = ExplorationFiles(store).folder(exploration.id) / "digest"
    if format in ("html", "md"):
        write_digest(store, exploration)
        return stem.with_suffix(f".{format}")
    return typeset.save(_document(store, *digest_of(store, exploration)), format, stem, workspace.progress.notice)


def follow(store: Store, run: Run) -> None:
    """Writes the digest again, for a run whose standing may have changed."""
    idea = store.idea_of(run)
    for exploration in ExplorationFiles(store).all():
        if idea and idea.pattern and idea.pattern.exploration == exploration.id:
            write_digest(store, exploration)


def _document(store: Store, digest: TableDigest, runs: dict[str, Run]) -> Document:
    drawings: dict[str, Drawing] = {}
    for run in runs.values():
        if run.status == "completed" and run.claims:
            exhibit = claim_exhibits(run.plan, run.claims[:1], evidence_of(store, run).results)[0]
            if exhibit.drawing:
                drawings[run.id] = exhibit.drawing
    return table_digest_document(digest, runs, drawings)
