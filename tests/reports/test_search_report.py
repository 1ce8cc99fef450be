from xml.etree import ElementTree

import pytest

from ascientist import InputError
from ascientist.records.diffs import of_unified
from ascientist.records.ideas.idea import Comment
from ascientist.records.improving.course import course
from ascientist.records.improving.search import Goal, Improvement, Original
from tests.searches import a_search, attempt, confirmed_search, search_files
from tests.stored import stored_study

MARKUP = "<img src=x onerror=alert(1)>"


@pytest.mark.parametrize(("lower", "sign"), [(False, 1), (True, -1)])
def test_only_winners_move_the_line_and_a_huge_loss_does_not_stretch_the_axis(lower, sign):
    found = course(a_search(lower), None)
    lost, kept, failed, huge, close = found.points
    assert [point.best for point in found.points] == pytest.approx([0.7, *[0.7 + sign * 0.05] * 4])
    assert (lost.score, close.score) == pytest.approx((0.7 - sign * 0.02, 0.7 + sign * 0.054))
    assert kept.interval == pytest.approx((kept.score - 0.01, kept.score + 0.01))
    assert failed.score is None
    assert found.low <= lost.score <= found.high and not found.low <= huge.score <= found.high
    assert found.high - found.low < 0.2


def test_a_change_that_won_together_with_a_later_one_is_not_counted_twice():
    changes = [attempt(1, "kept", 0.01, won_with=2), attempt(2, "kept", 0.05, base=[1])]
    found = course(a_search(changes=changes, best=[1, 2]), None)
    assert [point.best for point in found.points] == pytest.approx([0.7, 0.75])


def test_with_no_noise_and_no_winner_the_usual_losses_are_still_on_the_axis():
    exact = Original(mean=1, noise=0, runs=5, seconds=1, slowest=1, repeatable=True)
    losses = [attempt(1, "lost", -0.1), attempt(2, "lost", -0.2), attempt(3, "lost", -500)]
    found = course(a_search(original=exact, changes=losses, best=[]), None)
    assert (found.low, found.high) == pytest.approx((0.79, 1))


def test_a_removed_line_that_looks_like_a_files_name_is_still_a_removed_line():
    diff = "--- a/q.sql\n+++ b/q.sql\n@@ -1,2 +1 @@\n--- a remark\n SELECT 1\n"
    assert [mark for mark, _ in of_unified(diff)] == ["@", "@", "@", "-", "="]


def test_the_patch_is_offered_only_while_the_final_run_is_confirmed(tmp_path):
    study = stored_study(tmp_path, format=8)
    search_files(study).add(confirmed_search(uncommitted=["model.py", "data.py"]))
    text = study.report("search-1", format="md").read_text()
    assert f"git am {study.folder}/searches/search-1/improvement.patch" in text
    assert "Commit model.py first." in text and "0.03, 95% interval 0.02 to 0.04" in text
    assert "too hopeful and decide nothing" in text and "ZeroDivisionError" in text
    page = study.report("search-1").read_text()
    assert '<div class="verdict confirmed">' in page and "Established" in page
    assert "<ins>+rate = 2</ins>" in page

    study.veto("run-1", "The score is wrong.")
    page = study.report("search-1").read_text()
    assert "git am" not in page and "No gain is confirmed." in page and "The score is wrong." in page
    assert '<div class="verdict trouble">' in page and ">not confirmed<" in page
    assert ">won its race<" in page and ">kept<" not in page


@pytest.mark.parametrize("fields", [{}, {"stage": "measuring", "original": None, "changes": [], "best": []}])
def test_a_search_that_was_cut_short_has_a_report_with_no_result(study, fields):
    search_files(study).add(a_search(**fields))
    page = study.report("search-1").read_text()
    assert "Nothing is confirmed yet." in page and "ascientist resume search-1" in page and "git am" not in page


def test_an_unknown_search_or_format_is_named(study):
    with pytest.raises(InputError, match='no search "search-9"'):
        study.report("search-9")
    with pytest.raises(InputError, match='as "docx"'):
        study.report("search-9", format="docx")


def test_text_stays_text_in_the_report_its_figure_and_a_notebook(tmp_path):
    study = stored_study(tmp_path, format=8)
    texts = dict.fromkeys(["name", "reason", "author", "message", "output"], MARKUP)
    search = confirmed_search(
        goal=Goal(name=MARKUP, command=MARKUP, metric="<img>", check=MARKUP),
        changes=[attempt(1, "kept", 0.1, diff=f"+{MARKUP}", **texts)],
        best=[1],
        notices=[MARKUP],
        comments=[Comment(author=MARKUP, text=MARKUP)],
    )
    search_files(study).add(search)
    report = study.report("search-1")
    improvement = Improvement(runs=study.status()[:1], search=search, report=MARKUP)
    shown = [each._repr_html_() for each in (search, study.searches(), improvement)]
    for html in (report.read_text(), *shown):
        assert "<img" not in html and "&lt;img src=x onerror=alert(1)&gt;" in html
    assert "git am" in shown[2]
    assert ElementTree.parse(report.with_name("search.svg")).getroot().tag.endswith("svg")


@pytest.mark.slow
def test_it_is_typeset(tmp_path):
    study = stored_study(tmp_path, format=8)
    search_files(study).add(confirmed_search())
    assert study.report("search-1", format="pdf").read_bytes().startswith(b"%PDF")
    assert "+rate = 2" in study.report("search-1", format="tex").read_text()
