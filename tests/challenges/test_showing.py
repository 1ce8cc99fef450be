"""What the headline, the commands, the report and the workbench say of checks, rivals and questions."""

import json
import shlex

import pytest
from markdown_it import MarkdownIt

from ascientist import Study, ui
from ascientist.cli import main
from ascientist.records.runs import check_words
from ascientist.records.runs.challenge import Meeting, Query, Retest, Rival
from ascientist.records.runs.checks import CHECK_NAMES, FindingCheck
from ascientist.records.runs.finding import Finding, Flag
from ascientist.records.runs.headline import headline
from ascientist.reports.formats import as_html, as_markdown
from ascientist.store.folder import Store
from ascientist.workflow.findings.run_reports import report_of
from tests.challenges.findings import CODE, PLAN, claim, copy_of
from tests.samples import add_experiment, configure
from tests.stored import stored_study
from tests.ui.test_views import ask

MARKUP = "<img src=x onerror=alert(1)> ![a](b)"


def checks(**statuses):
    return [FindingCheck(name=name, status=statuses.get(name, "passed"), message="Why.") for name in CHECK_NAMES]


def met(name, fate, estimate, **changes):
    result = claim(estimate=estimate, ci=(estimate - 0.01, estimate + 0.01))
    retest = Retest(claim=1, before=0.25, result=result, fate=fate)
    meeting = Meeting(seed=1, trials=20, retests=[retest], notebook=f"runs/run-1/rival-1-{name}/full.ipynb")
    keys = {"kind": "tuned", "about": "It is fairer.", "author": "a model", "replaces": ["mean"], "code": "x = 1"}
    return Rival(name=name, meeting=meeting, **keys | changes)


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    """Its claim names no mechanism."""
    study = Study(tmp_path_factory.mktemp("shown") / "study", quiet=True).init()
    configure(study, 'seed = 1\n[sandbox]\nbackend = "local"\n')
    study.run(add_experiment(study, [CODE], PLAN.replace(", mechanism: middle", "")), stage="full")
    return study


@pytest.fixture
def found(original, tmp_path):
    return copy_of(original, tmp_path)


def challenged(study, *rivals, questions=()):
    with Store(study.folder).runs.editing("run-1") as run:
        run.challengers, run.rivals = ["a model"], list(rivals)
        run.questions = [Query(text=text, author="a model", cell=1) for text in questions]
    return run


def printed(study, capsys, *words):
    with pytest.raises(SystemExit):
        main([*words, "--study", str(study.folder)])
    return capsys.readouterr().out


@pytest.mark.parametrize(
    ("claims", "more", "start"),
    [
        (1, {"checks": checks()}, "Established: median beats mean"),
        (1, {"checks": checks(fair="failed")}, "Confirmed: median"),
        (1, {"checks": checks(), "simulated": True}, "Established on simulated data: median"),
        (2, {"checks": checks(), "simulated": True}, "Both claims are established on simulated data"),
        (1, {"flags": [Flag(check="rival", severity="block", message="")]}, "Supported, but it fell to a rival: the"),
        (1, {"flags": [Flag(check="rival", severity="note", message="")], "checks": checks()}, "Established: "),
        (1, {"stage": "pilot", "simulated": True}, "Supported on simulated data (pilot only): the claim"),
    ],
)
def test_the_headline_says_how_far_a_finding_got_and_on_what_data(claims, more, start):
    keys = {"flags": [], "stage": "full"} | more
    assert headline(Finding.of("support", [claim()] * claims, **keys), keys["stage"]).startswith(start)


def test_only_the_checks_that_hold_a_finding_back_are_blamed():
    held = checks(fair="failed", scored="not_done", challenged="not_done")
    assert check_words.establishment(True, held) == (
        'Not established: the check "fair" failed, and the check "challenged" is not done.'
    )
    assert check_words.establishment(True, checks(scored="not_done")).startswith("Established, though")
    assert check_words.establishment(False, checks()).startswith("Not established")


def test_the_commands_lead_from_a_confirmed_finding_to_an_established_one(found, capsys):
    rate = ("rate", "run-1", "--novelty", "not novel")
    text = printed(found, capsys, *rate)
    assert "challenged (not done): No fairer baseline" in text and "ascientist challenge run-1 --code FILE" in text
    assert "run-1  Confirmed, but not established" in printed(found, capsys, "findings")

    challenged(found, met("clipped", "stands", 0.2), questions=["In which units?"])
    text = printed(found, capsys, *rate)
    assert (
        "The finding stands against clipped (the baseline, tuned, by a model)." in text and "1. In which units?" in text
    )
    (step,) = [line for line in text.splitlines() if "To answer" in line]
    (run,) = json.loads(printed(found, capsys, *shlex.split(step.partition("ascientist ")[2]), "--json"))["runs"]
    assert run["established"] and [check["name"] for check in run["checks"]] == list(CHECK_NAMES)
    assert (run["questions"][0]["number"], run["questions"][0]["answer"]["text"]) == (1, "WHY IT IS NO FAULT")
    assert (run["rivals"][0]["outcome"], run["rivals"][0]["retests"][0]["estimate"]) == ("stands", 0.2)
    (listed,) = json.loads(printed(found, capsys, "findings", "--json"))
    assert listed["established"] and listed["checks"] == run["checks"]
    assert "ascientist challenge" not in printed(found, capsys, *rate)


