import sqlite3
from contextlib import closing

import pytest

from ascientist import Study
from ascientist.errors import AscientistError, InputError
from ascientist.records.settings import Settings
from ascientist.store import database
from ascientist.store.settings import load_settings
from tests.samples import configure
from tests.stored import stored_study


def test_a_new_studys_settings_are_the_defaults_and_init_keeps_edits(study, monkeypatch):
    monkeypatch.delenv("ASCIENTIST_SANDBOX")
    monkeypatch.delenv("ASCIENTIST_IMAGE", raising=False)
    assert load_settings(study.folder / "study.toml") == Settings()
    configure(study, "[limits]\nrun_usd = 1")
    study.init()
    assert load_settings(study.folder / "study.toml").limits.run_usd == 1


@pytest.mark.parametrize(
    ("toml", "words"),
    [
        ("[limits]\nrun_us = 1", '"limits.run_us" is not a known'),
        ("a = ", "TOML"),
        ("[limits]\nrun_usd = nan", "finite"),
    ],
)
def test_a_wrong_setting_is_named(study, toml, words):
    configure(study, toml)
    with pytest.raises(InputError, match=words):
        load_settings(study.folder / "study.toml")


def test_reading_a_folder_that_is_no_study_makes_nothing(tmp_path):
    with pytest.raises(InputError, match="ascientist init"):
        Study(tmp_path).status()
    assert not list(tmp_path.iterdir())


def test_a_study_from_a_later_release_is_refused(study):
    with closing(sqlite3.connect(study.folder / "study.db")) as db:
        db.execute("PRAGMA user_version = 99")
    with pytest.raises(InputError, match=r"format 99.*Upgrade"):
        study.ideas()


def test_a_migration_is_all_or_nothing(study, monkeypatch):
    study.add_idea("Kept.")
    released = list(database.MIGRATIONS)
    monkeypatch.setattr(database, "MIGRATIONS", [*released, ["DELETE FROM ideas", "NOT SQL"]])
    with pytest.raises(AscientistError):
        study.ideas()
    monkeypatch.setattr(database, "MIGRATIONS", [*released, ["CREATE TABLE later (x)"]])
    assert [idea.hypothesis for idea in study.ideas() + study.ideas()] == ["Kept.", "Kept."]


def test_a_damaged_database_is_named(study):
    (study.folder / "study.db").write_text("not a database" * 100)
    with pytest.raises(AscientistError, match=r"study\.db cannot be used"):
        study.ideas()


def test_a_damaged_record_is_named(study):
    study.add_idea("Mine.")
    with closing(sqlite3.connect(study.folder / "study.db")) as db, db:
        db.execute("UPDATE ideas SET record = '{}'")
    with pytest.raises(AscientistError, match="cannot be read"):
        study.ideas()


def test_a_study_of_format_1_opens_whole_and_goes_on(tmp_path):
    """The stored study's model was a script."""
    study = stored_study(tmp_path)
    assert [paper.title for paper in study.papers()] == ["On boosts"]
    assert [(idea.selected, idea.comments[0].text) for idea in study.ideas()] == [(True, "Keep it small.")]
    assert [call.step.task for call in study.calls()] == ["ideate", "plan", "build", "reflect", "reflect"]
    built, given = study.status()
    assert (built.confirmed, built.iterations, given.stage) == (True, 2, "pilot")
    assert built.claims[0].interval() in study.report("exp-1", format="md").read_text()
    assert [(run.id, run.confirmed) for run in study.run("exp-2", stage="full").runs] == [("run-2", True)]


def test_a_study_of_format_2_opens_whole_and_goes_on(tmp_path):
    """The stored study's model was a script."""
    study = stored_study(tmp_path, 2)
    assert [each.title for each in study.papers()] + [each.name for each in study.data()] == ["On boosts", "sizes"]
    first, dull, edited = study.ideas(all=True)
    assert (first.replaced_by, dull.dismissed, edited.selected, edited.ratings) == ("idea-3", True, True, {"Ada": 4})
    assert [call.step.task for call in study.calls()] == ["ideate", "plan", "build", "reflect", "reflect", "opinion"]
    assert [(job.task, job.status) for job in study.jobs()] == [("run", "completed")]
    assert "Tune the baseline." in study.method("method-1").model_dump_json()
    built, given = study.status()
    assert (built.confirmed, built.reviews[0].soundness, given.reviews[0].author) == (True, "likely sound", "Grace")
    assert built.claims[0].interval() in study.report("exp-1", format="md").read_text()
    (vetoed,) = study.run("exp-2", stage="full").runs
    assert (vetoed.id, vetoed.verdict, vetoed.confirmed) == ("run-2", "support", False)


def test_a_study_of_format_3_opens_whole_and_verifies(tmp_path):
    """The stored study's model was a stand-in at an endpoint, and refused the temperature."""
    study = stored_study(tmp_path, 3)
    (run,) = study.status()
    assert run.confirmed and {call.effort for call in study.calls()} == {"low"}
    assert "deprecated" in study.calls()[-1].reply.adjustment("temperature").reason
    assert "temperature 0 was dropped in 12 of 12 calls" in study.report(run.id, format="md").read_text()
    assert study.verify(study.export(run.id, tmp_path / "bundle.zip")).differences == []
