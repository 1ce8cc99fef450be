"""Decides for each column of a delimited file or a sheet whether it is numbers or text, and what its gaps are.

Dates that are written as text stay text.
"""

import re
from collections import defaultdict
from collections.abc import Sequence

from ascientist.lab.tables import numbers, wording
from ascientist.lab.tables.columns import Column
from ascientist.lab.tables.options import Options, TableError
from ascientist.lab.tables.reading import Reading, Substitution

_PADDING = r"^\s+|\s+$"
_LEADING_ZERO = r"^\s*0\d"
_EXACT_DIGITS = 15  # that a float holds, which pandas makes of whole numbers with gaps


def settle_columns(reading: Reading, columns: Sequence[Column], options: Options) -> None:
    """Fills in the reading's decimal mark, gaps and conversions, with their notices and doubts."""
    names = [column.name for column in columns]
    kept = set(options.text or ())
    if unknown := kept - set(names):
        raise TableError(f"It has no column {wording.names(unknown)} for --text. It has {wording.names(names)}.")
    candidates = [column for column in columns if column.numbers and not column.words and column.name not in kept]
    marks = _decimal_marks(reading, candidates, options)
    if reading.format == "delimited" and reading.separator != ",":
        commas = [column for column in candidates if marks.get(column.name) == "," and "," in "".join(column.numbers)]
        reading.decimal = "," if commas else "."
    reading.thousands = _thousands_for_pandas(reading, candidates, marks)
    steps: dict[tuple[tuple[str, str], ...], list[str]] = defaultdict(list)
    for column in columns:
        if column.name not in marks:
            has_the_mark = reading.thousands and any(reading.thousands in word for word in column.words)
            if column.numbers or column.is_surely_text or column.name in kept or has_the_mark:
                reading.text.append(column.name)
            if column.padded and column.name not in kept:
                steps[((_PADDING, ""),)].append(column.name)
        elif not _is_plain(column, marks[column.name], reading):
            reading.text.append(column.name)
            reading.numbers.append(column.name)
            steps[tuple(numbers.substitutions(column.numbers, marks[column.name]))].append(column.name)
    reading.substitutions = [Substitution(named, *step) for each, named in steps.items() for step in each]
    _settle_gaps(reading, columns, set(marks), options)
    _name_oddities(reading, [column for column in columns if column.name not in kept], marks, options)


def _decimal_marks(reading: Reading, candidates: Sequence[Column], options: Options) -> dict[str, str]:
    """The decimal mark of each column that is read as numbers."""
    shown = {mark for column in candidates for mark in numbers.marks_shown(column.numbers)}
    marks = {}
    likely: dict[str, list[Column]] = defaultdict(list)
    doubted = []
    for column in candidates:
        mark, known = numbers.decimal_mark(column.numbers, shown, reading.separator)
        if options.decimal and len(numbers.marks_shown(column.numbers)) != 1:
            mark, known = options.decimal, "sure"
        if known == "unknown":
            doubted.append(column)
        elif _first_odd_line(column, mark) is None and not _loses_digits(column, reading):
            marks[column.name] = mark
            if known == "likely" and (mark == "," or any("," in shape for shape in column.numbers)):
                likely[mark].append(column)
    if doubted:
        line = min(line for shape, line in doubted[0].first_line.items() if numbers.is_ambiguous(shape))
        reading.doubts.append(numbers.decimal_doubt(doubted[0].name, f"line {line}"))
    for mark, some in likely.items():
        shapes = [shape for column in some for shape in column.numbers]
        reading.notices.append(numbers.decimal_notice(wording.names([each.name for each in some]), shapes, mark))
    return marks


def _first_odd_line(column: Column, mark: str) -> int | None:
    """Of a cell that is no number with this mark, or has another sign, such as % or $, than most."""

    def sign(shape: str) -> str:
        return "".join(character for character in shape if character in numbers.SIGNS)

    usual = sign(column.numbers.most_common(1)[0][0])
    odd = (shape for shape in column.first_line if mark not in numbers.marks_of(shape) or sign(shape) != usual)
    return min((column.first_line[shape] for shape in odd), default=None)


def _loses_digits(column: Column, reading: Reading) -> bool:
    """Whether it has identifiers that pandas would round, or a workbook's text cells with zeros in front."""
    if reading.format == "workbook" and any(re.search(_LEADING_ZERO, shape) for shape in column.numbers):
        return True
    whole = [shape.strip(" -") for shape in column.numbers]
    longest = max(map(len, whole))
    return all(map(str.isdigit, whole)) and longest > (_EXACT_DIGITS if column.gaps else 19)


