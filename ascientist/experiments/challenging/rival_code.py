"""What reading a rival's code shows: whether it leaves the experiment as it is, and which rivals a file defines."""

import ast
import copy
import re
import symtable
from collections.abc import Iterable, Iterator

from ascientist.errors import InputError
from ascientist.experiments.building.edit_faults import edit_faults
from ascientist.experiments.challenging.rival_runs import baselines_of, claims_at_stake, treatments_of
from ascientist.records.runs.challenge import Rival, RivalKind
from ascientist.records.runs.run import Run
from ascientist.text import joined, one_line, parse_python

MAX_RIVALS_IN_A_FILE = 10


def fault_of(run: Run, rival: Rival) -> str | None:
    """Says why the rival's code cannot be run beside the experiment's, if it cannot."""
    try:
        module = parse_python(rival.code)
        symtable.symtable(rival.code, "rival", "exec")  # which refuses what parses and cannot be compiled
    except SyntaxError as error:
        return f"Its code is no valid Python, in line {error.lineno}: {error.msg}."
    faults = _faults_of_a_split(run, rival, module) if rival.kind == "split" else _faults(run, rival, module)
    return next(faults, None) or next((fault for _, fault in edit_faults(module, run.plan)), None)


def calls_the_treatment(run: Run, rival: Rival) -> str | None:
    """Names a treatment that the rival's code uses, other than with a mechanism off."""
    module = parse_python(rival.code)
    excused = [argument for call in _knockouts(module) for argument in call.args]
    used = {node.id for node in ast.walk(module) if isinstance(node, ast.Name) and node not in excused}
    return next((name for name in treatments_of(run, rival) if name in used & _globals_read(rival.code)), None)


def switches_a_mechanism_off(rival: Rival) -> bool:
    return bool(_knockouts(parse_python(rival.code)))


def lacks_the_treatments_parts(run: Run, rival: Rival) -> bool:
    """Tells whether the treatments have constants that the baselines lack, and the rival has nothing that is theirs.

    A rewritten treatment needs its constants, or the functions and imports that hold them, to give its values.
    """
    statements = [*_experiment(run), *parse_python(rival.code).body]
    own = _parts(statements, treatments_of(run, rival)) - _parts(statements, rival.replaces)
    return any(kind == "constant" for kind, _ in own) and not own & _parts(statements, [rival.name])


def rivals_in(run: Run, code: str, origin: str, kind: RivalKind, author: str) -> list[Rival]:
    """One for each condition that a researcher's file defines. The file may be an edited copy of the experiment.

    A condition with a baseline's name replaces that one, and any other replaces them all.
    """
    if origin.lower().endswith(".ipynb"):
        raise InputError(f"{origin} is a notebook. Put the rival's cell into a .py file, and give that.")
    lines = dict(enumerate(code.split("\n"), 1))
    own_magics = {line for cell in run.versions[-1].cells for line in cell.source.split("\n") if line.startswith("%")}
    skipped = {number for number, line in lines.items() if line in own_magics or line.startswith("# %%")}
    try:
        module = parse_python("\n".join("" if number in skipped else line for number, line in lines.items()))
    except SyntaxError as error:
        raise InputError(f"{origin} line {error.lineno} is no valid Python: {error.msg}.") from error
    known = set(map(_meaning, _experiment(run)))
    lines = {number: line for number, line in lines.items() if number not in skipped}
    _remove(lines, _unedited(module, known))
    conditions = [function for function in _conditions(module) if _meaning(function) not in known]
    if not 0 < len(conditions) <= MAX_RIVALS_IN_A_FILE:
        raise InputError(
            f"{origin} must define from 1 to {MAX_RIVALS_IN_A_FILE} rivals: each a function under @lab.condition that "
            "the experiment does not have, and that returns what its conditions do."
        )
    baselines, rivals = baselines_of(run), []
    for function in conditions:
        own_lines = dict(lines)
        for other in conditions:
            if other is not function:  # which stays a plain function, unless it would replace a baseline
                _remove(own_lines, [other] if other.name in baselines else other.decorator_list)
        name = function.name
        if name in ("lab", "trial"):
            raise InputError(f"In {origin}, {name!r} cannot name a rival. Give it another name.")
        if name in baselines:
            name = f"{name}_rival"
            own_lines[function.lineno] = re.sub(r"def\s+\w+", f"def {name}", own_lines[function.lineno], count=1)
        rival = Rival(
            name=name,
            kind=kind,
            about=one_line(ast.get_docstring(function) or f"from {origin}")[:400],
            author=author,
            replaces=[function.name] if function.name in baselines else baselines,
            code=re.sub(r"\n{4,}", "\n\n\n", "\n".join(own_lines.values())).strip(),
        )
        if fault := fault_of(run, rival):
            raise InputError(f"{origin} cannot be run as a rival. {fault}")
        rivals.append(rival)
    return rivals


