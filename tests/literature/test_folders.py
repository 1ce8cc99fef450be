import pytest

from ascientist.errors import InputError
from tests.literature.samples import packed, written

SKIPPED = {
    "draft.docx": b"PK\x03\x04",
    "scores.csv": "a,b\nM\xfcller,2\n".encode("cp1252"),
    "settings.json": '{"title": "no library"}',
    "source.tar.gz": packed({"a.tex": "x"}),
    "old.bib.bak": "@book{a, title={Old}}",
    ".hidden.md": "# Hidden",
    "tex/refs.bib": "@book{lee, title={Roads}}",
    "tex/plot.pdf": "a figure",
    "tex/unused.tex": "A draft.",
}
READ = {
    "a.md": "# Roads\nGravel.",
    "tex/main.tex": r"\title{Rivers}\begin{document}\input{part}\includegraphics{plot}\bibliography{refs}",
    "tex/part.tex": "Water.",
    "tex/main.bbl": "",
}


@pytest.fixture
def folder(tmp_path):
    for name, content in (SKIPPED | READ | {".git/config": "x"}).items():
        written(tmp_path / "mine", name, content)
    (tmp_path / "mine/linked").symlink_to(tmp_path / "mine/tex")
    return tmp_path / "mine"


def test_every_file_that_is_skipped_is_named(study, folder, capsys):
    added = study.add_papers(folder)
    names = [*SKIPPED, ".git", "linked"]
    assert [paper.title for paper in added] == ["Roads", "Rivers"]
    assert set(added.skipped) == {folder / name for name in names}
    assert added.skipped[folder / "tex/plot.pdf"] == "a figure of main.tex"
    told = capsys.readouterr().err
    assert all(f"mine/{name}" in told for name in names) and "cp1252" not in told


def test_skipped_files_are_named_beside_a_refusal(study, folder):
    written(folder, "broken.pdf", "x")
    with pytest.raises(InputError, match=r"broken\.pdf") as refusal:
        study.add_papers(folder)
    assert folder / "draft.docx" in refusal.value.skipped


def test_a_folder_with_no_papers_names_what_it_has(study, tmp_path, capsys):
    with pytest.raises(InputError, match="holds no papers"):
        study.add_papers(written(tmp_path / "mine", "a.docx", "x").parent)
    assert "mine/a.docx" in capsys.readouterr().err


def test_a_file_that_is_also_given_by_name_is_not_skipped(study, folder):
    added = study.add_papers(folder, folder / "tex/refs.bib")
    assert len(added) == 3 and folder / "tex/refs.bib" not in added.skipped


def test_the_view_names_the_skipped_files(study, folder):
    from ascientist.ui.papers import PaperShelf

    for number in range(30):
        written(folder, f"{number}.docx", "x")
    shelf = PaperShelf(study)
    shelf._add(str(folder))
    study.wait(*shelf._submitted)
    shelf._feed.refresh()
    (job,) = shelf._jobs
    shelf.close()
    assert all(f"mine/{number}.docx" in job["notices"][-1] for number in range(30))
