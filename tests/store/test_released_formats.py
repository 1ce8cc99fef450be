"""What earlier releases stored agrees with itself, verifies, and goes on. Their models were scripts."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from ascientist import Study, lab
from ascientist.errors import AscientistError
from tests import scripted
from tests.samples import ROOT
from tests.stored import stored_study


def test_a_forecast_and_its_rival_keep_the_intervals_of_the_fifth_rules(tmp_path):
    """Today's rules give both series fewer waves, and the finding then falls to the rival."""
    bundle = shutil.copy(ROOT / "tests/fixtures/bundle-fifth-rules-forecast.zip", tmp_path)
    found = Study(tmp_path).verify(bundle)
    assert (found.differences, found.rules, found.standing) == ([], 5, "support, confirmed")
    assert (found.by_todays_rules, found.established) == ("support, but it fell to a rival", False)
    assert "The finding falls to quarter" in Path(found.report).read_text()
    assert found.claims[0].rerun.ci == pytest.approx((2.98, 6.83), abs=0.005)
    assert found.rivals[0].startswith("The finding stands against quarter")

    shutil.unpack_archive(bundle, tmp_path / "unpacked")
    nbval = [sys.executable, "-m", "pytest", "--nbval", "--nbval-current-env", "full.ipynb"]
    checked = subprocess.run(nbval, cwd=tmp_path / "unpacked", capture_output=True, text=True)
    assert checked.returncode == 0, checked.stdout


def test_a_result_keeps_the_rules_that_judged_it_and_todays_stand_beside_it(tmp_path):
    """run-1 has 0/1 data, which today's exact test leaves open. run-2 has skewed data, and keeps its interval."""
    study = stored_study(tmp_path, "1-judged-otherwise")
    assert [(each.outcome, each.by_todays_rules) for each in study.findings()] == [
        ("support, confirmed", "inconclusive"),
        ("support, confirmed", None),
    ]
    binary, skewed = (study.report(id, format="md").read_text() for id in ("run-1", "run-2"))
    assert "Verdict: support, confirmed." in binary and "rules would give: inconclusive" in binary
    assert study.status()[1].claims[0].interval() in skewed and "Today's rules give the same" in skewed
    for id, today in (("run-1", "inconclusive"), ("run-2", None)):
        found = study.verify(study.export(id, tmp_path / "bundle.zip"))
        assert (found.differences, found.unchecked, found.confirmed, found.by_todays_rules) == ([], [], True, today)


@pytest.mark.parametrize("name", ["bundle-format-1-first-rules.zip", "bundle-format-2.zip"])
def test_an_earlier_bundle_verifies_and_gets_a_true_report(tmp_path, name):
    """The first one's own report says "inconclusive", and its record "confirmed"."""
    found = Study(tmp_path).verify(shutil.copy(ROOT / "tests/fixtures" / name, tmp_path))
    assert (found.differences, found.confirmed) == ([], True) and "report.html" in found.unchecked
    assert "Verdict: support, confirmed." in (tmp_path / name).with_suffix(".verified.html").read_text()


def test_a_notebook_that_was_saved_before_the_upgrade_is_no_evidence_but_its_rows_are(tmp_path):
    study = stored_study(tmp_path)
    notebook = study.folder / "runs/run-1/full.ipynb"
    executed = notebook.read_text()
    notebook.write_text(executed.replace('"resampled": {}', '"resampled": {"plain": 9}'))
    assert "support, confirmed" in study.report("run-1", format="md").read_text()
    with pytest.raises(AscientistError, match="Restore the run's files"):
        study.export("run-1", tmp_path / "bundle.zip")
    notebook.write_text(executed)
    assert study.export("run-1", tmp_path / "bundle.zip").is_file()