def _faults(run: Run, rival: Rival, module: ast.Module) -> Iterator[str]:
    if [function.name for function in _conditions(module)] != [rival.name]:
        yield f"It must define one function under @lab.condition, named {rival.name}."
    experiment = _experiment(run)
    defined = {name for statement in experiment for name in _bound(statement)}
    taken = defined | run.plan.conditions.keys()
    for name in sorted(_globals_read(rival.code) & (run.plan.command.keys() - defined)):
        yield f"It calls {name}, which is a command and no function. Give that command's text to lab.command."
    imports = {binding for statement in experiment for binding in _imports(statement)}
    for statement in module.body:
        again = {name for name, _ in set(_imports(statement)) & imports}
        for name in sorted(_bound(statement) & taken - again):
            yield f"It defines {name} anew, which could change the frozen treatment. Give yours another name."
        for name in sorted(_changed(statement) & taken):
            yield f"It changes {name}, which the frozen treatment may use. Work on a copy."
    for node in ast.walk(module):
        if isinstance(node, ast.Global) and (shared := sorted(taken.intersection(node.names))):
            yield f"It changes {shared[0]}, which the frozen treatment may use. Work on a copy."


def _faults_of_a_split(run: Run, rival: Rival, module: ast.Module) -> Iterator[str]:
    if rival.split:
        return
    compared = {name for claim in claims_at_stake(run, rival).values() for name in claim.compared()}
    bound = {name for statement in module.body for name in _bound(statement)}
    marked = {function.name for function in _conditions(module)}
    if marked and marked != compared:
        yield f"It must define either no condition, or {joined(sorted(compared))} anew: a split is for all sides alike."
    if changed := sorted(bound & run.plan.mechanisms.keys()):
        yield f"It defines the mechanism {changed[0]} anew. A stricter split leaves the methods as they are."


def _experiment(run: Run) -> list[ast.stmt]:
    from IPython.core.inputtransformer2 import TransformerManager

    statements = []
    for cell in run.versions[-1].cells:
        if cell.kind == "code":
            is_wrapped = cell.source.startswith(("%%time", "%%capture"))
            source = cell.source.partition("\n")[2] if is_wrapped else cell.source
            statements += parse_python(TransformerManager().transform_cell(source)).body
    return statements


def _parts(statements: list[ast.stmt], roots: list[str]) -> set[tuple[str, object]]:
    """The global names and the telling constants that these functions reach."""
    definitions = [(_bound(statement), statement) for statement in statements]
    parts: set[tuple[str, object]] = set()
    waiting = list(roots)
    while waiting:
        name = waiting.pop()
        defining = [statement for bound, statement in definitions if name in bound]
        if not defining or ("name", name) in parts:
            continue
        parts.add(("name", name))
        nodes = [node for statement in defining for node in ast.walk(statement)]
        docstrings = [node.value for node in nodes if isinstance(node, ast.Expr)]
        for node in nodes:
            if isinstance(node, ast.Name):
                waiting.append(node.id)
            elif isinstance(node, ast.Constant) and node not in docstrings and node.value not in (None, 0, 1, 2):
                parts.add(("constant", node.value))
    return parts


