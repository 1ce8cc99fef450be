"""Tables of trials in the layouts that people and trackers write. The trackers' headers are those of real exports."""

import json

import pandas as pd
import pytest

from ascientist import InputError, analyse
from ascientist.cli import main

TRIALS = [("old", 1, 0.5), ("new", 1, 1.75), ("old", 2, 0.25), ("new", 2, 1.25), ("old", 3, 0.5), ("new", 3, 1.25)]


def plan(metric="score", old="old", new="new"):
    claim = {"test": "difference", "metric": metric, "treatment": new, "baseline": old, "min_effect": 0.1}
    return {"conditions": {old: "a", new: "b"}, "metrics": {metric: {"better": "higher"}}, "claims": [claim]}


def table(header, row, trials=TRIALS):
    rows = [row.format(c=condition, s=seed, v=value, n=n) for n, (condition, seed, value) in enumerate(trials)]
    return "\n".join([header, *rows, ""])


def with_seeds(*seeds):
    return table("condition,seed,score", "{c},{s},{v}", [(c, seeds[s - 1], v) for c, s, v in TRIALS])


LONG = with_seeds(1, 2, 3)
WANDB = table("Name,State,Runtime,model,seed,eval/score", "run-{n},finished,12,{c},{s},{v}")


@pytest.fixture
def analysed(tmp_path):
    """Gives the gain, the number of trials and the notices."""

    def analysed(text, name="trials.csv", plan=plan(), **options):  # noqa: B008
        if text is not None:
            (tmp_path / name).write_text(text)
        found = analyse(plan, tmp_path / name, **options)
        return round(found.claims[0].estimate, 9), found.claims[0].trials, " ".join(found.notices)

    return analysed


@pytest.mark.parametrize(
    ("text", "notice"),
    [
        ("seed,old,new,third\n1,0.5,1.75,9\n2,0.25,1.25,9\n3,0.5,1.25,9\nMean,0.42,1.42,9\n", '"third"'),
        ("old;new\n0,5;1,75\n0,25;1,25\n0,5;1,25\n", "each row was taken for one trial"),
        ("seed,old - score,score_new,old_loss\n1,0.5,1.75,0\n2,0.25,1.25,0\n3,0.5,1.25,0\n", '"old_loss"'),
        ("Scores\nmethod,seed 1,seed 2,seed 3,mean\nold,0.5,0.25,0.5,0.4\nnew,1.75,1.25,1.25,1.4\n", '"mean"'),
        (table("condition,seed,metric,value", "{c},{s},score,{v}\n{c},{s},loss,7"), "lines 3, 5, 7, 9, 11, 13"),
        (WANDB, 'The column "eval/score" was taken for score'),
        (
            table(",summary,config,name", "{n},\"{{'score': {v}, 'x': nan}}\",\"{{'arm': '{c}', 'seed': {s}}}\",r"),
            "arm",
        ),
        (table("run_id,status,metrics.score,params.seed,params.condition", "a{n},FINISHED,{v},{s},{c}"), ""),
        (table(",number,value,params_condition,params_seed,state", "{n},{n},{v},{c},{s},COMPLETE"), '"value"'),
        (table("number,values_score,user_attrs_condition,user_attrs_seed", "{n},{v},{c},{s}"), ""),
        (LONG + "svm,1,\nsvm,2,0.3\n", '"svm" (lines 8-9)'),
        (WANDB + "run-9,crashed,2,new,2,0.1\n", "line 8: runs that did not finish, and were run again"),
    ],
)
def test_each_layout_gives_the_gain_of_the_long_table(analysed, text, notice):
    gain, trials, notices = analysed(text)
    assert (gain, trials) == (1, 3) and notice in notices


