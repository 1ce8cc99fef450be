"""Runs, ideas, findings and calls as DataFrames, and at the end of a cell."""

import re

import pandas as pd
import pytest
from IPython.lib.pretty import pretty

from ascientist.records.runs.answer import answer_in_parts
from ascientist.records.runs.run import Batch
from tests.samples import make_run
from tests.stored import stored_study


@pytest.mark.parametrize("listing", ["status", "ideas", "findings", "calls"])
def test_a_frame_is_flat_and_has_the_same_columns_when_it_is_empty(study, tmp_path, listing):
    records = getattr(stored_study(tmp_path), listing)()
    frame, empty = records.to_frame(), getattr(study, listing)().to_frame()
    assert isinstance(records, list) and len(frame) == len(records) > 0 == len(empty)
    assert frame.dtypes.equals(empty.dtypes) and object not in list(frame.dtypes)


def test_the_frames_hold_what_the_records_do(tmp_path):
    study = stored_study(tmp_path)
    run, row = study.status()[0], study.status().to_frame().iloc[0]
    (claim,) = run.claims
    assert (row.estimate, row.ci_low, row.ci_high, row.p) == (claim.estimate, *claim.ci, claim.p)
    assert (row.id, row.confirmed, row.started) == ("run-1", True, pd.Timestamp(run.started))
    call, row = study.calls()[0], study.calls().to_frame().iloc[0]
    assert (row.task, row.prompt, row.reply) == (call.step.task, call.messages[-1].content, call.reply.text)
    assert (row.time, row.output_tokens) == (pd.Timestamp(call.time), call.reply.output_tokens)
    study.rate(study.add_idea("Noise hurts.").id, 4)
    row = study.ideas().to_frame().iloc[-1]
    assert (row.hypothesis, row.rating, row.ratings) == ("Noise hurts.", 4, 1)
    (row,) = study.findings().to_frame().itertuples()
    assert (row.estimate, row.ci_low, row.q) == (claim.estimate, claim.ci[0], study.findings()[0].q)
    assert study.experiments().to_frame()["id"].tolist() == ["exp-1", "exp-2"]


def test_a_run_and_a_batch_lead_with_the_answer_and_fold_the_rest_away(tmp_path):
    study = stored_study(tmp_path, 7)
    run = study.status()[0]
    lead = answer_in_parts(run.plan, run.finding, run.stage).lead
    for shown in (run, Batch(runs=[run]), Batch(runs=[run] * 5)):
        assert lead in shown._repr_html_() and f"<run-1: {lead}" in pretty(shown)
    assert re.search("<strong>(.*?)</strong>", run._repr_html_())[1] == lead
    assert run.notebook in run._repr_html_() and run.notebook not in re.sub(
        "<details>.*</details>", "", run._repr_html_()
    )


def test_a_run_that_has_no_result_says_why():
    run = make_run(id="run-1", status="failed", stage="pilot", code=["1/0"], reason="It divided by <zero>.")
    html = Batch(runs=[run], problems=["idea-2 has no plan."])._repr_html_()
    assert "<strong>No answer: the run failed at the pilot.</strong> It divided by &lt;zero&gt;." in html
    assert "idea-2 has no plan." in html and "study.view" not in html
