"""From an empty notebook and a CSV file to an established finding, by typing into cells of real JupyterLab."""

import nbformat
import numpy as np
import pandas as pd
from nbformat import v4
from playwright.sync_api import expect

from ascientist import Study
from tests import jupyterlab

PLAN = """%%plan
version: 2
title: Does a curve predict the yield better than a line?
hypothesis: The yield peaks at a middling amount of water.
design: {kind: prediction, data: plots, target: crop}
conditions: {line: a straight line in the water, curve: a parabola in the water}
metrics: {error: {score: rmse}}
claims: [{test: difference, metric: error, treatment: curve, baseline: line, min_effect: 0.1}]
stages: {mini_pilot: {trials: 2}, pilot: {trials: 5}, full: {trials: 2}}"""
CONDITIONS = """import numpy as np
def fitted(trial, degree):
    return np.polyval(np.polyfit(trial.train.water, trial.train.crop, degree), trial.test.water)
@lab.condition
def line(trial):
    return fitted(trial, 1)
@lab.condition
def curve(trial):
    return fitted(trial, DEGREE)"""
RIVAL = """%%writefile rival.py
@lab.condition
def line_in_logs(trial):
    return np.polyval(np.polyfit(np.log(trial.train.water), trial.train.crop, 1), np.log(trial.test.water))"""


def enter(page, source, place=-1):
    """Types into a cell, runs it, and returns its output."""
    cells = page.locator(".jp-NotebookPanel:visible .jp-CodeCell")
    cell = cells.nth(place if place >= 0 else cells.count() - 1)
    cell.locator(".cm-content").click()
    page.keyboard.press("Control+a")
    page.keyboard.insert_text(source)
    before = cell.locator(".jp-InputPrompt").first.inner_text()
    page.keyboard.press("Shift+Enter")
    expect(cell.locator(".jp-InputPrompt").first).not_to_have_text(before)
    expect(cell.locator(".jp-InputPrompt").first).not_to_contain_text("*")
    return cell.locator(".jp-OutputArea")


def test_from_an_empty_notebook_and_a_table_to_an_established_finding(study, chromium):
    rng = np.random.default_rng(0)
    water = rng.uniform(1, 9, 300)
    crop = 20 - (water - 5) ** 2 + rng.normal(size=300)
    pd.DataFrame({"water": water, "crop": crop}).to_csv(study.folder / "plots.csv", index=False)
    empty = v4.new_notebook(cells=[v4.new_code_cell()])
    empty.metadata.kernelspec = {"name": "python3", "display_name": "Python 3"}
    nbformat.write(empty, study.folder / "Untitled.ipynb")
    with jupyterlab.lab(study.folder) as address, jupyterlab.browser(chromium) as browser:
        page = browser.new_page(viewport={"width": 1200, "height": 4000})
        page.goto(address.replace("?", "lab/tree/Untitled.ipynb?"))
        jupyterlab.wait_for_kernel(page)
        enter(page, "%load_ext ascientist\nfrom ascientist import Study, lab\nstudy = Study()")
        expect(enter(page, PLAN.replace("baseline: line", "baseline: lime"))).to_contain_text('did you mean "line"')
        expect(enter(page, PLAN, place=1)).to_contain_text("The plan is ready")
        enter(page, CONDITIONS)
        expect(enter(page, "study.try_out()")).to_contain_text("return fitted(trial, DEGREE)")
        enter(page, CONDITIONS.replace("DEGREE", "2"), place=2)
        expect(enter(page, "study.try_out()", place=3).locator("table")).to_contain_text("curve")
        ran = enter(page, "(run,) = study.run(study.add_experiment().id, stage='full').runs\nrun")
        expect(ran).to_contain_text("not established")
        enter(page, RIVAL)
        expect(enter(page, "study.challenge(run.id, code='rival.py').runs[0]")).to_contain_text("Yes.")
        expect(enter(page, "study.trials(run.id)").locator("table.dataframe tbody tr")).to_have_count(4)
        expect(page.locator("[data-mime-type='application/vnd.jupyter.stderr']")).to_have_count(0)
    (run,) = Study(study.folder).status()
    assert run.established and run.claims[0].trials == 90
