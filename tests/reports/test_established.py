"""What digests and papers say of a finding's checks, rivals, questions and tuning."""

import pytest

from ascientist.models.prompts import Prompts
from ascientist.records.ideas.idea import Comment, Idea
from ascientist.records.methods.manuscript import Manuscript, ManuscriptPart
from ascientist.records.plans.space import Space
from ascientist.records.runs.challenge import Meeting, Query, Retest, Rival
from ascientist.records.runs.checks import CHECK_NAMES, FindingCheck
from ascientist.records.runs.tuning import Try, Tuning
from ascientist.records.work.campaign import CampaignState, Round, RoundEntry
from ascientist.reports.paper import checks
from ascientist.reports.paper.compose import Composer
from ascientist.reports.paper.material import Material, Place, Source, Standing, Value
from ascientist.reports.paper.scrutiny import scrutiny_of, tuning_of
from ascientist.workflow.discovery import digest
from ascientist.workflow.discovery.campaigns import terms_of
from ascientist.workflow.findings.manuscripts import _basis
from ascientist.workflow.operations.lifecycle import begin
from tests.workflow.discovery.test_campaigns import pilot

OPEN = Query(text="Are both in metres?", author="a model")


def challenged(fate="stands", questions=(), id="run-1"):
    """A tuned run on simulated data that passed its other checks, and has met one rival."""
    run = pilot(id, "support", stage="full", code=["pass"], challengers=["Ada"], questions=list(questions))
    passed = [FindingCheck(name=name, status="passed", message=f"It is {name}.") for name in CHECK_NAMES[:-1]]
    run.results[0] = run.results[0].model_copy(update={"checks": passed, "simulated": True})
    retest = Retest(claim=1, before=1, result=run.claims[0].model_copy(update={"estimate": 0.25}), fate=fate)
    meeting = Meeting(seed=1, trials=10, retests=[retest], notebook="full.ipynb")
    run.rivals = [Rival(name="deeper", kind="tuned", about="More depth.", author="Ada", meeting=meeting)]
    run.plan.tune = {"boosted": {"depth": Space.model_validate([1, 2, 3])}}
    tries = [Try(condition="boosted", values={"depth": depth}, score=depth) for depth in (1, 2, 3)]
    run.tunings = [Tuning(iteration=1, plan=1, chosen={"boosted": {"depth": 3}}, tries=tries)]
    return run


def material_of(run):
    place = Place(run.id, 1)
    source = Source(run.id, "A boost", "full.ipynb", "", [("code", "", "")], scrutiny=scrutiny_of(run))
    source.tuning, source.values = tuning_of(run, place)
    name = f"{run.id}.claim1"
    source.values |= {f"{name}.{part}": Value(part, "1", place, claim=name) for part in ("estimate", "interval", "p")}
    source.claims[name] = Standing(run.claims[0], run.blocked, run.confirmed, "supported", run.established)
    return Material([source], {})


def sections_of(run, *parts):
    manuscript = Manuscript(model="a model", sections=[ManuscriptPart(heading=name, text=text) for name, text in parts])
    sections = {"": ""}
    for block in Composer(manuscript, material_of(run)).document().blocks:
        if block.kind == "heading" and block.level == 1:
            sections[block.plain()] = ""
        else:
            cells = [cell.plain() for row in block.rows for cell in row]
            sections[list(sections)[-1]] += " ".join([block.plain(), *cells, ""])
    return sections


def test_the_set_up_has_the_tuning_and_the_results_what_was_checked_whatever_the_model_wrote(tmp_path):
    run = challenged(questions=[OPEN])
    sections = sections_of(run, ("Method", "We add."), ("Experimental set-up", "We draw."), ("Results", "All is well."))
    assert "up to 20 tries" in sections["Experimental set-up"] and "Not tuned: plain" in sections["Experimental set-up"]
    assert "boosted depth 1, 2, 3 3 3, at the upper edge" in sections["Experimental set-up"]
    facts = ["Not established", "data are simulated", "It is audited.", "goes from 1 to 0.25", "Are both in metres?"]
    prompt = Prompts(tmp_path).render("paper_outline", material=material_of(run), guidance="")
    for fact in facts:
        assert fact in sections["Results"] and fact in prompt
    assert "depth of boosted, from 1, 2, 3: 3, at the upper edge" in prompt


