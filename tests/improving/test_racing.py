import math

import numpy as np
import pytest
from scipy import stats

from ascientist.evidence import racing
from ascientist.experiments.improving.calls import Side
from ascientist.experiments.improving.policy import greedy_with_branches
from ascientist.experiments.improving.races import Measurement, Race
from ascientist.records.improving.search import Change, Gain, Goal, Original, Search


def raced(draw, gain, *, repeatable=True, at_once=1):
    """Runs as many calls at once as a cluster would, and takes their scores last first."""
    original = Original(mean=0, noise=1, runs=6, seconds=1, slowest=1, repeatable=repeatable)
    race = Race(Side([]), Side([]), original, 1, racing.TO_KEEP, racing.MOST_PAIRS)
    new, best = draw.normal(gain, size=racing.MOST_PAIRS), draw.normal(size=racing.MOST_PAIRS)
    order = []
    while calls := list(race.wanted())[:at_once]:
        for side, index in reversed(calls):
            side.scores[index] = (best if side is race.best else new)[index]
            order.append("best" if side is race.best else "new")
    return race, order


def test_the_odds_are_those_of_the_noncentral_t():
    gains = [0.3, -0.1, 0.8, 0.4, 0.05]
    t = stats.ttest_1samp(gains, 0).statistic
    assert racing.odds(gains, 0.8) == pytest.approx(stats.nct.pdf(t, 4, 0.8 * math.sqrt(5)) / stats.t.pdf(t, 4), 1e-4)


def test_a_null_seldom_wins_a_real_gain_mostly_does_and_a_loser_is_dropped_at_once():
    draw = np.random.default_rng(0)
    nulls = [raced(draw, 0)[0] for _ in range(300)]
    assert sum(race.decision() == "wins" for race in nulls) <= 6
    assert np.mean([len(race.gains) for race in nulls]) < 8
    assert sum(raced(draw, 2)[0].decision() == "wins" for _ in range(100)) >= 96
    assert len(raced(draw, -20)[0].gains) == 1


def test_a_cluster_comes_to_the_same_end_as_one_machine():
    for seed in range(20):
        alone, shared = (raced(np.random.default_rng(seed), 1, at_once=at_once)[0] for at_once in (1, 8))
        assert (alone.decision(), alone.gains) == (shared.decision(), shared.gains)


@pytest.mark.parametrize(("gain", "decision"), [(0.5, "undecided"), (3, "wins"), (-0.5, "loses")])
def test_where_neither_side_changes_with_the_seed_only_a_gain_clear_of_the_originals_noise_wins(gain, decision):
    original = Original(mean=0, noise=1, runs=6, seconds=1, slowest=1, repeatable=True)
    race = Race(Side([]), Side([]), original, 1, racing.TO_KEEP, racing.MOST_PAIRS)
    while call := next(race.wanted(), None):
        call[0].scores[call[1]] = 0 if call[0] is race.best else gain
    assert race.decision() == decision and len(race.gains) <= 3


def test_the_sides_of_a_timing_take_turns_to_go_first():
    assert raced(np.random.default_rng(0), 2, repeatable=False)[1][:4] == ["new", "best", "best", "new"]


def test_a_rounded_timing_is_not_taken_to_repeat():
    draw = np.random.default_rng(0)
    found = []
    for _ in range(200):
        measurement = Measurement(Side([]), racing.MOST_PAIRS)
        while call := next(measurement.wanted(), None):
            call[0].scores[call[1]] = round(draw.normal(0.304, 0.005), 2)
            call[0].seconds.append(1.0)
        found.append(measurement.result().repeatable)
    assert sum(found) < 6


def test_after_three_losses_the_next_change_is_made_on_the_best_branch_and_only_once():
    search = Search(goal=Goal(name="a", command="b", metric="c"))

    def attempt(outcome, gain=0.0):
        base, number = greedy_with_branches(search), len(search.changes) + 1
        measured = Gain(estimate=gain, ci=(None, None), pairs=30)
        search.changes.append(Change(number=number, name="", author="", base=base, outcome=outcome, gain=measured))
        return base

    bases = [attempt("promising", 0.1), attempt("promising", 0.2), *(attempt("lost") for _ in range(8))]
    assert bases == [[], [], [], [2], [], [], [1], [], [], []]
