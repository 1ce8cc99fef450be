"""What is surely wrong with a model's cells, found by reading them. It costs no sandbox and no trial's model call."""

import ast
import inspect
import re
import warnings
from collections.abc import Mapping, Sequence
from contextlib import suppress
from inspect import Parameter

from pyflakes import checker, messages

from ascientist import lab
from ascientist.errors import suggest
from ascientist.experiments.building.design_misuses import Faults, design_misuses
from ascientist.experiments.building.edit_faults import edit_faults
from ascientist.records.plans.plan import STAGES, Plan
from ascientist.records.runs.versions import Cell
from ascientist.text import parse_python

MOST_FAULTS = 8
# What IPython and the notebook's own first cells define.
_GIVEN = ("lab", "plan", "stage", "seed", "trials", "display", "get_ipython")


def faults(plan: Plan, cells: Sequence[Cell], codeblocks: Mapping[str, str]) -> list[str]:
    """A sentence for each fault. Code that may be right, such as a name made at run time, gives none."""
    from IPython.core.inputtransformer2 import TransformerManager

    body: list[ast.stmt] = []
    cell_of: dict[ast.AST, int] = {}
    found = []
    opaque = False  # whether names may be defined where reading cannot see them
    for number, cell in enumerate(cells, 1):
        if cell.kind != "code":
            continue
        is_file = cell.source.startswith("%%writefile")
        if is_file and not cell.source.partition("\n")[0].rstrip().endswith(".py"):
            continue
        try:
            with warnings.catch_warnings(action="ignore"):
                source = "#" + cell.source if is_file else TransformerManager().transform_cell(cell.source)
                tree = parse_python(source)
        except (SyntaxError, ValueError, RuntimeError, MemoryError) as error:
            line = getattr(error, "lineno", None) or 1
            what = getattr(error, "msg", error)
            found.append(f"SyntaxError in cell {number}, line {line}: {what}.")
            continue
        if re.search(r"\b(exec|globals)\(|run_cell_magic|import \*", source) or (is_file and "lab." in source):
            opaque = True
        if not is_file:
            body += tree.body
            cell_of |= dict.fromkeys(ast.walk(tree), number)
    if found:
        return found[:MOST_FAULTS]
    module = ast.Module(body, [])
    checks = [_interface_faults(module, codeblocks), _params_faults(module, plan), design_misuses(module, plan)]
    checks.append(edit_faults(module, plan))
    if not opaque:
        checks += [_undefined_names(module), _registration_faults(module, plan)]
    with suppress(RecursionError):  # code that nests too deeply to be read may still run
        for check in checks:
            for node, what in check:
                found.append(f"In cell {cell_of[node]}, line {getattr(node, 'lineno', 1)}: {what}" if node else what)
    return list(dict.fromkeys(found))[:MOST_FAULTS]


def _undefined_names(module: ast.Module) -> Faults:
    names = [node for node in ast.walk(module) if isinstance(node, ast.Name)]
    for message in checker.Checker(module, builtins=_GIVEN).messages:
        if isinstance(message, messages.UndefinedName):
            place = (message.message_args[0], message.lineno, message.col)
            node = next((node for node in names if (node.id, node.lineno, node.col_offset) == place), None)
            yield node, f"NameError: name '{place[0]}' is not defined."


def _registration_faults(module: ast.Module, plan: Plan) -> Faults:
    for kind, planned in (("condition", plan.conditions), ("mechanism", plan.mechanisms)):
        marked = {
            node.name: node
            for node in ast.walk(module)
            if isinstance(node, ast.FunctionDef)
            and any(ast.unparse(mark).startswith(f"lab.{kind}") for mark in node.decorator_list)
        }
        mentions = sum(
            kind in (getattr(node, "attr", None), getattr(node, "id", None))
            for node in ast.walk(module)
            if _is_reference(node)
        )
        if mentions > len(marked):  # some are registered in another way
            continue
        for name in planned:
            if name not in marked and name not in plan.command:
                advice = f"Put @lab.{kind} on a function of that name."
                yield None, f"The plan's {kind} {name!r} is not in the code. {advice}"
        if kind == "condition":
            for name, function in marked.items():
                if name not in planned:
                    yield function, f"the condition {name!r} is not in the plan; {suggest(name, planned)}"
                elif name in plan.command:
                    yield function, f"the condition {name!r} has a command in the plan. Remove this function."


def _is_reference(node: ast.AST) -> bool:
    return isinstance(node, ast.Attribute) or (isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load))


def _params_faults(module: ast.Module, plan: Plan) -> Faults:
    known = {name for stage in STAGES for name in plan.stage(stage).params}
    known |= {name for spaces in plan.tune.values() for name in spaces}
    reads = [
        (node, node.slice.value)
        for node in ast.walk(module)
        if isinstance(node, ast.Subscript) and isinstance(node.slice, ast.Constant)
        if ast.unparse(node.value) == "trial.params"
    ]
    known |= {str(name) for node, name in reads if isinstance(node.ctx, ast.Store)}
    for node, name in reads:
        if name not in known:
            yield node, f"KeyError: {name!r} is not among the plan's params; {suggest(str(name), sorted(known))}"


