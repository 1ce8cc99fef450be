"""What the trial viewer puts on its page."""

import base64
import io
import json

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure

from ascientist import InputError, ui
from ascientist.lab.protocol import logs_file
from tests.designs.cases import ITEMS, add_table, plan_text, questions
from tests.samples import add_experiment
from tests.stored import stored_study
from tests.ui.test_views import MARKUP, ask


@pytest.fixture(autouse=True)
def _close_views():
    yield
    ui.TrialViewer.close_all()


def browse(viewer, **choices):
    assert "error" not in ask(viewer, "browse_trials", **choices)
    return viewer._trials


def with_logs(study, lines):
    """Gives run-1's result a file of logs, as a sandbox might have written it."""
    store = study._workspace().store
    run = store.runs.get("run-1")
    content = b"".join(line if isinstance(line, bytes) else json.dumps(line).encode() + b"\n" for line in lines)
    run.results[-1].evidence[logs_file("full")] = store.evidence.keep(content)
    store.runs.save(run)


def png():
    content = io.BytesIO()
    Figure(figsize=(1, 1)).savefig(content, format="png")
    return base64.b64encode(content.getvalue()).decode()


def test_the_list_is_filtered_and_sorted_by_the_gap_with_lower_being_better(tmp_path):
    study = stored_study(tmp_path, 7)
    errors = study.trials("run-1").pivot(index="seed", columns="condition", values="error")
    gaps = errors["mean"] - errors["median"]
    viewer, seen = study.view("exp-1"), []
    viewer.observe(lambda change: seen.append(change.new), "current")
    page = browse(viewer, sort="gap")
    assert page["counts"] == {"all": 10, "disagree": 10, "wins": (gaps > 0).sum(), "losses": (gaps < 0).sum()}
    for position in range(1, 12):
        browse(viewer, position=position)
    assert seen[-10:] == gaps.abs().sort_values(ascending=False).index.tolist()
    browse(viewer, sort="worst")
    assert viewer.current == errors["median"].idxmax()


def test_the_treatments_losses_are_listed_alone(tmp_path):
    study = stored_study(tmp_path, 6)
    scores = study.trials("run-2", stage="pilot").pivot(index="seed", columns="condition", values="mae")
    lost, viewer = scores.index[scores["clever"] > scores["plain"]], study.view("run-2", stage="pilot")
    assert [line["gap"]["tone"] for line in browse(viewer, show="losses")["lines"]] == ["bad"] * len(lost)
    assert viewer.current in lost and len(lost) < len(scores)


def test_current_takes_a_seed_of_the_frame_and_lifts_a_filter_that_hides_it(tmp_path):
    study = stored_study(tmp_path)
    viewer, row = study.view("run-1"), study.trials("run-1").iloc[-1]
    assert browse(viewer, search="nothing of the kind")["subject"] is None is viewer.current
    viewer.current = row["seed"]
    page = viewer._trials
    assert (page["position"], page["selection"]["search"]) == (29, "")
    assert float(page["subject"]["arms"][1]["scores"][0]["text"]) == pytest.approx(row["score"], rel=1e-5)
    with pytest.raises(InputError, match="The full stage of run-1 has no seed 5"):
        viewer.current = 5
    assert [arm["name"] for arm in page["subject"]["arms"]] == ["plain", "boosted"]
    assert browse(viewer, knockouts=True)["subject"]["arms"][2]["name"] == "boosted without boost"


def test_an_item_has_its_question_its_answer_and_each_prediction(tmp_path):
    study = stored_study(tmp_path, 6)
    viewer = study.view("run-3")
    scores = study.trials("run-3").pivot(index="item", columns="condition", values="accuracy")
    page = browse(viewer, show="disagree")
    assert {line["title"] for line in page["lines"]} == set(scores.index[scores["plain"] != scores["clever"]]) != set()
    row = pd.read_csv(study.folder / "datasets/questions.csv").set_index("name").loc[viewer.current]
    subject = page["subject"]
    assert {"name": "number", "text": str(row["number"])} in subject["fields"]
    assert subject["expected"] == str(row["answer"])
    for arm in subject["arms"]:
        assert (arm["prediction"] == subject["expected"]) == arm["scores"][0]["right"]


