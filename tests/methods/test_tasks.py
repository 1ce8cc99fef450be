import json

import pytest

from ascientist.errors import InputError
from ascientist.literature import tasks
from ascientist.records.ideas.idea import Proposal
from tests import scripted
from tests.ideas.samples import FORAGING, UNLIKE, draft
from tests.methods.samples import ATOMS, REFERENCE_CODE, repository
from tests.samples import CODE
from tests.shared_data import shared

TARGET = "Zorblax: draws made larger"
CLAIM = {"metric": "score", "treatment": "boosted", "baseline": "plain", "min_effect": 0.1}
TASK = {
    "instance_id": "zorblax",
    "target": TARGET,
    "abstract": "Zorblax adds to a draw.",
    "url": "http://arxiv.org/abs/2301.12345v2",
    "source_papers": [
        {"reference": "Boosting of Noisy Draws", "usage": "Zorblax uses it."},
        {"reference": "Lost work"},
    ],
    "task1": "Add a constant to each draw.",
    "task2": "Draws are too small.",
}
SOURCE = f"""# {TARGET}

## Introduction

Zorblax follows [1] and [2].

## Method

We take the sum of [2], and the noise of [2, 3].

## References

[1] A. Lee. Only mentioned. 2020.
[2] B. Kim. The basis of it all. 2021.
[3] C. Roy. Some noise. 2022.
"""


@pytest.fixture
def task(study, reference, tmp_path):
    study.add_papers(reference)
    (tmp_path / "task.json").write_text(json.dumps(TASK))
    return tmp_path / "task.json"


@pytest.mark.slow
def test_level_1_reports_its_three_measures_and_only_the_reviewer_sees_the_target(study, team, task, tmp_path):
    repository(tmp_path / "fair")
    repository(tmp_path / "leaky", {"boost.py": f"# Zorblax, from arxiv.org/abs/2301.12345\n{REFERENCE_CODE}"})
    (tmp_path / "target.md").write_text(SOURCE)
    team.say("concepts", {"concepts": [atom | {"without": None} for atom in ATOMS]})
    team.say("plan", *[scripted.plan(mechanisms=[], claims=[CLAIM])] * 2)
    team.say(
        "build",
        *[scripted.code([CODE[0], "SIZE = 1", CODE[2].replace("boost(trial)}", "SIZE + trial.rng.normal() / 10}")])]
        * 2,
    )
    given = {"repositories": [tmp_path / "leaky", tmp_path / "fair"], "target": tmp_path / "target.md"}
    result = study.bench(task, follow_ups=1, judges=2, **given)
    assert (result.status, result.completeness, result.correctness) == ("completed", True, 4)
    assert (result.pairwise.rating, result.pairwise.order_effect, len(result.pairwise.comparisons)) == (0, 1, 4)
    assert result.notes == ["The full text of 1 reference could not be fetched."]
    assert "zorblax" not in team.everything("compare").lower() and TARGET in team.asked["compare"][0]
    assert [each.problem for each in study.method(result.method).repositories][1].startswith("withheld")
    assert [(run.stage, run.status) for run in study.status()] == [("full", "completed")] * 2
    assert "Keep what you can of it" in team.asked["build"][1]  # the follow-up starts from the method's code


def test_level_2_proposes_its_own_idea_from_the_problem_alone(study, team, task):
    directions = [draft(each["name"], hypothesis=each["hypothesis"]) for each in (*UNLIKE, FORAGING)]
    team.say("diverge", {"gaps": [{"gap": "Open.", "papers": [1], "direction": each} for each in directions]})
    points = [{"novelty": n, "soundness": 4, "potential": 3, "reason": "So."} for n in (1, 2, 5, 3, 4)]
    team.say("score", {"judgements": [{"idea": at, "scores": each} for at, each in enumerate(points, 1)]})
    team.say("develop", dict.fromkeys(Proposal.model_fields, "In full."))
    result = study.bench(task, level=2, until="plan")
    assert (study.method(result.method).idea, result.completeness, result.pairwise) == ("idea-3", False, None)
    assert TASK["task2"] in team.asked["diverge"][0]
    assert TASK["task1"] not in team.everything() and "zorblax" not in team.everything().lower()
    assert study.bench(task, level=2, until="plan") == result and len(team.asked["plan"]) == 1


def test_a_study_that_holds_the_target_is_refused(study, team, task, tmp_path):
    (tmp_path / "target.md").write_text(SOURCE)
    study.add_papers(tmp_path / "target.md")
    with pytest.raises(InputError, match="paper-2 is this task's target"):
        study.bench(task)


@pytest.mark.parametrize(
    ("content", "words"),
    [("[]", "no Scientist-Bench task"), ("{", "task.json"), (json.dumps(TASK | {"task1": " "}), 'no "task1"')],
)
def test_a_file_that_is_no_task_is_refused(study, task, content, words):
    task.write_text(content)
    with pytest.raises(InputError, match=words):
        study.bench(task)


def test_the_published_tasks_are_read():
    read = [tasks.read_task(path) for path in shared("tasks").glob("*.json")]
    assert len(read) == 5 and all(task.task1 and task.task2 and len(task.source_papers) > 5 for task in read)


def test_a_task_is_made_with_its_references_ranked_and_its_name_masked(study, team, tmp_path):
    def drafted(*titles):
        weighed = {"type": "component", "usage": "Zorblax needs it.", "depth": 3, "influence": 3}
        return {
            "method_names": ["Zorblax", "ZB"],
            "references": [{"number": at, "title": title} | weighed for at, title in enumerate(titles, 1)],
            "task1": "Build the ZORBLAX (ZB) model.",
            "task2": "Draws are small in ZB, as in ZBX.",
        }

    (tmp_path / "target.md").write_text(SOURCE)
    team.say("task", drafted("An invented title"), drafted("Only mentioned", "The basis of it all", "Some noise"))
    task = tasks.read_task(study.make_task(tmp_path / "target.md", tmp_path / "made.json"))
    assert "does not have the title" in team.asked["task"][1]
    assert [each.reference for each in task.source_papers] == ["The basis of it all", "Some noise", "Only mentioned"]
    assert (task.task1, task.task2) == (
        "Build the proposed model.",
        "Draws are small in the proposed model, as in ZBX.",
    )
    assert task.target == TARGET and "Zorblax" not in repr(task.source_papers) and not study.papers()
    with pytest.raises(InputError, match="exists"):
        study.make_task(tmp_path / "target.md", tmp_path / "made.json")
