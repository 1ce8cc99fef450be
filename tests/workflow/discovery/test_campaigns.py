import json
import re
import time

import pytest

from ascientist.cli import main
from ascientist.errors import AscientistError, InputError
from ascientist.evidence.pilot_ranking import fate, most_promising
from ascientist.records.runs.finding import ClaimResult, Flag
from tests import scripted
from tests.samples import CODE, ROOT, configure, make_plan, make_run, with_boost

PAPERS = ROOT / "demo/papers"
CALL_USD = 0.00325  # a scripted call at the price of gpt-5
INFEASIBLE = {"plan": None, "obstacle": "It needs a <b>GPU</b>."}
UNUSED = [*CODE[:2], CODE[2].replace("boost(trial)}", "1 + trial.rng.normal() / 10}")]
HARMFUL = with_boost("return trial.rng.normal() / 10 - 1")


def built(cells=CODE):
    return scripted.code(cells), scripted.accept()


@pytest.mark.slow
def test_two_rounds_end_in_a_digest_and_a_crash_between_pays_for_nothing_twice(study, model, capsys):
    model.say(scripted.ideas("alpha", "bravo", "charlie"), scripted.plan(), *built(HARMFUL))
    model.say(scripted.plan(), *built(), scripted.error(401, "No such key."))
    with pytest.raises(AscientistError):
        study.discover([PAPERS], budget_usd=5, rounds=2, ideas=3, top=1, repeats=2)
    assert "Interrupted after 0 of 2 rounds" in (study.folder / "campaigns/campaign-1/digest.md").read_text()
    model.say(scripted.plan(), *built(UNUSED), *built())
    model.say(scripted.ideas("delta", "echo"), scripted.ideas("foxtrot"), INFEASIBLE, INFEASIBLE, INFEASIBLE)
    with pytest.raises(SystemExit) as ending:
        main(["resume", "--study", str(study.folder), "--json"])
    assert not ending.value.code and not model.replies
    digest = json.loads(capsys.readouterr().out)["digest"]
    assert [(line["fate"], line["round"], len(line["runs"])) for line in digest["lines"]] == [
        ("refuted", 1, 1),
        ("confirmed", 1, 2),
        ("blocked", 1, 1),
        *[("failed", 2, 0)] * 3,
    ]
    assert digest["lines"][3]["origin"] == "follows up run-2"
    assert "support, confirmed" in model.prompt(-4)  # the genetic search is told the findings too
    costs = [line["usage"]["priced_usd"] for line in digest["lines"]]
    assert costs == pytest.approx([CALL_USD * calls for calls in (4, 8, 4, 1, 1, 1)])
    unchallenged = digest["lines"][1]  # the model declined, once for the two builds, and the campaign went on
    assert (unchallenged["established"], len(model.declined)) == (False, 1)
    assert any("`ascientist challenge run-2` tries again" in detail for detail in unchallenged["details"])
    assert sum(costs) + digest["ideation"]["priced_usd"] == pytest.approx(study.usage().cost_usd)
    page = (study.folder / digest["report"]).read_text()
    assert "&lt;b&gt;GPU" in page
    for link in re.findall(r'href="([^#"]+)"', page):
        assert (study.folder / "campaigns/campaign-1" / link).is_file()
    assert not any(idea.selected for idea in study.ideas())  # a campaign's choice is no researcher's liking


def test_the_budget_is_never_passed_and_a_larger_one_goes_on(study, model):
    dear = scripted.completion(json.dumps(scripted.plan()), usage=(1000, 15_000))
    model.say(scripted.ideas("alpha"), dear)
    batch = study.discover([PAPERS], budget_usd=0.3, rounds=1, ideas=1, stage="pilot")
    assert (batch.digest.status, batch.digest.lines[0].fate) == ("out of budget", "unfinished")
    assert study.usage().cost_usd <= 0.3
    study.discover(budget_usd=0.3, rounds=1, ideas=1, stage="pilot")
    assert len(model.requests) == 2
    model.say(*built())
    batch = study.discover(budget_usd=1, rounds=1, ideas=1, stage="pilot")
    assert batch.completed and (batch.digest.id, batch.digest.lines[0].fate) == ("campaign-1", "pilot only")
    assert len(study.status()) == 1


