"""An ordinary notebook, and a model's reply to it."""

import nbformat
from nbformat import v4

from tests import scripted

VISITS = "age,ward,ill\n" + "".join(f"{age},secret-ward,{int(age > 50)}\n" for age in range(100))
CELLS = (
    "# Does age tell?",
    "import pandas as pd\n\nLIMIT = 50",
    "visits = pd.read_csv('data/visits.csv')",
    "visits.describe()",
    "never = [0] * len(visits)\nby_age = (visits.age > LIMIT).astype(int)",
    "print((never == visits.ill).mean(), (by_age == visits.ill).mean())",
)
CONDITIONS = (
    "@lab.condition\ndef never(trial):\n    return [0] * len(trial.test)\n\n\n"
    "@lab.condition\ndef by_age(trial):\n    return (trial.test.age > LIMIT).astype(int)"
)


def ordinary_notebook(folder, cells=CELLS):
    (folder / "data").mkdir(parents=True, exist_ok=True)
    (folder / "data" / "visits.csv").write_text(VISITS)
    output = v4.new_output("stream", text="a secret output")
    nodes = [v4.new_markdown_cell(c) if c[:2] == "# " else v4.new_code_cell(c, outputs=[output]) for c in cells]
    nbformat.write(v4.new_notebook(cells=nodes), folder / "ages.ipynb")
    return folder / "ages.ipynb"


def edit(cell, action, source=""):
    return {"cell": cell, "action": action, "source": source}


EDITS = (edit(3, "scratch"), edit(4, "scratch"), edit(5, "replace", CONDITIONS), edit(6, "remove"))


def conversion(edits=EDITS, design=None, **changes):
    claim = {"hypothesis": "Age tells.", "metric": "accuracy", "treatment": "by_age", "baseline": "never"}
    plan = scripted.plan(
        title="Does age tell?",
        design={"kind": "prediction", "data": ["visits"], "target": "ill"} | (design or {}),
        conditions=[{"name": name, "description": name} for name in ("never", "by_age")],
        metrics=[
            {"name": "accuracy", "score": "accuracy", "better": "higher", "low": 0, "high": 1, "repeatable": True}
        ],
        mechanisms=[],
        claims=[claim | {"min_effect": 0.1}],
        **{stage: {"trials": 2, "params": ""} for stage in ("mini_pilot", "pilot", "full")},
    )
    remarks = {"mended_flaws": ["Cell 6 scored all rows."], "kept_flaws": ["never is weak."], "changes": []}
    return plan | remarks | {"edits": list(edits)} | changes
