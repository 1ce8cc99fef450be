"""A search whose changes are given one at a time."""

import shutil

import pytest

from ascientist.errors import InputError
from ascientist.workflow.context.people import acting_as
from tests.agents.calling import AGENT
from tests.samples import ROOT

PACKING = {"command": "python evaluate.py {seed}", "metric": "waste", "lower": True, "design": "simulation"}
FIRST_FIT = {"path": "packer.py", "old": "bins[-2:]", "new": "bins"}
FIT = """\
import csv, sys
from model import predict

train, test = (list(csv.DictReader(open(path))) for path in sys.argv[1:3])
open(sys.argv[3], "w").write("y\\n" + "".join(f"{predict(train, row)}\\n" for row in test))
"""


def test_each_change_is_judged_and_the_search_then_waits(study, tool):
    with acting_as(AGENT):
        assert study.improve(ROOT / "examples/packing/code", **PACKING, one_at_a_time=True).search.status == "waiting"
        for edit in ({"path": "evaluate.py", "old": "200", "new": "20"}, FIRST_FIT | {"old": "nowhere"}):
            study.propose("search-1", "A slip", edits=[edit])
        with pytest.raises(InputError, match='"path", "old" and "new"'):
            study.propose("search-1", "Half an edit", edits=[{"path": "packer.py"}])
    study.comment_on_search("search-1", "Try first fit.", author="Ada")
    with acting_as(AGENT):
        search = study.propose("search-1", "Try every open bin", edits=[FIRST_FIT]).search
    assert [(change.outcome, change.author) for change in search.changes] == [
        (outcome, AGENT) for outcome in ("refused", "failed", "kept")
    ]
    shown = tool("wait", id="search-1")
    assert shown["search"]["latest_change"]["outcome"] == "won its race" and "patch" not in shown["search"]
    assert shown["search"]["comments"] == ["Ada: Try first fit."] and "finish" in shown["next"]
    assert study.operations() == []


@pytest.mark.slow
def test_a_search_on_a_table_ends_with_approval_and_a_patch(study, tool):
    folder = study.folder.parent / "code"
    folder.mkdir()
    (folder / "evaluate.py").write_text(FIT)
    (folder / "model.py").write_text("def predict(train, row):\n    return 0\n")

    def awaited(name, /, **arguments):
        return tool("wait", id=tool(name, **arguments)["job"], seconds=300)

    design = {"kind": "prediction", "data": "visits", "target": "y"}
    command = "python evaluate.py {train} {test} {predictions}"
    assert awaited("improve", folder="code", command=command, metric="mae", design=design)["state"] == "done"
    shutil.rmtree(folder)  # the search has its own copy
    broken = awaited("propose", search="search-1", name="Slip", edits=[{"path": "model.py", "old": "0", "new": "z"}])
    assert "NameError" in str(broken["search"]["latest_change"])
    edit = {"path": "model.py", "old": "0", "new": '2 * float(row["x"])'}
    assert awaited("propose", search="search-1", name="Fit a line", edits=[edit])["search"]["best_so_far"] == [2]
    job = tool("finish", search="search-1")["job"]
    assert tool("wait", id=job, seconds=300)["state"] == "needs_approval"
    study.approve("run-1")
    done = tool("wait", id=job, seconds=300)
    assert done["state"] == "done" and done["search"]["patch"].endswith("improvement.patch")
    assert awaited("finish", search="search-1")["search"] == done["search"]
    assert awaited("propose", search="search-1", name="Late", edits=[edit])["error"]["code"] == "bad_input"
