from base64 import b64decode
from pathlib import Path

import pytest

from ascientist import Study, ui
from ascientist.errors import TooSmallToSeal
from ascientist.records.work.operation import Operation
from tests.ui.table_samples import garden
from tests.ui.test_views import ask

CLAIMS = """claims:
  - {test: association, outcome: height, predictor: water, direction: positive}
  - {test: association, outcome: height, predictor: shade, direction: positive}
"""


@pytest.fixture(autouse=True)
def _close_views():
    yield
    ui.Workbench.close_all()


@pytest.fixture
def submitted(study, monkeypatch):
    """The jobs that views ask for, of which none is started."""
    jobs = []

    def submit(self, task, *arguments, **options):
        jobs.append((task, arguments, options))
        return Operation(id="job-0", task=task, author="Ada")

    monkeypatch.setattr(Study, "submit", submit)
    return jobs


@pytest.fixture
def view(study, tmp_path, submitted):
    (tmp_path / "garden.csv").write_text(garden())
    study.add_data(tmp_path / "garden.csv")
    return ui.TableExplorer(study)


def carry_out(study, submitted):
    task, arguments, options = submitted.pop()
    getattr(study, task)(*arguments, **options)


def shown(view):
    view._feed.refresh()
    assert view._problem == ""
    return view._page["table"]


def drop(view, **files):
    batch = f"b{len(list(view.study._uploads().glob('*')))}"
    for name, text in files.items():
        ask(view, "upload", text.encode(), batch=batch, name=name.replace("_", "."), size=len(text), offset=0)
    return ask(view, "add_dropped", batch=batch)


def names(submitted):
    return [(task, [Path(each).name for each in arguments]) for task, arguments, _ in submitted]


def with_ideas(study, view, submitted):
    ask(view, "explore_by_hand", name="garden", form={"question": "What goes with height?"})
    carry_out(study, submitted)
    (study.folder / shown(view)["exploration"]["hypotheses"]).write_text(CLAIMS)
    ask(view, "read_hypotheses", name="garden")
    carry_out(study, submitted)


@pytest.mark.parametrize("place", [None, "papers", "plans", "tables"])
def test_a_table_that_is_dropped_anywhere_is_added_as_data(study, submitted, place):
    bench = ui.Workbench(study, tab=place or "runs")
    assert "error" not in drop(getattr(bench, place) if place else bench, rows_csv="a,b\n1,2\n")
    assert (names(submitted), bench.tab) == ([("add_data", ["rows.csv"])], "tables")


def test_what_is_dropped_beside_a_table_goes_its_own_way(study, submitted):
    bench = ui.Workbench(study)
    drop(bench.papers, rows_csv="a,b\n1,2\n", paper_txt="On boosts")
    assert names(submitted) == [("add_data", ["rows.csv"]), ("add_papers", ["paper.txt"])]
    assert "Codebook field" in drop(bench.tables, rows_csv="a,b\n1,2\n", codes_txt="a: age")["error"]
    assert "papers under Papers" in drop(bench, paper_pdf="%PDF")["error"]
    assert names(submitted[2:]) == [("add_data", ["rows.csv"])]


def test_a_doubt_of_the_reader_is_shown_until_it_is_settled(study, view, submitted, tmp_path):
    (tmp_path / "prices.csv").write_text("kind;price\nash;1,200\noak;900\n")
    study.add_data(tmp_path / "prices.csv")
    view._feed.refresh()
    view.current = "prices"
    assert shown(view)["doubts"] and shown(view)["too_few_rows"]
    ask(view, "settle_decimal", name="prices", mark=".")
    carry_out(study, submitted)
    assert shown(view)["doubts"] == []


def test_nothing_is_sent_without_an_agreement_to_the_model_that_is_set(model, view, submitted):
    form = {"question": "Why?", "codebook": "bed: where", "cluster": "none", "randomised": "water", "budget": "2"}
    for agreed_to in (None, "openai:another"):
        assert "Nothing was sent" in ask(view, "explore", name="garden", form=form, agreed_to=agreed_to)["error"]
    assert submitted == []
    ask(view, "explore", name="garden", form=form, agreed_to=view._page["model"])
    ((_, arguments, options),) = submitted
    assert options.pop("codebook").read_text() == "bed: where"
    declared = {"question": "Why?", "cluster": "none", "weights": None, "randomised": ["water"], "budget_usd": 2}
    assert (arguments, options) == (("garden",), declared | {"stated_first": False, "ideas_only": True, "agreed": True})


