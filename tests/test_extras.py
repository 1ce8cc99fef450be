"""The check that CI makes of the extras, on a project that needs no package index."""

import os
import subprocess
import sys
from importlib.util import find_spec

from tests.conftest import lacking
from tests.samples import ROOT

PROJECT = """
[project]
name = "sample"
version = "1"
classifiers = ["Programming Language :: Python :: 3.11", "Programming Language :: Python :: 3.14"]
[project.optional-dependencies]
broken = ["words>=1; python_version >= '3.14'", "words<1; python_version >= '3.14'"]
sound = []
"""


def test_an_extra_that_cannot_be_resolved_on_one_python_fails_the_check(tmp_path):
    if not find_spec("uv"):
        lacking("uv is not installed")
    (tmp_path / "pyproject.toml").write_text(PROJECT)
    command = [sys.executable, ROOT / "scripts/resolve_extras.py"]
    done = subprocess.run(command, cwd=tmp_path, env=os.environ | {"UV_OFFLINE": "1"}, capture_output=True, text=True)
    assert done.returncode == 1
    assert "`broken` cannot be resolved on Python 3.14" in done.stdout and "words<1" in done.stdout
    assert "`sound` resolves on Python 3.11 and 3.14" in done.stdout
