"""A plan is revised after its pilot, by hand or on the pilot's advice."""

import pytest

from ascientist.errors import InputError
from ascientist.experiments.planning.plan_edits import with_full_trials
from ascientist.experiments.planning.plan_file import check_plan
from ascientist.sandbox import conversation
from ascientist.workflow.findings.meta_analysis import write_meta
from tests import scripted
from tests.samples import CODE, PLAN, add_experiment, configure, with_boost

FAINT = with_boost("return 0.15 + trial.rng.normal() / 2")
HALVED = "@lab.condition\ndef halved(trial):\n    return {'score': trial.rng.normal() + 0.5}"
BOUNDED = [{"name": "score", "better": "higher", "low": 0, "high": 1, "repeatable": True}]
DETECTING = """def detected(trial, gain):
    signal = trial.rng.choice([-1, 1], 400)
    heard = signal * gain + trial.rng.normal(size=400) * trial.params["size"] ** 2 / 10
    return {"score": ((heard > 0) == (signal > 0)).mean()}

@lab.condition
def plain(trial):
    return detected(trial, 1)

@lab.condition
def boosted(trial):
    return detected(trial, boost(1))"""
TOO_EASY = (CODE[0], "@lab.mechanism(off=lambda gain: gain)\ndef boost(gain):\n    return 3 * gain", DETECTING)


def piloted(study, model, cells=CODE):
    model.say(scripted.code(cells), scripted.accept())
    (run,) = study.run(add_experiment(study, cells=None)).runs
    return run


def edit(study, old, new):
    path = study.folder / "experiments/exp-1/plan.yaml"
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


@pytest.mark.parametrize("id", ["run-1", "exp-1"])
def test_more_trials_keep_the_code_and_the_pilot(study, model, id):
    pilot = piloted(study, model)
    edit(study, "trials: 30", "trials: 44")
    (run,) = study.run(id, stage="full").runs
    assert (run.id, run.confirmed, run.claims[0].trials, run.versions) == ("run-1", True, 44, pilot.versions)
    assert [attempt.stage for attempt in run.attempts] == ["mini_pilot", "pilot", "full"]
    assert run.results[0] == pilot.result and len(model.requests) == 2
    assert "the full stage went from 30 to 44 trials" in study.report(id, format="md").read_text()


def test_a_changed_claim_keeps_the_code_and_is_disclosed_to_a_reviewer(study, model, tmp_path):
    pilot = piloted(study, model)
    edit(study, "min_effect: 0.1", "min_effect: 0.7")
    (run,) = study.run("exp-1", stage="full").runs
    assert (run.id, run.stage, run.versions, len(model.requests)) == ("run-1", "full", pilot.versions, 2)
    assert [result.claims[0].min_effect for result in run.results] == [0.1, 0.7, 0.7]
    (disclosed,) = run.revisions()
    assert "after its pilot had been seen" in disclosed and "0.1 or more" in disclosed and "0.7 or more" in disclosed
    assert "the claims changed from" in (study.folder / run.report).read_text()
    assert len({attempt.notebook for attempt in run.attempts}) == len(run.attempts)
    found = study.verify(study.export(run.id, tmp_path / "bundle.zip"))
    assert (found.differences, found.unchecked) == ([], [])


@pytest.mark.slow
def test_changed_conditions_are_patched_and_the_new_code_waits_for_approval(study, model):
    configure(study, "[limits]\niterations = 1")  # each version of the plan has the whole limit
    pilot = piloted(study, model)
    edit(study, "metrics:", "  halved: half a boost\nmetrics:")
    model.say(scripted.error(402, "No credit."))
    with pytest.raises(Exception, match="out of credit"):
        study.run("exp-1", stage="full")
    model.say(scripted.patch(4, HALVED), scripted.accept())
    (run,) = study.resume().runs
    assert "+  halved: half a boost" in model.prompt(-2) and CODE[1] in model.prompt(-2)
    assert (run.status, run.stage, run.versions[1].cells[:3]) == ("completed", "pilot", pilot.versions[0].cells)
    (run,) = study.run("exp-1", stage="full").runs
    assert (run.id, run.confirmed, run.iterations) == ("run-1", True, 2)


