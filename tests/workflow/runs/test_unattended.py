"""An idea that fails never stops the others."""

import pytest

from ascientist.workflow.runs import journal
from tests import scripted
from tests.samples import PLAN

COMMANDS = {
    "discover": lambda study: study.discover(top=4, stage="pilot"),
    "batch": lambda study: study.batch(),
    "campaign": lambda study: study.discover(rounds=1, ideas=5, stage="pilot"),
}


@pytest.mark.parametrize("name", COMMANDS)
@pytest.mark.slow
def test_a_typo_a_package_a_refusal_and_a_fault_of_ours_leave_the_last_idea_its_run(study, model, monkeypatch, name):
    def breaks_on_one_plan(plan, *arguments):
        return 1 / 0 if plan.title == "Cursed" else saturated(plan, *arguments)

    saturated = journal.saturated
    monkeypatch.setattr(journal, "saturated", breaks_on_one_plan)
    for hypothesis in ("Moss grows north.", "Salt melts ice.", "Owls hunt late.", "Tea cools fast.", "A boost helps."):
        study.select(study.add_idea(hypothesis).id)
    study.save_plan(study.outline_plan("idea-1").id, PLAN.replace("baseline: plain", "baseline: plane"))
    model.say(scripted.plan(packages=["leftpadder"]), scripted.error(400, "The prompt was flagged."))
    model.say(scripted.plan(title="Cursed"), scripted.code(), scripted.accept())
    model.say(scripted.plan(), scripted.code(), scripted.accept())
    batch = COMMANDS[name](study)
    assert batch.runs[-1].outcome() == "support (pilot only)" and not model.replies
    said = " ".join(batch.problems) if name != "campaign" else str([line.details for line in batch.digest.lines])
    for cause in ('did you mean "plain"', "packages approve leftpadder", "was flagged", "ZeroDivisionError"):
        assert cause in said
