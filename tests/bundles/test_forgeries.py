"""No statement of a verdict, a flag or a number in a bundle passes unchecked."""

import json

import pytest

from ascientist import Study
from ascientist.errors import InputError
from ascientist.evidence.rules import conclude_by
from ascientist.records.runs.finding import Flag
from ascientist.records.runs.stage_result import CURRENT_RULES
from ascientist.workflow.bundles.inspection import inspect
from ascientist.workflow.bundles.reading import open_bundle
from tests.bundles.editing import edited, members
from tests.samples import CODE, add_experiment

BLOCKED = "support, but blocked by the audit"
UNUSED = [*CODE[:2], CODE[2].replace("boost(trial)}", "0 * boost(trial) + 1 + trial.rng.normal() / 10}")]


@pytest.fixture(scope="module")
def blocked(tmp_path_factory):
    folder = tmp_path_factory.mktemp("forger")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("ASCIENTIST_SANDBOX", "local")
        study = Study(folder / "study").init()
        study.run(add_experiment(study, UNUSED), stage="full")
        return study.export("run-1", folder / "bundle.zip")


def forged(bundle, tmp_path, *edits):
    """With a manifest that hides the edits, and names another release as the writer."""
    writer = json.loads(members(bundle)["manifest.json"])["writer"]
    return edited(bundle, tmp_path / "forged.zip", [*edits, ("manifest.json", writer, "0" * 16)])


def in_json(bundle, name, change):
    old = members(bundle)[name].decode()
    values = json.loads(old)
    change(values)
    return name, old, json.dumps(values)


def cell(notebook, id):
    return next(cell for cell in notebook["cells"] if cell["id"] == id)


def checked(path, tmp_path):
    return inspect(open_bundle(path, tmp_path / "out"))


def test_naming_another_writer_changes_nothing_for_a_true_bundle(blocked, tmp_path):
    checklist = checked(forged(blocked, tmp_path), tmp_path)
    assert (checklist.differences, checklist.unchecked) == ([], {})


@pytest.mark.parametrize(
    ("edit", "named"),
    [
        (("report.html", f"Verdict: {BLOCKED}", "Verdict: Confirmed"), 'gives the verdict "Confirmed"'),
        (("report.md", f"Verdict: {BLOCKED}.", "It holds."), "gives no verdict"),
        (("report.md", "30 trials", "4711 trials"), "4711"),
        (("full.ipynb", f"Verdict: {BLOCKED}", "Verdict: Confirmed"), 'the cell "verdict"'),
        (("full.ipynb", "- **block**", "- **note**"), 'the cell "verdict"'),
        (("full.ipynb", "## Conditions", "## Confirmed"), 'the cell "conditions"'),
        (("full.ipynb", "**No answer: the audit blocked this run.**", "**Yes.**"), 'it answers "Yes."'),
        (("full.ipynb", "**No answer: the audit blocked this run.**", "It holds."), 'the cell "answer"'),
        (("full.ipynb", "Do not rely on it.", "It gains 4711."), 'the cell "answer": 4711'),
        (("full.ipynb", "**audited**, failed", "**audited**, passed"), 'the cell "checks"'),
        (("full.ipynb", "By hand: 95% interval ", "By hand: 95% interval 4711"), 'the cell "interval-1": 4711'),
        (("run.json", '"severity": "block"', '"severity": "note"'), "leaves out the flag knockout"),
        (("run.json", "the paired t-test", "an exact test"), "the method is reported as"),
    ],
)
def test_a_forged_statement_fails_whoever_is_said_to_have_written_it(blocked, tmp_path, edit, named):
    differences = checked(forged(blocked, tmp_path, edit), tmp_path).differences
    assert any(named in difference for difference in differences), differences


@pytest.mark.parametrize(
    ("place", "key", "value"),
    [
        (lambda run: run, "confirmed", True),
        (lambda run: run["results"][-1]["claims"][0], "confirmed", True),
        (lambda run: run["results"][-1]["claims"][0], "clusters", 30),
    ],
)
def test_a_forged_key_of_the_record_is_named(blocked, tmp_path, place, key, value):
    edit = in_json(blocked, "run.json", lambda record: place(record["run"]).update({key: value}))
    assert any(f'its "{key}"' in each for each in checked(forged(blocked, tmp_path, edit), tmp_path).differences)


@pytest.mark.parametrize(
    "change",
    [
        lambda notebook: notebook["cells"].remove(cell(notebook, "verdict")),
        lambda notebook: notebook["cells"].append(cell(notebook, "verdict") | {"id": "more", "source": "It holds!"}),
    ],
)
def test_a_notebook_cannot_lose_its_verdict_or_gain_a_cell(blocked, tmp_path, change):
    assert checked(forged(blocked, tmp_path, in_json(blocked, "full.ipynb", change)), tmp_path).differences


