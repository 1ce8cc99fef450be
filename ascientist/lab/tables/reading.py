"""How one table is read: settled once, stored, and carried out by pandas wherever the table is needed."""

import csv
import math
import warnings
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ascientist.lab.decoding import UTF_8
from ascientist.lab.tables import numbers
from ascientist.lab.tables.formats import COMPRESSIONS, MODULES, Format
from ascientist.lab.tables.options import TableError, TableInDoubt

if TYPE_CHECKING:
    import pandas as pd

Call = tuple[str, dict[str, Any]]  # a function of pandas or a method of the table, with its keywords
_CHUNK_BYTES = 8_000_000
_FEWEST_CHUNK_ROWS = 100


@dataclass
class Substitution:
    columns: list[str]
    pattern: str
    replacement: str


@dataclass
class Reading:
    """Studies and bundles store these fields, so their meaning never changes."""

    format: Format
    rows: int
    encoding: str = UTF_8
    separator: str = ","
    quote: str = '"'
    escape: str = ""
    spaced: bool = False
    line_end: str = ""  # a lone carriage return, which pandas must be told of, or empty for the usual ones
    sheet: str | None = None
    names: list[str] | None = None  # where the first row does not give them as they stand; it is then skipped
    skipped: list[tuple[int, int]] = field(default_factory=list)  # the first and last of each run of rows, from 0
    decimal: str = "."
    thousands: str = ""
    gaps: list[str] | dict[str, list[str]] = field(default_factory=list)  # of all columns, or of each
    text: list[str] = field(default_factory=list)  # the columns that pandas must not take for numbers
    substitutions: list[Substitution] = field(default_factory=list)
    numbers: list[str] = field(default_factory=list)  # the columns that the substitutions make numbers of
    dropped: list[str] = field(default_factory=list)  # the columns with no name and no value
    labels: dict[str, list[tuple[float, str]]] = field(default_factory=dict)  # Stata's and SPSS's, for codes
    indexed: bool = False  # whether a Parquet file keeps some columns as its index
    notices: list[str] = field(default_factory=list)  # what was decided, and the option that changes it
    doubts: list[str] = field(default_factory=list)  # what could not be decided; such a table is given to no one

    @classmethod
    def from_json(cls, values: dict[str, Any]) -> "Reading":
        return cls(**{**values, "substitutions": [Substitution(**each) for each in values["substitutions"]]})

    def code(self) -> str:
        """Python that reads the table from `path`, with pandas alone."""
        function, keywords = self._first_call()
        written = f"pd.{function}({', '.join(['path', *_arguments(keywords)])})"
        return written + "".join(f".{method}({', '.join(_arguments(keywords))})" for method, keywords in self._steps())

    def frame(self, path: Path) -> "pd.DataFrame":
        """Raises TableError while a doubt is not settled."""
        if self.doubts:
            raise TableInDoubt(f"{path.name}: {' '.join(self.doubts)} Give that to `ascientist data add`.")
        if self.format == "json_lines" or self.substitutions:  # as text, these take many times the table's memory
            import pandas as pd

            return pd.concat(self.chunks(path), ignore_index=True)
        table = self._tidied(self._read(path))
        self._check_count(len(table))
        return table

    def as_written(self, path: Path) -> "pd.DataFrame":
        """The same rows, with each cell as text unless the format has types."""
        if self.format not in ("delimited", "workbook"):
            return self.frame(path)
        table = self._read(path, dtype=str, na_values=[]).drop(columns=self.dropped)
        self._check_count(len(table))
        return table.fillna("").map(str.strip)

    def chunks(self, path: Path) -> Iterator["pd.DataFrame"]:
        """The table in parts, where its format allows that."""
        size = max(_FEWEST_CHUNK_ROWS, _CHUNK_BYTES * self.rows // max(1, path.stat().st_size))
        if self.format == "parquet" or path.suffix.lower() in COMPRESSIONS:
            size = max(_FEWEST_CHUNK_ROWS, size // 10)
        parts: Iterable[pd.DataFrame]
        if self.format == "parquet" and self.rows:
            from pyarrow.parquet import ParquetFile

            parts = (batch.to_pandas() for batch in ParquetFile(path).iter_batches(size))
        elif self.format in ("delimited", "json_lines", "stata") and self.rows:
            parts = self._read(path, chunksize=size)
        else:
            parts = [self._read(path)]
        count = 0
        for part in parts:
            count += len(part)
            yield self._tidied(part)
        self._check_count(count)

    def _read(self, path: Path, **more: Any) -> Any:
        import pandas as pd

        if self.format in MODULES:
            import_module(MODULES[self.format])  # whose error, unlike pandas' own, has a sandbox install it
        function, keywords = self._first_call()
        with warnings.catch_warnings(action="ignore"):
            return getattr(pd, function)(path, **(keywords | more))

    def _tidied(self, table: "pd.DataFrame") -> "pd.DataFrame":
        with warnings.catch_warnings(action="ignore"):
            for method, keywords in self._steps():
                table = getattr(table, method)(**keywords)
        return table

    def _check_count(self, count: int) -> None:
        if count != self.rows:
            raise TableError(
                f"It has {self.rows:,} rows, but pandas reads {count:,}. Save it again as plain CSV, and add that."
            )

    def _steps(self) -> list[Call]:
        """The methods that follow the first call."""
        calls: list[Call] = []
        if self.indexed:
            calls.append(("reset_index", {}))
        if self.gaps and self.format not in ("delimited", "workbook"):
            calls.append(("replace", {"to_replace": gap_values(self.gaps), "value": math.nan}))
        if self.dropped:
            calls.append(("drop", {"columns": self.dropped}))
        for each in self.substitutions:
            patterns = dict.fromkeys(each.columns, each.pattern)
            calls.append(("replace", {"to_replace": patterns, "value": each.replacement, "regex": True}))
        if self.numbers:
            calls.append(("astype", {"dtype": dict.fromkeys(self.numbers, "float64")}))
        if self.labels:
            calls.append(("astype", {"dtype": dict.fromkeys(self.labels, "object")}))
            calls.append(("replace", {"to_replace": {name: dict(pairs) for name, pairs in self.labels.items()}}))
        return calls

    def _first_call(self) -> Call:
        if self.format == "parquet":
            return "read_parquet", {}
        if self.format == "stata":
            return "read_stata", {"convert_categoricals": False}
        if self.format == "spss":
            return "read_spss", {"convert_categoricals": False}
        keywords: dict[str, Any] = {"dtype": dict.fromkeys(self.text, "str")} if self.text else {}
        if self.format in ("json", "json_lines"):
            keywords = {"dtype": dict.fromkeys(self.text, "object")} if self.text else {}
            keywords |= {"lines": True} if self.format == "json_lines" else {}
            keywords["encoding"] = "utf-8-sig" if self.encoding == UTF_8 else self.encoding
            return "read_json", keywords | {"convert_dates": False, "convert_axes": False, "precise_float": True}
        if self.names is not None:
            keywords |= {"header": None, "names": self.names}
        if self.skipped:
            keywords["skiprows"] = [row for first, last in self.skipped for row in range(first, last + 1)]
        keywords |= {"keep_default_na": False, "na_values": self.gaps}
        if self.format == "workbook":
            return "read_excel", {"sheet_name": self.sheet, "engine": "calamine", **keywords}
        return "read_csv", self._dialect() | keywords

    def _dialect(self) -> dict[str, Any]:
        """The keywords that differ from pandas' own."""
        keywords = {
            "encoding": (self.encoding, UTF_8),
            "sep": (r"\s+" if self.separator == " " else self.separator, ","),
            "decimal": (self.decimal, "."),
            "thousands": (self.thousands, ""),
            "quotechar": (self.quote or '"', '"'),
            "quoting": (csv.QUOTE_MINIMAL if self.quote else csv.QUOTE_NONE, csv.QUOTE_MINIMAL),
            "lineterminator": (self.line_end, ""),
            "escapechar": (self.escape, ""),
            "skipinitialspace": (self.spaced, False),
        }
        return {name: value for name, (value, usual) in keywords.items() if value != usual}


def gap_values(words: Iterable[str]) -> list[str | float]:
    """In a format that has types, -999 marks a gap as a number and as text."""
    return [value for word in words for value in (word, numbers.value_of(word, ".")) if value is not None]


def _arguments(keywords: dict[str, Any]) -> list[str]:
    return [f"{name}=float('nan')" if value is math.nan else f"{name}={value!r}" for name, value in keywords.items()]
