"""Code that cannot fit its plan's design is known by reading it, and the outlines fit theirs."""

import pytest

from ascientist.experiments.building import static_check
from ascientist.experiments.notebooks.cells import parse_cells
from ascientist.experiments.planning.plan_edits import with_full_trials
from ascientist.experiments.planning.plan_file import read_plan
from ascientist.records.runs.versions import Cell
from tests.samples import ROOT

EXAMPLES = ROOT / "examples"


def faults(example, body):
    bare = {"conditions": {"one": "-"}, "mechanisms": {}, "claims": []}
    plan = read_plan(EXAMPLES / example / "plan.yaml").model_copy(update=bare)
    source = f"from sklearn import datasets\n@lab.condition\ndef one(trial):\n    {body}"
    return static_check.faults(plan, [Cell(source=source)], {})


@pytest.mark.parametrize(
    ("example", "body", "fault"),
    [
        ("tumour-forest", "lab.table('breast_cancer')", "the harness holds 'breast_cancer'"),
        ("tumour-forest", "datasets.load_breast_cancer(as_frame=True)", "the harness holds 'breast_cancer'"),
        ("tumour-forest", "trial.test[trial.target]", "trial.test has no target"),
        ("tumour-forest", "trial.test['target']", "trial.test has no target"),
        ("tumour-forest", "trial.split(trial.test)", "trial.test is split already"),
        ("tumour-forest", "return {'accuracy': 1}", "the harness computes 'accuracy'"),
        ("tumour-forest", "return {'labels': []}", 'the dict has no "prediction"'),
        ("tumour-forest", "trial.setting['wrong_label']", 'did you mean "wrong_labels"'),
        ("tumour-forest", "trial.item", "use trial.train and trial.test"),
        ("plurals", "lab.data('nouns')", "the harness holds 'nouns'"),
        ("plurals", "trial.item['plural']", "trial.item has no answer"),
        ("unused-map", "trial.train", "generate the data from trial.rng"),
    ],
)
def test_a_misuse_is_named_with_its_line(example, body, fault):
    (found,) = faults(example, body)
    assert found.startswith("In cell 1, line 4: ") and fault in found


@pytest.mark.parametrize(
    ("example", "body"),
    [
        ("tumour-forest", "trial.split(trial.train), trial.train['target'], trial.index"),
        ("tumour-forest", "lab.table('weights'), datasets.load_wine()"),
        ("tumour-forest", "trial.test['target'] = 0"),
        ("tumour-forest", "return {**dict(prediction=[]), 'seconds': 1}"),
        ("plurals", "return {'prediction': trial.item['noun']}"),
        ("knn-scaling", "trial.split(*datasets.load_wine(return_X_y=True))"),
    ],
)
def test_code_that_may_be_right_passes(example, body):
    assert faults(example, body) == []


@pytest.mark.parametrize(
    ("example", "hint"),
    [
        ("tumour-forest", "trial.test, read trial.setting['wrong_labels'], and return {'prediction': ...}"),
        ("plurals", "Work on trial.item"),
        ("diabetes-risk", "@lab.prepare"),
    ],
)
def test_the_outline_of_the_code_fits_the_design(study, example, hint):
    experiment = study.outline_plan()
    assert study.read_plan(experiment.id).plan.version == 2
    path = study.folder / "experiments" / experiment.id / "plan.yaml"
    path.write_text((EXAMPLES / example / "plan.yaml").read_text())
    code = study.outline_code(experiment.id).read_text()
    assert hint in code and static_check.faults(read_plan(path), parse_cells(code), {}) == []


def test_all_trials_can_be_edited_to_a_number():
    path = EXAMPLES / "plurals/plan.yaml"
    _, text = with_full_trials(read_plan(path), path.read_text(), 50)
    assert text == path.read_text().replace("trials: all", "trials: 50")
