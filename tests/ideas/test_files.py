import csv
import json
import random

import pandas as pd
import pytest

from ascientist import Study
from ascientist.errors import InputError
from tests.ideas.samples import FORAGING, REWORDED, change, imported
from tests.shared_data import shared

FORMS = {
    "a.csv": 'Name,Hypothesis,Baselines,Owner\nOne,"Cats, too, purr.",a; b,Zoë\nTwo,Dogs bark.,,\n',
    "excel.csv": "sep=;\nMy ideas;;\n\n NAME ;hypothesis;baselines;Owner;\n"
    "One;Cats, too, purr.;\"a\nb\";Zoë;\n;;;;\nTwo;Dogs bark.",
    "pasted.csv": '```csv\nname,hypothesis,baselines,Owner\nOne,"Cats, too, purr.",a; b,Zoë\nTwo,Dogs bark.\n'
    "Total,,2\n```",
    "a.tsv": "title\tShort Hypothesis\tbaseline\tOwner\nOne\tCats, too, purr.\t1. a, 2. b\tZoë\nTwo\tDogs bark.\n",
    "a.yaml": "ideas:\n- name: One\n  hypothesis: ['Cats, too, purr.']\n  baselines: [a, b]\n  Owner: Zoë\n"
    "- {name: Two, hypothesis: Dogs bark.}",
    "named.yml": "One: {hypothesis: 'Cats, too, purr.', baselines: a; b, Owner: Zoë}\nTwo: {hypothesis: Dogs bark.}",
    "a.jsonl": '{"name": ["One"], "hypothesis": "Cats, too, purr.", "baselines": "a; b", "Owner": "Zoë"}\n'
    '{"name": "Two", "hypothesis": "Dogs bark.", "baselines": null}',
    "labels.md": "# My ideas\nSome words.\n\n## 1. One\n**Hypothesis:** Cats, too,\npurr.\n\n"
    "**Baselines**:\n- a\n- b\n\n"
    "**Owner:** Zoë\n\n---\n## Idea 2: Two\nDogs bark.\n",
    "headings.md": "# One\n## Hypothesis\nCats, too, purr.\n## Baselines\n* a\n* b\n## Owner\nZoë\n"
    "# Two\n## Hypothesis\nDogs bark.",
    "list.md": "# Ideas\n- **One**: Cats, too, purr.\n  - Baselines: a; b\n  - **Owner**: Zoë\n- **Two** - Dogs bark.",
    "table.md": "| Name | Hypothesis | Baselines | Owner |\n|--|--|:-:|--|\n| One | Cats, too, purr. | a; b | Zoë |\n"
    "| Two | Dogs bark. | | |",
    "notes.txt": "Name: One\nHypothesis: Cats, too, purr.\nBaselines: a; b\n**Owner:** Zoë\n\n"
    "Name: Two\nHypothesis: Dogs bark.",
}  # fmt: skip


def read(study, name, text, encoding="utf-8"):
    (study.folder / name).write_bytes(text.encode(encoding))
    return study.import_ideas(study.folder / name)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "cp1252"])
@pytest.mark.parametrize("name", FORMS)
def test_every_form_gives_the_same_ideas_once(study, name, encoding):
    one, two = read(study, name, FORMS[name].replace("\n", "\r\n"), encoding)
    assert (one.name, one.hypothesis.split(), one.baselines) == ("One", ["Cats,", "too,", "purr."], ["a", "b"])
    assert (one.extra, two.name, two.hypothesis) == ({"Owner": "Zoë"}, "Two", "Dogs bark.")
    assert read(study, name, FORMS[name]) == study.ideas(all=True) == [one, two]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.md", "1. Cats, too, purr.\n2. Dogs bark."),
        ("a.txt", "Cats, too, purr.\nDogs bark."),
        ("a.json", '["Cats, too, purr.", "Dogs bark."]'),
        ("a.csv", "Idea\nCats, too, purr.\nDogs bark."),
    ],
)
def test_a_bare_list_of_hypotheses(study, name, text):
    assert [idea.hypothesis for idea in read(study, name, text)] == ["Cats, too, purr.", "Dogs bark."]