def test_trying_again_does_not_carry_an_agreement_over(study, view, submitted):
    job = Operation(task="explore", arguments=["garden"], options={"agreed": True}, author="Ada", status="failed")
    study._workspace().store.operations.add(job)
    ask(view, "retry_job", id=job.id)
    assert submitted == [("explore", ("garden",), {})]


def test_too_few_clusters_lead_to_hypotheses_that_are_stated_first(study, view, submitted):
    ask(view, "explore_by_hand", name="garden", form={"cluster": "bed"})
    with pytest.raises(TooSmallToSeal):
        carry_out(study, submitted)
    assert "2 groups of bed" in shown(view)["too_small"] and "--" not in shown(view)["too_small"]
    ask(view, "state_first", name="garden", form={}, hypotheses=CLAIMS)
    carry_out(study, submitted)
    table = shown(view)
    assert (table["too_small"], table["exploration"]["is_sealed"], len(table["exploration"]["ideas"])) == (
        None,
        False,
        2,
    )


def test_an_idea_from_a_table_shows_its_plot_and_gets_no_look_of_its_own(study, view, submitted):
    with_ideas(study, view, submitted)
    study.select("idea-1", study.add_idea("A map helps.").id)
    bench = ui.Workbench(study, tab="ideas")
    bench.ideas.current = "idea-1"
    page = bench.ideas._page
    kind, _, content = page["idea"]["plot"]["src"].partition(",")
    assert kind == "data:image/svg+xml;base64" and b64decode(content).startswith(b"<svg")
    assert (page["to_plan"], page["to_test"]["count"]) == (["idea-3"], 1)
    assert "under Tables" in ask(bench.ideas, "work_on", task="plan", ids=["idea-3", "idea-1"])["error"]
    bench.tab = "plans"
    assert [idea["id"] for idea in bench.plans._page["waiting"]] == ["idea-3"]
    ask(bench.ideas, "go", tab="tables", id=page["idea"]["exploration"])
    assert (bench.tab, bench.tables.current, submitted) == ("tables", "garden", [])


@pytest.mark.slow
def test_the_test_takes_the_ideas_that_were_counted_and_ends_in_a_digest_and_a_curve(study, view, submitted):
    with_ideas(study, view, submitted)
    ask(view, "select", ids=["idea-2"], on=True)
    study.select("idea-1")
    assert "has changed" in ask(view, "test", name="garden", ids=["idea-2"])["error"]
    study.select("idea-1", selected=False)
    ask(view, "test", name="garden", ids=["idea-2"])
    carry_out(study, submitted)
    found = shown(view)["exploration"]
    (line,) = found["outcomes"][0]["lines"]
    assert (line["badge"]["text"], found["looks"]) == ("held, but not established", 1)
    assert [each["idea"] for each in found["ideas"]] == ["idea-1"]
    assert len(ask(view, "figures", idea="idea-2", run=line["run"])["value"]) == 2
    assert ui.RunMonitor(study)._page["run"]["history"][0]["title"] == "The plan, which needs no code"
    finding = ui.FindingsBoard(study)._page["finding"]
    assert "The sign flips within each bed" in finding["curves"][0]["flips"][0]
    assert finding["challenge"]["verb"] is None  # with no model, nothing can be added to the curve
    assert "error" not in ask(ui.PlanEditor(study), "start", id="exp-1", repeats=1)  # its plan needs no builder
    with study._workspace().store.runs.editing(line["run"]) as run:
        run.curves = []
    board = ui.FindingsBoard(study)
    assert board._page["finding"]["challenge"]["verb"] == "Try other analyses"
    assert "error" not in ask(board, "challenge", id=run.id)


def test_a_table_may_be_named_like_a_folder_of_the_study(study, view, submitted, monkeypatch):
    (study.folder / "garden").mkdir()
    monkeypatch.chdir(study.folder)
    ask(view, "explore_by_hand", name="garden", form={})
    carry_out(study, submitted)
    assert shown(view)["exploration"]["notebook"]


def test_a_table_that_has_changed_is_offered_anew(study, view, submitted):
    with_ideas(study, view, submitted)
    (study.folder / "datasets" / "garden.csv").write_text(garden(200))
    assert (shown(view)["exploration"], len(shown(view)["earlier"])) == (None, 1)
