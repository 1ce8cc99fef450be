"""What owning the data costs, and whether sealing keeps the best of many pilots honest.

python -m benchmarks.owned_data cost|million|selection
"""

import argparse
import base64
import resource
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import stats
from sklearn.datasets import make_classification
from sklearn.metrics import accuracy_score

from ascientist import Study
from ascientist.evidence.claims import judge_claims
from ascientist.lab.designs import frames
from ascientist.lab.seeds import seeds
from ascientist.records.runs.draw import Draw
from ascientist.records.runs.finding import Closing
from ascientist.store.results import read_results
from tests.designs.cases import ACCURACY, add_table, holder, parsed, plan_text
from tests.samples import add_experiment, configure

DESIGN = "kind: prediction, data: rows, target: label"
FITTING = """\
from sklearn.ensemble import ExtraTreesClassifier, RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import GaussianNB
from ascientist import lab

def fitted(model, trial):
    return model.fit(trial.train.drop(columns="label"), trial.train["label"]).predict(trial.test)

@lab.condition
def plain(trial):
    return fitted({plain}, trial)

@lab.condition
def clever(trial):
    return fitted({clever}, trial)
"""


def table_of(rows):
    features, labels = make_classification(rows, 20, n_informative=8, random_state=0)
    return pd.DataFrame(features.round(4)).add_prefix("x").assign(label=labels)


def timed_run(table, trials, **models):
    """The full stage of a run whose pilot has passed, and the seconds of the whole command, with its report."""
    with tempfile.TemporaryDirectory() as folder:
        study = Study(Path(folder, "study")).init()
        configure(study, "[sandbox]\ncores = 1\n")
        add_table(study, "rows", table)
        experiment = add_experiment(study, [FITTING.format(**models)], plan_text(DESIGN, ACCURACY, trials))
        study.run(experiment)
        started = time.perf_counter()
        (run,) = study.run(experiment, stage="full").runs
        assert run.status == "completed", run.reason
        return run, time.perf_counter() - started


def plain_seconds(table, trials, **models):
    """The same fits on the same rows, in this process."""
    from sklearn import ensemble, linear_model, naive_bayes

    names = {**vars(ensemble), **vars(linear_model), **vars(naive_bayes)}
    divided = holder(plan_text(DESIGN, ACCURACY), "full", table).tables[0]
    train, test = table.iloc[divided.open], table.iloc[divided.sealed]
    started = time.perf_counter()
    for seed in seeds(1, "full", trials):
        for source in models.values():
            model = eval(source.replace("trial.seed", str(seed)), names)
            model.fit(train.drop(columns="label"), train["label"])
            accuracy_score(test["label"], model.predict(test.drop(columns="label")))
    return time.perf_counter() - started


def compare(table, trials, **models):
    run, owned = timed_run(table, trials, **models)
    plain = plain_seconds(table, trials, **models)
    stage = run.attempts[-1].seconds
    print(
        f"{len(table):,} rows, {trials} trials of {plain / trials:.2f} s, in {run.sandbox}: plain {plain:.1f} s; "
        f"the stage {stage:.1f} s ({stage / plain:.2f} times); the command {owned:.1f} s ({owned / plain:.2f} times)"
    )


def cost():
    for trials in (10, 30, 100):
        compare(
            table_of(3500),
            trials,
            plain="RandomForestClassifier(random_state=trial.seed)",
            clever="ExtraTreesClassifier(random_state=trial.seed)",
        )


def million():
    compare(table_of(1_000_000), 10, plain="GaussianNB()", clever="LogisticRegression()")
    print(f"The host's peak memory: {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024:,} MB")


def judged(text, stage, table, seed, look=1):
    """Plays the kernel to a real holder. Each condition is a rule that reads one column."""
    held = holder(text, stage, table, seed)

    def rows(*which):
        return frames.unpack(base64.b64decode(held.answer({"holder": "rows", "which": which, "from": 0})["piece"]))

    given = rows("sealed" if stage == "full" else "open", 0)
    for index in range(held.trials):
        test = given if stage == "full" else given[rows("tested", 0, index)["tested"]]
        for name in ("plain", "clever"):
            values = base64.b64encode(test[name].to_numpy(np.int16).tobytes()).decode()
            place = {"condition": name, "setting": 0, "off": None, "index": index, "metrics": {}}
            held.answer({"holder": "take", "parts": [{**place, "prediction": {"values": values}}]})
    finished = held.answer({"holder": "finish"})
    closing = Closing(
        stage=stage, files=finished["files"], held=finished["held"], mechanism_calls={}, resampled={}, versions={}
    )
    plan = parsed(text)
    return judge_claims(plan, read_results(closing, held.files, plan, stage, Draw(seed, look=look)))[0]


def selection(campaigns=1000, rows=300, ideas=12):
    """Twelve rules that are each right on 70% of the population, as the baseline is."""
    rng = np.random.default_rng(0)
    text = plan_text(DESIGN, ACCURACY, full=1).replace("trials: 5", "trials: 10")
    sealed = reused = every = 0
    for _ in range(campaigns):
        labels = rng.integers(2, size=rows)
        baseline, *rules = (np.where(rng.random(rows) < 0.7, labels, 1 - labels) for _ in range(ideas + 1))
        tables = [pd.DataFrame({"plain": baseline, "clever": rule, "label": labels}) for rule in rules]
        pilots = [judged(text, "pilot", table, seed).estimate for seed, table in enumerate(tables)]
        ranked = [tables[place] for place in np.argsort(pilots)[::-1]]
        verdicts = [judged(text, "full", table, 99, look).verdict for look, table in enumerate(ranked, 1)]
        sealed += verdicts[0] == "support"
        every += "support" in verdicts
        gains = (ranked[0]["clever"] == labels).astype(float) - (baseline == labels)
        reused += stats.ttest_1samp(gains, 0, alternative="greater").pvalue < 0.025
    print(f"Of {campaigns:,} campaigns with {ideas} null ideas on {rows} rows, a claim is supported in:")
    print(f"  {sealed / campaigns:.1%} where the best pilot is tested on the sealed rows")
    print(f"  {every / campaigns:.1%} where all {ideas} are, each as a further look")
    print(f"  {reused / campaigns:.1%} where the best is put to a paired t-test on all rows")


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("what", choices=["cost", "million", "selection"])
    globals()[parser.parse_args().what]()