def test_words_that_cannot_be_compared_are_not_checked_and_a_true_report_is_written(blocked, tmp_path):
    def boast(notebook):
        shown = {"output_type": "display_data", "metadata": {}, "data": {"text/markdown": "It holds!"}}
        cell(notebook, "experiment-1")["outputs"].append(shown)

    edits = [
        ("report.html", "Audit (block)", "A remark"),
        ("figure-1.svg", "plain", "best"),
        ("more.svg", "", "<svg/>"),
    ]
    found = Study(tmp_path).verify(forged(blocked, tmp_path, *edits, in_json(blocked, "full.ipynb", boast)))
    assert set(found.unchecked) == {"report.html", "figure-1.svg", "more.svg", "full.ipynb"} and not found.confirmed
    assert any(note.startswith("report.html was not checked") for note in found.notes)
    true = (tmp_path / "forged.verified.html").read_text()
    assert found.report == str(tmp_path / "forged.verified.html") and BLOCKED in true and "Audit (block)" in true


def test_a_result_cannot_ask_for_the_first_rules_or_for_unknown_ones(blocked, tmp_path):
    for rules, words in ((1, "not that of a completed run"), (99, "Upgrade")):
        with pytest.raises(InputError, match=words):
            Study(tmp_path).verify(
                forged(blocked, tmp_path, ("run.json", f'"rules": {CURRENT_RULES}', f'"rules": {rules}'))
            )


def test_a_rate_of_failure_that_no_sample_gives_is_refused(blocked, tmp_path):
    edit = in_json(blocked, "run.json", lambda record: record["run"]["results"][-1]["claims"][0].update(rare_failure=1))
    with pytest.raises(InputError, match="cannot be read"):
        Study(tmp_path).verify(forged(blocked, tmp_path, edit))


def test_an_answer_in_other_words_fails_only_where_this_release_is_said_to_have_written_it(blocked, tmp_path):
    edit = ("full.ipynb", "blocked this run.**", "blocked this run.** In short:")
    checklist = checked(forged(blocked, tmp_path, edit), tmp_path)
    assert (checklist.differences, list(checklist.unchecked)) == ([], ["full.ipynb"])
    (difference,) = checked(edited(blocked, tmp_path / "b.zip", [edit]), tmp_path / "own").differences
    assert 'the cell "answer", line 3' in difference


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("**No answer: the audit blocked this run.**", "**It does.**"),
        ("blocked this run.**", "blocked this run.** It is worse."),
        ("rows = CheckedRows.of(results)", "import os; rows = CheckedRows.of(results)"),
    ],
)
def test_no_release_gives_another_answer_or_other_code(blocked, tmp_path, old, new):
    assert checked(forged(blocked, tmp_path, ("full.ipynb", old, new)), tmp_path).differences


def test_another_picture_is_not_checked_and_a_records_words_are_never_run(blocked, tmp_path):
    def repaint(notebook):
        cell(notebook, "figure-1")["outputs"][0]["data"]["image/png"] = "AAAA"

    edit = in_json(blocked, "full.ipynb", repaint)
    assert "full.ipynb" in checked(forged(blocked, tmp_path, edit), tmp_path).unchecked
    unit = f"trial\nopen({str(tmp_path / 'ran')!r}, 'w')  #"
    edit = in_json(blocked, "run.json", lambda record: record["run"]["results"][-1]["claims"][0].update(unit=unit))
    assert checked(forged(blocked, tmp_path, edit), tmp_path / "unit").differences and not (tmp_path / "ran").exists()


def test_a_hidden_verdict_cell_is_not_checked(blocked, tmp_path):
    def hide(notebook):
        cell(notebook, "verdict")["metadata"]["jupyter"] = {"source_hidden": True}

    assert "full.ipynb" in checked(forged(blocked, tmp_path, in_json(blocked, "full.ipynb", hide)), tmp_path).unchecked


def test_flags_that_only_the_rerun_raises_leave_no_report_vouched_for(blocked, tmp_path, monkeypatch):
    def with_a_warning(*arguments):
        return conclude_by(*arguments).with_flags([Flag(check="made_up", severity="warn", message="Typed.")], "full")

    monkeypatch.setattr("ascientist.workflow.bundles.verification.conclude_by", with_a_warning)
    found = Study(tmp_path).verify(forged(blocked, tmp_path))
    assert {"report.html", "run.json"} <= set(found.unchecked)
    assert "Typed." in (tmp_path / "forged.verified.html").read_text()
