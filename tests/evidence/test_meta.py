import csv
from collections import Counter, defaultdict
from xml.etree import ElementTree

import numpy as np
import pytest
from scipy import stats

from ascientist.evidence.finding import conclude
from ascientist.evidence.meta import classify, synthesise
from ascientist.evidence.multiplicity import study_findings
from ascientist.evidence.tries import history
from ascientist.records.findings.history import TrySummary
from ascientist.records.runs.finding import Flag
from ascientist.reports.formats import meta_report
from tests.samples import make_plan, make_results, make_run
from tests.shared_data import shared

PLAN = make_plan()
NOISE = np.tile([-1.0, 1.0], 8) * np.sqrt(15 / 16)  # with 16 trials, a standard error of 0.25
BLOCK = Flag(check="knockout", severity="block", message="")


def run_of(number, gain=1.0, code="x = 1", resampled=None, **fields):
    finding = conclude(PLAN, make_results(np.zeros(16), gain + NOISE, resampled=resampled))
    judged = {"verdict": finding.verdict, "claims": finding.claims, "flags": finding.flags}
    return make_run(id=f"run-{number}", code=[code], **judged | fields)


@pytest.mark.parametrize(
    ("outcomes", "expected"),
    [
        ("ssssf", "consistent"),
        ("rrrrs", "consistent"),
        ("sssff", "mixed"),
        ("sssbb", "mixed"),
        ("iiiii", "mixed"),
        ("ssfff", "limited"),
        ("ssppp", "limited"),
    ],
)
def test_how_runs_agree(outcomes, expected):
    kinds = {
        "s": {},
        "r": {"verdict": "reject"},
        "i": {"verdict": "inconclusive"},
        "f": {"status": "failed"},
        "b": {"flags": [BLOCK]},
        "p": {"stage": "pilot"},
    }
    assert classify([run_of(1, **kinds[letter]) for letter in outcomes]).classification == expected


def test_the_rule_on_codescientists_250_runs():
    ideas = defaultdict(list)
    with shared("ideas/codescientist-250-runs.tsv").open(encoding="utf-8") as file:
        for row in csv.DictReader(file, delimiter="\t"):
            status = "completed" if row["status"] == "completed" else "failed"
            run = make_run(row["hypothesis_category"] or None, status=status)
            ideas[row["experiment_name"].rpartition("-copy")[0], row["original_idea"]].append(run)
    found = [classify(runs) for runs in ideas.values()]
    assert (len(found), sum(meta.completed for meta in found)) == (50, 103)
    assert Counter(meta.classification for meta in found) == {"limited": 33, "mixed": 13, "consistent": 4}


def test_runs_that_agree_pool_to_their_mean_with_no_heterogeneity():
    pooled = synthesise([run_of(n, gain) for n, gain in enumerate([0.9, 1, 1.1, 1])]).claims[0].pooled
    assert (pooled.estimate, pooled.tau, pooled.i_squared, pooled.q) == pytest.approx((1, 0, 0, 0.32))
    assert pooled.ci[1] - 1 == pytest.approx(stats.t.ppf(0.975, 3) * 0.25 / 2)


def test_runs_that_disagree_pool_as_a_t_test_of_their_estimates():
    gains = [0, 1, 2, 5]
    pooled = synthesise([run_of(n, gain) for n, gain in enumerate(gains)]).claims[0].pooled
    assert pooled.ci == pytest.approx(tuple(stats.ttest_1samp(gains, 0).confidence_interval()))
    assert (pooled.tau**2, pooled.i_squared) == pytest.approx((np.var(gains, ddof=1) - 0.25**2, 1 - 3 / 224))


def test_more_runs_on_one_data_set_cannot_buy_a_narrower_interval():
    runs = [run_of(n, resampled={"plain": 1 / 3}) for n in range(30)]
    assert synthesise(runs).claims[0].pooled.ci[1] - 1 == pytest.approx(1.96 * runs[0].claims[0].standard_error, 1e-3)


def test_a_blocked_run_is_drawn_but_not_pooled_and_its_code_is_told_apart():
    runs = [
        run_of(1, code="import numpy as np\ndef boost(x): return np.tanh(x) * 0.5"),
        run_of(2, code="import numpy as np\ndef boost(x): return np.tanh(x) * 0.7", deviations=["<b>Other</b>"]),
        run_of(3, 9, code="import numpy as np\ndef boost(x): return np.tanh(np.abs(x))", flags=[BLOCK]),
        run_of(4, code="def broken(", status="failed"),
    ]
    meta = synthesise(runs[:3])
    assert meta.claims[0].pooled.estimate == pytest.approx(1)
    assert [(code.numbers, code.calls) for code in meta.implementations] == [([0.5], []), ([0.7], []), ([], ["np.abs"])]
    files = meta_report(synthesise(runs), runs, 0)
    labels = [text.text for text in ElementTree.fromstring(files["forest-1.svg"]).iter()]
    assert {"run-1", "run-3 (blocked)", "Pooled"} <= set(labels)
    for name in ("meta.html", "meta.md"):
        assert "np.tanh(x) * 0.7" in files[name] and "<b>" not in files[name] and "Left out" in files[name]


def test_a_marginal_finding_is_no_discovery_among_many_tries():
    marginal = run_of(1, 0.6)
    others = [run_of(2, -3), run_of(3, 3, flags=[BLOCK]), run_of(4, 3, stage="pilot")]
    assert study_findings([marginal])[0].q == marginal.claims[0].p < 0.05
    assert [each.q for each in study_findings([marginal, *others])] == pytest.approx([3 * marginal.claims[0].p, 1, 1])


def test_a_changed_plan_or_changed_own_code_is_a_new_version_and_a_models_second_build_is_not():
    runs = [
        run_of(1),
        run_of(2, code="x = 2"),
        run_of(3, plan=make_plan(min_effect=0.01)),
        run_of(4, plan=make_plan(min_effect=0.01), author="researcher"),
        run_of(5),
    ]
    tries = history("run-5", list(map(TrySummary.of, runs)), {run.id: run for run in runs}.get).tries
    found = [(each.version, each.changed) for each in tries]
    assert found == [(1, []), (1, []), (2, ["the claims"]), (3, ["the code"]), (1, [])]