def test_unfinished_work_of_format_3_goes_on(tmp_path, model):
    """A campaign stopped before its builder, 3 of 6 ideas, and the first of two repeats."""
    study = stored_study(tmp_path, "3-unfinished")
    assert [(each.task, each.subject) for each in study.operations()] == [("discover", "campaign-1"), ("run", None)]
    model.say(scripted.code(), scripted.accept())
    batch = study.resume()
    assert batch.completed and [(run.experiment, run.stage) for run in batch.runs] == [
        ("exp-1", "full"),
        ("exp-2", "pilot"),
        ("exp-2", "pilot"),
    ]
    assert batch.digest.usage.priced_usd == pytest.approx(6 * 0.00325)  # an idea, a plan, a run's three, a challenge
    model.say(scripted.ideas("xray", "yankee", "zulu"))
    assert len(study.generate_ideas(resume=True)) == 6 and study.operations() == []


def test_a_study_of_format_4_opens_whole_and_goes_on(tmp_path, model):
    """run-1 was patched for a revised plan and confirmed. A batch was paused by an empty account."""
    study = stored_study(tmp_path, 4)
    (run,) = study.status()
    assert (run.confirmed, len(run.plans), run.iterations, "bootstrap" in run.codeblocks) == (True, 2, 2, True)
    assert [result.stage for result in run.results] == ["pilot", "pilot", "full"]
    assert [(job.id, job.result) for job in study.jobs()] == [("job-1", "exp-1")]
    assert "changed from plain, boosted to plain, boosted, halved" in study.report(run.id, format="md").read_text()
    model.say(scripted.plan(), scripted.code(), scripted.accept())
    assert [(run.id, run.status) for run in study.resume().runs] == [("run-2", "completed")]


def test_a_bundle_of_format_3_verifies(tmp_path):
    found = Study(tmp_path).verify(shutil.copy(ROOT / "tests/fixtures/bundle-format-3.zip", tmp_path))
    assert (found.differences, found.confirmed, found.rules) == ([], True, 2)


def test_a_study_of_format_5_keeps_the_reading_of_its_table(tmp_path, monkeypatch):
    """Its data set was added with --decimal and --skip, and run-1 read it with lab.table and two codeblocks."""
    study = stored_study(tmp_path, 5)
    (run,) = study.status()
    assert run.confirmed and study.data() == run.data and run.data[0].options.skip == [5]
    monkeypatch.chdir(study.folder)
    assert lab.table("prices").to_numpy().tolist() == [["None", 1200], ["Öl", 900]]


def test_a_bundle_of_format_4_verifies(tmp_path):
    found = Study(tmp_path).verify(shutil.copy(ROOT / "tests/fixtures/bundle-format-4.zip", tmp_path))
    assert (found.differences, found.confirmed) == ([], True)


@pytest.mark.parametrize(
    ("id", "unit", "observations", "look"),
    [("run-1", "group", 6, 1), ("run-2", "forecast", 16, 1), ("run-3", "item", 23, 1), ("run-4", "cluster", 6, 2)],
)
def test_each_design_in_a_study_of_format_6_verifies(tmp_path, id, unit, observations, look):
    study = stored_study(tmp_path, 6)
    (claim,) = next(run for run in study.status() if run.id == id).claims
    assert (claim.unit, claim.trials, claim.look) == (unit, observations, look)
    assert claim.figures() in study.report(id, format="md").read_text().replace("&lt;", "<")
    assert study.verify(study.export(id, tmp_path / "bundle.zip")).differences == []


def test_a_study_of_format_6_keeps_its_sealed_rows_and_its_count_of_looks(tmp_path):
    """run-5 waits after its pilot. run-4 had the same sealed rows, and run-1 had split the table another way."""
    study = stored_study(tmp_path, 6)
    (run,) = study.run("run-5", stage="full").runs
    assert (run.claims[0].look, run.claims[0].estimate) == (3, pytest.approx(study.status()[3].claims[0].estimate))


def test_a_bundle_of_format_5_verifies(tmp_path):
    found = Study(tmp_path).verify(shutil.copy(ROOT / "tests/fixtures/bundle-format-5.zip", tmp_path))
    assert (found.differences, found.verdict, found.rules) == ([], "inconclusive", 3)


