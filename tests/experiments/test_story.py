"""The generated notebook, as its reader sees it."""

import nbformat

from ascientist.records.runs.cell_numbers import by_position, shown_number
from ascientist.records.runs.versions import Cell
from tests import scripted
from tests.samples import CODE, PLAN, add_experiment

MADE_UP = CODE[2].replace("trial.rng.normal() + boost(trial)", "0.9")
WITH_PROSE = [Cell(source=source, kind=kind) for source, kind in [("A", "markdown"), ("a", "code")] * 2]


def notebook_of(study, run):
    return nbformat.read(study.folder / run.notebook, 4)


def test_a_flag_cites_the_number_beside_its_cell_even_among_markdown_cells(study):
    cells = [CODE[0], "# %% [markdown]\n# The boost.", CODE[1], "# %% [markdown]\n# Both sides.", MADE_UP]
    (run,) = study.run(add_experiment(study, cells)).runs
    shown = {cell.execution_count: cell.source for cell in notebook_of(study, run).cells if cell.cell_type == "code"}
    flag = next(flag for flag in run.flags if flag.check == "made_up")
    assert shown[flag.cell] == MADE_UP and f"cell {flag.cell}" in flag.message
    assert sum("stage = " in source for source in shown.values()) == 1


def test_markdown_has_the_number_of_its_code_and_earlier_results_keep_positions():
    assert [shown_number(WITH_PROSE, position) for position in (1, 2, 3, 4)] == [3, 3, 4, 4]
    assert shown_number([*WITH_PROSE, WITH_PROSE[0]], 5) == 4
    assert shown_number(WITH_PROSE, 2, rules=4) == 2
    assert by_position("In cell 3: see cell 4, line 3.", WITH_PROSE) == "In cell 2: see cell 4, line 3."


def test_the_builder_is_told_the_number_that_it_patches_by(study, model):
    model.say(scripted.code([*CODE[:2], MADE_UP]), scripted.accept())
    (run,) = study.run(add_experiment(study, (), PLAN)).runs
    assert "cell 5" in next(flag.message for flag in run.flags if flag.check == "made_up")
    assert "cell 3" in model.prompt(1) and "cell 5" not in model.prompt(1)
