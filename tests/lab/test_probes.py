"""The probes leave no trace on the rows, the data or a bill. They say when they could not run, and count the work."""

import itertools

import numpy as np
import pandas as pd
import pytest
from sklearn.ensemble import BaggingClassifier
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from ascientist import lab
from ascientist.lab import gateway, harness
from ascientist.lab.probes import reruns
from ascientist.lab.probes.averages import AverageWatcher
from ascientist.lab.probes.leaks import Leaks
from ascientist.lab.probes.tables import Change
from tests.samples import make_plan

X, Y = np.random.default_rng(0).normal(size=(40, 3)), np.arange(40) % 2


@pytest.fixture
def run(monkeypatch):
    def run(plain, boosted, repeatable=True):
        seen, probe = {}, harness.probe
        monkeypatch.setattr(harness, "probe", lambda *given: seen.update(probe(*given)))
        plan = make_plan().written()
        plan["stages"]["full"]["trials"] = 12
        plan["metrics"]["score"]["repeatable"] = repeatable
        lab.begin(plan, "full", 1)
        for name, function in (("plain", plain), ("boosted", boosted)):
            function.__name__ = name
            lab.condition(function)
        return lab.run_trials(), seen

    return run


def seen_in(seen, *kinds):
    return {each["condition"] for each in seen["observations"] if each["kind"] in kinds}


def nearest(rows, labels, test, y_test):
    return {"score": np.mean(labels[((test[:, None] - rows) ** 2).sum(axis=2).argmin(axis=1)] == y_test)}


def test_changed_test_rows_show_a_leak_and_are_put_back(run, capsys):
    before = X.copy(), Y.copy()

    def honest(trial):
        print("a trial")
        train, test, y_train, y_test = trial.split(X, Y)
        return nearest(train, y_train, test, y_test)

    _, seen = run(honest, lambda trial: nearest(X, Y, *trial.split(X, Y)[1::2]))
    assert seen_in(seen, "label_leak", "unprobed") == {"boosted"}
    assert np.array_equal(X, before[0]) and np.array_equal(Y, before[1])
    assert capsys.readouterr().out.count("a trial") == 12


def test_no_rerun_reaches_the_model_even_where_its_prompts_change(run, monkeypatch):
    asked, ticket = [], itertools.count()
    monkeypatch.setattr(gateway, "ask", lambda origin, prompt: asked.append(prompt) or "x" * (origin.seed % 7))

    def with_labels(trial):
        return {"score": len(trial.ask(str(trial.split(X, Y)[3])))}

    results, seen = run(lambda trial: {"score": len(trial.ask(f"Request {next(ticket)}"))}, with_labels)
    assert (len(asked), dict(results.model_calls)) == (24, {"plain": 12, "boosted": 12})
    assert seen["reruns"] > 4 and not seen_in(seen, "unrepeatable")
    (unprobed,) = [each for each in seen["observations"] if each["kind"] == "unprobed"]
    assert unprobed["condition"] == "boosted" and unprobed["facts"]["out_of_reach"]


def test_a_score_that_is_marked_as_not_repeatable_cannot_be_probed_for_leaks(run):
    def honest(trial):
        train, test, y_train, y_test = trial.split(X, Y)
        return nearest(train, y_train, test, y_test)

    def timed(trial):
        return {"score": 7.5 + honest(trial)["score"]}

    _, seen = run(honest, timed, repeatable=False)
    assert seen_in(seen, "unprobed") == {"plain"}


def test_what_is_built_on_the_first_call_is_built_just_once_more(run):
    built, kept = itertools.count(), {}

    def lazy(trial):
        if not kept:
            kept["table"] = next(built) * 0
        return {"score": trial.rng.random() + kept["table"]}

    _, seen = run(lambda trial: {"score": trial.rng.random()}, lazy)
    assert next(built) == 2 and not seen_in(seen, "state", "order", "unrepeatable")


def test_a_loop_that_changed_labels_keep_from_ending_is_given_up(run, monkeypatch):
    monkeypatch.setattr(reruns, "SPARE_SECONDS", 0.2)

    def until_they_agree(trial):
        _, numbers, _, labels = trial.split(np.arange(40), Y)
        while (numbers % 2 != labels).any():
            pass
        return {"score": numbers.sum()}

    results, seen = run(lambda trial: {"score": trial.rng.random()}, until_they_agree)
    assert len(results.rows) == 24 and "shuffled test labels" not in seen["made"]
    assert unprobed(seen) == {"boosted": "with its test labels shuffled it did not come to an end"}


def unprobed(seen):
    found = [each for each in seen["observations"] if each["kind"] == "unprobed"]
    return {each["condition"]: each["evidence"].partition("because ")[2] for each in found}


def drawing(trial):
    return {"score": trial.rng.random()}


def splitting(trial):
    train, test, y_train, y_test = trial.split(X, Y)
    return nearest(train, y_train, test, y_test)


@pytest.mark.parametrize(("part", "method"), [(Leaks, "look"), (AverageWatcher, "library")])
def test_an_error_of_a_probe_or_of_a_watcher_is_recorded(run, monkeypatch, part, method):
    monkeypatch.setattr(part, method, lambda *_: [][0])
    results, seen = run(lambda trial: drawing(trial), lambda trial: splitting(trial))
    assert len(results.rows) == 24
    assert unprobed(seen) == {"boosted": "it met code or data that it cannot handle (IndexError)"}


def test_a_trial_that_cannot_run_twice_is_recorded(run, tmp_path):
    def once(trial):
        (tmp_path / str(trial.seed)).mkdir()
        return drawing(trial)

    _, seen = run(lambda trial: drawing(trial), once)
    (cause,) = unprobed(seen).values()
    assert cause.startswith("a second run of the seed") and cause.endswith("raised FileExistsError")


def test_a_reply_that_the_code_keeps_for_later_trials_is_replayed(run, monkeypatch):
    monkeypatch.setattr(gateway, "ask", lambda origin, prompt: "a reply")
    kept = []

    def asks_once(trial):
        if not kept:
            kept.append(trial.ask("A question"))
        return {"score": len(kept[0]) + trial.rng.random()}

    _, seen = run(lambda trial: drawing(trial), asks_once)
    assert not seen_in(seen, "unprobed", "replies_ignored")


def test_changed_rows_are_put_back_in_a_frame_that_has_lost_a_column():
    table = pd.DataFrame({"y": [0, 1, 2], "x": [0.5, 1.5, 2.5], "kind": pd.Categorical(list("aba"))})
    expected = table.drop(columns="y")
    change = Change(table)
    change.write([1], {0: [9], 1: [9.0], 2: np.array(["a"])})
    assert table.pop("y").tolist() == [0, 9, 2] and table.loc[1].tolist() == [9.0, "a"]
    change.undo()
    pd.testing.assert_frame_equal(table, expected)


def test_fits_of_a_search_count_and_those_inside_an_estimator_do_not(run):
    def ensemble(trial):
        make_pipeline(StandardScaler(), BaggingClassifier(GaussianNB(), 2)).fit(X, Y)
        return drawing(trial)

    def search(trial):
        GridSearchCV(GaussianNB(), {"var_smoothing": [0.1, 1]}, cv=2).fit(X, Y)
        cross_val_score(GaussianNB(), X, Y, cv=2)
        return drawing(trial)

    _, seen = run(ensemble, search)
    assert {name: work["fits"] for name, work in seen["work"].items()} == {"plain": 1, "boosted": 7}