def _interface_faults(module: ast.Module, codeblocks: Mapping[str, str]) -> Faults:
    """Imports from the codeblocks, their functions' arguments, and the names of `lab`."""
    defined = {name: _top_level(source) for name, source in codeblocks.items()}
    modules: dict[str, Mapping[str, ast.AST | None]] = {"lab": dict.fromkeys(dir(lab))}
    things: dict[str, ast.AST | None] = {}
    for node in ast.walk(module):
        if isinstance(node, ast.ImportFrom) and (node.module or "").partition(".")[0] == "codeblocks":
            inner = (node.module or "").partition(".")[2]
            for alias in node.names:
                if alias.name == "*":
                    continue
                block = inner or alias.name
                if block not in defined:
                    offered = ", ".join(name for name in defined if name[0] != "_") or "none"
                    yield node, f"this run has no codeblock {block!r}. It has: {offered}."
                elif not inner:
                    modules[alias.asname or block] = defined[block]
                elif alias.name in defined[block] or "*" in defined[block]:
                    things[alias.asname or alias.name] = defined[block].get(alias.name)
                else:
                    yield node, _lacks(block, alias.name, defined[block])
    rebound = {name for name, is_assigned in _bindings(module).items() if is_assigned}
    for node in ast.walk(module):
        match node:
            case ast.Attribute(ast.Name(name), attribute, ast.Load()) if name in modules and name not in rebound:
                if attribute not in modules[name] and "*" not in modules[name] and attribute[:2] != "__":
                    yield node, _lacks(name, attribute, modules[name])
            case ast.Call(ast.Attribute(ast.Name(name), attribute)) if name in modules and name not in rebound:
                yield from _argument_faults(node, modules[name].get(attribute))
            case ast.Call(ast.Name(name)) if name not in rebound:
                yield from _argument_faults(node, things.get(name))


def _lacks(module: str, name: str, defined: Mapping[str, ast.AST | None]) -> str:
    public = [key for key, node in defined.items() if key[0] != "_" and (node or module == "lab")]
    return f"{module} has no {name!r}; {suggest(name, public)}"


def _bindings(module: ast.AST) -> dict[str, bool]:
    """Each name that is bound anywhere, and whether by more than an import."""
    found = {
        (node.asname or node.name).partition(".")[0]: False for node in ast.walk(module) if isinstance(node, ast.alias)
    }
    for node in ast.walk(module):
        match node:
            case ast.Name(name, ast.Store()) | ast.arg(name) | ast.FunctionDef(name) | ast.ClassDef(name):
                found[name] = True
    return found


def _top_level(source: str) -> dict[str, ast.AST | None]:
    """The names that a module may have, with the definitions of its functions and classes."""
    found: dict[str, ast.AST | None] = {}
    for node in parse_python(source).body:
        if isinstance(node, ast.FunctionDef | ast.ClassDef):
            found[node.name] = node
        else:
            found |= dict.fromkeys(_bindings(node))
    return found


def _argument_faults(call: ast.Call, definition: ast.AST | None) -> Faults:
    is_class = isinstance(definition, ast.ClassDef)
    if isinstance(definition, ast.ClassDef):
        definition = next((node for node in definition.body if getattr(node, "name", "") == "__init__"), None)
    unpacks = any(isinstance(node, ast.Starred) for node in call.args) or any(not word.arg for word in call.keywords)
    if not isinstance(definition, ast.FunctionDef) or definition.decorator_list or unpacks:
        return
    parameters = _parameter_list(definition.args)
    if is_class:
        parameters = parameters[1:]
    try:
        inspect.Signature(parameters).bind(*call.args, **{str(word.arg): 0 for word in call.keywords})
    except TypeError as error:
        yield call, f"TypeError: {ast.unparse(call.func)}: {error}."


def _parameter_list(given: ast.arguments) -> list[Parameter]:
    """A definition's parameters, with 0 for every default. Those that are keyword-only all count as optional."""
    ordered = [*given.posonlyargs, *given.args]
    required = len(ordered) - len(given.defaults)
    parameters = [
        Parameter(each.arg, Parameter.POSITIONAL_OR_KEYWORD, default=Parameter.empty if at < required else 0)
        for at, each in enumerate(ordered)
    ]
    if given.vararg:
        parameters.append(Parameter(given.vararg.arg, Parameter.VAR_POSITIONAL))
    parameters += [Parameter(each.arg, Parameter.KEYWORD_ONLY, default=0) for each in given.kwonlyargs]
    if given.kwarg:
        parameters.append(Parameter(given.kwarg.arg, Parameter.VAR_KEYWORD))
    return parameters
