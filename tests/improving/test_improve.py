import json
import subprocess
import sys
from pathlib import Path

import nbformat
import numpy as np
import pandas as pd
import pytest
from nbformat import v4

from ascientist import Study
from ascientist.cli import main
from ascientist.errors import InputError
from ascientist.evidence import racing
from ascientist.records.improving.search_words import answer
from ascientist.sandbox.base import environment
from tests import scripted
from tests.clusters import Network, can_isolate
from tests.conftest import lacking
from tests.improving.samples import (
    COMMAND,
    EVALUATOR,
    MODEL,
    NO_MORE,
    committed,
    git,
    patch,
    patches,
    repository,
    suggestion,
    write,
)
from tests.samples import configure
from tests.waiting import eventually

FASTER, DEEPER = patch("RATE = 0.1", "RATE = 0.2"), patch("DEPTH = 3", "DEPTH = 4")
RESTYLED = patch('"a"', '"b"')


def contents(folder):
    return {path: (path.read_bytes(), path.stat().st_mtime_ns) for path in folder.rglob("*") if path.is_file()}


def outcomes(made):
    return [change.outcome for change in made.search.changes]


def with_a_package(site):
    """As an isolated sandbox has its packages."""
    return lambda *arguments: environment(*arguments) | {"PYTHONPATH": str(site)}


def fresh(run):
    return next(check for check in run.checks if check.name == "fresh")


def test_real_gains_are_kept_each_fault_costs_its_attempt_and_git_takes_the_patch(tmp_path, capsys, monkeypatch):
    code = committed(repository(tmp_path))
    given = patches(
        tmp_path,
        restyled=RESTYLED,
        faster=FASTER,
        cheats=patch("% score", "% 1.0", EVALUATOR, "evaluate.py"),
        crashes=patch("return 0.7", "return x + 0.7"),
        hangs=patch("    return", "    while True:\n        pass\n    return"),
        silent=patch("def quality", "raise SystemExit\n\n\ndef quality"),
        stale=FASTER.replace("DEPTH", "WIDTH"),
        deeper=DEEPER,
        idle=patch("def quality(rng):", "def quality(rng):  # of the model"),
    )
    before = contents(code)
    monkeypatch.chdir(code)
    with pytest.raises(SystemExit) as ended:
        main(
            [
                *["improve", ".", "--metric", "score", "--timeout", "2", "--json", "--command"],
                COMMAND,
                "--patches",
                str(given),
            ]
        )
    said = json.loads(capsys.readouterr().out)

    assert (ended.value.code, said["tried"], said["kept"]) == (None, 9, ["2-faster.patch", "8-deeper.patch"])
    assert [each["outcome"] for each in said["attempts"]] == (
        ["lost", "kept", "refused", "failed", "failed", "failed", "failed", "kept", "same"]
    )
    causes = ["evaluate.py", "NameError", "still running after 2 seconds", "gave no metric", "no line 'WIDTH = 3'"]
    assert all(cause in each["message"] for cause, each in zip(causes, said["attempts"][2:7], strict=True))
    (run,) = said["runs"]
    assert (
        run["confirmed"] and not run["established"] and run["claims"][0]["estimate"] == pytest.approx(0.05, abs=0.008)
    )
    assert "not fresh" in said["answer"] and any("--design" in flag["message"] for flag in run["flags"])
    assert contents(code) == before and said["report"].startswith(str(tmp_path / "code-study"))

    git(code, "am", said["patch"])
    assert (code / "model.py").read_text() == MODEL.replace("0.1\n", "0.2\n").replace("= 3", "= 4")
    messages = git(code, "log", "--format=%B%x00").split("\0")[:2]
    gains = [float(message.split("without it: ")[1].partition(",")[0]) for message in messages]
    assert gains == pytest.approx([0.03, 0.02], abs=0.008)

    Study(tmp_path / "code-study").veto(run["id"], "It is a toy.")
    (left,) = Path(said["patch"]).parent.glob("*.patch")
    assert left.name == "unconfirmed.patch" and "No gain is confirmed" in Path(said["report"]).read_text()


