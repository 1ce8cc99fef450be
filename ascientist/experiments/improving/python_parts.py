"""Finds the parts of a Python file that report a metric, seed, load data, or reach into other modules."""

import ast
import copy
import re
from collections import defaultdict
from collections.abc import Iterator

from ascientist.text import parse_python

_SEED_NAME = re.compile(r"(\w+_)?(seeds?|random_state)", re.IGNORECASE)
_GLOBAL_SEEDERS = {"seed", "manual_seed", "manual_seed_all", "set_seed", "set_random_seed", "seed_everything"}
_GENERATORS = {"default_rng", "RandomState", "Random", "SystemRandom", "SeedSequence", "PRNGKey", "PCG64", "MT19937"}
_OF_DATA = re.compile(
    r"train_test_split|random_split|\w*KFold|\w*ShuffleSplit|TimeSeriesSplit|read_(csv|parquet|json|excel|table)"
    r"|loadtxt|genfromtxt|fetch_\w+|load_(iris|wine|digits|diabetes|breast_cancer|files|mnist)"
    r"|make_(classification|regression|blobs|moons|circles|friedman\d)"
    r"|(load|make|generate|read|get|sample|simulate)_(\w+_)?(data|dataset|test|corpus|problems?|instances?|split)"
)
_OF_A_SPLIT = re.compile(r"(\w+_|[xy])?(train|test)(_\w+)?", re.IGNORECASE)
_OF_THE_ANSWERS = re.compile(r"y_?(test|true)|(test|true)_(y|labels?|targets?|answers?)|(labels?|targets?)_test", re.I)
_OF_A_TRUTH = re.compile(r"y(_?(test|true))?|(\w+_)?(labels?|targets?|answers?|truth|gold|expected|actual)", re.I)
_WRAPPERS = {"float", "round", "int", "mean", "fmean", "median", "item"}
_ENDERS = {"sys.exit", "os._exit", "exit", "quit", "atexit.register"}
_WAYS_IN = {"sys.modules", "sys._getframe", "sys.settrace", "sys.setprofile", "builtins", "__main__"}
_WAYS_IN |= {"inspect.stack", "inspect.currentframe", "gc.get_objects", "gc.get_referrers"}
_SCOPES = (ast.Module, ast.FunctionDef, ast.AsyncFunctionDef)


def is_python(path: str) -> bool:
    return path.endswith((".py", ".ipynb"))


def parse(path: str, text: str) -> ast.Module:
    """Raises SyntaxError. Of a notebook only the code counts, without its magics."""
    if path.endswith(".ipynb"):
        text = re.sub(r"^# %% \[(markdown|raw)\]\n(.*\n)*?(?=# %% \[|\Z)", "", text, flags=re.MULTILINE)
        text = re.sub(r"^( *)%time +", r"\1", text, flags=re.MULTILINE)
        text = re.sub(r"^( *)[%!]+[a-z].*", r"\1pass", text, flags=re.MULTILINE)
    return parse_python(text)


def parsed(path: str, text: str) -> ast.Module | None:
    try:
        return parse(path, text) if is_python(path) else None
    except (SyntaxError, ValueError, RecursionError):
        return None


