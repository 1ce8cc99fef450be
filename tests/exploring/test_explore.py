"""`explore`, from a table to its digest."""

import io
import json
import zipfile

import nbformat
import numpy as np
import pandas as pd
import pytest
from scipy import stats

from ascientist import InputError, Study
from ascientist.cli import main
from ascientist.errors import AwaitsApproval, NeedsAgreement, PersonsStep, Sealed, TooSmallToSeal
from ascientist.lab.designs.observations import divide
from ascientist.workflow.context.people import acting_as
from tests.exploring.samples import cells, hypothesis, proposing, saved, slope, stated, survey, wards
from tests.shared_data import shared

NIGHTS = {"test": "groups", "treatment": "night", "baseline": "day"}


def command(capsys, study, *words):
    capsys.readouterr()
    with pytest.raises(SystemExit) as ended:
        main([*map(str, words), "--study", str(study.folder), "--json"])
    return ended.value.code or 0, json.loads(capsys.readouterr().out)


def sealed_rows(table):
    return divide(table, {"data": "table", "sealed": 0.3, "cluster": None}).sealed


def test_a_model_explores_the_open_rows_and_its_hypotheses_are_tested_together(study, model, tmp_path, capsys):
    table = survey()
    table["note"] = np.where(sealed_rows(table), "SEALED-CANARY", "plain")
    data = saved(tmp_path, table)
    (tmp_path / "codebook.txt").write_text("luck: the roll of a die")
    model.say(
        cells("print(sorted(rows.note.unique()), len(rows))", "rows.sleep", "rows.plot.scatter('coffee', 'hours');"),
        proposing(hypothesis("hours", "cofee", "negative")),
        proposing(
            hypothesis("hours", "coffee", "negative"),
            hypothesis("hours", "shift", "negative", **NIGHTS),
            hypothesis("hours", "luck"),
            hypothesis("hours", "minutes"),
        ),
    )
    asked = ["explore", data, "--question", "Who sleeps badly?", "--codebook", tmp_path / "codebook.txt"]
    status, refused = command(capsys, study, *asked)
    assert status == 2 and "280 open rows" in refused["error"] and "--yes" in refused["error"] and not model.requests

    status, value = command(capsys, study, *asked, "--yes")
    prompts = "\n".join(model.prompt(place) for place in range(3))
    assert "SEALED-CANARY" not in prompts and "['plain'] 280" in prompts and "It raised AttributeError" in prompts
    assert "Who sleeps badly?" in prompts and "the roll of a die" in prompts and 'did you mean "coffee"' in prompts
    digest, runs = value["digest"], value["runs"]
    assert status == 0 and [run["established"] for run in runs] == [True, True, False]
    assert [line["outcome"] for line in digest["lines"]][:2] == ["held", "held"]
    assert "same order" in digest["set_aside"][0]["reason"]

    rows = table[sealed_rows(table)]
    fits = [stats.linregress(x, rows.hours) for x in (-rows.coffee, rows["shift"] == "day", rows.luck)]
    claims = [run["claims"][0] for run in runs]
    assert [claim["estimate"] for claim in claims] == pytest.approx([fit.slope for fit in fits])
    assert [claim["p"] for claim in claims] == pytest.approx(stats.false_discovery_control([f.pvalue for f in fits]))
    assert {(claim["look"], claim["trials"]) for claim in claims} == {(1, 120)}

    notebook = nbformat.read(digest["notebook"], as_version=4)
    nbformat.validate(notebook)
    assert (
        sum("image/png" in output.get("data", {}) for cell in notebook.cells for output in cell.get("outputs", [])) == 2
    )
    assert "SEALED-CANARY" not in pd.read_csv(digest["open_rows"]).note.tolist()
    page = (study.folder / "explorations/exploration-1/digest.md").read_text()
    assert "goes with" in page and "cause" not in page and "run-1-curve.svg" in page
    assert study._plot_of(study.idea("idea-1")).read_text().startswith("<svg")


