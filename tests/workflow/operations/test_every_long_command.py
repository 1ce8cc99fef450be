"""One set of faults, against each command that asks a model: a kill, a cancel and an empty account, then `resume`."""

import inspect
import json
import subprocess
import sys
import threading
from itertools import count

import pytest

from ascientist import Study
from ascientist.cli import main
from ascientist.errors import InputError, OutOfCredit
from ascientist.records.work.registry import REGISTRY
from tests import scripted
from tests.answering import AnsweringServer
from tests.exploring.samples import cells, hypothesis, proposing, saved, survey
from tests.improving.samples import NO_MORE, repository, suggestion
from tests.methods.samples import ATOMS, PAPER, profile
from tests.reports.test_reviewer import scoring
from tests.samples import add_experiment
from tests.stored import stored_study
from tests.waiting import eventually
from tests.workflow.plans.proposals import conversion, ordinary_notebook

WORDS = "alpha bravo charlie delta echo foxtrot golf hotel india juliet kilo lima mike november oscar papa".split()  # noqa: SIM905


class GatedServer(AnsweringServer):
    """Answers so many requests, and holds the later ones. One that was held is never answered."""

    def __init__(self, allowed):
        numbers = count()
        super().__init__(
            Proposals=lambda _: scripted.ideas(*(WORDS[next(numbers)] for _ in range(3))),
            Planning=lambda _: scripted.plan(),
            Code=lambda _: scripted.code(),
            Reflection=lambda _: scripted.accept(),
            Atoms=lambda _: {"concepts": ATOMS},
            Profile=lambda _: profile(None, None),
            Development=lambda _: {"data": "Draws.", "model": "A sum.", "training": "None.", "testing": "Plain."},
            Outline=lambda _: {"title": "A", "sections": [{"heading": "Results", "content": "Gain."}], "captions": []},
            Written=lambda _: {"text": "We add a boost."},
            Revision=lambda _: {"checklist": [], "sections": []},
            AnsweringCell=lambda prompt: scripted.cell("trials.shape" if "which failed" in prompt else "trials.sise"),
            Conversion=lambda _: conversion(),
            Suggestion=lambda prompt: NO_MORE if "1. Slip" in prompt else suggestion("Slip", "return", "retrun"),
            Exploring=lambda prompt: (
                proposing(hypothesis("hours", "age")) if "Cell 1" in prompt else cells("len(rows)")
            ),
            Scoring=lambda _: scoring("likely sound"),
        )
        self.allowed, self.held, self._dropped = allowed, 0, threading.Event()

    def answer(self, request):
        with self.lock:
            self.allowed -= 1
            is_held, dropped = self.allowed < 0, self._dropped
            self.held += is_held
        if is_held:
            dropped.wait(120)
            raise OSError
        return super().answer(request)

    def drop_held(self):
        with self.lock:
            dropped, self._dropped, self.held = self._dropped, threading.Event(), 0
        dropped.set()


def with_paper(study):
    (study.folder / "boosting.md").write_text(PAPER)
    study.add_papers(study.folder / "boosting.md")


def with_idea(study):
    study.select(study.add_idea("A boost helps.").id)


def with_method(study):
    with_paper(study)
    study.new_method(idea="Boost each draw.")


def with_repository(study):
    code = repository(study.folder.parent, **{"score.sh": "python -S evaluate.py 1"})
    (code / "score.sh").chmod(0o755)


def has_a_pilot(study):
    return [(run.status, run.stage) for run in study.status()] == [("completed", "pilot")]


# The command, what it needs, how many of its calls are answered before the faults, and what it must come to.
CASES = {
    "generate_ideas": ("ideas generate -n 6", with_paper, 1, lambda study: len(study.ideas(all=True)) == 6),
    "plan": ("plan idea-1", with_idea, 0, lambda study: len(study.experiments()) == 1),
    "run": ("run exp-1", lambda study: add_experiment(study, cells=None), 1, has_a_pilot),
    "batch": ("batch --table t.csv", with_idea, 0, lambda study: "completed" in (study.folder / "t.csv").read_text()),
    "discover": ("discover --ideas 3 --top 1 --stage pilot", with_paper, 1, has_a_pilot),
    "campaign": ("discover --budget 2 --rounds 1 --ideas 1 --stage pilot", with_paper, 2, has_a_pilot),
    "run_method": (
        "method run method-1 --until plan",
        with_method,
        2,
        lambda study: study.methods()[0].next == "pilot",
    ),
    "write_paper": ("paper run-1 --rewrite", None, 2, lambda study: any(study.folder.glob("manuscripts/*/paper.html"))),
    "ask": ("ask run-1 Why?", None, 1, lambda study: [each.error for each in study.status()[0].explorations] == [None]),
    "propose_experiment": (
        "experiment propose ages.ipynb",
        lambda study: ordinary_notebook(study.folder),
        0,
        lambda study: len(list(study.folder.glob("ages-experiment*"))) == 1,
    ),
    "improve": (
        "improve ../code --command ./score.sh --metric score",
        with_repository,
        1,
        lambda study: [(search.stage, len(search.changes)) for search in study.searches()] == [("done", 1)],
    ),
    "explore": (
        "explore survey.csv --yes --ideas-only",
        lambda study: saved(study.folder, survey()),
        1,
        lambda study: len(study.ideas()) == len(study._explorations()) == 1,
    ),
    "review": ("review boosting.md --judges 2", with_paper, 1, lambda study: study.operations(all=True)[-1].result),
}


