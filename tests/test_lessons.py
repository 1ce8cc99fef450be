"""Each lesson is taken cell by cell with no key and no engine, and its exercises are done as its text asks."""

import re
from contextlib import ExitStack

import nbformat
import pytest

from ascientist import Study
from tests.kernels import kernel_of

pytestmark = pytest.mark.usefixtures("no_engine")


class Student:
    def __init__(self, lesson, run):
        self.cells = nbformat.read(lesson, 4).cells
        self.text = "\n".join(cell.source for cell in self.cells)
        self.folder, self._run = lesson.parent, run

    @property
    def study(self):
        (settings,) = (self.folder / "studies").glob("*/study.toml")
        return Study(settings.parent, quiet=True)

    def _place(self, words):
        return next(n for n, cell in enumerate(self.cells) if cell.cell_type == "code" and words in cell.source)

    def runs(self, first="", last=None):
        """From the cell that has the first words to the one that has the last, or to the end."""
        start = self._place(first)
        shown = ""
        for cell in self.cells[start:]:
            if cell.cell_type == "code":
                shown = self._run(cell.id, cell.source)
                assert not self._run.failed, shown
                if last and last in cell.source:
                    break
        return shown

    def edits(self, old, new):
        cell = self.cells[self._place(old)]
        cell.source = cell.source.replace(old, new)
        return self.runs(new, new)

    def types(self, code):
        return self._run("own", f"%%scratch\n{code}")


@pytest.fixture
def student(tmp_path):
    with ExitStack() as stack:

        def start(number):
            lesson = Study(tmp_path).lessons()[number - 1]
            return Student(lesson, stack.enter_context(kernel_of(lesson)))

        yield start


def test_the_tour_ends_with_an_answer_and_a_question_is_asked_of_it(student):
    me = student(1)
    me.runs()
    me.edits(".std()", ".min()")
    (run,) = me.study.status()
    assert (len(me.study.ideas()), run.status, run.stage, run.confirmed) == (6, "completed", "full", False)
    worst = me.study.trials(run.id).groupby("condition")[run.claims[0].metric].min()
    assert len(run.explorations) == 2 and f"{worst.iloc[0]:.3f}"[:-1] in run.explorations[1].model_dump_json()

    scratch = me.study.scratch_notebook(run.experiment)
    scratch.write_text(scratch.read_text().replace("trials: 30", "trials: 5"))
    with kernel_of(scratch) as in_scratch:
        assert "next version of exp-1" in Student(scratch, in_scratch).runs()
    (short,) = me.study.run("exp-1", stage="full").runs
    widths = [claim.ci[1] - claim.ci[0] for claim in (run.claims[0], short.claims[0])]
    assert short.claims[0].trials == 5 and widths[1] > widths[0]


def test_the_convincing_result_is_blocked_for_its_leak_and_the_offered_repair_ends_both(student):
    me = student(2)
    me.runs(last="first.claims")
    assert "Yes." not in me.text and "sees all 80 labels" not in me.text
    me.runs("import Quiz", "import Quiz")
    chooses = "quiz = Quiz('the flaw')\nquiz.choice.index = 3\n"
    assert "Yes." not in me.types(f"{chooses}quiz.reply.value")
    assert "Yes." in me.types(f"{chooses}quiz.check.click()\nquiz.reply.value")
    me.edits(me.cells[me._place("def signature")].source, re.search(r"```python\n(.*?)```", me.text, re.DOTALL)[1])
    me.runs("study.try_out()")
    first, second = me.study.status()
    assert (first.verdict, first.confirmed) == ("support", False) and first.claims[0].estimate > 0.2
    assert any(flag.severity == "block" and "leak" in flag.check for flag in first.flags)
    assert second.experiment == first.experiment and not second.blocked and second.verdict != "support"
    assert (me.folder / "studies/manuscript.zip").is_file()


def test_five_small_runs_disagree_and_five_larger_ones_agree(student):
    me = student(3)
    me.runs()
    titles = "plt.show = lambda: print(plt.gca().get_title(), [text.get_text() for text in plt.gca().texts])\n"
    found = me.types(f"{titles}laboratories(0.3, 10); laboratories(0.3, 200)")
    few, many = map(int, re.findall(r"(\d+) of 20", found))
    assert few < 16 <= many and float(re.search(r"report ([\d.]+)", found)[1]) > 0.5
    best, corrected, fixed = map(int, re.findall(r"(\d+)%", me.types("hacking(5, 10)")))
    assert best > 50 and corrected <= 7 and fixed <= 7

    small = me.study.meta("exp-1")
    me.edits("full: {trials: 12}", "full: {trials: 60}")
    me.runs("repeats=5")
    large = me.study.meta("exp-1")
    assert (small.completed, small.classification, large.completed) == (5, "mixed", 5)
    assert large.classification == "consistent"


def test_a_students_own_table_gives_an_established_finding_and_cheating_fails(student):
    me = student(4)
    me.runs()
    (run,) = me.study.status()
    assert run.established and "gaps" in run.codeblocks and run.claims[0].unit == "row"

    means = "return [np.where(np.isnan(rows), np.nanmean(train, axis=0), rows) for rows in (train, test)]"
    me.edits("return gaps.fill(train, test)", means)
    me.runs("experiment = study", "experiment = study")
    assert me.study.status()[1].claims[0].look == 2

    me.edits("return predict(trial, fill_gaps)", "return trial.test[trial.target]")
    assert "KeyError" in me.types("study.try_out()")
    me.edits("return trial.test[trial.target]", "return lab.table('tumours').benign")
    assert 'The host holds "tumours"' in me.types("study.try_out()")

    (me.folder / "moss.csv").write_text("light,wet\n" + "".join(f"{n},{int(n < 40)}\n" for n in range(80)))
    me.edits("return lab.table('tumours').benign", "return predict(trial, fill_gaps)")
    assert "The plan is ready" in me.edits("data: tumours, target: benign", "data: moss, target: wet")
    assert "medians" in me.types("study.try_out()")
