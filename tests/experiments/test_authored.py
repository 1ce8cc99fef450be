import nbformat
import pytest
from nbformat import v4

from ascientist.errors import InputError
from ascientist.experiments.notebooks.authored import experiment_in, plans_in, read_notebook
from ascientist.records.runs.versions import Cell


def taken(*sources):
    cells = [Cell(source=text[3:], kind="markdown") if text[:3] == "md " else Cell(source=text) for text in sources]
    return [cell.source for cell in experiment_in(cells, "the notebook").cells]


def test_what_works_on_a_study_is_left_out_with_all_that_comes_from_it():
    first = (
        "%load_ext ascientist\nimport numpy as np\nfrom ascientist import Study, lab\nstudy = Study(\n    'x'\n)\nn = 3"
    )
    own = "def f():\n    rows = np.ones(n)\n    return rows"
    assert taken(first, "md Try it.", "rows = study.try_out()\nrows.head()", "md Mine.", own, "rows = 2", "rows") == [
        "import numpy as np\nfrom ascientist import lab\nn = 3",
        "Mine.",
        own,
        "rows = 2",
        "rows",
    ]


def test_scratch_cells_and_all_below_the_hand_over_are_left_out():
    start = "import ascientist\nstudy = ascientist.Study()"
    assert taken(start, "%%scratch\na = 1", "%%time\nb = 2", "study.add_experiment()", "c = 3") == [
        "import ascientist",
        "%%time\nb = 2",
    ]


def test_a_pasted_plan_is_read_as_its_file_would_be():
    assert plans_in([Cell(source="%%plan\n```yaml\na:\n\tb:\N{NO-BREAK SPACE}1\n```")]) == ["\na:\n  b: 1\n"]


def test_a_written_file_stays_only_if_the_code_uses_it():
    used = ["%%writefile helper.py\nx = 1", "from helper import x"]
    assert taken(*used, "%%writefile rival.py\n@lab.condition\ndef other(trial): ...") == used


def test_a_text_keeps_lines_that_would_be_magics_outside_it():
    prompt = 'PROMPT = """Is it prime?\nWhy?\n   \n%pip install x\nAnswer:"""'
    assert taken(prompt, "len?") == [prompt]


def test_words_about_handing_over_end_nothing():
    cells = ["K = 1\nprint('then study.add_experiment()')", "K = 2"]
    assert taken(*cells) == cells


def test_a_timed_line_is_read_like_any_other():
    start = "from ascientist import Study\nstudy = Study()"
    assert taken(start, "%time K = 2\n%time rows = study.try_out()\nrows.head()") == ["%time K = 2"]


def test_a_package_that_a_cell_installs_is_named():
    found = experiment_in([Cell(source="%pip install seaborn\nimport seaborn")], "it")
    assert found.cells == [Cell(source="import seaborn")] and "%pip install seaborn" in found.notices[0]


@pytest.mark.parametrize(
    ("cell", "words"),
    [
        ("@lab.condition\ndef a(trial):\n    return study.trials('run-1')", "`a` uses `study`"),
        ("p = {'C': 1}\ndef a(trial):\n    return p\np['C'] = study.open_rows().x.std()", "`a` uses `p`"),
        ("p = {}\np.update(study.open_rows())\n@lab.condition\ndef a(trial):\n    return p", "`a` uses `p`"),
        ("C = 1\ndef a(trial):\n    return C\nC *= len(study.open_rows())", "`a` uses `C`"),
        ("n = 3; study.init()", "a line of its own"),
        ("study.init(); n = 3", "a line of its own"),
    ],
)
def test_code_that_cannot_be_parted_from_a_study_is_refused(cell, words):
    with pytest.raises(InputError, match=words):
        taken("from ascientist import Study\nstudy = Study()", cell)


@pytest.mark.parametrize("name", ["a.ipynb", "a.py", "a.md", "a.Rmd"])
def test_a_notebook_is_the_same_in_each_of_jupytexts_formats(tmp_path, name):
    import jupytext

    plan = "version: 2\n# a remark\nconditions:\n  a: one\n"
    sources = ["%load_ext ascientist", f"%%plan\n{plan.strip()}", "%%scratch\nlook = 1", "%%time\nx = 1"]
    notebook = v4.new_notebook(cells=[v4.new_markdown_cell("# Why"), *map(v4.new_code_cell, sources)])
    notebook.cells.append(v4.new_code_cell("tagged = 1", metadata={"tags": ["scratch"]}))
    notebook.metadata.kernelspec = {"name": "python3", "display_name": "Python 3", "language": "python"}
    jupytext.write(notebook, tmp_path / name)
    cells = read_notebook(tmp_path / name)
    assert plans_in(cells) == [plan]
    assert experiment_in(cells, name).cells == [Cell(source="%%time\nx = 1")]


def test_a_broken_notebook_and_one_in_r_are_refused(tmp_path):
    (tmp_path / "cut.ipynb").write_text('{"cells": [')
    nbformat.write(
        v4.new_notebook(metadata={"kernelspec": {"name": "ir", "display_name": "R", "language": "R"}}),
        tmp_path / "r.ipynb",
    )
    with pytest.raises(InputError, match="cannot be read as a notebook"):
        read_notebook(tmp_path / "cut.ipynb")
    with pytest.raises(InputError, match="in R"):
        read_notebook(tmp_path / "r.ipynb")
