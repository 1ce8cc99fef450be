"""Two runs side by side."""

import json

import pytest

from ascientist import ui
from ascientist.cli import main
from ascientist.errors import InputError
from ascientist.records.findings.comparison import NO_TEST
from ascientist.records.runs.finding import ClaimResult
from ascientist.records.runs.versions import Cell, CodeVersion
from ascientist.store.folder import Store
from tests.samples import make_plan, make_run
from tests.stored import stored_study

MARKUP = "<img src=x onerror=alert(1)>"


def add_run(study, estimate=1.0, plan=None, cells=("x = 1",), files=None, **fields):
    plan = plan or make_plan()
    figures = {"estimate": estimate, "ci": (estimate - 0.5, estimate + 0.5), "p": 0.01, "trials": 30, "method": "t"}
    claims = [ClaimResult(**claim.model_dump(), **figures, verdict="support") for claim in plan.claims]
    run = make_run("support", claims, plan=plan, **fields)
    run.versions.append(CodeVersion(cells=[Cell(source=source) for source in cells], files=files))
    return Store(study.folder).runs.add(run).id


def test_it_gives_what_differs_in_the_plan_the_code_the_files_and_the_setting(study):
    files = {"same.py": "a", "helper.py": "old", "gone.py": "b"}
    a = add_run(study, 1.0, cells=["x = 1", "y = 2"], files=files, environment={"numpy": "2.1", "scipy": "1"})
    files = {"same.py": "a", "helper.py": MARKUP}
    b = add_run(study, 3.0, make_plan(min_effect=0.2), ["x = 1", "y = 3"], files, environment={"numpy": "2.2"})
    made = study.compare(a, b)

    changed = [line for line in made.plan[0].lines if line[0] in "+-"]
    assert changed == [["-", "    min_effect: 0.1"], ["+", "    min_effect: 0.2"]]
    assert [(change.title, change.lines) for change in made.code] == [("Cell 4", [["-", "y = 2"], ["+", "y = 3"]])]
    assert [change.title for change in made.files] == ["gone.py, removed", "helper.py"]
    assert [(each.name, each.values) for each in made.circumstances] == [("Version of numpy", ("2.1", "2.2"))]
    (axis,) = made.axes
    assert [(each.run, each.estimate) for each in axis.estimates] == [(a, 1.0), (b, 3.0)]
    page = made._repr_html_()
    assert NO_TEST in page and MARKUP not in page and NO_TEST in " ".join(str(made).split())


def test_only_estimates_of_one_quantity_share_an_axis(study):
    higher, lower = add_run(study), add_run(study, plan=make_plan("lower"))
    titles = [axis.title for axis in study.compare(higher, lower).axes]
    assert titles == ["Gain in score (higher is better)", "Gain in score (lower is better)"]
    several = add_run(study, plan=make_plan(claims=2), stage="pilot")
    (axis,) = study.compare(higher, several).axes
    assert [each.label for each in axis.estimates] == ["run-1", "run-3, claim 1 (pilot)", "run-3, claim 2 (pilot)"]


def test_a_run_with_no_code_or_result_can_be_compared_but_none_with_itself(study):
    done, failed = add_run(study), Store(study.folder).runs.add(make_run(status="failed", stage="mini_pilot")).id
    made = study.compare(done, failed)
    assert made.runs[1].answer == "No answer yet: failed before any code was written."
    assert made.checks()["fresh"] == ["not done", "no result"] and "Plan: the same" in str(made)
    with pytest.raises(InputError, match="two different runs"):
        study.compare(done, "RUN-1")


def test_the_command_and_the_workbench_show_stored_runs(tmp_path, capsys):
    study = stored_study(tmp_path)
    with pytest.raises(SystemExit):
        main(["compare", "run-1", "run-2", "--json", "--study", str(study.folder)])
    value = json.loads(capsys.readouterr().out)
    assert list(value) == ["runs", "axes", "plan", "code", "files", "circumstances", "note"]
    assert [run["stage"] for run in value["runs"]] == ["full", "pilot"] and "svg" not in value["axes"][0]

    board = ui.FindingsBoard(study, current="run-1")
    try:
        assert [other["id"] for other in board._page["finding"]["others"]] == ["run-2"]
        board.compared = "run-2"
        assert [run["answer"] for run in board._page["comparison"]["runs"]] == [run["answer"] for run in value["runs"]]
        board.current = "run-2"
        assert (board.compared, board._page["comparison"]) == (None, None)
    finally:
        board.close()
