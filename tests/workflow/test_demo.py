import pandas as pd
import pytest

from ascientist.errors import InputError


@pytest.mark.usefixtures("no_engine")
def test_the_demo_needs_no_key_and_no_engine_and_computes_its_numbers_here(study, capsys):
    batch = study.demo()
    assert "played from a recording (model-written through a relay" in capsys.readouterr().err
    assert batch.completed and len(batch.runs) == 2 and study.usage().cost_usd == 0
    for run in batch.runs:
        assert (run.stage, run.sandbox) == ("full", "local")
        claim = run.claims[0]
        means = pd.read_csv(study.folder / f"runs/{run.id}/full-trials.csv").groupby("condition")[claim.metric].mean()
        assert abs(claim.estimate) == pytest.approx(abs(means[claim.treatment] - means[claim.baseline]))
        assert "a recording of a model" in (study.folder / run.report).read_text()


def test_the_demo_leaves_a_study_with_work_in_it_alone(study):
    study.add_idea("Mine.")
    with pytest.raises(InputError, match="new folder"):
        study.demo()
    assert study.papers() == []
