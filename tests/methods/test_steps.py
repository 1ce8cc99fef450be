import json

import pytest

from ascientist.errors import InputError, OutOfCredit
from ascientist.records.methods.method_steps import shown_steps
from ascientist.store.methods import MethodFiles
from ascientist.workflow.runs.stages import NOTES_FILE
from tests import scripted
from tests.methods.samples import CELLS, MODULE, advice, profile, score
from tests.reports.test_paper import pdf_text


@pytest.mark.slow
def test_from_references_to_a_paper_with_the_advisors_finding_mended_on_the_way(study, team, method):
    team.say("build", scripted.code([MODULE.replace("/ 10", "/ 11"), *CELLS[1:]]))
    team.say("advise", advice(cell=9), advice("deviates", "Divide the noise by ten."))
    team.say("reflect", scripted.accept(), scripted.patch(1, MODULE))
    team.say("judge", score(5, cell=4), score(5), score(3))
    study.comment_on_method(method, "concepts", "Keep it to two.", author="Ada")

    waiting = study.run_method(method)
    assert (waiting.status, waiting.next, study.status()[0].stage) == ("waiting", "full", "pilot")
    assert "Ada: Keep it to two." in team.asked["concepts"][0]
    assert "return draw + size" in team.asked["build"][0] and "Against plain draws." in team.asked["build"][0]
    assert "numbered from 1 to 3" in team.asked["advise"][1]
    assert "advisor: boost: Divide the noise by ten." in team.asked["reflect"][1]
    assert [(each.iteration, len(each.faults)) for each in waiting.advice] == [(1, 1), (2, 0)]
    assert not any("support" in prompt for prompt in team.asked["advise"])

    study.comment_on_method(method, "full", "Is the boost too large?")
    done = study.run_method(method, until="paper", follow_ups=0)
    main, knocked = study.status()
    assert (done.status, done.correctness, main.confirmed) == ("completed", 4, True)
    (claim,) = knocked.claims
    assert (knocked.stage, claim.baseline, claim.verdict) == ("full", "without_boost", "support")
    assert claim.estimate == pytest.approx(1, abs=0.1) and knocked.author == main.author
    assert [each.title for each in done.follow_ups][1:] == ["A smaller boost"]
    assert "Is the boost too large?" in team.asked["follow_up"][0]
    assert "A boost adds a constant" in team.asked["outline"][0]  # the reference has no abstract
    text = pdf_text(study.folder / done.paper)
    assert f"The gain is {main.claims[0].estimate:.3g}" in text and "without_boost" in text
    assert "in 2 versions" in text and "against 2 concepts, in 2 rounds" in text
    assert len(team.asked["challenge"]) == 1 and "`ascientist challenge run-1` tries again" in done.notes["full"][0]


def test_a_method_that_falls_has_no_knock_outs_and_what_follows_is_told_why(study, team, method):
    team.say("challenge", scripted.error(402, "No credit."), scripted.objections(scripted.rival(2)))
    team.say("plan", scripted.plan(), {"plan": None, "obstacle": "It needs a cluster."})
    with pytest.raises(OutOfCredit):
        study.run_method(method, until="paper")
    assert study.method(method).next == "full"
    study.resume()
    done, (run,) = study.method(method), study.status()
    assert (done.status, run.confirmed, len(team.asked["build"])) == ("completed", False, 1)
    assert "fell to shifted" in done.notes["full"][0] and "No knock-outs" in done.notes["ablations"][0]
    for prompt in (team.asked["follow_up"][0], team.asked["plan"][1], team.asked["outline"][0]):
        assert "The plain draw, moved by a constant." in prompt
    assert "Neither confirmed nor established: the finding fell to shifted." in pdf_text(study.folder / done.paper)
    assert dict(shown_steps(done, {}, {run.id: run})[5].entries[0].facts)["Rival 1"].startswith("Against shifted")

    again = study.run_method(method, redo="plan")
    assert "The method has fallen" in team.asked["plan"][2] and "has fallen" not in team.asked["plan"][0]
    assert "def shifted(trial)" in (study.folder / "experiments" / again.experiment / NOTES_FILE).read_text()


