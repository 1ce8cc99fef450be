import io

import pytest
from pypdf import PdfWriter

from ascientist.errors import InputError
from ascientist.literature import reader
from ascientist.literature.formats.latex_source import gather
from ascientist.literature.reader import read_paper
from tests.literature.samples import packed
from tests.samples import make_pdf

BODY = (10, "We study whether things that are added to other things make those other things any better than before.")
PDF = make_pdf((9, "Under review at a conference"), (17, "A Study of Things"), (17, "That Help"), (12, "A. N. O"), BODY)


def rewritten(password=None, **metadata):
    writer, out = PdfWriter(clone_from=io.BytesIO(PDF)), io.BytesIO()
    writer.add_metadata({f"/{key}": value for key, value in metadata.items()})
    if password is not None:
        writer.encrypt(password, "owner", algorithm="AES-256")
    writer.write(out)
    return out.getvalue()


def read(tmp_path, name, content):
    (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    reading = read_paper(tmp_path / name)
    return reading.paper, reading.text


@pytest.mark.parametrize("content", [PDF, rewritten(Title="Microsoft Word - draft3", Author="admin"), rewritten("")])
def test_a_pdf_gets_its_title_from_the_page(tmp_path, content):
    paper, text = read(tmp_path, "a.PDF", content)
    assert (paper.title, paper.authors) == ("A Study of Things That Help", [])
    assert BODY[1] in text


@pytest.mark.parametrize(
    ("name", "content", "words"),
    [
        ("scan.pdf", make_pdf(), "scan.*OCR"),
        ("stamped.pdf", make_pdf((8, "Downloaded from the library")), "scan.*OCR"),
        ("locked.pdf", rewritten("secret"), "encrypted.*no password"),
        ("page.pdf", "<html>Please log in</html>", "not a PDF"),
        ("empty.pdf", "", "not a PDF"),
        ("empty.md", " \n", "no text"),
        ("a.docx", "x", "Give one of"),
    ],
)
def test_what_cannot_be_read_is_named_with_its_fix(tmp_path, name, content, words):
    with pytest.raises(InputError, match=f"{name}.*{words}"):
        read(tmp_path, name, content)


def test_latex_with_its_inputs_and_nothing_from_outside_its_folder(tmp_path):
    (tmp_path / "private.tex").write_text("PRIVATE")
    folder = tmp_path / "paper"
    folder.mkdir()
    (folder / "method.tex").write_text(r"We gain 5\% on $x^2$, see \href{a}{here}. \input{main}")
    source = r"""\documentclass{article}
% \title{An old title}
\title[Short]{On {B}ayes and\\ \emph{Caf\'e}s\thanks{Paid by {us}.}}
\author{Ann Lee$^1$\\ A University \and Bo M\"uller}\date{May 2021}
\begin{document}\maketitle \input{method} \input{../private} % a remark
\end{document}"""
    paper, text = read(folder, "main.tex", source)
    assert (paper.title, paper.authors, paper.year) == ("On Bayes and Cafés", ["Ann Lee", "Bo Müller"], 2021)
    assert "We gain 5% on $x^2$, see here." in text
    assert "PRIVATE" not in text and "remark" not in text


@pytest.mark.parametrize(
    ("content", "authors"),
    [
        ("---\ntitle: Things\nauthors: [A Lee, {name: B Kim}]\n---\nText.", ["A Lee", "B Kim"]),
        ("---\ntitle:\xa0\x1b[1mThings\x1b[0m\nauthor:\xa0A Lee\n---\nText.", ["A Lee"]),
        ("A preprint\n\n# Things\n\nText.", []),
        ("\n\nThings\n======\nText.", []),
    ],
)
def test_markdown_and_text(tmp_path, content, authors):
    paper, _ = read(tmp_path, "a.md", content)
    assert (paper.title, paper.authors) == ("Things", authors)


def test_front_matter_that_cannot_be_read_is_named(study, tmp_path, capsys):
    (tmp_path / "a.md").write_text("---\ntitle: Things: a study\nyear: 2020\n---\nText.")
    assert [paper.title for paper in study.add_papers(tmp_path / "a.md")] == ["Things: a study"]
    assert "a.md: its front matter is not valid YAML" in capsys.readouterr().err


def test_a_bad_file_is_named_the_rest_go_in_and_none_twice(study, tmp_path):
    folder = tmp_path / "papers"
    folder.mkdir()
    for name, content in {"a.pdf": make_pdf(), "b.txt": b"B\ntext", "c.txt": b"\xef\xbb\xbfB\r\ntext\r\n"}.items():
        (folder / name).write_bytes(content)
    with pytest.raises(InputError, match=r"a\.pdf.*\nThe rest went in: paper-1"):
        study.add_papers(folder)
    assert [paper.title for paper in study.papers()] == ["B"]


def test_a_latex_project_is_one_paper_with_its_macros_and_without_its_drafts(study, tmp_path, capsys):
    files = {
        "main.tex": r"""\input{macros}\title{\method: Routing}\begin{document}
We train \method at rate \lr, \versus{a}{b}. \iffalse DRAFT \fi \begin{comment} DRAFT \end{comment}
See \url{x.test/a%20b} too. \input parts/one \subfile{parts/two} \import{parts/}{three} \input{lost}
\end{document}""",
        "macros.tex": r"\newcommand{\name}{FastQ}\newcommand\method{\name\xspace}\def\lr{0.003}"
        r"\newcommand{\versus}[2]{#1 against #2}",
        "parts/one.tex": "One.",
        "parts/two.tex": r"\documentclass{subfiles}\begin{document}Two.\end{document}",
        "parts/three.tex": "Three.",
        "parts/unused.tex": "DRAFT",
    }
    (tmp_path / "tex/parts").mkdir(parents=True)
    for name, text in files.items():
        (tmp_path / "tex" / name).write_text(text)
    assert [paper.title for paper in study.add_papers(tmp_path / "tex")] == ["FastQ: Routing"]
    assert "without lost" in capsys.readouterr().err
    text = " ".join((study.folder / "papers/paper-1.extracted.txt").read_text().split())
    assert text.endswith("We train FastQ at rate 0.003, a against b. See <x.test/a%20b> too. One. Two. Three.")


def test_a_macro_cannot_blow_a_paper_up(tmp_path):
    with pytest.raises(InputError, match="limit of 2 MB"):
        read(tmp_path, "a.tex", r"\def\a{" + r"\a " * 500 + r"}\a")


PROJECT = {
    "main.tex": r"""\title{Routing}\begin{document}\begin{abstract}We route.\end{abstract}
\section{Our \emph{Method}}\label{m} As in \citep[p. 3]{lee, lost}. \subsection*{Details} \includegraphics{plot}
\bibliography{refs}\end{document}""",
    "refs.bib": "@book{lee, title={Roads}, author={Lee, Ann}, year=1999} @book{unused, title={Rivers}}",
    "plot.pdf": "not a paper",
}


def test_a_latex_project_gives_its_outline_and_what_it_cites_and_no_other_papers(study, tmp_path, monkeypatch):
    (tmp_path / "tex").mkdir()
    for name, text in PROJECT.items():
        (tmp_path / "tex" / name).write_text(text)
    gathered = []
    monkeypatch.setattr(reader, "gather", lambda path: gathered.append(path) or gather(path))
    (paper,) = study.add_papers(tmp_path / "tex")
    assert [(s.title, s.level) for s in paper.sections][1:3] == [("Our Method", 1), ("Details", 2)]
    assert (paper.abstract, paper.references) == ("We route.", ["Ann Lee. Roads. 1999."])
    assert len(gathered) == 1


def test_packed_source_prefers_its_compiled_references_and_writes_nothing_outside(tmp_path):
    compiled = r"\begin{thebibliography}{9}\bibitem[{Lee(1999)}]{lee} A.~Lee.\newblock Roads.\end{thebibliography}"
    outside = tmp_path / "escaped.tex"
    paper, _ = read(tmp_path, "source.tar.gz", packed(PROJECT | {"main.bbl": compiled, str(outside): "x"}))
    assert (paper.title, paper.references) == ("Routing", ["A. Lee. Roads."])
    assert not outside.exists()


def test_markdown_gives_its_sections_and_references(tmp_path):
    text = "# T\n## Abstract\nShort.\n## 1 Way\n```\n# code\n```\n### More\n## References\n1. One\n   more.\n2. Two."
    paper, text = read(tmp_path, "a.md", text)
    outline = [(section.title, section.level) for section in paper.sections]
    assert outline == [("Abstract", 1), ("Way", 1), ("More", 2), ("References", 1)]
    assert (paper.abstract, paper.references) == ("Short.", ["One more.", "Two."])
    assert text[paper.sections[1].start :].startswith("## 1 Way")
