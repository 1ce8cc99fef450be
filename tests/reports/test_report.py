import os
import shutil
import subprocess
import sys
from xml.etree import ElementTree

import nbformat
import papermill
import pytest
from markdown_it import MarkdownIt

from ascientist import Study
from ascientist.lab.figures import paired_figure
from ascientist.reports.picture import svg
from ascientist.store.results import closing_record
from tests.samples import CODE, PLAN, add_experiment, with_boost

HOSTILE = "</title></script><img src=x onerror=document.body.id=42> ![a](b)"


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    study = Study(tmp_path_factory.mktemp("finished") / "study").init()
    plan = PLAN.replace("Does a boost help?", f"'{HOSTILE}'").replace("It does.", f"'{HOSTILE}'")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("ASCIENTIST_SANDBOX", "local")
        study.run(add_experiment(study, [f"note = '''\n```\n{HOSTILE}'''", *CODE], plan), stage="full")
    return study


@pytest.fixture
def copy(finished, tmp_path):
    return Study(shutil.copytree(finished.folder, tmp_path / "copy"))


@pytest.mark.parametrize("format", ["html", "md"])
def test_a_report_has_its_parts_and_the_runs_numbers(finished, format):
    (claim,) = finished.status()[0].claims
    text = finished.report("run-1", format=format).read_text()
    for words in ("Hypothesis", "Method", "Deviations", "Limits", "Cost", "support, confirmed", "switched off"):
        assert words in text
    assert f"{claim.estimate:.3g}" in text and f"{claim.ci[0]:.3g} to {claim.ci[1]:.3g}" in text


def test_in_a_browser_the_figure_draws_and_the_plans_text_stays_text(finished, chromium, tmp_path):
    offline = ["--disable-background-networking", "--host-resolver-rules=MAP * ~NOTFOUND"]
    options = ["--headless", "--no-sandbox", f"--user-data-dir={tmp_path}", "--virtual-time-budget=5000", *offline]
    command = [chromium, *options, "--dump-dom", finished.report("run-1").as_uri()]
    page = subprocess.run(command, capture_output=True, text=True, check=True, timeout=120).stdout
    assert page.count('<path class="point"') == 2 * 30 + 2
    assert "<body>" in page and "<img src=x" not in page and "&lt;img src=x" in page


def test_in_markdown_and_the_notebook_the_plans_text_stays_text(finished):
    notebook = nbformat.read(finished.folder / "runs/run-1/full.ipynb", 4)
    prose = [cell.source for cell in notebook.cells if cell.cell_type == "markdown"]
    page = MarkdownIt().render("\n\n".join([finished.report("run-1", format="md").read_text(), *prose]))
    assert page.count("<img") == 1 and '<img src="figure-1.svg"' in page and "</script>" not in page


@pytest.mark.parametrize(
    ("name", "old", "new"),
    [
        ("full-trials.csv", "boosted,", "boosted,1"),
        ("full.ipynb", "/ 10", "/ 20"),
        ("full.ipynb", '"resampled": {}', '"resampled": {"plain": 9}'),
        ("full.ipynb", "{", ""),
    ],
)
def test_an_edited_copy_changes_no_report_and_no_bundle(copy, name, old, new, capsys):
    before = copy.report("run-1", format="md").read_text()
    bundle = copy.export("run-1", copy.folder / "before.zip").read_bytes()
    path = copy.folder / "runs/run-1" / name
    assert old in path.read_text() and "Changed" not in capsys.readouterr().err
    path.write_text(path.read_text().replace(old, new))
    assert copy.report("run-1", format="md").read_text() == before
    assert f"since it was executed: {name}." in capsys.readouterr().err
    assert copy.export("run-1", copy.folder / "after.zip").read_bytes() == bundle


def digests(notebook):
    return closing_record(notebook).files


def test_a_reviewer_reruns_the_notebook_with_nbval_and_with_other_seeds(copy, monkeypatch):
    monkeypatch.setenv("PATH", os.pathsep.join([sys.prefix + "/bin", os.environ["PATH"]]))
    folder = copy.folder / "runs/run-1"
    stored = (folder / "full.ipynb").read_text()
    assert '"Python": "3' in stored
    (folder / "elsewhere.ipynb").write_text(stored.replace('"Python": "3', '"Python": "2'))
    nbval = [sys.executable, "-m", "pytest", "--nbval", "--nbval-current-env", "elsewhere.ipynb"]
    assert subprocess.run(nbval, cwd=folder, check=False).returncode == 0
    again = papermill.execute_notebook(folder / "full.ipynb", None, {"seed": 7})
    assert "Ran 30 trials" in str(again)
    assert digests(again) != digests(nbformat.read(folder / "full.ipynb", 4))
    assert copy.report("run-1").exists()  # the stored trials were not written over


@pytest.mark.parametrize("format", ["html", "md"])
def test_a_failed_run_has_an_account_and_no_results(study, format):
    study.run(add_experiment(study, with_boost(f"raise ValueError('{HOSTILE}')")))
    text = study.report("exp-1", format=format).read_text()
    page = MarkdownIt().render(text) if format == "md" else text
    assert "What went wrong" in page and "ValueError in cell 2" in page
    assert not any(words in page for words in ("Results", "Verdict", "interval", "<img", "<svg"))


def test_an_exploratory_plan_gets_figures_and_no_verdict(study):
    plan = PLAN[: PLAN.index("claims:")] + PLAN[PLAN.index("stages:") :]
    (run,) = study.run(add_experiment(study, plan=plan)).runs
    assert (run.status, run.verdict) == ("completed", None)
    assert "exploratory" in study.report(run.id, format="md").read_text()
    assert (study.folder / "runs/run-1/figure-1.svg").exists()


@pytest.mark.parametrize("values", [[0, 0], [5, 5], [1e-12, 3e-12], [-4e9, 2], list(range(5000))])
def test_the_picture_holds_every_point(values):
    picture = ElementTree.fromstring(svg(paired_figure("score", "higher", {"a": values, "b": values[::-1]})))
    heights = [float(dot.get("cy")) for dot in picture.iter("{http://www.w3.org/2000/svg}circle")]
    assert len(heights) == 2 * min(len(values), 300) + 2
    assert all(40 <= height <= 340 for height in heights)
