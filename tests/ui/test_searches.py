import json
from unittest.mock import Mock

import pytest

from ascientist import ui
from tests.samples import configure
from tests.searches import a_search, attempt, confirmed_search, search_files
from tests.stored import stored_study
from tests.ui.test_views import ask

FORM = {"command": "python train.py", "metric": "loss", "lower": True, "edit": "", "budget": "", "hours": ""}


@pytest.fixture(autouse=True)
def _close_views():
    yield
    ui.Workbench.close_all()


def shown(view):
    view._feed.refresh()
    assert view._problem == ""
    return view._page["search"]


def test_it_follows_a_search_and_shows_which_comments_were_read(study):
    view, files = ui.SearchMonitor(study, author="Ada"), search_files(study)
    with study._workspace().store.working_on("search-1"):
        search = files.add(a_search(activity="Racing"))
        assert (shown(view)["activity"], shown(view)["attempt"]["number"]) == ("Racing", 5)
        ask(view, "comment", id="search-1", text="Try a smaller rate.")
        assert [(each["author"], each["read"]) for each in shown(view)["comments"]] == [("Ada", False)]
        search.changes.append(attempt(6, "racing"))
        search.comments_read = 1
        files.save(search)
        assert shown(view)["comments"][0]["read"] and shown(view)["attempt"]["number"] == 6
        view._chosen = 3
        assert "ZeroDivisionError" in shown(view)["attempt"]["output"]
    # Its process has ended, and has written nothing.
    assert shown(view)["status"] == "stopped" and shown(view)["idle"]


def test_only_the_attempt_in_view_sends_its_diff_and_the_list_is_sent_only_when_it_changes(study):
    changes = [attempt(number, "lost", -0.01, diff=f"+line_{number}_") for number in range(1, 1001)]
    search = search_files(study).add(a_search(changes=changes, best=[]))
    view, sent = ui.SearchMonitor(study), []
    assert len(view._course["rows"]) == len(view._course["plot"]["points"]) == 1000
    assert json.dumps([view._page, view._course]).count("line_") == 1
    view.observe(sent.append, "_course")
    search.seconds = 5
    search_files(study).save(search)
    view._chosen = 7
    assert shown(view)["attempt"]["diff"] == [["+", "line_7_"]] and shown(view)["figures"]["Time"] == "5 s"
    assert sent == []


def test_a_veto_takes_back_the_patch_and_the_report_that_offered_it(tmp_path):
    study = stored_study(tmp_path, format=8)
    search_files(study).add(confirmed_search())
    study.report("search-1")
    view = ui.SearchMonitor(study)
    assert shown(view)["final"]["apply"] == f"git am {study.folder}/searches/search-1/improvement.patch"
    assert shown(view)["report"] == "searches/search-1/report.html"
    study.veto("run-1", "The score is wrong.")
    assert (shown(view)["final"]["apply"], shown(view)["report"]) == (None, None)
    assert shown(view)["answer"][0] == "No gain is confirmed." and shown(view)["badge"]["text"] == "vetoed"
    study.report("search-1")
    assert shown(view)["report"]


@pytest.mark.parametrize(
    ("typed", "words"),
    [
        ({"folder": "nowhere"}, "There is no folder"),
        ({"metric": " "}, "The metric is empty"),
        ({"budget": "$5"}, "The budget must be a number above 0"),
        ({"hours": "nan"}, "The time must be a number above 0"),
        ({}, "needs a model"),
    ],
)
def test_the_form_says_what_is_wrong_and_starts_nothing(study, tmp_path, typed, words):
    assert words in ask(ui.SearchMonitor(study), "start", **FORM | {"folder": str(tmp_path)} | typed)["error"]
    assert study.jobs() == []


def test_the_form_submits_what_was_typed(study, tmp_path, monkeypatch):
    monkeypatch.setattr("subprocess.run", Mock())  # so that no worker starts
    configure(study, '[models]\ndefault = "recording:tour"\n')
    typed = {"folder": str(tmp_path), "edit": "my model.py\n\n a.py::fit ", "budget": "2.5"}
    assert "error" not in ask(ui.SearchMonitor(study), "start", **FORM | typed)
    (job,) = study.jobs()
    assert (job.task, job.arguments) == ("improve", [str(tmp_path), "python train.py", "loss"])
    assert job.options == {"lower": True, "edit": ["my model.py", "a.py::fit"], "budget_usd": 2.5, "hours": None}
