import pytest

from ascientist.experiments.notebooks.cells import format_cells, parse_cells, patch_cells
from ascientist.records.runs.versions import Cell


def test_the_percent_format_as_editors_write_it():
    cells = parse_cells('import a\n#%% Set-up\n\nb = """\n# %%\n"""\n# %%\n\n# %% [markdown]\n# # Notes\n#\n# More\n')
    assert cells == [
        Cell(source="import a"),
        Cell(source='b = """\n# %%\n"""'),
        Cell(source="# Notes\n\nMore", kind="markdown"),
    ]
    assert parse_cells(format_cells(cells)) == cells


def test_a_patch_touches_only_the_cells_that_it_names():
    cells = [Cell(source=name) for name in "abc"]
    assert [cell.source for cell in patch_cells(cells, {1: "", 3: "# %%\nx", 4: "y"})] == ["b", "x", "y"]


def test_markdown_may_be_a_string():
    assert parse_cells('# %% [md]\n"""\n# Notes\nMore\n"""\n') == [Cell(source="# Notes\nMore", kind="markdown")]


@pytest.mark.parametrize(
    "text",
    [
        "x = 1\n# %% [markdown]\n# In hundredths.\nx = 100\n",
        "x = 1\n# %% [markdown]\n# Helpers follow.\n\n#%%helpers\n# a comment\nx = 100\n",
        '# %% [md]\n"""Notes\nx = 5\n"""\nx = 100\n',
        "x = 0\nfor _ in range(50):\n    x += 1\n# %%\n    x += 1\n",
        "x = 0\nfor _ in range(50):\n    x += 1\n# %% [markdown]\n# And again.\n    x += 1\n",
        "if False:\n    x = 1\n# %%\nelse:\n    x = 100\n",
    ],
)
def test_the_cells_compute_what_python_would(text):
    names = {}
    for cell in parse_cells(text):
        if cell.kind == "code":
            exec(cell.source, names)
    assert names["x"] == 100
    assert parse_cells(format_cells(parse_cells(text))) == parse_cells(text)


def test_bare_words_under_a_markdown_marker_stay_prose_and_broken_code_stays_code():
    prose = "Results\nThe median is nearer, as we show."
    assert parse_cells(f"# %% [markdown]\n{prose}\n") == [Cell(source=prose, kind="markdown")]
    assert parse_cells("# %% [markdown]\n# Set it.\nscale = (100\n")[-1] == Cell(source="scale = (100")
