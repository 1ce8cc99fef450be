from datetime import UTC, datetime

import pytest
from playwright.sync_api import expect

from ascientist import Study
from ascientist.records.ideas.idea import Idea
from ascientist.records.work.operation import Operation
from tests import jupyterlab, scripted
from tests.jupyterlab import tab
from tests.model_server import serving
from tests.samples import CODE, add_experiment, with_boost
from tests.ui.table_samples import garden, hypotheses
from tests.waiting import eventually

MARKUP = '<img src=x onerror="window.ran=1"> $x$'
DROP = """(element, [name, text]) => {
    const dataTransfer = new DataTransfer();
    dataTransfer.items.add(new File([text], name));
    element.dispatchEvent(new DragEvent("drop", {dataTransfer, bubbles: true, cancelable: true}));
}"""


@pytest.fixture
def workbench(chromium, tmp_path):
    study = Study(tmp_path / "study")
    with (
        serving() as (model, variables),
        jupyterlab.lab(study.folder, ASCIENTIST_AUTHOR="Ada", **variables) as address,
        jupyterlab.browser(chromium) as browser,
    ):
        try:
            yield jupyterlab.open_workbench(browser, address), study, model
        finally:
            study.cancel()


def press(view, name):
    view.get_by_role("button", name=name, exact=True).click()


def unlabelled(page):
    return page.evaluate("""[...document.querySelectorAll(".as-host :is(button, input, select, textarea, progress)")]
        .filter((control) => !(control.ariaLabel || control.labels.length || control.textContent.trim()))
        .map((control) => control.outerHTML)""")


@pytest.mark.slow
def test_a_whole_study_with_a_restart_of_the_kernel_in_the_middle(workbench):
    page, study, model = workbench

    papers = tab(page, "Papers")
    papers.get_by_text("Start with a few papers").evaluate(DROP, ["boosts.md", "# On boosts\n\nA boost may help."])
    expect(papers.get_by_role("option")).to_contain_text("On boosts")
    papers.get_by_label("Choose files").set_input_files({"name": "x.pdf", "mimeType": "", "buffer": b"no PDF"})
    expect(papers.get_by_role("alert")).to_contain_text("x.pdf")

    ideas = tab(page, "Ideas")
    model.say(scripted.ideas("A dull one", "A boost", MARKUP))
    ideas.get_by_label("Guidance").fill("Keep to boosts.")
    ideas.get_by_label("How many").fill("3")
    press(ideas, "Generate")
    rows = ideas.get_by_role("listbox").get_by_role("option")
    expect(rows).to_have_count(3)
    assert "Keep to boosts." in model.prompt()
    rows.filter(has_text=MARKUP).click()
    expect(ideas.get_by_role("heading", level=3)).to_have_text(MARKUP)
    page.keyboard.type("x4sc")  # dismiss and move on, rate, select, comment
    expect(ideas.get_by_role("heading", level=3)).to_have_text("A boost")
    page.keyboard.type("Use 10 draws.")
    page.keyboard.press("Control+Enter")
    expect(ideas.locator(".as-remark")).to_contain_text("Ada")
    expect(ideas.get_by_role("listbox")).to_be_focused()
    study.comment("idea-2", MARKUP, author="Grace")
    expect(ideas.locator(".as-remark").last).to_contain_text(MARKUP)
    marks = [(idea.dismissed, idea.selected, idea.ratings) for idea in study.ideas(all=True)]
    assert marks == [(False, False, {}), (False, True, {"Ada": 4}), (True, False, {})]
    expect(page.locator(".jp-CodeCell")).to_have_count(1)  # the keys did nothing to the notebook
    press(ideas, "Check novelty")
    for words in ("Novelty: not checked", "No service answered.", "OpenAlex was not asked"):
        expect(ideas).to_contain_text(words)

    model.say(scripted.ideas("A boost", pilot="Twenty draws.")["ideas"][0], scripted.plan())
    press(ideas, "Revise with my comments")
    expect(ideas.locator("del")).to_have_text("Ten ")
    expect(ideas.locator("ins")).to_have_text("Twenty ")
    press(ideas, "Plan 1 selected")
    plans = tab(page, "Plans")
    expect(plans).to_contain_text("Likely cost of one run: $0.0")
    assert "Ada: Use 10 draws." in model.prompt()
    press(plans, "Edit plan")
    text = plans.get_by_label("plan.yaml").input_value()
    plans.get_by_label("plan.yaml").fill(text.replace("treatment: boosted", "treatment: bosted"))
    expect(plans.locator(".as-faulty")).to_contain_text('did you mean "boosted"?')
    plans.get_by_label("plan.yaml").fill(text.replace("trials: 30", "trials: 24"))
    press(plans, "Save plan")
    expect(plans).to_contain_text("24 trials")

    model.say(scripted.code(with_boost("return trial.params['sise']")))
    press(plans, "Run the pilot")
    runs = page.get_by_role("region", name="Runs", exact=True)
    expect(runs).to_contain_text("KeyError")
    assert eventually(lambda: model.asked == 5)  # the builder now waits for its model
    runs.get_by_label("Hint for the builder").fill("It is spelt size.")
    jupyterlab.restart_kernel(page)
    expect(page.get_by_text("The kernel was restarted.")).to_be_visible()
    jupyterlab.run_first_cell(page)
    expect(runs.get_by_role("status")).to_contain_text("a model reviews")
    press(runs, "Send hint")  # the draft is still there
    expect(runs.locator(".as-remark")).to_contain_text("It is spelt size.")
    model.say(scripted.patch(2, CODE[1], "A misspelt key."), scripted.accept())
    expect(runs).to_contain_text("support (pilot only)")
    assert "Ada: It is spelt size." in model.prompt()
    expect(runs.get_by_role("listitem").filter(has_text="A misspelt key.").locator("del")).to_contain_text("sise")
    press(runs, "Approve the full stage")
    expect(runs).to_contain_text("support, confirmed")

    findings = tab(page, "Findings")
    (run,) = study.status()
    estimate = findings.get_by_role("listbox").get_by_role("img")
    expect(estimate).to_have_attribute("aria-label", run.claims[0].figures())
    assert run.claims[0].trials == 24
    findings.get_by_label("Soundness").select_option("likely sound")
    expect(findings.locator(".as-remark")).to_contain_text("likely sound")
    assert unlabelled(page) == []
    press(findings, "Open report")
    report = page.locator(".jp-MarkdownViewer")
    expect(report.get_by_text("Yes, but").first).to_be_visible()
    report.locator("a[href*='full-trials.csv']").first.click()
    expect(page.locator(".lm-DockPanel-tabBar").get_by_text("full-trials.csv")).to_be_visible()
    page.locator(".lm-DockPanel-tabBar").get_by_text("workbench.ipynb").click()
    press(findings, "Open notebook")
    expect(page.locator(".jp-NotebookPanel:visible").get_by_role("heading").first).to_contain_text("Does a boost help?")
    assert (page.strays, page.evaluate("window.ran")) == ([], None)


