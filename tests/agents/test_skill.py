"""The skill: it is valid, it has the prompts' own words, and its examples run."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from skills_ref import validate

from ascientist import Study
from ascientist.agents.toolbox import TOOLS
from ascientist.errors import InputError
from ascientist.store.doings import latest_doings
from tests.agents.calling import tools_of
from tests.commands import commands
from tests.samples import ROOT


@pytest.fixture
def skill(tmp_path):
    return Study(tmp_path).install_skill(tmp_path / "skills")


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.MULTILINE | re.DOTALL)


def run_its_commands(page, folder):
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    (script,) = blocks(page, "sh")
    done = subprocess.run(["bash", "-ec", script], cwd=folder, env=os.environ | {"PATH": path}, capture_output=True)
    assert done.returncode == 0, done.stderr.decode()
    return Study(folder / "study"), done.stdout.decode()


def test_it_passes_its_validator_and_names_only_what_exists(skill):
    assert validate(skill) == [] and len((skill / "SKILL.md").read_text().splitlines()) < 500
    for page in skill.rglob("*.md"):
        text = page.read_text()
        assert all((skill / link).is_file() for link in re.findall(r"\]\((references/.*?)\)", text))
        for first, second, rest in re.findall(r"(?:^|`)ascientist (\w+) ?(\w*)([^`\n]*)", text, re.MULTILINE):
            command = commands().get(f"{first} {second}") or commands()[first]
            known = {option for each in command.params for option in each.opts}
            assert set(re.findall(r"--[a-z-]+", rest)) <= known, rest
    all_pages = "".join(page.read_text() for page in skill.rglob("*.md"))
    assert [name for name in TOOLS if f"`{name}`" not in all_pages] == []


def test_its_references_are_made_from_the_prompts(study):
    (study.folder / "prompts").mkdir()
    for part in ("_plan_keys", "_trial"):
        (study.folder / f"prompts/{part}.md.j2").write_text(f"Our own {part}.\n")
    references = study.install_skill(study.folder / "skills") / "references"
    plans, code = ((references / name).read_text() for name in ("plans.md", "code.md"))
    assert "Our own _plan_keys." in plans and "Our own _trial." in code
    assert "| `no_worse` |" in plans and "roc_auc" in plans and "split_by" not in plans
    assert tools_of(study)("guide", topic="plans") == {"text": plans}


def test_each_plan_in_its_references_is_sound(skill, study):
    (study.folder / "visits.csv").write_text(
        "patient,x,diagnosis\n" + "".join(f"{row // 2},{row},{row % 2}\n" for row in range(100))
    )
    for source in (study.folder / "visits.csv", "breast_cancer", "diabetes", ROOT / "examples/plurals/nouns.csv"):
        study.add_data(source)
    plans = [plan for name in ("plans", "code") for plan in blocks(skill / f"references/{name}.md", "yaml")]
    assert len(plans) == 4 and [fault for plan in plans for fault in study.check_plan(plan).faults] == []


def test_it_replaces_itself_and_no_other_folder(skill, tmp_path):
    assert Study(tmp_path).install_skill(skill.parent) == skill
    with pytest.raises(InputError, match="is no skill"):
        Study(tmp_path).install_skill(ROOT)


@pytest.mark.slow
def test_its_simulation_goes_to_a_verified_bundle_with_only_a_shell(skill, tmp_path):
    (plan,), (code, rival) = blocks(skill / "SKILL.md", "yaml"), blocks(skill / "SKILL.md", "python")
    (tmp_path / "centre").mkdir()
    for name, text in {"centre/plan.yaml": plan, "centre/experiment.py": code, "rival.py": rival}.items():
        (tmp_path / name).write_text(text)
    study, printed = run_its_commands(skill / "SKILL.md", tmp_path)
    (run,) = study.status()
    assert run.agent == "your-name" and run.rivals[0].by_its_author and run.rivals[0].meeting
    assert printed.endswith("Reproduced.\n") and len(latest_doings(study.folder)) == 6


@pytest.mark.slow
def test_its_search_ends_in_a_patch_with_only_a_shell(skill, tmp_path):
    shutil.copytree(ROOT / "examples/packing/code", tmp_path / "code")
    study, printed = run_its_commands(skill / "references/improve.md", tmp_path)
    assert "A gain is confirmed" in printed and study.status()[0].agent == "your-name"
    assert "Try every open bin" in (study.folder / study.searches()[0].patch).read_text()


@pytest.mark.slow
def test_its_exploration_waits_for_approval_and_then_has_a_digest_with_only_a_shell(skill, tmp_path):
    random = np.random.default_rng(0)
    night, coffee = random.random(600) < 0.5, random.poisson(2, 600)
    hours = 7.5 - 1.5 * night - 0.3 * coffee + random.normal(size=600) / 2
    columns = {"hours": hours, "shift": np.where(night, "night", "day"), "coffee": coffee}
    pd.DataFrame(columns | {"age": random.integers(20, 70, 600)}).to_csv(tmp_path / "survey.csv", index=False)
    study, printed = run_its_commands(skill / "references/explore.md", tmp_path)
    assert "ascientist approve run-1" in printed and {run.stage for run in study.status()} == {"pilot"}
    study.approve("run-1")
    digest = tools_of(study)("wait", id="exploration-1", seconds=300)["exploration"]
    assert digest["summary"].startswith("2 hypotheses: 2 held")