@pytest.mark.slow
def test_the_researcher_revises_and_selects_before_the_one_look(study, model, tmp_path):
    model.say(proposing(hypothesis("hours", "coffee", "negative"), hypothesis("hours", "age")))
    made = study.explore(saved(tmp_path, survey()), agreed=True, ideas_only=True)
    assert not made.runs and [line.outcome for line in made.digest.lines] == ["not tested"] * 2
    with pytest.raises(InputError, match="No selected idea"):
        study.explore("survey", selected=True)

    study.comment("idea-1", "Allow for the shift.")
    model.say(hypothesis("hours", "coffee", "negative", adjust=["shift"]))
    revised = study.revise_idea("idea-1")
    assert revised.hypothesis == "Higher coffee goes with lower hours, allowing for shift."
    assert study.edit_idea("idea-2", hypothesis="Age makes no difference.").pattern is None
    study.select(revised.id)
    (run,) = study.explore("survey", selected=True).runs
    assert run.established and run.claims[0].adjust == ["shift"] and len(model.requests) == 2

    model.say(proposing())  # the agreement holds, and the sealed rows' result stays unknown
    study.explore("survey", question="What else?")
    assert "Allow for the shift." in model.prompt() and f"{run.claims[0].estimate:.3g}" not in model.prompt()


def test_a_later_test_is_a_second_look_and_a_repeated_one_is_none(study, tmp_path):
    data = saved(tmp_path, survey())
    first = study.explore(data, hypotheses=stated(tmp_path, slope("hours", "coffee", "negative"), slope("age", "luck")))
    again = study.explore(data, hypotheses=stated(tmp_path, slope("hours", "coffee", "negative")))
    assert [run.id for run in again.runs] == ["run-1"] and len(study.status()) == 2
    later = study.explore(data, hypotheses=stated(tmp_path, slope("minutes", "coffee", "negative")))
    assert [run.look for run in (*first.runs, *later.runs)] == [1, 1, 2] and len(later.digest.lines) == 3
    assert "had been tested" not in study.report("run-2", format="md").read_text()  # each is another question
    assert later.runs[0].claims[0].p == pytest.approx(later.runs[0].joint.p_values["run-3"])


def test_a_sign_that_flips_within_groups_is_called_out_and_cannot_be_hidden_from_a_reviewer(study, tmp_path):
    made = study.explore(saved(tmp_path, wards()), hypotheses=stated(tmp_path, slope("stay", "dose")))
    ((run,), (line,)) = made.runs, made.digest.lines
    assert (run.confirmed, run.established, line.outcome) == (True, False, "held")
    assert line.warnings[0].startswith("The sign flips within each ward: the slope is then -")
    assert "The sign flips within each ward" in (study.folder / run.report).read_text()
    assert study.verify(study.export(run.id, tmp_path / "true.zip")).differences == []

    store = study._workspace().store
    with store.runs.editing(run.id) as forged:
        forged.curves[0].specifications = [each for each in forged.curves[0].specifications if each.fate == "stands"]
    found = study.verify(study.export(run.id, tmp_path / "forged.zip"))
    assert store.runs.get(run.id).established and not found.established
    assert "Claim 1: the analysis within each ward is left out of the report." in found.differences
    assert json.loads(zipfile.ZipFile(tmp_path / "true.zip").read("run.json"))["run"]["joint"]


def test_a_control_that_explains_a_finding_is_a_question_whose_answer_reaches_the_digest(study, tmp_path):
    rng = np.random.default_rng(0)
    heat = rng.normal(size=600)
    table = pd.DataFrame({"heat": heat, "ices": heat + rng.normal(size=600), "swims": heat + rng.normal(size=600)})
    (run,) = study.explore(saved(tmp_path, table), hypotheses=stated(tmp_path, slope("swims", "ices"))).runs
    assert run.confirmed and not run.established and "allowing for heat" in run.questions[0].text
    assert study.answer(run.id, 1, "Ices come before the heat.").established
    digest = (study.folder / "explorations/exploration-1/digest.md").read_text()
    assert "1 established" in digest and "answered: Ices come before the heat." in digest


def test_a_code_for_gaps_is_named_before_the_test_and_a_test_that_missed_it_is_marked(study, tmp_path, capsys):
    table = survey()
    table["age"] = np.where(table.index % 20, table.age, -99)
    data, study = saved(tmp_path, table), Study(study.folder)
    study.explore(data, by_hand=True)
    assert "In age, -99 stands apart" in capsys.readouterr().err

    file = stated(tmp_path, slope("hours", "age"), slope("hours", "known"), derive={"known": "only(age, age > 0)"})
    raw, derived = study.explore("survey", hypotheses=file).digest.lines
    assert "-99 stands apart" in raw.warnings[0] and derived.warnings == []

    study.run("exp-1", stage="full")  # which reads the code as a number again, and so is no test to point to
    study.add_data(data, gaps=["-99"])
    raw, _ = study.explore("survey", hypotheses=file).digest.lines
    assert "other options than it has now. `ascientist run exp-1 --stage full`" in raw.warnings[-1]