def test_a_dropped_table_shows_its_doubt_which_a_button_settles(workbench):
    page, study, _ = workbench
    press(page, "Set-up")
    page.get_by_text("Your data").evaluate(DROP, ["prices.csv", "May;\nkind;price\nNone;1,200\noak;900\n"])
    assert eventually(lambda: [job.status for job in study.jobs()] == ["completed"])  # until then the page may shift
    expect(page.get_by_text("Left out line 1: above the table")).to_be_visible()
    press(page, "Decimal point, as in 0.5")
    expect(page.get_by_text("In doubt.")).to_have_count(0)
    assert study.data()[0].options.decimal == "."


@pytest.mark.slow
def test_a_table_that_is_dropped_on_a_new_study_ends_in_a_digest(workbench):
    page, study, model = workbench
    page.get_by_text("Start with a table").evaluate(DROP, ["garden.csv", garden()])
    tables = page.get_by_role("region", name="Tables", exact=True)
    tables.get_by_label("Question").fill(MARKUP)
    tables.get_by_label("Codebook").evaluate(DROP, ["codes.csv", "water,litres in a week"])
    expect(tables).to_contain_text("openai:gpt-5 will be shown values from the open rows of garden")
    expect(tables.get_by_role("button", name="Explore with the model")).to_be_disabled()
    assert unlabelled(page) == []
    tables.get_by_label("I agree").check()
    press(tables, "Explore with the model")
    assert eventually(lambda: model.asked == 1)
    jupyterlab.restart_kernel(page)
    expect(page.get_by_text("The kernel was restarted.")).to_be_visible()
    jupyterlab.run_first_cell(page)
    expect(tables).to_contain_text("The ideas will appear here.")
    model.say(hypotheses("water", "shade", "label"))
    tables.get_by_label("Select idea-1").click()
    expect(tables.get_by_label("Select idea-1")).to_be_checked()
    tables.get_by_label("Select idea-2").click()
    assert "litres in a week" in model.prompt()
    expect(tables).to_contain_text(MARKUP)
    press(tables, "Test the 2 selected on the sealed rows")
    digest = tables.get_by_role("group", name="The digest")
    expect(digest).to_contain_text("2 held (1 established), 1 not tested")
    expect(digest.get_by_role("img")).to_have_count(4)
    press(digest, "The finding of run-2")
    findings = page.get_by_role("region", name="Findings", exact=True)
    expect(findings.get_by_role("img", name="as planned and in")).to_be_visible()
    expect(findings).to_contain_text("The sign flips within each bed")
    assert ([item.name for item in study.data()], page.strays, page.evaluate("window.ran")) == (["garden"], [], None)