def test_a_pilots_viewer_has_no_sealed_item_or_row(tmp_path):
    study = stored_study(tmp_path, 6)
    viewer, sealed = study.view("run-3", stage="pilot"), set(study.trials("run-3")["item"])
    assert {line["title"] for line in browse(viewer, search="q")["lines"]}.isdisjoint(sealed)
    with pytest.raises(InputError, match="The pilot of run-3 has no item"):
        viewer.current = min(sealed)
    with pytest.raises(InputError, match="its pilot alone"):
        study.view("run-5", stage="full")

    def tested(stage):
        viewer = study.view("run-1", stage=stage)
        pages = (browse(viewer, first_row=first) for first in (0, 25))
        return {row["row"] for page in pages for row in page["subject"]["test_rows"]["rows"]}

    assert len(tested("full")) == 30 and tested("pilot") and tested("pilot").isdisjoint(tested("full"))


@pytest.mark.parametrize(("run", "name"), [("run-1", "visits"), ("run-3", "questions")])
def test_a_table_that_was_edited_is_not_shown_since_its_rows_may_be_others(tmp_path, run, name):
    study = stored_study(tmp_path, 6)
    path = study.folder / f"datasets/{name}.csv"
    pd.read_csv(path)[::-1].to_csv(path, index=False)
    page = json.dumps(study.view(run, stage="pilot")._trials)
    assert "was changed or removed" in page and "pulse" not in page and '"number"' not in page


@pytest.mark.parametrize(("run", "stage"), [("run-1", "pilot"), ("run-1", "full"), ("run-2", "full")])
def test_a_trials_test_rows_have_the_tables_truth_and_give_its_score(tmp_path, run, stage):
    study = stored_study(tmp_path, 6)
    viewer, last = study.view(run, stage=stage), study.trials(run, stage=stage).iloc[-1]
    viewer.current = last["seed"]
    rows = []
    while len(rows) < (tested := browse(viewer, first_row=len(rows))["subject"]["test_rows"])["total"]:
        rows += tested["rows"]
    table = pd.read_csv(study.folder / f"datasets/{'visits' if run == 'run-1' else 'weather'}.csv")
    truth = table[tested["target"]].iloc[[row["row"] - 1 for row in rows]]
    clever = [row["predictions"][1]["text"] for row in rows]
    assert [row["truth"] for row in rows] == list(map(str, truth))
    if tested["of_classes"]:
        assert np.mean(truth == clever) == pytest.approx(last["accuracy"])
    else:
        assert np.abs(truth - np.array(clever, float)).mean() == pytest.approx(last["mae"], rel=1e-4)
    differing = browse(viewer, differing_rows=True, first_row=0)["subject"]["test_rows"]
    wanted = {row["row"] for row in rows if len({each["text"] for each in row["predictions"]}) > 1}
    assert {row["row"] for row in differing["rows"]} == wanted != set()


def test_observations_are_rows_that_can_be_searched(tmp_path):
    study = stored_study(tmp_path, 6)
    viewer, frame = study.view("run-4"), study.trials("run-4")
    assert browse(viewer, search="ILL")["count"] == (frame["diagnosis"] == "ill").sum()
    assert frame["diagnosis"][viewer.current] == "ill"


def test_the_calls_of_an_earlier_run_go_to_the_condition_that_sent_them_first(tmp_path):
    viewer = stored_study(tmp_path, 3).view("run-1")
    plain, hinted = viewer._trials["subject"]["arms"]
    assert [call["messages"][0]["text"] for call in plain["calls"]] == ["What is 774215?"]
    assert [call["reply"] for call in hinted["calls"]] == ["1.059"]
    assert "sent each model call first" in viewer._trials["subject"]["notes"][0]
    assert browse(viewer, search="774215 think")["count"] == 1