def test_a_small_table_takes_only_hypotheses_that_are_stated_first(study, model, tmp_path):
    table = survey(60)
    data = saved(tmp_path, table)
    with pytest.raises(TooSmallToSeal, match=r"60 rows.*--stated-first"):
        study.explore(data, agreed=True)
    with pytest.raises(NeedsAgreement, match="names of the categories"):
        study.explore(data, stated_first=True)
    model.say(proposing(hypothesis("hours", "shift", "negative", **NIGHTS)))
    (run,) = study.explore(data, stated_first=True, agreed=True, randomised=["shift"]).runs
    assert '"night"' in model.prompt() and f"{table.hours.max():.4g}" not in model.prompt()
    assert (run.confirmed, run.established, run.claims[0].trials) == (True, False, 60)
    assert run.plan.hypothesis == "Shift being day rather than night causes a higher mean hours."


def test_by_hand_the_notebook_reads_the_open_rows_and_no_hypothesis_can_then_be_stated_first(
    study, tmp_path, monkeypatch
):
    table = survey().assign(code=["007", "NA"] * 200)
    table.to_parquet(tmp_path / "survey.parquet")
    notebook = study.folder / study.explore(tmp_path / "survey.parquet", by_hand=True).digest.notebook
    monkeypatch.chdir(notebook.parent)
    exec(nbformat.read(notebook, as_version=4).cells[1].source, names := {})
    pd.testing.assert_frame_equal(names["rows"], table[~sealed_rows(table)].reset_index(drop=True))
    with pytest.raises(InputError, match='no list under "claims"'):
        study.explore("survey", hypotheses="hypotheses.yaml")
    with pytest.raises(InputError, match="were shown in exploration-1"):
        study.explore("survey", hypotheses=stated(tmp_path, slope("hours", "age")), stated_first=True)


def test_another_division_of_the_rows_costs_a_look(study, tmp_path):
    data = saved(tmp_path, survey().assign(street=np.arange(400) % 50))
    study.explore(data, by_hand=True)
    with acting_as("an agent"), pytest.raises(Sealed):
        study.explore(data, by_hand=True, cluster="street")
    made = study.explore(data, cluster="street", hypotheses=stated(tmp_path, slope("hours", "coffee", "negative")))
    assert (made.runs[0].look, made.runs[0].claims[0].clusters) == (2, 15)


def test_an_agent_asks_once_for_the_set_and_cannot_agree_for_the_researcher(study, model, tmp_path):
    data = saved(tmp_path, survey())
    claims = stated(tmp_path, slope("hours", "coffee", "negative"), slope("hours", "age"))
    with acting_as("an agent"):
        with pytest.raises(PersonsStep):
            study.explore(data, agreed=True)
        with pytest.raises(AwaitsApproval, match="one look for 2 ideas"):
            study.explore(data, hypotheses=claims)
    assert [(run.stage, run.joint) for run in study.status()] == [("pilot", None)] * 2
    study.approve("run-1")
    assert study.wait(study.jobs()[-1].id).status == "completed"
    assert [(run.passed, run.look) for run in study.status()] == [("full", 1)] * 2


def test_a_large_table_is_sampled_for_the_notebook_alone(study, tmp_path, monkeypatch):
    monkeypatch.setattr("ascientist.workflow.discovery.exploring.sealing.MOST_CELLS_SHOWN", 600)
    monkeypatch.setattr("ascientist.lab.designs.observations._LARGE_CELLS", 600)
    digest = study.explore(saved(tmp_path, survey()), by_hand=True).digest
    assert len(pd.read_csv((study.folder / digest.notebook).with_name("open-rows.csv"))) == 100
    assert any("a random sample of 100" in note for note in digest.notes)
    (run,) = study.explore("survey", hypotheses=stated(tmp_path, slope("hours", "coffee", "negative"))).runs
    assert run.established and run.claims[0].trials == 120


@pytest.mark.slow
def test_a_cell_that_kills_the_kernel_is_taken_out(study, model, tmp_path):
    model.say(cells("import os; os._exit(1)"), proposing())
    digest = study.explore(saved(tmp_path, survey()), agreed=True).digest
    assert "The kernel died" in model.prompt() and "_exit" not in (study.folder / digest.notebook).read_text()