OVERLAPS = """(labels) => labels.flatMap((one, index) => labels.slice(0, index).filter((other) => {
    const [a, b] = [one, other].map((label) => label.getBoundingClientRect());
    return a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
}).map((other) => [one.textContent, other.textContent]))"""


@pytest.mark.slow
def test_a_newcomer_takes_the_tour_and_their_model_outlasts_the_kernel(chromium, tmp_path):
    study = Study(tmp_path / "study")
    with serving() as (_, served), jupyterlab.lab(study.folder) as address, jupyterlab.browser(chromium) as browser:
        page = jupyterlab.open_workbench(browser, address)
        press(page, "Take the tour")
        ideas = page.get_by_role("region", name="Ideas", exact=True)
        expect(ideas.get_by_role("listbox")).to_be_visible()
        expect(page.get_by_role("note")).to_contain_text("A recording stands in for the model.")
        title = ideas.get_by_role("article").get_by_role("heading", level=3).inner_text()
        ideas.get_by_title("Read it beside the idea").first.click()
        expect(ideas.get_by_label("The paper", exact=True)).to_contain_text("not the paper's own text")
        expect(ideas.get_by_role("heading", name=title, exact=True)).to_be_visible()
        press(ideas, "Plan it")
        expect(tab(page, "Plans")).to_contain_text("The recording is free of charge.")

        press(page, "Use a live model")
        page.get_by_label("Model", exact=True).fill("openai:gpt-5")
        page.get_by_label("API key").fill("sk-mine")
        page.get_by_label("Server address").fill(served["OPENAI_BASE_URL"])
        press(page, "Use this model")
        expect(page.get_by_text("server:gpt-5 answers")).to_be_visible()
        jupyterlab.restart_kernel(page)
        expect(page.get_by_text("The kernel was restarted.")).to_be_visible()
        jupyterlab.run_first_cell(page)
        expect(page.get_by_role("note")).to_contain_text("Only the key is missing: server:gpt-5")
        assert not any(b"sk-mine" in path.read_bytes() for path in study.folder.rglob("*") if path.is_file())
        assert page.strays == []


@pytest.mark.slow
def test_ticked_ideas_are_marked_together_and_the_maps_labels_lie_apart(workbench):
    page, study, _ = workbench
    store = study._workspace().store
    for number in range(60):
        subject = ["Bandits explore", "Graphs remember", "Dropout regularises"][number % 3]
        store.ideas.add(Idea(name=f"{subject} in case {number}", hypothesis=subject))
    ideas = tab(page, "Ideas")
    rows = ideas.get_by_role("listbox").get_by_role("option")
    expect(ideas.get_by_role("status")).to_have_text("60 of 60 ideas")
    rows.nth(1).get_by_role("checkbox").click()
    rows.nth(3).click(modifiers=["Shift"])
    page.keyboard.type("s")
    expect(ideas).to_contain_text("Selected 3 ideas")
    assert [idea.id for idea in study.ideas() if idea.selected] == ["idea-57", "idea-58", "idea-59"]
    ideas.get_by_label("Search the ideas").fill("bandits")
    expect(ideas.get_by_role("status")).to_have_text("20 of 60 ideas")
    page.keyboard.press("Enter")
    page.keyboard.type("ax")
    expect(ideas).to_contain_text("Dismissed 20 ideas")
    assert {idea.hypothesis for idea in study.ideas(all=True) if idea.dismissed} == {"Bandits explore"}
    page.keyboard.type("u")
    expect(ideas).to_contain_text("Selected 3 ideas")
    assert (len(study.ideas()), study.idea("idea-58").selected, unlabelled(page)) == (60, True, [])

    ideas.get_by_label("Search the ideas").fill("")
    press(ideas, "Map")
    expect(ideas.locator(".as-map-topic").filter(has_text="graphs")).not_to_have_count(0)
    expect(ideas.locator(".as-map-point")).not_to_have_count(0)
    assert (ideas.locator(".as-map-labels > span").evaluate_all(OVERLAPS), page.strays) == ([], [])