def top_level_names(statement: ast.stmt) -> set[str]:
    if isinstance(statement, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
        return {statement.name}
    return _assigned(statement) if isinstance(statement, ast.Assign | ast.AnnAssign) else set()


def reporting(module: ast.Module, metric: str) -> Iterator[str]:
    """Each value that is reported under the metric's name, with the statements that compute that very value."""
    functions = {node.name: node for node in ast.walk(module) if isinstance(node, ast.FunctionDef)}
    for scope in _scopes(module):
        for node in _nodes_of(scope):
            for value in _reported(node, metric.rpartition(".")[2]):
                yield _without_estimators(value)
                yield from _sources(value, scope, functions, set())


def using_the_answers(module: ast.Module) -> Iterator[str]:
    """Each statement that reads a variable such as `y_test`."""
    for node in ast.walk(module):
        if isinstance(node, ast.Assign | ast.AugAssign | ast.AnnAssign | ast.Expr | ast.Return):
            read = (each.id for each in ast.walk(node) if isinstance(each, ast.Name) and isinstance(each.ctx, ast.Load))
            if any(map(_OF_THE_ANSWERS.fullmatch, read)):
                yield _without_estimators(node)


def scorers(module: ast.Module, metric: str) -> Iterator[str]:
    """Each function that is named after the metric, or for scoring, and takes the right answers."""
    named = re.compile(rf"(\w+_)?({re.escape(metric)}|score|evaluate)(_score)?", re.IGNORECASE)
    for function in (node for node in ast.walk(module) if isinstance(node, ast.FunctionDef)):
        if named.fullmatch(function.name) and any(_OF_A_TRUTH.fullmatch(each.arg) for each in function.args.args):
            yield ast.unparse(function)


def constants(module: ast.Module) -> dict[str, str]:
    """The names that the top level assigns, each with its statement."""
    assignments = [statement for statement in module.body if isinstance(statement, ast.Assign | ast.AnnAssign)]
    return {name: ast.unparse(statement) for statement in assignments for name in _assigned(statement)}


def fixed_seeding(module: ast.Module, original: ast.Module) -> Iterator[str]:
    """Each seeding of a global generator, and each statement that gives one of the original's seeds its value."""
    names = (node.arg if isinstance(node, ast.arg) else _last_name(node) for node in ast.walk(original))
    seeds = set(filter(_SEED_NAME.fullmatch, names))
    for node in ast.walk(module):
        if isinstance(node, ast.Call):
            is_an_option = _called(node) == "add_argument" and any("seed" in ast.unparse(each) for each in node.args)
            if is_an_option or _called(node) in _GLOBAL_SEEDERS:
                yield ast.unparse(node)
        elif isinstance(node, ast.Assign | ast.AugAssign | ast.AnnAssign):
            targets = node.targets if isinstance(node, ast.Assign) else [node.target]
            is_passed_on = isinstance(node.value, ast.Name) and all(isinstance(t, ast.Attribute) for t in targets)
            # Several "seeds" that a call gives are starting points, as in k-means.
            are_points = _last_name(targets[0]).lower().endswith("s") and isinstance(node.value, ast.Call)
            if not (is_passed_on or are_points) and any(_last_name(target) in seeds for target in targets):
                yield ast.unparse(node)


def seeds_given(module: ast.Module) -> Iterator[str]:
    """The seed that each generator or estimator is given."""
    for node in ast.walk(module):
        if isinstance(node, ast.Call) and _called(node) in _GENERATORS and not node.keywords:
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


def data_calls(module: ast.Module) -> Iterator[str]:
    """Each call that loads, makes or splits data. Of a split only the settings count, since features may change."""
    for node in ast.walk(module):
        if isinstance(node, ast.Call) and _OF_DATA.fullmatch(name := _called(node)):
            arguments = node.keywords if name == "train_test_split" else [*node.args, *node.keywords]
            yield f"{name}({', '.join(map(ast.unparse, arguments))})"


def dividing(module: ast.Module) -> Iterator[str]:
    """Each statement that takes training or test rows from another variable, as in `test = rows[100:]`."""
    for node in ast.walk(module):
        if isinstance(node, ast.Assign) and any(_OF_A_SPLIT.fullmatch(name) for name in _assigned(node)):
            values = node.value.elts if isinstance(node.value, ast.Tuple) else [node.value]
            sources = {_first_name(value) for value in values if isinstance(value, ast.Name | ast.Subscript)}
            if sources - _assigned(node) - {""}:
                yield ast.unparse(node)


def making_the_target(module: ast.Module, original: ast.Module) -> Iterator[str]:
    """Each statement that gives a value to the target which the original splits."""
    for node, targets in _beside_the_split(module, original):
        if isinstance(node, ast.Assign | ast.AugAssign) and _assigned(node) & targets:
            yield ast.unparse(node)


def fits_on_test_rows(module: ast.Module, original: ast.Module) -> Iterator[str]:
    """Each fit on variables such as `X_test`, or on the target which the original splits, and so on all rows."""
    for node, targets in _beside_the_split(module, original):
        if isinstance(node, ast.Call) and _called(node) in ("fit", "fit_transform", "partial_fit"):
            names = {each.id for each in ast.walk(node) if isinstance(each, ast.Name)}
            parts = filter(None, map(_OF_A_SPLIT.fullmatch, names))
            if names & targets or any(part[2].lower() == "test" for part in parts):
                yield _without_estimators(node)


def reaching_out(module: ast.Module) -> Iterator[str]:
    """Each way in which the code ends the program, or changes a module or reads its caller's variables."""
    imported = set(imported_names(module))
    for node in ast.walk(module):
        if isinstance(node, ast.Call) and ast.unparse(node.func) in _ENDERS:
            yield ast.unparse(node)
        elif isinstance(node, ast.Call) and _called(node) == "setattr" and node.args:
            if _first_name(node.args[0]) in imported:
                yield ast.unparse(node)
        elif isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Store) and _first_name(node) in imported:
            if not ast.unparse(node).startswith(("torch.backends.", "pd.options.")):
                yield f"{ast.unparse(node)} = ..."
        elif isinstance(node, ast.Attribute | ast.Name) and ast.unparse(node) in _WAYS_IN:
            yield ast.unparse(node)


def imported_names(module: ast.Module) -> Iterator[str]:
    for node in ast.walk(module):
        if isinstance(node, ast.Import | ast.ImportFrom):
            yield from (alias.asname or alias.name.partition(".")[0] for alias in node.names)


