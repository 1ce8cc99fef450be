import pytest

from tests.literature.samples import TITLE, two_columns, written


def record(*fields):
    return "\n".join(["TY  - JOUR", f"TI  - {TITLE}", "AU  - Lee, Ann", "PY  - 2021", *fields, "ER  -\n"])


@pytest.mark.parametrize("together", [True, False])
@pytest.mark.parametrize("shared", ["", "UR  - https://arxiv.org/abs/2101.00001", "L1  - volume.pdf"])
def test_works_with_different_dois_stay_apart(study, tmp_path, together, shared):
    written(tmp_path, "volume.pdf", two_columns())
    records = [record(f"DO  - {doi}", shared) for doi in ("10.5555/abstract.9", "10.5555/abstract.91")]
    for text in (["".join(records)] if together else records) * 2:
        study.add_papers(written(tmp_path, "a.ris", text))
    assert [paper.doi for paper in study.papers()] == ["10.5555/abstract.9", "10.5555/abstract.91"]


@pytest.mark.parametrize("order", [1, -1])
def test_an_arxiv_preprint_and_its_journal_version_are_one_paper_with_both_identifiers(study, tmp_path, order):
    records = [record("DO  - 10.48550/arXiv.2101.00001"), record("DO  - 10.5555/article.1"), record()][::order]
    (paper,) = study.add_papers(written(tmp_path, "a.ris", "".join(records)))
    assert (paper.arxiv, paper.doi) == ("2101.00001", "10.5555/article.1")
    (other,) = study.add_papers(written(tmp_path, "a.ris", record("DO  - 10.5555/abstract.9")))
    assert other.id != paper.id


def test_records_with_different_pubmed_ids_stay_apart(study, tmp_path):
    text = "".join(f"PMID- {pmid}\nTI  - {TITLE}\nAU  - Lee A\n\n" for pmid in (1, 2, 1))
    assert [paper.pmid for paper in study.add_papers(written(tmp_path, "a.nbib", text))] == ["1", "2"]