@pytest.mark.slow
def test_a_new_error_is_in_sight_however_many_old_ones_there_are(workbench):
    page, study, _ = workbench
    jobs, papers = study._workspace().store.operations, tab(page, "Papers")
    failed = {"task": "add_papers", "author": "Ada", "detached": True, "status": "failed"}
    for number in range(8):
        jobs.add(Operation(**failed, reason=f"Old error {number}.\nIt is long.\nVery long."))
    papers.get_by_text("Old error 7.").wait_for()
    papers.get_by_text("Old error 0.").scroll_into_view_if_needed()
    jobs.add(Operation(**failed, reason="A new error.", started=datetime(2020, 1, 1, tzinfo=UTC)))  # a killed job
    expect(papers.get_by_text("A new error.")).to_be_in_viewport(ratio=1)
    press(papers, "Close all")
    expect(papers.get_by_role("alert")).to_have_count(0)


@pytest.mark.slow
def test_own_code_opens_in_a_notebook_with_a_kernel_and_is_saved_back(workbench):
    page, study, _ = workbench
    experiment = add_experiment(study, with_boost("return 1"))
    plans = tab(page, "Plans")
    press(plans, "Open your code")
    page.wait_for_function("jupyterapp.shell.currentWidget.title.label == 'scratch.ipynb'")
    jupyterlab.wait_for_kernel(page)
    page.evaluate("""() => { for (const { sharedModel: cell } of jupyterapp.shell.currentWidget.model.cells)
        cell.setSource(cell.getSource().replace("return 1", "return 2")); }""")
    tabs = page.locator(".lm-DockPanel-tabBar")
    tabs.get_by_text("workbench.ipynb").click()
    press(plans, "Save it back")
    expect(plans.get_by_role("alert")).to_contain_text("not in its file yet")
    tabs.get_by_text("scratch.ipynb").click()
    jupyterlab.command(page, "docmanager:save")
    tabs.get_by_text("workbench.ipynb").click()
    press(plans, "Save it back")
    expect(plans.get_by_role("status")).to_contain_text("next version")
    assert "return 2" in study.outline_code(experiment).read_text() and page.strays == []


@pytest.mark.slow
def test_a_search_is_started_steered_and_confirmed(workbench, tmp_path):
    page, study, model = workbench
    folder = tmp_path / "my code"
    folder.mkdir()
    (folder / "model.py").write_text("SKILL = 1\n")
    (folder / "train.py").write_text(
        "import json, random, sys\nfrom model import SKILL\n\nrandom.seed(sys.argv[1])\n"
        "print(json.dumps({'score': SKILL * random.uniform(1, 1.2)}))\n"
    )

    def change(name, new):
        edits = [{"path": "model.py", "old": "SKILL = 1", "new": new}]
        return {"reason": MARKUP, "change": {"name": name, "edits": edits}}

    view = tab(page, "Improve")
    view.get_by_label("Folder").fill(str(folder))
    view.get_by_label("Command").first.fill("python train.py {seed}")
    view.get_by_label("Metric").fill("score")
    view.get_by_label("Files that may be edited").fill("model.py")
    assert unlabelled(page) == []
    press(view, "Start the search")

    assert eventually(lambda: model.asked == 1)
    view.get_by_label("Comment for the model").fill("Raise the skill.")
    press(view, "Comment")
    expect(view.locator(".as-remark")).to_contain_text("not read yet")
    model.say(change(MARKUP, "SKILL = 1 / 0"), change("More skill", "SKILL = 2"))
    expect(view.locator(".as-remark")).to_contain_text("read by the model")
    attempts = view.get_by_role("listbox", name="Attempts").get_by_role("option")
    expect(attempts.first).to_contain_text("won its race")
    view.locator(".as-course-strip .as-is-failed").click()
    expect(view.get_by_role("region", name="The attempt")).to_contain_text("ZeroDivisionError")
    attempts.last.click()
    page.keyboard.press("ArrowUp")
    expect(view.locator(".as-diff ins")).to_have_text("SKILL = 2")
    expect(view.locator(".as-apply")).to_have_count(0)

    model.say({"reason": "Nothing is left.", "change": None}, scripted.declined())
    expect(view.locator(".as-apply")).to_have_text(f"git am {study.folder}/searches/search-1/improvement.patch")
    expect(view.locator(".as-final-title")).to_have_text("Final runconfirmed")
    study.veto("run-1", "It only multiplies the score.")
    expect(view.locator(".as-apply")).to_have_count(0)
    assert unlabelled(page) == []
    press(view, "Open report")
    expect(page.locator(".jp-MarkdownViewer")).to_contain_text("No gain is confirmed.")
    assert (page.evaluate("window.ran"), page.strays) == (None, [])
