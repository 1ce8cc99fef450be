"""The columns of a design's `derive`. The host computes them, so a formula is read here and never executed.

Each value follows from its own row alone, but for the numbers that `groups` gives to clusters. So no formula can
choose among the rows by their results, as code could.
"""

import ast
import difflib
import operator
import re
from collections.abc import Callable, Mapping
from functools import lru_cache, reduce
from typing import Any

import numpy as np
import pandas as pd

from ascientist.lab.kinds.rows import as_numbers, in_group

MOST_CHARACTERS = 400
_OPERATORS: dict[type[ast.AST], Callable[[Any, Any], Any]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.FloorDiv: operator.floordiv,
    ast.Mod: operator.mod,
    ast.Pow: operator.pow,
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
    ast.Eq: operator.eq,
    ast.NotEq: operator.ne,
    ast.And: np.logical_and,
    ast.Or: np.logical_or,
}
_OF_ONE = {"log": np.log, "log1p": np.log1p, "log10": np.log10, "sqrt": np.sqrt, "exp": np.exp, "abs": np.abs}
_OF_TWO = {"min": np.minimum, "max": np.maximum}
_OF_DATES: dict[str, Callable[[pd.Series], pd.Series]] = {
    "year": lambda dates: dates.dt.year,
    "month": lambda dates: dates.dt.month,
    "weekday": lambda dates: dates.dt.day_of_week,
    "days": lambda dates: (dates - pd.Timestamp("1970-01-01", tz="UTC")).dt.total_seconds() / 86400,
}
FUNCTIONS = (*_OF_ONE, *_OF_TWO, *_OF_DATES, "missing", "only", "groups")
_QUOTED = re.compile(r"""("[^"]*"|'[^']*')|`([^`]+)`""")


class BadFormula(ValueError):
    def __init__(self, name: str, cause: str) -> None:
        super().__init__(f'the formula of "{name}" {cause}')
        self.name = name


class _Fault(ValueError):
    """The end of a BadFormula's sentence."""


def with_derived(table: pd.DataFrame, formulas: Mapping[str, str]) -> pd.DataFrame:
    """Adds each formula's column. A formula may use those before it. True is 1, false is 0, and a gap stays a gap."""
    for name, formula in formulas.items():
        if name in table.columns:
            raise BadFormula(name, "would replace a column of the table; give it a new name.")
        try:
            with np.errstate(all="ignore"):
                values = _numbers(_parsed(formula), table)
        except _Fault as fault:
            raise BadFormula(name, str(fault)) from None
        column = pd.Series(np.where(np.isfinite(values), values, np.nan), index=table.index, name=name)
        table = pd.concat([table, column], axis=1)
    return table


def sources(name: str, formulas: Mapping[str, str]) -> set[str]:
    """Gives the table's own columns that this one is made of, which is itself if it has no formula."""
    if name not in formulas:
        return {name}
    others = {other: formula for other, formula in formulas.items() if other != name}
    return {source for used in names_in(name, formulas[name]) for source in sources(used, others)}


def names_in(name: str, formula: str) -> list[str]:
    """Lists the columns that the formula of this column names."""
    try:
        nodes = list(ast.walk(_parsed(formula)))
    except _Fault as fault:
        raise BadFormula(name, str(fault)) from None
    functions = [node.func for node in nodes if isinstance(node, ast.Call)]
    return [node.id for node in nodes if isinstance(node, ast.Name) and node not in functions]


def as_dates(column: pd.Series) -> pd.Series | None:
    """Gives a column of dates with the year first as times. Any other column gives None."""
    if column.dtype.kind == "M":
        return pd.to_datetime(column, utc=True)
    if not column.dropna()[:100].astype(str).str.match(r"\d{4}[-/]\d{1,2}([-/]\d|$)").all():
        return None
    dates = pd.to_datetime(column.astype("string"), format="ISO8601", errors="coerce", utc=True)
    return dates if 0 < dates.count() == column.count() else None


def copies_in(table: pd.DataFrame) -> Any:
    """Numbers the rows so that copies get the same number. A column that names or numbers each row does not count."""
    hashes = np.zeros(len(table), np.uint64)
    for name in table.columns:
        column = table[name].astype("string") if table[name].dtype == object else table[name]
        if column.dtype.kind == "f" or not column.is_unique:
            hashes = hashes * np.uint64(1_000_003) + pd.util.hash_pandas_object(column, index=False).to_numpy()
    return pd.factorize(hashes)[0].astype(float)


@lru_cache(maxsize=256)
def _parsed(formula: str) -> ast.expr:
    """Python would respell a name with a sign such as the micro sign, so each is given back as it was written."""
    if len(formula) > MOST_CHARACTERS:
        raise _Fault(f"has more than {MOST_CHARACTERS} characters; make it in steps.")
    written: dict[str, str] = {}

    def placeholder(found: re.Match[str]) -> str:
        if found[1]:
            return found[1]
        written[f"_column_{len(written)}_"] = found[2]
        return f" _column_{len(written) - 1}_ "

    source = _QUOTED.sub(placeholder, formula).strip()
    try:
        tree = ast.parse(source, mode="eval").body
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        raise _Fault("cannot be read; write it as in log(income), with `backticks` round a name with spaces.") from None
    for node in ast.walk(tree):
        if isinstance(node, ast.Name):
            node.id = written.get(node.id) or ast.get_source_segment(source, node) or node.id
    return tree


