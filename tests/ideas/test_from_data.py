"""A study with a table and no paper gets ideas from the table's description, and the model is shown no row."""

import json

import numpy as np
import pandas as pd
import pytest

from ascientist import InputError, ui
from ascientist.errors import Infeasible
from tests import scripted
from tests.experiments.test_planner import claim, reply
from tests.ideas.samples import Prolific, draft
from tests.samples import ROOT
from tests.waiting import eventually

CANARIES = ("wardnorth", "wardsouth", "zebrafinch", "91827")
DESIGN = {"kind": "observations", "data": ["visits"]}
IN_DOUBT = "price\tsize\n1,234\t2\n5,678\t3\n"


@pytest.fixture
def table(tmp_path):
    rng = np.random.default_rng(0)
    age = rng.normal(50, 10, 200)
    columns = {
        "visit": range(91827000, 91827200),
        "patient": [f"zebrafinch{n % 50}" for n in range(200)],
        "ward": ["wardnorth", "wardsouth"] * 100,
        "age": age,
        "pulse": age + rng.normal(size=200),
    }
    pd.DataFrame(columns).to_csv(tmp_path / "visits.csv", index=False)
    return tmp_path / "visits.csv"


def add(study, name, text):
    (study.folder.parent / name).write_text(text)
    study.add_data(study.folder.parent / name)


def observing(**given):
    return reply(DESIGN, conditions=[], metrics=[], claims=[claim(outcome="pulse", **given)])


def shown_values(model):
    sent = json.dumps([model.requests, model.readings, model.declined])
    return [canary for canary in CANARIES if canary in sent]


def test_ideas_come_from_each_table_in_turn_and_are_then_bred(study, model, table, capsys):
    study.add_data(table)
    add(study, "shops.csv", "town,sales\na,1\nb,2\n")
    model.replies = Prolific()
    made = study.generate_ideas(18, guidance="Think of the heart.", workers=1)
    assert [idea.origin for idea in made[:12:3]] == ["data shops: extend", "data visits: extend"] * 2
    assert made[-1].parents and not any(idea.papers for idea in made)
    prompt = model.prompt(1)
    assert all(words in prompt for words in ("'pulse' (number)", '"patient": 50 values', "heart", '"goes with"'))
    assert "# The papers" not in prompt and '"shops", 2 rows' not in prompt and '"goes with"' in model.prompt()
    assert shown_values(model) == []
    told = capsys.readouterr().err
    assert "saw only the columns' names and types" in told and "`ascientist explore shops`" in told


def test_a_repeated_idea_is_a_duplicate(study, model, table):
    study.add_data(table)
    model.say(scripted.ideas("Age"), scripted.ideas("Age"))
    assert [study.generate_ideas(1)[0].duplicate_of for _ in range(2)] == [None, "idea-1"]
    assert "Age helps." in model.prompt()


def test_papers_come_before_data(study, model, table, capsys):
    study.add_data(table)
    study.add_papers(ROOT / "demo/papers")
    model.say(scripted.ideas("a"))
    assert study.generate_ideas(1)[0].origin == "papers"
    assert "goes with" not in model.prompt() and "explore" not in capsys.readouterr().err


