"""Libraries as databases save them: their records or a refusal, and never one wrong paper."""

import json

import pytest

from ascientist.errors import InputError
from ascientist.literature.reader import read_paper
from tests.literature.samples import written

RIS = """TY  - JOUR
TI  - Moss growth on north walls
AU  - Example, Ada
PY  - 2021
L3  - 10.5555/moss.1
ER  -

TY  - JOUR
TI  - Snails prefer wet slate
AU  - Sample, Bo
PY  - 2022
ER  -
"""
MEDLINE = """PMID- 90000001
OWN - NLM
DP  - 2021 Mar
TI  - Moss growth on north
      walls.
LID - S0000-0000(21)00001-1 [pii]
LID - 10.5555/moss.1 [doi]
AB  - Moss grew faster on shaded brick, as seen by
      MRI - and by eye.
FAU - Example, Ada
AU  - Example A
JT  - Journal of Made-up Botany
CIN - J Made-up Bot. 2023;1:2. doi: 10.5555/comment.3. PMID: 90000003

PMID- 90000002
DP  - 2022 Jul
TI  - Snails prefer wet slate.
FAU - Sample, Bo
AU  - Sample B
"""
ENDNOTE = """%0 Journal Article
%A Example, Ada
%T Moss growth on north walls
%D 2021
%R https://doi.org/10.5555/moss.1

%0 Journal Article
%A Sample, Bo
%T Snails prefer wet slate
%D 2022
"""
WEB_OF_SCIENCE = """FN Clarivate Analytics Web of Science
VR 1.0
PT J
AU Example, A
AF Example, Ada
TI Moss growth on north
   walls
CR Other B, 1999, J BOT, V1, P1, DOI 10.5555/cited.1
   Other C, 2001, J BOT, V3, P1
PY 2021
DI 10.5555/moss.1
ER

PT J
AF Sample, Bo
TI Snails prefer wet slate
PY 2022
ER

EF"""
BIBTEX = """@article{moss, title={Moss growth on north walls}, author={Example, Ada}, year=2021, doi={10.5555/moss.1}}

@article{snails,
  title={Snails prefer wet slate},
  author={Sample, Bo},
  year=2022
}
"""
BOTH = [
    ("Moss growth on north walls", ["Ada Example"], 2021, "10.5555/moss.1"),
    ("Snails prefer wet slate", ["Bo Sample"], 2022, ""),
]
CSL = [{"title": title, "author": names, "issued": {"raw": year}, "DOI": doi} for title, names, year, doi in BOTH]
EXPORTS = {
    "ris": RIS,
    "medline": MEDLINE,
    "endnote": ENDNOTE,
    "refer": ENDNOTE.replace("%0 Journal Article\n", ""),
    "web of science": WEB_OF_SCIENCE,
    "bibtex": BIBTEX,
}


def details(papers):
    return [(paper.title, paper.authors, paper.year, paper.doi) for paper in papers]


@pytest.mark.parametrize("kind", EXPORTS)
def test_an_export_gives_its_records_under_any_ending(study, tmp_path, kind):
    for ending in ["", ".txt", ".ris", ".NBIB", ".bib", ".json", ".md", ".tex", ".pdf", ".csv"]:
        file = written(tmp_path / f"folder{ending}", f"export{ending}", EXPORTS[kind])
        assert details(study.add_papers(file)) == details(study.add_papers(file.parent)) == BOTH, ending


@pytest.mark.parametrize("name", ["a", "a.txt", "a.bib"])
def test_csl_under_another_ending(study, tmp_path, name):
    assert details(study.add_papers(written(tmp_path, name, json.dumps(CSL, indent=1)))) == BOTH


@pytest.mark.parametrize("kind", ["ris", "medline", "endnote", "web of science", "bibtex"])
@pytest.mark.parametrize(
    "change",
    [
        lambda text: "Provider: A Database\nContent: text/plain\n\n1.\n" + text,
        lambda text: text.replace("\n", "\r\r\n"),
        lambda text: text.replace("\n\n", "\n"),
        lambda text: f"```\n{text}\n```\n",
        lambda text: "".join(f"    {line}" for line in text.splitlines(keepends=True)),
    ],
    ids=["header", "doubled line ends", "no empty lines", "fenced", "indented"],
)
def test_an_export_that_was_pasted_or_mailed(study, tmp_path, kind, change):
    assert details(study.add_papers(written(tmp_path, "a.txt", change(EXPORTS[kind])))) == BOTH


def test_pubmeds_format_gives_its_id_and_abstract_and_the_short_names_of_an_old_record(study, tmp_path):
    text = MEDLINE.replace("FAU - Sample, Bo\n", "") + "CN  - Slate Group\n"
    moss, snails = study.add_papers(written(tmp_path, "a.nbib", text))
    assert (moss.pmid, moss.venue) == ("90000001", "Journal of Made-up Botany")
    assert moss.abstract == "Moss grew faster on shaded brick, as seen by MRI - and by eye."
    assert snails.authors == ["B Sample", "Slate Group"]