def test_a_concept_is_tied_to_places_that_exist_and_what_is_not_found_says_so(study, team, method):
    team.say("profile", profile(quote="$y = 2x + b$"), profile(lines=(4, 50)))
    found, missing = study.run_method(method, until="concepts").concepts
    sent_back = "".join(team.asked["profile"])
    assert "does not have that quote" in sent_back and "does not have those lines" in sent_back
    assert (found.in_paper.paper, found.in_paper.quote) == ("paper-1", "$y_i = x_i + b$")
    code, (pinned,) = found.in_code, study.method(method).repositories
    lines = (study.folder / pinned.folder / code.path).read_text().splitlines()
    assert code.excerpt.splitlines() == lines[3:5] and code.commit == pinned.commit
    assert dict(missing.details())["In a paper"] == dict(missing.details())["In code"] == "Not found."


def test_an_invented_place_that_is_never_put_right_is_dropped(study, team, method):
    team.say("profile", *[profile(quote="an invented formula")] * 3)
    concept = study.run_method(method, until="concepts").concepts[0]
    assert concept.in_paper is None and concept.in_code.lines == (4, 5)


def test_a_step_is_taken_again_with_its_comments(study, team, method):
    study.run_method(method, until="plan")
    study.comment_on_method(method, " Plan", "Use heavy tails.", author="Ada")
    again = study.run_method(method, redo="plan")
    assert "Ada: Use heavy tails." in team.asked["development"][1] and "Ada: Use heavy tails." in team.asked["plan"][1]
    assert (again.experiment, again.next, len(team.asked["concepts"])) == ("exp-2", "pilot", 1)


def test_a_plan_that_cannot_be_made_is_infeasible(study, team, method):
    team.say("plan", {"plan": None, "obstacle": "It needs a cluster."})
    ended = study.run_method(method)
    assert (ended.status, ended.next) == ("infeasible", "plan") and "It needs a cluster." in ended.reason


def test_code_that_cannot_work_is_infeasible_and_is_not_tried_again_unasked(study, team, method):
    team.say("build", scripted.code(["import ("]))
    team.say("reflect", scripted.accept() | {"action": "infeasible", "reason": "No GPU."})
    ended = study.run_method(method, until="paper")
    assert (ended.status, len(team.asked["reflect"])) == ("infeasible", 1) and "No GPU." in ended.reason


def test_a_method_that_is_stopped_goes_on_from_what_it_had(study, team, method):
    team.say("plan", KeyboardInterrupt())
    with pytest.raises(KeyboardInterrupt):
        study.run_method(method)
    assert (study.method(method).status, study.method(method).next) == ("waiting", "plan")
    assert study.run_method(method, until="plan").experiment == "exp-1"
    assert len(team.asked["development"]) == len(team.asked["concepts"]) == 1


def test_a_comment_made_during_a_step_is_kept_and_one_process_works_at_a_time(study, method):
    store = study._workspace().store
    methods = MethodFiles(store)
    with store.working_on(method):
        working = methods.get(method)
        working.status = "running"
        study.comment_on_method(method, "plan", "Meanwhile.")
        methods.save(working)
        assert study.method(method).status == "running"
        with pytest.raises(InputError, match="another process"):
            study.run_method(method, until="repositories")
    assert (study.method(method).status, study.method(method).comments[0].text) == ("waiting", "Meanwhile.")


def test_bad_input_is_named(study, method, tmp_path):
    for call, words in [
        (lambda: study.run_method("method-7"), "no method"),
        (lambda: study.run_method("../method-1"), "no method"),
        (lambda: study.run_method(method, until="pilto"), 'did you mean "pilot"'),
        (lambda: study.run_method(method), "ASCIENTIST_MODEL"),
        (lambda: study.comment_on_method(method, "plan", " "), "empty"),
        (lambda: study.new_method(repositories=[tmp_path / "none"]), "neither a folder nor"),
        (lambda: study.new_method(repositories=["https://me:secret@example.org/a"]), "password"),
        (lambda: study.write_paper(method), "no results yet"),
    ]:
        with pytest.raises(InputError, match=words):
            call()
    (kept,) = study.methods()
    (study.folder / "methods" / method / "method.json").write_text(json.dumps({"title": kept.title}))
    with pytest.raises(InputError, match=r"method\.json.*Correct the file"):
        study.methods()
