"""The report that `verify` writes where a bundle's own cannot be relied on."""

import tempfile
from pathlib import Path

from ascientist.records.runs.finding import Results
from ascientist.records.runs.run import Run
from ascientist.reports.content import Report
from ascientist.reports.formats import as_html
from ascientist.store import files
from ascientist.workflow.bundles.reading import Bundle
from ascientist.workflow.findings.evidence import with_results


def write_true_report(bundle: Bundle, path: Path, run: Run, results: Results, origin: str, alerts: list[str]) -> Path:
    """Writes it beside the bundle at `path`, or into a temporary folder where that cannot be written to.

    `run` has the rerun's result.
    """
    contents = bundle.contents
    report = Report(
        run=run,
        evidence=with_results(run, results),
        idea=contents.idea,
        papers=contents.papers,
        history=contents.history,
        bundled=True,
        alerts=alerts,
        origin=f"This report was written when {path.name} was verified, from {origin}.",
    )
    (page,) = as_html(report).values()
    name = f"{path.stem}.verified.html"
    try:
        return files.write(path.with_name(name), page)
    except OSError:
        return files.write(Path(tempfile.mkdtemp(prefix="ascientist-"), name), page)