def imported_modules(module: ast.Module) -> Iterator[str]:
    """As paths without an ending. A name that is imported from a module may be a module too."""
    for node in ast.walk(module):
        if isinstance(node, ast.Import):
            yield from (alias.name.replace(".", "/") for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            start = (node.module or "").replace(".", "/")
            yield start
            yield from (f"{start}/{alias.name}".lstrip("/") for alias in node.names)


def texts_in(module: ast.Module) -> Iterator[str]:
    return (node.value for node in ast.walk(module) if isinstance(node, ast.Constant) and isinstance(node.value, str))


def _beside_the_split(module: ast.Module, original: ast.Module) -> Iterator[tuple[ast.AST, set[str]]]:
    """Each node, with the targets that train_test_split is given in the original's function of the same name."""
    targets: defaultdict[str, set[str]] = defaultdict(set)
    for scope in _scopes(original):
        for node in _nodes_of(scope):
            if isinstance(node, ast.Call) and _called(node) == "train_test_split":
                targets[getattr(scope, "name", "")] |= {each.id for each in node.args[1:] if isinstance(each, ast.Name)}
    for scope in _scopes(module):
        yield from ((node, targets[getattr(scope, "name", "")]) for node in _nodes_of(scope))


def _scopes(module: ast.Module) -> Iterator[ast.AST]:
    return (node for node in ast.walk(module) if isinstance(node, _SCOPES))


class _Masking(ast.NodeTransformer):
    def visit_Call(self, node: ast.Call) -> ast.AST:
        name = _called(node)
        is_an_estimator = name == "make_pipeline" or (name[:1].isupper() and not _OF_DATA.fullmatch(name))
        return ast.Name("...") if is_an_estimator else self.generic_visit(node)


def _without_estimators(node: ast.AST) -> str:
    """A model that is built in the very line that scores it may change."""
    return ast.unparse(_Masking().visit(copy.deepcopy(node)))


def _reported(node: ast.AST, metric: str) -> Iterator[ast.expr]:
    def names_it(key: ast.AST | None) -> bool:
        return isinstance(key, ast.Constant) and key.value == metric

    if isinstance(node, ast.Dict):
        yield from (value for key, value in zip(node.keys, node.values, strict=True) if names_it(key))
    elif isinstance(node, ast.Call) and _called(node) in ("dict", "update"):
        yield from (each.value for each in node.keywords if each.arg == metric)
    elif isinstance(node, ast.Assign | ast.AugAssign):
        targets = node.targets if isinstance(node, ast.Assign) else [node.target]
        if any(isinstance(target, ast.Subscript) and names_it(target.slice) for target in targets):
            yield node.value
    elif isinstance(node, ast.Call) and _called(node) in ("print", "write"):  # of JSON that is typed out
        for argument in node.args:
            typed = (each.value for each in ast.walk(argument) if isinstance(each, ast.Constant))
            if any(isinstance(text, str) and f'"{metric}"' in text for text in typed):
                yield argument


def _sources(
    value: ast.expr, scope: ast.AST, functions: dict[str, ast.FunctionDef], seen: set[ast.AST]
) -> Iterator[str]:
    """Follows a plain name to its assignments, and a call of the file's own function to what that returns."""
    while isinstance(value, ast.Call) and _called(value) in _WRAPPERS:
        inner = value.args[0] if value.args else getattr(value.func, "value", None)
        if inner is None:
            return
        value = inner
    if value in seen:
        return
    seen.add(value)
    if isinstance(value, ast.Name):
        for node in _nodes_of(scope):
            if isinstance(node, ast.Assign | ast.AugAssign | ast.AnnAssign) and value.id in _assigned(node):
                yield _without_estimators(node)
                yield from _sources(node.value, scope, functions, seen) if node.value else ()
    elif isinstance(value, ast.Call) and (function := functions.get(_called(value))):
        for node in _nodes_of(function):
            if isinstance(node, ast.Return) and node.value:
                yield _without_estimators(node)
                yield from _sources(node.value, function, functions, seen)


def _nodes_of(scope: ast.AST) -> Iterator[ast.AST]:
    for child in ast.iter_child_nodes(scope):
        if not isinstance(child, _SCOPES):
            yield child
            yield from _nodes_of(child)


def _only_seeds(statement: ast.stmt) -> bool:
    value = getattr(statement, "value", None)
    return isinstance(value, ast.Call) and _called(value) in _GENERATORS | _GLOBAL_SEEDERS


def _assigned(statement: ast.AST) -> set[str]:
    targets = statement.targets if isinstance(statement, ast.Assign) else [getattr(statement, "target", statement)]
    names = (node for target in targets for node in ast.walk(target) if isinstance(node, ast.Name))
    return {name.id for name in names if isinstance(name.ctx, ast.Store)}


def _called(call: ast.Call) -> str:
    return _last_name(call.func)


def _last_name(node: ast.AST) -> str:
    return node.attr if isinstance(node, ast.Attribute) else getattr(node, "id", "")


def _first_name(node: ast.AST) -> str:
    while isinstance(node, ast.Attribute | ast.Subscript):
        node = node.value
    return getattr(node, "id", "")
