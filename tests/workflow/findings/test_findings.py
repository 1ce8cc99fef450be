"""Every kind of claim, the model's opinion and the meta-analysis, from a run to its reports."""

import json
import shutil

import nbformat
import pytest

from ascientist import Study
from ascientist.cli import main
from ascientist.errors import InputError
from tests import scripted
from tests.samples import CODE, add_experiment, with_boost

PLAN = """\
title: Do more points give a better integral?
hypothesis: They do.
unit: one integral
conditions: {few: 10 points, some: 100 points, many: 1000 points}
metrics: {error: {better: lower}, width: {better: higher}}
claims:
  - {test: threshold, condition: many, metric: error, value: 0.2, min_effect: 0}
  - {test: correlation, condition: few, x: width, y: error, direction: positive, min_effect: 0.1}
  - {test: trend, metric: error, conditions: [few, some, many], direction: decreasing, min_effect: 0}
  - {test: equivalence, metric: error, treatment: many, baseline: some, margin: 0.5}
stages: {mini_pilot: {trials: 2}, pilot: {trials: 10}, full: {trials: 80}}
"""
CELLS = [
    "[markdown]\n# Sampling",
    "from ascientist import lab\n\ndef integrate(trial, points):\n    width = trial.rng.uniform(0.1, 4)\n"
    "    found = (trial.rng.uniform(0, width, points) ** 2).mean()\n"
    "    return {'error': abs(found - width**2 / 3), 'width': width}",
    *(
        f"@lab.condition\ndef {name}(trial):\n    return integrate(trial, {points})"
        for name, points in {"few": 10, "some": 100, "many": 1000}.items()
    ),
]
ERRORS = {
    "points": [{"cell": 2, "problem": "The <b>boost</b> is built in."}],
    "faithfulness": "errors",
    "interesting_because": "It is only a draw.",
    "interesting": False,
}


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    study = Study(tmp_path_factory.mktemp("kinds") / "study").init()
    experiment = add_experiment(study, CELLS, PLAN)
    code = study.folder / "experiments/exp-1/experiment.py"
    code.write_text(code.read_text().replace("\n[markdown]", " [markdown]"))
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("ASCIENTIST_SANDBOX", "local")
        (pilot,) = study.run(experiment).runs
        assert all(claim.power.trials == 80 for claim in pilot.claims)
        assert "80 trials are enough for the full stage" in study.report(experiment, format="md").read_text()
        study.run(experiment, stage="full")
    return study


@pytest.fixture
def copy(finished, tmp_path):
    return Study(shutil.copytree(finished.folder, tmp_path / "copy"))


def command(capsys, study, *words):
    capsys.readouterr()
    with pytest.raises(SystemExit):
        main([*words, "--study", str(study.folder), "--json"])
    return json.loads(capsys.readouterr().out)


def test_the_notebook_and_the_reports_show_every_kind_of_claim(finished):
    (run,) = finished.status()
    assert (run.confirmed, run.flags) == (True, [])
    assert run.attempts[-1].closing.cells == {"few": 4, "some": 5, "many": 6}
    cells = {cell.id: cell for cell in nbformat.read(finished.folder / run.notebook, 4).cells}
    printed = [float(line.rpartition(" ")[2]) for line in cells["analysis"].outputs[0].text.splitlines()[-4:]]
    threshold, correlation, trend, equivalence = (claim.estimate for claim in run.claims)
    assert printed == pytest.approx([threshold, correlation, -trend, equivalence - 0.5], rel=1e-3)
    assert all("application/vnd.plotly.v1+json" in cells[f"figure-{n}"].outputs[0].data for n in range(1, 5))
    for format in ("html", "md"):
        text = finished.report(run.id, format=format).read_text()
        assert all(claim.quantity() in text and claim.interval() in text for claim in run.claims)


def test_findings_and_meta_have_commands(copy, capsys):
    (finding,) = command(capsys, copy, "findings")
    assert finding["q"] == max(claim.p for claim in copy.status()[0].claims)
    meta = command(capsys, copy, "meta", "exp-1")
    assert (meta["classification"], len(meta["claims"])) == ("limited", 4)
    assert "The runs cannot be combined" in (copy.folder / meta["report"]).read_text()


def test_an_opinion_adds_a_labelled_flag_that_a_second_opinion_does_not_clear(copy, model):
    model.reading, faithful = ERRORS, model.reading
    copy.opinion("run-1")
    model.reading = faithful
    run = copy.opinion("exp-1")
    assert (run.opinion.faithfulness, run.confirmed, run.usage.calls) == ("faithful", True, 2)
    assert [(flag.check, flag.severity, flag.cell) for flag in run.flags] == [("model_opinion", "warn", 3)]
    assert "def integrate" in json.dumps(model.readings[0])
    page = copy.report("run-1").read_text()
    assert "In the opinion of openai:gpt-5, on cell 3: The &lt;b&gt;boost" in page
    assert "<h2>A model&#39;s opinion</h2>" in page


def test_an_opinion_needs_a_model(copy):
    with pytest.raises(InputError, match="ASCIENTIST_MODEL"):
        copy.opinion("run-1")


def test_a_models_code_is_read_once_and_a_good_opinion_clears_no_flag(study, model):
    ignored = CODE[2].replace("boost(trial)}", "0 * boost(trial) + 2 + trial.rng.normal() / 10}")
    model.say(scripted.code([*CODE[:2], ignored]), scripted.accept())
    (run,) = study.run(add_experiment(study, cells=None), stage="full").runs
    assert (run.opinion.faithfulness, run.opinion.stage, len(model.readings)) == ("faithful", "pilot", 1)
    assert (run.confirmed, [flag.check for flag in run.flags]) == (False, ["knockout"])


@pytest.mark.parametrize(("body", "check"), [("return float('nan')", "bad_value"), ("return 1 / 0", "failed_trial")])
def test_a_trial_that_fails_is_a_flag_and_the_end_of_the_stage(study, body, check):
    (run,) = study.run(add_experiment(study, with_boost(body))).runs
    assert (run.status, [(flag.check, flag.severity) for flag in run.flags]) == ("failed", [(check, "block")])
    assert "In the condition boosted, seed" in run.flags[0].message