def test_logs_and_figures_are_checked_and_stay_text(tmp_path):
    study = stored_study(tmp_path)
    first, second = map(int, study.trials("run-1")["seed"].unique()[:2])
    huge = bytearray(base64.b64decode(png()))
    huge[16:24] = b"\x7f" * 8
    odd = ['"><script>', base64.b64encode(b"<svg onload=x>" * 9).decode(), base64.b64encode(huge).decode(), 7]
    with_logs(
        study,
        [
            f"{first} is no JSON\n[{first}]\n".encode(),
            {"condition": ["plain"], "seed": first, "setting": 0, "log": "of nobody"},
            {"condition": "plain", "seed": first, "setting": 0, "log": f"\x1b[31m{MARKUP}", "figures": [*odd, png()]},
            {"condition": "plain", "seed": first, "setting": 1, "log": "of another setting"},
            {"condition": "boosted", "seed": first, "setting": 0, "log": 5, "figures": "none"},
            {"condition": "boosted", "seed": second, "setting": 0, "log": f"Diverged \ud83d after {first}"},
            {"left_out": 3},
        ],
    )
    viewer = study.view("run-1")
    subject = viewer._trials["subject"]
    assert [(arm["log"], arm["figures"]) for arm in subject["arms"]] == [(MARKUP, [png()]), ("", [])]
    assert "figures are left out" in subject["notes"][0] and "3 were dropped" in subject["notes"][1]
    html = viewer._static()
    assert "&lt;img src=x" in html and html.count("<img") == 1
    assert browse(viewer, search="diverged")["count"] == 1 and viewer.current == second


def test_the_runs_view_opens_the_pilots_trials_until_it_turns_to_another_run(tmp_path):
    runs = ui.RunMonitor(stored_study(tmp_path), current="run-2")
    assert runs._page["run"]["approval"] and runs._page["run"]["to_view"] == "View the pilot's trials"
    ask(runs, "open_trials", id="run-2")
    assert (runs._trials["stage"], browse(runs, position=3)["subject"]["title"]) == ("pilot", "Trial 4")
    runs.current = "run-1"
    assert runs._trials == {} and "no longer open" in ask(runs, "browse_trials", position=1)["error"]


ASKING = (
    "from ascientist import lab",
    """def solve(trial, manner):
    reply = trial.ask(f"{manner} {trial.item['number']} in {trial.setting['tone']}")
    print("Trial", trial.seed, "got", reply)
    is_odd_one = manner == "Think" and trial.setting["tone"] == "verse" and trial.index == 3
    return {"prediction": -1 if is_odd_one else 2 * trial.item["number"]}
""",
    "@lab.condition\ndef plain(trial):\n    return solve(trial, 'Say')",
    "@lab.condition\ndef clever(trial):\n    return solve(trial, 'Think')",
)


def test_a_disagreement_in_one_setting_and_repeat_is_found_and_shown_with_its_calls(study, server):
    server.reply = lambda request: request["messages"][-1]["content"].upper()
    add_table(study, "questions", questions(12))
    more = "over: {tone: [prose, verse]}\nuses_model: [plain, clever]\n"
    plan = plan_text(f"{ITEMS}, repeats: 2", "accuracy: {score: accuracy}", more=more)
    (run,) = study.run(add_experiment(study, ASKING, plan)).runs
    assert run.status == "completed", run.reason
    (wrong,) = study.trials(run.id).query("accuracy == 0").itertuples()
    viewer = study.view(run.id)
    page = browse(viewer, show="disagree")
    assert (page["total"], page["count"], viewer.current) == (5, 1, wrong.item)
    turns = page["subject"]["turns"]["rows"]
    assert [(turn["title"], turn["scores"]) for turn in turns if turn["chosen"]] == [
        ("tone = verse, repeat 2", ["1", "0"])
    ]
    clever, reply = page["subject"]["arms"][1], f"THINK {wrong.item[1:]} IN VERSE"
    assert clever["prediction"] == "-1" and [call["reply"] for call in clever["calls"]] == [reply]
    assert clever["log"] == f"Trial {wrong.seed} got {reply}\n"
    assert browse(viewer, turn=[0, 0])["subject"]["arms"][1]["prediction"] != "-1"
    assert browse(viewer, setting=0)["count"] == 0
