from concurrent.futures import ThreadPoolExecutor

import pytest

from ascientist import InputError, Study
from tests import scripted
from tests.samples import PLAN, add_experiment, configure


@pytest.fixture
def idea(study):
    return study.add_idea("A boost helps.", name="A boost").id


def test_people_who_write_at_once_lose_nothing(study, idea):
    def write(author):
        for number in range(10):
            Study(study.folder).comment(idea, f"Thought {number}.", author=author)
        Study(study.folder).rate(idea, len(author), author=author)

    with ThreadPoolExecutor() as pool:
        list(pool.map(write, ["Al", "Ada", "Grace"]))
    (stored,) = study.ideas()
    assert (len(stored.comments), stored.ratings) == (30, {"Al": 2, "Ada": 3, "Grace": 5})


def test_selecting_and_dismissing_undo_each_other_and_a_wrong_id_marks_nothing(study, idea):
    study.select(idea)
    assert [(one.selected, one.dismissed) for one in study.dismiss(idea)] == [(False, True)]
    assert [(one.selected, one.dismissed) for one in study.select(idea)] == [(True, False)]
    with pytest.raises(InputError):
        study.dismiss(idea, "idea-9")
    assert study.ideas()[0].selected


def test_an_edit_is_a_new_version_and_a_second_edit_of_the_old_one_is_refused(study, idea):
    study.comment(idea, "Before.")
    study.select(idea)
    assert study.edit_idea(idea, name="A boost").id == idea
    new = study.edit_idea(idea, description="With care.", author="Ada")
    assert (new.parents, new.selected, new.duplicate_of, new.origin) == ([idea], True, None, "edited by Ada")
    with pytest.raises(InputError, match="newer version, idea-2"):
        study.edit_idea(idea, name="Mine")
    study.comment(idea, "Typed meanwhile.")
    old, new = study.ideas(all=True)
    assert (old.description, old.selected, old.replaced_by) == ("", False, new.id)
    assert [comment.text for comment in new.comments] == ["Before.", "Typed meanwhile."]


@pytest.mark.parametrize(
    ("act", "words"),
    [
        (lambda study: study.rate("idea-1", 6), "1 to 5"),
        (lambda study: study.edit_idea("idea-1", hypotesis="x"), 'did you mean "hypothesis"'),
        (lambda study: study.edit_idea("idea-1", hypothesis=" "), "empty"),
        (lambda study: study.edit_idea("idea-1", baselines=3), "baselines"),
        (lambda study: study.revise_idea("idea-1"), "no comments"),
    ],
)
def test_a_wrong_change_is_refused(study, idea, act, words):
    before = study.ideas(all=True)
    with pytest.raises(InputError, match=words):
        act(study)
    assert study.ideas(all=True) == before


def test_a_revision_follows_the_comments(study, idea, model):
    study.comment(idea, "Try a double boost.", author="Ada")
    model.say(scripted.ideas("A double boost")["ideas"][0])
    new = study.revise_idea(idea)
    assert "Ada: Try a double boost." in model.prompt() and "A boost helps." in model.prompt()
    assert (new.hypothesis, new.parents, len(new.comments)) == ("A double boost helps.", [idea], 1)


def test_a_plan_is_saved_with_its_faults_but_never_over_someone_elses_change(study):
    experiment = add_experiment(study, cells=None)
    wrong = PLAN.replace("baseline: plain", "baseline: plane")
    saved = study.save_plan(experiment, wrong, base=PLAN)
    assert (saved.plan, [fault.line for fault in saved.faults]) == (None, [15])
    with pytest.raises(InputError, match="someone else"):
        study.save_plan(experiment, PLAN.replace("It does.", "Mine."), base=PLAN)
    assert study.read_plan(experiment).text == wrong
    study.save_plan(experiment, PLAN.replace("Does a boost help?", "Renamed"), base=wrong)
    assert study.experiments()[0].title == "Renamed"
    assert study.check_plan("").faults[0].message.startswith("The plan is empty.")


def test_outlines_are_valid_whatever_the_idea_says_and_never_replace_code(study):
    idea = study.add_idea('It "helps": {a}\n- b # c', name="yes: [no")
    experiment = study.outline_plan(idea.id).id
    plan = study.read_plan(experiment).plan
    assert (plan.title, plan.hypothesis) == ("yes: [no", 'It "helps": {a} - b # c')
    path = study.outline_code(experiment)
    assert {"baseline", "treatment"} <= set(compile(path.read_text(), "code", "exec").co_names)
    path.write_text("# mine")
    assert study.outline_code(experiment).read_text() == "# mine"


def test_the_likely_cost_follows_the_price_and_is_nothing_for_your_own_code(study):
    built, own = add_experiment(study, cells=None), add_experiment(study)
    configure(study, '[models]\ndefault = "openai:mine"')
    assert (study.estimate(built).cost_usd, study.estimate(own).cost_usd) == (None, (0, 0))
    configure(study, '[models]\ndefault = "openai:mine"\n[prices]\n"openai:mine" = {input = 2, output = 2}')
    estimate = study.estimate(built)
    assert estimate.cost_usd == pytest.approx([2e-6 * tokens for tokens in estimate.tokens])
