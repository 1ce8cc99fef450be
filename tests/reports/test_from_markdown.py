"""A method's Markdown is typeset in every format, and what is not safe stays text."""

import re

import pytest
from markdown_it import MarkdownIt
from pypdf import PdfReader

from ascientist.bundles.comparing import visible_text
from ascientist.reports import typeset
from ascientist.reports.typeset import nodes
from ascientist.reports.typeset.from_markdown import blocks_of

METHOD = r"""## Steps
We fit **ridge** with `alpha=1`,
and *no* intercept, at $\lambda \ge 0$ or \(\mu\).

3. Draw the rows.
   - Half are noisy.
4. Solve it:

   $$\hat\beta = \arg\min_\beta \|y - X\beta\|^2$$

| Name | Size |
| --- | --- |
| `a\|b` | $n^2$ |

> As in [the paper](https://example.org/p).

```python
fit(x)
```
"""


def written(text, format):
    document = nodes.Document(nodes.text("A title"), blocks_of(text), style="report")
    return typeset.FORMATS[format](document).source()


def body(page):
    return page.partition("<main>")[2].partition("</main>")[0]


def test_a_page_has_its_lists_tables_code_and_formulas():
    page = body(written(METHOD, "html"))
    assert "<p>We fit <strong>ridge</strong> with <code>alpha=1</code>, and <em>no</em> intercept, at <math" in page
    assert '<ol start="3"><li>Draw the rows.<ul><li>Half are noisy.</li></ul>' in page
    assert (page.count("<math"), page.count('display="block"')) == (4, 1)
    assert "<td><code>a|b</code></td>" in page and '<pre class="python">fit(x)</pre>' in page
    assert 'href="https://example.org/p">https://example.org/p</a>' in page.replace(' target="_blank"', "")
    assert "<h" not in page


def test_the_markdown_that_is_written_reads_as_what_was_given():
    again = written(METHOD, "md").removeprefix("# A title")
    assert visible_text(body(written(again, "html"))).split() == visible_text(body(written(METHOD, "html"))).split()


def test_a_pdf_keeps_the_numbers_of_the_steps(tmp_path):
    document = nodes.Document(nodes.text("A title"), blocks_of(METHOD), style="report")
    text = PdfReader(typeset.save(document, "pdf", tmp_path / "method")).pages[0].extract_text()
    assert re.search(r"3\.\s*Draw the rows", text) and "Half are noisy" in text and "\\beta" not in text
    assert r"\[\hat\beta = " in written(METHOD, "tex")


@pytest.mark.parametrize(
    "prose",
    [
        "y = 2*x + 3*z",
        "x**2 + (y)**2",
        "It costs $5 or $10.",
        "weights[i](x) for n_train_rows",
        "<b>1 < 2</b>",
        "[1]: https://example.org",
    ],
)
def test_prose_that_only_looks_like_markup_is_kept(prose):
    assert "".join(block.plain() for block in blocks_of(prose)) == prose


@pytest.mark.parametrize("format", ["html", "md"])
@pytest.mark.parametrize(
    "text",
    [
        "<script>alert(1)</script> <img src=https://example.org/a.png>",
        "![a](https://example.org/a.png) [b](javascript:alert(1)) [c](other.html)",
        "`` ` <img src=x> ` ``",
        "$a`$ and `<img src=x>`",
        "| a |\n| - |\n| `x \\| <img src=x>` |",
        r"$\href{javascript:alert(1)}{x}$",
    ],
)
def test_nothing_is_run_fetched_or_linked_but_a_web_address(text, format):
    source = written(text, format)
    page = body(source) if format == "html" else MarkdownIt().enable("table").render(source)
    assert not re.search("<(script|img|a) ?", page)


def test_a_formula_with_a_command_that_tex_would_obey_is_shown_as_source():
    assert r"\input" not in written(r"$\input{notes}$", "tex")


@pytest.mark.parametrize("text", ["> " * 2000 + "the end", "".join(f"{'  ' * n}- a\n" for n in range(30)) + "the end"])
def test_deep_nesting_loses_no_words(text):
    assert "the end" in written(text, "html")
