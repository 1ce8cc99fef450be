"""Numbers and gaps as people write them, and which mark is the decimal one."""

import re
from collections.abc import Collection
from functools import lru_cache

MARKS = ".,"
OTHER_MARK = {".": ",", ",": "."}
SIGNS = "%$\N{EURO SIGN}\N{POUND SIGN}\N{YEN SIGN}"
# What only a program writes, and so is a gap wherever it stands.
SURE_GAPS = frozenset({"", "NaN", "nan", "<NA>", "#N/A", "#DIV/0!", "#VALUE!", "#NUM!", "#REF!", "#NULL!", "\\N"})
# Among numbers these are gaps. Among words they may be labels.
USUAL_GAPS = frozenset({"NA", "na", "N/A", "n/a", "N.A.", "n.a.", "NULL", "Null", "null", "NAN"})
RARE_GAPS = frozenset({"None", "none", "NONE", "?", ".", "-", "--", "\N{EN DASH}", "\N{EM DASH}"})
GAPS = SURE_GAPS | USUAL_GAPS | RARE_GAPS
_GROUPING = " '\N{RIGHT SINGLE QUOTATION MARK}\N{NO-BREAK SPACE}\N{NARROW NO-BREAK SPACE}\N{THIN SPACE}"
_MINUS = "\N{MINUS SIGN}"
_EXPONENT = "([eE][-+]?[0-9]+)?"
_INFINITY = "(?i:[-+]?inf(inity)?)"


def _pattern(mark: str) -> re.Pattern[str]:
    group = f"[{OTHER_MARK[mark]}{_GROUPING}]"
    whole = f"([0-9]*|[1-9][0-9]{{0,2}}({group}[0-9]{{2,3}})*{group}[0-9]{{3}})"
    digits = f"(?=[{mark}]?[0-9]){whole}([{mark}][0-9]*)?"
    sign = f"[-+{_MINUS}]?"
    return re.compile(rf"{sign}([{SIGNS[1:]}]\s?{sign})?{digits}({_EXPONENT}|\s?[{SIGNS}])|{_INFINITY}")


_NUMBER = {mark: _pattern(mark) for mark in MARKS}
_PLAIN = {mark: re.compile(f" *([-+]?[0-9]*[{mark}]?[0-9]*{_EXPONENT}|{_INFINITY}) *") for mark in MARKS}


@lru_cache(maxsize=10_000)
def marks_of(cell: str) -> str:
    """The decimal marks with which the cell is a number: none, one, or both."""
    return "".join(mark for mark in MARKS if len(cell) < 400 and _NUMBER[mark].fullmatch(cell.strip()))


def is_word(cell: str) -> bool:
    return cell.strip() not in GAPS and not marks_of(cell)


def is_ambiguous(cell: str) -> bool:
    """Whether it is over a thousand with one decimal mark, and has three decimals with the other."""
    return marks_of(cell) == MARKS and any(mark in cell for mark in MARKS)


def is_plain(number: str, mark: str) -> bool:
    """Whether pandas reads this number as it stands."""
    return bool(_PLAIN[mark].fullmatch(number))


def substitutions(numbers: Collection[str], mark: str) -> list[tuple[str, str]]:
    """The patterns and replacements, in order, that turn these numbers into what `float` reads."""
    used = set("".join(numbers))
    dropped = sorted(used & {*_GROUPING, *SIGNS[1:], OTHER_MARK[mark]})
    steps = [(f"[{''.join(dropped)}]", "")] if dropped else []
    replaced = {_MINUS: "-", "%": "e-2", ",": "."}
    return steps + [(old, new) for old, new in replaced.items() if old in used and old not in dropped]


def value_of(cell: str, mark: str) -> float | None:
    if mark not in marks_of(cell):
        return None
    text = cell.strip()
    for pattern, replacement in substitutions([text], mark):
        text = re.sub(pattern, replacement, text)
    try:
        return float(text)
    except ValueError:  # it has two signs
        return None


def marks_shown(cells: Collection[str]) -> set[str]:
    """The decimal marks that some of these cells prove, as 0,5 and 1.200,5 prove the comma."""
    return {marks_of(cell) for cell in cells} & set(MARKS)


def decimal_mark(column: Collection[str], shown: Collection[str], separator: str) -> tuple[str, str]:
    """A column's decimal mark, and how well it is known: "sure", "likely" or "unknown".

    `shown` has the marks that the whole table proves. A semicolon between cells suggests a decimal comma.
    """
    usual = "," if separator == ";" else "."
    if own := marks_shown(column):
        return (usual if len(own) > 1 else own.pop()), "sure"
    written = {mark for cell in column if is_ambiguous(cell) for mark in MARKS if mark in cell}
    if not written:
        return usual, "sure"
    if separator == "," and written == {"."}:
        return ".", "unknown" if set(shown) == {","} else "sure"
    if len(shown) == 1:
        (mark,) = shown
        return mark, "sure" if written == {mark} else "likely"
    beside_whole_numbers = any(marks_of(cell) and not is_ambiguous(cell) for cell in column)
    return usual, "likely" if written == {usual} and not beside_whole_numbers else "unknown"


def decimal_doubt(column: str, line: str) -> str:
    return (
        f'In "{column}", as on {line}, no number shows whether the mark is for thousands or decimals. '
        'Say which mark is the decimal one, with --decimal "." or --decimal ",".'
    )


def decimal_notice(columns: str, cells: Collection[str], mark: str) -> str:
    """For a mark that is only likely."""
    other = OTHER_MARK[mark]
    if not any(mark in cell for cell in cells):
        return (
            f'In {columns}, "{other}" was read as marking thousands, since "{mark}" is the decimal mark elsewhere. '
            f'If it marks decimals, give --decimal "{other}".'
        )
    return (
        f'In {columns}, "{mark}" was read as the decimal mark, though every number has three digits after it. '
        f'If it marks thousands, give --decimal "{other}".'
    )