def _thousands_for_pandas(reading: Reading, candidates: Sequence[Column], marks: dict[str, str]) -> str:
    """The mark that pandas can take out by itself, which is many times faster than a substitution."""
    other = numbers.OTHER_MARK[reading.decimal]
    using = [marks[each.name] for each in candidates if each.name in marks and other in "".join(each.numbers)]
    return other if reading.format == "delimited" and set(using) == {reading.decimal} else ""


def _is_plain(column: Column, mark: str, reading: Reading) -> bool:
    if reading.format == "workbook" and any(map(numbers.marks_of, column.gaps)):
        return False  # among a sheet's whole numbers, pandas finds a code such as -99 only if it reads them as text
    with_marks = any(each in shape for shape in column.numbers for each in numbers.MARKS)
    shapes = (shape.replace(reading.thousands, "") for shape in column.numbers)
    return (mark == reading.decimal or not with_marks) and all(
        numbers.is_plain(shape, reading.decimal) for shape in shapes
    )


def _settle_gaps(reading: Reading, columns: Sequence[Column], numeric: set[str], options: Options) -> None:
    """Among labels, a word such as NA is a gap only where the file's columns of numbers use it so."""
    in_numbers = {cell.strip() for column in columns if column.name in numeric for cell in column.gaps}
    gaps: dict[str, set[str]] = {}
    as_labels: dict[str, list[str]] = defaultdict(list)
    as_gaps: dict[str, list[str]] = defaultdict(list)
    for column in columns:
        gaps[column.name] = set()
        for cell in sorted(column.gaps):
            word = cell.strip()
            if column.name in (options.text or ()):
                is_gap = not word
            elif options.gaps is not None or word in numbers.SURE_GAPS:
                is_gap = True
            else:
                among_labels = column.holds_labels and column.numbers.total() < column.words.total()
                is_gap = not among_labels or (word in in_numbers and not _is_code(word, column))
                if not is_gap:
                    as_labels[word].append(column.name)
                elif among_labels or word in numbers.RARE_GAPS:
                    as_gaps[word].append(column.name)
            if is_gap:
                gaps[column.name].add(cell)
    for word, named in as_labels.items():
        fix = "If it marks a gap, list all such words with --gaps."
        reading.notices.append(f'"{word}" was read as a label in {wording.names(dict.fromkeys(named))}. {fix}')
    for word, named in as_gaps.items():
        fix = "If it is a label, give --text COLUMN."
        reading.notices.append(f'"{word}" was read as a gap in {wording.names(dict.fromkeys(named))}. {fix}')
    everywhere = {"", *(cell for cells in gaps.values() for cell in cells)}
    if any((column.gaps - gaps[column.name]) & everywhere for column in columns):
        reading.gaps = {name: sorted(cells) for name, cells in gaps.items() if cells}
    else:
        reading.gaps = sorted(everywhere)


def _is_code(word: str, column: Column) -> bool:
    """Whether it is like the column's other labels, as NA is among EU and AS."""
    codes = [other.strip() for other in column.words]
    alike = all(re.fullmatch("[A-Z]{2,5}", code) for code in codes) and any(len(code) == 2 for code in codes)
    return word == "NA" and alike


def _name_oddities(reading: Reading, columns: Sequence[Column], marks: dict[str, str], options: Options) -> None:
    """Tells of what may not be meant: numbers that stay text, and text that becomes numbers."""
    empty = [column.name for column in columns if not (column.numbers or column.words or column.gaps - {""})]
    if empty and reading.format == "workbook" and reading.rows:
        fix = "If they hold formulas, open the file in a spreadsheet program, and save it."
        reading.notices.append(f"There are no values in {wording.names(empty)}. {fix}")
    mixed = []
    for column in columns:
        if column.name not in marks and column.numbers.total() >= max(1, column.words.total()):
            mark = options.decimal or numbers.decimal_mark(column.numbers, (), reading.separator)[0]
            if (line := _first_odd_line(column, mark)) and not (column.is_surely_text or reading.doubts):
                mixed.append(f"{column.name} (line {line})")
    if mixed:
        reading.notices.append(
            f"These columns are text, since a cell is not a number like the others: {wording.names(mixed)}. "
            "Correct it, or give --gaps, --skip or --text."
        )
    numeric = [column for column in columns if column.name in marks]
    oddities = {
        "lose their leading zeros": _LEADING_ZERO,
        "were read with a decimal comma": "," if reading.separator == "," else None,
        "were read with exponents, as 1E3 is 1000": r"^\s*\d+E\d+\s*$",
        "were read as shares, so that 50% is 0.5": "%",
    }
    for what, pattern in oddities.items():
        found = [column for column in numeric if pattern and any(re.search(pattern, shape) for shape in column.numbers)]
        if named := [column.name for column in found if pattern != "," or marks[column.name] == ","]:
            reading.notices.append(f"The numbers in {wording.names(named)} {what}. If they are text, give --text.")
