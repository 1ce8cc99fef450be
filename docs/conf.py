"""The site's settings. `make docs` builds it."""

import re
import runpy
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
reference = runpy.run_path(str(ROOT / "scripts" / "reference.py"))

project = html_title = "ascientist"
extensions = ["myst_parser", "sphinx.ext.autodoc"]
html_theme = "furo"
html_show_copyright = False
html_copy_source = False
smartquotes = False  # which would turn the two hyphens of an option into a dash

myst_enable_extensions = ["deflist"]
myst_heading_anchors = 4

default_role = "code"  # docstrings put names between single backticks
autodoc_inherit_docstrings = False
autodoc_preserve_defaults = True
python_use_unqualified_type_names = True
maximum_signature_line_length = 100
toc_object_entries_show_parents = "hide"


def readme():
    """Gives the README with its links as seen from docs/."""
    text = (ROOT / "README.md").read_text("utf-8")
    return re.sub(r"\]\((?!\w+:|#)", "](../", text).replace("](../docs/", "](")


def complete(app, page, source):
    """Adds what only the site has: the README as its first page, and every command's help."""
    text = source[0].replace("../README.md", "index.md")
    if page == "index":
        text = readme() + "\n" + text[text.index("```{toctree}") :]
    elif page == "reference/options":
        text += "\n".join(reference["options"]())
    elif page == "reference/commands":
        text = re.sub(r"(?m)^- `([a-z -]+)`:", lambda m: f"- [`{m[1]}`](options.md#{m[1].replace(' ', '-')}):", text)
    source[0] = text


def setup(app):
    app.connect("source-read", complete)
