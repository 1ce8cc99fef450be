import pytest

from ascientist import InputError
from ascientist.experiments.challenging.rival_runs import meeting
from ascientist.experiments.planning.plan_file import check_plan
from ascientist.records.runs.challenge import Rival
from ascientist.records.runs.finding import ClaimResult
from tests import scripted
from tests.kernels import kernel_of
from tests.repositories import toy
from tests.samples import configure, make_run

TO_THE_MEDIAN = ("estimator.py", toy.MEAN, toy.MEDIAN)


@pytest.fixture
def folder(tmp_path, study):
    configure(study, "seed = 1\n")
    return toy.repository(tmp_path / "code")


def test_from_an_idea_to_a_challenged_finding(study, model, folder):
    before = toy.state_of(folder)
    broken, mended = toy.cells(new="midle(values)")[0], toy.cells()[0]
    model.say(toy.plan(), scripted.code(toy.cells("measure.py")), scripted.patch(1, broken), scripted.patch(1, mended))
    model.say(scripted.accept())
    model.reading |= {"faithfulness": "deviations", "points": [{"cell": 0, "problem": "measure.py has 21 values."}]}
    experiment = study.plan(study.add_idea("It wins.").id, repository=folder, edit=["estimator.py"])
    (run,) = study.run(experiment.id, stage="full").runs
    assert run.confirmed and [attempt.executed for attempt in run.attempts[:2]] == [False, True]
    assert {check.name: check.status for check in run.checks}["attributed"] == "passed"
    assert toy.MEASURE in model.prompt(1) and "Write only median." in model.prompt(1)
    assert "measure.py may not be edited" in model.prompt(2)
    assert 'File "estimator.py", line 2' in model.prompt(3) and "'midle' is not defined" in model.prompt(3)
    assert toy.MEASURE in model.readings[0]["messages"][-1]["content"] and run.opinion.concerns[0].cell is None

    in_two_steps = [("estimator.py", toy.MEAN, "X"), ("estimator.py", "X", toy.MEDIAN)]
    disguised = scripted.rival(name="again", replaces="mean", code=toy.rival("again", edits=in_two_steps))
    fair = disguised | {"code": toy.rival("again")}
    model.say(scripted.objections(disguised), {"reason": "As it stands.", "rival": fair})
    (run,) = study.challenge(run.id).runs
    assert toy.MEASURE in model.prompt(-2) and "random stream" in model.prompt(-2)
    assert "it runs the very command and edits of median" in model.prompt()
    assert run.established and toy.state_of(folder) == before


@pytest.mark.slow
def test_a_plan_of_commands_falls_to_a_rival_of_ones_own(study, folder, tmp_path):
    toy.write(folder, {"plan.yaml": toy.PLAN.replace("{edit:", "{test_data: unknown, edit:")})
    (run,) = study.run(study.add_experiment(folder).id, stage="full").runs
    assert run.confirmed and {check.name: check.status for check in run.checks}["fresh"] == "not_done"
    refused = {
        "@lab.condition\ndef other(trial):\n    return few(trial)": "a command and no function",
        toy.rival("other", edits=[("measure.py", "21", "200")]): "measure.py may not be edited",
    }
    for code, words in refused.items():
        with pytest.raises(InputError, match=words):
            study.challenge(run.id, code=toy.write(tmp_path, {"rival.py": code}) / "rival.py")
    toy.write(tmp_path, {"rival.py": toy.rival("few", edits=[TO_THE_MEDIAN])})
    (run,) = study.challenge(run.id, code=tmp_path / "rival.py").runs
    assert [rival.outcome for rival in run.rivals] == ["falls"]


@pytest.mark.slow
def test_a_bundle_reruns_commands_and_their_rival(study, folder, tmp_path):
    toy.write(folder, {"plan.yaml": toy.PLAN, "rival.py": toy.rival("more", f"{toy.COMMAND} 30")})
    (run,) = study.run(study.add_experiment(folder).id, stage="full").runs
    assert study.challenge(run.id, code=folder / "rival.py").runs[0].established
    verified = study.verify(study.export(run.id, tmp_path / "bundle.zip"))
    assert verified.reproduced and verified.established


def test_a_stricter_split_writes_the_commands_anew():
    plan, _ = check_plan(toy.PLAN)
    claim = ClaimResult.model_construct(**dict(plan.claims[0]), verdict="support")
    run = make_run("support", plan=plan, code=[])
    run.results[0].claims.append(claim)
    code = "\n\n".join(toy.rival(name, "python by_site.py") for name in plan.conditions)
    assert meeting(run, Rival(name="sites", kind="split", about="", author="", code=code), 0, 1).plan.command == {}
    own = Rival(name="own", kind="own", about="", author="", code=toy.rival("own"), replaces=["few"])
    assert list(meeting(run, own, 0, 1).plan.command) == ["many"]


def test_saving_a_scratch_notebook_keeps_the_frozen_copy(study, folder):
    plan = toy.PLAN.replace("repository:", "  own: patched\nrepository:")
    code = toy.rival("own", edits=[TO_THE_MEDIAN]) + "\nNOTES = 'private.txt'\n"
    toy.write(folder, {"plan.yaml": plan, "experiment.py": code, ".gitignore": "private.txt", "private.txt": "Mine."})
    notebook = study.scratch_notebook(study.add_experiment(folder).id)
    manifest = (notebook.parent / "carried.json").read_text()
    notebook.write_text(notebook.read_text().replace("// 2", "// 3"))
    study.save_notebook("exp-1")
    assert "// 3" in (notebook.parent / "experiment.py").read_text()
    assert (notebook.parent / "carried.json").read_text() == manifest and "private" not in manifest
    assert not (notebook.parent / "estimator.py").exists()


@pytest.mark.slow
def test_a_try_out_runs_commands_from_the_researchers_kernel(study, folder, tmp_path):
    with kernel_of(folder / "mine.ipynb") as run:
        run("load", f"%load_ext ascientist\nfrom ascientist import Study, lab\nstudy = Study({str(study.folder)!r})")
        plan = toy.PLAN.replace("repository:", "  own: patched\nrepository:")
        assert "Write: own(trial), each" in run("plan", f"%%plan\n{plan}")
        run("own", toy.rival("own", edits=[TO_THE_MEDIAN]))
        assert "['own', 'many', 'few']" in run("try", "list(study.try_out().sort_values('error').condition)")


@pytest.mark.slow
def test_a_command_predicts_sealed_rows_without_their_table(study, tmp_path):
    plan = """\
version: 2
title: Twice
hypothesis: The target is twice the feature.
design: {kind: prediction, data: rows, target: y}
conditions:
  once: {command: "sh predict.sh {test} 1 > {predictions}"}
  twice: {command: "sh predict.sh {test} {factor} > {predictions}", tune: {factor: [2, 3]}}
work: unequal
metrics: {mae: {score: mae}}
claims: [{test: difference, metric: mae, treatment: twice, baseline: once, min_effect: 1}]
stages: {mini_pilot: {trials: 1}, pilot: {trials: 3}, full: {trials: 2}}
"""
    rows = "x,y\n" + "".join(f"{x},{2 * x + x % 3}\n" for x in range(100))
    script = 'test ! -e rows.csv && awk -v factor="$2" "NR > 1 {print \\$1 * factor}" "$1"\n'
    folder = toy.write(tmp_path / "code", {"plan.yaml": plan, "rows.csv": rows, "predict.sh": script})
    (run,) = study.run(study.add_experiment(folder).id, stage="full").runs
    assert run.confirmed and run.tuning.chosen == {"twice": {"factor": 2}} and run.claims[0].trials == 30
