import os
from datetime import timedelta
from unittest.mock import Mock

import pytest
from IPython.core.formatters import DisplayFormatter

from ascientist import InputError, Study, ui
from ascientist.records.base import now
from ascientist.records.runs.versions import Cell
from ascientist.records.work.operation import Operation
from ascientist.ui import diffs
from tests.samples import add_experiment, configure, with_boost
from tests.stored import stored_study
from tests.waiting import eventually

MARKUP = "<img src=x onerror=alert(1)>"
VIEWS = [getattr(ui, name) for name in ui.__all__]


@pytest.fixture(autouse=True)
def _close_views():
    yield
    ui.Workbench.close_all()


@pytest.fixture
def browser(study):
    for name, hypothesis in [
        ("Maps", "A map helps an agent."),
        ("Noise", "Label noise hurts."),
        ("Both", "Noise hurts a map."),
    ]:
        study.add_idea(hypothesis, name=name)
    return ui.IdeaBrowser(study, sort="oldest")


def ask(view, action, *buffers, **values):
    """As the front end does."""
    replies = []
    view.send = replies.append
    view._answer(view, {"call": "c", "action": action, "values": values}, list(buffers))
    return replies[0]


def test_the_selection_can_be_observed_and_set_and_follows_other_people(browser, study):
    seen = []
    browser.observe(lambda change: seen.append(change.new), "selected")
    ask(browser, "select", ids=["idea-1"], on=True)
    Study(study.folder).select("idea-3")
    assert eventually(lambda: seen == [["idea-1"], ["idea-1", "idea-3"]])
    browser.selected = ["idea-2"]
    assert [idea.id for idea in study.ideas() if idea.selected] == browser.selected == seen[-1] == ["idea-2"]
    with pytest.raises(InputError, match="idea-9"):
        browser.selected = ["idea-9"]
    assert browser.selected == ["idea-2"]


@pytest.mark.parametrize(
    ("traits", "numbers"),
    [
        ({"query": "NOISE map"}, [3]),
        ({"query": '"noise hurts" -label'}, [3]),
        ({"query": "grace"}, [2]),
        ({"query": "idea-1"}, [1]),
        ({"query": "(.*"}, []),
        ({"sort": "name"}, [3, 1, 2]),
        ({"sort": "rating"}, [3, 1, 2]),
        ({"sort": "newest", "show": "unrated"}, [2, 1]),
        ({"show": "commented"}, [2]),
    ],
)
def test_search_filter_and_sort(browser, traits, numbers):
    browser.author = "Grace"
    ask(browser, "comment", id="idea-2", text="Hm.")
    ask(browser, "rate", id="idea-3", stars=2)
    for name, value in traits.items():
        setattr(browser, name, value)
    assert browser.listed == [row["id"] for row in browser._page["rows"]] == [f"idea-{number}" for number in numbers]


def test_a_dismissed_idea_keeps_its_row_until_the_list_is_asked_for_again(browser):
    ask(browser, "dismiss", ids=["idea-1"], on=True)
    assert [row["dismissed"] for row in browser._page["rows"]] == [True, False, False]
    browser.sort = "newest"
    assert browser.listed == ["idea-3", "idea-2"]


@pytest.mark.parametrize(
    ("action", "values", "words"),
    [
        ("comment", {"id": "idea-1", "text": " "}, "empty"),
        ("generate", {"count": 3, "guidance": "", "method": "papers"}, "Add some under Papers"),
        ("work_on", {"task": "plan", "ids": ["idea-1"]}, "needs a model"),
        ("submit", {"task": "run"}, "Run the cell again"),
    ],
)
def test_an_error_comes_back_in_words(browser, study, action, values, words):
    assert words in ask(browser, action, **values)["error"]
    assert study.jobs() == []


def test_broken_settings_show_in_the_view_until_they_are_mended(browser, study):
    configure(study, "[limits")
    assert eventually(lambda: "not valid TOML" in browser._problem)
    assert "error" not in ask(browser, "comment", id="idea-1", text="This still works.")
    configure(study, "")
    assert eventually(lambda: not browser._problem)


def test_a_file_comes_in_pieces_and_only_into_the_study(study):
    shelf, text = ui.PaperShelf(study), b"# On boosts\n\nThey may help."
    for name, size, words in [
        ("../x.md", 1, "cannot be used"),
        ("/x.md", 1, "cannot be used"),
        ("x.md", 10**9, "limit"),
    ]:
        assert words in ask(shelf, "upload", b"x", batch="b", name=name, size=size, offset=0)["error"]
    for offset in (0, 20):
        ask(shelf, "upload", text[offset : offset + 20], batch="b", name="folder/a.md", size=len(text), offset=offset)
    ask(shelf, "add_dropped", batch="b")
    assert eventually(lambda: shelf.current == "paper-1")
    assert (study.folder / "papers/paper-1.md").read_bytes() == text
    assert eventually(lambda: not list(study._uploads().iterdir()))
    ask(shelf, "remove", id="paper-1")
    assert (shelf.current, shelf._page["rows"]) == (None, [])


