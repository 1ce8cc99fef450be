"""What a PDF's first page says of the paper: the right detail or none, and the service's record where it has one."""

import io
import json
from pathlib import Path

import pytest
from reportlab.pdfgen.canvas import Canvas

from ascientist.literature.reader import read_paper
from tests.literature.samples import written

CASES = Path(__file__).parent / "cases"
TITLE = "Moss Growth on North Walls"
TWO = ["Ada Example", "Bo Sample"]
PROSE = "Moss grows on walls, and we measured how fast it does so in the shade of the old town."
DOI = "10.5555/moss.1"


def page(*, title=TITLE, names=("Ada Example and Bo Sample",), head="", prose=(), notes=(), foot=(), stamp=""):
    """A PDF of one page. A line of `names` may be a pair of columns."""
    out = io.BytesIO()
    canvas = Canvas(out, pagesize=(612, 792))

    def write(y, size, lines, font="Times-Roman"):
        canvas.setFont(font, size)
        for at, text in enumerate(lines):
            canvas.drawString(72, y - 1.25 * size * at, text)

    write(760, 8, [head])
    write(700, 18, [title], "Times-Bold")
    canvas.setFont("Times-Roman", 12)
    for at, row in enumerate(names):
        for x, text in [(306, row)] if isinstance(row, str) else zip((200, 420), row, strict=True):
            canvas.drawCentredString(x, 670 - 15 * at, text)
    write(580, 12, ["Abstract"], "Times-Bold")
    write(560, 10, [*[PROSE] * 20, *prose])
    write(110, 8, notes)
    write(45, 8, foot)
    canvas.rotate(90)
    canvas.drawString(300, -30, stamp)
    canvas.save()
    return out.getvalue()


def crossref(title, family="Example"):
    work = {"title": [title], "author": [{"given": "Ada B.", "family": family}], "issued": {"date-parts": [[2019]]}}
    return 200, json.dumps({"message": {**work, "DOI": DOI, "container-title": ["Made-up Botany"]}})


@pytest.mark.parametrize(
    ("name", "title", "authors", "year"),
    [
        ("year", TITLE, TWO, 2017),
        ("issn", "Lichen on Old Gravestones", TWO, 2004),
        ("wrap", "Snails on Wet Slate Roofs", [*TWO, "Carla D. Placeholder"], None),
        ("affil", "Ferns in Railway Cuttings", TWO, None),
        ("subtitle", "Wet walls: How shade changes the moss that grows on brick and stone", TWO, None),
    ],
)
def test_the_cases(name, title, authors, year):
    paper = read_paper(CASES / f"{name}.pdf").paper
    assert (paper.title, paper.authors, paper.year) == (title, authors, year)


@pytest.mark.parametrize(
    ("parts", "year"),
    [
        ({"head": "Journal of Botany, ISSN 1999-2010, Vol. 1987, pp. 1901-1910, 2012"}, 2012),
        ({"head": "Journal of Botany 12 (2017) 1893\u20131899", "foot": ["© 2016 Example Society"]}, 2017),
        ({"head": "Journal of Botany 88, 1923 (2006)"}, 2006),
        ({"head": "Journal of Botany, founded 1921"}, None),
        ({"foot": ["Accepted in Quantum 2017-05-09"]}, 2017),
        ({"foot": ["Copyright 2008 by the authors. doi:10.1999/j.2007.1"]}, 2008),
        ({"foot": ["Downloaded from the Journal of Botany on 3 May 2023"]}, None),
        ({"foot": ["Received 3 May 2015; accepted 1 December 2015"]}, None),
        ({"head": "Journal of Botany 1999", "foot": ["© 2016 Example Society"]}, None),
        ({"notes": ["", "", "1 Other, B. Old walls. Journal of Botany, 1987."]}, None),
        ({"notes": ["", "", "An earlier version was published at the Wall Conference in 2011."]}, None),
        ({"prose": ["The first survey of such walls was published 1987, and had forty of them."]}, None),
    ],
)
def test_a_year_is_the_papers_own_or_unknown(tmp_path, parts, year):
    assert read_paper(written(tmp_path, "a.pdf", page(**parts))).paper.year == year


@pytest.mark.parametrize(
    ("names", "more"),
    [
        (["Ada Example, Bo Sample, Carla D.", "Placeholder"], ["Carla D. Placeholder"]),
        (["Ada Example, Bo Sample, Carla Dee", "Placeholder, and Di Other"], ["Carla Dee Placeholder", "Di Other"]),
        (["Ada Example, Bo Sample, Carl van", "der Dam"], ["Carl van der Dam"]),
        (["Ada Example, Bo Sample,", "Carla Placeholder"], ["Carla Placeholder"]),
        (["Ada Example, Bo Sample", "Carla Placeholder, Di Other"], ["Carla Placeholder", "Di Other"]),
        (["Ada Example, Bo Sample", "Placebo"], []),
        (["Ada Example and Bo Sample", "Carnegie Placebo"], []),
        (["Ada Example and Bo Sample", "Department of Botany", "San Placebo, New Example"], []),
        (["Ada Example and Bo Sample", "", "Carnegie Placebo"], []),
        (["A Field Study", "Ada Example and Bo Sample"], []),
        ([TWO, ("Carnegie Placebo", "Inria Example")], []),
    ],
)
def test_names_are_whole_and_affiliations_are_no_names(tmp_path, names, more):
    assert read_paper(written(tmp_path, "a.pdf", page(names=names))).paper.authors == [*TWO, *more]


