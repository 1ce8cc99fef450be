import pytest
from markdown_it import MarkdownIt

from ascientist.errors import InputError
from ascientist.text import fenced, markdown, number, printable, read_text


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32", "cp1252"])
@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
def test_a_file_reads_the_same_however_it_was_saved(tmp_path, encoding, ending):
    (tmp_path / "a").write_bytes(f"café{ending}“two”{ending}".encode(encoding))
    assert read_text(tmp_path / "a") == "café\n“two”\n"


@pytest.mark.parametrize(("content", "cause"), [(b"x" * 2**21, "limit of 1 MB"), (b"\x89PNG\0\0", "not a text file")])
def test_what_is_no_small_text_is_refused(tmp_path, content, cause):
    (tmp_path / "a").write_bytes(content)
    with pytest.raises(InputError, match=cause):
        read_text(tmp_path / "a")


@pytest.mark.parametrize(
    "text",
    ["<img src=x onerror=y>", "![a](b) [c](d)", "# a", "- a", "---", "1. a", "*a* _b_ `c` d_e", "a | b", "&lt; \\*"],
)
def test_markdown_shows_text_as_typed(text):
    blocks = MarkdownIt().parse(markdown(text))
    assert [block.type for block in blocks] == ["paragraph_open", "inline", "paragraph_close"]
    assert [(part.type, part.content) for part in blocks[1].children] == [("text", text)]


def test_code_cannot_close_its_fence():
    (block,) = MarkdownIt().parse(fenced("a\n```\n<script>"))
    assert block.content == "a\n```\n<script>\n"


def test_terminal_codes_are_dropped():
    assert printable("\x1b[31mred\x1b]0;title\x07\nnext") == "red]0;title\nnext"


@pytest.mark.parametrize(("value", "shown"), [(0.26789, "0.268"), (-0.0, "0"), (12345.6, "12,346"), (2e-7, "2e-07")])
def test_numbers(value, shown):
    assert number(value) == shown