def test_a_key_reaches_the_environment_and_no_file_or_trait(study, monkeypatch):
    monkeypatch.setattr(os, "environ", dict(os.environ))
    workbench = study.workbench()
    monkeypatch.setattr(workbench, "_doctor", lambda: None)  # which would ask the provider
    ask(workbench, "connect", model="anthropic:claude-sonnet-5", key=" sk-secret ", address="")
    assert (os.environ["ANTHROPIC_API_KEY"], workbench._page["model"]) == ("sk-secret", "anthropic:claude-sonnet-5")
    assert "sk-secret" not in str(workbench.get_manager_state())
    assert not any(b"sk-secret" in path.read_bytes() for path in study.folder.rglob("*") if path.is_file())


def test_after_a_restart_the_model_is_still_set_and_only_its_key_is_missing(study, monkeypatch):
    monkeypatch.setattr(os, "environ", dict(os.environ))
    monkeypatch.setattr(ui.Workbench, "_doctor", lambda _: None)
    first = study.workbench()
    ask(first, "connect", model="anthropic:claude-sonnet-5", key="sk-secret", address="")
    assert first._page["missing_key"] is None
    del os.environ["ANTHROPIC_API_KEY"]
    again = study.workbench()
    assert (again._page["model"], again._page["missing_key"]) == ("anthropic:claude-sonnet-5", "ANTHROPIC_API_KEY")
    assert "needs its key" in ask(again.plans, "plan", ids=[study.add_idea("Tea helps.").id])["error"]
    ask(again, "connect", model="anthropic:claude-sonnet-5", key="sk-secret", address="")
    assert again._page["missing_key"] is None


def states(study):
    return "".join("s" if idea.selected else "x" if idea.dismissed else "-" for idea in study.ideas(all=True))


def test_ideas_are_marked_in_bulk_and_undoing_gives_each_its_own_state_back(browser, study):
    ask(browser, "select", ids=["idea-1"], on=True)
    ask(browser, "dismiss", ids=ask(browser, "ids")["value"], on=True)
    assert (states(study), browser._page["undo"]) == ("xxx", "Dismissed 3 ideas")
    browser.sort = "newest"
    study.select("idea-3")  # somebody else's, which stays
    ask(browser, "undo")
    assert (states(study), browser._page["undo"]) == ("s-s", "Selected idea-1")
    assert browser.listed == ["idea-3", "idea-2", "idea-1"]
    ask(browser, "undo")
    assert (states(study), browser._page["undo"]) == ("--s", None)


def test_a_range_of_ideas_follows_the_list_in_either_direction(browser):
    browser.sort = "name"
    assert ask(browser, "ids", first="idea-1", last="idea-3")["value"] == ["idea-3", "idea-1"]
    browser.query = "noise"
    assert ask(browser, "ids")["value"] == ["idea-3", "idea-2"]


def test_one_click_plans_only_so_many_of_a_large_selection(browser, study):
    ids = [study.add_idea(f"Hypothesis {number}.").id for number in range(12)]
    ask(browser, "select", ids=ids, on=True)
    assert (browser._page["unplanned"], browser._page["to_plan"]) == (12, ids[:10])


def test_a_source_paper_is_read_under_its_headings(browser, study, tmp_path):
    (tmp_path / "a.md").write_text("# On boosts\n\nFirst.\n\n## 2 Results\n\nThey help.\n\nA lot.\n")
    (paper,) = study.add_papers(tmp_path / "a.md")
    read = ask(browser, "paper", id=paper.id)["value"]
    assert read["parts"][-1] == {"title": "2 Results", "paragraphs": ["They help.", "A lot."]}
    assert (read["title"], read["file"]) == ("On boosts", "papers/paper-1.md")


def test_the_latest_failure_comes_first_and_its_tab_says_so(study):
    for reason, status, minutes in [("later", "failed", 2), ("earlier", "failed", 1), ("", "completed", 3)]:
        ended = now() + timedelta(minutes=minutes)
        job = Operation(task="add_papers", author="Ada", detached=True, status=status, reason=reason, ended=ended)
        study._workspace().store.operations.add(job)
    workbench = study.workbench()
    assert [job["reason"] for job in workbench.papers._jobs] == ["later", "earlier"]
    assert workbench._page["failures"]["papers"] == 2
    ask(workbench.papers, "clear_jobs", ids=[job["id"] for job in workbench.papers._jobs])
    assert (workbench.papers._jobs, workbench._page["failures"]["papers"]) == ([], 0)