@pytest.mark.parametrize(("rest", "baselines"), [("", []), ("\n## Baselines\n- a\n- b", ["a", "b"])])
def test_markdown_that_opens_with_a_field_heading_is_one_idea(study, rest, baselines):
    [idea] = read(study, "a.md", f"## Hypothesis\nDropout helps.{rest}")
    assert (idea.hypothesis, idea.baselines) == ("Dropout helps.", baselines)


def leaves(value):
    if isinstance(value, dict | list):
        return [leaf for inner in (value.values() if isinstance(value, dict) else value) for leaf in leaves(inner)]
    return [value] if isinstance(value, str) else []


@pytest.mark.parametrize("name", ["codescientist-ideastore", "codescientist-benchmark-50", "ai-scientist-v2"])
def test_real_files_import_whole(study, name):
    path = shared("ideas") / f"{name}.json"
    rows, ideas = json.loads(path.read_bytes()), study.import_ideas(path)
    for row, idea in zip(rows, ideas, strict=True):
        kept = " ".join(leaves(idea.model_dump(mode="json")))
        for key, value in row.items():  # variables and baselines are cut into lists, and keep their long words
            pieces = " ".join(leaves(value)).split() if "variables" in key or "baselines" in key else leaves(value)
            cut = "variables" in key or "baselines" in key
            wanted = [w for w in pieces if w.isalpha() and len(w) > 11] if cut else pieces
            assert all(piece.strip() in kept for piece in wanted), (idea.name, key)
        assert idea.hypothesis == (row.get("research_idea_hypothesis") or row["Short Hypothesis"])
        if "rating" in row:
            assert [comment.text for comment in idea.comments] == [row["rating_notes"].strip()]
            assert idea.rating == {"could work": 4, "very interesting": 5}[row["rating"]]
            assert idea.plan == row["operationalization"]["operationalization_description"].strip()
    assert study.import_ideas(path) == study.ideas(all=True) == ideas


def test_a_value_of_any_type_in_any_field_is_read(study):
    rng = random.Random(0)
    values = [
        "x",
        "",
        3,
        1e999,
        None,
        True,
        [],
        ["a", ["b", {"c": 1}]],
        {"k": ["v"]},
        [{"text": 5}],
        "[1",
        "\ud800\x1b[0m",
    ]
    keys = "name summary description variables metric baselines pilot plan resources codeblocks parts comments rating "
    keys += "ratings operationalization metadata id duplicate_of parents replaced_by scores created selected extra"
    rows = [{key: rng.choice(values) for key in keys.split() if rng.random() < 0.7} for _ in range(300)]
    ideas = imported(study, [row | {"hypothesis": [f"Way {n}", "helps."]} for n, row in enumerate(rows)])
    assert [idea.hypothesis for idea in ideas] == [f"Way {n}\nhelps." for n in range(300)]
    json.dumps([idea.model_dump(mode="json") for idea in study.ideas(all=True)], allow_nan=False)
    assert len(study.import_ideas(study.folder / "rows.json")) == len(study.export_ideas(study.folder / "a.csv")) == 300


@pytest.mark.parametrize("suffix", ["json", "csv"])
def test_an_export_carries_everything_to_another_study_and_adds_nothing_to_its_own(with_papers, tmp_path, suffix):
    variables = "Independent: bonus. Dependent variables: steps; meals. Control: grid."
    rich = {"variables": variables, "baselines": ["a; b", "c"], "id": "x-1", "rating": "4/5", "parts": ["Grid"]}
    imported(with_papers, [FORAGING | rich, REWORDED, FORAGING | {"name": "=1+1", "metric": "'-1"}])
    change(with_papers, "idea-3", parents=["idea-1"], duplicate_of=None, selected=True, papers=["paper-2"])
    with_papers.comment("idea-1", "Smaller,\nplease.", author="Ann")
    before = with_papers.export_ideas(path := tmp_path / f"out.{suffix}")
    assert before[0].variables.dependent == ["steps", "meals"] and with_papers.import_ideas(path) == before
    other = Study(tmp_path / "other")
    other.add_papers(with_papers.folder / "papers/paper-2.md")
    other.add_idea("Something else.")
    first, second, third = other.import_ideas(path)
    assert (second.duplicate_of, third.duplicate_of, third.parents, third.papers) == (
        "idea-2",
        None,
        ["idea-2"],
        ["paper-1"],
    )
    links = {"id": True, "duplicate_of": True, "parents": True, "papers": True, "comments": {0: {"time"}}}
    assert [i.model_dump(exclude=links) for i in (first, second, third)] == [
        i.model_dump(exclude=links) for i in before
    ]


