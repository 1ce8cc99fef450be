"""Checks that each extra of a project can be resolved, on the first and the last Python that its classifiers name.

    python scripts/resolve_extras.py [PYPROJECT]

uv reads only the packages' metadata, so nothing is installed and PyTorch is not downloaded.
"""

import os
import subprocess
import sys
import tomllib
from pathlib import Path


def conflict(path: Path, extra: str, python: str) -> str:
    """The resolver's reason, or nothing where the extra can be installed."""
    command = [sys.executable, "-m", "uv", "pip", "compile", "--quiet", "--python", sys.executable, str(path)]
    variables = dict(os.environ)
    for pips, uvs in (("PIP_INDEX_URL", "UV_DEFAULT_INDEX"), ("PIP_CERT", "SSL_CERT_FILE")):
        if value := variables.get(pips):  # uv does not read pip's settings
            variables.setdefault(uvs, value)
    options = ["--extra", extra, "--python-version", python]
    done = subprocess.run([*command, *options], env=variables, capture_output=True, text=True)
    return (done.stderr.strip() or f"uv ended with status {done.returncode}") if done.returncode else ""


def main(path: Path) -> int:
    project = tomllib.loads(path.read_text("utf-8"))["project"]
    named = [line.rpartition(" :: ")[2] for line in project.get("classifiers", []) if ":: Python :: 3." in line]
    pythons = sorted({*named[:1], *named[-1:]}) or [f"{sys.version_info.major}.{sys.version_info.minor}"]
    status = 0
    for extra in project.get("optional-dependencies", {}):
        for python in pythons:
            if reason := conflict(path, extra, python):
                print(f"The extra `{extra}` cannot be resolved on Python {python}. Check {path}:\n{reason}")
                status = 1
                break
        else:
            print(f"The extra `{extra}` resolves on Python {' and '.join(pythons)}.")
    return status


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1] if sys.argv[1:] else "pyproject.toml")))