def test_directions_come_from_data(study, model, table, capsys):
    study.add_data(table)
    words = ["Age", "Wards", "Patients", "Curves", "Trees"]
    gaps = [{"gap": "Open.", "papers": [1], "direction": draft(word, description=word * 9)} for word in words]
    for gap, word in zip(gaps, words, strict=True):
        gap["direction"] |= {"hypothesis": word, "metric": word, "baselines": [], "pilot": word}
    scores = {"reason": "Fine.", "novelty": 3, "soundness": 3, "potential": 3}
    parts = ["challenges", "existing_methods", "motivation", "method", "technical_details", "expected_outcomes"]
    judgements = [{"idea": number, "scores": scores} for number in range(1, 6)]
    model.say({"gaps": gaps}, {"judgements": judgements}, dict.fromkeys(parts, "Text."))
    made = study.generate_ideas(method="directions")
    assert made[0].proposal and {(idea.origin, *idea.papers) for idea in made} == {("direction from data",)}
    prompts = "".join(map(model.prompt, range(3)))
    assert "the papers" not in prompts and "these papers" not in prompts and shown_values(model) == []
    assert "`ascientist explore visits`" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("name", "text", "why"),
    [
        (None, "", "no papers and no data"),
        ("prices.csv", IN_DOUBT, "unclear how to read prices.csv.*--decimal.*data add datasets/prices.csv"),
        ("notes.md", "Some words.", "notes.md has no table"),
    ],
)
def test_a_study_with_nothing_to_draw_from_is_told_both_ways_to_start(study, model, name, text, why):
    if name:
        add(study, name, text)
    for method in ("genetic", "directions"):
        with pytest.raises(InputError, match=f"{why}.*papers add FILE.*data add FILE"):
            study.generate_ideas(method=method)


def test_data_that_gives_no_ideas_is_named(study, model, table, capsys):
    study.add_data(table)
    add(study, "prices.csv", IN_DOUBT)
    model.say(scripted.ideas("a"))
    assert study.generate_ideas(1)[0].origin == "data visits"
    assert "Some data gives no ideas. It is unclear how to read prices.csv" in capsys.readouterr().err


def test_discover_takes_a_table_and_skips_an_idea_whose_groups_are_unknown(study, model, table, capsys):
    guess = observing(test="groups", by="ward", treatment="north", baseline="south")
    association = observing(test="association", predictor="age", direction="positive", adjust=["ward"])
    model.say(scripted.ideas("Wards", "Age"), guess, {"plan": None, "obstacle": "No names."}, association)
    (run,) = study.discover([table], ideas=2, top=1).runs
    assert (run.plan.design.kind, run.stage, run.confirmed) == ("observations", "full", True)
    assert shown_values(model) == []
    assert study.idea("idea-1").infeasible == 'the names of the groups in "ward"'
    told = capsys.readouterr().err
    assert 'did you mean "wardnorth"?' in told and "ascientist ideas comment idea-1" in told
    model.say(scripted.ideas("Further"))
    study.follow_up(run.id, 1)
    assert '"goes with"' in model.prompt() and shown_values(model) == []


def test_a_campaign_starts_from_a_table(study, model, table):
    model.say(scripted.ideas("Wards"), {"plan": None, "obstacle": "No model."})
    (line,) = study.discover([table], ideas=1, rounds=1).digest.lines
    assert line.origin == "data visits"


def test_an_unknown_category_of_items_is_not_corrected_from_the_rows(study, model, table):
    study.add_data(table)
    design = {"kind": "items", "data": ["visits"], "answer": "age", "by": ["ward"]}
    metric = {"name": "right", "score": "exact_match", "better": "higher", "low": 0, "high": 1, "repeatable": True}
    model.say(*[reply(design, metrics=[metric], claims=[claim(metric="right", where="{ward: north}")])] * 3)
    with pytest.raises(Infeasible, match='needs the names of the groups in "ward"'):
        study.plan(study.add_idea("A boost helps.").id)
    assert shown_values(model) == []


@pytest.mark.parametrize(
    ("name", "text"), [("rows.txt", "a\tb\n1\t2\n3\t4\n"), ("books.csv", "title,author,pages\nEmma,Austen,474\n")]
)
def test_discover_does_not_guess_whether_a_file_is_data(study, model, tmp_path, name, text):
    (tmp_path / name).write_text(text)
    with pytest.raises(InputError, match=f"If it is data, run `ascientist data add .*{name}`"):
        study.discover([tmp_path / name])
    assert not (study.papers() or study.data())


def test_the_view_of_ideas_offers_data_that_is_added_meanwhile(study, table):
    view = ui.IdeaBrowser(study)
    try:
        assert view._page["data"] == []
        study.add_data(table)
        assert eventually(lambda: view._page["data"] == ["visits"])
    finally:
        ui.Workbench.close_all()
