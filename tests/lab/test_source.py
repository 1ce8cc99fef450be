"""Cells under magics are read with their own numbers and lines, or are known to be unread."""

import json
import subprocess
import sys

CELLS = [
    "%%capture\n%%time\n\ndef first():\n    return 1",
    "x = 1\ndef second():\n    return 2",
    "%%time\ndef third():\n    return 3",
    "%%prun -q\ndef fourth():\n    return 4",
    "%%time\ndef third():\n    return 5",
]
NOTEBOOK = """
import json, sys
from IPython.core.interactiveshell import InteractiveShell
from traitlets.config import Config
from ascientist.lab.probes.source import NotebookSource, cells_run

shell = InteractiveShell.instance(config=Config(HistoryManager={"enabled": False}))
first = cells_run()
for cell in [*json.loads(sys.argv[1]), "pass"]:
    shell.run_cell(cell, store_history=True)
source = NotebookSource(shell.user_ns, first, [])
named = [shell.user_ns[name] for name in ("first", "second", "third", "fourth")]
print(json.dumps([[*source.place(f), bool(source.node(f.__code__)), source.unread_cell(f.__code__)] for f in named]))
"""


def test_a_function_under_time_or_capture_has_its_cell_and_line_and_one_under_another_magic_is_unread():
    printed = subprocess.run(
        [sys.executable, "-c", NOTEBOOK, json.dumps(CELLS)], capture_output=True, check=True
    ).stdout
    found = json.loads(printed.splitlines()[-1])
    assert found == [[1, 4, True, None], [2, 2, True, None], [5, 2, True, None], [None, 1, False, 4]]
