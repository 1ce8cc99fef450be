import json
import random
from datetime import UTC, datetime

import pytest

from ascientist.experiments.improving.commits import Commit, mailbox
from ascientist.experiments.improving.patch_files import applied, patch_files_in, read_patch
from ascientist.experiments.improving.versions import edits_between, merged
from ascientist.experiments.notebooks.folders import text_in
from ascientist.experiments.repository.git import as_git_has_them
from ascientist.lab.edits import BadEdit, content_of, edited, text_of
from tests.improving.samples import MODEL, committed, git, patch, write

DATE = datetime(2026, 1, 1, tzinfo=UTC)


def merge(before, after, onto):
    return merged({"f": before}, {"f": after}, {"f": onto})["f"]


def some_text(draw):
    return "".join(draw.choices(["a\n", "a\n", "b\n", "\n", "ab", "é\n", "--- c\n"], k=draw.randrange(8)))


def test_changes_to_neighbouring_lines_are_merged_and_of_the_same_line_the_later_stands():
    assert merge("a=1\nb=1\nc=1\n", "a=1\nb=3\nc=1\n", "a=2\nb=1\nc=2\n") == "a=2\nb=3\nc=2\n"
    assert merge("a=1\nb=1\n", "a=1\nb=3\n", "a=2\nb=2\n") == "a=2\nb=3\n"


def test_a_change_of_one_setting_leaves_the_others_of_an_earlier_change():
    assert merge("a = 1\nb = 1\n", "a = 1\nb = 3\n", "a = 2\nb = 2\nc = 2\n") == "a = 2\nb = 3\nc = 2\n"


def test_git_am_takes_a_notebook_whose_outputs_git_strips(tmp_path):
    cell = {"cell_type": "code", "metadata": {}, "outputs": ["shown"], "source": ["x = 1"]}
    saved = json.dumps({"cells": [cell]}, indent=1) + "\n"
    git(write(tmp_path, {"n.ipynb": saved, ".gitattributes": "*.ipynb filter=strip\n"}), "init", "-q")
    git(tmp_path, "config", "filter.strip.clean", "sed s/shown/stripped/")
    committed(tmp_path)
    before = {"n.ipynb": text_of("n.ipynb", saved)}
    commit = Commit("Two", ["A gain."], "", {"n.ipynb": before["n.ipynb"].replace("1", "2")})
    (tmp_path / "mail").write_bytes(mailbox(before, as_git_has_them(tmp_path, before), [commit], "", DATE))
    git(tmp_path, "am", "mail")
    assert "x = 2" in (tmp_path / "n.ipynb").read_text()


def test_a_later_change_is_not_put_below_an_earlier_ones_return():
    before = "def f():\n    slow()\n"
    early, late = (before.replace("    slow", f"    return {n}\n    slow") for n in (1, 2))
    assert merge(before, late, early) == "def f():\n    return 2\n    return 1\n    slow()\n"


def test_a_line_that_both_add_stands_once():
    assert merge("x\ny\n", "import math\nx\ny2\n", "import math\nx\ny\n") == "import math\nx\ny2\n"


def test_the_edits_between_two_texts_make_the_one_of_the_other():
    draw = random.Random(1)
    for _ in range(2000):
        before, after = ({name: some_text(draw) for name in "fg" if draw.random() < 0.9} for _ in range(2))
        assert edited(before, edits_between(before, after)) == after


def test_what_git_writes_as_a_diff_gives_the_files_that_it_was_made_from(tmp_path):
    draw = random.Random(2)
    names = [f"part {number}/é{number}.py" if number % 3 else f"f{number}.py" for number in range(90)]
    before, after = ({name: text for name in names if (text := some_text(draw))} for _ in range(2))
    committed(write(tmp_path, before))
    git(tmp_path, "rm", "-rq", ".")
    write(tmp_path, after)
    git(tmp_path, "add", ".")
    for options in (["--no-renames"], ["-U0"]):
        assert applied(read_patch(git(tmp_path, "diff", "--cached", *options), before, ""), before) == after


