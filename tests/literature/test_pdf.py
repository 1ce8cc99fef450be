import re

import pytest

from ascientist.literature.reader import read_paper
from tests.literature.samples import HEADINGS, REFERENCES, TITLE, two_columns
from tests.shared_data import shared


@pytest.mark.parametrize("by_rows", [False, True])
@pytest.mark.parametrize("labelled", [False, True])
@pytest.mark.parametrize("numbers", ["1234", ["I.", "II.", "III.", "IV."], [""] * 4])
def test_two_columns_under_a_running_head(tmp_path, by_rows, labelled, numbers):
    (tmp_path / "a.pdf").write_bytes(two_columns(by_rows=by_rows, labelled=labelled, numbers=numbers))
    reading = read_paper(tmp_path / "a.pdf")
    paper = reading.paper
    assert (paper.title, paper.authors, paper.year) == (TITLE, ["Ann Lee", "Bo van Dam"], 2021)
    assert [section.title for section in paper.sections] == ["Abstract", *HEADINGS, "References"]
    assert paper.references == REFERENCES
    assert [int(place) for place in re.findall(r"w(\d+)", reading.text)] == list(range(164))
    assert "Society" not in reading.text and paper.abstract.startswith("w0") and "w4" not in paper.abstract


@pytest.mark.parametrize(
    ("name", "title", "authors", "year", "sections", "references", "last"),
    [
        ("attention", "attention is all you need", 8, 2017, 23, 32, "Jie Zhou"),
        ("carpe-diem", "carpe diem, seize the samples uncertain “at the moment” for adaptive batch selection", 0, 2020, 18, 23, "Tianyi Zhou"),  # noqa: E501
        ("pasa", "pasa: an llm agent for comprehensive academic paper search", 7, 2025, 26, 37, "Shunyu Yao"),
    ],
)  # fmt: skip
def test_real_papers(name, title, authors, year, sections, references, last):
    reading = read_paper(shared("papers") / f"{name}.pdf")
    paper = reading.paper
    assert (paper.title.lower(), len(paper.authors), paper.year) == (title, authors, year)
    assert (len(paper.sections), len(paper.references)) == (sections, references)
    assert paper.references[-1].startswith(last) and len(reading.text) > 30_000
    assert all(section.title in reading.text[section.start :][:100] for section in paper.sections)
