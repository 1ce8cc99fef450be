import pytest

from ascientist.errors import InputError
from tests import scripted
from tests.samples import CODE, add_experiment, boost, configure, with_boost

BROKEN = scripted.code(with_boost("return dict(trial.params)['sise']"))


@pytest.fixture
def planned(study):
    return add_experiment(study, cells=None)


def test_the_builder_patches_a_cell_and_the_full_stage_waits_then_asks_no_model(study, model, planned):
    model.say(BROKEN, scripted.accept(), scripted.patch(2, CODE[1]), scripted.accept("Noise was added."))
    (run,) = study.run(planned).runs
    assert "KeyError: 'sise'" in model.prompt(1) and "cell 2, line 3" in model.prompt(1)
    assert "cannot be accepted" in model.prompt(2)
    assert "score: mean" in model.prompt(3) and "support" not in model.prompt(3)
    assert (run.status, run.stage, run.verdict, run.confirmed) == ("completed", "pilot", "support", False)
    assert [cell.source for cell in run.versions[-1].cells] == list(CODE)
    assert (run.iterations, run.usage.calls) == (2, 5)

    (full,) = study.run(planned, stage="full").runs
    assert (full.id, full.confirmed, len(model.requests)) == (run.id, True, 4)
    assert [attempt.stage for attempt in full.attempts] == ["mini_pilot", "mini_pilot", "pilot", "full"]
    report = study.report(planned, format="md").read_text()
    assert "Noise was added." in report and "The builder, after the pilot: Too easy." in report


def test_the_audits_flag_goes_back_to_the_builder(study, model, planned):
    unused = CODE[2].replace("boost(trial)}", "1 + trial.rng.normal() / 10}")
    model.say(scripted.code([*CODE[:2], unused]), scripted.patch(3, CODE[2]), scripted.accept())
    (run,) = study.run(planned).runs
    assert "boosted never calls it" in model.prompt(1)
    assert (run.status, run.flags) == ("completed", [])


def test_the_limit_on_iterations_ends_a_run_and_a_higher_one_lets_it_go_on(study, model, planned):
    configure(study, "[limits]\niterations = 2")
    model.say(BROKEN, scripted.patch(2, boost("return 1 / 0")))
    (run,) = study.run(planned).runs
    assert (run.status, run.verdict, run.claims) == ("failed", None, [])
    assert "limit of 2 iterations" in run.reason and "ZeroDivisionError" in run.reason
    configure(study, "[limits]\niterations = 3")
    model.say(scripted.patch(2, BROKEN["cells"][1]), scripted.patch(2, CODE[1]), scripted.accept())
    assert study.run(run.id).runs[0].status == "completed"
    assert "tried already" in model.prompt(3)


@pytest.mark.parametrize(
    ("limit", "replies", "words"),
    [
        ("run_usd = 0.01", [], "run reached its spending limit"),
        ("build_seconds = 0.001", [BROKEN], "limit of 0.001 seconds"),
        ("", ["no", "no", "no"], "no usable reply"),
        (
            "",
            [BROKEN, scripted.accept() | {"action": "infeasible", "reason": "No GPU."}],
            "cannot be done here: No GPU",
        ),
    ],
)
def test_a_run_ends_with_its_reason_and_an_account_of_it(study, model, planned, limit, replies, words):
    configure(study, f"[limits]\n{limit}")
    model.say(*replies)
    (run,) = study.run(planned, stage="full").runs
    assert run.status == "failed" and words in run.reason
    assert words in (study.folder / run.report).read_text()


def test_a_run_cut_off_by_its_provider_is_taken_up_without_writing_again(study, model, planned):
    model.say(scripted.code(), scripted.error(401, "expired"), scripted.accept())
    with pytest.raises(InputError, match="expired"):
        study.run(planned)
    assert [run.status for run in study.status()] == ["interrupted"]
    (run,) = study.run(planned).runs
    assert (run.id, run.status, run.iterations) == ("run-1", "completed", 1)


def test_a_missing_key_leaves_no_run(study, planned, monkeypatch):
    monkeypatch.setenv("ASCIENTIST_MODEL", "anthropic:claude-sonnet-5")
    with pytest.raises(InputError, match="ANTHROPIC_API_KEY"):
        study.run(planned)
    assert study.status() == []