def _conditions(module: ast.Module) -> list[ast.FunctionDef]:
    functions = [node for node in module.body if isinstance(node, ast.FunctionDef)]
    marks = ("lab.condition", "condition")
    return [function for function in functions if any(ast.unparse(mark) in marks for mark in function.decorator_list)]


def _bound(statement: ast.stmt) -> set[str]:
    """The global names that a statement at the top of a cell gives a value."""
    if isinstance(statement, ast.ImportFrom) and statement.module == "__future__":
        return set()
    try:
        symbols = symtable.symtable(ast.unparse(statement), "cell", "exec").get_symbols()
    except SyntaxError:  # such as an await, which only a notebook allows there
        return set()
    return {symbol.get_name() for symbol in symbols if symbol.is_assigned() or symbol.is_imported()}


def _globals_read(code: str) -> set[str]:
    tables, names = [symtable.symtable(code, "rival", "exec")], set()
    while tables:
        table = tables.pop()
        tables += table.get_children()
        names |= {symbol.get_name() for symbol in table.get_symbols() if symbol.is_global()}
    return names


def _changed(statement: ast.stmt) -> set[str]:
    """The names whose attributes or items a statement at the top of a cell assigns to."""
    if isinstance(statement, ast.FunctionDef | ast.ClassDef):
        return set()
    names = set()
    for node in ast.walk(statement):
        if isinstance(node, ast.Attribute | ast.Subscript) and not isinstance(node.ctx, ast.Load):
            owner = node.value
            while isinstance(owner, ast.Attribute | ast.Subscript):
                owner = owner.value
            names.add(ast.unparse(owner))
    return names


def _imports(statement: ast.stmt) -> Iterator[tuple[str, str]]:
    """Yields each name that the statement imports, with what it then stands for."""
    if isinstance(statement, ast.ImportFrom):
        yield from ((alias.asname or alias.name, f"{statement.module}.{alias.name}") for alias in statement.names)
    elif isinstance(statement, ast.Import):
        for alias in statement.names:
            package = alias.name.partition(".")[0]
            yield (alias.asname, alias.name) if alias.asname else (package, package)


def _knockouts(module: ast.Module) -> list[ast.Call]:
    return [node for node in ast.walk(module) if isinstance(node, ast.Call) and ast.unparse(node.func) == "lab.without"]


def _meaning(statement: ast.stmt) -> str:
    """The same for statements that differ only in comments, docstrings and layout."""
    bare = copy.deepcopy(statement)
    for node in ast.walk(bare):
        if isinstance(node, ast.FunctionDef | ast.ClassDef) and ast.get_docstring(node) is not None:
            node.body = node.body[1:]
    return ast.dump(bare)


def _unedited(module: ast.Module, known: set[str]) -> list[ast.stmt]:
    """The experiment's own statements, except imports and those that share a line with an edit."""
    same = [statement for statement in module.body if _meaning(statement) in known]
    edited = {number for statement in module.body if statement not in same for number in _line_numbers(statement)}
    apart = [statement for statement in same if edited.isdisjoint(_line_numbers(statement))]
    return [statement for statement in apart if not _is_import(statement)]


def _is_import(statement: ast.stmt) -> bool:
    return isinstance(statement, ast.Import | ast.ImportFrom)


def _remove(lines: dict[int, str], nodes: Iterable[ast.stmt | ast.expr]) -> None:
    for node in nodes:
        for number in _line_numbers(node):
            lines.pop(number, None)


def _line_numbers(node: ast.stmt | ast.expr) -> range:
    first = min(part.lineno for part in (node, *getattr(node, "decorator_list", ())))
    return range(first, (node.end_lineno or first) + 1)