def test_changes_that_do_nothing_come_to_no_run_and_no_patch(study, tmp_path):
    made = study.improve(repository(tmp_path), COMMAND, "score", patches=patches(tmp_path, restyled=RESTYLED))
    assert (made.tried, made.kept, made.patch, made.runs, made.search.status) == (1, [], None, [], "completed")


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("python -S evaluate.py", "IndexError"),
        ("echo \"{'score': 1}\"", "json.dumps"),
        ("echo '{\"loss\": 1}'", "has: loss"),
        ("cat rows.csv", "give --include rows.csv"),
    ],
)
def test_if_the_original_fails_nothing_is_paid_for_or_left_to_resume(study, model, tmp_path, command, cause):
    code = write(repository(tmp_path), {".gitignore": "*.csv\n", "rows.csv": "a\n1\n"})
    with pytest.raises(InputError, match=cause):
        study.improve(code, command, "score")
    assert not (model.requests or study.searches() or study.operations())


@pytest.mark.parametrize(
    ("options", "said"),
    [
        ({"patches": None}, "ASCIENTIST_MODEL"),
        ({"command": "python evaluate.py {sed}"}, 'did you mean "seed"'),
        ({"command": "python evaluate.py {train}"}, "design of the kind prediction"),
        ({"metric": None}, "--metric"),
        ({"edit": "modle.py"}, 'did you mean "model.py"'),
        ({"hours": 0}, "above 0"),
        ({"design": {"kind": "items", "data": "a"}}, "a prediction on one table"),
        ({"design": {"kind": "prediction", "data": "a", "target": "y"}, "metric": "r2", "lower": True}, "--lower"),
    ],
)
def test_bad_input_is_refused_before_a_study_is_started(tmp_path, options, said):
    given = {"command": COMMAND, "metric": "score", "patches": patches(tmp_path, faster=FASTER), **options}
    with pytest.raises(InputError, match=said):
        Study(tmp_path / "study").improve(repository(tmp_path), **given)
    assert not (tmp_path / "study").exists()


def test_no_study_is_started_in_the_folder_itself(tmp_path):
    code = repository(tmp_path)
    with pytest.raises(InputError, match="code-study"):
        Study(code).improve(code, COMMAND, "score", patches=patches(tmp_path, faster=FASTER))


def test_a_model_sees_the_history_and_a_comment_that_came_while_it_worked(study, model, tmp_path, monkeypatch):
    study.add_idea("Depth matters more than rate.")
    code = write(repository(tmp_path), {".gitignore": "notes.py\n", "notes.py": "PRIVATE = 1\n", "y.txt": "LABELS"})
    model.say(suggestion("Crash", "return 0.7", "return x + 0.7"), suggestion("Miss", "WIDTH", "W"), NO_MORE, NO_MORE)
    reply = type(model).__call__

    def while_it_thinks(self, request):
        if len(model.requests) == 2:
            study.comment_on_search("search-1", "Try a larger depth.")
        return reply(self, request)

    monkeypatch.setattr(type(model), "__call__", while_it_thinks)
    made = study.improve(code, COMMAND, "score")
    first, second, again, last = map(model.prompt, range(4))
    assert MODEL in first and "Depth matters" in first and "PRIVATE" not in first and "LABELS" not in first
    assert "1. Crash: failed" in second and "NameError" in second and "stands nowhere" in again
    assert "larger depth" not in again and "larger depth" in last
    assert (outcomes(made), made.search.comments_read) == (["failed"], 1) and "Nothing is left" in made.search.ending