def test_an_edit_that_cannot_apply_is_named_and_a_typo_is_refused(study, capsys):
    study.run(add_experiment(study))
    edit(study, "baseline: plain", "baseline: plane")
    with pytest.raises(InputError, match='did you mean "plain"'):
        study.run("run-1", stage="full")
    edit(study, "baseline: plane", "baseline: plain")
    study.run("run-1", stage="full")
    edit(study, "trials: 30", "trials: 31")
    (run,) = study.run("run-1", stage="full").runs
    assert run.claims[0].trials == 30 and "run-1 goes on without the edits to the plan" in capsys.readouterr().err


def test_one_step_takes_the_advice_and_changes_one_number_in_the_file(study):
    plan = f"# 30 is a guess\n{PLAN}"
    (pilot,) = study.run(add_experiment(study, FAINT, plan)).runs
    advised = pilot.claims[0].power.suggested_trials
    (run,) = study.run("exp-1", stage="full", take_advice=True).runs
    assert run.claims[0].trials == advised > 30 and f"The pilot asked for {advised}" in run.revisions()[0]
    assert study.read_plan("exp-1").text == plan.replace("trials: 30", f"trials: {advised}")
    with pytest.raises(InputError, match="no advice to take"):
        study.run("exp-1", stage="full", take_advice=True)


def test_a_stage_that_shares_an_anchor_gets_its_own_trials():
    text = PLAN.replace("pilot: {trials: 10", "pilot: &same {trials: 10").partition("  full:")[0] + "  full: *same\n"
    plan, edited = with_full_trials(check_plan(text)[0], text, 50)
    assert check_plan(edited)[0] == plan and (plan.stages.pilot.trials, plan.stages.full.trials) == (10, 50)


@pytest.mark.slow
def test_unattended_builds_take_the_first_pilots_advice_as_far_as_the_limits_go(study, model):
    configure(study, "[limits]\nfull_seconds = 100000")
    model.say(scripted.plan(), *[scripted.code(FAINT), scripted.accept()] * 2)
    first, second = study.batch([study.add_idea("A boost helps.").id], repeats=2, stage="full").runs
    advised = first.results[0].claims[0].power.suggested_trials
    assert first.claims[0].trials == second.claims[0].trials == advised > 30


def test_advice_is_cut_to_the_limits(study):
    study.run(add_experiment(study, with_boost("import time; time.sleep(0.02); return 0.15 + trial.rng.normal() / 2")))
    configure(study, "[limits]\nfull_seconds = 3")  # and a trial takes 0.02 s or more, so half of that holds 75
    (run,) = study.run("run-1", take_advice=True).runs
    assert run.plan.stages.full.trials <= 75 < run.results[0].claims[0].power.suggested_trials


@pytest.mark.slow
def test_a_pilot_at_the_ceiling_goes_back_to_the_planner(study, model):
    harder = {"params": [{"name": "size", "value": 4}]}
    stages = {stage: {"trials": trials} | harder for stage, trials in (("mini_pilot", 3), ("pilot", 10), ("full", 30))}
    model.say(scripted.plan(metrics=BOUNDED), scripted.code(TOO_EASY), scripted.accept())
    model.say(scripted.plan(metrics=BOUNDED, **stages))
    study.select(study.add_idea("A boost helps.").id)
    (run,) = study.discover(top=1).runs
    assert "all at the ceiling of score" in model.prompt(-1) and "size: 1" in model.prompt(-1)
    assert (run.confirmed, run.iterations, run.plan.stages.full.params) == (True, 1, {"size": 4})
    assert "The planner revised it" in run.revisions()[0] and not run.result.saturated


