import pytest

from ascientist.experiments.building import static_check
from ascientist.experiments.codeblocks import library
from ascientist.experiments.notebooks.cells import parse_cells
from ascientist.experiments.planning.plan_file import read_plan
from ascientist.records.runs.versions import Cell
from tests.samples import CODE, ROOT, make_plan

BLOCKS = library.freeze(ROOT, ["textworld", "graphs"])


def faults(*more, cells=CODE):
    return static_check.faults(make_plan(mechanism="boost"), [Cell(source=text) for text in (*cells, *more)], BLOCKS)


@pytest.mark.parametrize(
    ("cell", "words"),
    [
        ("x = 1\ndef f(:", "SyntaxError in cell 4, line 2"),
        ("if lab:\n    x = 1\n  y = 2", "SyntaxError in cell 4, line 3: unindent"),
        ("%%writefile part.py\ndef f(:", "SyntaxError in cell 4, line 2"),
        ("def f():\n    return np.zeros(1)", "cell 4, line 2: NameError: name 'np'"),
        ("def f(trial):\n    return trial.params['sise']", 'did you mean "size"'),
        ("from codeblocks import wordnet", "no codeblock 'wordnet'. It has: textworld, graphs, episodes."),
        ("from codeblocks.graphs import Graph", "graphs has no 'Graph'"),
        ("from codeblocks import textworld as t\nt.Gmae", 'did you mean "Game"'),
        ("from codeblocks import textworld\ntextworld.Game('coin')", "missing a required argument: 'seed'"),
        ("from codeblocks.episodes import play\nplay(1, 2, 3, steps=3)", "unexpected keyword argument 'steps'"),
        ("lab.dataset('x')", "lab has no 'dataset'"),
        ("@lab.condition\ndef boostd(trial): ...", "not in the plan; did you mean"),
    ],
)
def test_a_fault_is_found_with_its_place(cell, words):
    (fault,) = faults(cell)
    assert words in fault


def test_all_that_is_missing_is_told_at_once():
    assert len(faults(cells=CODE[:1])) == 3


@pytest.mark.parametrize(
    "cells",
    [
        (*CODE, "%matplotlib inline\ndisplay(stage)"),
        (*CODE, "%%writefile part.py\nx = 1", "import part", "%%writefile notes.txt\nnot Python:"),
        (*CODE, "def early():\n    return late", "late = 1"),
        (*CODE, "x = " + "1 + " * 400 + "1"),
        (*CODE, "globals()['made'] = 1\nmade"),
        (*CODE, "from codeblocks import episodes\ndef f(episodes):\n    return episodes.append(1)"),
        (*CODE, "from codeblocks import textworld\ntextworld.Game(*'ab'), textworld.Game('coin', 1, numLocations=2)"),
        (*CODE[:2], "for name in ('plain', 'boosted'):\n    lab.condition(print)"),
        ("from ascientist.lab import condition", CODE[1], CODE[2].replace("lab.", "")),
    ],
)
def test_code_that_may_be_right_passes(cells):
    assert faults(cells=cells) == []


@pytest.mark.parametrize(
    "folder", sorted(code.parent for code in ROOT.glob("examples/*/experiment.py")), ids=lambda path: path.name
)
def test_the_examples_pass(folder):
    plan, cells = read_plan(folder / "plan.yaml"), parse_cells((folder / "experiment.py").read_text())
    assert static_check.faults(plan, cells, library.freeze(ROOT, plan.codeblocks, cells)) == []
