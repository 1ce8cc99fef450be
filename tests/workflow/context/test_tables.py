"""The planner, the sandbox, the codeblocks and a reviewer all get the table that `data add` settled."""

import json
import shutil

import pandas as pd
import pytest

from ascientist import InputError, Study, lab
from ascientist.cli import main
from codeblocks import baselines
from tests import scripted
from tests.samples import CODE, add_experiment

DOUBTFUL = "Prices of May;\nkind;price\nNone;1,200\noak;900\nelm;50\n"


def reading(line):
    return (CODE[0], line, *CODE[1:])


def command(capsys, study, *words):
    with pytest.raises(SystemExit) as ended:
        main([*map(str, words), "--study", str(study.folder)])
    printed = capsys.readouterr()
    return ended.value.code or 0, printed.out + printed.err


def test_options_are_stored_and_add_up(study, tmp_path, capsys, monkeypatch):
    path = tmp_path / "prices.csv"
    path.write_text(DOUBTFUL)
    status, said = command(capsys, study, "data", "add", path)
    assert status == 0 and "unclear how to read it" in said and "--decimal" in said and "Left out line 1" in said
    command(capsys, study, "data", "add", path, "--decimal", ".")
    status, said = command(capsys, study, "data", "add", path, "--skip", "5")
    assert "Declared: skip [5], decimal '.'" in said and "shape 2 x 2" in said and "unclear how to read it" not in said
    status, said = command(capsys, study, "data", "add", path, "--header", "9")
    assert status == 2 and "line 9" in said
    monkeypatch.chdir(study.folder)
    assert lab.table("prices").to_numpy().tolist() == [["None", 1200], ["oak", 900]]
    assert baselines.load(lab.data("prices"), "kind")[0]["price"].tolist() == [1200, 900]
    with pytest.raises(ValueError, match="no workbook"):
        lab.table("prices", sheet="May")


def test_an_edit_keeps_the_options_but_for_the_lines_to_skip(study, tmp_path, monkeypatch):
    (tmp_path / "prices.csv").write_text(DOUBTFUL)
    study.add_data(tmp_path / "prices.csv", decimal=".", skip=[5])
    (study.folder / "datasets/prices.csv").write_text("kind;price\na;1,000\nb;2\nc;3\nd;4\n")
    monkeypatch.chdir(study.folder)
    assert lab.table("prices")["price"].tolist() == [1000, 2, 3, 4]
    assert study.data()[0].options.declared() == {"decimal": "."}
    assert lab.table("prices")["price"].tolist() == [1000, 2, 3, 4]


@pytest.mark.parametrize(
    ("options", "words"),
    [({"encoding": "klingon"}, "no known encoding"), ({"skip": ["x"]}, "skip"), ({"separator": ";;"}, "one character")],
)
def test_an_option_that_cannot_be_meant_adds_nothing(study, tmp_path, options, words):
    (tmp_path / "prices.csv").write_text(DOUBTFUL)
    with pytest.raises(InputError, match=words):
        study.add_data(tmp_path / "prices.csv", **options)
    assert study.data() == []


def test_a_doubt_stops_the_run_before_a_model_can_guess(study, model, tmp_path):
    (tmp_path / "prices.csv").write_text(DOUBTFUL)
    study.add_data(tmp_path / "prices.csv")
    cells = reading("assert lab.table('prices')['price'].sum() == 2150")
    model.say(scripted.plan(), scripted.code(cells), scripted.accept())
    experiment = study.plan(study.add_idea("A boost helps.").id)
    with pytest.raises(InputError, match=r"prices\.csv.*line 3.*--decimal.*ascientist run run-1"):
        study.run(experiment.id)
    assert "1,200" not in model.prompt(0) and "Prices of May" not in model.prompt(0)
    study.add_data(tmp_path / "prices.csv", decimal=".")
    (run,) = study.run("run-1").runs
    assert (run.status, run.iterations) == ("completed", 1)


@pytest.mark.slow
def test_a_sandbox_and_a_reviewer_get_the_same_tables(bubblewrap_sandbox, study, tmp_path, monkeypatch):
    """The workbook needs a package that the sandbox lacks, and the folder's last file was not looked into."""
    monkeypatch.setenv("ASCIENTIST_SANDBOX", "bubblewrap")
    (tmp_path / "sites").mkdir()
    for number in range(9):
        (tmp_path / f"sites/{number}.csv").write_text(DOUBTFUL)
    with pd.ExcelWriter(tmp_path / "book.xlsx") as writer:
        for name, size in (("May", 2), ("June", 3)):
            pd.DataFrame({"kind": ["None", "oak", "elm"][:size], "n": range(size)}).to_excel(
                writer, sheet_name=name, startrow=2, index=False
            )
    study.add_data(tmp_path / "sites", decimal=".")
    book = study.add_data(tmp_path / "book.xlsx")
    assert [book.code_for(part) for part in book.parts] == ['lab.table("book")', 'lab.table("book", sheet="June")']
    checks = (
        "assert lab.table('book', sheet='June').values.tolist() == [['None', 0], ['oak', 1], ['elm', 2]]\n"
        "assert [lab.table('sites', f'{n}.csv')['price'].sum() for n in (0, 8)] == [2150, 2150]"
    )
    (run,) = study.run(add_experiment(study, reading(checks))).runs
    assert run.status == "completed", run.reason
    report = study.report(run.id, format="md").read_text()
    assert "decimal '.'" in report and "Left out line 1: above the table" in report
    bundle = study.export(run.id, tmp_path / "bundle.zip")
    assert Study(tmp_path / "reviewer").verify(bundle).reproduced
    shutil.unpack_archive(bundle, tmp_path / "unpacked")
    monkeypatch.chdir(tmp_path / "unpacked")
    exec(checks, {"lab": lab})


def test_a_data_set_of_an_earlier_release_is_read_again(study, tmp_path):
    (tmp_path / "sleep.csv").write_text("hours,disorder\n7,None\n5,Apnea\n")
    study.add_data(tmp_path / "sleep.csv")
    record = study.folder / "datasets/.about/sleep.json"
    kept = json.loads(record.read_text())
    del kept["settled"], kept["dataset"]["options"]
    kept["dataset"]["parts"] = [
        {"shape": [2, 2], "columns": {"disorder": "text, with gaps"}, "read": "pd.read_csv(path)"}
    ]
    record.write_text(json.dumps(kept))
    assert study.data()[0].parts[0].columns == {"hours": "integer", "disorder": "text"}