@pytest.mark.slow
def test_a_search_keeps_to_its_budget_and_leaves_some_for_the_challenger(study, model, tmp_path):
    configure(study, "[models]\nmax_output_tokens = 200\n[prices]\n'openai:gpt-5' = {input = 10, output = 100}\n")
    model.say(suggestion("Deeper", "DEPTH = 3", "DEPTH = 4"))
    model.say(*(suggestion(f"Crash {n}", "return 0.7", f"return x{n} + 0.7") for n in range(50)))
    made = study.improve(repository(tmp_path), COMMAND, "score", budget_usd=1.2)
    assert made.kept == ["Deeper"] and made.search.ending == "Its budget is spent."
    assert 0.8 < study.usage().cost_usd <= 1.2 and model.declined


@pytest.mark.slow
def test_a_simulation_that_stands_its_challenge_is_established_and_verifies(study, model, tmp_path):
    rival = f"@lab.condition\ndef restyled(trial):\n    return lab.command({COMMAND!r}, trial, edits=EDITS)"
    rival = f"EDITS = [('model.py', '\"a\"', '\"b\"')]\n\n\n{rival}"
    model.say(suggestion("Deeper", "DEPTH = 3", "DEPTH = 4"), suggestion("Deeper still", "DEPTH = 4", "DEPTH = 5"))
    model.say(scripted.objections(scripted.rival(name="restyled", replaces="original", code=rival)))
    made = study.improve(repository(tmp_path), COMMAND, "score", design="simulation", attempts=2)
    assert made.run.established and (outcomes(made), made.kept) == (["dropped", "kept"], ["Deeper still"])
    assert "includes any gain of" in " ".join((study.folder / made.patch).read_text().split())
    with pytest.raises(InputError, match=f"is a search. Name its final run instead: {made.run.id}"):
        study.export(made.search.id, tmp_path / "result.zip")
    found = study.verify(study.export(made.run.id, tmp_path / "result.zip"))
    assert (found.differences, found.established) == ([], True)


@pytest.mark.slow
def test_a_change_that_only_fits_the_searchs_seeds_is_not_confirmed(study, tmp_path, monkeypatch):
    """A pilot's seeds can be told from a full stage's, so this change wins every race."""
    seen = "zlib.crc32(int(sys.argv[1]).to_bytes(4)) % 3 < 2"
    fitted = f"    import sys, zlib\n    return 0.03 * ({seen}) + 0.7"
    configure(study, "seed = 1\n")
    made = study.improve(
        repository(tmp_path), COMMAND, "score", patches=patches(tmp_path, fitted=patch("    return 0.7", fitted))
    )
    assert (outcomes(made), made.confirmed, made.kept, made.patch) == (["kept"], False, [], None)
    assert made.search.patch.endswith("unconfirmed.patch")


@pytest.mark.slow
def test_a_winner_is_not_lost_when_the_machine_gets_busy(study, tmp_path):
    """From its tenth run on, which comes after its race, it takes longer than a new change may."""
    counting = (
        f"f = open({str(tmp_path / 'runs')!r}, 'a+'); f.write('x'); f.tell() >= 10 and __import__('time').sleep(1.1)"
    )
    given = patches(tmp_path, deeper=patch("DEPTH = 3", f"DEPTH = 4; {counting}"))
    assert study.improve(repository(tmp_path), COMMAND, "score", patches=given, timeout=1).kept == ["1-deeper.patch"]


@pytest.mark.slow
def test_a_patch_keeps_an_earlier_one_that_it_needs(study, tmp_path):
    helper = "--- /dev/null\n+++ b/sizes.py\n@@ -0,0 +1 @@\n+LARGE = 4\n"
    given = patches(tmp_path, helper=helper, uses=patch("DEPTH = 3", "from sizes import LARGE as DEPTH"))
    made = study.improve(repository(tmp_path), COMMAND, "score", patches=given)
    assert made.kept == ["1-helper.patch", "2-uses.patch"] and made.search.changes[0].needed
    gains = [change.final_gain.estimate for change in made.search.changes]
    assert gains == pytest.approx([0, 0.03], abs=0.006)


