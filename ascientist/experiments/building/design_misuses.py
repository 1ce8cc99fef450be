"""Where a model's cells surely do not fit the plan's design, found by reading them."""

import ast
from collections.abc import Iterator

from ascientist.errors import suggest
from ascientist.records.plans.plan import Plan
from ascientist.records.plans.resources import BUNDLED

Faults = Iterator[tuple[ast.AST | None, str]]

_DESIGN_OF = {"train": "prediction", "test": "prediction", "target": "prediction", "item": "items"}
_INSTEAD = {
    "simulation": "generate the data from trial.rng",
    "prediction": "use trial.train and trial.test",
    "items": "use trial.item",
    "observations": "use the rows that a function under @lab.prepare is given",
}


def design_misuses(module: ast.Module, plan: Plan) -> Faults:
    for node in ast.walk(module):
        if misuse := _misuse_of_the_trial(node, plan) or _loading(node, plan):
            yield node, misuse
        if isinstance(node, ast.FunctionDef):
            marks = [ast.unparse(mark) for mark in node.decorator_list]
            if "lab.condition" in marks and any(metric.score for metric in plan.metrics.values()):
                yield from _faults_of_what_is_returned(node, plan)
            if "lab.prepare" in marks and plan.design.kind != "observations":
                yield node, f"@lab.prepare is for a design of observations, and the plan's is {plan.design.kind}."


def _misuse_of_the_trial(node: ast.AST, plan: Plan) -> str | None:
    design = plan.design
    match node:
        case ast.Attribute(ast.Name("trial"), name, ast.Load()) if _DESIGN_OF.get(name, design.kind) != design.kind:
            return f"a trial of the design {design.kind} has no {name!r}; {_INSTEAD[design.kind]}."
        case ast.Subscript(ast.Attribute(ast.Name("trial"), part), key, ast.Load()):
            typed = key.value if isinstance(key, ast.Constant) else None
            if part == "setting" and isinstance(typed, str) and typed not in plan.factors:
                return f"KeyError: {typed!r} is not among the plan's factors; {suggest(typed, plan.factors)}"
            if part == "test" and design.target and (typed == design.target or ast.unparse(key) == "trial.target"):
                return "trial.test has no target. Return a prediction for each of its rows, and the harness scores it."
            if part == "item" and design.answer and typed == design.answer:
                return 'trial.item has no answer. Return {"prediction": ...}, and the harness scores it.'
        case ast.Call(ast.Attribute(ast.Name("trial"), "split"), arguments):
            if any(ast.unparse(argument) == "trial.test" for argument in arguments):
                return "trial.test is split already, and all its rows need a prediction. Split only trial.train."
    return None


def _loading(node: ast.AST, plan: Plan) -> str | None:
    """A call that reads a table which the host holds."""
    tables = plan.design.tables
    if not isinstance(node, ast.Call) or not tables:
        return None
    called = ast.unparse(node.func)
    given = [argument.value for argument in node.args if isinstance(argument, ast.Constant)]
    loader, _, name = called.rpartition(".")[2].partition("_")
    if called in ("lab.data", "lab.table", "tables.load") and given and len(given) == len(node.args):
        name = "/".join(map(str, given[:2]))
    elif loader != "load" or name not in BUNDLED or node.args:
        return None
    if name not in tables:
        return None
    return f"the harness holds {name!r}, so the code must not load it; {_INSTEAD[plan.design.kind]}."


def _faults_of_what_is_returned(condition: ast.FunctionDef, plan: Plan) -> Faults:
    for statement in condition.body:
        match statement:
            case ast.Return(ast.Dict(keys)) if all(isinstance(key, ast.Constant) for key in keys):
                names = [key.value for key in keys if isinstance(key, ast.Constant)]
                if scored := [name for name, metric in plan.metrics.items() if metric.score and name in names]:
                    yield statement, f'the harness computes {scored[0]!r}. Return "prediction" in its place.'
                elif not {"prediction", "probabilities"} & set(names):
                    yield statement, 'the dict has no "prediction", which the harness needs for its scores.'
