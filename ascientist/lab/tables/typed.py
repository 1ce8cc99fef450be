"""The formats whose values have types of their own: JSON, Parquet, Stata and SPSS."""

import json
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ascientist.lab.tables import numbers, wording
from ascientist.lab.tables.formats import Format, ending_of, open_text, settled_encoding
from ascientist.lab.tables.options import Options, TableError
from ascientist.lab.tables.reading import Reading, gap_values


def json_format(path: Path, encoding: str, by_ending: Format) -> Format:
    """People give either ending to both: a list of records, and a record on each line."""
    with open_text(path, encoding) as file:
        start = file.read(4096).lstrip()
    return "json" if start.startswith("[") else "json_lines" if start else by_ending


def json_records(path: Path, encoding: str) -> Iterator[tuple[int, dict[str, Any]]]:
    """Each record with its line or, in a list, its place."""
    in_a_list = json_format(path, encoding, "json_lines") == "json"
    with open_text(path, encoding) as file:
        if in_a_list:
            values: Iterator[tuple[int, Any]] = enumerate(_parsed(file.read(), 1), 1)
        else:
            values = ((line, _parsed(text, line)) for line, text in enumerate(file, 1) if text.strip())
        for place, value in values:
            if not isinstance(value, dict):
                where = "Item" if in_a_list else "Line"
                raise TableError(f'{where} {place} is no record. Write each row as {{"name": value, ...}}.')
            yield place, value


def _parsed(text: str, line: int) -> Any:
    try:
        return json.loads(text.rstrip())
    except json.JSONDecodeError as error:
        raise TableError(
            f"Line {line + error.lineno - 1} is not valid JSON ({error.msg}). Give one whole record on each line, "
            "or one list of them."
        ) from error


def rows_by_column(path: Path, encoding: str) -> int:
    """The number of rows in a .json that has a key for each column, as pandas writes one. Otherwise 0."""
    if ending_of(path) != ".json" or json_format(path, encoding, "json") == "json":
        return 0
    with open_text(path, encoding) as file:
        try:
            columns = list(json.load(file).values())
        except (json.JSONDecodeError, AttributeError):
            return 0
    if all(isinstance(column, dict) for column in columns):
        return len({row for column in columns for row in column})
    return len(columns[0]) if all(isinstance(column, list) for column in columns) else 0


def settle_json(path: Path, options: Options, by_ending: Format) -> Reading:
    encoding, notices = settled_encoding(path, options)
    if rows := rows_by_column(path, encoding):
        notices.append("Each of its keys was taken for a column. If they are rows, save it as a list of records.")
        return Reading("json", rows, encoding, text=options.text or [], notices=notices)
    long_numbers: Counter[str] = Counter()
    whole_numbers: Counter[str] = Counter()
    text = set(options.text or ())
    quoted: set[str] = set()  # pandas makes numbers of a column of quoted ones, which would spoil codes such as "007"
    worded: set[str] = set()
    for _, record in json_records(path, encoding):
        rows += 1
        for name, value in record.items():
            if type(value) is int:
                whole_numbers[name] += 1
                long_numbers[name] += abs(value) > 2**53
            elif isinstance(value, str) and name not in worded:
                (quoted if "." in numbers.marks_of(value) else worded).add(name)
                if _is_code(value):
                    text.add(name)
    if rounded := [name for name in +long_numbers if whole_numbers[name] < rows and name not in worded]:
        notices.append(f"Beside gaps, the long numbers in {wording.names(rounded)} lose digits. Put them in quotes.")
    if converted := sorted(quoted - worded - text):
        notices.append(
            f"The quoted numbers in {wording.names(converted)} were read as numbers. If they are text, give --text."
        )
    if not rows:
        raise TableError("It is empty. It needs a record for each row.")
    return Reading(json_format(path, encoding, by_ending), rows, encoding, text=sorted(text | worded), notices=notices)


def _is_code(value: str) -> bool:
    return value.isdigit() and len(value) > 1 and (value[0] == "0" or len(value) > 15)


def settle_parquet(path: Path) -> Reading:
    from pyarrow.parquet import ParquetFile

    with ParquetFile(path) as file:
        index = (file.schema_arrow.pandas_metadata or {}).get("index_columns", [])
        indexed = any(isinstance(name, str) and not name.startswith("__index_level_") for name in index)
        return Reading("parquet", file.metadata.num_rows, indexed=indexed)


def settle_labelled(path: Path, format: Format, gaps: list[str]) -> Reading:
    """Codes become their labels in the columns where all have one. A scale with labelled ends stays numbers."""
    import pyreadstat

    read = pyreadstat.read_dta if format == "stata" else pyreadstat.read_sav
    labelled = read(str(path), metadataonly=True)[1]
    table, _ = read(str(path), usecols=[*labelled.column_names[:1], *labelled.variable_value_labels])
    reading = Reading(format, len(table))
    partly = []
    for name, labels in labelled.variable_value_labels.items():
        codes = set(table[name].dropna()) - set(gap_values(gaps))
        if table[name].dtype.kind not in "iuf" and not all(isinstance(code, int | float) for code in codes):
            continue
        if codes <= labels.keys() and len({labels[code] for code in codes}) == len(codes):
            reading.labels[name] = [(float(code), labels[code]) for code in sorted(codes)]
        elif codes & labels.keys():
            partly.append(name)
    if partly:
        reading.notices.append(
            f"In {wording.names(partly)}, not every code has a label of its own, so the codes stay numbers. "
            "List those that stand for a missing value with --gaps."
        )
    return reading