def test_a_views_own_error_stays_beside_an_older_problem_until_its_page_is_made(browser, study, monkeypatch):
    configure(study, "[limits")
    with monkeypatch.context() as broken:
        broken.setattr(browser, "_make_page", Mock(side_effect=InputError("No page.")))
        study.add_idea("Tea helps.")
        browser._feed.refresh()
        browser._feed.refresh()
        assert browser._problem.startswith("No page.") and "not valid TOML" in browser._problem
    browser._feed.refresh()
    assert "No page." not in browser._problem and browser._page["total"] == 4


@pytest.mark.parametrize("view", VIEWS)
def test_each_view_stands_alone_and_has_a_static_form(view, tmp_path):
    for study in (Study(tmp_path / "new"), stored_study(tmp_path)):
        shown = view(study)
        data, _ = DisplayFormatter().format(shown)
        assert (shown._problem, bool(shown._page)) == ("", True)
        assert "application/vnd.jupyter.widget-view+json" in data
        has_rows = study.folder.name == "stored" and view not in (ui.MethodTrack, ui.SearchMonitor, ui.TableExplorer)
        assert ("<table>" in data["text/html"]) == has_rows


def test_records_have_a_static_form_in_which_text_stays_text(tmp_path):
    study = stored_study(tmp_path)
    idea = study.comment(study.add_idea(MARKUP, name=MARKUP).id, MARKUP, author=MARKUP)
    run = study.veto("run-1", MARKUP)
    for shown in (study, idea, study.ideas(), run, study.status(), study.run("run-1")):
        html = DisplayFormatter().format(shown)[0]["text/html"]
        assert "<img" not in html and "&lt;img src=x onerror=alert(1)&gt;" in html
    assert run.claims[0].interval() in run._repr_html_()
    for shown in (study.papers(), study.calls(), run.plan, study.read_plan("exp-1"), study.experiments()):
        assert "<table>" in (shown[0] if type(shown) is list else shown)._repr_html_()


def test_a_plan_that_is_edited_elsewhere_shows(tmp_path):
    study = stored_study(tmp_path)
    editor = ui.PlanEditor(study, current="exp-1")
    (study.folder / "experiments/exp-1/plan.yaml").write_text("title: [")
    assert eventually(lambda: editor._page["experiment"]["faults"])


def test_a_dropped_notebook_is_an_experiment_whose_scratch_notebook_is_saved_back(study):
    first = add_experiment(study, with_boost("return 1"))
    editor = ui.PlanEditor(study)
    content = (study.folder / ask(editor, "scratch", id=first)["value"]).read_bytes()
    ask(editor, "upload", content, batch="b", name="mine.ipynb", size=len(content), offset=0)
    ask(editor, "add_dropped", batch="b")
    assert study.wait("job-1").result == "exp-2"
    (study.folder / editor._page["experiment"]["scratch"]).write_bytes(content.replace(b"return 1", b"return 2"))
    ask(editor, "save_notebook", id=first)
    assert eventually(lambda: "next version" in str(editor._page["experiment"]["saved"]))
    assert "return 2" in study.outline_code(first).read_text()


def test_a_repair_shows_its_changed_lines_and_cells_that_came_and_went():
    old = [Cell(source=source) for source in ("gone", "same", "\n".join("abcdefg"))]
    new = [Cell(source=source) for source in ("same", "\n".join("abcdefG"), "added")]
    assert diffs.cells(old, new) == [
        {"title": "Cell 1, removed", "lines": [["-", "gone"]]},
        {"title": "Cell 2", "lines": [["~", ""], ["=", "e"], ["=", "f"], ["-", "g"], ["+", "G"]]},
        {"title": "Cell 3, new", "lines": [["+", "added"]]},
    ]


def test_a_key_with_no_model_to_use_it_is_refused(study):
    reply = ask(ui.Workbench(study), "connect", model="recording:tour", key="sk-mine", address="")
    assert "takes no key" in reply["error"] and "ASCIENTIST_MODEL" not in os.environ


def test_own_code_that_failed_can_be_mended_and_run_as_it_is_now(study):
    study.run(add_experiment(study, with_boost("return sise")))
    monitor = ui.RunMonitor(study)
    assert monitor._page["run"]["code"]
    code = study.folder / ask(monitor, "scratch", id="run-1")["value"]
    code.write_text(code.read_text().replace("sise", "1"))
    study.save_notebook("exp-1")
    ask(monitor, "run_again", id="run-1")
    study.wait("job-1")
    assert [run.status for run in study.status()] == ["failed", "completed"]