def test_a_terminal_asks_before_any_value_is_sent(study, model, tmp_path, capsys, monkeypatch):
    typed = io.StringIO("no\n")
    typed.isatty = lambda: True
    monkeypatch.setattr("sys.stdin", typed)
    status, value = command(capsys, study, "explore", saved(tmp_path, survey()))
    assert status == 2 and value["error"].startswith("Nothing was sent") and not model.requests


@pytest.mark.parametrize(
    ("options", "claim", "words"),
    [
        ({"cluster": "ag"}, slope("hours", "age"), '--cluster: survey has no column "ag"; did you mean "age"'),
        ({"cluster": "shift"}, slope("hours", "age"), "it has 2 groups of shift"),
        ({"weights": "luck"}, slope("hours", "age"), "must hold numbers of 0 or more"),
        ({"by_hand": True}, slope("hours", "age"), "different steps"),
        ({}, slope("hours", "hours"), "claim 1: .*both the outcome and the predictor"),
        ({}, slope("shift", "age"), 'claim 1: the outcome "shift" is not a column of numbers'),
        ({}, slope("hours", "age", "up"), "claim 1: .*direction"),
        ({}, slope("hours", "age", randomised=True), "give --randomised COLUMN"),
        ({}, slope("hours", "age", binary=True), "other values than 0 and 1"),
        ({}, slope("hours", "age", where={"coffee": ">3"}), "Derive a column"),
        ({}, {"test": "difference"}, "must be one of groups, association, moderation"),
    ],
)
def test_bad_input_is_refused_before_anything_is_kept(study, tmp_path, options, claim, words):
    with pytest.raises(InputError, match=words):
        study.explore(saved(tmp_path, survey()), hypotheses=stated(tmp_path, claim), **options)
    assert not (study.ideas() or study._explorations() or study.operations())


@pytest.mark.slow
def test_the_penguins_bills_are_reported_with_their_reversal(tmp_path):
    claims = stated(tmp_path, slope("bill_depth_mm", "bill_length_mm", "negative"))
    (line,) = Study(tmp_path / "study").explore(shared("tables") / "penguins.csv", hypotheses=claims).digest.lines
    assert line.outcome == "held" and line.warnings[0].startswith(
        "The sign flips within each species: the slope is then +0.2"
    )


def test_an_idea_that_moves_to_another_study_leaves_its_open_rows_behind(study, tmp_path):
    study.explore(saved(tmp_path, survey()), hypotheses=stated(tmp_path, slope("hours", "age")), ideas_only=True)
    study.export_ideas(tmp_path / "ideas.json")
    (idea,) = Study(tmp_path / "other").import_ideas(tmp_path / "ideas.json")
    assert idea.hypothesis == "Higher age goes with higher hours." and idea.pattern is None


@pytest.mark.slow
def test_a_copy_under_another_name_inherits_the_looks_and_a_rare_value_stops_nothing(study, tmp_path):
    table = survey()
    table["job"] = np.where(sealed_rows(table) | (table.age > 25), table["shift"], "pilot")
    claims = stated(tmp_path, slope("hours", "by_day"), derive={"by_day": 'job in ("day", "pilot")'})
    (first,) = study.explore(saved(tmp_path, table), hypotheses=claims).runs
    again = study.explore(saved(tmp_path, table.assign(wave=1), "second"), hypotheses=claims)
    assert (first.confirmed, first.look, again.runs[0].look) == (True, 1, 2)
    assert any("a copy of survey" in note for note in again.digest.notes)


def test_nothing_is_a_cause_or_a_rate_unless_all_rows_allow_it(study, tmp_path):
    table = survey()
    table["naps"] = np.where(sealed_rows(table) & (table.age == 30), 2, table.luck > 0)
    by_shift = NIGHTS | {"by": "shift"}
    claims = [by_shift | {"outcome": name} for name in ("hours", "of_the_young", "naps")]
    file = stated(tmp_path, *claims, derive={"of_the_young": "only(hours, age < 40)"})
    study.explore(saved(tmp_path, table), hypotheses=file, randomised=["shift"], ideas_only=True)
    found = [(idea.pattern.claim.randomised, idea.pattern.claim.binary) for idea in study.ideas()]
    assert found == [(True, False), (False, False), (True, False)]
