import codecs
import gzip
import json

import numpy as np
import pandas as pd
import pytest

from ascientist.errors import InputError
from tests import scripted

CLEAN = "name,age,height\nZoë,31,1.62\nBo,45,\nCy,27,1.8\n"
COLUMNS = {"name": "text", "age": "integer", "height": "number, with gaps"}
SEMICOLONS = CLEAN.replace(",", ";").replace(".", ",")


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("people.csv", CLEAN.encode()),
        ("people.CSV", codecs.BOM_UTF8 + CLEAN.replace("\n", "\r\n").encode()),
        ("people.csv", SEMICOLONS.encode("cp1252")),
        ("people.csv", f"sep=;\n{SEMICOLONS}".encode()),
        ("people.txt", CLEAN.replace(",", "\t").encode("utf-16")),
        ("people.csv", f"Survey of 2024,,\n\n{CLEAN},,\n\n".encode()),
        ("people.csv", CLEAN.replace(",", ", ").encode()),
        ("people.csv.gz", gzip.compress(CLEAN.encode())),
        ("people.jsonl", b'{"name": "Zo\\u00eb", "age": 31, "height": 1.62}\n{"name": "Bo", "age": 45}\n'
         b'{"name": "Cy", "age": 27, "height": 1.8}\n'),
    ],
)  # fmt: skip
def test_a_table_is_described_alike_however_it_was_saved_with_code_that_reads_it(study, tmp_path, name, content):
    (tmp_path / name).write_bytes(content)
    added = study.add_data(tmp_path / name)
    (part,) = added.parts
    assert (added.name, part.shape, part.columns) == ("people", [3, 3], COLUMNS)
    frame = eval(part.read, {"pd": pd, "path": study.folder / "datasets" / added.entry})
    assert (frame["name"].iloc[0], frame["age"].sum(), frame["height"].max()) == ("Zoë", 103, 1.8)


@pytest.mark.parametrize(
    ("text", "total", "doubt"),
    [
        ('n,x\n"1,250",0.5\n2,1\n', 1252, "marking thousands"),
        ("n;x\n1.250;0,5\n2;1\n", 1252, "marking thousands"),
        ("n;x\n1 250;0,5\n2;1\n", 1252, ""),
        ("n,x\n1.250,5,\n2,1,\n", 3.25, ""),
        ("n;x\n1,250;5\n2;1\n", None, "thousands or decimals"),
        ("n;x;day\n1.250;0,5;15.01.2024\n2;1;16.01.2024\n", 1252, "marking thousands"),
        ("n;x\n1.250;0,5\n15.01.2024;1\n", None, "not a number like the others"),
        ("n,x\nkg,m\n1,2\n3,4\n", 4, "Left out line 2: words where"),
        ("who,n\na,1\nb,2\nTotal,3\n", 3, "Left out line 4: a summary"),
    ],
)
def test_numbers_are_read_as_they_were_meant_or_the_doubt_is_told(study, tmp_path, text, total, doubt):
    (tmp_path / "a.csv").write_text(text)
    (part,) = study.add_data(tmp_path / "a.csv").parts
    assert doubt in part.detail and bool(doubt) == bool(part.detail)
    assert total is None or eval(part.read, {"pd": pd, "path": tmp_path / "a.csv"})["n"].sum() == total


def test_a_table_with_no_header_gives_away_no_row(study, tmp_path):
    (tmp_path / "iris.data").write_text("5.1,3.5,setosa\n4.9,3.0,setosa\n")
    (part,) = study.add_data(tmp_path / "iris.data").parts
    assert (part.shape, list(part.columns)) == ([2, 3], ["0", "1", "2"])


def test_a_folder_is_copied_without_hidden_files_or_links_out_of_it(study, tmp_path, capsys):
    folder = tmp_path / "set.v2"
    (folder / "train").mkdir(parents=True)
    np.save(folder / "train" / "x.npy", np.zeros((5, 2), "float32"))
    np.savez(folder / "both.npz", y=np.arange(4))
    (folder / "broken.json").write_text("{")
    (folder / ".env").write_text("KEY=1")
    (tmp_path / "private").write_text("mine")
    (folder / "link.txt").symlink_to(tmp_path / "private")
    added = study.add_data(folder)
    copied = sorted(path.name for path in (study.folder / "datasets" / "set.v2").rglob("*"))
    assert copied == ["both.npz", "broken.json", "train", "x.npy"] and ".env, link.txt" in capsys.readouterr().err
    assert [(part.name, part.shape, part.detail) for part in added.parts if not part.problem] == [
        ("both.npz y", [4], "int64"),
        ("train/x.npy", [5, 2], "float32"),
    ]


