"""What a command does not import, since each of these costs a noticeable part of a second."""

import subprocess
import sys

import pytest


def printed(program):
    return subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=True).stdout.split()


@pytest.mark.parametrize(
    ("program", "unwanted"),
    [
        ("import ascientist", {"pydantic", "numpy", "typer"}),
        ("import ascientist.cli; ascientist.Study({folder!r}).status()", {"numpy", "nbformat", "jinja2", "docker"}),
        (
            "import ascientist.grammar as g; g.defer(); import ascientist.workflow.runs.command",
            {"lark", "scipy.stats", "scipy.optimize", "openai", "anthropic", "plotly"},
        ),
    ],
)
def test_heavy_libraries_wait_until_they_are_needed(study, program, unwanted):
    loaded = printed(f"{program.format(folder=str(study.folder))}; import sys; print(*sys.modules)")
    assert "ascientist" in loaded and not unwanted & set(loaded)


def test_the_deferred_grammar_is_loaded_by_its_first_use(tmp_path):
    (tmp_path / "rfc3987_syntax.py").write_text("print('loaded')\nis_valid_syntax = lambda term, text: ' ' not in text")
    program = f"""
import sys; sys.path.insert(0, {str(tmp_path)!r})
from ascientist import grammar; grammar.defer()
import jsonschema
print("imported")
print(*(jsonschema.FormatChecker().conforms(text, "iri") for text in ("a:b", "a b")))"""
    assert printed(program) == ["imported", "loaded", "True", "False"]


def test_importing_and_using_the_package_changes_nothing_global(study):
    program = f"""
import gc, sys
gc.disable = gc.freeze = None
import ascientist.cli
ascientist.Study({str(study.folder)!r}).status()
print("rfc3987_syntax" in sys.modules)"""
    assert printed(program) == ["False"]
