"""Chinese, Arabic and Russian in a PDF and in LaTeX: each character is shown, or is named in a warning."""

import base64
import ctypes
import io
import re
import shutil
import subprocess
import unicodedata

import nbformat
import pypdfium2
import pytest
from nbformat import v4
from PIL import Image, ImageChops

from ascientist.reports import picture
from ascientist.reports.paper import plots
from ascientist.reports.typeset import direction, fonts, nodes, pdflatex, save
from ascientist.reports.typeset.nodes import Document, Node
from tests.conftest import lacking

CHINESE, RUSSIAN = "中文", "Привет"
PEACE, UPON_YOU, BEH = "السلام", "عليكم", "\N{ARABIC LETTER BEH}"
ARABIC = f"{PEACE} {UPON_YOU}"
ALL = f"{CHINESE} {ARABIC} {RUSSIAN}"


@pytest.fixture
def chinese_font():
    if fonts.choose(CHINESE).missing:
        lacking("no Chinese font is installed")


@pytest.fixture
def no_fonts(monkeypatch, tmp_path):
    (tmp_path / "fonts.conf").write_text(f"<fontconfig><dir>{tmp_path / 'none'}</dir></fontconfig>")
    monkeypatch.setenv("FONTCONFIG_FILE", str(tmp_path / "fonts.conf"))


def compiled(path):
    """Compiles LaTeX with the engine that its first line names."""
    engine = re.match(r"% !TeX program = (\w+)\n", path.read_text())[1]
    package = "luaotfload.sty" if engine == "lualatex" else "booktabs.sty"
    if not shutil.which(engine) or subprocess.run(["kpsewhich", package], capture_output=True).returncode:
        lacking(f"{engine} is not installed")
    arguments = [engine, "-halt-on-error", "-interaction=nonstopmode", path.name]
    done = subprocess.run(arguments, cwd=path.parent, capture_output=True, text=True, errors="replace", timeout=300)
    assert done.returncode == 0, done.stdout[-1500:]
    assert "Missing character" not in path.with_suffix(".log").read_text(errors="replace")
    return path.with_suffix(".pdf")


def written(document, format, folder):
    """The PDF, and the warnings."""
    said = []
    path = save(document, format, folder / "a", said.append)
    return compiled(path) if format == "tex" else path, said


def glyphs(path):
    """Each letter of the first page, with its box and the name of its font."""
    page = pypdfium2.PdfDocument(path)[0].get_textpage()
    found = []
    for index in range(page.count_chars()):
        name = ctypes.create_string_buffer(100)
        pypdfium2.raw.FPDFText_GetFontInfo(page, index, name, 100, None)
        letter = unicodedata.normalize("NFKC", chr(pypdfium2.raw.FPDFText_GetUnicode(page, index)))
        found.append((letter, page.get_charbox(index), name.value.decode()))
    return found


def left_to_right(path, letters):
    shown = sorted((box[0], letter) for letter, box, _ in glyphs(path) if letter in letters)
    return "".join(letter for _, letter in shown)


def with_label(label):
    svg = picture.document("", 60, [f'<text x="340" y="40" font-size="30" text-anchor="middle">{label}</text>'])
    return Document([], [nodes.chart("label.svg", "")], pictures={"label.svg": svg.encode()})


@pytest.mark.parametrize("format", ["pdf", "tex"])
def test_each_script_is_shown_in_every_kind_of_block(chinese_font, tmp_path, format):
    said = nodes.text(ALL)
    blocks = [Node("heading", said, level=1), nodes.paragraph(nodes.strong(ALL), Node("code", text=ALL))]
    blocks += [nodes.bullets([said]), Node("table", said, rows=[said, said]), nodes.listing(ALL, "python")]
    blocks += [nodes.verdict([nodes.paragraph(ARABIC)]), Node("notice", [nodes.paragraph(ARABIC)])]
    blocks += [nodes.paragraph(ARABIC, Node("display", text="a+b"), ARABIC)]
    path, warnings = written(Document(said, blocks), format, tmp_path)
    assert [warning[:29] for warning in warnings] == (["Compile a.tex with `lualatex`"] if format == "tex" else [])
    shown = glyphs(path)
    for letter in (*CHINESE, "П"):
        assert sum(1 for found, _, _ in shown if found == letter) == 9
    assert not any(re.search("Libertinus|STIX|LM", font) for letter, _, font in shown if letter in CHINESE + UPON_YOU)


@pytest.mark.parametrize("format", ["pdf", "tex"])
def test_arabic_is_joined_and_runs_from_right_to_left_around_a_term_and_a_value(tmp_path, format):
    value = Node("value", nodes.text("3 to 4"))
    line = nodes.paragraph(f"{BEH * 3} {PEACE} X {UPON_YOU} ", value, f" {PEACE}")
    path, _ = written(Document([], [line]), format, tmp_path)
    assert left_to_right(path, f"34X{BEH}ع") == f"34عX{BEH * 3}"
    boxes = sorted(box for letter, box, _ in glyphs(path) if letter == BEH)
    assert boxes[0][2] >= boxes[1][0] and boxes[1][2] >= boxes[2][0]  # each letter touches the next