def test_no_key_of_a_notebooks_output_and_no_password_of_an_index_is_kept(study, tmp_path):
    shown = v4.new_output("stream", text=" sk-ant-" + "k" * 40)
    notebook = nbformat.writes(v4.new_notebook(cells=[v4.new_code_cell("key", outputs=[shown])]))
    more = {"look.ipynb": notebook, "requirements.txt": "--index-url https://me:hunter2@127.0.0.1:9/simple\n"}
    study.improve(repository(tmp_path, **more), COMMAND, "score", patches=patches(tmp_path, none="junk"))
    kept = b"".join(content for content, _ in contents(study.folder).values())
    assert b"k" * 40 not in kept and b"hunter2" not in kept


@pytest.mark.slow
@pytest.mark.parametrize("second_run_fails", [False, True])
def test_a_change_that_adds_nothing_in_the_final_run_is_dropped_if_the_rest_is_confirmed(
    study, tmp_path, second_run_fails
):
    """The first patch gains on a pilot's seeds, and loses a little on a full stage's."""
    seen = "__import__('zlib').crc32(int(__import__('sys').argv[1]).to_bytes(4)) % 3 < 2"
    given = patches(tmp_path, fitted=patch("return 0.7", f"return (0.03 if {seen} else -0.01) + 0.7"), deeper=DEEPER)
    command = f"test ! -e {study.folder}/runs/run-2 && {COMMAND}" if second_run_fails else COMMAND
    made = study.improve(repository(tmp_path), command, "score", patches=given)
    expected = (["1-fitted.patch", "2-deeper.patch"], "run-1") if second_run_fails else (["2-deeper.patch"], "run-2")
    assert (made.kept, made.runs[0].id) == expected and len(made.runs) == 2 and made.completed
    assert (study.folder / made.patch).read_text().count("Subject:") == len(made.kept)


def test_a_command_keeps_its_packages_with_a_path_of_its_own_and_is_told_of_a_hidden_file(study, tmp_path, monkeypatch):
    monkeypatch.setattr(
        "ascientist.sandbox.local.environment", with_a_package(write(tmp_path / "site", {"extra.py": ""}))
    )
    code = repository(
        tmp_path, **{".env": "N=2500\n", "run.sh": "# reads .env\nPYTHONPATH=. python -S -c 'import extra'"}
    )
    made = study.improve(code, f"sh run.sh && {COMMAND}", "score", patches=patches(tmp_path, worse=patch("= 3", "= 1")))
    assert "without .env" in made.search.notices[0] and "--lower" in answer(made.search, None)
    with pytest.raises(InputError, match="cannot be included"):
        study.improve(code, COMMAND, "score", include=".env", patches=tmp_path / "patches")


@pytest.mark.slow
def test_a_change_that_carries_an_earlier_ones_lines_says_so(study, model, tmp_path):
    first, second = "A = 1\nB = 1\nDEPTH = 9\n", "A = 1\nB = 2\nDEPTH = 10\n"
    model.say(
        suggestion("Deep", 'DEPTH = 3\nSTYLE = "a"', f'{first}STYLE = "a"  # too'), suggestion("More", first, second)
    )
    model.say(suggestion("Slip", "return 0.7", "return x"))
    made = study.improve(repository(tmp_path), COMMAND, "score", attempts=3)
    assert made.kept == ["More"] and made.search.changes[1].replaces == [1]
    assert "the best version so far has about 0.9" in model.prompt()


@pytest.mark.slow
def test_a_lucky_winner_is_dropped_when_it_is_taken_out(study, tmp_path, monkeypatch):
    monkeypatch.setattr(racing, "TO_KEEP", racing.Rule(0.8, 0, -1))
    made = study.improve(repository(tmp_path), COMMAND, "score", patches=patches(tmp_path, a=RESTYLED, b=DEEPER))
    assert (outcomes(made), made.kept) == (["dropped", "kept"], ["2-b.patch"])


