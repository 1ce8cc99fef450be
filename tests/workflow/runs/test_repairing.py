"""The builder's loop and batch mode, on code that fails before it needs a sandbox wherever that will do."""

import csv
import re

import pytest

from ascientist.errors import InputError
from ascientist.experiments.building.backtracking import way_back
from ascientist.records.runs.run import Attempt
from ascientist.records.runs.versions import CodeVersion
from tests import scripted
from tests.samples import CODE, add_experiment, boost, configure, make_run, with_boost

STABLE = "<!-- The text above is the same in every request of this run. -->"
GIVE_UP = scripted.accept() | {"action": "infeasible", "reason": "=No GPU."}
UNDEFINED = scripted.code(with_boost("return sise"))


def edit(cell, old, source):
    return scripted.patch(cell, source) | {
        "patches": [{"cell": cell, "old": old, "source": source}],
        "deviations": None,
    }


@pytest.mark.parametrize(
    ("problems", "turned", "best"),
    [
        ("a a", 0, None),
        ("a b c d", 0, None),
        ("a b1 b2 b3", 0, 2),
        ("a b a b a", 0, 2),
        ("ok a b c", 0, 1),
        ("a a ok", 0, None),
        ("a a a a a", 4, None),
        ("a a a a a a", 4, 1),
    ],
)
def test_circles_are_one_failure_three_times_or_three_steps_below_the_best(problems, turned, best):
    run = make_run()
    for number, problem in enumerate(problems.split(), 1):
        how = {"stage": "pilot"} if problem == "ok" else {"stage": "mini_pilot", "problem": problem}
        run.versions.append(CodeVersion(cells=[], parent=1 if number == turned else None))
        run.attempts.append(Attempt(iteration=number, seconds=1, notebook="", code_digest="", **how))
    assert (back := way_back(run)) and back.iteration == best if best else way_back(run) is None


def test_a_builder_in_circles_gets_its_best_code_back_and_a_loss_is_a_finished_run(study, model):
    experiment = add_experiment(study, cells=None)
    (study.folder / f"experiments/{experiment}/notes.md").write_text("Mind the sign.")
    worse = [scripted.patch(2, boost(f"return sise + {number}")) for number in (111, 222)]
    mend = [edit(2, "e", ""), edit(2, "return sise", "return -5 + trial.rng.normal()")]
    model.say(UNDEFINED | {"deviations": ["Kept."]}, *(each | {"deviations": None} for each in worse), *mend)
    model.say(scripted.accept() | {"deviations": None})
    (run,) = study.run(experiment).runs
    assert "NameError: name 'sise'" in model.prompt(1) and "circles" not in model.prompt(2)
    assert "gone round in circles" in model.prompt(3) and "222" not in model.prompt(3)
    assert "It must stand once" in model.prompt(4)
    assert [version.parent for version in run.versions] == [None, None, None, 1]
    assert [attempt.executed for attempt in run.attempts] == [False, False, False, True, True]
    assert (run.status, run.verdict, run.deviations) == ("completed", "reject", ["Kept."])
    told = model.prompt(5).partition("# What happened")[2]
    assert (
        "score: mean -" in told and not re.search(r"\bplain\b", told.partition("The audit")[0]) and "reject" not in told
    )
    openings = {request["messages"][1]["content"].partition(STABLE)[0] for request in model.requests}
    assert len(openings) == 1 and "Mind the sign." in openings.pop()
    assert "was not run" in study.report(run.id, format="md").read_text()


def test_a_batch_goes_past_failures_hides_comments_on_request_and_never_runs_an_idea_again(study, model, tmp_path):
    for name in ("Telescopes see far.", "Boosts help."):
        study.comment(study.add_idea(name).id, "Use a secret trick.")
    with pytest.raises(InputError, match="No idea is selected"):
        study.batch()
    study.select("idea-1", "idea-2")
    with pytest.raises(InputError, match=r"\.csv"):
        study.batch(table=tmp_path / "t.xlsx")
    configure(study, "[models]\nattempts = 1")
    model.say({"plan": None, "obstacle": "A telescope."}, scripted.plan(), UNDEFINED, GIVE_UP, scripted.code(CODE))
    model.say(scripted.accept())
    batch = study.batch(repeats=2, comments=False, table=tmp_path / "t.csv")
    assert [run.status for run in batch.runs] == ["failed", "completed"] and "A telescope." in batch.problems[0]
    assert "secret trick" not in str(model.requests) + str(model.readings)
    with (tmp_path / "t.csv").open(encoding="utf-8-sig") as file:
        rows = [(r["idea"], r["status"], r["verdict"], r["builder_output_tokens"]) for r in csv.DictReader(file)]
    assert rows == [
        ("idea-1", "infeasible", "", "0"),
        ("idea-2", "infeasible", "", "400"),
        ("idea-2", "completed", "support", "400"),
    ]
    assert [run.id for run in study.batch("idea-2", repeats=2, comments=False).runs] == ["run-1", "run-2"]

    model.say({"plan": None, "obstacle": "=1+1"}, scripted.plan(), "no")
    assert [run.id for run in study.batch(table=tmp_path / "t.tsv").runs] == ["run-3"]
    assert "secret trick" in model.prompt(-2) and "secret trick" in model.prompt(-1)
    assert "\t'=1+1\tFalse\n" in (tmp_path / "t.tsv").read_text()
    assert [row.with_comments for row in study.outcomes()] == [None, False, False, True]