def test_the_results_are_found_under_any_heading_and_are_added_to_a_text_that_has_none():
    named = sections_of(challenged(), ("Why", "We ask."), ("What we saw", "It is {{run-1.claim1.estimate}}."))
    assert "Established" in named["What we saw"] and "Established" not in named["Why"]
    assert "fell to deeper" in sections_of(challenged("falls"), ("Why", "We ask."))["Results"]


@pytest.mark.parametrize(
    ("sentence", "allowed"),
    [
        ("The gain is established.", ["established"]),
        ("We establish that the boost helps.", ["established"]),
        ("An established gain from boosts", ["established"]),
        ("The finding is confirmed and established by the full stage.", ["established"]),
        ("The gain is confirmed, but not established.", ["established", "confirmed"]),
        ("The boosted draw outperforms the plain one.", ["established", "confirmed"]),
        ("We establish a baseline with an established optimiser.", ["established", "confirmed", "fallen"]),
        ("The gain fell to a rival, and is neither confirmed nor established.", ["established", "confirmed", "fallen"]),
    ],
)
def test_a_text_may_go_as_far_as_the_finding_and_no_further(sentence, allowed):
    runs = {"established": challenged(), "confirmed": challenged(questions=[OPEN]), "fallen": challenged("falls")}
    assert [name for name, run in runs.items() if not checks.problems(sentence, material_of(run))] == allowed


def test_a_kept_text_is_set_aside_when_an_answer_establishes_its_finding():
    answered = OPEN.model_copy(update={"answer": Comment(author="Ada", text="Yes.")})
    before, after = (material_of(challenged(questions=[each])).sources[0] for each in (OPEN, answered))
    assert _basis(before) != _basis(after) and 'Ada answered: "Yes."' in after.scrutiny.questions[0]


def test_a_digest_tells_the_established_from_the_confirmed_the_disputed_and_the_fallen(study, monkeypatch):
    runs = [challenged(), challenged(questions=[OPEN], id="run-2"), challenged("falls", id="run-3")]
    runs += [challenged(id="run-4"), pilot("run-5", "reject", stage="full")]
    monkeypatch.setattr(digest, "all_runs", lambda _: runs)
    workspace = study._workspace()
    entries = [
        RoundEntry(
            idea=workspace.store.ideas.add(Idea(name=own[0], hypothesis="It helps.")).id, experiment="e", runs=own
        )
        for own in (["run-1"], ["run-2"], ["run-3"], ["run-4", "run-5"])
    ]
    state = CampaignState(rounds=[Round(ideas_before=0, spent_before=0, phase="done", entries=entries)])
    with begin(workspace, "discover") as operation:
        made = digest.write_digest(operation, terms_of(1, 4, 4, 2, "full", ""), state, "completed").digest
    fates = [(line.fate, line.established) for line in made.lines]
    assert fates == [("confirmed", True), ("confirmed", False), ("blocked", False), ("disputed", False)]
    assert made.summary().endswith("1 established, 1 confirmed, 1 disputed, 1 fallen")
    established, confirmed, fallen, disputed = (" ".join(line.details) for line in made.lines)
    assert f"Checks passed: {', '.join(CHECK_NAMES)}." in established and "simulated" in established
    assert "not done: challenged" in confirmed and "To answer it: ascientist answer run-2 1" in confirmed
    assert "The finding falls to deeper (the baseline, tuned, by Ada)." in fallen
    assert "not established" in disputed and "Established" not in disputed
