import json

import pytest

from ascientist import lab
from ascientist.experiments.planning.plan_file import check_plan
from ascientist.lab.arms import ExperimentError
from ascientist.lab.commands import running
from ascientist.lab.commands.placeholders import filled
from ascientist.lab.trial import Trial
from tests.repositories import toy

FILES = {"score.sh": "echo '{\"score\": 1}'\n", "old.json": '{"score": 9}', "other.sh": ""}


@pytest.fixture
def command(tmp_path):
    sources = {f"repository/{name}": text for name, text in FILES.items()}
    about = {"name": "code", "data": {}, "folders": ["out"], "executable": ["score.sh"]}
    toy.write(tmp_path, sources | {"carried.json": json.dumps({"files": list(sources), "repository": about})})

    def run(text, params=None, settings=None, **options):
        repository = {"edit": ["score.sh", "new*"]} | (settings or {})
        running.begin({"metrics": {"score": {}}, "repository": repository}, tmp_path)
        return lab.command(text, Trial(7, "pilot", params or {}, "mine", index=2), **options)

    yield run
    running.begin({})


def test_the_metrics_are_the_last_line_that_is_a_json_object(command):
    lines = ['{"score": 0}', '{"score": {seed}, "test": {"loss": {index}}}', "{not json}", "[1]", "done"]
    metrics = command("; ".join(f"echo '{line}'" for line in lines))
    assert (metrics["score"], metrics["test.loss"]) == (7, 2) and metrics["seconds"] > 0


EPOCH = '{"epoch": 1, "score": 0.5}\n'


def printing(command, text, **options):
    return command("printf %s {text} | tee out/log", {"text": text}, **options)


@pytest.mark.parametrize("metrics_file", [None, "out/log"])
@pytest.mark.parametrize(
    "final",
    [
        json.dumps({"score": 0.9}, indent=2),
        'final: {"score": 0.9}',
        '{"score": 0.9} in 3 s\ndone',
        '\x1b[32m{"score": 0.9}\x1b[0m',
        '{"score": 0.5}{"score": 0.9}',
        '{"broken": {"score": 0.9}',
        '{\n "score": 0.9,\n "epochs": [\n  {"score": 0.5}\n ]\n}',
    ],
)
def test_a_later_object_in_another_form_puts_the_metric_in_doubt(command, final, metrics_file):
    with pytest.raises(ExperimentError, match=r'"score" in doubt. It is 0.5 .* and 0.9 .* alone on one line'):
        printing(command, EPOCH + final, metrics_file=metrics_file)


@pytest.mark.parametrize(
    "output",
    [
        EPOCH + 'settings: {"rate": 0.9}',
        EPOCH + 'final: {"score": 0.5}',
        'first: {"score": 0.9}\n' + EPOCH,
        json.dumps({"score": 0.9}, indent=2) + "\r\n" + EPOCH + "] done",
    ],
)
def test_other_objects_leave_no_doubt(command, output):
    assert printing(command, output)["score"] == 0.5


def test_a_metrics_file_counts_only_if_this_call_wrote_it(command):
    assert command("./score.sh > out/new.json; cat old.json", metrics_file="./out/new.json")["score"] == 1
    for name in ("old.json", "out/new.json"):
        with pytest.raises(ExperimentError, match=f"wrote no {name}"):
            command("./score.sh", metrics_file=name)


@pytest.mark.parametrize("written", ["{word}", "'{word}'", '"{word}"'])
@pytest.mark.parametrize("word", ["two words", "it's", '"; exit 3; "', "$(exit 3)", ""])
def test_a_value_stays_one_word_of_text(command, written, word):
    script = "import json, sys; print(json.dumps(dict(score=0, words=sys.argv[1:])))"
    assert command(f"python -S -c '{script}' {written}", {"word": word})["words"] == [word]


def test_other_braces_are_left_alone():
    assert filled("awk '{print}' ${seed} {seed} {flag}", {"seed": 3, "flag": True}) == "awk '{print}' ${seed} 3 true"


def test_edits_reach_one_call_alone(command):
    assert command("sh new.sh", edits=[("score.sh", "1", "2"), ("new.sh", "", "./score.sh")])["score"] == 2
    assert command("./score.sh; rm score.sh")["score"] == command("./score.sh")["score"] == 1


@pytest.mark.parametrize(
    ("text", "options", "words"),
    [
        ("echo broken >&2; exit 3", {}, "failed with status 3: broken"),
        ("echo Killed >&2; exit 137", {}, "run out of memory"),
        ("sleep 60", {"settings": {"timeout": 0.05}}, "still running after 0.05 seconds"),
        ("echo score 1", {}, "no line of its output is a JSON object"),
        ("echo '{\"loss\": 1}'", {}, 'no metric "score".* has: loss'),
        ("./score.sh", {"settings": {"check": "false"}}, "The check failed"),
        ("./score.sh", {"edits": [("other.sh", "", "x")]}, "other.sh may not be edited"),
        ("./score.sh", {"edits": [("new/../../x", "", "x")]}, "no plain path"),
        ("./score.sh", {"edits": [("score.sh", "absent", "x")]}, "stands nowhere"),
        ("./score.sh", {"metrics_file": "../x.json"}, "no plain path"),
    ],
)
def test_what_fails_says_why(command, text, options, words):
    with pytest.raises(ExperimentError, match=words):
        command(text, **options)


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("{seed} 200", "{sede}", 'did you mean "seed"'),
        ("{seed} 200", "{train}", "needs a design of the kind prediction"),
        ("200 values,", "more, tune: {size: [1, 2]},", "the command lacks {size}"),
        ("200 values,", "more, metrics_file: /tmp/m.json,", "no plain path"),
        ("min_effect: 0.1}]", "min_effect: 0.1}]\nmechanisms: {more: adds}", "none can call a mechanism"),
        ("version: 2", "unit: a trial", "version: 2"),
    ],
)
def test_a_plans_faults(old, new, words):
    plan, faults = check_plan(toy.PLAN.replace(old, new))
    assert plan is None and words in faults[0][1]
