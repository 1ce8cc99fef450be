"""The probes must leave no trace: on the rows, on the experiment's data, or on a bill."""

import itertools

import numpy as np
import pytest

from ascientist import lab
from ascientist.lab import gateway, harness
from ascientist.lab.probes import reruns
from tests.samples import make_plan

X, Y = np.random.default_rng(0).normal(size=(40, 3)), np.arange(40) % 2


@pytest.fixture
def run(monkeypatch):
    def run(plain, boosted):
        seen, probe = {}, harness.probe
        monkeypatch.setattr(harness, "probe", lambda *given: seen.update(probe(*given)))
        plan = make_plan().written()
        plan["stages"]["full"]["trials"] = 12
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
    assert seen["reruns"] > 4 and not seen_in(seen, "unrepeatable", "unprobed")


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
