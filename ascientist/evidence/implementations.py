"""What differs between the code of several runs. It is read, never run."""

import ast
import re
from collections.abc import Sequence
from contextlib import suppress
from difflib import SequenceMatcher
from statistics import fmean
from typing import Any

from ascientist.records.findings.meta import Implementation
from ascientist.records.runs.run import Run
from ascientist.text import parse_python

MAX_LISTED = 12
MAX_TOKENS = 3000


def compare(runs: Sequence[Run]) -> list[Implementation]:
    """Describes what sets each run's code apart. Returns nothing where all runs have the same code."""
    if len({tuple(cell.source for cell in run.versions[-1].cells) for run in runs if run.versions}) < 2:
        return []
    trees = {run.id: tree for run in runs if run.versions and (tree := _tree(run)).body}
    texts = {id: ast.unparse(tree) for id, tree in trees.items()}
    if len(set(texts.values())) < 2:
        return []
    words = {id: re.findall(r"\w+", text)[:MAX_TOKENS] for id, text in texts.items()}
    calls = {id: _library_calls(tree) for id, tree in trees.items()}
    numbers = {id: _numbers(tree) for id, tree in trees.items()}
    common_calls, common_numbers = set.intersection(*calls.values()), set.intersection(*numbers.values())
    return [
        Implementation(
            run=run.id,
            outcome=run.outcome(),
            author=run.author,
            iterations=run.iterations,
            lines=sum(bool(line.strip()) for line in texts[run.id].splitlines()),
            similarity=fmean(
                SequenceMatcher(None, words[run.id], words[id]).ratio() for id in list(words)[:11] if id != run.id
            ),
            calls=sorted(calls[run.id] - common_calls)[:MAX_LISTED],
            numbers=sorted(numbers[run.id] - common_numbers)[:MAX_LISTED],
            deviations=run.deviations,
            flags=sorted({flag.check for flag in run.flags if flag.severity == "block"}),
            mechanisms={
                node.name: ast.unparse(node)
                for node in ast.walk(trees[run.id])
                if isinstance(node, ast.FunctionDef) and node.name in run.plan.mechanisms
            },
        )
        for run in runs
        if run.id in trees
    ]


def _tree(run: Run) -> ast.Module:
    statements: list[ast.stmt] = []
    for cell in run.versions[-1].cells:
        if cell.kind == "code":
            with suppress(SyntaxError, ValueError, RecursionError):  # a failed run's, or one with IPython's magics
                statements += parse_python(cell.source).body
    return ast.Module(statements, [])


def _library_calls(tree: ast.Module) -> set[Any]:
    imported = {(a.asname or a.name).split(".")[0] for a in ast.walk(tree) if isinstance(a, ast.alias)} - {"lab"}
    called = (ast.unparse(node.func) for node in ast.walk(tree) if isinstance(node, ast.Call))
    return {name for name in called if re.fullmatch(r"[\w.]+", name) and name.split(".")[0] in imported}


def _numbers(tree: ast.Module) -> set[Any]:
    values = (node.value for node in ast.walk(tree) if isinstance(node, ast.Constant))
    return {float(v) for v in values if isinstance(v, int | float) and v not in (0, 1, 2) and abs(v) < 1e300}