def test_each_format_gives_that_gain(analysed, tmp_path):
    frame = pd.DataFrame(TRIALS, columns=["condition", "seed", "score"])
    with pd.ExcelWriter(tmp_path / "a.xlsx") as writer:
        pd.DataFrame({"setting": ["epochs", "rate"], "value": [3, 0.1]}).to_excel(writer, sheet_name="Settings")
        frame.to_excel(writer, sheet_name="Trials", startrow=2)
    frame.to_parquet(tmp_path / "a.parquet")
    frame.to_stata(tmp_path / "a.dta")
    frame.to_json(tmp_path / "a.jsonl", orient="records", lines=True)
    assert {analysed(None, path.name)[:2] for path in tmp_path.iterdir()} == {(1, 3)}


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("Step,old - score,new - score\n1,0.5,1\n2,0.6,2\n", "--seed"),
        ("seed,old,new\nP1,0.5,1\nP2,0.6,2\nP3,,\n", "line 4 has no value"),
        ("seed,old,new\n1,0.5,1\n2,0.6,\n", "line 3 has no value"),
        (table("a,b,seed,score", "{c},{c},{s},{v}").replace("old,old,1", "new,old,1"), "Choose one with --condition"),
        (table("model,seed,score", "x{c},{s},{v}"), "Name the column with --condition"),
        (table("condition,seed,train/score,test/score", "{c},{s},1,{v}"), '"train/score", "test/score"'),
        (WANDB.replace("run-3,finished", "run-3,killed"), 'line 5 is a run in the state "killed"'),
        (LONG.replace("old,2", ",2").replace("new,2", ",2"), "line 4 has no condition"),
        (with_seeds(1, 2, "NA"), "line 6 has no seed"),
        (with_seeds("BP", "Shell", "Total"), "--skip 6,7 if it is a summary, or --skip 0"),
        ("condition;seed;score\nold;0;1,200\nnew;0;900\nold;1;1,210\nnew;1;907\n", 'line 2: "1,200".*--decimal'),
    ],
)
def test_what_may_be_meant_in_two_ways_is_refused_with_the_option(analysed, text, words):
    with pytest.raises(InputError, match=words):
        analysed(text)


@pytest.mark.parametrize("seeds", [("CA", "SD", "TX"), ("CA", "NA", "SD"), ("Ann", "Min", "Max"), ("BP", "Total", "X")])
def test_a_seed_may_be_called_as_a_statistic_or_a_gap_is(analysed, seeds):
    assert analysed(with_seeds(*seeds))[:2] == (1, 3)


def test_among_names_a_summary_is_known_by_its_numbers(analysed):
    summed = with_seeds("CA", "SD", "TX") + "old,Mean,0.42\nnew,Mean,1.42\n"
    gain, trials, notices = analysed(summed)
    assert (gain, trials) == (1, 3) and "Left out lines 8-9" in notices
    assert analysed(with_seeds("CA", "NY", "TX") + "old,SD,0.144\nnew,SD,0.289\n")[:2] == (1, 3)
    assert analysed(with_seeds("BP", "Shell", "Total"), skip=[0])[:2] == (1, 3)


@pytest.mark.parametrize("label", ["All", "Overall", "平均值", "Mean (n=3)"])
def test_a_summary_is_known_by_its_numbers_in_any_language(analysed, label):
    gain, trials, notices = analysed(with_seeds("a", "b", "c") + f"old,{label},0.417\nnew,{label},1.417\n")
    assert (gain, trials) == (1, 3) and "Left out lines 8-9" in notices


@pytest.mark.parametrize("seeds", [[1, 2, 3], ["a", "b", "c"]])
def test_the_rows_of_describe_are_no_trials(analysed, seeds):
    wide = pd.DataFrame({"old": [0.5, 0.25, 0.5], "new": [1.75, 1.25, 1.25]}, index=seeds)
    assert analysed(pd.concat([wide, wide.describe()]).to_csv())[:2] == (1, 3)


def test_skipping_one_row_does_not_make_a_trial_of_a_summary(analysed):
    text = with_seeds("a", "b", "c") + "old,junk,0\nold,Mean,0.417\nnew,Mean,1.417\n"
    assert analysed(text, skip=[8])[:2] == (1, 3)
    assert analysed(text, skip=[0, 8])[1] == 4


def test_a_trial_with_a_name_stays_beside_a_summary(analysed):
    assert analysed(with_seeds(1, 2, "2b") + "old,Mean,0.417\nnew,Mean,1.417\n")[:2] == (1, 3)


def test_a_row_of_means_is_found_in_a_table_with_no_seeds(analysed):
    rows = "old,new\n0.5,1.75\n0.25,1.25\n0.5,1.25\n"
    assert analysed(rows + "0.416667,1.416667\n")[:2] == (1, 3)
    assert "(line 5) counts as a trial, though it may be a summary" in analysed(rows + "0.417,1.417\n")[2]


def test_records_that_are_skipped_are_listed(analysed):
    rows = [{"seed": seed, "old": 0, "new": gain} for seed, gain in enumerate([1, 9, 2])]
    text = "".join(f"{json.dumps(row)}\n" for row in rows)
    assert "Left out line 2: as --skip says" in analysed(text, "a.jsonl", skip=[2])[2]
    found = analyse(plan(), rows, skip=[2])
    assert found.claims[0].estimate == 1.5 and "Left out row 2" in found.notices[0]
    with pytest.raises(InputError, match="no row 9"):
        analyse(plan(), rows, skip=[9])