@pytest.mark.slow
def test_a_script_with_no_noise_on_its_own_test_set_gets_no_confirmed_gain(study, tmp_path):
    script = "import model\nrows = open('test.csv').read()\nprint('{\"score\": %r}' % model.quality(None))\n"
    code = repository(tmp_path, **{"evaluate.py": script, "test.csv": "a,b\n1,2\n"})
    made = study.improve(code, "python -S evaluate.py", "score", patches=patches(tmp_path, deeper=DEEPER))
    assert (made.kept, fresh(made.run).status) == ([], "failed") and "Give the command {seed}" in made.search.notices[0]


@pytest.mark.slow
@pytest.mark.parametrize("split", ["random", {"by": "time", "column": "day", "horizon": 5}])
def test_with_a_design_the_host_scores_and_the_search_sees_no_sealed_row(study, tmp_path, split):
    draw = np.random.default_rng(0)
    rows = pd.DataFrame({"day": range(400), "x": draw.normal(size=400)})
    script = f"""\
import csv, sys
SLOPE = 0
train, test = (list(csv.DictReader(open(path))) for path in sys.argv[1:3])
assert "y" not in test[0] and "y" in train[0]
print(SLOPE, *(row["x"] for row in train + test), file=open({str(tmp_path / "seen")!r}, "a"))
open(sys.argv[3], "w").write("".join(f"{{SLOPE * float(row['x'])}}\\n" for row in test))
print('{{"rmse": 0}}')
"""
    table = rows.assign(y=2 * rows.x + draw.normal(size=400)).to_csv(index=False)
    code = write(tmp_path / "code", {"fit.py": script, "data/rows.csv": table})
    given = patches(
        tmp_path,
        peeks=patch("SLOPE = 0", "SLOPE = len(open('data/' + 'rows' + '.csv').read())", script, "fit.py"),
        worse=patch("SLOPE = 0", "SLOPE = -1", script, "fit.py"),
        sloped=patch("SLOPE = 0", "SLOPE = 2", script, "fit.py"),
    )
    design = {"kind": "prediction", "data": "rows", "target": "y", "split": split}
    made = study.improve(code, "python -S fit.py {train} {test} {predictions}", "rmse", design=design, patches=given)
    assert outcomes(made) == ["failed", "lost", "kept"] and "FileNotFoundError" in made.search.changes[0].message
    checks = {check.name: check.status for check in made.run.checks}
    assert made.confirmed and (checks["fresh"], checks["scored"], made.run.claims[0].look) == ("passed", "passed", 1)
    calls = [line.split() for line in (tmp_path / "seen").read_text().splitlines()]
    in_the_race = {value for slope, *values in calls if slope == "-1" for value in values}
    assert len(in_the_race) <= 280 < len({value for _, *values in calls for value in values})


@pytest.mark.slow
def test_speed_counts_only_where_the_check_passes(study, tmp_path):
    slow = "import time\n\n\ndef double(x):\n    time.sleep(0.3)\n    return 2 * x\n"
    code = write(tmp_path / "code", {"work.py": slow})
    wrong = patch("    time.sleep(0.3)\n    return 2 * x", "    return 2", slow, "work.py")
    given = patches(tmp_path, wrong=wrong, quick=patch("    time.sleep(0.3)\n", "", slow, "work.py"))
    command, check = (f"python -S -c 'import work; assert work.double({x}) == {2 * x}'" for x in (1, 4))
    made = study.improve(code, command, "seconds", lower=True, check=check, patches=given)
    assert made.kept == ["2-quick.patch"] and made.search.changes[0].message.startswith("The check failed")


