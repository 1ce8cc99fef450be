"""What a run tested, as keys by which its other tries are found. A title is no part of any."""

import ast
import hashlib
import json
import re
from functools import lru_cache
from typing import NamedTuple

from ascientist.records.plans.carried import carried_in
from ascientist.records.plans.plan import Plan
from ascientist.records.runs.run import Run
from ascientist.text import parse_python


class QuestionKeys(NamedTuple):
    """Two runs are tries at one question if they have any of these in common."""

    origin: str  # its idea, or else its experiment
    code: str | None  # without comments and layout
    comparison: str  # what is compared on what, with the conditions as the plan describes them
    hypothesis: str  # what is compared on what, with the hypothesis
    wording: str  # the hypothesis and the conditions' descriptions, whatever the conditions and metrics are named


def question_keys(run: Run, idea: str | None) -> QuestionKeys:
    plan = run.plan
    subjects = _subjects(plan)
    conditions = {name: _words(about) for name, about in plan.conditions.items()}
    code = None
    if run.versions and (run.versions[-1].cells or plan.has_a_repository):
        statements = [_statements(cell.source) for cell in run.versions[-1].cells if cell.kind == "code"]
        code = _digest("".join(statements))
        if plan.has_a_repository:
            code = _digest([code, plan.command, carried_in(run.files)])
    return QuestionKeys(
        origin=idea or run.experiment,
        code=code,
        comparison=_digest([subjects, conditions]),
        hypothesis=_digest([subjects, _words(plan.hypothesis)]),
        wording=_digest([_words(plan.hypothesis), sorted(conditions.values())]),
    )


def version_key(run: Run) -> str:
    """The same for runs of one plan and, where the researcher gave the code, of the same code."""
    given = None if run.built else [cell.model_dump() for cell in run.versions[0].cells] if run.versions else []
    carried = sorted(carried_in(run.files).items())
    return _digest([run.plan.written(), given, run.codeblocks if not run.built else None, *carried])


def _subjects(plan: Plan) -> list[list[str]]:
    """The claims' conditions and metrics, or their columns, whichever way round and by whatever margin."""
    if plan.design.kind == "observations":
        sides = [name for claim in plan.claims for name in (claim.outcome, claim.by, claim.predictor) if name]
        return [plan.design.tables, sorted({plan.design.derive.get(name, name) for name in sides})]
    conditions = {name for claim in plan.claims for name in claim.compared()}
    metrics = {name for claim in plan.claims for name in claim.measured()}
    return [sorted(conditions or plan.conditions), sorted(metrics or plan.metrics)]


def _words(text: str) -> list[str]:
    return re.findall(r"\w+", text.casefold())


@lru_cache(maxsize=256)  # a run is saved every second while it is at work
def _statements(source: str) -> str:
    try:
        tree = parse_python(source)
        for node in ast.walk(tree):
            if isinstance(body := getattr(node, "body", None), list):
                body[:] = [statement for statement in body if not _is_prose(statement)]
        return "".join(ast.unparse(tree).split())
    except (SyntaxError, ValueError, RecursionError):  # such as a cell with IPython's magics
        return "".join(source.split())


def _is_prose(statement: ast.AST) -> bool:
    return isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Constant)


def _digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:16]
