import pytest

from ascientist.errors import suggest
from ascientist.lab.designs.scores import PREDICTION_SCORES


@pytest.mark.parametrize(("written", "meant"), [("acc", "accuracy"), ("acuracy", "accuracy"), ("mcx", "mcc")])
def test_a_name_that_is_cut_short_or_mistyped_gets_the_one_that_was_meant(written, meant):
    assert suggest(written, PREDICTION_SCORES) == f'did you mean "{meant}"?'
