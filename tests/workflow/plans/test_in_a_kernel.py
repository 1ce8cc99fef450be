import re

import nbformat
import pytest
from nbformat import v4

from ascientist import Study
from tests.kernels import kernel_of

PLAN = """%%plan
version: 2
title: Age tells
hypothesis: It does.
design: {kind: prediction, data: visits, target: ill}
conditions: {never: nobody is ill, by_age: the old are}
metrics: {accuracy: {score: accuracy}}
claims: [{test: difference, metric: accuracy, treatment: by_age, baseline: never, min_effect: 0.1}]
stages: {mini_pilot: {trials: 2}, pilot: {trials: 3}, full: {trials: 2}}
"""
NEVER = """@lab.condition
def never(trial):
    seen.update(trial.train.age, trial.test.age)
    print([len(seen)])
    return [0] * len(trial.test)"""
BY_AGE = "@lab.condition\ndef by_age(trial):\n    return (trial.test.age > LIMIT).astype(int)"


@pytest.fixture
def run(tmp_path):
    (tmp_path / "visits.csv").write_text("age,ill\n" + "".join(f"{age},{int(age > 50)}\n" for age in range(100)))
    with kernel_of(tmp_path / "mine.ipynb") as run:
        yield run


def test_an_experiment_is_written_tried_mended_and_handed_over(run, tmp_path):
    (tmp_path / "helper.py").write_text("LIMIT = 50")
    run("before", "seen = set()")
    run("load", "%load_ext ascientist\nfrom ascientist import Study, lab\nstudy = Study('study')")
    assert "no plan yet" in run("try", "study.try_out()")
    assert 'Line 5: visits has no column "il"; did you mean "ill"?' in run("plan", PLAN.replace("t: ill", "t: il"))
    assert "The plan is ready" in run("plan", PLAN)
    run("look", "%%scratch\nimport pandas as pd\npd.read_csv('visits.csv')")
    assert "(70, 2)" in run("open", "study.open_rows().shape")
    assert not run("quiet", "%%scratch\n1 + 1;").strip()
    run("never", NEVER)
    assert "'by_age' is not in the code" in run("try", "study.try_out()")
    run("by_age", BY_AGE)
    error = run("try", "study.try_out()")
    assert "NameError" in error and "trial.test.age > LIMIT" in error and "harness.py" not in error
    run("gone", "LIMIT = 10")
    run("limit", "LIMIT = 50", deleted=["gone"])
    assert "[1.0, 1.0]" in run("try", "rows = study.try_out()\nlist(rows[rows.condition == 'by_age'].accuracy)")
    assert re.findall(r"\[\d+\]", run("count", "rows = study.try_out(stage='pilot'); rows.size"))[-1] == "[70]"
    run("extra", "import sys\nsys.modules['absent'] = None\n@lab.condition\ndef extra(trial):\n    return []")
    assert "'extra' is not in the plan" in run("try", "study.try_out()")
    run("other", deleted=["extra"], source="%%scratch\nLIMIT = 90")
    shown = run("try", "rows = study.try_out()\nlist(rows[rows.condition == 'by_age'].accuracy)")
    assert "`LIMIT` is 90 in your kernel, but 50" in shown and "[1.0, 1.0]" in shown
    run("helper", "%%time\nimport helper\nLIMIT = helper.LIMIT")
    (tmp_path / "helper.py").write_text("LIMIT = 1000")
    assert "but 1000" in run("try", "study.try_out();")
    assert "Only open data" in run("full", "study.try_out(stage='full')", deleted=["helper"])

    saved = [v4.new_markdown_cell("Who is old?"), v4.new_code_cell("stale", id="limit"), v4.new_code_cell(id="by_age")]
    nbformat.write(v4.new_notebook(cells=saved), tmp_path / "mine.ipynb")
    assert "exp-1" in run("add", "study.add_experiment().id")
    code = tmp_path / "study/experiments/exp-1/experiment.py"
    assert code.read_text().index("Who is old?") < code.read_text().index("LIMIT = 50") < code.read_text().index(BY_AGE)
    assert not re.search("LIMIT = 10|stale|read_csv|study|%load_ext", code.read_text())
    assert Study(tmp_path / "study").run("exp-1", stage="full").runs[0].claims[0].look == 2  # for read_csv

    run("by_age", BY_AGE + " +")
    assert "failed when it last ran" in run("add", "study.add_experiment().id")
    run("by_age", BY_AGE.replace(">", ">="))
    assert "exp-1" in run("add", "study.add_experiment().id") and ">= LIMIT" in code.read_text()
    code.write_text(code.read_text() + "# by hand\n")
    assert "exp-2" in run("add", "study.add_experiment().id") and "by hand" in code.read_text()
