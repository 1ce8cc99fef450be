import pytest
from playwright.sync_api import expect

from tests import jupyterlab
from tests.stored import stored_study
from tests.trials.test_viewer import png, with_logs
from tests.ui.test_in_jupyterlab import MARKUP, unlabelled


@pytest.mark.slow
def test_the_trials_are_browsed_by_keyboard_from_the_runs_view(chromium, tmp_path):
    study = stored_study(tmp_path)
    seed = int(study.trials("run-1")["seed"].unique()[17])
    with_logs(study, [{"condition": "plain", "seed": seed, "setting": 0, "log": MARKUP, "figures": [png()]}])
    with jupyterlab.lab(study.folder) as address, jupyterlab.browser(chromium) as browser:
        page = jupyterlab.open_workbench(browser, address)
        runs = jupyterlab.tab(page, "Runs")
        title = runs.locator(".as-trials .as-detail h3")
        runs.get_by_role("button", name="View the pilot's trials").click()
        expect(runs.get_by_role("listbox", name="The trials")).to_be_focused()
        for keys, number in (("jjj", 4), (["ArrowUp"], 3), (["End"], 10), ("k", 9)):
            for key in keys:
                page.keyboard.press(key)
            expect(title).to_have_text(f"Trial {number}")
        page.keyboard.press("Escape")
        expect(runs.get_by_role("button", name="Approve the full stage")).to_be_visible()

        runs.get_by_role("option").last.click()
        runs.get_by_role("button", name="View the trials").click()
        expect(runs.get_by_role("listbox", name="The trials")).to_be_focused()
        page.keyboard.press("/")
        page.keyboard.type("onerror", delay=100)
        expect(title).to_have_text("Trial 18")
        expect(runs.get_by_label("Search the trials")).to_have_value("onerror")
        expect(runs.locator("pre")).to_have_text(MARKUP)
        expect(runs.get_by_alt_text("A figure of plain")).to_have_js_property("naturalWidth", 100)
        runs.get_by_label("Knock-outs").check()
        expect(runs.get_by_role("columnheader").last).to_contain_text("boosted without boost")
        assert (unlabelled(page), page.strays, page.evaluate("window.ran")) == ([], [], None)