@pytest.mark.parametrize(
    "parts",
    [
        {"prose": [f"We took the method from a survey of old walls (doi:{DOI}) and changed it."]},
        {"prose": ["References", f"Other, B. Old walls. doi:{DOI}"]},
        {"notes": [f"1 Other, B. Old walls. https://doi.org/{DOI}"]},
        {"notes": ["This is the extended version of a paper with the same title,", f"doi:{DOI}"]},
        {"prose": ["The method is that of a survey of old walls, which is found as", "arXiv:2101.00001 and in print."]},
        {"foot": ["https://doi.org/10.1145/nnnnnnn.nnnnnnn"]},
    ],
)
def test_a_cited_works_identifier_is_not_the_papers(study, tmp_path, services, parts):
    services.on("crossref", crossref(TITLE))
    (paper,) = study.add_papers(written(tmp_path, "a.pdf", page(**parts)))
    assert (paper.identifier, paper.year, services.asked) == ("", None, [])


@pytest.mark.parametrize("title", ["Moss growth on north walls", f"{TITLE}: a survey"])
def test_the_services_record_wins_and_is_asked_for_once(study, tmp_path, services, title):
    services.on("crossref", crossref(title))
    file = written(tmp_path, "a.pdf", page(foot=["© 2018 Example Society", f"doi:{DOI}"]))
    (paper,) = study.add_papers(file)
    assert (paper.title, paper.authors, paper.year, paper.doi) == (title, ["Ada B. Example"], 2019, DOI)
    assert paper.catalogued and paper.full_text and study.add_papers(file) == [paper] and len(services.asked) == 1


def test_the_record_mends_a_title_that_was_misread(study, tmp_path, services):
    services.on("crossref", crossref(TITLE))
    content = page(title="Botany Today Online", names=[TITLE, "Ada Example"], head=f"doi:{DOI}")
    assert study.add_papers(written(tmp_path, "a.pdf", content))[0].title == TITLE


@pytest.mark.parametrize(("printed", "recorded"), [(TITLE, "Old walls of Europe"), (f"Comment on {TITLE}", TITLE)])
def test_a_doi_that_is_another_works_is_dropped_with_a_notice(study, tmp_path, services, capsys, printed, recorded):
    file = written(tmp_path, "a.pdf", page(title=printed, foot=[f"doi:{DOI}"]))
    assert study.add_papers(file)[0].doi == DOI  # while no service answers
    services.on("crossref", crossref(recorded))
    (paper,) = study.add_papers(file)
    assert (paper.title, paper.authors, paper.doi, paper.catalogued) == (printed, TWO, "", False)
    assert f'{DOI} is that of "{recorded}"' in capsys.readouterr().err


def test_arxivs_record_wins_also_with_a_later_title(study, tmp_path, services):
    entry = "<id>http://arxiv.org/abs/2101.00001v2</id><title>Shade</title><author><name>A. Example</name></author>"
    services.on("arxiv", (200, f'<feed xmlns="http://www.w3.org/2005/Atom"><entry>{entry}</entry></feed>'))
    (paper,) = study.add_papers(written(tmp_path, "a.pdf", page(stamp="arXiv:2101.00001v1 [cs.LG] 1 Jan 2021")))
    assert (paper.title, paper.authors, paper.arxiv) == ("Shade", ["A. Example"], "2101.00001")


def test_with_no_service_the_page_serves_until_the_file_is_added_again(study, services, capsys):
    (paper,) = study.add_papers(CASES / "year.pdf")
    assert (paper.year, paper.doi, paper.catalogued) == (2017, "10.5555/j.fibre.7", False)
    assert "1 PDF were read off the page" in capsys.readouterr().err
    services.on("crossref", crossref(TITLE))
    assert [(each.id, each.year) for each in study.add_papers(CASES / "year.pdf")] == [(paper.id, 2019)]


@pytest.mark.parametrize(("printed", "papers"), [(DOI, 1), ("10.5555/moss.", 1), ("10.5555/abstract.9", 2)])
def test_a_pdf_joins_an_entry_unless_their_dois_differ(study, tmp_path, printed, papers):
    entry = written(tmp_path, "a.ris", f"TY  - JOUR\nTI  - {TITLE}\nDO  - {DOI}\nER  -\n")
    assert len(study.add_papers(entry, written(tmp_path, "a.pdf", page(foot=[f"doi:{printed}"])))) == papers
