"""The example of each design runs with no key and no network."""

import pytest

from tests.samples import ROOT


def full_run(study, example, data):
    (study.folder / "study.toml").write_text("seed = 1\n")
    study.add_data(data)
    (run,) = study.run(study.add_experiment(ROOT / "examples" / example).id, stage="full").runs
    assert run.status == "completed", run.reason
    return run


@pytest.mark.slow
def test_the_forest_beats_the_tree_on_the_sealed_rows(study):
    run = full_run(study, "tumour-forest", "breast_cancer")
    assert [claim.verdict for claim in run.claims] == ["support", "support"] and run.confirmed
    assert run.claims[0].trials == pytest.approx(0.3 * 569, abs=1)


def test_each_noun_that_no_pilot_saw_counts_once(study):
    run = full_run(study, "plurals", ROOT / "examples/plurals/nouns.csv")
    assert run.confirmed and 120 - 28 <= run.claims[0].trials <= 120 - 25


def test_observations_need_no_code(study):
    run = full_run(study, "diabetes-risk", "diabetes")
    assert [claim.confirmed for claim in run.claims] == [True, False] and not run.confirmed
    assert run.claims[0].trials == pytest.approx(0.3 * 442, abs=1)
