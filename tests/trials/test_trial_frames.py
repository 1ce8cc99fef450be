"""A run's trials as a DataFrame, and from the command."""

import csv
import io
import json

import pandas as pd
import pytest

from ascientist import AscientistError, InputError
from ascientist.cli import main
from ascientist.workflow.findings.trials_table import label_values
from tests.stored import stored_study


@pytest.mark.parametrize("format", range(1, 8))
def test_a_stored_runs_trials_are_its_rows_to_the_last_digit(tmp_path, format):
    study = stored_study(tmp_path, format)
    copy = study.folder / "runs/run-1/full-trials.csv"
    frame = study.trials("run-1")
    pd.testing.assert_frame_equal(frame, pd.read_csv(copy, engine="pyarrow"), check_exact=True)
    assert frame.attrs == {"run": "run-1", "stage": "full"}
    copy.write_text("condition,seed\n")
    assert study.trials("exp-1").equals(frame)


def test_knockouts_come_only_when_asked_for_and_are_named(tmp_path):
    study = stored_study(tmp_path)
    plain, whole = study.trials("run-1"), study.trials("run-1", knockouts=True)
    assert list(whole) == ["condition", "without", "seed", "score"]
    assert whole[whole["without"].isna()].drop(columns="without").equals(plain)
    off = whole[whole["without"] == "boost"]
    stored = pd.read_csv(study.folder / "runs/run-1/full-without-boost.csv", engine="pyarrow")
    assert off["score"].tolist() == stored["score"].tolist() and set(off["condition"]) == {"boosted"}


def test_each_design_has_its_own_columns_with_their_types(tmp_path):
    study = stored_study(tmp_path, 6)
    assert study.trials("run-1")["copy"].tolist()[:4] == [1, 1, 2, 2]
    assert list(study.trials("run-2")) == ["condition", "seed", "origin", "mae"]
    items = study.trials("run-3")
    assert set(items["level"]) == {"easy", "=hard"} and items["topic"].dtype == "int64"
    assert not set(items["item"]) & set(study.trials("run-3", stage="pilot")["item"])
    assert study.trials("run-4").shape == (30, 3)


def test_a_stage_that_has_no_result_has_no_trials(tmp_path):
    study = stored_study(tmp_path, 6)
    assert len(study.trials("run-5")) == 70
    with pytest.raises(InputError, match=r"run-5 has the trials of its pilot alone.*--stage full"):
        study.trials("run-5", stage="full")
    with pytest.raises(InputError, match='did you mean "pilot"'):
        study.trials("run-5", stage="pilots")
    with pytest.raises(InputError, match="no trials yet"):
        stored_study(tmp_path / "other", "3-unfinished").trials("run-1")


def test_an_edited_copy_is_refused_where_the_study_has_no_other(tmp_path):
    study = stored_study(tmp_path)
    copy = study.folder / "runs/run-1/full-trials.csv"
    copy.write_text(copy.read_text().replace("-0.79", "0.79"))  # before the study is opened, and keeps its evidence
    with pytest.raises(AscientistError, match=r"full-trials\.csv is missing or was edited"):
        study.trials("run-1")


@pytest.mark.parametrize(
    ("texts", "values"),
    [
        (["1", "-2", "null"], [1, -2, None]),
        (["007", "7"], ["007", "7"]),
        (["1.0", "1.5"], [1.0, 1.5]),
        (["1.10", "1.1"], ["1.10", "1.1"]),
        (["1", "1.0"], ["1", "1.0"]),
        (["True", "null"], [True, None]),
        (["'=1+1", "'tis"], ["=1+1", "'tis"]),
    ],
)
def test_a_label_is_a_number_only_where_that_loses_nothing(texts, values):
    assert repr(label_values(texts)) == repr(values)


def printed(capsys, study, *arguments):
    with pytest.raises(SystemExit) as ended:
        main(["trials", *arguments, "--study", str(study.folder)])
    return ended.value.code or 0, capsys.readouterr().out


def test_the_command_gives_a_table_rows_and_csv_that_a_spreadsheet_does_not_run(tmp_path, capsys):
    study = stored_study(tmp_path, 6)
    frame = study.trials("run-3")
    lines = printed(capsys, study, "run-3")[1].splitlines()
    assert (lines[0], lines[2].split()) == ("run-3, full stage: 46 rows", list(frame))
    assert lines[-1] == "And 6 more. --csv and --json give all."
    assert json.loads(printed(capsys, study, "run-3", "--json")[1]) == frame.to_dict("records")
    assert json.loads(printed(capsys, study, "run-3", "--json", "--knockouts")[1])[0]["without"] is None
    rows = list(csv.DictReader(io.StringIO(printed(capsys, study, "run-3", "--csv")[1])))
    assert len(rows) == 46 and {row["level"] for row in rows} == {"easy", "'=hard"}
    observed = pd.read_csv(io.StringIO(printed(capsys, study, "run-4", "--csv")[1]))
    assert observed["pulse"].tolist() == study.trials("run-4")["pulse"].tolist() and observed["pulse"].min() < 0
    assert printed(capsys, study, "run-3", "--csv", "--json")[0] == 2