@pytest.mark.parametrize(
    ("source", "target"),
    [
        ("model.py.orig\t2026-01-01 10:00:00", "model.py\t2026-01-01 10:01:00"),
        ("old/model.py", "new/model.py"),
        ("./model.py", "./model.py"),
        ("a/project/model.py", "b/project/model.py"),
    ],
)
def test_a_patch_finds_its_file_however_the_diff_names_it(source, target):
    text = patch("0.1\n", "0.2\n").replace("a/model.py", source).replace("b/model.py", target)
    assert applied(read_patch(text, ["model.py"], "project/"), {"model.py": MODEL})["model.py"].startswith("RATE = 0.2")


def test_a_patch_that_does_not_fit_names_the_line():
    with pytest.raises(BadEdit, match=r"hunk 1 does not fit model\.py, since the file has no line 'DEPTH = 3'"):
        applied(read_patch(patch("0.1\n", "0.2\n"), ["model.py"], ""), {"model.py": MODEL.replace("3", "4")})


def test_patch_files_are_taken_in_the_order_of_their_numbers(tmp_path):
    write(tmp_path, dict.fromkeys(["10.patch", "9.diff", "README.md"], ""))
    assert [path.name for path in patch_files_in(tmp_path)] == ["9.diff", "10.patch"]


@pytest.mark.parametrize(
    "saved",
    [
        b"a = 1\nb = 2\n",
        b"a = 1\r\nb = 2\r\n",
        b"\xef\xbb\xbfa = 1\r\nb = 2",
        b"c = 3\r\na = 1\nb = 2\n",
        "# coding: latin-1\n# Größe der Stichprobe für die Schätzung\na = 1\n".encode("latin-1"),
    ],
)
def test_git_am_takes_the_commits_and_no_other_byte_changes(tmp_path, saved):
    name = "my módel.py"
    committed(write(tmp_path, {f"inner/{name}": saved}))
    first = {name: text_in(tmp_path / "inner" / name)}
    second = {name: first[name].replace("a = 1", "a = 5")}
    reason = "diff --git a/x b/x " * 9 + "\n---\nFrom me"
    commits = [
        Commit("Raise a", ["--- A gain."], reason, second),
        Commit("Add", ["More."], "", {**second, "n.py": "x\n"}),
    ]
    (tmp_path / "mail").write_bytes(mailbox(first, {name: saved}, commits, "inner/", DATE))
    git(tmp_path / "inner", "am", tmp_path / "mail")
    assert (tmp_path / "inner" / name).read_bytes() == saved.replace(b"a = 1", b"a = 5")
    assert git(tmp_path, "log", "--format=%s").split("\n")[:3] == ["Add", "Raise a", "First"]
    assert "From me" in git(tmp_path, "log") and (tmp_path / "inner/n.py").read_text() == "x\n"


def test_an_edited_notebook_keeps_its_layout_its_tags_and_the_outputs_of_its_other_cells():
    def cell(id, source, tags):
        shown = [{"name": "stdout", "output_type": "stream", "text": ["1"]}]
        return {"cell_type": "code", "id": id, "metadata": {"tags": tags}, "outputs": shown, "source": [source]}

    notebook = {"cells": [cell("a", "seed = 0", ["parameters"]), cell("b", "print(1)", [])], "nbformat_minor": 5}
    before = json.dumps(notebook, indent=2)
    text = text_of("n.ipynb", before)
    assert content_of("n.ipynb", text, before) == before
    cells = json.loads(content_of("n.ipynb", text.replace("0", "1") + "# %% [code]\nx = 2\n", before))["cells"]
    assert [(each["id"], each["metadata"], len(each["outputs"])) for each in cells] == [
        ("a", {"tags": ["parameters"]}, 0),
        ("b", {"tags": []}, 1),
        ("cell-1", {}, 0),
    ]