@pytest.mark.parametrize("format", ["pdf", "tex"])
def test_an_english_sentence_about_arabic_names_keeps_its_order(tmp_path, format):
    path, _ = written(Document([], [nodes.paragraph(f"{BEH * 2} - {UPON_YOU} 3 to 4")]), format, tmp_path)
    assert left_to_right(path, f"34{BEH}ع") == f"{BEH * 2}ع34"


@pytest.mark.parametrize(
    ("text", "passages"),
    [
        (f"{PEACE} beats {UPON_YOU} on {ARABIC}", [PEACE, UPON_YOU, ARABIC]),
        (f"The hypothesis: {ARABIC} GPT-4 {PEACE}. It held.", [f"{ARABIC} GPT-4 {PEACE}."]),
        (f"One is: {ARABIC} 12.5 ({PEACE}) and no more", [f"{ARABIC} 12.5 ({PEACE})"]),
        (f"By {ARABIC}. On {PEACE}", [f"{ARABIC}.", PEACE]),
        (f": {ARABIC} dropout? ", [f"{ARABIC} dropout?"]),
        (f"{RUSSIAN} {CHINESE}", []),
    ],
    ids=range(6),
)
def test_the_passages_that_run_from_right_to_left(text, passages):
    parts = list(direction.passages(text))
    assert [part for part, rtl in parts if rtl] == passages and "".join(part for part, _ in parts) == text


def test_russian_and_arabic_need_no_font_of_the_machine(no_fonts, tmp_path):
    document = with_label(f"{RUSSIAN} {ARABIC}")
    document.blocks.append(nodes.paragraph(f"{RUSSIAN} {ARABIC}\N{ZERO WIDTH NON-JOINER}"))
    path, warnings = written(document, "pdf", tmp_path)
    assert not warnings
    assert ["DejaVuSans" in font for letter, _, font in glyphs(path) if letter == "ع"] == [True, True]


def test_a_label_that_needs_two_fonts_looks_as_its_parts_do(chinese_font, tmp_path):
    def ink(label):
        path = save(with_label(label), "tex", tmp_path / "a", pytest.fail)
        page = pypdfium2.PdfDocument(path.with_name("label.pdf").read_bytes())[0].render(scale=3).to_pil()
        page = ImageChops.invert(page.convert("L"))
        left, _, right, _ = page.getbbox()
        assert abs(left + right - page.width) < 12
        return sum(shade * pixels for shade, pixels in enumerate(page.histogram()))

    assert ink(f"{CHINESE} {ARABIC}") == pytest.approx(ink(CHINESE) + ink(ARABIC), rel=0.1)


@pytest.mark.parametrize("format", ["pdf", "tex"])
def test_a_character_that_no_font_has_is_named_though_only_a_figure_has_it(no_fonts, tmp_path, format):
    drawn = plots.draw({"data": [{"type": "bar", "x": [CHINESE, RUSSIAN], "y": [1, 2]}]})
    document = Document([], [Node("figure", text="b.svg")], pictures={"b.svg": drawn})
    with pytest.warns(UserWarning, match=r"2 characters .*: 中 \(U\+4E2D\), 文 \(U\+6587\)\. .*fonts-noto-cjk"):
        save(document, format, tmp_path / "a")


def test_a_paper_warns_of_its_text_and_of_a_notebooks_boxes_and_an_english_report_of_nothing(
    no_fonts, finished, capsys
):
    path = finished.folder / "a.ipynb"
    Image.new("RGB", (40, 30)).save(png := io.BytesIO(), "png")
    complaint = r"UserWarning: Glyph 25991 (\N{CJK UNIFIED IDEOGRAPH-6587}) missing from font(s) DejaVu Sans."
    outputs = [v4.new_output("stream", name="stderr", text=complaint)]
    outputs += [v4.new_output("display_data", {"image/png": base64.b64encode(png.getvalue()).decode()})]
    cells = [v4.new_markdown_cell("# 中"), v4.new_code_cell("plot()", execution_count=1, outputs=outputs)]
    nbformat.write(v4.new_notebook(cells=cells), path)
    finished.write_paper(path, format="pdf")
    said = capsys.readouterr().err
    assert "paper.pdf cannot show 1 character that no font on this machine has: 中 (U+4E2D)" in said
    assert "The figure from nb-1, cell 2 was drawn with boxes for 文 (U+6587)" in said
    for format in ("pdf", "tex"):
        finished.report("run-1", format=format)
        assert not capsys.readouterr().err


def test_pdflatex_sets_every_character_that_is_left_to_it(tmp_path):
    every = "".join(chr(code) for code in range(0xA0, 0x3001) if chr(code).isprintable() or fonts.is_blank(chr(code)))
    beyond = pdflatex.unknown(every)
    left = [character for character in every if character not in beyond]
    assert set("éßłșλ≥±→↑€•") <= set(left) and set("Пħ") <= beyond
    document = Document(nodes.text("Cafe\N{COMBINING ACUTE ACCENT}"), [nodes.paragraph(" ".join(left))])
    _, warnings = written(document, "tex", tmp_path)
    assert not warnings and not (tmp_path / "fonts").exists()


def test_a_log_axis_has_plain_numbers():
    figure = {"data": [{"name": RUSSIAN, "y": [0.01, 100]}], "layout": {"yaxis": {"type": "log"}}}
    assert re.findall(r">(0\.01|100|[^<>]*\$[^<>]*)</text>", plots.draw(figure).decode()) == ["0.01", "100"]