def test_a_study_of_format_7_keeps_its_tuning_its_rivals_and_its_answers(tmp_path):
    """run-1 was tuned, stood against a model's rival and had its question answered. run-2 fell to Ada's rival."""
    study = stored_study(tmp_path, 7)
    established, fallen = study.status()
    assert (established.established, established.tuning.chosen["mean"]) == (True, {"limit": 15})
    assert (fallen.outcome(), fallen.result.trivial[0].beaten) == ("support, but it fell to a rival", True)
    assert "Ada answered: Yes, by symmetry." in study.report("run-1", format="md").read_text()
    found = study.verify(study.export("run-2", tmp_path / "bundle.zip"))
    assert (found.differences, found.confirmed) == ([], False)


def test_a_bundle_of_format_6_verifies(tmp_path):
    found = Study(tmp_path).verify(shutil.copy(ROOT / "tests/fixtures/bundle-format-6.zip", tmp_path))
    assert (found.differences, found.established, found.rules) == ([], True, 4)


def test_a_study_of_format_8_keeps_its_folder_its_logs_its_remarks_and_its_look(tmp_path):
    """Its notebook had a module and a table beside it, printed in a trial, and had read the design's table."""
    study = stored_study(tmp_path, 8)
    (run,) = study.status()
    assert (run.established, run.claims[0].look, sorted(run.files)) == (True, 2, ["carried.json", "rule.py"])
    assert (run.comments[0].text, run.explorations[0].code) == ("Try the young too.", "len(trials)")
    assert "limit 50" in study.view(run.id)._repr_mimebundle_()[0]["text/html"]
    assert study.run("exp-1", stage="full").runs[0].claims[0].look == 3


def test_a_study_of_format_9_keeps_its_search_and_its_repository(tmp_path):
    study = stored_study(tmp_path, 9)
    (search,), (run,) = study.searches(), study.status()
    assert [change.outcome for change in search.changes] == ["refused", "lost", "kept", "refused"]
    assert run.established and run.plan.command == {"original": "python -S evaluate.py {seed}"}
    assert "A gain is established" in study.report(search.id, format="md").read_text()
    study.veto(run.id, "It is a toy.")
    assert (
        "+        fitting = [contents for contents in bins if" in (study.folder / study.searches()[0].patch).read_text()
    )


def test_a_bundle_of_format_8_verifies(tmp_path):
    found = Study(tmp_path).verify(shutil.copy(ROOT / "tests/fixtures/bundle-format-8.zip", tmp_path))
    assert (found.differences, found.established, found.rules) == ([], True, 5)


def test_a_bundle_of_format_7_verifies(tmp_path):
    found = Study(tmp_path).verify(shutil.copy(ROOT / "tests/fixtures/bundle-format-7.zip", tmp_path))
    assert (found.differences, found.established, found.rules) == ([], True, 5)


def test_a_study_of_format_10_keeps_its_exploration_and_its_look(tmp_path):
    """Two of three ideas were tested together, and the second flips within wards."""
    study = stored_study(tmp_path, 10)
    held, flipped, _ = study.status()
    assert (held.established, flipped.confirmed, flipped.established) == (True, True, False)
    assert held.joint.p_values == flipped.joint.p_values and study._plot_of(study.idea("idea-3")).is_file()
    digest = study.report("exploration-1", format="md").read_text()
    assert "The sign flips within each ward" in digest and "only restates a column" in digest
    study.select("idea-3")
    assert study.explore("wards", selected=True).runs[-1].look == 2


def test_a_study_of_format_10_keeps_an_agents_request(tmp_path):
    study = stored_study(tmp_path, 10)
    asking = study.status()[-1]
    assert (asking.agent, asking.request.stage) == ("Robin", "full")
    study.approve(asking.id, author="Ada")
    run = study._wait_for(asking.id, 300).run
    assert (run.confirmed, run.agent, run.approvals[0].answered_by) == (True, "Robin", "Ada")


def test_a_bundle_of_format_9_verifies_with_its_curve(tmp_path):
    found = Study(tmp_path).verify(shutil.copy(ROOT / "tests/fixtures/bundle-format-9.zip", tmp_path))
    assert (found.differences, found.confirmed, found.established) == ([], True, False)
    assert "The sign flips within each ward" in found.checks[-1].message
