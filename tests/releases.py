"""An older release of a dependency, for a process that should meet it in place of the installed one."""

import os
import subprocess
import sys
import tomllib

from packaging.requirements import Requirement

from tests.conftest import lacking
from tests.samples import ROOT


def release(name, version, folder):
    """The variables with which a new process imports that release, which our requirements must admit."""
    required = map(Requirement, tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"])
    assert version in next(each for each in required if each.name == name).specifier
    target = folder / f"{name}-{version}"
    options = ["--quiet", "--no-deps", "--no-compile", "--retries=1", "--target", target]
    done = subprocess.run(
        [sys.executable, "-m", "pip", "install", *options, f"{name}=={version}"], capture_output=True, text=True
    )
    if done.returncode:
        lacking(f"{name} {version} could not be fetched: {done.stderr[-300:]}")
    return {"PYTHONPATH": os.pathsep.join(filter(None, [str(target), os.environ.get("PYTHONPATH")]))}
