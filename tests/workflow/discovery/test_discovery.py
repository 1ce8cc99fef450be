import pytest

from ascientist.errors import InputError, OutOfCredit
from ascientist.workflow.discovery.single_pass import in_turn
from tests import scripted
from tests.samples import CODE, ROOT, configure

PAPERS = ROOT / "demo/papers"


@pytest.mark.slow
def test_from_papers_to_reports_past_an_infeasible_idea_an_empty_account_and_a_blocked_pilot(study, model):
    unused = CODE[2].replace("boost(trial)}", "1 + trial.rng.normal() / 10}")
    model.say(scripted.ideas(*"abc"), scripted.ideas(*"def"), {"plan": None, "obstacle": "It needs a GPU."})
    model.say(scripted.plan(), scripted.code(), scripted.accept())
    model.say(scripted.error(402, "No credit."))
    with pytest.raises(OutOfCredit):
        study.discover([PAPERS])
    model.say(scripted.plan(), scripted.code([*CODE[:2], unused]), scripted.accept())
    batch = study.resume()
    assert batch.completed
    assert [(run.stage, run.confirmed, run.blocked) for run in batch.runs] == [
        ("full", True, False),
        ("pilot", False, True),
    ]
    assert [experiment.idea for experiment in study.experiments()] == ["idea-4", "idea-2"]
    report = (study.folder / batch.runs[0].report).read_text()
    assert "<cite>mixup" in report and "It is only a draw." in report


def test_selected_ideas_run_first_and_need_no_papers(study, model):
    study.add_idea("Not this.")
    study.select(study.add_idea("This one.").id)
    model.say(scripted.plan(), scripted.code(), scripted.accept())
    batch = study.discover(top=1, stage="pilot")
    assert "This one." in model.prompt(0)
    assert [(run.status, run.stage) for run in batch.runs] == [("completed", "pilot")]


def test_the_studys_limit_ends_discovery_with_its_reason(study, model):
    configure(study, "[limits]\nstudy_usd = 0")
    batch = study.discover([PAPERS])
    assert not batch.completed and "study_usd" in batch.problems[0]


@pytest.mark.usefixtures("no_engine")
def test_a_missing_engine_shows_before_anything_is_spent(study, model):
    with pytest.raises(InputError, match="No Docker engine"):
        study.discover([PAPERS])
    assert model.requests == []


def test_duplicates_are_not_run(study):
    assert [idea.id for idea in in_turn([study.add_idea("Same."), study.add_idea("Same.")])] == ["idea-1"]


def test_a_limit_in_the_middle_of_ideation_loses_no_idea(study, model):
    configure(study, "[limits]\nstudy_calls = 1")
    model.say(scripted.ideas(*"abc"), scripted.ideas(*"def"), scripted.plan(), scripted.code(), scripted.accept())
    assert "study_calls" in study.discover([PAPERS], top=1, stage="pilot").problems[0]
    configure(study, "")
    assert study.resume().completed and len(study.ideas(all=True)) == 6 and not model.replies