def test_shares_where_the_range_is_of_percentages_are_named(analysed):
    in_percent = plan() | {"metrics": {"score": {"better": "higher", "range": [0, 100]}}}
    assert "stores 87% as 0.87" in analysed(LONG.replace(",1.", ",0."), plan=in_percent)[2]
    assert analysed(LONG, plan=in_percent)[2] == ""


@pytest.mark.parametrize(
    ("old", "new"),
    [("llama-3.1-8b", "openai/gpt-4o"), ("3.9", "3.10"), ("None", "null"), ("no", "基线 + 1"), ("0", "1e-3")],
)
def test_conditions_may_have_any_name(analysed, tmp_path, old, new):
    claim = f"{{test: difference, metric: 'acc,none', treatment: {new}, baseline: {old}, min_effect: 0.1}}"
    text = f"conditions:\n  {old}: a\n  {new}: b\nmetrics:\n  acc,none: {{better: higher}}\nclaims:\n  - {claim}\n"
    (tmp_path / "plan.yaml").write_text(text)
    rows = LONG.replace("score", '"acc,none"').replace("old", old).replace("new", new.replace("1e-3", "0.001"))
    assert analysed(rows, plan=tmp_path / "plan.yaml")[:2] == (1, 3)


def test_the_command_takes_the_columns_names_and_gives_its_notices(tmp_path, capsys, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "plan.yaml").write_text(json.dumps(plan()))
    (tmp_path / "a.csv").write_text(table("arm,fold,seed,score", "{c},{s},42,{v}") + "svm,1,42,0\nold,4,42,9\n")
    with pytest.raises(SystemExit):
        main(["analyse", "plan.yaml", "a.csv", "--condition", "arm", "--seed", "fold", "--skip", "9", "--json"])
    printed = capsys.readouterr()
    shown = json.loads(printed.out)
    assert shown["claims"][0]["estimate"] == 1 and shown["notices"] == printed.err.splitlines()
    assert "line 9: as --skip says" in printed.err and '"svm" (line 8)' in printed.err


def write_samples(folder, model, task, scores, doc_hash="h"):
    (folder / model).mkdir(parents=True, exist_ok=True)
    samples = [
        {"doc_id": n, "filter": name, "metrics": ["exact_match"], "doc_hash": f"{doc_hash}{n}", "exact_match": score}
        for name in ("strict", "loose")
        for n, score in enumerate(scores if name == "strict" else [1.0] * len(scores))
    ]
    path = folder / model / f"samples_{task}_2025-01-02T03-04-05.678901.jsonl"
    path.write_text("".join(f"{json.dumps(sample)}\n" for sample in samples))


def test_each_question_in_lm_evals_samples_is_a_trial(analysed, tmp_path):
    for task, old, new in (("sums", [0.0, 0.0, 1.0], [1.0, 0.0, 1.0]), ("sums_hard", [0.0], [1.0])):
        write_samples(tmp_path / "out", "org__old", task, old)
        write_samples(tmp_path / "out", "org__new", task, new)
    assert analysed(None, "out", plan("exact_match,strict", "org/old", "org/new"))[:2] == (0.5, 4)
    assert analysed(None, "out", plan("sums/exact_match,strict"))[1] == 3
    with pytest.raises(InputError, match='"exact_match,strict", "exact_match,loose"'):
        analysed(None, "out", plan("exact_match"))
    write_samples(tmp_path / "out", "org__old", "sums_hard", [0.0], doc_hash="other")
    with pytest.raises(InputError, match='"sums_hard 0" is another question'):
        analysed(None, "out", plan("exact_match,strict"))


def test_without_samples_each_run_of_lm_eval_is_a_trial(analysed, tmp_path):
    for condition, seed, value in TRIALS:
        log = {"results": {"arc": {"acc,none": value, "acc_stderr,none": 0.1}}, "config": {"fewshot_seed": seed}}
        (tmp_path / "out" / condition).mkdir(parents=True, exist_ok=True)
        (tmp_path / "out" / condition / f"results_2025-01-0{seed}T03-04-05.678901.json").write_text(json.dumps(log))
    assert analysed(None, "out", plan("acc"))[:2] == (1, 3)
