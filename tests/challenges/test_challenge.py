import json

import numpy as np
import pandas as pd
import pytest

from ascientist import InputError
from ascientist.cli import main
from ascientist.workflow.runs.contest import Contest
from tests.bundles.editing import edited
from tests.challenges.findings import STRONG, WEAK, copy_of, draft, finished_study, objections, rival
from tests.designs.cases import ACCURACY, CLASSES, add_table, plan_text
from tests.samples import add_experiment


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    return finished_study(tmp_path_factory.mktemp("finding"))


@pytest.fixture
def found(original, tmp_path):
    return copy_of(original, tmp_path)


def challenge(study, code, **options):
    path = study.folder.parent / "mine.py"
    path.write_text(code)
    (run,) = study.challenge("exp-1", code=path, author="Ada", **options).runs
    return run


def statuses(run):
    return {check.name: check.status for check in run.checks}


def test_a_finding_is_established_by_standing_and_a_reviewer_can_check_that(found, tmp_path, capsys):
    (before,) = found.status()
    assert not before.established
    assert statuses(before) == {
        "fresh": "passed",
        "audited": "passed",
        "scored": "not_done",
        "nontrivial": "not_applicable",
        "fair": "passed",
        "attributed": "passed",
        "challenged": "not_done",
    }
    (tmp_path / "mine.py").write_text(WEAK)
    with pytest.raises(SystemExit):
        main(["challenge", "run-1", "--code", str(tmp_path / "mine.py"), "--study", str(found.folder), "--json"])
    assert json.loads(capsys.readouterr().out)["runs"][0]["established"]
    (run,) = found.status()
    assert run.results == before.results and run.rivals[0].meeting.seed not in (run.seed, run.full_seed)

    bundle = found.export("run-1", tmp_path / "bundle.zip")
    verified = found.verify(bundle)
    assert (verified.differences, verified.established) == ([], True)

    swap = ("run.json", "samples(trial).clip(-20, 20)", "np.sort(samples(trial))[:, 40:-40]")
    verified = found.verify(edited(bundle, tmp_path / "forged.zip", [swap]))
    assert not verified.established and any('the rerun gives "falls"' in each for each in verified.differences)


def test_a_finding_falls_to_a_rival_that_was_run_and_a_new_run_does_not_escape_it(found):
    run = challenge(found, STRONG)
    assert (run.verdict, run.confirmed, statuses(run)["challenged"]) == ("support", False, "failed")
    (flag,) = [flag for flag in run.flags if flag.severity == "block"]
    assert flag.check == "rival" and "trimmed" in flag.message and "Ada" in flag.message
    assert "trimmed" in (found.folder / run.report).read_text()

    found.run("exp-1", stage="full")
    again = challenge(found, WEAK)
    assert (again.id, again.confirmed, [each.name for each in again.rivals]) == ("run-2", False, ["trimmed", "clipped"])


@pytest.mark.parametrize(
    ("body", "words"),
    [
        ("return median(trial)", "in disguise: it calls median"),
        ("rows = samples(trial)\n    return scored(middle(rows))", "in disguise: it calls middle"),
        ("return scored(np.median(samples(trial), axis=1))", "very values"),
        ("return {'error': 0.0123}", "does not pass the audit"),
        ("return scored(samples(trial)[:, 0])", "much weaker than the baseline"),
        ("SIZES.update(sample=20)\n    return mean(trial)", "median no longer gives the values"),
    ],
)
def test_a_rival_that_is_the_treatment_or_cheats_or_is_of_straw_does_not_count(found, body, words):
    run = challenge(found, rival("other", body))
    assert words in run.rivals[0].problem
    assert run.confirmed and not run.established


def test_a_rival_that_fails_is_an_error_and_leaves_nothing(found):
    with pytest.raises(InputError, match=r"other, which ran as cell 2, failed.*NameError in cell 2, line 3"):
        challenge(found, rival("other", "return scord(samples(trial))"))
    assert found.status()[0].rivals == [] and found.operations() == []


def test_a_models_rival_is_mended_and_tuned_and_its_question_holds_the_finding_back(found, model, monkeypatch):
    body = "limit = trial.params['limit']\n    return scored(samples(trial).clip(-limit, limit).mean(axis=1))"
    tune = [{"name": "limit", "scale": "log", "low": 15, "high": 1000}]
    model.say(
        objections(draft(rival("clipped", "return median(trial)"), "clipped")),
        objections(draft(rival("clipped", "return 1 / 0"), "clipped"), questions=["Is the <b>centre</b> 0?"]),
        {"reason": "A slip.", "rival": draft(rival("clipped", body), "clipped", tune=tune)},
    )
    with monkeypatch.context() as stopping, pytest.raises(KeyboardInterrupt):
        stopping.setattr(Contest, "_meet", interrupt)
        found.challenge("run-1")
    assert "in disguise" in model.prompt(1) and "ZeroDivisionError" in model.prompt(2)
    assert [each.outcome for each in found.status()[0].rivals] == ["waiting"]

    found.resume()
    (run,) = found.status()
    (clipped,) = run.rivals
    assert (clipped.outcome, clipped.author, len(model.requests)) == ("stands", "openai:gpt-5", 3)
    assert clipped.tuned["limit"] < 100
    assert run.confirmed and not run.established and run.usage.calls == 3
    assert "Is the &lt;b&gt;centre&lt;/b&gt; 0?" in (found.folder / run.report).read_text()
    with pytest.raises(InputError, match="has 1 question"):
        found.answer("run-1", 2, "Yes.")
    assert found.answer("run-1", 1, "Yes, by symmetry.").established


def interrupt(*_):
    raise KeyboardInterrupt


NEIGHBOURS = """\
import numpy as np

from ascientist import lab


@lab.condition
def plain(trial):
    return [trial.train["diagnosis"].mode()[0]] * len(trial.test)


@lab.condition
def clever(trial):
    nearest = np.abs(trial.test["pulse"].to_numpy()[:, None] - trial.train["pulse"].to_numpy()).argmin(axis=1)
    return trial.train["diagnosis"].to_numpy()[nearest]
"""


def test_the_host_makes_a_stricter_split_and_it_costs_no_look(study, model):
    rng = np.random.default_rng(0)
    patients = pd.DataFrame({"pulse": rng.normal(size=200), "diagnosis": rng.choice(["ill", "well"], 200)})
    visits = patients.loc[patients.index.repeat(5)].reset_index(names="patient")
    add_table(study, "visits", visits.assign(pulse=visits["pulse"] + rng.normal(0, 1e-5, len(visits))))
    (before,) = study.run(add_experiment(study, [NEIGHBOURS], plan_text(CLASSES, ACCURACY)), stage="full").runs
    assert before.confirmed

    def split(column):
        return draft("", "by_patient", "split", replaces=None, split={"by": "group", "column": column, "horizon": 1})

    model.say(objections(split("patients")), {"reason": "A slip.", "rival": split("patient")})
    (run,) = study.challenge("run-1").runs
    assert 'did you mean "patient"' in model.prompt(1) and "Gain" not in model.prompt(0)
    assert (run.rivals[0].outcome, run.confirmed) == ("falls", False)
    assert (run.look, run.data_uses) == (before.look, before.data_uses)


def test_only_a_supported_full_stage_can_be_challenged(study):
    with pytest.raises(InputError, match="has not been run"):
        study.challenge(add_experiment(study))
