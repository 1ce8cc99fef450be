"""The manual holds: its links lead somewhere, its commands exist, and its examples run.

A page's shell and Python blocks are run, unless the comment `not run: REASON` stands above them. A block under the
comment `saved as: PATH` is written to that file. Each line of a block of the language `output` must be printed.
"""

import os
import re
import shlex
import shutil
import subprocess
import sys
import tomllib
from itertools import pairwise
from pathlib import Path

import pytest
from markdown_it import MarkdownIt

from ascientist.records.settings import Settings
from tests import scripted
from tests.commands import commands
from tests.model_server import serving
from tests.samples import ROOT
from tests.stored import stored_study

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
LONGEST_MANUAL = 27_000  # words


def page_name(page):
    return page.stem


each_page = pytest.mark.parametrize("page", PAGES, ids=page_name)


def tokens(page):
    return [
        each
        for token in MarkdownIt("js-default", {"html": True}).parse(page.read_text())
        for each in (token, *(token.children or ()))
    ]


def blocks(page):
    """Each fenced block, with the comment that stands above it."""
    for before, token in pairwise(tokens(page)):
        if token.type == "fence":
            comment = re.match(r"<!-- (.*) -->", before.content)
            yield (comment[1] if comment else ""), token


def anchors(page):
    headings = [after.content for token, after in pairwise(tokens(page)) if token.type == "heading_open"]
    return {re.sub(r"[^\w -]", "", re.sub(r"\]\(.*?\)", "", text)).lower().replace(" ", "-") for text in headings}


@each_page
def test_links_lead_somewhere(page):
    targets = [token.attrs.get("href") or token.attrs.get("src") for token in tokens(page)]
    for target in (each for each in targets if each and "://" not in each):
        name, _, anchor = target.partition("#")
        path = page.parent / name if name else page
        assert path.exists() and (not anchor or anchor in anchors(path)), target


@each_page
def test_commands_options_and_settings_exist(page):
    for token in (each for each in tokens(page) if each.type in ("fence", "code_inline")):
        if token.info == "toml":
            Settings.model_validate(tomllib.loads(token.content))
        if token.info == "python":
            compile(token.content, page.name, "exec")
        joined = token.content.replace("\\\n", "")
        for line in re.findall(r"(?:^|&& )ascientist ([a-z][^&|;\n]*)", joined, re.MULTILINE):
            words = shlex.split(line, comments=True)
            command = commands().get(" ".join(words[:2])) or commands().get(words[0])
            assert command or line in {name.split()[0] for name in commands()}, line
            if command and words[0] != "lab":  # whose other options are JupyterLab's
                known = {name for each in command.params for name in (*each.opts, *each.secondary_opts)}
                assert {word for word in words if re.match(r"--?[a-z]", word)} <= known | {"--help"}, line


def test_the_readme_lists_every_page():
    names = [page.relative_to(ROOT).as_posix() for page in PAGES[1:] if page.name != "index.md"]
    assert [name for name in names if f"({name})" not in PAGES[0].read_text()] == []


def test_the_manual_stays_short():
    assert sum(len(page.read_text().split()) for page in PAGES) <= LONGEST_MANUAL


def script(page):
    """The shell examples, each starting where the last one ended, and then the Python ones."""
    shell, python = "", ""
    for comment, block in blocks(page):
        if comment.startswith("saved as: "):
            shell += f"cat > {comment.removeprefix('saved as: ')} <<'END'\n{block.content}END\n"
        elif comment.startswith("not run: ") or block.content.startswith("make "):
            continue
        elif block.info == "sh":
            shell += block.content
        elif block.info == "python":
            python += block.content
    assert not re.search(r"^(pip|export|jupyter|ascientist lab)\b", shell, re.MULTILINE), "mark it as not run"
    if not shell and not python:
        return ""
    return f"set -e\n(:\n{shell})\npython - <<'END'\n{python}\nEND\n"


@pytest.mark.parametrize("page", [page for page in PAGES if script(page)], ids=page_name)
def test_examples_run(page, tmp_path):
    """In a study that has a confirmed run, with a scripted model, and with the files that the pages suppose."""
    folder = stored_study(tmp_path).folder
    shutil.copytree(ROOT / "examples", folder / "examples")
    shutil.copytree(ROOT / "demo/papers", tmp_path / "papers")
    for place in (tmp_path, folder):
        (place / "survey.csv").write_text("age,churn\n31,0\n58,1\n")
    shutil.copy(folder / "runs/run-1/plan.yaml", folder)
    shutil.copy(folder / "runs/run-1/full-trials.csv", folder / "trials.csv")
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    with serving() as (model, variables):
        model.say(scripted.ideas("a", "b", "c"), scripted.plan(), scripted.code(), scripted.accept(), scripted.plan())
        variables |= {"HOME": str(tmp_path), "PATH": path, "ANTHROPIC_BASE_URL": variables["OPENAI_BASE_URL"]}
        done = subprocess.run(
            ["bash", "-c", script(page)],
            cwd=folder,
            env=os.environ | variables,
            capture_output=True,
            text=True,
            timeout=600,
        )
    assert done.returncode == 0, done.stdout + done.stderr
    quoted = [line for _, block in blocks(page) if block.info == "output" for line in block.content.splitlines()]
    assert [line for line in quoted if line not in done.stdout + done.stderr] == []
