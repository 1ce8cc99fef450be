"""A file of hypotheses as people write it, and what in their columns is doubtful."""

import numpy as np
import pandas as pd
import pytest

from ascientist import InputError
from ascientist.experiments.explorer.doubts import on_codes
from ascientist.experiments.explorer.hypothesis_file import read_hypotheses
from tests.exploring.samples import saved, slope, stated, survey


@pytest.mark.parametrize(
    ("text", "fix"),
    [
        ("derive:\n  good: `maths score` > 60\n", "line 2: .* quotes around the whole"),
        ("claims: [{test: association, min_effect: 2,5}]", "claim 1: .* as 2.5"),
    ],
)
def test_a_slip_of_the_pen_is_named_with_its_fix(tmp_path, text, fix):
    (tmp_path / "stated.yaml").write_text(text)
    with pytest.raises(InputError, match=fix):
        read_hypotheses(tmp_path / "stated.yaml")


@pytest.mark.parametrize(("direction", "higher"), [("positive", "night"), ("negative", "day")])
def test_groups_may_have_a_direction(tmp_path, direction, higher):
    claim = {"test": "groups", "outcome": "hours", "by": "shift", "treatment": "night", "baseline": "day"}
    (read,) = read_hypotheses(stated(tmp_path, claim | {"direction": direction}))
    assert read.claim.keys() == claim.keys() and read.claim["treatment"] == higher != read.claim["baseline"]


@pytest.mark.parametrize(
    ("values", "codes"),
    [
        ([-99, 0, 20, 40, 60], "-99"),
        ([-9, 0, 25_000, 80_000], "-9"),
        ([1, 2, 3, 4, 5, 8, 9], "8, 9"),
        ([18, 40, 90, 999], "999"),
        ([*range(1, 10)], None),
        ([*range(-9, 10)], None),
        ([18, 40, 90, 99], None),
        ([0, 1], None),
        ([0, 1, 2, 500], None),
    ],
)
def test_a_code_for_a_gap_is_told_from_the_end_of_a_scale(values, codes):
    said = [each.split(" stands apart")[0] for each in on_codes(pd.DataFrame({"x": values}), ["x"])]
    assert said == ([f"In x, {codes}"] if codes else [])


def test_a_formula_leaves_rows_out_only_on_purpose_and_doubts_reach_the_digest(study, tmp_path):
    table = survey()
    table["naps"] = (table.coffee + table.luck).clip(0).round()
    table["fainted"] = 1 * (table.index % 25 == 0)
    table["age"] = np.where(table.index % 20, table.age, -99)
    data, claims = saved(tmp_path, table), [slope("l", "hours"), slope("hours", "age"), slope("fainted", "coffee")]
    with pytest.raises(InputError, match=r"claim 1: .*use log1p"):
        study.explore(data, hypotheses=stated(tmp_path, *claims, derive={"l": "log(naps)"}))
    file = stated(tmp_path, *claims, derive={"l": "only(log(naps), naps > 0)"})
    lines = study.explore(data, hypotheses=file, ideas_only=True).digest.lines
    assert "In age, -99 stands apart" in lines[1].warnings[0]
    assert "of the tested rows have the rarer value of fainted" in lines[2].warnings[0]