def test_erics_records_have_no_pubmed_id(study, tmp_path):
    text = "".join(
        f"OWN - ERIC\nTI  - {title}\nAU  - {name}\n\n" for title, name in [("A", "Lee, Ann"), ("B", "Kim, Bo")]
    )
    assert [paper.authors for paper in study.add_papers(written(tmp_path, "a.nbib", text))] == [["Ann Lee"], ["Bo Kim"]]


@pytest.mark.parametrize(
    ("field", "doi"),
    [
        ("M3  - doi: 10.5555/moss.1", "10.5555/moss.1"),
        ("N1  - doi: 10.5555/moss.1", "10.5555/moss.1"),
        ("UR  - https://example.org/1\nUR  - https://doi.org/10.5555/moss.1", "10.5555/moss.1"),
        ("L2  - http://dx.doi.org/10.5555/moss.1", "10.5555/moss.1"),
        ("UR  - https://doi-org.proxy.example.edu/10.5555/moss.1", "10.5555/moss.1"),
        ("UR  - https://example.org/doi/10.5555/moss.1/abstract", "10.5555/moss.1"),
        ("N1  - Erratum in J Bot, doi: 10.5555/other.2", ""),
        ("M1  - Other, B. (2020). A work that it cites. arXiv:2001.00001 https://doi.org/10.5555/other.2", ""),
    ],
)
def test_ris_gives_its_own_doi_wherever_the_database_put_it(study, tmp_path, field, doi):
    paper, _ = study.add_papers(written(tmp_path, "a.ris", RIS.replace("L3  - 10.5555/moss.1", field)))
    assert (paper.doi, paper.arxiv) == (doi, "")


@pytest.mark.parametrize(
    "text",
    [
        "RT Journal Article\nA1 Example, Ada\nT1 Moss\nYR 2021\n",
        "<1>\nUI  - 1\nTI  - Moss\nAU  - Example A\n\n<2>\nUI  - 2\nTI  - Snails\nAU  - Sample B\n",
        "Record #1 of 2\nAU: Example A\nTI: Moss\n\nRecord #2 of 2\nAU: Sample B\nTI: Snails\n",
        "RECORD 1\nTITLE\n  Moss\nAUTHOR NAMES\n  Example A.\nRECORD 2\nTITLE\n  Snails\nAUTHOR NAMES\n  Sample B.\n",
        "{Reference Type}: Journal Article\n{Title}: Moss\n{Author}: Example\n{Year}: 2021\n",
        "1. J Bot. 2021 Mar;1(2):3. doi: 10.5555/moss.1.\n\nMoss.\n\nExample A.\n\nPMID: 90000001\n",
        "Scopus\nEXPORT DATE: 1 May 2024\n\nExample A.\nMoss\n(2021) J Bot\n",
        "PT\tAU\tTI\tPY\nJ\tExample, A\tMoss\t2021\n",
        '"Authors","Title","Year"\n"Example A.","Moss",2021\n',
        '<?xml version="1.0"?><xml><records><record><title>Moss</title></record></records></xml>',
        RIS + "\n" + MEDLINE,
        BIBTEX + "\n" + RIS,
    ],
)
@pytest.mark.parametrize("name", ["a.txt", "a.ris"])
def test_an_export_that_has_no_reader_is_refused_with_what_to_do(study, tmp_path, text, name):
    with pytest.raises(InputError, match=rf"{name}.*(Export .* as .*RIS|a file of its own)") as refusal:
        study.add_papers(written(tmp_path, name, text))
    assert not refusal.value.added


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.md", "# Notes\n\nOn moss.\n\n```bibtex\n" + BIBTEX.partition("\n")[0] + "\n```\n"),
        ("a.txt", "Notes\n\n" + "Moss grows on walls. " * 100 + "\n\nCite as:\n\n" + RIS),
        ("a.txt", "Title: Notes\nAuthors: Ada Example\n\nMoss grows on walls.\n"),
        (
            "a.tex",
            f"\\begin{{filecontents}}{{a.bib}}\n{BIBTEX}\\end{{filecontents}}\\title{{Notes}}\\begin{{document}}x",
        ),
    ],
)
def test_a_paper_that_quotes_a_record_stays_a_paper(study, tmp_path, name, text):
    assert [(paper.title, paper.full_text) for paper in study.add_papers(written(tmp_path, name, text))] == [
        ("Notes", True)
    ]


def test_a_library_is_refused_where_one_paper_is_wanted(tmp_path):
    with pytest.raises(InputError, match="a library's export, not a paper"):
        read_paper(written(tmp_path, "a.txt", RIS))