def test_a_task_stays_as_it_is_while_another_claim_can_tell_its_conditions_apart(study, model):
    strength = BOUNDED[0] | {"name": "strength", "low": None, "high": None}
    (claim,) = scripted.plan()["plan"]["claims"]
    cells = (*TOO_EASY[:2], DETECTING.replace('{"score":', '{"strength": (heard * signal).mean(), "score":'))
    plan = scripted.plan(metrics=[*BOUNDED, strength], claims=[claim, claim | {"metric": "strength"}])
    model.say(plan, scripted.code(cells), scripted.accept())
    (run,) = study.batch([study.add_idea("A boost helps.").id], stage="full").runs
    assert (len(run.plans), run.stage, run.claims[1].verdict) == (1, "full", "support")
    assert any("all at the ceiling of score" in remark for remark in run.remarks())


def test_a_stage_too_large_to_bring_back_is_refused_at_its_plan(study):
    metrics = "".join(f"  m{n}: {{better: higher}}\n" for n in range(200))
    (fault,) = study.check_plan(
        PLAN.replace("trials: 30", "trials: 100000").replace("mechanisms:", f"{metrics}mechanisms:")
    ).faults
    assert "too large to bring back" in fault.message and "40,200,000 values" in fault.message


def test_or_at_its_mini_pilot_and_goes_on_with_fewer_trials(study, monkeypatch):
    monkeypatch.setattr(conversation, "MAX_OUTPUT_MB", 1)
    (run,) = study.run(add_experiment(study, plan=PLAN.replace("trials: 30", "trials: 12000")), stage="full").runs
    assert (run.status, run.failure.kind, [each.stage for each in run.attempts]) == ("failed", "limit", ["mini_pilot"])
    assert "too large to bring back" in run.reason
    edit(study, "trials: 12000", "trials: 30")
    assert study.run("run-1", stage="full").runs[0].confirmed


def add_a_condition(study, model):
    edit(study, "metrics:", "  halved: half a boost\nmetrics:")
    model.say(scripted.patch(4, HALVED), scripted.accept())


@pytest.mark.slow
def test_a_hint_to_patched_code_goes_to_the_builder_and_approves_nothing(study, model):
    piloted(study, model)
    add_a_condition(study, model)
    study.run("run-1", stage="full")
    study.hint("run-1", "Halved is wrong.")
    model.say(scripted.accept())
    (run,) = study.resume("run-1").runs
    assert run.stage == "pilot" and "Halved is wrong." in model.prompt()


@pytest.mark.slow
def test_the_command_that_patched_code_never_approves_it_even_when_resumed(study, model):
    model.say(scripted.plan(), *[scripted.code(), scripted.accept()] * 2)
    idea = study.add_idea("A boost helps.").id
    study.batch([idea], repeats=2)
    add_a_condition(study, model)
    model.say(KeyboardInterrupt(), scripted.patch(4, HALVED), scripted.accept())
    with pytest.raises(KeyboardInterrupt):
        study.batch([idea], repeats=2, stage="full")
    assert [(run.stage, run.iterations) for run in study.resume().runs] == [("pilot", 2)] * 2
    assert [run.confirmed for run in study.batch([idea], repeats=2, stage="full").runs] == [True] * 2


@pytest.mark.slow
def test_runs_of_two_versions_are_not_pooled(study):
    first, second = study.run(add_experiment(study), repeats=2).runs
    edit(study, "min_effect: 0.1", "min_effect: 3")
    (second,) = study.run(second.id).runs
    meta = write_meta(study._workspace().store, [first, second])
    assert (meta.runs, meta.claims[0].min_effect) == (1, 3)


@pytest.mark.parametrize("ids", [(), ("run-1",)])
@pytest.mark.slow
def test_resume_follows_an_edit_and_a_pilot_that_nobody_accepted_counts_as_seen(study, model, ids):
    model.say(scripted.code(), KeyboardInterrupt(), scripted.accept())
    with pytest.raises(KeyboardInterrupt):
        study.run(add_experiment(study, cells=None), stage="full")
    edit(study, "min_effect: 0.1", "min_effect: 5")
    (run,) = study.resume(*ids).runs
    assert (run.stage, run.verdict) == ("full", "reject") and "after its pilot had been seen" in run.revisions()[0]
