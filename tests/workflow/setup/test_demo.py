"""tests/test_wheel.py runs the demo itself."""

import pytest

from ascientist.errors import InputError


def test_the_demo_leaves_a_study_with_work_in_it_alone(study):
    study.add_idea("Mine.")
    with pytest.raises(InputError, match="new folder"):
        study.demo()
    assert study.papers() == []
