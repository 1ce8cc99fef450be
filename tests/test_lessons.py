"""The lessons run under nbval with no key and no engine, and their studies show what their text says."""

import re
import subprocess
import sys

import nbformat
import pytest

from ascientist import Study

pytestmark = pytest.mark.usefixtures("no_engine")


def taken(folder, number):
    lesson = Study(folder).lessons()[number - 1]
    command = [sys.executable, "-m", "pytest", "-q", "--nbval-lax", "--nbval-current-env", lesson.name]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout
    (study,) = (folder / "studies").glob("*/study.toml")
    return Study(study.parent), "\n".join(cell.source for cell in nbformat.read(lesson, 4).cells)


@pytest.mark.slow
def test_the_tour_ends_with_a_report(tmp_path):
    study, _ = taken(tmp_path, 1)
    (run,) = study.status()
    assert (len(study.ideas()), run.status, run.stage) == (6, "completed", "full")
    assert (study.folder / run.report).is_file()


def test_the_convincing_result_is_blocked_for_its_leak_and_the_offered_repair_ends_both(tmp_path):
    study, text = taken(tmp_path, 2)
    (run,) = study.status()
    assert (run.verdict, run.confirmed) == ("support", False) and run.claims[0].estimate > 0.2
    assert any(flag.severity == "block" and "leak" in flag.check for flag in run.flags)
    assert (tmp_path / "studies/manuscript.zip").is_file()
    code = study.outline_code("exp-1")
    repair = re.search(r"```python\n(.*?)```", text, re.DOTALL)[1]
    code.write_text(code.read_text().rpartition("@lab.condition")[0] + repair)
    (repaired,) = study.run("exp-1").runs
    assert repaired.status == "completed" and not repaired.blocked and repaired.verdict != "support"


@pytest.mark.slow
def test_five_runs_disagree_and_are_pooled(tmp_path):
    study, _ = taken(tmp_path, 3)
    meta = study.meta("exp-1")
    assert (meta.completed, meta.classification, meta.claims[0].pooled.runs) == (5, "mixed", 5)


def test_a_students_own_table_and_codeblock_give_a_finding(tmp_path):
    study, _ = taken(tmp_path, 4)
    (run,) = study.status()
    assert run.confirmed and "gaps" in run.codeblocks and run.claims[0].unit == "row"