def test_a_hugging_face_model_is_copied_out_of_the_hubs_cache(study, tmp_path, monkeypatch):
    snapshot, asked = tmp_path / "snapshots" / "abc123", []
    snapshot.mkdir(parents=True)
    (tmp_path / "blob").write_text(json.dumps({"model_type": "llama"}))
    (snapshot / "config.json").symlink_to(tmp_path / "blob")
    (snapshot / "model.safetensors").write_bytes(b"weights")
    monkeypatch.setattr("huggingface_hub.snapshot_download", lambda name, **given: asked.append(given) or snapshot)
    added = study.add_data("https://huggingface.co/org/Tiny-0.5B/tree/main")
    assert (added.name, added.source) == ("Tiny-0.5B", "hf:org/Tiny-0.5B@abc123") and "(llama)" in added.about
    assert not (study.folder / "datasets" / "Tiny-0.5B" / "config.json").is_symlink()
    assert asked[0]["revision"] == "main" and "*.py" not in asked[0]["allow_patterns"]


def test_nothing_is_replaced_and_an_edit_in_place_is_seen(study, tmp_path):
    source = tmp_path / "people.csv"
    source.write_text(CLEAN)
    first = study.add_data(source)
    assert study.add_data(source) == first
    source.write_text(f"{CLEAN}Di,50,1.7\n")
    with pytest.raises(InputError, match="--name"):
        study.add_data(source)
    assert study.add_data(source, name="more.people").entry == "more.people.csv"
    (study.folder / "datasets" / "people.csv").write_text("a\n1\n")
    assert {item.name: item.parts[0].shape for item in study.data()} == {"more.people": [4, 3], "people": [1, 1]}


def test_what_cannot_be_added_is_refused_with_the_fix(study, tmp_path):
    (tmp_path / "empty.csv").touch()
    (tmp_path / "a.csv").write_text(CLEAN)
    for source, name, words in [
        ("org/model", None, "hf:ORG/NAME"),
        ("", None, "no such file"),
        (tmp_path / "empty.csv", None, "is empty"),
        (tmp_path, None, "holds the study itself"),
        (tmp_path / "a.csv", "../a", "cannot name a data set"),
    ]:
        with pytest.raises(InputError, match=words):
            study.add_data(source, name=name)
    assert study.data() == []


def test_the_planner_and_the_builder_see_the_shape_and_columns_and_no_value(study, model, tmp_path):
    (tmp_path / "people.csv").write_text(SEMICOLONS)
    study.add_data(tmp_path / "people.csv")
    model.say(scripted.plan(), scripted.error(401, "enough"))
    experiment = study.plan(study.add_idea("A boost helps.").id)
    with pytest.raises(InputError):
        study.run(experiment.id)
    for prompt in (model.prompt(0), model.prompt(1)):
        assert 'lab.data("people")' in prompt and "shape 3 x 3; 'name' (text), 'age' (integer)" in prompt
        assert 'read with lab.table("people")' in prompt and "Zoë" not in prompt and "trial.ask(prompt)" in prompt


def test_dates_with_dots_stay_text_beside_money_with_dots(study, tmp_path):
    path = tmp_path / "a.csv"
    path.write_text("day;money\n15.01.2024;1.234,56\n16.01.2024;7,5\n")
    (part,) = study.add_data(path).parts
    assert eval(part.read, {"pd": pd, "path": path}).values.tolist() == [["15.01.2024", 1234.56], ["16.01.2024", 7.5]]


def test_a_wide_table_shows_its_last_columns_too_since_the_label_is_often_there(study, tmp_path):
    pd.DataFrame([range(65)], columns=[*(f"pixel{n}" for n in range(64)), "label"]).to_csv(
        tmp_path / "a.csv", index=False
    )
    (part,) = study.add_data(tmp_path / "a.csv").parts
    assert "'label' (integer); 5 columns in the middle are not listed" in str(part)
