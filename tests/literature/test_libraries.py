import json

import pytest

from ascientist.errors import InputError
from ascientist.literature.formats.bibtex import _attachments
from tests.literature.samples import TITLE, recorded, two_columns, written

BIBTEX = r"""% Exported by ann@example.org
@string{jn = "Journal of "}
@article{lee_sparse_2021,
	title = {Sparse {Routing} {Without} {Tears} in {Very} {Deep} {Networks}},
	doi = {10.1000/ABC\_1},
	abstract = {We gain 5\% \& more, in \textit{vivo}.},
	journal = jn # {Nets},
	author = {M{\"u}ller, Ann and van Dam, Bo and {Roads, Rivers and Co}},
	month = oct,
	year = {2021},
	note = {arXiv:2101.00001 [cs]},
	file = {Snapshot:files/1/a.html:text/html;Full Text PDF:files/2/Müller - 2021.pdf:application/pdf},
}
"""
RIS = """TY  - JOUR
TI  - Sparse Routing Without Tears in
  Very Deep Networks
AU  - Müller, Ann
AU  - van Dam, Bo
AU  - Roads Rivers and Co
T2  - Journal of Nets
AB  - We gain 5% & more, in vivo.
DA  - 2021/10//
DO  - 10.1000/ABC_1
UR  - http://arxiv.org/abs/2101.00001v2
L1  - files/2/Müller - 2021.pdf
"""
CSL = {
    "type": "article-journal",
    "title": TITLE,
    "abstract": "We gain 5% &amp; more, in <i>vivo</i>.",
    "container-title": "Journal of Nets",
    "DOI": "10.1000/ABC_1",
    "number": "arXiv:2101.00001",
    "author": [
        {"family": "Müller", "given": "Ann"},
        {"family": "Dam", "given": "Bo", "non-dropping-particle": "van"},
        {"literal": "Roads Rivers and Co"},
    ],
    "issued": {"date-parts": [["2021", 10]]},
}
EXPORTS = {"a.bib": BIBTEX, "a.ris": RIS, "a.json": json.dumps([CSL])}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("name", EXPORTS)
def test_each_export_gives_the_same_record(study, tmp_path, name, encoding):
    (paper,) = study.add_papers(written(tmp_path, name, EXPORTS[name].replace("\n", "\r\n"), encoding))
    assert (paper.title, paper.year, paper.venue) == (TITLE, 2021, "Journal of Nets")
    assert [name.replace(",", "") for name in paper.authors] == ["Ann Müller", "Bo van Dam", "Roads Rivers and Co"]
    assert (paper.doi, paper.arxiv, paper.abstract) == ("10.1000/abc_1", "2101.00001", "We gain 5% & more, in vivo.")
    assert not paper.full_text


@pytest.mark.parametrize("name", ["a.bib", "a.ris"])
def test_an_exported_folder_joins_each_entry_to_its_pdf(study, tmp_path, name):
    written(tmp_path / "export", name, EXPORTS[name])
    written(tmp_path / "export", "files/2/Müller - 2021.pdf", two_columns())
    written(tmp_path / "export", "settings.json", '{"title": "no library"}')
    (paper,) = study.add_papers(tmp_path / "export")
    assert (paper.authors[0], paper.full_text, len(paper.references)) == ("Ann Müller", True, 12)


@pytest.mark.parametrize("order", [1, -1])
def test_a_paper_by_every_route_is_one_paper_with_the_best_of_each(study, tmp_path, capsys, order):
    routes = [*(written(tmp_path, *item) for item in EXPORTS.items()), written(tmp_path, "x.pdf", two_columns())]
    for route in [*routes[::order], written(tmp_path, "other-print.pdf", two_columns(lines_per_section=39))]:
        study.add_papers(route)
    (paper,) = study.papers()
    assert (paper.authors[0], paper.doi, paper.full_text, len(paper.sections)) == (
        "Ann Müller",
        "10.1000/abc_1",
        True,
        6,
    )
    assert "1 PDF that cannot be found" in capsys.readouterr().err


def test_papers_that_only_share_a_title_or_a_books_doi_stay_apart(study, tmp_path):
    items = [
        {"title": "Editorial", "author": [{"family": "Lee"}], "issued": {"raw": "2020"}},
        {"title": "Editorial", "author": [{"family": "Lee"}], "issued": {"raw": "2021"}},
        {"title": "A survey of deep learning", "author": [{"family": "Lee"}]},
        {"title": "A survey of deep learning", "author": [{"family": "Kim"}]},
        {"title": "Roads of the north", "DOI": "10.1000/book"},
        {"title": "Rivers that flow south", "DOI": "10.1000/book"},
    ]
    files = [written(tmp_path, "a.json", json.dumps(items))]
    files += [written(tmp_path, f"{n}.md", f"# Notes on my reading\n{f'text {n} ' * 9}") for n in range(2)]
    for _ in range(2):
        assert len(study.add_papers(*files)) == len(study.papers()) == 8


def test_a_broken_entry_is_named_by_its_line_and_the_rest_go_in(study, tmp_path):
    text = "@book{a, title={First}}\n@book{b, title={Un{closed},\n@book{a, title={Same key}}\n@book{c, year=1999}"
    with pytest.raises(InputError) as refusal:
        study.add_papers(written(tmp_path, "a.bib", text))
    assert [paper.title for paper in refusal.value.added] == ["First", "Same key"]
    assert "line 2: the entry cannot" in refusal.value.refused[0] and "line 4: the entry has no" in str(refusal.value)


@pytest.mark.parametrize(
    ("field", "paths"),
    [
        (r"PDF:C\:\\Users\\a\\x.pdf:application/pdf", [r"C:\Users\a\x.pdf"]),
        (r"C:\\x.pdf;/home/a\;b.pdf", [r"C:\x.pdf", "/home/a;b.pdf"]),
        (":home/x.pdf:pdf", ["home/x.pdf"]),
        ("PDF:/home/x.pdf:application/pdf", ["/home/x.pdf"]),
    ],
)
def test_each_managers_way_to_name_a_file(field, paths):
    assert _attachments(field) == paths


def test_crossrefs_own_bibtex(study, tmp_path):
    (paper,) = study.add_papers(written(tmp_path, "a.bib", recorded("crossref", "pnas.1414271111/transform")[1]))
    assert (paper.authors[0], paper.year, paper.doi) == ("Eleftherios A. Makris", 2014, "10.1073/pnas.1414271111")


def test_a_removed_paper_leaves_no_files_and_no_passages(study, tmp_path):
    study.add_papers(written(tmp_path, "a.md", "# Roads\nGravel."), written(tmp_path, "b.md", "# Rivers\nGravel."))
    assert len(study.search_papers("gravel")) == 2
    with pytest.raises(InputError, match="paper-9"):
        study.remove_papers("paper-2", "paper-9")
    study.remove_papers("paper-1")
    assert [hit.id for hit in study.search_papers("gravel")] == ["paper-2"]
    assert not list(study.folder.glob("papers/paper-1.*"))
