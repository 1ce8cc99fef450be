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