def test_no_cell_of_a_csv_is_a_formula(study):
    evil = ["=1+1", "+1", "-1", "@SUM(A1)", "\t=1", "\r=1", " =1"]
    imported(study, [{"name": text, "hypothesis": text, "baselines": [text], text: text} for text in evil])
    study.export_ideas(study.folder / "a.csv")
    with (study.folder / "a.csv").open(encoding="utf-8-sig", newline="") as file:
        cells = [cell.lstrip() for row in csv.reader(file) for cell in row]
    assert "'=1+1" in cells and not any(cell.startswith(tuple("=+-@")) for cell in cells)


def test_a_file_that_comes_back_with_notes_adds_only_those(study):
    read(study, "a.csv", "name,hypothesis\nOne,Cats purr.")
    for _ in range(2):
        (idea,) = read(study, "a.csv", "name,hypothesis,notes,rating\nOne,Cats purr.,Try it.,5")
    assert (idea.id, idea.rating, [comment.text for comment in idea.comments]) == ("idea-1", 5, ["Try it."])


def test_a_rating_on_another_scale_is_kept_and_not_guessed_at(study):
    ideas = imported(study, [{"hypothesis": f"Way {n}.", "rating": n} for n in (3, 8)])
    assert [(idea.rating, idea.extra) for idea in ideas] == [(None, {"rating": 3}), (None, {"rating": 8})]


BOMB = "a: &a [x, x, x, x, x, x]\n" + "".join(
    f"{b}: &{b} [{f'*{a}, ' * 9}]\n" for a, b in zip("abcdefgh", "bcdefghi", strict=True)
)


@pytest.mark.parametrize(
    ("name", "text", "words"),
    [
        ("a.json", '[{"name": "a"},\n{"name" "b"}]', "line 2.*not valid JSON"),
        ("a.json", "[" * 100_000, "nested too deeply"),
        ("a.json", '{"cells": []}', "holds no ideas"),
        ("a.yaml", "- name: a: b", "line 1.*not valid YAML"),
        ("a.yaml", BOMB, "aliases"),
        ("a.csv", "x,y\n1,2", "no header"),
        ("a.csv", "name,hypothesis\na,b,c", "line 2 has more cells"),
        ("a.csv", 'name,hypothesis\na,"b\nc,d', "line 2.*quotes"),
        ("a.docx", "", "Give one of"),
    ],
    ids=range(9),
)
def test_a_bad_file_is_refused_with_its_cause(study, name, text, words):
    with pytest.raises(InputError, match=f"{name}.*{words}"):
        read(study, name, text)
    assert study.ideas() == []


def test_an_entry_that_is_no_idea_is_named_and_the_rest_go_in(study):
    with pytest.raises(InputError, match=r"line 3 has no hypothesis.*\nThe rest went in: idea-1"):
        read(study, "a.csv", "hypothesis,owner\nCats purr.,Ann\n,Bo")


def test_ideas_come_from_excels_unicode_text_and_from_a_workbook(study, tmp_path, capsys):
    rows = [["name", "hypothesis", "rating"], ["Moss", "Moss likes shade, in Zürich.", 4], ["None", "Ferns do too.", 2]]
    (tmp_path / "a.txt").write_bytes("".join("\t".join(map(str, row)) + "\r\n" for row in rows).encode("utf-16"))
    pd.DataFrame([["My ideas"], *rows, ["Total", None, 6]]).to_excel(tmp_path / "a.xlsx", header=False, index=False)
    for name in ("a.txt", "a.xlsx"):
        found = study.import_ideas(tmp_path / name)
        assert [[idea.name, idea.hypothesis, idea.rating] for idea in found] == rows[1:]
    said = capsys.readouterr().err
    assert "read as utf-16" in said and "Left out line 1: above" in said and "Left out line 5: a total" in said


@pytest.mark.parametrize(("name", "text"), [("a.csv", "hypothesis\nŁódź is wet.\n"), ("a.md", "- Łódź is wet.\n")])
def test_a_declared_encoding_holds_for_every_format(study, tmp_path, name, text):
    (tmp_path / name).write_bytes(text.encode("cp1250"))
    assert study.import_ideas(tmp_path / name, encoding="cp1250")[0].hypothesis == "Łódź is wet."
