"""Finds the code that seeds generators."""

import ast
import copy
import re
from collections.abc import Iterator

from ascientist.experiments.improving.guarding.syntax import called, last_name

_SEED_NAME = re.compile(r"(\w+_)?(seeds?|random_state)", re.IGNORECASE)
_GLOBAL_SEEDERS = {"seed", "manual_seed", "manual_seed_all", "set_seed", "set_random_seed", "seed_everything"}
_GENERATORS = {"default_rng", "RandomState", "Random", "SystemRandom", "SeedSequence", "PRNGKey", "PCG64", "MT19937"}


def fixed_seeding(module: ast.Module, original: ast.Module) -> Iterator[str]:
    """Each seeding of a global generator, and each statement that gives one of the original's seeds its value."""
    names = (node.arg if isinstance(node, ast.arg) else last_name(node) for node in ast.walk(original))
    seeds = set(filter(_SEED_NAME.fullmatch, names))
    for node in ast.walk(module):
        if isinstance(node, ast.Call):
            is_an_option = called(node) == "add_argument" and any("seed" in ast.unparse(each) for each in node.args)
            if is_an_option or called(node) in _GLOBAL_SEEDERS:
                yield ast.unparse(node)
        elif isinstance(node, ast.Assign | ast.AugAssign | ast.AnnAssign):
            targets = node.targets if isinstance(node, ast.Assign) else [node.target]
            is_passed_on = isinstance(node.value, ast.Name) and all(isinstance(t, ast.Attribute) for t in targets)
            # Several "seeds" that a call gives are starting points, as in k-means.
            are_points = last_name(targets[0]).lower().endswith("s") and isinstance(node.value, ast.Call)
            if not (is_passed_on or are_points) and any(last_name(target) in seeds for target in targets):
                yield ast.unparse(node)


def seeds_given(module: ast.Module) -> Iterator[str]:
    """The seed that each generator or estimator is given."""
    for node in ast.walk(module):
        if isinstance(node, ast.Call) and called(node) in _GENERATORS and not node.keywords:
            yield ast.unparse(node.args[0]) if node.args else "no seed"
        elif isinstance(node, ast.keyword) and _SEED_NAME.fullmatch(node.arg or ""):
            yield ast.unparse(node.value)
        elif isinstance(node, ast.Call):
            names = (ast.unparse(each) for each in node.args if isinstance(each, ast.BinOp | ast.Name | ast.Attribute))
            yield from (name for name in names if re.search(r"(\b|_)seed\b", name))


def without_seeding(module: ast.Module) -> str:
    """The code as it is apart from the making and seeding of generators."""
    module = copy.deepcopy(module)
    for node in ast.walk(module):
        if isinstance(node, ast.Call):
            node.keywords = [each for each in node.keywords if not _SEED_NAME.fullmatch(each.arg or "")]
        if isinstance(body := getattr(node, "body", None), list):
            body[:] = [statement for statement in body if not _only_seeds(statement)]
    return ast.dump(module)


def _only_seeds(statement: ast.stmt) -> bool:
    value = getattr(statement, "value", None)
    return isinstance(value, ast.Call) and called(value) in _GENERATORS | _GLOBAL_SEEDERS