def test_a_summary_gives_the_result_once_and_in_the_answers_words(found, capsys):
    run = challenged(found, met("clipped", "stands", 0.2))
    text = printed(found, capsys, "status")
    labels = [line[:12].strip() for line in text.splitlines()[3:] if line[:12].strip()]
    assert labels[:5] == ["Asked:", "Answer:", "Evidence:", "Rival:", "Checks:"]
    assert "Checks:   Established." in text and "support" not in text and "Established" in run._repr_html_()

    run = challenged(found, met("clipped", "falls", -0.2))
    for shown in (printed(found, capsys, "status"), run._repr_html_().partition("<details>")[0]):
        assert shown.count("falls to clipped") == 1 and "0.2 worse" in shown and "Established" not in shown


@pytest.mark.parametrize(("gain", "is_weaker"), [(0.2, False), (0.3, True)])
def test_a_rival_that_did_worse_than_the_baseline_is_called_no_harder_test(found, capsys, gain, is_weaker):
    challenged(found, met("clipped", "stands", gain))
    assert ("no harder test" in printed(found, capsys, "status")) == is_weaker


def test_a_refuted_claim_is_not_said_to_lack_a_challenge(found, capsys):
    with Store(found.folder).runs.editing("run-1") as run:
        refuted = claim(estimate=-0.2, ci=(-0.3, -0.1), verdict="reject")
        run.results[-1] = run.results[-1].model_copy(update={"verdict": "reject", "claims": [refuted]})
    text = printed(found, capsys, "status")
    assert "Answer:   No." in text and "challenge" not in text.partition("Notebook:")[0]


def test_a_report_shows_each_rival_and_what_it_says_stays_text(found):
    rivals = [
        met(
            "trimmed", "falls", 0.0123, about=MARKUP, author=MARKUP, tuned={"share": 0.4}, code=f"'''\n```\n{MARKUP}'''"
        ),
        met("copied", "falls", 0.0456, problem="It is the treatment in disguise."),
    ]
    report = report_of(Store(found.folder), challenged(found, *rivals, questions=[MARKUP]))
    files = as_markdown(report)
    text = files["report.md"]
    for words in ("fell to a rival", "| challenged | **failed** |", "share = 0.4", "in disguise", "no answer yet"):
        assert words in text
    assert "0.0123" in files["challenge-1.svg"] and "0.0456" not in files["challenge-1.svg"] + text
    assert "| CPU seconds |" in text and "(rival-1-trimmed/full.ipynb)" in text
    for page in (as_html(report)["report.html"], MarkdownIt().render(text)):
        assert "<img src=x" not in page and 'src="b"' not in page
    report.bundled = True
    assert "rival-1-" not in as_markdown(report)["report.md"]


def test_a_report_gives_the_knockout_of_a_mechanism_that_no_claim_names(found):
    text = found.report("run-1", format="md").read_text()
    assert "With middle switched off, on the same seeds, the gain is 0." in text and "untested" not in text
    assert 'Not established: the check "challenged" is not done' in text


def test_a_report_of_an_earlier_release_says_once_why_it_is_not_established(tmp_path):
    text = stored_study(tmp_path).report("run-1", format="md").read_text()
    assert "An earlier release judged it" in text.partition("## Checks")[0]
    assert "Not established" in text and text.count("A new run of its experiment") == 1


def test_a_question_is_answered_in_the_workbench(found):
    challenged(found, met("clipped", "stands", 0.2), questions=["In which units?"])
    board = ui.FindingsBoard(found, author="Ada")
    try:
        (row,) = board._page["rows"]
        assert [mark["text"] for mark in row["marks"]] == ["simulated data", "1 open question", "not established"]
        assert "needs a model" in ask(board, "challenge", id="run-1")["error"]
        assert "no number 2" in ask(board, "answer_question", id="run-1", number=2, text="Metres.")["error"]
        ask(board, "answer_question", id="run-1", number=1, text="Metres.")
        finding = board._page["finding"]
        assert finding["badge"]["text"] == "established"
        assert finding["challenge"]["questions"][0]["answer"]["author"] == "Ada"
    finally:
        board.close()