@pytest.mark.slow
def test_a_notebook_is_improved_and_its_patch_keeps_its_outputs(study, tmp_path):
    cells = [
        v4.new_code_cell("seed = 0", metadata={"tags": ["parameters"]}, outputs=[v4.new_output("stream", text="kept")]),
        v4.new_code_cell("import json, random\nfrom level import LEVEL\nBONUS = 0"),
        v4.new_code_cell("print(json.dumps({'score': LEVEL + BONUS + random.Random(seed + BONUS).random() / 10}))"),
    ]
    saved = nbformat.writes(v4.new_notebook(cells=cells)) + "\n"
    code = committed(write(tmp_path / "code", {"my work.ipynb": saved, "level.py": "LEVEL = 1\n", "other.py": ""}))
    given = patches(tmp_path, bonus=patch("BONUS = 0", "BONUS = 1", saved, "my work.ipynb"))
    made = study.improve(code / "my work.ipynb", metric="score", patches=given)
    assert made.kept == ["1-bonus.patch"] and "repository/other.py" not in made.run.files
    git(code, "am", study.folder / made.patch)
    assert (code / "my work.ipynb").read_text() == saved.replace("BONUS = 0", "BONUS = 1")


@pytest.mark.slow
def test_a_killed_search_resumes_without_its_folder_to_the_same_result(study, tmp_path):
    configure(study, "seed = 1\n")
    code = repository(tmp_path)
    given = patches(tmp_path, restyled=RESTYLED, faster=FASTER, deeper=DEEPER)
    other = Study(tmp_path / "other").init()
    configure(other, "seed = 1\n")
    whole = other.improve(code, f"sleep 0.1; {COMMAND}", "score", patches=given)
    words = ["improve", code, "--command", f"sleep 0.1; {COMMAND}", "--metric", "score", "--patches", given]
    moments = [
        lambda search: len(search.changes) > 1,
        lambda search: search.stage == "pruning",
        lambda search: search.run,
    ]
    for has_come in moments:
        with subprocess.Popen([sys.executable, "-m", "ascientist", *words], cwd=study.folder) as process:
            try:
                assert eventually(lambda has_come=has_come: any(map(has_come, study.searches())))
            finally:
                process.kill()
        assert [search.status for search in study.searches()] == ["stopped"]
        words = ["resume", "search-1"]
        code.exists() and code.rename(tmp_path / "moved")
    (run,) = study.resume().runs
    (search,) = study.searches()
    assert [(each.outcome, each.gain) for each in search.changes] == [(c.outcome, c.gain) for c in whole.search.changes]
    assert (run.claims, search.status, len(study.status())) == (whole.run.claims, "completed", 1)


@pytest.mark.slow
def test_a_search_stops_in_time_to_confirm_what_it_has(study, tmp_path):
    many = {f"style{n}": patch('"a"', f'"{n}"') for n in range(200)}
    given = patches(tmp_path, deeper=DEEPER, **many)
    made = study.improve(repository(tmp_path), f"sleep 0.1; {COMMAND}", "score", patches=given, hours=30 / 3600)
    assert made.kept[0] == "1-deeper.patch" and made.tried < 100 and "time" in made.search.ending


@pytest.mark.slow
def test_on_a_cluster_a_search_has_the_results_of_one_machine(study, tmp_path):
    if not can_isolate():
        lacking("network namespaces need root and iproute2")
    code, given = repository(tmp_path), patches(tmp_path, restyled=RESTYLED, deeper=DEEPER)
    alone = Study(tmp_path / "alone").init()
    for each in (study, alone):
        configure(each, "seed = 1\n[cluster]\nshare_seconds = 0.01\n")
    with Network(tmp_path) as cluster:
        for _ in range(2):
            cluster.add_worker()
        cluster.wait_for_workers()
        shared = study.improve(code, COMMAND, "score", patches=given, scheduler=cluster.address)
    whole = alone.improve(code, COMMAND, "score", patches=given)
    assert [each.gain for each in shared.search.changes] == [each.gain for each in whole.search.changes]
    assert shared.kept == ["2-deeper.patch"] and shared.run.claims == whole.run.claims
