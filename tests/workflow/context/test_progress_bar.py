"""Progress in a real kernel, as nbconvert and papermill leave it."""

import nbformat
import pytest
from nbclient import NotebookClient

from ascientist import Study

CELLS = {
    "start": """
import io, threading, time
from contextlib import redirect_stderr
from ascientist import Study
study = Study("study").init()
""",
    "counts": """
with study._operation("index_papers") as workspace:
    progress = workspace.progress
    progress.notice("It costs $1 <b>or</b> $2.")
    progress.step("Reading")
    workers = [threading.Thread(target=lambda: [progress.tick("Trying", done, 5000) for done in range(3001)])
               for _ in range(3)]
    [worker.start() for worker in workers], [worker.join() for worker in workers]
    progress._bar._draw()
    study._workspace().progress.step("A part of it")
""",
    "fails": """
with study._operation("index_papers") as workspace:
    workspace.progress.step("Reading")
    1 / 0
""",
    "no operation": 'study._workspace().progress.tick("Trying", 1, 2)',
    "quiet": 'Study("study", quiet=True)._workspace().progress.step("Reading")',
    "redirected": """
with redirect_stderr(io.StringIO()) as log:
    study._workspace().progress.step("Reading")
print(log.getvalue(), end="")
""",
}


class Client(NotebookClient):
    def process_message(self, message, cell, index):
        if message["msg_type"] == "update_display_data":
            cell.setdefault("updates", []).append(message["content"]["data"]["text/html"])
        return super().process_message(message, cell, index)


@pytest.fixture(scope="module")
def cells(tmp_path_factory):
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(code) for code in CELLS.values()])
    Client(notebook, allow_errors=True).execute(cwd=str(tmp_path_factory.mktemp("progress")))
    return dict(zip(CELLS, notebook.cells, strict=True))


def test_a_notice_alone_is_plain_text_and_no_stream(cells):
    (output,) = cells["start"].outputs
    assert output.data["text/plain"].startswith("Started a new study in")
    assert "<progress" not in output.data["text/html"]


def test_a_flood_from_threads_and_parts_is_one_output_with_a_bar_while_it_lasts(cells):
    (output,) = cells["counts"].outputs
    updates = cells["counts"].updates
    assert len(updates) < 100 and any('value="3000" max="5000"' in html for html in updates)
    heading, step, notice = output.data["text/plain"].splitlines()
    assert heading.startswith("Indexing the papers · Done in 0:") and heading.endswith("$0.00 spent in this study")
    assert (step, notice) == ("A part of it", "It costs $1 <b>or</b> $2.")
    html = output.data["text/html"]
    assert "<progress" not in html and "<b>" not in html and " Reading</div>" in html


def test_the_last_state_says_that_the_work_failed(cells):
    output, error = cells["fails"].outputs
    assert "Failed after" in output.data["text/plain"] and error.ename == "ZeroDivisionError"


def test_work_that_is_no_operation_ends_with_its_cell(cells):
    (output,) = cells["no operation"].outputs
    assert output.data["text/plain"].startswith("Took 0:")


def test_quiet_and_a_redirected_stream_get_no_bar(cells):
    assert cells["quiet"].outputs == []
    assert [output.text for output in cells["redirected"].outputs] == ["[0:00 $0.00] Reading\n"]


def test_outside_a_kernel_counts_add_nothing_to_a_line(tmp_path, capsys):
    Study(tmp_path)._workspace().progress.step("Idea 1 of 2", 1, 2)
    assert capsys.readouterr() == ("", "[0:00 $0.00] Idea 1 of 2\n")
