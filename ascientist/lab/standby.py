"""Keeps a sandbox ready for the next repair: its libraries stay imported, and each notebook runs in a fork.

No cell ever runs in this process, so nothing of one version of the code reaches the next.
"""

import ast
import gc
import importlib
import json
import os
import shutil
import sys
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

import nbformat

from ascientist.lab import kernel, runner
from ascientist.lab.protocol import NOTEBOOK_FILE, REPOSITORY_FOLDER

# Slow to import, and known to work in a fork that is made afterwards.
LIBRARIES = {
    *("numpy", "pandas", "scipy", "sklearn", "plotly", "joblib", "matplotlib", "seaborn"),
    *("networkx", "nltk", "statsmodels", "sympy", "torch", "transformers"),
}


def main(job: dict[str, Any], files: dict[str, str]) -> None:
    """Runs the job whose files have been written, and further ones if it asks for that."""
    os.dup2(2, 1)
    if not (job["standby"] and kernel.FORKS):
        runner.run(job, time.monotonic() + job["seconds"])
    runner.adopt_orphans()
    work = Path.cwd()
    os.environ.setdefault("MPLBACKEND", "module://matplotlib_inline.backend_inline")  # as a kernel does
    kernel.preload()
    nbformat.validate(nbformat.v4.new_notebook())  # compiles the schema
    while True:
        deadline = time.monotonic() + job["seconds"]
        for name in imported(files):
            with suppress(Exception):  # the cell that imports it will show the error
                importlib.import_module(name)
        gc.freeze()  # a fork's collector would touch, and so copy, every page
        child = os.fork()
        if child == 0:
            runner.run(job, deadline)
        if os.waitpid(child, 0)[1] or not _clean_up(work, job["other_folders"]):
            os._exit(0)
        runner.send(event="ready")
        line = sys.stdin.buffer.readline()
        if not line:
            shutil.rmtree(work, ignore_errors=True)
            os._exit(0)
        job, files = json.loads(line)
        for name, text in files.items():
            Path(name).parent.mkdir(parents=True, exist_ok=True)
            Path(name).write_text(text, encoding="utf-8")
        importlib.invalidate_caches()


def imported(files: dict[str, str]) -> Iterator[str]:
    """The libraries' modules that the cells import, and those that codeblocks import at their top."""
    cells = ["".join(cell["source"]) for cell in json.loads(files[NOTEBOOK_FILE])["cells"]]
    apart = ("ascientist/", f"{REPOSITORY_FOLDER}/")  # a repository's files run in processes of their own
    blocks = [text for name, text in files.items() if name.endswith(".py") and not name.startswith(apart)]
    if any("trial.split(" in source for source in cells + blocks):
        yield "sklearn.model_selection"
    nodes: list[ast.AST] = []
    for source in cells + blocks:
        with suppress(SyntaxError, ValueError, RecursionError):
            tree = ast.parse(source)
            nodes += ast.walk(tree) if source in cells else tree.body
    for node in nodes:
        names = [alias.name for alias in node.names] if isinstance(node, ast.Import | ast.ImportFrom) else []
        if isinstance(node, ast.ImportFrom):
            names = [f"{node.module}.{name}" for name in names]  # which imports the module, whatever the name is
        yield from (name for name in names if name.partition(".")[0] in LIBRARIES and "__main__" not in name)


def _clean_up(work: Path, other_folders: list[str]) -> bool:
    """Ends the notebook's processes and removes its files. Returns whether nothing is left."""
    runner.end_children()
    with suppress(ChildProcessError):
        while True:
            os.wait()
    try:
        for path in work.iterdir():
            if path.is_dir() and not path.is_symlink():
                shutil.rmtree(path)
            else:
                path.unlink()
    except OSError:
        return False
    return not any(any(Path(folder).iterdir()) for folder in other_folders)
