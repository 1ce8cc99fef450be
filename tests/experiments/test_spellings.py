import pandas as pd
import pytest

from ascientist import analyse

ARMS = {"test": "groups", "outcome": "bp", "by": "arm", "treatment": "drug", "baseline": "none", "min_effect": 0}
PAIR = {"test": "difference", "metric": "bp", "treatment": "b", "baseline": "a", "min_effect": 0}
OF_ROWS = {"version": 2, "design": {"kind": "observations"}, "claims": [ARMS]}
OF_ITEMS = {
    "version": 2,
    "design": {"kind": "items", "id": "id", "cluster": "arm"},
    "conditions": {"a": "old", "b": "new"},
    "metrics": {"bp": {"better": "higher"}},
    "claims": [PAIR],
}


@pytest.mark.parametrize(("first", "in_doubt"), [("Drug", True), ("drug.", True), ("drug", False), ("diet", False)])
def test_a_label_in_two_spellings_is_named_wherever_a_table_is_read(study, tmp_path, first, in_doubt):
    table = pd.DataFrame({"arm": [first, "drug", "drug", "none", "none"], "bp": [3, 1, 4, 1, 5]})
    table.to_csv(tmp_path / "trial.csv", index=False)
    items = table.assign(id=list("vwxyz"), a=0).rename(columns={"bp": "b"})
    for notices in (
        study.add_data(tmp_path / "trial.csv").remarks(),
        analyse(OF_ROWS, table).notices,
        analyse(OF_ITEMS, items).notices,
    ):
        assert any('In "arm", some labels differ' in notice for notice in notices) == in_doubt
