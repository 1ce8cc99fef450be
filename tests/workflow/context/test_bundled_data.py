import pandas as pd
import pytest
from sklearn import datasets

from ascientist.errors import InputError
from ascientist.records.plans.resources import BUNDLED


@pytest.mark.parametrize("name", BUNDLED)
def test_a_bundled_set_is_added_by_name_as_a_table_with_a_target(study, name):
    added = study.add_data(name)
    frame = getattr(datasets, f"load_{name}")(as_frame=True).frame
    (part,) = added.parts
    assert (added.name, added.source, tuple(part.shape)) == (name, f"sklearn:{name}", frame.shape)
    assert list(part.columns)[-1] == "target"
    assert not list(added.remarks())
    pd.testing.assert_frame_equal(pd.read_csv(study.folder / "datasets" / added.entry), frame)


def test_a_path_wins_over_a_bare_name_but_not_over_the_prefix(study, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "wine").mkdir()
    (tmp_path / "wine" / "cellar.csv").write_text("year,price\n1999,4\n2001,5\n")
    assert study.add_data("wine").source == "wine"
    with pytest.raises(InputError, match='other data named "wine"'):
        study.add_data("sklearn:wine")
    added = study.add_data("sklearn:wine", name="cultivars")
    assert (added.entry, added.source) == ("cultivars.csv", "sklearn:wine")
    assert study.add_data("sklearn:wine", name="cultivars") == added


@pytest.mark.parametrize(
    ("source", "words"),
    [("breast-cancer", "sklearn:breast_cancer"), ("sklearn:Iris", 'mean "iris"'), ("sklearn:mnist_784", "choose from")],
)
def test_a_mistyped_name_gets_a_suggestion(study, source, words):
    with pytest.raises(InputError, match=words):
        study.add_data(source)
    assert study.data() == []