def command(capsys, study, *words):
    capsys.readouterr()
    with pytest.raises(SystemExit) as ended:
        main([*words, "--study", str(study.folder), "--json"])
    return ended.value.code or 0, json.loads(capsys.readouterr().out)


def listed(capsys, study):
    return [(each["id"], each["status"]) for each in command(capsys, study, "status")[1]["operations"]]


def started(study, words):
    arguments = [sys.executable, "-m", "ascientist", *words.split()]
    return subprocess.Popen(arguments, cwd=study.folder, stderr=subprocess.PIPE, text=True)


SLOW = ("campaign", "discover", "batch", "ask", "propose_experiment", "improve", "explore")


@pytest.mark.parametrize(
    "name", [pytest.param(name, marks=pytest.mark.slow) if name in SLOW else name for name in CASES]
)
def test_it_is_listed_cancelled_and_resumed_and_pays_for_no_reply_twice(name, study, tmp_path, capsys, monkeypatch):
    words, prepare, answered, is_done = CASES[name]
    if prepare:
        prepare(study)
    else:
        study = stored_study(tmp_path)
    with GatedServer(answered) as server:
        for variable, value in server.variables.items():
            monkeypatch.setenv(variable, value)
        calls_before = study.usage().calls

        with started(study, words) as process:
            try:
                assert eventually(lambda: server.held and study.usage().calls - calls_before == answered)
                ((id, status),) = listed(capsys, study)
                assert status == "running"
                with pytest.raises(InputError, match="under way"):
                    study.resume(id)
            finally:
                process.kill()
        server.drop_held()
        assert listed(capsys, study) == [(id, "interrupted")]

        with started(study, "resume") as process:
            try:
                assert eventually(lambda: server.held)
                study.cancel(wait=False)
                assert eventually(lambda: server.drop_held() or process.poll() is not None)
            finally:
                process.kill()
            said = process.stderr.read()
        assert process.returncode == 1 and "Traceback" not in said
        assert listed(capsys, study) == [(id, "cancelled")] and sum(server.served.values()) == answered

        server.allowed = 1000
        server.fail("empty account", 600)
        with pytest.raises(OutOfCredit):
            study.resume(id)
        assert listed(capsys, study) == [(id, "failed")]

        server.fail(None, 0)
        status, value = command(capsys, study, "resume")
        assert (status, [each["status"] for each in value["operations"]]) == (0, ["completed"])
        assert is_done(study) and listed(capsys, study) == [] and not study.resume().operations
        answers = [(call.step, str(call.messages)) for call in study.calls()[calls_before:] if call.reply]
        assert len(set(answers)) == len(answers) == sum(server.served.values())


def test_cancel_names_the_command_that_it_stopped_and_a_second_dismisses_it(study, capsys, monkeypatch):
    with_idea(study)
    with GatedServer(0) as server:
        for variable, value in server.variables.items():
            monkeypatch.setenv(variable, value)
        with started(study, "discover") as process:
            try:
                assert eventually(lambda: server.held)
                (stopped,) = command(capsys, study, "cancel")[1]["operations"]
                assert (stopped["task"], stopped["status"], process.wait(60)) == ("discover", "cancelled", 1)
            finally:
                process.kill()
                server.drop_held()
    study.cancel(stopped["id"])
    assert listed(capsys, study) == [] and not study.resume().operations


def test_a_command_that_is_refused_leaves_nothing_to_resume(study):
    for refused in (lambda: study.plan("idea-9"), lambda: study.run(add_experiment(study, cells=None))):
        with pytest.raises(InputError):
            refused()
    assert study.operations() == []


def test_the_registry_has_every_method_of_a_study():
    methods = {name for name, _ in inspect.getmembers(Study, callable) if not name.startswith("_")}
    assert methods - {"submit", "jobs", "wait", "lab", "workbench"} == REGISTRY.keys()
