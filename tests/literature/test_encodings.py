import gzip
import json

import pytest
from typer.testing import CliRunner

from ascientist.cli import app
from ascientist.errors import InputError
from ascientist.literature.repositories.pinning import pin
from tests.literature.samples import written

CHINESE = (
    "@article{zh, author={张三 and 李四}, title={苔藓在北墙上的生长}, abstract={苔藓在阴凉的砖墙上生长得更快。}, "
    "journal={示例学报}, year={2020}}"
)
POLISH = "Wzrost mchów na północnych ścianach"


def test_an_encoding_that_is_not_utf_8_is_named_once(study, tmp_path, capsys):
    (paper,) = study.add_papers(written(tmp_path, "gbk.bib", CHINESE, "gbk"))
    assert (paper.title, paper.authors) == ("苔藓在北墙上的生长", ["张三", "李四"])
    assert capsys.readouterr().err.count("gbk.bib was read as gb18030") == 1
    study.add_papers(written(tmp_path, "a.bib", CHINESE))
    assert "was read as" not in capsys.readouterr().err


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.txt", f"TY  - JOUR\nTI  - {POLISH}\nER  -\n"),
        ("a.json", json.dumps({"title": POLISH, "type": "book"}, ensure_ascii=False)),
        ("a.md", f"# {POLISH}\nText."),
        ("a.gz", rf"\title{{{POLISH}}}\begin{{document}}Text.\end{{document}}"),
    ],
)
def test_the_option_overrides_the_encoding(tmp_path, name, text):
    content = text.encode("cp1250")
    file = written(tmp_path, name, gzip.compress(content) if name == "a.gz" else content)
    arguments = ["papers", "add", str(file), "--encoding", "cp1250", "--json", "--study", str(tmp_path / "study")]
    result = CliRunner().invoke(app, arguments)
    assert [paper["title"] for paper in json.loads(result.stdout)] == [POLISH]


def test_the_encoding_of_packed_source_is_named_with_the_archive(study, tmp_path, capsys):
    source = r"\title{Müller's café}\begin{document}Text.\end{document}".encode("cp1252")
    study.add_papers(written(tmp_path, "a.gz", gzip.compress(source)))
    assert "a.gz was read as cp1252" in capsys.readouterr().err


def test_an_unknown_encoding_is_refused(study, tmp_path):
    with pytest.raises(InputError, match="no known encoding"):
        study.add_papers(written(tmp_path, "a.bib", CHINESE), encoding="klingon")


def test_a_repositorys_files_are_decoded_like_any_other(tmp_path):
    written(tmp_path / "code", "a.py", "# by Jürgen Müller\r\n", "cp1252")
    written(tmp_path / "code", "binary", b"\x7fELF\0\0\0\x01\x02")
    assert pin(str(tmp_path / "code")).files == {"a.py": "# by Jürgen Müller\n"}