def _column(node: ast.expr, table: pd.DataFrame) -> pd.Series:
    if not isinstance(node, ast.Name):
        return pd.Series(_numbers(node, table), index=table.index).replace([np.inf, -np.inf], np.nan)
    if node.id not in table.columns:
        near = difflib.get_close_matches(node.id, list(map(str, table.columns)), n=1)
        fix = f'did you mean "{near[0]}"?' if near else "check its name, and put a text in quotes."
        raise _Fault(f'names the column "{node.id}", which the table lacks; {fix}')
    return table[node.id]


def _numbers(node: ast.expr, table: pd.DataFrame) -> Any:
    match node:
        case ast.Constant(int() | float() as value) if abs(value) < 1e300:
            return np.full(len(table), float(value))
        case ast.Name(name):
            if (numbers := as_numbers(_column(node, table))) is None:
                raise _Fault(f'computes with "{name}", which has no numbers; compare it, as in {name} == "yes".')
            return numbers
        case ast.UnaryOp(ast.USub(), operand):
            return -_numbers(operand, table)
        case ast.UnaryOp(ast.Not(), operand):
            return _combined(operator.eq, _numbers(operand, table), np.zeros(len(table)))
        case ast.BinOp(left, sign, right) if type(sign) in _OPERATORS:
            return _combined(_OPERATORS[type(sign)], _numbers(left, table), _numbers(right, table))
        case ast.BoolOp(sign, sides):
            values = [_numbers(side, table) for side in sides]
            return reduce(lambda left, right: _combined(_OPERATORS[type(sign)], left, right), values)
        case ast.Compare(left, [sign], [right]):
            return _compared(left, sign, right, table)
        case ast.Call(ast.Name(name), arguments, []):
            return _called(name, arguments, table)
    raise _Fault(
        f"has {ast.unparse(node)[:60]}, which no formula can; use columns, numbers, arithmetic, single comparisons, "
        f"and, or, not, and the functions {', '.join(FUNCTIONS)}."
    )


def _combined(function: Callable[[Any, Any], Any], left: Any, right: Any) -> Any:
    return np.where(np.isnan(left) | np.isnan(right), np.nan, function(left, right))


def _compared(left: ast.expr, sign: ast.cmpop, right: ast.expr, table: pd.DataFrame) -> Any:
    match sign, right:
        case ast.Eq() | ast.NotEq(), ast.Constant(str()):
            listed = [right]
        case ast.In() | ast.NotIn(), ast.Tuple(listed) | ast.List(listed) if listed:
            pass
        case _ if type(sign) in _OPERATORS:
            return _combined(_OPERATORS[type(sign)], _numbers(left, table), _numbers(right, table))
        case _:
            raise _Fault('has a comparison that cannot be made; write it as in age > 40, or colour in ("red", "blue").')
    column = _column(left, table)
    matches = np.zeros(len(table), bool)
    for node in listed:
        try:
            value = ast.literal_eval(node)
        except (ValueError, TypeError):
            raise _Fault('lists something that is no value; write it as in colour in ("red", "blue").') from None
        found = in_group(column, value)
        if isinstance(value, str) and not found.any():
            raise _Fault(f'compares with "{value}", which no row has; write it as the table has it.')
        matches |= found
    return np.where(column.isna(), np.nan, matches != isinstance(sign, ast.NotEq | ast.NotIn))


def _called(name: str, arguments: list[ast.expr], table: pd.DataFrame) -> Any:
    match name, arguments:
        case "missing", [argument]:
            return _column(argument, table).isna().to_numpy(float)
        case "groups", []:
            return copies_in(table)
        case "groups", [argument]:
            codes = pd.factorize(_column(argument, table).astype("string"))[0]
            return np.where(codes < 0, -1.0 - np.arange(len(table)), codes)
        case "only", [argument, condition]:
            return np.where(np.nan_to_num(_numbers(condition, table)) != 0, _numbers(argument, table), np.nan)
        case _, [argument] if name in _OF_ONE:
            return _OF_ONE[name](_numbers(argument, table))
        case _, [first, second] if name in _OF_TWO:
            return _OF_TWO[name](_numbers(first, table), _numbers(second, table))
        case _, [argument] if name in _OF_DATES:
            if (dates := as_dates(_column(argument, table))) is None:
                raise _Fault(f"takes the {name} of what is no date; write dates with the year first, as 2024-03-31.")
            return _OF_DATES[name](dates).to_numpy(float, na_value=np.nan)
    if name in FUNCTIONS:
        raise _Fault(f"gives {name} the wrong number of arguments; min, max and only take two, and the others one.")
    raise _Fault(f'calls "{name}", which is no function of a formula; choose from: {", ".join(FUNCTIONS)}.')
