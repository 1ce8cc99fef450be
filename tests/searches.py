"""Searches that are written down, and not made, for the tests of their report and their view."""

from ascientist.lab.edits import Edit
from ascientist.records.improving.search import Change, Gain, Goal, Original, Search
from ascientist.store.searches import SearchFiles

DIFF = "--- a/model.py\n+++ b/model.py\n@@ -1,2 +1,2 @@\n import math\n-rate = 1\n+rate = 2\n"


def attempt(number, outcome, gain=None, **fields):
    raced = None if gain is None else Gain(estimate=gain, ci=(gain - 0.01, gain + 0.01), pairs=6)
    usual = {"name": f"Idea {number}", "author": "a-model", "base": [], "diff": DIFF, "runs": 12 if raced else 0}
    edits = [Edit("model.py", "rate = 1", "rate = 2")]
    return Change(number=number, outcome=outcome, gain=raced, **{**usual, "edits": edits, **fields})


def a_search(lower=False, **fields):
    """It has five attempts, of which the second won."""
    changes = [
        attempt(1, "lost", -0.02),
        attempt(
            2, "kept", 0.05, reason="It learns too slowly.", final_gain=Gain(estimate=0.03, ci=(0.02, 0.04), pairs=30)
        ),
        attempt(3, "failed", message="It raised an error.", output="ZeroDivisionError: division by zero"),
        attempt(4, "lost", -900),
        attempt(5, "promising", 0.004),
    ]
    usual = {
        "goal": Goal(name="toy", command="python train.py --seed {seed}", metric="score", lower=lower),
        "original": Original(mean=0.7, noise=0.02, runs=5, seconds=1.5, slowest=2, repeatable=True),
        "stage": "searching",
        "editable": ["model.py", "data.py"],
        "changes": changes,
        "best": [2],
    }
    return Search(**{**usual, **fields})


def confirmed_search(**fields):
    """Its final run is run-1, which the stored study of format 8 has established."""
    patch = "searches/search-1/improvement.patch"
    return a_search(status="completed", stage="done", run="run-1", patch=patch, **fields)


def search_files(study):
    return SearchFiles(study._workspace().store)