@pytest.mark.slow
def test_a_challenge_goes_on_when_there_is_money_and_a_fall_is_followed_up_and_not_built_again(study, model):
    broken = scripted.objections(scripted.rival("1 / 0"), questions=["Are both scores in one unit?"])
    model.declines_challenges = False
    model.say(scripted.ideas("alpha"), scripted.plan(), *built())
    model.say(scripted.completion(json.dumps(broken), usage=(1000, 15_000)))
    terms = {"rounds": 2, "ideas": 1, "repeats": 2}
    stopped = study.discover([PAPERS], budget_usd=0.3, **terms).digest
    assert (stopped.status, stopped.lines[0].ending) == ("out of budget", "confirmed")
    assert 0.15 < stopped.lines[0].usage.priced_usd < stopped.usage.priced_usd <= 0.3

    model.say({"reason": "A slip.", "rival": scripted.rival(2)}, scripted.ideas("bravo"), INFEASIBLE)
    digest = study.discover(budget_usd=5, **terms).digest
    fallen, follow_up = digest.lines
    assert (fallen.fate, fallen.fell_to, fallen.runs, fallen.established) == ("blocked", ["shifted"], ["run-1"], False)
    assert follow_up.origin == "follows up run-1" and not model.replies
    assert "It fell to the rival `shifted`: The plain draw, moved" in model.prompt(-2)
    assert digest.summary().endswith("1 fallen, 1 failed")
    page = (study.folder / digest.report).with_suffix(".md").read_text()
    assert "The finding falls to shifted" in page and "in one unit?" in page and "ascientist answer run-1 1" in page
    (row, _) = study.outcomes()
    assert (row.confirmed, row.established, row.blocked) == (False, False, True)


def test_pilots_leave_money_for_later_and_their_turn_comes_in_the_next_round(study, model):
    def dear():
        return scripted.completion(json.dumps(INFEASIBLE), usage=(1000, 15_000))

    model.say(scripted.ideas("alpha", "bravo", "charlie"), dear(), dear(), scripted.ideas("delta", "echo"))
    model.say(INFEASIBLE, INFEASIBLE, INFEASIBLE)
    batch = study.discover([PAPERS], budget_usd=0.9, rounds=2, ideas=3)
    assert [(line.name, line.round) for line in batch.digest.lines][:3] == [("alpha", 1), ("bravo", 1), ("charlie", 2)]
    assert "No run" in batch.problems[0]


def test_cancel_stops_a_campaign_between_runs_and_the_same_command_goes_on(study, model, monkeypatch, capsys):
    def plan_slowly(*_, **__):
        study.cancel(wait=False)
        time.sleep(60)

    model.say(scripted.ideas("alpha"), INFEASIBLE)
    with monkeypatch.context() as patched:
        patched.setattr("ascientist.workflow.runs.unattended.plan_idea", plan_slowly)
        assert study.discover([PAPERS], rounds=1, ideas=1).digest.status == "cancelled"
    with pytest.raises(SystemExit):
        main(["discover", "--rounds", "1", "--ideas", "1", "--study", str(study.folder)])
    assert "campaign-1: completed after 1 of 1 round: 1 failed" in capsys.readouterr().out


@pytest.mark.parametrize(
    "options", [{"budget_usd": 0}, {"budget_usd": float("nan")}, {"rounds": 0}, {"rounds": 1, "top": 0}, {"repeats": 2}]
)
def test_bad_terms_are_refused(study, model, options):
    with pytest.raises(InputError):
        study.discover([PAPERS], **options)
    assert not model.requests


def test_a_budget_needs_a_price(study, model, monkeypatch):
    monkeypatch.setenv("ASCIENTIST_MODEL", "openai:unheard-of")
    with pytest.raises(InputError, match="no known price"):
        study.discover([PAPERS], budget_usd=5)


def test_the_studys_own_limit_still_holds(study, model):
    configure(study, "[limits]\nstudy_usd = 0")
    assert "study_usd" in study.discover([PAPERS], budget_usd=5).problems[0]


def pilot(id, verdict, estimate=1.0, p=0.01, **changes):
    plan = make_plan()
    figures = {"estimate": estimate, "ci": (None, None), "p": p, "trials": 10, "method": "", "verdict": verdict}
    fields = {
        "status": "completed",
        "stage": "pilot",
        "claims": [ClaimResult(**plan.claims[0].model_dump(), **figures)],
    }
    return make_run(verdict, id=id, **fields | changes)


def test_pilots_are_ranked_by_the_strength_of_their_evidence():
    pilots = [
        pilot("wrong way", "inconclusive", -1, 0.06),
        pilot("weak", "inconclusive", 1, 0.4),
        pilot("blocked", "support", p=0, flags=[Flag(check="leak", severity="block", message="")]),
        pilot("rejected", "reject"),
        pilot("fair", "support", p=0.04),
        pilot("strong", "support", p=0.001),
    ]
    assert [run.id for run in most_promising(pilots)] == ["strong", "fair", "weak", "wrong way"]


def test_an_independent_build_that_disagrees_disputes_a_finding_and_one_that_fails_does_not():
    first = pilot("1", "support", stage="full")
    assert fate([first, pilot("2", "reject", stage="full")]) == "disputed"
    assert fate([first, pilot("2", "support", status="failed")]) == "confirmed"
