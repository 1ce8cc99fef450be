import pytest

from ascientist import InputError
from tests import scripted
from tests.samples import CODE, add_experiment, boost
from tests.stored import stored_study


@pytest.mark.slow
def test_a_hint_is_never_missed_and_after_the_pilot_it_reopens_the_code(study, model):
    class HintsWhileItThinks(list):
        def pop(self, index):
            if len(model.requests) == 2:
                study.hint("run-1", "Mind the noise.", author="Ada")
            return super().pop(index)

    model.replies = HintsWhileItThinks([scripted.code(), scripted.accept(), scripted.accept()])
    (run,) = study.run(add_experiment(study, cells=None)).runs
    assert "Mind the noise." not in model.prompt(1) and "Ada: Mind the noise." in model.prompt(2)
    assert (run.status, run.unread_hints, study.resume("run-1").runs[0].iterations) == ("completed", [], 1)

    study.hint("exp-1", "Double it.")
    model.say(scripted.patch(2, boost("return 2 + trial.rng.random()")), scripted.accept())
    (again,) = study.resume("run-1").runs
    assert (again.stage, again.iterations, len(again.hints)) == ("pilot", 2, 2)
    assert again.versions[0].cells[1].source == CODE[1] and again.claims[0].estimate > run.claims[0].estimate


def test_ratings_are_each_persons_own_and_a_veto_stands_until_it_is_withdrawn(finished):
    assert finished.status()[0].confirmed
    finished.rate_finding("run-1", soundness="Likely-Sound", author="Ada")
    finished.rate_finding("run-1", novelty="not novel", author="Ada")
    finished.veto("run-1", "The <b>baseline</b> is untuned.", author="Grace")
    run = finished.veto("run-1", None, author="Ada")  # she has none, and Grace's is not hers to withdraw
    ratings = {rating.author: (rating.soundness, rating.novelty, bool(rating.veto)) for rating in run.reviews}
    assert ratings == {"Ada": ("likely sound", "not novel", False), "Grace": (None, None, True)}
    assert (run.verdict, run.confirmed, "vetoed" in run.outcome()) == ("support", False, True)
    assert "The &lt;b&gt;baseline&lt;/b&gt; is untuned." in (finished.folder / "runs/run-1/report.html").read_text()
    run = finished.veto("run-1", None, author="Grace")
    assert (run.confirmed, run.flags, [rating.author for rating in run.reviews]) == (True, [], ["Ada"])


def test_a_veto_of_the_pilot_holds_for_the_same_code_in_the_full_stage(finished):
    finished.veto("run-2", "The code is wrong.")
    (run,) = finished.run("run-2", stage="full").runs
    assert (run.verdict, run.confirmed) == ("support", False)


@pytest.mark.parametrize(
    ("act", "words"),
    [
        (lambda study: study.hint("run-1", "Too late."), "frozen"),
        (lambda study: study.hint("run-2", "To nobody."), "no model could act on a hint"),
        (lambda study: study.veto("run-1", " "), "reason for the veto is empty"),
        (lambda study: study.rate_finding("run-1", soundness="sound"), "did you mean"),
        (lambda study: study.rate_finding("run-1"), "Give a rating"),
        (lambda study: study.cancel("run-7"), "no run"),
    ],
)
def test_what_cannot_be_done_is_refused_and_changes_nothing(finished, act, words):
    before = finished.status()
    with pytest.raises(InputError, match=words):
        act(finished)
    assert finished.status() == before


@pytest.fixture
def finished(tmp_path):
    return stored_study(tmp_path)
